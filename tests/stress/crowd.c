// SPDX-License-Identifier: GPL-2.0
/*
 * crowd SESSIONS ENGINE PERIOD_US: runs that many sessions at once, each waking
 * its reader at every sample. Prints the least share of a CPU that they leave to
 * other work, then the lowest and the highest of their instruction rates.
 */
#include <err.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "wire.h"

#define MAX_CPUS 8
#define SPIN_NS (100 * MS)
/* The module rests after a burst of work, so its share shows only over several. */
#define LEAST_PERIODS 4

struct spinner {
	pthread_t thread;
	double turns;
};

static atomic_long absent;
static _Atomic uint64_t until_ns;

static void *spin(void *data)
{
	struct spinner *spinner = data;

	if (!--absent)
		until_ns = now_ns() + SPIN_NS;
	while (!until_ns)
		sched_yield();
	for (; now_ns() < until_ns; spinner->turns++)
		for (int i = 0; i < 2000; i++)
			__asm__ volatile("");
	return NULL;
}

/* Keeps every CPU busy at once, since they share the rig's clock. */
static double least_turns(void)
{
	struct spinner spinners[MAX_CPUS] = {};
	long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	double least = INFINITY;
	pthread_attr_t where;
	cpu_set_t cpus;

	if (nr_cpus > MAX_CPUS)
		errx(1, "too many CPUs");
	absent = nr_cpus;
	until_ns = 0;
	pthread_attr_init(&where);
	for (long cpu = 0; cpu < nr_cpus; cpu++) {
		CPU_ZERO(&cpus);
		CPU_SET(cpu, &cpus);
		pthread_attr_setaffinity_np(&where, sizeof(cpus), &cpus);
		if (pthread_create(&spinners[cpu].thread, &where, spin,
				   &spinners[cpu]))
			errx(1, "no thread");
	}
	for (long cpu = 0; cpu < nr_cpus; cpu++) {
		pthread_join(spinners[cpu].thread, NULL);
		least = fmin(least, spinners[cpu].turns);
	}
	pthread_attr_destroy(&where);
	return least;
}

/* Since the start, from a sample that the session's timers have made. */
static double instruction_rate(int fd)
{
	struct {
		struct pcm_sample head;
		struct pcm_value values[NR_USUAL_EVENTS];
	} sample = {};
	struct pcm_read read = { .buffer = (uintptr_t)&sample,
				 .size = sizeof(sample),
				 .flags = PCM_READ_LATEST };
	const struct pcm_value *value = &sample.values[INSTRUCTIONS];

	for (; value->covered_ns < SPIN_NS; read.after = sample.head.seq)
		if (call(fd, PCM_IOC_READ, &read))
			err(1, "PCM_IOC_READ");
	return 1e9 * value->total * value->parts / value->time_ns;
}

int main(int argc, char **argv)
{
	static int fds[PCM_MAX_USER_CPU_SESSIONS];
	double alone, share = 0, lowest = INFINITY, highest = 0;
	size_t count = argc == 4 ? strtoul(argv[1], NULL, 10) : 0;
	struct pcm_start start;
	uint64_t spins;

	if (!count || count > ARRAY_SIZE(fds))
		errx(2, "usage: crowd SESSIONS ENGINE PERIOD_US");
	start = usual_start((struct pcm_params){
		.engine = engine_named(argv[2]),
		.period_ns = strtoull(argv[3], NULL, 10) * US,
		.batch_ns = 1,
	});
	alone = least_turns();
	for (size_t i = 0; i < count; i++) {
		fds[i] = open_device(0);
		/* Sessions with one period share their work, so only pairs do. */
		start.params.period_ns += i % 2 ? 0 : 10;
		if (call(fds[i], PCM_IOC_START, &start))
			err(1, "session %zu: %s", i, start.message);
	}
	spins = 1 + (LEAST_PERIODS - 1) * start.params.period_ns / SPIN_NS;
	for (uint64_t i = 0; i < spins; i++)
		share += least_turns() / alone / (double)spins;
	for (size_t i = 0; i < count; i++) {
		double rate = instruction_rate(fds[i]);

		lowest = fmin(lowest, rate);
		highest = fmax(highest, rate);
	}
	printf("%.3f %.0f %.0f\n", share, lowest, highest);
	return 0;
}
