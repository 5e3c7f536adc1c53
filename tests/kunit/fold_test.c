// SPDX-License-Identifier: GPL-2.0
/* Queues and aggregation, on made-up CPUs with one event each. */
#include "feed.h"
#include "pipeline.h"
#include "session.h"
#include "suites.h"

#define PERIOD (10 * MS)
#define DEPTH 8
#define SOCKETS 2
#define FIRST_OWN (1 + SOCKETS)

static void *allocate(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, memory);
	return memory;
}

static struct kpcm_session *
add_session(struct kunit *test, struct kpcm_pipeline *pipeline, u64 first_tick)
{
	static struct pcm_event_info event;
	struct kpcm_session *session = allocate(test, sizeof(*session));
	u32 nr_values = pipeline->nr_values;

	session->pipeline = pipeline;
	session->first_tick = first_tick;
	session->has_base = !first_tick;
	session->info.start_ns = first_tick * PERIOD;
	session->info.nr_values = nr_values;
	session->events = &event;
	session->values = allocate(test, nr_values * sizeof(*session->values));
	session->base = allocate(test, nr_values * sizeof(*session->base));
	session->history.mask = DEPTH - 1;
	session->history.sample_size = kpcm_sample_size(nr_values);
	session->history.samples =
		allocate(test, DEPTH * session->history.sample_size);
	list_add_tail(&session->node, &pipeline->sessions);
	return session;
}

static struct kpcm_session *make_session(struct kunit *test, u32 nr_cpus)
{
	struct kpcm_pipeline *pipeline = allocate(test, sizeof(*pipeline));
	u32 cpu;

	mutex_init(&pipeline->lock);
	INIT_LIST_HEAD(&pipeline->sessions);
	pipeline->period_ns = PERIOD;
	pipeline->nr_values = FIRST_OWN + nr_cpus;
	pipeline->nr_sums = FIRST_OWN;
	pipeline->nr_feeds = nr_cpus;
	pipeline->feeds = allocate(test, nr_cpus * sizeof(*pipeline->feeds));
	pipeline->sample =
		allocate(test, kpcm_sample_size(pipeline->nr_values));

	for (cpu = 0; cpu < nr_cpus; cpu++) {
		struct kpcm_feed *feed =
			allocate(test, struct_size(feed, slots, 1));

		feed->pipeline = pipeline;
		feed->nr_slots = 1;
		feed->slots[0].socket = 1 + cpu % SOCKETS;
		feed->slots[0].own = FIRST_OWN + cpu;
		feed->queue.mask = DEPTH - 1;
		feed->queue.record_size = kpcm_record_size(1);
		feed->queue.records =
			allocate(test, DEPTH * kpcm_record_size(1));
		pipeline->feeds[cpu] = feed;
	}
	return add_session(test, pipeline, 0);
}

static struct kpcm_record *push(struct kpcm_session *session, u32 cpu, u64 tick,
				u64 total)
{
	struct kpcm_queue *queue = &session->pipeline->feeds[cpu]->queue;
	struct kpcm_record *record = kpcm_queue_reserve(queue);
	u64 time_ns = tick * PERIOD;

	if (!record)
		return NULL;
	*record = (struct kpcm_record){ tick, time_ns };
	record->values[0] =
		(struct pcm_value){ total, time_ns, time_ns, time_ns };
	kpcm_queue_commit(queue);
	return record;
}

static struct pcm_sample *fold(struct kpcm_session *session, u64 tick)
{
	mutex_lock(&session->pipeline->lock);
	kpcm_fold_until(session->pipeline, tick);
	mutex_unlock(&session->pipeline->lock);
	return kpcm_history_at(&session->history, session->history.newest);
}

static void sums_sockets_and_the_system(struct kunit *test)
{
	static const u32 sizes[] = { 2, 64, 512, PCM_MAX_CPUS };
	u64 i, cpu;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct kpcm_session *session = make_session(test, sizes[i]);
		u64 half = sizes[i] / 2;
		struct pcm_value *values;

		for (cpu = 0; cpu < sizes[i]; cpu++)
			push(session, cpu, 1, cpu + 1);
		EXPECT_U64(test, kpcm_fold_horizon(session->pipeline, 5), 1);
		values = kpcm_sample_values(fold(session, 1));
		EXPECT_U64(test, values[0].total, half * (2 * half + 1));
		EXPECT_U64(test, values[0].parts, 2 * half);
		EXPECT_U64(test, values[1].total, half * half);
		EXPECT_U64(test, values[2].total, half * (half + 1));
		EXPECT_U64(test, values[2].time_ns, half * PERIOD);
		EXPECT_U64(test, values[FIRST_OWN + 1].total, 2);
	}
}

static void a_late_cpu_catches_up(struct kunit *test)
{
	struct kpcm_session *session = make_session(test, 2);
	struct pcm_sample *sample;

	push(session, 0, 1, 10);
	EXPECT_U64(test, kpcm_fold_horizon(session->pipeline, 1), 0);
	sample = fold(session, 1);
	EXPECT_U64(test, sample->flags, PCM_SAMPLE_PARTIAL);
	EXPECT_U64(test, kpcm_sample_values(sample)->status, PCM_STATUS_LATE);
	EXPECT_U64(test, kpcm_sample_values(sample)->covered_ns, PERIOD);
	EXPECT_U64(test, kpcm_sample_values(sample)->expected_ns, 2 * PERIOD);

	push(session, 0, 2, 20);
	push(session, 1, 2, 200);
	sample = fold(session, 2);
	EXPECT_U64(test, sample->flags, 0);
	EXPECT_U64(test, kpcm_sample_values(sample)->total, 220);
	EXPECT_U64(test, kpcm_sample_values(sample)->covered_ns, 4 * PERIOD);
}

static void counts_ticks_that_nobody_served(struct kunit *test)
{
	struct kpcm_session *session = make_session(test, 1);
	struct pcm_sample *sample;

	push(session, 0, 1, 10);
	push(session, 0, 1000000, 50);
	sample = fold(session, 1000000);
	EXPECT_U64(test, sample->seq, 2);
	EXPECT_U64(test, sample->skipped, 999998);
	EXPECT_U64(test, sample->time_ns, 1000000 * PERIOD);
}

static void absences_differ_in_coverage(struct kunit *test)
{
	struct kpcm_session *session = make_session(test, 2);
	struct pcm_value *values;

	push(session, 0, 1, 10)->absence = PCM_STATUS_OFFLINE;
	push(session, 1, 1, 20)->absence = PCM_STATUS_EXCLUDED;
	session->pipeline->feeds[0]->cpu = -1;
	session->pipeline->feeds[1]->cpu = -1;
	EXPECT_U64(test, kpcm_fold_horizon(session->pipeline, 4), 4);
	values = kpcm_sample_values(fold(session, 4));
	EXPECT_U64(test, session->history.newest, 4);
	EXPECT_U64(test, values[0].total, 30);
	EXPECT_U64(test, values[1].expected_ns, PERIOD);
	EXPECT_U64(test, values[2].expected_ns, 4 * PERIOD);
	EXPECT_U64(test, values[2].covered_ns, PERIOD);
}

static void a_parked_cpu_is_covered_until_it_wakes(struct kunit *test)
{
	struct kpcm_session *session = make_session(test, 2);
	struct kpcm_record *last = push(session, 1, 1, 20);
	struct pcm_value *parked;

	last->still_until = U64_MAX;
	push(session, 0, 1, 10)->still_until = U64_MAX;
	EXPECT_U64(test, kpcm_fold_horizon(session->pipeline, 900), 900);
	EXPECT_U64(test, fold(session, 900)->flags, 0);
	parked = &kpcm_sample_values(fold(session, 900))[FIRST_OWN + 1];
	EXPECT_U64(test, session->history.newest, 900);
	EXPECT_U64(test, parked->total, 20);
	EXPECT_U64(test, parked->covered_ns, 900 * PERIOD);

	/* It wakes, and is late for the next tick: no time may fall. */
	last->still_until = 901;
	EXPECT_U64(test, kpcm_fold_horizon(session->pipeline, 902), 901);
	parked = &kpcm_sample_values(fold(session, 902))[FIRST_OWN + 1];
	EXPECT_U64(test, parked->status, PCM_STATUS_LATE);
	EXPECT_U64(test, parked->time_ns, 901 * PERIOD);
	EXPECT_U64(test, parked->covered_ns, 901 * PERIOD);
	EXPECT_U64(test, parked->expected_ns, 902 * PERIOD);
}

static void levels_take_the_highest_live_reading(struct kunit *test)
{
	struct kpcm_session *session = make_session(test, 3);
	u32 cpu;

	for (cpu = 0; cpu < 3; cpu++)
		session->pipeline->feeds[cpu]->slots[0].level = true;
	push(session, 0, 1, 61);
	push(session, 1, 1, 48);
	push(session, 2, 1, 99)->absence = PCM_STATUS_OFFLINE;
	EXPECT_U64(test, kpcm_sample_values(fold(session, 1))->total, 61);
}

static void a_full_queue_loses_detail_not_counts(struct kunit *test)
{
	struct kpcm_session *session = make_session(test, 1);
	u64 tick;

	for (tick = 1; tick < DEPTH; tick++)
		KUNIT_EXPECT_TRUE(test, push(session, 0, tick, tick) != NULL);
	KUNIT_EXPECT_TRUE(test, push(session, 0, DEPTH, DEPTH) == NULL);
	fold(session, DEPTH);
	push(session, 0, DEPTH + 1, DEPTH + 1);
	EXPECT_U64(test, kpcm_sample_values(fold(session, DEPTH + 1))->total,
		   DEPTH + 1);
}

static void history_tells_what_was_overwritten(struct kunit *test)
{
	struct kpcm_session *session = make_session(test, 1);
	const struct kpcm_history *history = &session->history;
	u64 tick;

	for (tick = 1; tick <= 20; tick++) {
		push(session, 0, tick, tick);
		fold(session, tick);
	}
	EXPECT_U64(test, kpcm_history_oldest(history, 20), 14);
	EXPECT_U64(test, kpcm_history_at(history, 14)->seq, 14);
	KUNIT_EXPECT_TRUE(test, kpcm_history_intact(history, 14));
	KUNIT_EXPECT_FALSE(test, kpcm_history_intact(history, 13));
}

static void a_later_session_counts_from_its_own_baseline(struct kunit *test)
{
	struct kpcm_session *first = make_session(test, 1);
	struct kpcm_session *second = add_session(test, first->pipeline, 2);
	struct kpcm_session *unlucky = add_session(test, first->pipeline, 3);
	struct pcm_sample *sample;

	push(first, 0, 1, 10);
	push(first, 0, 2, 25);
	push(first, 0, 4, 70);
	push(first, 0, 5, 100);
	sample = fold(second, 5);
	EXPECT_U64(test, sample->seq, 2);
	EXPECT_U64(test, sample->skipped, 1);
	EXPECT_U64(test, kpcm_sample_values(sample)->total, 75);
	EXPECT_U64(test, kpcm_sample_values(sample)->covered_ns, 3 * PERIOD);
	EXPECT_U64(test, kpcm_sample_values(fold(first, 5))->total, 100);

	/* Nobody served its baseline, so it admits to a period missed. */
	sample = fold(unlucky, 5);
	EXPECT_U64(test, kpcm_sample_values(sample)->total, 30);
	EXPECT_U64(test, kpcm_sample_values(sample)->covered_ns, PERIOD);
	EXPECT_U64(test, kpcm_sample_values(sample)->expected_ns, 2 * PERIOD);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(sums_sockets_and_the_system),
	KUNIT_CASE(a_late_cpu_catches_up),
	KUNIT_CASE(counts_ticks_that_nobody_served),
	KUNIT_CASE(absences_differ_in_coverage),
	KUNIT_CASE(a_parked_cpu_is_covered_until_it_wakes),
	KUNIT_CASE(levels_take_the_highest_live_reading),
	KUNIT_CASE(a_full_queue_loses_detail_not_counts),
	KUNIT_CASE(history_tells_what_was_overwritten),
	KUNIT_CASE(a_later_session_counts_from_its_own_baseline),
	{}
};

struct kunit_suite kpcm_fold_suite = { .name = "fold", .test_cases = cases };
