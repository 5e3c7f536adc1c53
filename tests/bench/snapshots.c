// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * snapshots COUNT: so many times, reads four events on every CPU and gets each
 * CPU's count of the first. It is built on kpcm, on LIKWID and on bare
 * system calls.
 */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_CPUS 256

static int nr_cpus;

static void check(int error, int line)
{
	if (error)
		errx(EXIT_FAILURE, "line %d gives %d", line, error);
}

#define need(error) check(error, __LINE__)

#if defined(WITH_LIKWID)
#include "likwid_calls.h"

static void start(void)
{
	int cpus[MAX_CPUS];

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		cpus[cpu] = cpu;
	need(topology_init() < 0 || perfmon_init(nr_cpus, cpus) < 0);
	need(perfmon_addEventSet(
		"INSTR_RETIRED_ANY:FIXC0,CPU_CLK_UNHALTED_CORE:FIXC1,BR_INST_RETIRED_ALL_BRANCHES:PMC0,BR_MISP_RETIRED_ALL_BRANCHES:PMC1"));
	need(perfmon_setupCounters(0) || perfmon_startCounters());
}

static double take(void)
{
	double sum = 0;

	need(perfmon_readCounters());
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		sum += perfmon_getLastResult(0, 0, cpu);
	return sum;
}

#define finish() perfmon_finalize()
#elif defined(WITH_PERF)
#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/syscall.h>

static int leaders[MAX_CPUS];

static int open_event(uint64_t config, int cpu, int leader)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.config = config,
					.read_format = PERF_FORMAT_GROUP };
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader, 0);

	need(fd < 0);
	return fd;
}

static void start(void)
{
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		leaders[cpu] = open_event(PERF_COUNT_HW_INSTRUCTIONS, cpu, -1);
		open_event(PERF_COUNT_HW_CPU_CYCLES, cpu, leaders[cpu]);
		open_event(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, cpu,
			   leaders[cpu]);
		open_event(PERF_COUNT_HW_BRANCH_MISSES, cpu, leaders[cpu]);
	}
}

static double take(void)
{
	uint64_t group[5];
	double sum = 0;

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		need(read(leaders[cpu], group, sizeof(group)) != sizeof(group));
		sum += (double)group[1];
	}
	return sum;
}

#define finish()
#else
#include <kpcm.h>

static struct kpcm_meter *meter;
static struct kpcm_snapshot *before;

static void start(void)
{
	need(kpcm_meter_open(NULL, "instructions,cycles,branches,branch-misses",
			     &meter) ||
	     kpcm_meter_snapshot(meter, &before));
}

static double take(void)
{
	struct kpcm_snapshot *after;
	double sum = 0, count;

	need(kpcm_meter_snapshot(meter, &after));
	/* The CPUs' rows come first. */
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		need(kpcm_meter_read(
			meter, before, after,
			kpcm_row(kpcm_meter_monitor(meter), cpu)->name,
			"instructions", &count));
		sum += count;
	}
	kpcm_snapshot_free(before);
	before = after;
	return sum;
}

#define finish() kpcm_meter_close(meter)
#endif

int main(int argc, char **argv)
{
	double sum = 0;

	nr_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
	need(argc != 2 || nr_cpus > MAX_CPUS);
	start();
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
		sum += take();
	finish();
	return sum > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
