// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/smp.h>

#include "feed.h"
#include "pipeline.h"
#include "suites.h"

#define NR_BELLS 5

struct bells;

struct bell {
	struct kpcm_deadline deadline;
	struct bells *all;
	u64 due_ns;
	u64 rang_ns;
	int place;
	int cpu;
};

struct bells {
	struct bell each[NR_BELLS];
	int rung;
};

static void baseline_is_on_the_grid(struct kunit *test)
{
	EXPECT_U64(test, kpcm_pipeline_baseline(1234 * MS + 1, 1000 * MS),
		   1240 * MS);
	EXPECT_U64(test, kpcm_pipeline_baseline(1240 * MS, 1000 * MS),
		   1240 * MS);
	EXPECT_U64(test, kpcm_pipeline_baseline(1234 * MS, 7 * MS), 1239 * MS);
	EXPECT_U64(test, kpcm_pipeline_baseline(77, 0), 77);
}

static void ticks_count_from_the_baseline(struct kunit *test)
{
	EXPECT_U64(test, kpcm_tick_at(100, 30, 99), 0);
	EXPECT_U64(test, kpcm_tick_at(100, 30, 159), 1);
	EXPECT_U64(test, kpcm_tick_at(100, 30, 160), 2);
	EXPECT_U64(test, kpcm_tick_at(100, 0, 500), 0);
}

static void a_long_round_earns_a_long_rest(struct kunit *test)
{
	EXPECT_U64(test, kpcm_sampler_earliest(0, 1 * MS), 4 * MS);
	EXPECT_U64(test, kpcm_sampler_earliest(500, 500), 10500);
}

static u64 ring(struct kpcm_deadline *deadline, const struct kpcm_clock *clock)
{
	struct bell *bell = container_of(deadline, struct bell, deadline);

	bell->rang_ns = clock->now_ns;
	bell->cpu = smp_processor_id();
	bell->place = bell->all->rung;
	/* Pairs with the test's wait. */
	smp_store_release(&bell->all->rung, bell->place + 1);
	return clock->now_ns + 3600000 * MS;
}

static void set_bells(void *data)
{
	static const u8 after_ms[NR_BELLS] = { 30, 10, 50, 20, 40 };
	struct bells *all = data;
	u64 now_ns = ktime_get_ns();
	int i;

	for (i = 0; i < NR_BELLS; i++) {
		struct bell *bell = &all->each[i];

		bell->all = all;
		bell->due_ns = now_ns + after_ms[i] * MS;
		bell->deadline.expire = ring;
		kpcm_deadline_add(&bell->deadline, bell->due_ns);
	}
}

static void clear_bells(void *data)
{
	struct bells *all = data;
	int i;

	for (i = 0; i < NR_BELLS; i++)
		kpcm_deadline_remove(&all->each[i].deadline);
}

static void deadlines_come_in_order_on_their_cpu(struct kunit *test)
{
	static const int places[NR_BELLS] = { 2, 0, 4, 1, 3 };
	int i, cpu = cpumask_last(cpu_online_mask);
	struct bells all = {};

	smp_call_function_single(cpu, set_bells, &all, true);
	/* Pairs with ring(). */
	for (i = 0; i < 1000 && smp_load_acquire(&all.rung) < NR_BELLS; i++)
		msleep(20);
	EXPECT_U64(test, kpcm_sampler_count_armed(), 1);
	smp_call_function_single(cpu, clear_bells, &all, true);
	EXPECT_U64(test, kpcm_sampler_count_armed(), 0);

	for (i = 0; i < NR_BELLS; i++) {
		KUNIT_EXPECT_EQ(test, all.each[i].place, places[i]);
		KUNIT_EXPECT_EQ(test, all.each[i].cpu, cpu);
		KUNIT_EXPECT_GE(test, all.each[i].rang_ns, all.each[i].due_ns);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(baseline_is_on_the_grid),
	KUNIT_CASE(ticks_count_from_the_baseline),
	KUNIT_CASE(a_long_round_earns_a_long_rest),
	KUNIT_CASE(deadlines_come_in_order_on_their_cpu),
	{}
};

struct kunit_suite kpcm_deadline_suite = { .name = "deadline",
					   .test_cases = cases };
