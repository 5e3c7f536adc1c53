/* SPDX-License-Identifier: GPL-2.0 */
/* One pinned timer a CPU, which serves that CPU's deadlines in order. */
#ifndef KPCM_SAMPLER_H
#define KPCM_SAMPLER_H

#include <linux/percpu-defs.h>
#include <linux/timerqueue.h>
#include <linux/types.h>

/**
 * struct kpcm_clock - when counters are being read
 * @now_ns: CLOCK_MONOTONIC
 * @round: the same for all that one interrupt reads, and never used again
 */
struct kpcm_clock {
	u64 now_ns;
	u64 round;
};

/**
 * struct kpcm_deadline - something that one CPU does again and again
 * @node: in that CPU's queue
 * @expire: called with interrupts off; returns the next time, after now
 * @next_moved: the sampler's, while it sorts the queue
 * @parkable_round: @expire sets it to its round, if the deadline can do without
 *	expiring for as long as the CPU halts. Then it needs the next two
 * @park: the CPU is about to halt, and has done nothing since @expire
 * @unpark: the CPU has woken; returns the next time, after now
 */
struct kpcm_deadline {
	struct timerqueue_node node;
	u64 (*expire)(struct kpcm_deadline *deadline,
		      const struct kpcm_clock *clock);
	struct kpcm_deadline *next_moved;
	u64 parkable_round;
	void (*park)(struct kpcm_deadline *deadline);
	u64 (*unpark)(struct kpcm_deadline *deadline, u64 now_ns);
};

enum kpcm_sampler_state {
	KPCM_AWAKE,
	/* The CPU was halted throughout the period that has just ended. */
	KPCM_DROWSY,
	KPCM_PARKED,
};

/**
 * struct kpcm_drowsiness - what parking needs to know of a CPU's sampler
 * @state: only that CPU changes it, with interrupts off
 * @drowsy_rounds: rounds so far that ended in KPCM_DROWSY
 * @period_ns: how often the CPU would wake, were it not parked
 */
struct kpcm_drowsiness {
	enum kpcm_sampler_state state;
	unsigned int drowsy_rounds;
	u64 period_ns;
};

DECLARE_PER_CPU(struct kpcm_drowsiness, kpcm_drowsiness);
/* Without this, no round looks whether its CPU has halted. */
extern bool kpcm_may_park;

/* These act on the calling CPU, and need interrupts off. That is the lock. */
bool kpcm_sampler_park(void);
void kpcm_sampler_wake(void *unused);
void kpcm_clock_start(struct kpcm_clock *clock);
void kpcm_deadline_add(struct kpcm_deadline *deadline, u64 time_ns);
void kpcm_deadline_remove(struct kpcm_deadline *deadline);

u64 kpcm_sampler_earliest(u64 start_ns, u64 end_ns);
unsigned int kpcm_sampler_count_armed(void);
void kpcm_sampler_init(void);

#endif
