// SPDX-License-Identifier: GPL-2.0
/*
 * perf rotates events that do not fit at every scheduler tick, however long the
 * period. Where that is far more often than needed, this enables one boxful at a
 * time instead. If a boxful does not fit after all, perf still rotates it.
 */
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "counter.h"
#include "direct_core.h"
#include "direct_uncore.h"
#include "feed.h"
#include "rota.h"
#include "shared.h"
#include "site.h"
#include "turns.h"

/* Shorter turns would cost about as much as perf's. */
#define MIN_TURN_NS (32 * NSEC_PER_MSEC)
#define MAX_TURN_NS NSEC_PER_SEC
/* A CPU's work changes often, so its estimates need many turns. */
#define CORE_TURNS_A_PERIOD 16
#define EVERY_TURN U32_MAX
#define FIXED_COUNTERS GENMASK(31, KPCM_FIRST_FIXED)
#define FIXED_CYCLES BIT(KPCM_FIRST_FIXED + 1)

/**
 * struct kpcm_turns - of one site, which does not change while @work is queued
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

#define for_each_counter(counter, site)                                \
	for (counter = rb_entry_safe(rb_first(&(site)->counters),      \
				     struct kpcm_counter, node);       \
	     counter; counter = rb_entry_safe(rb_next(&counter->node), \
					      struct kpcm_counter, node))

static bool is_due(const struct kpcm_turns *turns,
		   const struct kpcm_counter *counter)
{
	return !turns ||
	       counter->turns &
		       BIT(turns->number % turns->per_box[counter->code.box]);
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

static void start_turn(struct kpcm_turns *turns)
{
	switch_events(turns->site, turns);
	queue_delayed_work_on(turns->site->cpu, system_highpri_wq, &turns->work,
			      turns->length);
}

static void next_turn(struct work_struct *work)
{
	struct kpcm_turns *turns =
		container_of(work, struct kpcm_turns, work.work);

	turns->number++;
	start_turn(turns);
}

static bool is_core(const struct kpcm_site *site)
{
	return site->unit->spec.bank_ops == &kpcm_core_ops;
}

/* Lists the events that need a general counter. The others never wait. */
static unsigned int list_candidates(struct kpcm_site *site, unsigned int box,
				    struct kpcm_candidate *candidates,
				    u32 *fixed_taken)
{
	const struct kpcm_unit_spec *spec = &site->unit->spec;
	struct kpcm_counter *counter;
	unsigned int count = 0;

	for_each_counter(counter, site) {
		const struct kpcm_code *code = &counter->code;
		u32 allowed;

		if (code->box != box || counter->closed_status)
			continue;
		allowed = is_core(site) ?
				  kpcm_core_counters_for(spec, code->config) :
				  kpcm_box_counters_for(spec, code->config);
		allowed &= ~*fixed_taken;
		*fixed_taken |= allowed & FIXED_COUNTERS;
		counter->turns = EVERY_TURN;
		if (allowed && !(allowed & FIXED_COUNTERS))
			candidates[count++] =
				(struct kpcm_candidate){ allowed, code->config1,
							 &counter->turns };
	}
	return count;
}

static struct kpcm_rota plan_box(struct kpcm_site *site, unsigned int box,
				 struct kpcm_candidate *candidates)
{
	const struct kpcm_unit_spec *spec = &site->unit->spec;
	u32 fixed_taken = 0, reserved = 0;
	unsigned int count =
		list_candidates(site, box, candidates, &fixed_taken);

	if (is_core(site)) {
		/* Whether these fit depends on others, which only perf sees. */
		if (!kpcm_rota_is_needed(candidates, count))
			return (struct kpcm_rota){};
		/* The watchdog takes a general counter, or drives cycles to one. */
		if (!spec->nr_fixed || fixed_taken & FIXED_CYCLES)
			reserved = BIT(spec->nr_counters - 1);
	}
	return kpcm_rota_plan(candidates, count, reserved);
}

/* Returns the most turns that an event waits; 0 if none does, or none may. */
static unsigned int plan(struct kpcm_site *site, u8 *per_box)
{
	unsigned int box, nr_boxes = is_core(site) ? 1 : KPCM_MAX_BOXES;
	unsigned int most = 0, longest_wait = 0;
	struct kpcm_candidate *candidates;

	for (box = 0; box < nr_boxes; box++)
		most = max_t(unsigned int, most, site->nr_counters[box]);
	candidates = kvcalloc(most, sizeof(*candidates), GFP_KERNEL_ACCOUNT);
	for (box = 0; candidates && box < nr_boxes; box++) {
		struct kpcm_rota rota;

		if (!site->nr_counters[box])
			continue;
		rota = plan_box(site, box, candidates);
		if (!rota.nr_turns) {
			longest_wait = 0;
			break;
		}
		per_box[box] = rota.nr_turns;
		longest_wait = max_t(u8, longest_wait, rota.longest_wait);
		cond_resched();
	}
	kvfree(candidates);
	return longest_wait;
}

/* Readers on demand may look at any time, which gives 0. */
static u64 shortest_period(const struct kpcm_site *site)
{
	const struct kpcm_feed *feed;
	u64 period_ns = U64_MAX;

	if (site->cpu < 0 || list_empty(&site->feeds))
		return 0;
	list_for_each_entry(feed, &site->feeds, node)
		period_ns = min(period_ns, feed->period_ns);
	return period_ns;
}

static struct kpcm_turns *create(struct kpcm_site *site)
{
	u64 period_ns = shortest_period(site), turn_ns;
	/* Each event is to run in every period, even if timers are late. */
	u64 wait_ns = period_ns - period_ns / 4;
	struct kpcm_turns *turns;
	unsigned int waits;

	if (wait_ns < MIN_TURN_NS ||
	    (!is_core(site) && site->unit->spec.bank_ops != &kpcm_uncore_ops))
		return NULL;
	turns = kzalloc(sizeof(*turns), GFP_KERNEL_ACCOUNT);
	waits = turns ? plan(site, turns->per_box) : 0;
	if (!waits || wait_ns < waits * MIN_TURN_NS) {
		kfree(turns);
		return NULL;
	}
	turn_ns = div_u64(wait_ns, waits);
	if (is_core(site))
		turn_ns = min(turn_ns, period_ns / CORE_TURNS_A_PERIOD);
	turns->site = site;
	turns->length = nsecs_to_jiffies(
		clamp_t(u64, turn_ns, MIN_TURN_NS, MAX_TURN_NS));
	INIT_DELAYED_WORK(&turns->work, next_turn);
	return turns;
}

void kpcm_turns_pause(struct kpcm_site *site)
{
	lockdep_assert_held(&kpcm_lock);
	if (site->turns)
		cancel_delayed_work_sync(&site->turns->work);
}

void kpcm_turns_review(struct kpcm_site *site)
{
	struct kpcm_turns *old = site->turns, *turns;

	kpcm_turns_pause(site);
	turns = create(site);
	site->turns = turns;

	/* Sessions that come and go must not hold the turns up. */
	if (turns && old)
		turns->number = old->number + 1;
	if (turns)
		start_turn(turns);
	else if (old)
		switch_events(site, NULL);
	kfree(old);
}
