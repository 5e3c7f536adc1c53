/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a box's events count in which turn. It touches no hardware. */
#ifndef KPCM_ROTA_H
#define KPCM_ROTA_H

#include <linux/types.h>

#define KPCM_MAX_TURNS 32

/**
 * struct kpcm_candidate - an event that competes for counters
 * @allowed: a bit for each counter that can count it
 * @filter: if not 0, the others in its turn must have the same one, or none
 * @turns: set by the plan: a bit for each turn in which it counts
 */
struct kpcm_candidate {
	u32 allowed;
	u64 filter;
	u32 *turns;
};

/**
 * struct kpcm_rota - of one box
 * @nr_turns: until it repeats; 0 if some event would have no turn
 * @longest_wait: the most turns in a row that an event sits out
 */
struct kpcm_rota {
	u8 nr_turns;
	u8 longest_wait;
};

bool kpcm_rota_is_needed(const struct kpcm_candidate *candidates,
			 unsigned int count);
struct kpcm_rota kpcm_rota_plan(const struct kpcm_candidate *candidates,
				unsigned int count, u32 reserved);

#endif
