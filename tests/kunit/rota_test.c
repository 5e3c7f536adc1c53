// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/prandom.h>

#include "engine/rota.h"
#include "suites.h"

#define MOST 24

struct box {
	struct kpcm_candidate candidates[MOST];
	u32 turns[MOST];
};

static struct box *make_box(struct kunit *test, u32 allowed)
{
	struct box *box = kunit_kzalloc(test, sizeof(*box), GFP_KERNEL);
	unsigned int i;

	KUNIT_ASSERT_NOT_NULL(test, box);
	for (i = 0; i < MOST; i++)
		box->candidates[i] =
			(struct kpcm_candidate){ allowed, 0, &box->turns[i] };
	return box;
}

static void events_share_the_counters_evenly(struct kunit *test)
{
	static const struct {
		u32 events, counters, reserved, nr_turns, runs, wait;
	} rows[] = {
		{ 4, 0xf, 0, 1, 1, 0 },	 { 6, 0xf, 0, 3, 2, 1 },
		{ 6, 0xf, 8, 2, 1, 1 },	 { 9, 0xff, 0, 9, 8, 1 },
		{ 10, 0xf, 0, 5, 2, 2 }, { 24, 0x1, 0, 24, 1, 23 },
	}, *row;
	unsigned int i;

	for (row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		struct box *box = make_box(test, row->counters);
		struct kpcm_rota rota = kpcm_rota_plan(
			box->candidates, row->events, row->reserved);

		EXPECT_U64(test, rota.nr_turns, row->nr_turns);
		EXPECT_U64(test, rota.longest_wait, row->wait);
		for (i = 0; i < row->events; i++)
			EXPECT_U64(test, hweight32(box->turns[i]), row->runs);
	}
}

static void an_event_with_no_counter_spoils_the_rota(struct kunit *test)
{
	struct box *box = make_box(test, 0xf);

	box->candidates[2].allowed = 8;
	EXPECT_U64(test, kpcm_rota_plan(box->candidates, 6, 8).nr_turns, 0);
}

static void only_a_certain_misfit_needs_a_rota(struct kunit *test)
{
	struct box *box = make_box(test, 0xf);

	box->candidates[0].allowed = 0xff;
	box->candidates[4].allowed = 0x4;
	KUNIT_EXPECT_FALSE(test, kpcm_rota_is_needed(box->candidates, 5));
	KUNIT_EXPECT_TRUE(test, kpcm_rota_is_needed(box->candidates, 6));
}

static void check_turn(struct kunit *test, const struct box *box,
		       unsigned int count, unsigned int turn)
{
	unsigned int i, running = 0, narrow = 0;
	u64 filters = 0;

	for (i = 0; i < count; i++) {
		if (!(box->turns[i] & BIT(turn)))
			continue;
		running++;
		narrow += box->candidates[i].allowed == 3;
		filters |= box->candidates[i].filter;
	}
	KUNIT_EXPECT_TRUE(test, running && running <= 4 && narrow <= 2);
	KUNIT_EXPECT_TRUE(test, hweight64(filters) <= 1);
}

static void any_rota_fits_and_keeps_its_wait(struct kunit *test)
{
	struct box *box = make_box(test, 0);
	unsigned int trial, i, turn, wait;
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	for (trial = 0; trial < 300; trial++) {
		unsigned int count = 1 + prandom_u32_state(&random) % MOST;
		struct kpcm_rota rota;

		for (i = 0; i < count; i++) {
			u32 bits = prandom_u32_state(&random);

			box->candidates[i].allowed = bits & 3 ? 0xf : 3;
			box->candidates[i].filter = BIT(bits >> 29) & 0xf;
		}
		rota = kpcm_rota_plan(box->candidates, count, 0);
		KUNIT_ASSERT_TRUE(test, rota.nr_turns);
		for (turn = 0; turn < rota.nr_turns; turn++)
			check_turn(test, box, count, turn);
		for (i = 0; i < count; i++) {
			for (turn = wait = 0; turn < 2 * rota.nr_turns;
			     turn++) {
				wait++;
				if (box->turns[i] & BIT(turn % rota.nr_turns))
					wait = 0;
				KUNIT_ASSERT_TRUE(test,
						  wait <= rota.longest_wait);
			}
		}
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(events_share_the_counters_evenly),
	KUNIT_CASE(an_event_with_no_counter_spoils_the_rota),
	KUNIT_CASE(only_a_certain_misfit_needs_a_rota),
	KUNIT_CASE(any_rota_fits_and_keeps_its_wait),
	{}
};

struct kunit_suite kpcm_rota_suite = { .name = "rota", .test_cases = cases };
