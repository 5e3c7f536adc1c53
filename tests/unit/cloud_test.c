// SPDX-License-Identifier: LGPL-2.1-or-later
/* The rows of pmcarch, tlbstat and cpucache, from counts that are given. */
#include <unistd.h>

#include "unit.h"

#include "compat/cloud.h"
#include "lib/monitor.h"

#define APERF PCM_MSR_APERF

/* Codes from the vendors' manuals. The list ends with a code of 0. */
struct count {
	uint64_t code;
	uint64_t count;
};

static const struct count *counts;

static int give_leaves(struct kp_feed *feed)
{
	for (size_t i = 0; i < feed->nr_counters; i++)
		assert_ok(
			kp_leaf_add(feed, i, feed->request->machine->cpus, 0));
	return 0;
}

static int count_a_second(struct kp_feed *feed, struct pcm_sample *sample)
{
	for (size_t i = 0; i < feed->nr_counters; i++) {
		const struct count *given = counts;

		while (given->code != feed->counters[i]->event.config)
			if (!given++->code)
				fail_msg("event %#llx is not expected",
					 feed->counters[i]->event.config);
		kp_leaf_advance(&feed->leaves[i], given->count, NS_PER_S, 0);
	}
	kp_leaves_sum(feed, sample);
	return 0;
}

/* Returns the text, which lasts until the next call. */
static const char *run(const struct cloud_tool *tool, const char *processor,
		       const struct count *given, int nr_rows)
{
	static const struct kp_feed_ops ops = { .start = give_leaves,
						.read = count_a_second };
	static struct out out;
	struct cloud_report report = { tool, .out = &out, .least.coverage = 1 };
	struct kpcm_machine *machine;
	struct kpcm_sample sample;

	counts = given;
	out.at = out.buffer;
	assert_ok(kpcm_open_offline(processor, &machine));
	machine->feeds[KP_FEED_MODULE] = &ops;
	assert_ok(kpcm_monitor_new(machine, &(struct kpcm_config){},
				   &report.monitor));
	cloud_add_columns(&report);
	assert_ok(kpcm_start(report.monitor));
	cloud_write_heading(&report);
	while (nr_rows--) {
		assert_ok(kpcm_read_now(report.monitor, &sample));
		report.monitor->before.time_ns =
			report.monitor->now.time_ns - NS_PER_S;
		cloud_write_row(&report, &sample);
	}
	kpcm_monitor_free(report.monitor);
	kpcm_close(machine);
	*out.at = '\0';
	return out.buffer;
}

static const struct count skylake[] = {
	{ APERF, 80000000999 },
	{ 0xc0, 100000000000 },
	{ 0xc4, 20000000001 },
	{ 0xc5, 500000000 },
	{ 0x4f2e, 800000000 },
	{ 0x412e, 200000000 },
	{ 0x108, 3000000 },
	{ 0x149, 1000000 },
	{ 0x185, 700 },
	{ 0x1001008, 9000000000 },
	{ 0x1001049, 1000000000 },
	{ 0x1001085, 400000000 },
	{ 0x81d0, 30000000000 },
	{ 0x151, 600000000 },
	{ 0xff24, 123456789000 },
	{ 0x3f24, 0 },
	{},
};

#define PMCARCH \
	"K_CYCLES   K_INSTR      IPC BR_RETIRED   BR_MISPRED  BMR% LLCREF      LLCMISS     LLC%\n"
#define TLBSTAT \
	"K_CYCLES   K_INSTR      IPC DTLB_WALKS ITLB_WALKS K_DTLBCYC  K_ITLBCYC  DTLB% ITLB%\n"

TEST(rows_have_the_originals_layout)
{
	assert_string_equal(
		run(&pmcarch_tool, "skx", skylake, 1), PMCARCH
		"80000000   100000000   1.25 20000000001  500000000   2.50 800000000   200000000  75.00\n");
	assert_string_equal(
		run(&tlbstat_tool, "skx", skylake, 1), TLBSTAT
		"80000000   100000000   1.25 4000000    700        10000000   400000     12.50  0.50\n");
	assert_string_equal(
		run(&cpucache_tool, "skx", skylake, 1),
		"CYCLES     INSTR        IPC L1DREF    L1DMISS    L1D% L2REF    L2MISS     L2% LLCREF   LLCMISS   LLC%\n"
		"80000000   100000000   1.25 30000000  600000    98.00 123456789 0        100.00 800000   200000   75.00\n");
}

TEST(the_heading_returns_before_row_25)
{
	const char *text = run(&pmcarch_tool, "skx", skylake, 26);

	assert_ptr_equal(strstr(text + 1, PMCARCH),
			 text + 25 * strlen(PMCARCH));
}

TEST(a_dead_counter_has_no_hit_ratio)
{
	static const struct count dead[] = { { APERF, 2000 },
					     { 0xc0, 1000 },
					     { 0xc4, 100 },
					     { 0xc5, 1 },
					     { 0x4f2e, 0 },
					     { 0x412e, 0 },
					     {} };

	assert_string_equal(
		run(&pmcarch_tool, "icx", dead, 1), PMCARCH
		"2          1           0.50 100          1           1.00 0           0              -\n");
}

TEST(amd_and_arm_have_their_own_events)
{
	static const struct count zen[] = {
		{ APERF, 4000 }, { 0xc0, 2000 }, { 0xc2, 100 },
		{ 0xc3, 2 },	 { 0xff04, 50 }, { 0x104, 5 },
		{ 0xf045, 7 },	 { 0x785, 3 },	 {}
	};
	static const struct count arm[] = {
		{ 0x11, 4000 }, { 0x08, 2000 }, { 0x21, 100 },
		{ 0x22, 2 },	{ 0x36, 50 },	{ 0x37, 5 },
		{ 0x34, 7 },	{ 0x35, 3 },	{}
	};

	for (int i = 0; i < 2; i++) {
		assert_string_equal(
			run(&pmcarch_tool, i ? "arm" : "zen3", i ? arm : zen,
			    1),
			PMCARCH
			"4          2           0.50 100          2           2.00 50          5          90.00\n");
		assert_string_equal(
			run(&tlbstat_tool, i ? "arm" : "zen3", i ? arm : zen,
			    1),
			TLBSTAT
			"4          2           0.50 7          3          -          -              -     -\n");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_have_the_originals_layout),
		cmocka_unit_test(the_heading_returns_before_row_25),
		cmocka_unit_test(a_dead_counter_has_no_hit_ratio),
		cmocka_unit_test(amd_and_arm_have_their_own_events),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
