// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/minmax.h>

#include "rota.h"

/* Whether some events outnumber their counters, however they are placed. */
bool kpcm_rota_is_needed(const struct kpcm_candidate *candidates,
			 unsigned int count)
{
	unsigned int i, j, rivals;

	if (count > BITS_PER_TYPE(candidates->allowed))
		return true;
	for (i = 0; i < count; i++) {
		for (j = 0, rivals = 0; j < count; j++)
			rivals += !(candidates[j].allowed &
				    ~candidates[i].allowed);
		if (rivals > hweight32(candidates[i].allowed))
			return true;
	}
	return false;
}

/* What one turn has given out. */
struct boxful {
	unsigned int turn;
	u32 counters;
	u64 filter;
};

static bool take(struct boxful *boxful, const struct kpcm_candidate *candidate)
{
	u32 free = candidate->allowed & ~boxful->counters;

	if (!free || *candidate->turns & BIT(boxful->turn) ||
	    (boxful->filter && candidate->filter &&
	     boxful->filter != candidate->filter))
		return false;
	/* Most constraints are to the lower counters. */
	boxful->counters |= BIT(__fls(free));
	boxful->filter |= candidate->filter;
	*candidate->turns |= BIT(boxful->turn);
	return true;
}

/* Fills a turn with events that have yet to run in a round. Counts the rest. */
static unsigned int fill(struct boxful *boxful,
			 const struct kpcm_candidate *candidates,
			 unsigned int count, unsigned int round)
{
	unsigned int i, left = 0;

	for (i = 0; i < count; i++)
		if (hweight32(*candidates[i].turns) == round)
			left += !take(boxful, &candidates[i]);
	return left;
}

static unsigned int longest_wait(u32 turns, unsigned int nr_turns)
{
	/* Twice, since the wait may span the rota's end. */
	u64 left = (u64)turns << nr_turns | turns;
	unsigned int longest = 0;

	while (left) {
		unsigned int wait = __ffs64(left);

		longest = max(longest, wait);
		left = left >> wait >> 1;
	}
	return longest;
}

/*
 * Events run once in each round. The next round starts in the room that one
 * leaves, so no counter idles, and the rota ends with a round that leaves none.
 */
struct kpcm_rota kpcm_rota_plan(const struct kpcm_candidate *candidates,
				unsigned int count, u32 reserved)
{
	struct kpcm_rota rota = {};
	unsigned int i, round = 0;
	bool even = false;

	for (i = 0; i < count; i++)
		*candidates[i].turns = 0;
	while (!even && rota.nr_turns < KPCM_MAX_TURNS) {
		struct boxful boxful = { rota.nr_turns++, reserved };

		if (!fill(&boxful, candidates, count, round))
			even = fill(&boxful, candidates, count, ++round) ==
			       count;
	}
	if (!round)
		return (struct kpcm_rota){};
	for (i = 0; i < count; i++)
		rota.longest_wait = max_t(u8, rota.longest_wait,
					  longest_wait(*candidates[i].turns,
						       rota.nr_turns));
	return rota;
}
