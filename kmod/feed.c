// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "counter.h"
#include "cpu/processor.h"
#include "engine/steady.h"
#include "feed.h"
#include "pipeline.h"
#include "site.h"

/* The latest tick that is due at a time; 0 before the first, and on demand. */
u64 kpcm_tick_at(u64 start_ns, u64 period_ns, u64 time_ns)
{
	if (!period_ns || time_ns < start_ns)
		return 0;
	return div64_u64(time_ns - start_ns, period_ns);
}

static u64 tick_time(const struct kpcm_feed *feed)
{
	return feed->start_ns + feed->tick * feed->period_ns;
}

static void take_baseline(struct kpcm_feed *feed,
			  const struct kpcm_clock *clock)
{
	struct kpcm_slot *slot;

	for (slot = feed->slots; slot < feed->slots + feed->nr_slots; slot++) {
		kpcm_counter_refresh(slot->counter, clock);
		slot->base = slot->counter->tally.value;
		if (slot->level)
			slot->base.total = 0;
	}
}

static struct kpcm_record *newest_record(const struct kpcm_feed *feed)
{
	return kpcm_queue_at(&feed->queue, feed->queue.newest);
}

/*
 * The fold has taken the ticks slept through as covered, and a counter may
 * turn out to be lost or to have waited. Move the bases, so that no time falls and
 * only the time since the last of those ticks is in doubt.
 */
static noinline void settle_sleep(struct kpcm_feed *feed,
				  const struct kpcm_clock *clock)
{
	const struct kpcm_record *last = newest_record(feed);
	u64 elapsed_ns = clock->now_ns - last->time_ns;
	s64 awake_ns = clock->now_ns - feed->start_ns -
		       last->still_until * feed->period_ns;
	unsigned int i;

	for (i = 0; i < feed->nr_slots; i++) {
		struct kpcm_slot *slot = &feed->slots[i];
		struct pcm_value since;
		s64 missed_ns;

		kpcm_counter_refresh(slot->counter, clock);
		kpcm_value_subtract(&since, &slot->counter->tally.value,
				    &slot->base);
		kpcm_value_subtract(&since, &since, &last->values[i]);
		missed_ns = clamp_t(s64, since.expected_ns - since.covered_ns,
				    0, awake_ns);
		slot->base.expected_ns += since.expected_ns - elapsed_ns;
		slot->base.covered_ns +=
			since.covered_ns - (elapsed_ns - missed_ns);
	}
	feed->woke = false;
}

/* Returns the values' statuses, joined. */
static u32 write_record(struct kpcm_feed *feed, const struct kpcm_clock *clock,
			struct kpcm_record *record)
{
	const struct kpcm_slot *slot, *end = feed->slots + feed->nr_slots;
	struct pcm_value *out = record->values;
	const struct kpcm_clock now = *clock;
	u32 status = 0;

	if (unlikely(feed->woke))
		settle_sleep(feed, clock);
	record->tick = feed->tick;
	record->time_ns = clock->now_ns;
	record->still_until = 0;
	record->absence = 0;
	for (slot = feed->slots; slot < end; slot++, out++) {
		struct kpcm_counter *counter = slot->counter;

		if (counter->round != now.round) {
			counter->round = now.round;
			if (!kpcm_read_steady(counter, now.now_ns))
				counter->read(counter, clock);
		}
		kpcm_value_subtract(out, &counter->tally.value, &slot->base);
		status |= out->status;
	}
	return status;
}

static u64 feed_expire(struct kpcm_deadline *deadline,
		       const struct kpcm_clock *clock)
{
	struct kpcm_feed *feed =
		container_of(deadline, struct kpcm_feed, deadline);
	bool is_baseline = !feed->tick;
	struct kpcm_record *record;

	/* Ticks that have passed unserved are skipped, never made up for. */
	if (unlikely(clock->now_ns - tick_time(feed) >= feed->period_ns))
		feed->tick = kpcm_tick_at(feed->start_ns, feed->period_ns,
					  clock->now_ns);

	record = kpcm_queue_reserve(&feed->queue);
	if (unlikely(is_baseline)) {
		take_baseline(feed, clock);
	} else if (likely(record)) {
		if (!write_record(feed, clock, record) && feed->halts)
			deadline->parkable_round = clock->round;
		kpcm_queue_commit(&feed->queue);
	}
	feed->tick++;
	return tick_time(feed);
}

static void feed_park(struct kpcm_deadline *deadline)
{
	struct kpcm_feed *feed =
		container_of(deadline, struct kpcm_feed, deadline);

	WRITE_ONCE(newest_record(feed)->still_until, U64_MAX);
}

static u64 feed_unpark(struct kpcm_deadline *deadline, u64 now_ns)
{
	struct kpcm_feed *feed =
		container_of(deadline, struct kpcm_feed, deadline);
	u64 tick = kpcm_tick_at(feed->start_ns, feed->period_ns, now_ns);

	WRITE_ONCE(newest_record(feed)->still_until, tick);
	feed->woke = tick >= feed->tick;
	feed->tick = max(feed->tick, tick + 1);
	return tick_time(feed);
}

/* The pipeline's lock keeps the fold away, so a full queue can be written to. */
static void force_record(struct kpcm_feed *feed, const struct kpcm_clock *clock)
{
	struct kpcm_record *record = kpcm_queue_reserve(&feed->queue);

	write_record(feed, clock, record ?: newest_record(feed));
	if (record)
		kpcm_queue_commit(&feed->queue);
}

/* A domain that was absent at the baseline has been so until now. */
static void backdate_baseline(struct kpcm_feed *feed, u64 now_ns)
{
	u32 absence = newest_record(feed)->absence;
	unsigned int i;

	if (absence)
		for (i = 0; i < feed->nr_slots; i++)
			kpcm_value_extend(&feed->slots[i].base, absence,
					  feed->start_ns - now_ns);
}

static void resume_here(void *data)
{
	struct kpcm_feed *feed = data;
	struct kpcm_clock clock;

	kpcm_clock_start(&clock);
	if (clock.now_ns >= feed->start_ns) {
		if (!feed->tick) {
			take_baseline(feed, &clock);
			backdate_baseline(feed, clock.now_ns);
		}
		/*
		 * Counters that were closed count from this reading. It ends the
		 * absence, so a first tick that is late shows as late.
		 */
		feed->tick = kpcm_tick_at(feed->start_ns, feed->period_ns,
					  clock.now_ns);
		force_record(feed, &clock);
		feed->tick++;
	}
	if (feed->period_ns)
		kpcm_deadline_add(&feed->deadline, tick_time(feed));
}

void kpcm_feed_resume(struct kpcm_feed *feed)
{
	mutex_lock(&feed->pipeline->lock);
	feed->cpu = feed->site->cpu;
	smp_call_function_single(feed->cpu, resume_here, feed, true);
	mutex_unlock(&feed->pipeline->lock);
}

static void stop_here(void *data)
{
	struct kpcm_feed *feed = data;

	if (feed->period_ns)
		kpcm_deadline_remove(&feed->deadline);
}

static void pause_here(void *data)
{
	struct kpcm_feed *feed = data;
	struct kpcm_clock clock;

	stop_here(feed);
	if (!feed->tick)
		return;
	kpcm_clock_start(&clock);
	force_record(feed, &clock);
}

/* Leaves a last record, which stands in for the feed until it resumes. */
void kpcm_feed_pause(struct kpcm_feed *feed, u32 absence)
{
	mutex_lock(&feed->pipeline->lock);
	smp_call_function_single(feed->cpu, pause_here, feed, true);
	newest_record(feed)->absence = absence;
	feed->cpu = -1;
	mutex_unlock(&feed->pipeline->lock);
}

/*
 * A session that joins gets one interval that every CPU measures. A count that
 * has never moved would look like a counter that does not work.
 */
void kpcm_feed_wake(const struct kpcm_feed *feed)
{
	if (feed->halts && feed->cpu >= 0)
		smp_call_function_single(feed->cpu, kpcm_sampler_wake, NULL,
					 true);
}

/* Beyond the end of the queue. */
static struct kpcm_record *fresh_record(const struct kpcm_feed *feed)
{
	const struct kpcm_queue *queue = &feed->queue;

	return queue->records + ((size_t)queue->mask + 1) * queue->record_size;
}

static void read_here(void *data)
{
	struct kpcm_feed *feed = data;
	struct kpcm_record *record = newest_record(feed);
	struct kpcm_clock clock;

	if (feed->tick) {
		record = fresh_record(feed);
		kpcm_sampler_wake(NULL);
		kpcm_clock_start(&clock);
		write_record(feed, &clock, record);
	}
	/* Pairs with kpcm_feed_await_answer(). */
	smp_store_release(&feed->answer, record);
}

/* Does not wait, so that all CPUs wake and read at the same time. */
void kpcm_feed_ask_now(struct kpcm_feed *feed)
{
	lockdep_assert_held(&feed->pipeline->lock);
	feed->answer = NULL;
	if (feed->cpu < 0 ||
	    smp_call_function_single_async(feed->cpu, &feed->question))
		feed->answer = newest_record(feed);
}

/* A fresh record, or else the last one that there is. */
const struct kpcm_record *kpcm_feed_await_answer(struct kpcm_feed *feed)
{
	return smp_cond_load_acquire(&feed->answer, VAL);
}

static bool halts(const struct kpcm_feed *feed)
{
	unsigned int i;

	for (i = 0; i < feed->nr_slots; i++)
		if (!kpcm_processor_halts(&feed->site->unit->spec,
					  feed->slots[i].counter->code.config))
			return false;
	return true;
}

void kpcm_feed_start(struct kpcm_feed *feed)
{
	struct kpcm_record *zeros = kpcm_queue_at(&feed->queue, 0);

	feed->start_ns = feed->pipeline->start_ns;
	feed->period_ns = feed->pipeline->period_ns;
	feed->halts = feed->site && halts(feed);
	zeros->time_ns = feed->start_ns;
	if (!feed->site)
		zeros->absence = PCM_STATUS_EXCLUDED;
	else if (feed->site->cpu < 0)
		zeros->absence = feed->site->absence;
	else
		kpcm_feed_resume(feed);
	if (feed->site)
		kpcm_site_changed(feed->site);
}

/* Whether two feeds would put the same counters in the same places. */
bool kpcm_feed_is_twin(const struct kpcm_feed *a, const struct kpcm_feed *b)
{
	const struct kpcm_slot *x = a->slots, *y = b->slots;

	if (a->site != b->site || a->leader != b->leader ||
	    a->nr_slots != b->nr_slots)
		return false;
	for (; x < a->slots + a->nr_slots; x++, y++)
		if (x->counter != y->counter || x->system != y->system ||
		    x->socket != y->socket || x->own != y->own ||
		    x->level != y->level)
			return false;
	return true;
}

int kpcm_feed_alloc_queue(struct kpcm_feed *feed, unsigned int depth)
{
	struct kpcm_queue *queue = &feed->queue;

	queue->record_size = kpcm_record_size(feed->nr_slots);
	queue->mask = depth - 1;
	queue->records = kvcalloc(depth + 1, queue->record_size,
				  GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	return queue->records ? 0 : -ENOMEM;
}

struct kpcm_feed *kpcm_feed_create(struct kpcm_pipeline *pipeline,
				   struct kpcm_site *site, unsigned int leader,
				   unsigned int max_slots)
{
	struct kpcm_feed *feed = kvzalloc(struct_size(feed, slots, max_slots),
					  GFP_KERNEL_ACCOUNT | __GFP_NOWARN);

	if (!feed)
		return NULL;
	feed->deadline.expire = feed_expire;
	feed->deadline.park = feed_park;
	feed->deadline.unpark = feed_unpark;
	INIT_CSD(&feed->question, read_here, feed);
	feed->cpu = -1;
	feed->leader = leader;
	feed->pipeline = pipeline;
	feed->site = site;
	if (site)
		list_add_tail(&feed->node, &site->feeds);
	return feed;
}

void kpcm_feed_destroy(struct kpcm_feed *feed)
{
	unsigned int i;

	if (feed->cpu >= 0)
		smp_call_function_single(feed->cpu, stop_here, feed, true);
	if (feed->site) {
		for (i = 0; i < feed->nr_slots; i++)
			kpcm_counter_put(feed->slots[i].counter);
		list_del(&feed->node);
		kpcm_site_put(feed->site);
	}
	kvfree(feed->queue.records);
	kvfree(feed);
}
