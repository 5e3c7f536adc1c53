/* SPDX-License-Identifier: GPL-2.0 */
/* One pinned timer a CPU, which serves that CPU's deadlines in order. */
#ifndef KPCM_SAMPLER_H
#define KPCM_SAMPLER_H

#include <linux/timerqueue.h>
#include <linux/types.h>

/**
 * struct kpcm_clock - when counters are being read
 * @now_ns: CLOCK_MONOTONIC
 * @local_ns: local_clock(), which perf keeps its times by
 * @round: the same for all that one interrupt reads, and never used again
 */
struct kpcm_clock {
	u64 now_ns;
	u64 local_ns;
	u64 round;
};

/**
 * struct kpcm_deadline - something that one CPU does again and again
 * @node: in that CPU's queue
 * @expire: called with interrupts off; returns the next time, after now
 */
struct kpcm_deadline {
	struct timerqueue_node node;
	u64 (*expire)(struct kpcm_deadline *deadline,
		      const struct kpcm_clock *clock);
};

/* These act on the calling CPU, and need interrupts off. That is the lock. */
void kpcm_clock_start(struct kpcm_clock *clock);
void kpcm_deadline_add(struct kpcm_deadline *deadline, u64 time_ns);
void kpcm_deadline_remove(struct kpcm_deadline *deadline);

u64 kpcm_sampler_earliest(u64 start_ns, u64 end_ns);
unsigned int kpcm_sampler_count_armed(void);
void kpcm_sampler_init(void);

#endif
