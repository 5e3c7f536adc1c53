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
	/* Field by field: for so few bytes a string instruction is slower. */
	for (; sum < end; sum++) {
		sum->total = 0;
		sum->time_ns = 0;
		sum->covered_ns = 0;
		sum->expected_ns = 0;
		sum->status = 0;
		sum->parts = 0;
	}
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

static __always_inline struct pcm_value stand_still(struct pcm_value value,
						    u64 still_ns)
{
	value.time_ns += still_ns;
	value.covered_ns += still_ns;
	value.expected_ns += still_ns;
	return value;
}

static u64 time_from(const struct kpcm_record *record, u64 time_ns)
{
	return max_t(s64, time_ns - record->time_ns, 0);
}

/* Stretches a record that is older than the sample, for the given reason. */
static noinline void add_stale(struct pcm_sample *sample,
			       const struct kpcm_feed *feed,
			       const struct kpcm_record *record, u64 still_ns,
			       u32 absence)
{
	u64 gap_ns = time_from(record, sample->time_ns) - still_ns;
	unsigned int i;

	if (absence == PCM_STATUS_LATE)
		sample->flags |= PCM_SAMPLE_PARTIAL;
	for (i = 0; i < feed->nr_slots; i++) {
		struct pcm_value part =
			stand_still(record->values[i], still_ns);

		kpcm_value_extend(&part, absence, gap_ns);
		add_slot(kpcm_sample_values(sample), &feed->slots[i], &part);
	}
}

/* A record, and the time since then for which its CPU was parked. */
static __always_inline void add_record(struct pcm_sample *sample,
				       const struct kpcm_feed *feed,
				       const struct kpcm_record *record,
				       u64 still_ns)
{
	const struct kpcm_slot *slot = feed->slots,
			       *end = slot + feed->nr_slots;
	struct pcm_value *values = kpcm_sample_values(sample), part;
	const struct pcm_value *value = record->values;

	if (feed->totals_only) {
		for (; slot < end; slot++) {
			part = stand_still(*value++, still_ns);
			add_part(&values[slot->system], &part, false);
		}
		return;
	}
	for (; slot < end; slot++) {
		part = stand_still(*value++, still_ns);
		add_slot(values, slot, &part);
	}
}

/* A feed that has no record of the tick. Returns whether it answers even so. */
static noinline bool add_silent(struct pcm_sample *sample,
				const struct kpcm_feed *feed,
				const struct kpcm_record *record, u64 tick)
{
	const struct kpcm_pipeline *pipeline = feed->pipeline;
	u64 until = min(READ_ONCE(record->still_until), tick);
	u64 still_ns = time_from(record, pipeline->start_ns +
						 until * pipeline->period_ns);

	if (until == tick)
		add_record(sample, feed, record, still_ns);
	else
		add_stale(sample, feed, record, still_ns,
			  record->absence ?: PCM_STATUS_LATE);
	return until == tick;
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

/* A session that began with the pipeline has no base, and so needs no copy. */
static struct pcm_sample *place_to_fold(struct kpcm_pipeline *pipeline)
{
	const struct kpcm_session *oldest = list_first_entry_or_null(
		&pipeline->sessions, struct kpcm_session, node);

	if (!oldest || oldest->first_tick)
		return pipeline->sample;
	return kpcm_history_at(&oldest->history, oldest->history.newest + 1);
}

/* Makes a sample, unless every CPU skipped the tick. Returns the next to try. */
static u64 fold_tick(struct kpcm_pipeline *pipeline, u64 tick)
{
	struct pcm_sample *sample = place_to_fold(pipeline);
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

		if (likely(!record->absence && record->tick == tick)) {
			add_record(sample, feed, record, 0);
			served = true;
		} else {
			served |= add_silent(sample, feed, record, tick);
		}
	}
	if (!served && sample->flags & PCM_SAMPLE_PARTIAL)
		return next_tick;

	add_strangers(pipeline, sample);
	list_for_each_entry(session, &pipeline->sessions, node) {
		kpcm_session_publish(session, sample, tick);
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
		const struct kpcm_record *record =
			kpcm_queue_at(queue, kpcm_queue_newest(queue));

		if (feed->cpu >= 0)
			tick = min(tick, max(record->tick,
					     READ_ONCE(record->still_until)));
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

	for (i = 0; i < pipeline->nr_feeds; i++) {
		kpcm_feed_ask_now(pipeline->feeds[i]);
		cond_resched();
	}
	clear_sums(pipeline, sample);
	for (i = 0; i < pipeline->nr_feeds; i++) {
		struct kpcm_feed *feed = pipeline->feeds[i];
		const struct kpcm_record *record = kpcm_feed_await_answer(feed);

		if (record->absence)
			add_stale(sample, feed, record, 0, record->absence);
		else
			add_record(sample, feed, record, 0);
		cond_resched();
	}
	add_strangers(pipeline, sample);
}
