// SPDX-License-Identifier: GPL-2.0
/* Works out a CPU session's feeds, buffers and order of values. */
#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "counter.h"
#include "feed.h"
#include "session.h"
#include "site.h"
#include "topology.h"

#define DEFAULT_BATCH_NS (100 * NSEC_PER_MSEC)
#define MAX_BATCH 65536
#define MAX_STRIDE 256
/* Queues hold a stride, what a late CPU keeps waiting, and a late fold. */
#define STRIDES_QUEUED 3
#define BATCHES_KEPT 6
/* Past this, batches shrink rather than buffers grow. */
#define BUFFER_BYTES SZ_32M

/**
 * struct plan - scratch for one request
 * @session: being built
 * @request: what for
 * @units: for each event, its unit if that is held; else NULL
 * @nr_boxes: and that unit's boxes, counted once: perf's come and go
 * @compact: for each event that has values, the index of its system sum
 * @covered: CPUs whose domains get a feed
 * @wanted: those of them that may be disturbed
 * @domains: leaders of the current unit's domains that get a feed
 * @counted: those of them that are not excluded
 * @max_feeds: upper bound on the feeds
 * @max_slots: and on their slots
 * @max_values: and on the values in a sample
 * @queue_depth: records in each feed's queue
 */
struct plan {
	struct kpcm_session *session;
	struct kpcm_request *request;
	struct kpcm_unit *units[PCM_MAX_EVENTS];
	u8 nr_boxes[PCM_MAX_EVENTS];
	u32 compact[PCM_MAX_EVENTS];
	struct cpumask covered;
	struct cpumask wanted;
	struct cpumask domains;
	struct cpumask counted;
	size_t max_feeds;
	size_t max_slots;
	size_t max_values;
	u32 queue_depth;
};

static void choose_cpus(struct plan *plan)
{
	const struct kpcm_request *request = plan->request;
	unsigned int cpu;
	u32 i;

	for (i = 0; i < request->nr_cpus; i++)
		cpumask_set_cpu(request->cpus[i], &plan->wanted);
	cpumask_copy(&plan->covered, i ? &plan->wanted : &kpcm_seen_cpus);
	if (!request->nr_cpus)
		for_each_cpu(cpu, &kpcm_seen_cpus)
			if (!kpcm_cpu_is_isolated(cpu))
				cpumask_set_cpu(cpu, &plan->wanted);
}

static void choose_domains(struct plan *plan, const struct kpcm_unit *unit)
{
	unsigned int cpu;

	cpumask_clear(&plan->domains);
	cpumask_clear(&plan->counted);
	for_each_cpu(cpu, &plan->covered) {
		unsigned int leader = kpcm_cpu(cpu)->leader[unit->spec.scope];

		if (!kpcm_unit_has_cpu(unit, cpu))
			continue;
		cpumask_set_cpu(leader, &plan->domains);
		if (cpumask_test_cpu(cpu, &plan->wanted))
			cpumask_set_cpu(leader, &plan->counted);
	}
}

static bool is_held(const struct kpcm_session *session,
		    const struct kpcm_unit *unit, u32 before)
{
	while (before--)
		if (session->units[before] == unit)
			return true;
	return false;
}

static int hold_units(struct plan *plan)
{
	struct kpcm_session *session = plan->session;
	struct kpcm_request *request = plan->request;
	u32 i;

	for (i = 0; i < request->nr_events; i++) {
		struct pcm_event_info *info = &session->events[i];
		struct kpcm_unit *unit = kpcm_unit_find(info->event.unit);
		int err;

		if (!unit)
			continue;
		if (!is_held(session, unit, i)) {
			err = kpcm_unit_hold(unit, request->params.engine,
					     request->rights & PCM_INFO_ADMIN,
					     &request->why);
			if (err == -ENODEV)
				continue;
			if (err)
				return err;
			session->units[i] = unit;
		}
		plan->nr_boxes[i] = unit->engine->nr_boxes(unit);
		info->engine = unit->engine->id;
		info->scope = unit->spec.scope;
		if (unit->spec.counts &&
		    !unit->spec.counts(&unit->spec, info->event.config))
			info->error = EOPNOTSUPP;
		else
			plan->units[i] = unit;
	}
	return 0;
}

/* An event is counted on boxes from *first to below the result. */
static u32 box_range(const struct pcm_event *event, u32 nr_boxes, u32 *first)
{
	*first = event->box;
	if (!(event->flags & PCM_EVENT_ONE_BOX))
		return nr_boxes;
	return event->box < nr_boxes ? event->box + 1 : event->box;
}

static size_t slots_per_feed(const struct plan *plan,
			     const struct kpcm_unit *unit)
{
	size_t count = 0;
	u32 i, first;

	for (i = 0; i < plan->request->nr_events; i++) {
		if (plan->units[i] != unit)
			continue;
		count += box_range(&plan->request->events[i], plan->nr_boxes[i],
				   &first);
		count -= first;
	}
	return count;
}

static bool has_own_values(const struct plan *plan, enum pcm_scope scope)
{
	return plan->request->params.detail &
	       (scope >= PCM_SCOPE_CORE ? PCM_DETAIL_CPU : PCM_DETAIL_BOX);
}

static void measure(struct plan *plan)
{
	const struct kpcm_request *request = plan->request;
	u32 i;

	plan->max_values = request->nr_events;
	if (request->params.detail & PCM_DETAIL_SOCKET)
		plan->max_values *= 1 + kpcm_nr_sockets();

	for (i = 0; i < request->nr_events; i++) {
		const struct kpcm_unit *unit = plan->session->units[i];
		size_t feeds, slots;

		if (!unit)
			continue;
		choose_domains(plan, unit);
		feeds = cpumask_weight(&plan->domains);
		slots = feeds * slots_per_feed(plan, unit);
		plan->max_feeds += feeds;
		plan->max_slots += slots;
		if (has_own_values(plan, unit->spec.scope))
			plan->max_values += slots;
	}
}

/* Shared counters are charged to every session, as each may be their last. */
static size_t fixed_bytes(const struct plan *plan)
{
	return sizeof(struct kpcm_session) +
	       plan->request->nr_events * sizeof(struct pcm_event_info) +
	       plan->max_feeds *
		       (sizeof(struct kpcm_feed) + sizeof(struct kpcm_site)) +
	       plan->max_slots *
		       (sizeof(struct kpcm_slot) + sizeof(struct kpcm_counter) +
			sizeof(struct perf_event)) +
	       plan->max_values * (sizeof(struct pcm_value_info) +
				   sizeof(struct pcm_value));
}

/* Sets the depths for a batch, and returns the bytes that they take. */
static size_t size_buffers(struct plan *plan, u32 batch)
{
	struct kpcm_session *session = plan->session;
	u32 stride = min_t(u32, batch, MAX_STRIDE);
	u32 samples = batch ? roundup_pow_of_two(BATCHES_KEPT * batch) : 0;

	plan->queue_depth = roundup_pow_of_two(STRIDES_QUEUED * stride + 2);
	session->pacer.stride = stride;
	session->pacer.patience = (plan->queue_depth - stride) / 2;
	session->info.batch = batch;
	session->info.depth = samples ? samples - 1 : 0;
	return plan->queue_depth *
		       (plan->max_feeds * sizeof(struct kpcm_record) +
			plan->max_slots * sizeof(struct pcm_value)) +
	       samples * kpcm_sample_size(plan->max_values);
}

static int charge(struct plan *plan)
{
	const struct pcm_params *params = &plan->request->params;
	size_t fixed = fixed_bytes(plan), buffers;
	u32 batch = 0;

	if (params->period_ns)
		batch = clamp_t(u64,
				div64_u64(params->batch_ns ?: DEFAULT_BATCH_NS,
					  params->period_ns),
				1, MAX_BATCH);
	for (;; batch /= 2) {
		buffers = size_buffers(plan, batch);
		if (batch <= 1 || (buffers <= BUFFER_BYTES &&
				   fixed + buffers <= PCM_MAX_SESSION_BYTES))
			break;
	}
	return kpcm_quota_charge(&plan->session->charge, plan->request->user,
				 false, fixed + buffers, &plan->request->why);
}

static void note_counter(struct pcm_event_info *info,
			 const struct kpcm_counter *counter)
{
	if (counter->lack) {
		if (info->error == ENODEV)
			info->error = -counter->lack;
		return;
	}
	/* An offline domain vouches for nothing: see accept_offline(). */
	if (counter->closed_status && counter->site->cpu < 0)
		return;
	info->error = 0;
	info->traits |= counter->traits;
	info->scale_div = counter->scale_div;
	if (counter->code.flags & KPCM_CODE_COARSE)
		info->traits |= PCM_TRAIT_COARSE;
}

static int add_slot(struct plan *plan, struct kpcm_feed *feed, u32 index,
		    u32 box, u32 flags)
{
	struct pcm_event_info *info = &plan->session->events[index];
	struct kpcm_counter *counter = NULL;
	struct kpcm_code code = {
		.config = info->event.config,
		.config1 = info->event.config1,
		.flags = (info->event.flags & ~PCM_EVENT_ONE_BOX) | flags,
		.box = box,
	};

	if (fatal_signal_pending(current))
		return -EINTR;
	cond_resched();
	if (plan->units[index]->spec.flags & KPCM_UNIT_ENERGY &&
	    !(plan->request->rights & PCM_INFO_PERFMON))
		code.flags |= KPCM_CODE_COARSE;

	if (feed->site) {
		counter = kpcm_counter_get(feed->site, &code,
					   &plan->request->why);
		if (IS_ERR(counter))
			return PTR_ERR(counter);
		if (!flags)
			note_counter(info, counter);
		if (counter->lack == -ENODEV) {
			kpcm_counter_put(counter);
			return 0;
		}
	}
	feed->slots[feed->nr_slots++] = (struct kpcm_slot){
		.counter = counter,
		.event = index,
		.box = box,
	};
	return 0;
}

/*
 * An absent box adds nothing to a sum. A domain with no box at all has more
 * likely been missed, so it lowers the sum's coverage.
 */
static int add_event(struct plan *plan, struct kpcm_feed *feed, u32 index)
{
	const struct pcm_event *event = &plan->request->events[index];
	u32 box, end = box_range(event, plan->nr_boxes[index], &box);
	unsigned int nr_slots = feed->nr_slots;
	int err = 0;

	for (; box < end && !err; box++)
		err = add_slot(plan, feed, index, box, 0);
	if (err || !end || feed->nr_slots > nr_slots ||
	    event->flags & PCM_EVENT_ONE_BOX)
		return err;
	return add_slot(plan, feed, index, 0, KPCM_CODE_NO_BOX);
}

static int add_feed(struct plan *plan, struct kpcm_unit *unit,
		    unsigned int leader, size_t max_slots)
{
	struct kpcm_session *session = plan->session;
	struct kpcm_site *site = NULL;
	struct kpcm_feed *feed;
	int err = 0;
	u32 i;

	if (cpumask_test_cpu(leader, &plan->counted))
		site = kpcm_site_get(unit, leader);
	if (IS_ERR(site))
		return PTR_ERR(site);
	feed = kpcm_feed_create(session, site, leader, max_slots);
	if (!feed) {
		if (site)
			kpcm_site_put(site);
		return -ENOMEM;
	}
	session->feeds[session->nr_feeds++] = feed;

	for (i = 0; i < session->info.nr_events && !err; i++)
		if (plan->units[i] == unit)
			err = add_event(plan, feed, i);
	return err;
}

/*
 * Where no domain is online to try an event, it is taken on trust, unless only
 * the hardware can tell its scale or whether it is a level.
 */
static void accept_offline(struct plan *plan, const struct kpcm_unit *unit)
{
	unsigned int leader;
	u32 i;

	if (!(unit->spec.flags & KPCM_UNIT_CORE) ||
	    cpumask_empty(&plan->domains))
		return;
	for_each_cpu(leader, &plan->counted)
		if (kpcm_pick_cpu(leader, unit->spec.scope) >= 0)
			return;
	for (i = 0; i < plan->request->nr_events; i++)
		if (plan->units[i] == unit && !plan->request->events[i].box)
			plan->session->events[i].error = 0;
}

static int add_unit_feeds(struct plan *plan, struct kpcm_unit *unit)
{
	size_t max_slots = slots_per_feed(plan, unit);
	unsigned int leader;
	int err;

	choose_domains(plan, unit);
	for_each_cpu(leader, &plan->domains) {
		err = add_feed(plan, unit, leader, max_slots);
		if (err)
			return err;
	}
	accept_offline(plan, unit);
	return 0;
}

/* Drops the slots of events that nothing can count, then empty feeds. */
static void prune(struct kpcm_session *session)
{
	u32 i, j, nr_slots, nr_feeds = 0;

	for (i = 0; i < session->nr_feeds; i++) {
		struct kpcm_feed *feed = session->feeds[i];

		for (j = 0, nr_slots = 0; j < feed->nr_slots; j++) {
			const struct kpcm_slot *slot = &feed->slots[j];

			if (!session->events[slot->event].error)
				feed->slots[nr_slots++] = *slot;
			else if (slot->counter)
				kpcm_counter_put(slot->counter);
		}
		feed->nr_slots = nr_slots;
		if (nr_slots)
			session->feeds[nr_feeds++] = feed;
		else
			kpcm_feed_destroy(feed);
	}
	session->nr_feeds = nr_feeds;
}

static u32 add_value(struct kpcm_session *session, struct pcm_value_info info)
{
	session->values[session->info.nr_values] = info;
	return session->info.nr_values++;
}

/* Adds a sum for each event that has values, and returns the first's index. */
static u32 add_sums(struct kpcm_session *session, enum pcm_scope scope,
		    u32 socket)
{
	struct pcm_value_info info = { .scope = scope, .socket = socket };
	u32 first = session->info.nr_values;

	for (; info.event < session->info.nr_events; info.event++)
		if (!session->events[info.event].error)
			add_value(session, info);
	session->nr_sums = session->info.nr_values;
	return first;
}

static void place_slots(struct plan *plan, struct kpcm_feed *feed,
			u32 socket_sums)
{
	struct kpcm_session *session = plan->session;
	struct kpcm_slot *slot;

	feed->totals_only = true;
	for (slot = feed->slots; slot < feed->slots + feed->nr_slots; slot++) {
		const struct pcm_event_info *event =
			&session->events[slot->event];
		const struct pcm_value_info own = {
			.event = slot->event,
			.scope = event->scope >= PCM_SCOPE_CORE ? event->scope :
								  PCM_SCOPE_BOX,
			.socket = kpcm_cpu(feed->leader)->info.socket,
			.cpu = feed->leader,
			.box = slot->box,
		};

		slot->level = event->traits & PCM_TRAIT_LEVEL;
		slot->system = plan->compact[slot->event];
		if (socket_sums)
			slot->socket = socket_sums + slot->system;
		if (has_own_values(plan, event->scope))
			slot->own = add_value(session, own);
		if (slot->level || slot->socket || slot->own)
			feed->totals_only = false;
	}
}

static void order_values(struct plan *plan)
{
	struct kpcm_session *session = plan->session;
	u32 i, socket_sums[PCM_MAX_SOCKETS] = {};
	unsigned int cpu;

	add_sums(session, PCM_SCOPE_SYSTEM, 0);
	for (i = 0; i < session->nr_sums; i++)
		plan->compact[session->values[i].event] = i;

	for_each_cpu(cpu, &plan->covered) {
		const struct kpcm_cpu *place = kpcm_cpu(cpu);

		if (plan->request->params.detail & PCM_DETAIL_SOCKET &&
		    !socket_sums[place->socket_index])
			socket_sums[place->socket_index] = add_sums(
				session, PCM_SCOPE_SOCKET, place->info.socket);
	}

	for (i = 0; i < session->nr_feeds; i++) {
		struct kpcm_feed *feed = session->feeds[i];

		place_slots(plan, feed,
			    socket_sums[kpcm_cpu(feed->leader)->socket_index]);
	}
}

static int alloc_buffers(struct plan *plan)
{
	struct kpcm_session *session = plan->session;
	struct kpcm_history *history = &session->history;
	u32 i, max_slots = 0;

	for (i = 0; i < session->nr_feeds; i++) {
		if (kpcm_feed_alloc_queue(session->feeds[i], plan->queue_depth))
			return -ENOMEM;
		max_slots = max(max_slots, session->feeds[i]->nr_slots);
	}
	session->room =
		kvzalloc(kpcm_record_size(max_slots), GFP_KERNEL_ACCOUNT);
	session->strangers = kvcalloc(session->nr_sums,
				      sizeof(*session->strangers),
				      GFP_KERNEL_ACCOUNT);
	if (!session->room || !session->strangers)
		return -ENOMEM;
	if (!session->info.depth)
		return 0;

	/* Not kmalloc(), which rounds up. Samples are written before use. */
	history->mask = session->info.depth;
	history->sample_size = kpcm_sample_size(session->info.nr_values);
	history->samples = __vmalloc((history->mask + 1) * history->sample_size,
				     GFP_KERNEL_ACCOUNT);
	return history->samples ? 0 : -ENOMEM;
}

/* For a request of which nothing can be counted. */
int kpcm_layout_refuse_all(const struct kpcm_session *session,
			   struct kpcm_why *why)
{
	const struct pcm_event_info *info = session->events;
	const char *start = "none of the events can be counted here";

	if (info->error == ENODEV)
		return kpcm_refuse(
			why, -EOPNOTSUPP,
			"%s: there is no unit %s, or no such box of it, on the online CPUs asked for",
			start, info->event.unit);
	return kpcm_refuse(why, -EOPNOTSUPP, "%s: event %#llx of unit %s %s",
			   start, info->event.config, info->event.unit,
			   info->error == ENODATA ? "stays at zero" :
						    "is not supported");
}

static int build(struct plan *plan)
{
	struct kpcm_session *session = plan->session;
	int err;
	u32 i;

	choose_cpus(plan);
	err = hold_units(plan);
	if (err)
		return err;
	measure(plan);
	err = charge(plan);
	if (err)
		return err;

	session->feeds = kvcalloc(plan->max_feeds, sizeof(*session->feeds),
				  GFP_KERNEL_ACCOUNT);
	session->values = kvcalloc(plan->max_values, sizeof(*session->values),
				   GFP_KERNEL_ACCOUNT);
	if (!session->feeds || !session->values)
		return -ENOMEM;
	for (i = 0; i < session->info.nr_events && !err; i++)
		if (session->units[i])
			err = add_unit_feeds(plan, session->units[i]);
	if (err)
		return err;

	prune(session);
	if (!session->nr_feeds)
		return kpcm_layout_refuse_all(session, &plan->request->why);
	order_values(plan);
	return alloc_buffers(plan);
}

/* On failure the caller destroys what was built. */
int kpcm_layout_build(struct kpcm_session *session,
		      struct kpcm_request *request)
{
	struct plan *plan = kvzalloc(sizeof(*plan), GFP_KERNEL_ACCOUNT);
	int err = -ENOMEM;

	session->units = kvcalloc(request->nr_events, sizeof(*session->units),
				  GFP_KERNEL_ACCOUNT);
	if (plan && session->units) {
		plan->session = session;
		plan->request = request;
		err = build(plan);
	}
	kvfree(plan);
	return err;
}

void kpcm_layout_destroy(struct kpcm_session *session)
{
	u32 i;

	for (i = 0; i < session->nr_feeds; i++) {
		kpcm_feed_destroy(session->feeds[i]);
		cond_resched();
	}
	for (i = 0; session->units && i < session->info.nr_events; i++)
		if (session->units[i])
			kpcm_unit_release(session->units[i]);
}
