/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records on their way from one CPU's timer to the fold. There is one writer
 * and one reader, and the record that the reader took last stays in place.
 */
#ifndef KPCM_QUEUE_H
#define KPCM_QUEUE_H

#include <asm/barrier.h>
#include <linux/types.h>
#include <uapi/linux/pcm.h>

/**
 * struct kpcm_record - a feed's values since the baseline
 * @tick: that it belongs to
 * @time_ns: when it was read
 * @still_until: the CPU is parked up to this tick; U64_MAX until it wakes. The
 *	writer may change it for as long as the record is the newest
 * @absence: if not 0, why no more records follow for now
 * @values: one for each of the feed's slots
 */
struct kpcm_record {
	u64 tick;
	u64 time_ns;
	u64 still_until;
	u32 absence;
	struct pcm_value values[];
};

/**
 * struct kpcm_queue - starts out with record 0 both written and taken
 * @records: a power of two of them
 * @record_size: in bytes
 * @mask: their number less one
 * @newest: index of the record written last
 * @taken: index of the record taken last
 */
struct kpcm_queue {
	void *records;
	u32 record_size;
	u32 mask;
	u32 newest;
	u32 taken;
};

static inline struct kpcm_record *kpcm_queue_at(const struct kpcm_queue *queue,
						u32 index)
{
	return queue->records +
	       (size_t)(index & queue->mask) * queue->record_size;
}

/* Where to write the next record; NULL if the queue is full. */
static inline struct kpcm_record *
kpcm_queue_reserve(const struct kpcm_queue *queue)
{
	/* Pairs with kpcm_queue_take(): the reader is done with the room. */
	if (queue->newest - smp_load_acquire(&queue->taken) == queue->mask)
		return NULL;
	return kpcm_queue_at(queue, queue->newest + 1);
}

static inline void kpcm_queue_commit(struct kpcm_queue *queue)
{
	/* Pairs with kpcm_queue_newest(). */
	smp_store_release(&queue->newest, queue->newest + 1);
}

static inline u32 kpcm_queue_newest(const struct kpcm_queue *queue)
{
	/* Pairs with kpcm_queue_commit(): the records up to it are whole. */
	return smp_load_acquire(&queue->newest);
}

/*
 * Takes the records up to a tick, and returns the last one taken, now or
 * before. Lowers @next_tick to that of the first record left.
 */
static inline const struct kpcm_record *
kpcm_queue_take(struct kpcm_queue *queue, u64 tick, u64 *next_tick)
{
	u32 newest = kpcm_queue_newest(queue), index = queue->taken;

	for (; index != newest; index++) {
		u64 waiting = kpcm_queue_at(queue, index + 1)->tick;

		if (waiting > tick) {
			if (waiting < *next_tick)
				*next_tick = waiting;
			break;
		}
	}
	/* Pairs with kpcm_queue_reserve(). */
	smp_store_release(&queue->taken, index);
	return kpcm_queue_at(queue, index);
}

#endif
