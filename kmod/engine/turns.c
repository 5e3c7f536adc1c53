// SPDX-License-Identifier: GPL-2.0
/*
 * perf rotates events that do not fit at every scheduler tick, however long the
 * period. Where that is far more often than needed, this enables one boxful at a
 * time instead. If a boxful does not fit after all, perf still rotates it.
 */
#include <linux/math64.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "counter.h"
#include "direct_uncore.h"
#include "feed.h"
#include "shared.h"
#include "site.h"
#include "turns.h"

#define MAX_TURNS 32
/* Shorter turns would cost about as much as perf's. */
#define MIN_TURN_NS (32 * NSEC_PER_MSEC)
#define MAX_TURN_NS NSEC_PER_SEC

/**
 * struct kpcm_turns - of one site, under kpcm_lock
 * @work: starts the next turn
 * @site: whose they are
 * @length: of a turn, in jiffies
 * @number: of the present turn
 * @per_box: turns until a box's first comes again
 */
struct kpcm_turns {
	struct delayed_work work;
	struct kpcm_site *site;
	unsigned long length;
	unsigned int number;
	u8 per_box[KPCM_MAX_BOXES];
};

/* What one turn has given out of one box. */
struct boxful {
	u32 counters;
	u64 filter;
};

#define for_each_counter(counter, site)                                \
	for (counter = rb_entry_safe(rb_first(&(site)->counters),      \
				     struct kpcm_counter, node);       \
	     counter; counter = rb_entry_safe(rb_next(&counter->node), \
					      struct kpcm_counter, node))

static bool is_due(const struct kpcm_turns *turns,
		   const struct kpcm_counter *counter)
{
	return !turns ||
	       counter->turn ==
		       turns->number % turns->per_box[counter->code.box];
}

/* With no @turns, all are due. Disabling comes first, to make room. */
static void switch_events(struct kpcm_site *site,
			  const struct kpcm_turns *turns)
{
	struct kpcm_counter *counter;

	for_each_counter(counter, site)
		if (!counter->closed_status && !is_due(turns, counter))
			kpcm_shared_switch(counter, false);
	for_each_counter(counter, site)
		if (!counter->closed_status && is_due(turns, counter))
			kpcm_shared_switch(counter, true);
}

static void next_turn(struct work_struct *work)
{
	struct kpcm_turns *turns =
		container_of(work, struct kpcm_turns, work.work);

	/* Whoever cancels this work holds the lock. */
	if (!mutex_trylock(&kpcm_lock)) {
		queue_delayed_work(system_highpri_wq, &turns->work, 1);
		return;
	}
	turns->number++;
	switch_events(turns->site, turns);
	queue_delayed_work_on(turns->site->cpu, system_highpri_wq, &turns->work,
			      turns->length);
	mutex_unlock(&kpcm_lock);
}

/* Gives an event the first turn with room for it. */
static bool place(struct kpcm_counter *counter, struct boxful *boxfuls)
{
	const struct kpcm_code *code = &counter->code;
	u32 allowed =
		kpcm_box_counters_for(&counter->site->unit->spec, code->config);

	for (counter->turn = 0; counter->turn < MAX_TURNS; counter->turn++) {
		struct boxful *boxful = &boxfuls[counter->turn];
		u32 free = allowed & ~boxful->counters;

		if (!free || (boxful->filter && code->config1 &&
			      boxful->filter != code->config1))
			continue;
		/* Most constraints are to the lower counters. */
		boxful->counters |= BIT(__fls(free));
		boxful->filter |= code->config1;
		return true;
	}
	return false;
}

/* Returns the most turns that a box needs; 0 if there are too many. */
static unsigned int plan(struct kpcm_site *site, u8 *per_box)
{
	struct kpcm_counter *counter;
	unsigned int box, most = 1;

	for (box = 0; box < KPCM_MAX_BOXES; box++) {
		struct boxful boxfuls[MAX_TURNS];

		if (!site->nr_counters[box])
			continue;
		memset(boxfuls, 0, sizeof(boxfuls));
		for_each_counter(counter, site) {
			if (counter->code.box != box || counter->closed_status)
				continue;
			if (!place(counter, boxfuls))
				return 0;
			per_box[box] =
				max_t(u8, per_box[box], counter->turn + 1);
		}
		most = max_t(unsigned int, most, per_box[box]);
	}
	return most;
}

/*
 * The time in which every event must run. Part of a period is left for timers
 * that are late. Readers on demand may look at any time, which gives 0.
 */
static u64 longest_cycle(const struct kpcm_site *site)
{
	const struct kpcm_feed *feed;
	u64 period_ns = U64_MAX;

	if (site->cpu < 0 || list_empty(&site->feeds))
		return 0;
	list_for_each_entry(feed, &site->feeds, node)
		period_ns = min(period_ns, feed->period_ns);
	return period_ns / 2 + period_ns / 8;
}

static struct kpcm_turns *create(struct kpcm_site *site)
{
	u64 cycle_ns = longest_cycle(site);
	struct kpcm_turns *turns;
	unsigned int count;

	if (site->unit->spec.bank_ops != &kpcm_uncore_ops ||
	    cycle_ns < 2 * MIN_TURN_NS)
		return NULL;
	turns = kzalloc(sizeof(*turns), GFP_KERNEL_ACCOUNT);
	count = turns ? plan(site, turns->per_box) : 0;
	if (count < 2 || cycle_ns < count * MIN_TURN_NS) {
		kfree(turns);
		return NULL;
	}
	turns->site = site;
	turns->length = nsecs_to_jiffies(
		min_t(u64, div_u64(cycle_ns, count), MAX_TURN_NS));
	INIT_DELAYED_WORK(&turns->work, next_turn);
	return turns;
}

void kpcm_turns_review(struct kpcm_site *site)
{
	struct kpcm_turns *old = site->turns, *turns;

	lockdep_assert_held(&kpcm_lock);
	if (old)
		cancel_delayed_work_sync(&old->work);
	turns = create(site);
	site->turns = turns;

	/* Sessions that come and go must not hold the turns up. */
	if (turns && old)
		turns->number = old->number + 1;
	if (turns || old)
		switch_events(site, turns);
	if (turns)
		queue_delayed_work_on(site->cpu, system_highpri_wq,
				      &turns->work, turns->length);
	kfree(old);
}
