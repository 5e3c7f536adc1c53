// SPDX-License-Identifier: LGPL-2.1-or-later
/* Starts the command on its CPUs. pin/pin.c then gives each thread its own. */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "likwid.h"
#include "pin/pin.h"

char *likwid_join_cpus(const struct likwid_cpus *cpus, char separator)
{
	char *text = must(calloc(cpus->count + 1, sizeof("4095,"))), *at = text;

	for (size_t i = 0; i < cpus->count; i++) {
		if (i)
			*at++ = separator;
		at = put_u64(at, cpus->numbers[i]);
	}
	return text;
}

bool likwid_preload(const char *file)
{
	const char *path = private_path(file), *others = getenv("LD_PRELOAD");
	char *list;

	/* The loader has no way to quote its separators. */
	if (access(path, R_OK) || strpbrk(path, " :")) {
		note("cannot preload %s", path);
		return false;
	}
	if (asprintf(&list, "%s%s%s", others ?: "", others ? ":" : "", path) <
	    0)
		list = NULL;
	setenv("LD_PRELOAD", must(list), 1);
	free(list);
	return true;
}

static void set_environment(const struct likwid_run *run)
{
	static const char *const counts[] = { "OMP_NUM_THREADS",
					      "CILK_NWORKERS",
					      "TBB_MAX_NUM_THREADS" };
	char number[NUMBER_ROOM], *list = likwid_join_cpus(&run->listed, ',');

	snprintf(number, sizeof(number), "%zu", run->listed.count);
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		setenv(counts[i], number, 0);
	/* Intel's OpenMP would pin the threads again. */
	setenv("KMP_AFFINITY", "disabled", 0);
	setenv(PIN_CPUS, list, 1);
	snprintf(number, sizeof(number), "%" PRIx64, run->options.skip);
	setenv(PIN_SKIP, number, 1);
	free(list);
	if (!likwid_preload("pin.so"))
		note("without it, the threads share their CPUs");
}

pid_t likwid_start_command(const struct likwid_run *run)
{
	cpu_set_t before[PIN_SETS] = {}, wanted[PIN_SETS] = {};
	pid_t pid;

	out_flush(run->out);
	if (!run->options.pin)
		return command_start(run->options.command);
	set_environment(run);
	for (size_t i = 0; i < run->cpus.count; i++)
		CPU_SET_S(run->cpus.numbers[i], sizeof(wanted), wanted);
	if (sched_getaffinity(0, sizeof(before), before) ||
	    sched_setaffinity(0, sizeof(wanted), wanted))
		die(EXIT_FAILURE, "cannot run on CPUs %s: %s",
		    run->options.cpus, strerror(errno));
	pid = command_start(run->options.command);
	sched_setaffinity(0, sizeof(before), before);
	return pid;
}
