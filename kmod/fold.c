// SPDX-License-Identifier: GPL-2.0
/* Adds the feeds' records of one tick up into a sample. */
#include <linux/minmax.h>
#include <linux/sched.h>

#include "feed.h"
#include "pipeline.h"
#include "session.h"
#include "tally.h"

static void clear_sums(const struct kpcm_pipeline *pipeline,
		       struct pcm_sample *sample)
{
	struct pcm_value *sum = kpcm_sample_values(sample);
	const struct pcm_value *end = sum + pipeline->nr_sums;

	sample->flags = 0;
	for (; sum < end; sum++)
		*sum = (struct pcm_value){};
}

static __always_inline void add_part(struct pcm_value *sum,
				     const struct pcm_value *part, bool level)
{
	if (likely(!level))
		sum->total += part->total;
	else if (!part->status)
		sum->total = max(sum->total, part->total);
	sum->time_ns += part->time_ns;
	sum->covered_ns += part->covered_ns;
	sum->expected_ns += part->expected_ns;
	sum->status |= part->status;
	sum->parts++;
}

static __always_inline void add_slot(struct pcm_value *values,
				     const struct kpcm_slot *slot,
				     const struct pcm_value *part)
{
	add_part(&values[slot->system], part, slot->level);
	if (slot->socket)
		add_part(&values[slot->socket], part, slot->level);
	if (slot->own) {
		values[slot->own] = *part;
		values[slot->own].parts = 1;
	}
}

/* Stretches a record that is older than the sample, for the given reason. */
static noinline void add_stale(struct pcm_sample *sample,
			       const struct kpcm_feed *feed,
			       const struct kpcm_record *record, u32 absence)
{
	u64 gap_ns = max_t(s64, sample->time_ns - record->time_ns, 0);
	unsigned int i;

	if (absence == PCM_STATUS_LATE)
		sample->flags |= PCM_SAMPLE_PARTIAL;
	for (i = 0; i < feed->nr_slots; i++) {
		struct pcm_value part = record->values[i];

		kpcm_value_extend(&part, absence, gap_ns);
		add_slot(kpcm_sample_values(sample), &feed->slots[i], &part);
	}
}

static __always_inline void add_record(struct pcm_sample *sample,
				       const struct kpcm_feed *feed,
				       const struct kpcm_record *record,
				       u32 absence)
{
	const struct kpcm_slot *slot, *end = feed->slots + feed->nr_slots;
	struct pcm_value *values = kpcm_sample_values(sample);
	const struct pcm_value *part = record->values;

	if (unlikely(absence)) {
		add_stale(sample, feed, record, absence);
		return;
	}
	if (feed->totals_only)
		for (slot = feed->slots; slot < end; slot++, part++)
			add_part(&values[slot->system], part, false);
	else
		for (slot = feed->slots; slot < end; slot++, part++)
			add_slot(values, slot, part);
}

static void add_strangers(const struct kpcm_pipeline *pipeline,
			  struct pcm_sample *sample)
{
	struct pcm_value *sums = kpcm_sample_values(sample);
	u32 i;

	if (likely(!pipeline->outgrown))
		return;
	sample->flags |= PCM_SAMPLE_OUTGROWN;
	for (i = 0; i < pipeline->nr_sums; i++) {
		const struct kpcm_strangers *strangers =
			&pipeline->strangers[i];
		s64 missed_ns = strangers->count * sample->time_ns -
				strangers->arrivals_ns;

		if (missed_ns <= 0)
			continue;
		sums[i].expected_ns += missed_ns;
		sums[i].status |= PCM_STATUS_EXCLUDED;
	}
}

/* Makes a sample, unless every CPU skipped the tick. Returns the next to try. */
static u64 fold_tick(struct kpcm_pipeline *pipeline, u64 tick)
{
	struct pcm_sample *sample = pipeline->sample;
	struct kpcm_session *session;
	u64 next_tick = U64_MAX;
	bool served = false;
	u32 i;

	sample->time_ns = pipeline->start_ns + tick * pipeline->period_ns;
	sample->nr_values = pipeline->nr_values;
	clear_sums(pipeline, sample);

	for (i = 0; i < pipeline->nr_feeds; i++) {
		struct kpcm_feed *feed = pipeline->feeds[i];
		const struct kpcm_record *record =
			kpcm_queue_take(&feed->queue, tick, &next_tick);
		u32 absence = record->absence;

		if (likely(!absence && record->tick == tick))
			served = true;
		else if (!absence)
			absence = PCM_STATUS_LATE;
		add_record(sample, feed, record, absence);
	}
	if (!served && sample->flags & PCM_SAMPLE_PARTIAL)
		return next_tick;

	add_strangers(pipeline, sample);
	list_for_each_entry(session, &pipeline->sessions, node) {
		kpcm_session_publish(session, tick);
		cond_resched();
	}
	return tick + 1;
}

/* The last tick, up to the given one, that every running feed has passed. */
u64 kpcm_fold_horizon(const struct kpcm_pipeline *pipeline, u64 tick)
{
	u32 i;

	for (i = 0; i < pipeline->nr_feeds; i++) {
		const struct kpcm_feed *feed = pipeline->feeds[i];
		const struct kpcm_queue *queue = &feed->queue;

		if (feed->cpu >= 0)
			tick = min(tick, kpcm_queue_at(queue,
						       kpcm_queue_newest(queue))
						 ->tick);
	}
	return tick;
}

void kpcm_fold_until(struct kpcm_pipeline *pipeline, u64 horizon)
{
	u64 tick = pipeline->folded + 1;

	lockdep_assert_held(&pipeline->lock);
	while (tick <= horizon) {
		tick = fold_tick(pipeline, tick);
		cond_resched();
	}
	pipeline->folded = max(pipeline->folded, horizon);
}

void kpcm_fold_now(struct kpcm_pipeline *pipeline, struct pcm_sample *sample)
{
	u32 i;

	clear_sums(pipeline, sample);
	for (i = 0; i < pipeline->nr_feeds; i++) {
		struct kpcm_feed *feed = pipeline->feeds[i];
		const struct kpcm_record *record =
			kpcm_feed_read_now(feed, pipeline->room);

		add_record(sample, feed, record, record->absence);
		cond_resched();
	}
	add_strangers(pipeline, sample);
}
