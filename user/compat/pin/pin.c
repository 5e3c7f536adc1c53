// SPDX-License-Identifier: LGPL-2.1-or-later
/* Preloaded into a command, this pins each thread to the next CPU of a list. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "pin.h"

#define ALL_CPUS SIZE_MAX

struct launch {
	void *(*routine)(void *argument);
	void *argument;
	size_t index;
};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static typeof(pthread_create) *real_create;
static unsigned int cpus[KPCM_MAX_CPUS];
static size_t nr_cpus;
static uint64_t skip;
static atomic_size_t nr_created, nr_pinned = 1;

static void pin_self(size_t index)
{
	cpu_set_t set[PIN_SETS] = {};

	for (size_t i = 0; i < nr_cpus; i++)
		if (index == ALL_CPUS || index % nr_cpus == i)
			CPU_SET_S(cpus[i], sizeof(set), set);
	if (nr_cpus)
		sched_setaffinity(0, sizeof(set), set);
}

static void set_up(void)
{
	char *list = getenv(PIN_CPUS);

	real_create = dlsym(RTLD_NEXT, "pthread_create");
	skip = strtoull(getenv(PIN_SKIP) ?: "", NULL, 16);
	while (list && *list && nr_cpus < KPCM_MAX_CPUS) {
		cpus[nr_cpus++] = strtoul(list, &list, 10);
		list = *list == ',' ? list + 1 : NULL;
	}
	pin_self(0);
}

/* Another library's constructor may start a thread before this runs. */
__attribute__((constructor)) static void set_up_once(void)
{
	pthread_once(&once, set_up);
}

/* The thread moves before it touches any memory of its own. */
static void *launch_thread(void *data)
{
	struct launch launch = *(struct launch *)data;

	pin_self(launch.index);
	free(data);
	return launch.routine(launch.argument);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
		   void *(*routine)(void *), void *argument)
{
	struct launch *launch = malloc(sizeof(*launch));
	size_t number = nr_created++;
	int err = EAGAIN;

	set_up_once();
	if (!launch)
		return err;
	*launch = (struct launch){ routine, argument, ALL_CPUS };
	if (number >= 64 || !(skip >> number & 1))
		launch->index = nr_pinned++;
	err = real_create(thread, attributes, launch_thread, launch);
	if (err)
		free(launch);
	return err;
}
