// SPDX-License-Identifier: GPL-2.0
#include <linux/prandom.h>

#include "suites.h"
#include "tally.h"

#define START (1000 * MS)

static void add_shared(struct kpcm_tally *tally, u64 raw, u64 ms, u64 ran_ms)
{
	const struct kpcm_reading reading = { raw, START + ms * MS,
					      START + ran_ms * MS };

	kpcm_tally_add(tally, &reading, START + ms * MS);
}

static void add(struct kpcm_tally *tally, u64 raw, u64 ms)
{
	kpcm_tally_add_steady(tally, raw, START + ms * MS);
}

static void start(struct kpcm_tally *tally, enum kpcm_tally_kind kind,
		  unsigned int width, unsigned int rate_order, u64 raw)
{
	kpcm_tally_init(tally);
	kpcm_tally_shape(tally, kind, width, rate_order);
	add(tally, raw, 0);
}

static void widens_across_a_wrap(struct kunit *test)
{
	struct kpcm_tally tally;

	start(&tally, KPCM_TALLY_COUNT, 48, 20, BIT_ULL(48) - 100);
	EXPECT_U64(test, tally.value.total, 0);
	add(&tally, 50, 10);
	EXPECT_U64(test, tally.value.total, 150);
	EXPECT_U64(test, tally.value.time_ns, 10 * MS);
	EXPECT_U64(test, tally.value.covered_ns, 10 * MS);
	EXPECT_U64(test, tally.value.status, 0);
}

static void takes_no_reset_for_a_wrap(struct kunit *test)
{
	struct kpcm_tally tally;

	start(&tally, KPCM_TALLY_COUNT, 48, 20, 5000000);
	add(&tally, 7, 10);
	EXPECT_U64(test, tally.value.total, 0);
	EXPECT_U64(test, tally.value.status, PCM_STATUS_LOST);
	add(&tally, 107, 20);
	EXPECT_U64(test, tally.value.total, 100);
	EXPECT_U64(test, tally.value.covered_ns, 10 * MS);
	EXPECT_U64(test, tally.value.expected_ns, 20 * MS);
}

static void distrusts_a_gap_that_could_hide_a_wrap(struct kunit *test)
{
	struct kpcm_tally tally;

	/* 2^32 at 256 a microsecond takes 17 s. */
	start(&tally, KPCM_TALLY_COUNT, 32, 8, 0);
	add(&tally, 100, 16000);
	EXPECT_U64(test, tally.value.total, 100);
	add(&tally, 200, 36000);
	EXPECT_U64(test, tally.value.total, 100);
	EXPECT_U64(test, tally.value.status, PCM_STATUS_LOST);
}

static void scales_time_shared_counts(struct kunit *test)
{
	struct kpcm_tally tally;

	start(&tally, KPCM_TALLY_COUNT, 64, 20, 0);
	add_shared(&tally, 1000, 100, 25);
	EXPECT_U64(test, tally.value.total, 4000);
	EXPECT_U64(test, tally.value.covered_ns, 25 * MS);
	EXPECT_U64(test, tally.value.expected_ns, 100 * MS);
	EXPECT_U64(test, tally.value.status, PCM_STATUS_TIME_SHARED);
}

static void scales_spans_shorter_than_a_rotation(struct kunit *test)
{
	struct kpcm_tally tally;
	u64 ms, ran = 0;

	start(&tally, KPCM_TALLY_COUNT, 64, 20, 0);
	for (ms = 0; ms < 1200; ms++) {
		ran += ms % 12 < 4;
		add_shared(&tally, ran * 500, ms + 1, ran);
	}
	EXPECT_U64(test, tally.value.total, 1200 * 500);
	EXPECT_U64(test, tally.value.covered_ns, 400 * MS);
}

static void scaling_cannot_trap(struct kunit *test)
{
	const struct kpcm_reading reading = { BIT_ULL(60), START + BIT_ULL(60),
					      START + 1 };
	struct kpcm_tally tally;

	start(&tally, KPCM_TALLY_COUNT, 64, KPCM_ANY_RATE_ORDER, 0);
	kpcm_tally_add(&tally, &reading, START + MS);
	KUNIT_EXPECT_GE(test, tally.value.total, BIT_ULL(60));
}

static void energy_waits_for_its_step(struct kunit *test)
{
	struct kpcm_tally tally;

	start(&tally, KPCM_TALLY_STEPS, 32, 8, 40);
	add(&tally, 40, 1);
	EXPECT_U64(test, tally.value.covered_ns, 0);
	add(&tally, 90, 2);
	EXPECT_U64(test, tally.value.total, 50);
	EXPECT_U64(test, tally.value.time_ns, 2 * MS);
	add(&tally, 90, 200);
	EXPECT_U64(test, tally.value.status, PCM_STATUS_UNSUPPORTED);
	EXPECT_U64(test, tally.value.covered_ns, 2 * MS);
	EXPECT_U64(test, tally.value.expected_ns, 200 * MS);
}

static void offline_time_is_not_missed(struct kunit *test)
{
	struct kpcm_tally tally;

	start(&tally, KPCM_TALLY_COUNT, 48, 20, 1000);
	add(&tally, 1100, 10);
	kpcm_tally_skip(&tally, PCM_STATUS_OFFLINE, START + 10 * MS);
	add(&tally, 3, 50);
	add(&tally, 23, 60);
	EXPECT_U64(test, tally.value.total, 120);
	EXPECT_U64(test, tally.value.time_ns, 60 * MS);
	EXPECT_U64(test, tally.value.expected_ns, 20 * MS);
}

static void a_level_can_fall(struct kunit *test)
{
	struct kpcm_tally tally;

	start(&tally, KPCM_TALLY_LEVEL, 64, KPCM_ANY_RATE_ORDER, 70);
	add(&tally, 55, 10);
	EXPECT_U64(test, tally.value.total, 55);
	EXPECT_U64(test, tally.value.status, 0);
}

static void any_walk_sums_exactly(struct kunit *test)
{
	struct kpcm_tally tally;
	struct rnd_state random;
	unsigned int width, i;

	prandom_seed_state(&random, 2);
	for (width = 32; width <= 64; width += 4) {
		u64 mask = GENMASK_ULL(width - 1, 0), sum = 0, ms = 0;

		start(&tally, KPCM_TALLY_COUNT, width, width - 24, mask);
		for (i = 0; i < 2000; i++) {
			u32 step_ms = 1 + prandom_u32_state(&random) % 4000;

			ms += step_ms;
			sum += (u64)step_ms * (prandom_u32_state(&random) % 900)
			       << (width - 24);
			add(&tally, (sum - 1) & mask, ms);
		}
		EXPECT_U64(test, tally.value.total, sum);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(widens_across_a_wrap),
	KUNIT_CASE(takes_no_reset_for_a_wrap),
	KUNIT_CASE(distrusts_a_gap_that_could_hide_a_wrap),
	KUNIT_CASE(scales_time_shared_counts),
	KUNIT_CASE(scales_spans_shorter_than_a_rotation),
	KUNIT_CASE(scaling_cannot_trap),
	KUNIT_CASE(energy_waits_for_its_step),
	KUNIT_CASE(offline_time_is_not_missed),
	KUNIT_CASE(a_level_can_fall),
	KUNIT_CASE(any_walk_sums_exactly),
	{}
};

struct kunit_suite kpcm_tally_suite = { .name = "tally", .test_cases = cases };
