// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * snapshots COUNT: so many times, reads four events on every CPU and gets each
 * CPU's count of the first. It is built on kpcm, on PAPI and on LIKWID.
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
#elif defined(WITH_PAPI)
#include <papi.h>

static int sets[MAX_CPUS];

static void start(void)
{
	int events[] = { PAPI_TOT_INS, PAPI_TOT_CYC, PAPI_BR_INS, PAPI_BR_MSP };

	PAPI_library_init(PAPI_VER_CURRENT);
	need(PAPI_set_domain(PAPI_DOM_USER | PAPI_DOM_KERNEL));
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		PAPI_option_t place;

		sets[cpu] = PAPI_NULL;
		need(PAPI_create_eventset(&sets[cpu]) ||
		     PAPI_assign_eventset_component(sets[cpu], 0));
		/* Otherwise it counts only this thread. */
		place.granularity = (PAPI_granularity_option_t){
			.eventset = sets[cpu], .granularity = PAPI_GRN_SYS
		};
		need(PAPI_set_opt(PAPI_GRANUL, &place));
		place.cpu = (PAPI_cpu_option_t){ sets[cpu], cpu };
		need(PAPI_set_opt(PAPI_CPU_ATTACH, &place));
		need(PAPI_add_events(sets[cpu], events, 4));
		need(PAPI_start(sets[cpu]));
	}
}

static double take(void)
{
	long long counts[4];
	double sum = 0;

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		need(PAPI_read(sets[cpu], counts));
		sum += (double)counts[0];
	}
	return sum;
}

#define finish() PAPI_shutdown()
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
