// SPDX-License-Identifier: LGPL-2.1-or-later
/* "kpcm doctor --verify": the module beside perf_event_open(), under a load. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli.h"

#define LOAD_BYTES (64 << 20)
#define LOAD_NS 200000000
/* The direct engine keeps perf out, so it has a run of its own. */
#define TOGETHER_PCT 2
#define APART_PCT 10

/* Each in a run of its own, so that nothing is time-shared. */
static const struct check {
	const char *name;
	const char *formula;
	bool programmed;
} checks[] = {
	{ "instructions/s", "instructions / time", true },
	{ "cycles/s", "cycles / time", true },
	{ "branches/s", "branches / time", true },
	{ "mem_read_mb_s", "mem_read_mb_s", true },
	{ "mem_write_mb_s", "mem_write_mb_s", true },
	{ "tsc/s", "tsc / time", false },
	{ "aperf/s", "aperf / time", false },
	{ "package_w", "package_w", false },
	{ "dram_w", "dram_w", false },
};

struct verifier {
	struct kpcm_machine *module, *perf;
	uint64_t *memory;
	int nr_compared, nr_different;
	char direct_problem[512];
};

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * (int64_t)NS_PER_S + now.tv_nsec;
}

/* Keeps a core busy, and reads and writes more lines than most caches hold. */
static void run_load(volatile uint64_t *memory)
{
	for (int64_t end = now_ns() + LOAD_NS; now_ns() < end;)
		for (size_t i = 0; i < LOAD_BYTES / sizeof(*memory); i += 8)
			memory[i]++;
}

/* NULL if it cannot be measured. */
static struct kpcm_monitor *start(struct kpcm_machine *machine,
				  enum kpcm_engine engine,
				  const struct check *what)
{
	struct kpcm_config config = { .engine = engine };
	struct kpcm_monitor *monitor;

	if (!kpcm_monitor_new(machine, &config, &monitor) &&
	    kpcm_add_formula(monitor, what->name, "", what->formula) >= 0 &&
	    !kpcm_start(monitor))
		return monitor;
	kpcm_monitor_free(monitor);
	return NULL;
}

static void read_all(struct kpcm_monitor **monitors, size_t count)
{
	struct kpcm_sample sample;

	for (size_t i = 0; i < count; i++)
		if (monitors[i])
			check(kpcm_read_now(monitors[i], &sample));
}

/* Measures one run of the load, and frees the monitors. */
static void measure(const struct verifier *verifier,
		    struct kpcm_monitor **monitors, size_t count, double *rates)
{
	bool any = false;

	for (size_t i = 0; i < count; i++)
		any |= monitors[i] != NULL;
	read_all(monitors, count);
	if (any)
		run_load(verifier->memory);
	read_all(monitors, count);
	for (size_t i = 0; i < count; i++) {
		struct kpcm_value value = { .value = NAN };

		if (monitors[i])
			kpcm_values(monitors[i], 0, &value);
		rates[i] = value.value;
		kpcm_monitor_free(monitors[i]);
	}
}

static void show_rate(double rate)
{
	if (isnan(rate))
		printf(" %11s", "-");
	else
		printf(" %11.5g", rate);
}

static void compare(struct verifier *verifier, double ours, double theirs,
		    double limit_pct)
{
	double off_pct = ours == theirs ? 0 : 100 * (ours / theirs - 1);
	bool different = fabs(off_pct) > limit_pct;

	show_rate(ours);
	if (isnan(off_pct)) {
		printf(" %12s", "");
		return;
	}
	printf(" %+6.1f%% %-4s", off_pct, different ? "BAD" : "ok");
	verifier->nr_compared++;
	verifier->nr_different += different;
}

static void run_check(struct verifier *verifier, const struct check *what)
{
	struct kpcm_monitor *monitors[] = {
		start(verifier->perf, KPCM_ENGINE_AUTO, what),
		start(verifier->module, KPCM_ENGINE_AUTO, what),
	};
	double rates[2], direct = NAN;

	measure(verifier, monitors, 2, rates);
	if (what->programmed && !isnan(rates[1])) {
		monitors[0] = start(verifier->module, KPCM_ENGINE_DIRECT, what);
		if (!monitors[0] && !*verifier->direct_problem)
			snprintf(verifier->direct_problem,
				 sizeof(verifier->direct_problem), "%s",
				 kpcm_error());
		measure(verifier, monitors, 1, &direct);
	}
	printf("%-15s", what->name);
	show_rate(rates[0]);
	compare(verifier, rates[1], rates[0], TOGETHER_PCT);
	compare(verifier, direct, rates[0], APART_PCT);
	putchar('\n');
	fflush(stdout);
}

bool verify(void)
{
	struct verifier verifier = {};

	putchar('\n');
	if (kpcm_open(KPCM_SOURCE_IOCTL, &verifier.module) ||
	    kpcm_open(KPCM_SOURCE_PERF, &verifier.perf)) {
		printf("Nothing to compare: %s\n", kpcm_error());
		kpcm_close(verifier.module);
		return false;
	}
	prepare_descriptors();
	verifier.memory = must(malloc(LOAD_BYTES));
	run_load(memset(verifier.memory, 1, LOAD_BYTES));
	printf("%-15s %11s %11s %12s %11s\n", "", "perf", "auto", "", "direct");
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		run_check(&verifier, &checks[i]);
	if (*verifier.direct_problem)
		printf("Not all ran on the direct engine: %s\n",
		       verifier.direct_problem);
	printf("%d compared, %d different%s\n", verifier.nr_compared,
	       verifier.nr_different,
	       verifier.nr_compared ? "" : "; run as root for perf's counts");
	free(verifier.memory);
	kpcm_close(verifier.perf);
	kpcm_close(verifier.module);
	return verifier.nr_compared && !verifier.nr_different;
}
