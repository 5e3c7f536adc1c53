/* SPDX-License-Identifier: GPL-2.0 */
/* One event on one box, programmed once for all the sessions that want it. */
#ifndef KPCM_COUNTER_H
#define KPCM_COUNTER_H

#include <linux/rbtree.h>

#include "engine/engine.h"
#include "sampler.h"
#include "tally.h"

/* perf's rotation walks every waiting event with interrupts off. */
#define KPCM_MAX_BOX_COUNTERS (2 * PCM_MAX_EVENTS)
#define KPCM_COARSE_NS (100 * NSEC_PER_MSEC)

/* Beside PCM_EVENT_EXCLUDE_*: read only at multiples of KPCM_COARSE_NS. */
#define KPCM_CODE_COARSE BIT(31)
/* Stands for a whole domain in which no box was found. It never opens. */
#define KPCM_CODE_NO_BOX BIT(30)

struct kpcm_site;

/* Compared as bytes, so it has no padding. */
struct kpcm_code {
	u64 config;
	u64 config1;
	u32 flags;
	u32 box;
};

/**
 * struct kpcm_counter - a shared counter
 * @read: the engine's, unless the counter is coarse or not open
 * @round: of the latest reading
 * @state: the engine's, while the counter is open
 * @tally: only the site's CPU touches it, with interrupts off
 * @closed_status: why it is not open; 0 if it is
 * @lack: if the hardware cannot count it, the error that said so
 * @traits: PCM_TRAIT_*, set by the engine like @scale_div
 * @scale_div: counts in one of the event's natural unit
 * @code: what it counts
 * @site: where
 * @node: in the site's tree
 * @nr_users: slots that refer to it
 * @turns: a bit for each of the site's turns in which it counts, if it has any
 * @guard: reads it often enough to see every wrap; @guard_ns is 0 if unused
 * @guard_ns: the guard's period
 */
struct kpcm_counter {
	void (*read)(struct kpcm_counter *counter,
		     const struct kpcm_clock *clock);
	u64 round;
	void *state;
	struct kpcm_tally tally;
	u32 closed_status;
	int lack;
	u32 traits;
	u32 scale_div;
	struct kpcm_code code;
	struct kpcm_site *site;
	struct rb_node node;
	unsigned int nr_users;
	u32 turns;
	struct kpcm_deadline guard;
	u64 guard_ns;
};

/*
 * Reads the counter, unless this round has already. On the site's CPU, with
 * interrupts off.
 */
static inline void kpcm_counter_refresh(struct kpcm_counter *counter,
					const struct kpcm_clock *clock)
{
	if (counter->round == clock->round)
		return;
	counter->round = clock->round;
	counter->read(counter, clock);
}

/* All under kpcm_lock. */
struct kpcm_counter *kpcm_counter_get(struct kpcm_site *site,
				      const struct kpcm_code *code,
				      struct kpcm_why *why);
void kpcm_counter_put(struct kpcm_counter *counter);
int kpcm_counter_open(struct kpcm_counter *counter, struct kpcm_why *why);
void kpcm_counter_close(struct kpcm_counter *counter, u32 status);

/* Errors that spoil one counter, not the request. */
static inline bool kpcm_is_lack(int err)
{
	return err == -ENODEV || err == -EOPNOTSUPP || err == -ENODATA;
}

#endif
