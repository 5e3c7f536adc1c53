/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's latest samples. The one writer never waits: readers take no
 * lock, and check afterwards that what they copied was not overwritten.
 */
#ifndef KPCM_HISTORY_H
#define KPCM_HISTORY_H

#include <asm/barrier.h>
#include <linux/types.h>
#include <uapi/linux/pcm.h>

/**
 * struct kpcm_history - a ring of samples
 * @samples: room for those kept and the one being written
 * @sample_size: in bytes
 * @mask: the number kept, one less than a power of two
 * @newest: sequence number of the newest whole sample
 */
struct kpcm_history {
	void *samples;
	size_t sample_size;
	u32 mask;
	u64 newest;
};

static inline struct pcm_value *kpcm_sample_values(struct pcm_sample *sample)
{
	return (struct pcm_value *)(sample + 1);
}

static inline struct pcm_sample *
kpcm_history_at(const struct kpcm_history *history, u64 seq)
{
	return history->samples + (seq & history->mask) * history->sample_size;
}

static inline void kpcm_history_commit(struct kpcm_history *history)
{
	/* Pairs with kpcm_history_newest(). */
	smp_store_release(&history->newest, history->newest + 1);
	/* Pairs with kpcm_history_intact(): comes before the next overwrite. */
	smp_wmb();
}

static inline u64 kpcm_history_newest(const struct kpcm_history *history)
{
	/* Pairs with kpcm_history_commit(). */
	return smp_load_acquire(&history->newest);
}

static inline u64 kpcm_history_oldest(const struct kpcm_history *history,
				      u64 newest)
{
	return newest > history->mask ? newest - history->mask + 1 : 1;
}

/* Whether a sample that was just copied stayed the same throughout. */
static inline bool kpcm_history_intact(const struct kpcm_history *history,
				       u64 seq)
{
	/* Pairs with the second barrier of kpcm_history_commit(). */
	smp_rmb();
	return READ_ONCE(history->newest) - seq < history->mask;
}

#endif
