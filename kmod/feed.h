/* SPDX-License-Identifier: GPL-2.0 */
/* What one pipeline takes from one site, once a tick. */
#ifndef KPCM_FEED_H
#define KPCM_FEED_H

#include <linux/list.h>
#include <linux/smp.h>

#include "queue.h"
#include "sampler.h"

struct kpcm_counter;
struct kpcm_pipeline;
struct kpcm_site;

/**
 * struct kpcm_slot - one of a feed's values
 * @counter: where it comes from; NULL in an excluded feed
 * @base: the counter's value at the baseline
 * @event: index into its first session's events
 * @box: the number of its box
 * @system: index in a sample of the system's sum
 * @socket: of the socket's sum; 0 for none
 * @own: of the value itself; 0 for none
 * @level: sums take the highest, and there is no base
 */
struct kpcm_slot {
	struct kpcm_counter *counter;
	struct pcm_value base;
	u32 event;
	u32 box;
	u32 system;
	u32 socket;
	u32 own;
	bool level;
};

/**
 * struct kpcm_feed - the site's CPU writes it while it runs
 * @deadline: of @tick
 * @tick: the next one; 0 is the baseline
 * @start_ns: the pipeline's
 * @period_ns: the pipeline's; 0 on demand
 * @queue: to the fold
 * @nr_slots: length of @slots, and of each record
 * @halts: its counters all stand still while the CPU is halted
 * @woke: it has slept through ticks since its newest record
 * @totals_only: its slots are all counts that go only to the system's sums
 * @cpu: where it runs; -1 while paused. Changed under both kpcm_lock and the
 *	pipeline's lock
 * @leader: names the domain
 * @pipeline: its owner
 * @site: NULL if the domain is excluded
 * @node: in the site's list
 * @answer: to @question; NULL until it has come
 * @question: asks the CPU for a fresh record, under the pipeline's lock
 * @slots: its values
 */
struct kpcm_feed {
	struct kpcm_deadline deadline;
	u64 tick;
	u64 start_ns;
	u64 period_ns;
	struct kpcm_queue queue;
	unsigned int nr_slots;
	bool halts;
	bool woke;
	bool totals_only;
	int cpu;
	unsigned int leader;
	struct kpcm_pipeline *pipeline;
	struct kpcm_site *site;
	struct list_head node;
	struct kpcm_record *answer;
	call_single_data_t question;
	struct kpcm_slot slots[];
};

static inline size_t kpcm_record_size(size_t nr_slots)
{
	return sizeof(struct kpcm_record) + nr_slots * sizeof(struct pcm_value);
}

/* Under kpcm_lock. */
struct kpcm_feed *kpcm_feed_create(struct kpcm_pipeline *pipeline,
				   struct kpcm_site *site, unsigned int leader,
				   unsigned int max_slots);
int kpcm_feed_alloc_queue(struct kpcm_feed *feed, unsigned int depth);
bool kpcm_feed_is_twin(const struct kpcm_feed *a, const struct kpcm_feed *b);
void kpcm_feed_start(struct kpcm_feed *feed);
void kpcm_feed_wake(const struct kpcm_feed *feed);
void kpcm_feed_pause(struct kpcm_feed *feed, u32 absence);
void kpcm_feed_resume(struct kpcm_feed *feed);
void kpcm_feed_destroy(struct kpcm_feed *feed);

/* Under the pipeline's lock. */
void kpcm_feed_ask_now(struct kpcm_feed *feed);
const struct kpcm_record *kpcm_feed_await_answer(struct kpcm_feed *feed);

u64 kpcm_tick_at(u64 start_ns, u64 period_ns, u64 time_ns);

#endif
