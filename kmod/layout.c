// SPDX-License-Identifier: GPL-2.0
/* Works out a CPU session's feeds and order of values. */
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "counter.h"
#include "feed.h"
#include "layout.h"
#include "pipeline.h"
#include "session.h"
#include "site.h"
#include "topology.h"

static void choose_cpus(struct kpcm_layout *layout)
{
	const struct kpcm_request *request = layout->request;
	unsigned int cpu;
	u32 i;

	for (i = 0; i < request->nr_cpus; i++)
		cpumask_set_cpu(request->cpus[i], &layout->wanted);
	cpumask_copy(&layout->covered, i ? &layout->wanted : &kpcm_seen_cpus);
	if (!request->nr_cpus)
		for_each_cpu(cpu, &kpcm_seen_cpus)
			if (!kpcm_cpu_is_isolated(cpu))
				cpumask_set_cpu(cpu, &layout->wanted);
}

static bool would_disturb(const struct kpcm_layout *layout,
			  const struct kpcm_unit *unit, unsigned int leader)
{
	int cpu;

	if (!unit->engine->reader || unit->spec.flags & KPCM_UNIT_CORE)
		return false;
	cpu = kpcm_isolated_perf_reader(leader, unit->spec.scope);
	return cpu >= 0 && !cpumask_test_cpu(cpu, &layout->wanted);
}

static void choose_domains(struct kpcm_layout *layout,
			   const struct kpcm_unit *unit)
{
	unsigned int cpu;

	cpumask_clear(&layout->domains);
	cpumask_clear(&layout->counted);
	for_each_cpu(cpu, &layout->covered) {
		unsigned int leader = kpcm_cpu(cpu)->leader[unit->spec.scope];

		if (!kpcm_unit_has_cpu(unit, cpu))
			continue;
		cpumask_set_cpu(leader, &layout->domains);
		if (cpumask_test_cpu(cpu, &layout->wanted) &&
		    !would_disturb(layout, unit, leader))
			cpumask_set_cpu(leader, &layout->counted);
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

static int hold_units(struct kpcm_layout *layout)
{
	struct kpcm_session *session = layout->session;
	struct kpcm_request *request = layout->request;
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
		layout->nr_boxes[i] = unit->engine->nr_boxes(unit);
		info->engine = unit->engine->id;
		info->scope = unit->spec.scope;
		if (unit->spec.counts &&
		    !unit->spec.counts(&unit->spec, info->event.config))
			info->error = EOPNOTSUPP;
		else
			layout->units[i] = unit;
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

static size_t slots_per_feed(const struct kpcm_layout *layout,
			     const struct kpcm_unit *unit)
{
	size_t count = 0;
	u32 i, first;

	for (i = 0; i < layout->request->nr_events; i++) {
		if (layout->units[i] != unit)
			continue;
		count += box_range(&layout->request->events[i],
				   layout->nr_boxes[i], &first);
		count -= first;
	}
	return count;
}

static bool has_own_values(const struct kpcm_layout *layout,
			   enum pcm_scope scope)
{
	return layout->request->params.detail &
	       (scope >= PCM_SCOPE_CORE ? PCM_DETAIL_CPU : PCM_DETAIL_BOX);
}

static void measure(struct kpcm_layout *layout)
{
	const struct kpcm_request *request = layout->request;
	u32 i;

	layout->max_values = request->nr_events;
	if (request->params.detail & PCM_DETAIL_SOCKET)
		layout->max_values *= 1 + kpcm_nr_sockets();

	for (i = 0; i < request->nr_events; i++) {
		const struct kpcm_unit *unit = layout->session->units[i];
		size_t feeds, slots;

		if (!unit)
			continue;
		choose_domains(layout, unit);
		feeds = cpumask_weight(&layout->domains);
		slots = feeds * slots_per_feed(layout, unit);
		layout->max_feeds += feeds;
		layout->max_slots += slots;
		if (has_own_values(layout, unit->spec.scope))
			layout->max_values += slots;
	}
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

static int add_slot(struct kpcm_layout *layout, struct kpcm_feed *feed,
		    u32 index, u32 box, u32 flags)
{
	struct pcm_event_info *info = &layout->session->events[index];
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
	if (layout->units[index]->spec.flags & KPCM_UNIT_ENERGY &&
	    !(layout->request->rights & PCM_INFO_PERFMON))
		code.flags |= KPCM_CODE_COARSE;

	if (feed->site) {
		counter = kpcm_counter_get(feed->site, &code,
					   &layout->request->why);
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
static int add_event(struct kpcm_layout *layout, struct kpcm_feed *feed,
		     u32 index)
{
	const struct pcm_event *event = &layout->request->events[index];
	u32 box, end = box_range(event, layout->nr_boxes[index], &box);
	unsigned int nr_slots = feed->nr_slots;
	int err = 0;

	for (; box < end && !err; box++)
		err = add_slot(layout, feed, index, box, 0);
	if (err || !end || feed->nr_slots > nr_slots ||
	    event->flags & PCM_EVENT_ONE_BOX)
		return err;
	return add_slot(layout, feed, index, 0, KPCM_CODE_NO_BOX);
}

static int add_feed(struct kpcm_layout *layout, struct kpcm_unit *unit,
		    unsigned int leader, size_t max_slots)
{
	struct kpcm_session *session = layout->session;
	struct kpcm_pipeline *pipeline = session->pipeline;
	struct kpcm_site *site = NULL;
	struct kpcm_feed *feed;
	int err = 0;
	u32 i;

	if (cpumask_test_cpu(leader, &layout->counted))
		site = kpcm_site_get(unit, leader);
	if (IS_ERR(site))
		return PTR_ERR(site);
	feed = kpcm_feed_create(pipeline, site, leader, max_slots);
	if (!feed) {
		if (site)
			kpcm_site_put(site);
		return -ENOMEM;
	}
	pipeline->feeds[pipeline->nr_feeds++] = feed;

	for (i = 0; i < session->info.nr_events && !err; i++)
		if (layout->units[i] == unit)
			err = add_event(layout, feed, i);
	return err;
}

/*
 * Where no domain is online to try an event, it is taken on trust, unless only
 * the hardware can tell its scale or whether it is a level.
 */
static void accept_offline(struct kpcm_layout *layout,
			   const struct kpcm_unit *unit)
{
	unsigned int leader;
	u32 i;

	if (!(unit->spec.flags & KPCM_UNIT_CORE) ||
	    cpumask_empty(&layout->domains))
		return;
	for_each_cpu(leader, &layout->counted)
		if (kpcm_pick_cpu(leader, unit->spec.scope) >= 0)
			return;
	for (i = 0; i < layout->request->nr_events; i++)
		if (layout->units[i] == unit && !layout->request->events[i].box)
			layout->session->events[i].error = 0;
}

static int add_unit_feeds(struct kpcm_layout *layout, struct kpcm_unit *unit)
{
	size_t max_slots = slots_per_feed(layout, unit);
	unsigned int leader;
	int err;

	choose_domains(layout, unit);
	for_each_cpu(leader, &layout->domains) {
		err = add_feed(layout, unit, leader, max_slots);
		if (err)
			return err;
	}
	accept_offline(layout, unit);
	return 0;
}

/* Drops the slots of events that nothing can count, then empty feeds. */
static void prune(struct kpcm_session *session)
{
	struct kpcm_pipeline *pipeline = session->pipeline;
	u32 i, j, nr_slots, nr_feeds = 0;

	for (i = 0; i < pipeline->nr_feeds; i++) {
		struct kpcm_feed *feed = pipeline->feeds[i];

		for (j = 0, nr_slots = 0; j < feed->nr_slots; j++) {
			const struct kpcm_slot *slot = &feed->slots[j];

			if (!session->events[slot->event].error)
				feed->slots[nr_slots++] = *slot;
			else if (slot->counter)
				kpcm_counter_put(slot->counter);
		}
		feed->nr_slots = nr_slots;
		if (nr_slots)
			pipeline->feeds[nr_feeds++] = feed;
		else
			kpcm_feed_destroy(feed);
	}
	pipeline->nr_feeds = nr_feeds;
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
	session->pipeline->nr_sums = session->info.nr_values;
	return first;
}

static void place_slots(struct kpcm_layout *layout, struct kpcm_feed *feed,
			u32 socket_sums)
{
	struct kpcm_session *session = layout->session;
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
		slot->system = layout->compact[slot->event];
		if (socket_sums)
			slot->socket = socket_sums + slot->system;
		if (has_own_values(layout, event->scope))
			slot->own = add_value(session, own);
		if (slot->level || slot->socket || slot->own)
			feed->totals_only = false;
	}
}

static void order_values(struct kpcm_layout *layout)
{
	struct kpcm_session *session = layout->session;
	struct kpcm_pipeline *pipeline = session->pipeline;
	u32 i, socket_sums[PCM_MAX_SOCKETS] = {};
	unsigned int cpu;

	add_sums(session, PCM_SCOPE_SYSTEM, 0);
	for (i = 0; i < pipeline->nr_sums; i++)
		layout->compact[session->values[i].event] = i;

	for_each_cpu(cpu, &layout->covered) {
		const struct kpcm_cpu *place = kpcm_cpu(cpu);

		if (layout->request->params.detail & PCM_DETAIL_SOCKET &&
		    !socket_sums[place->socket_index])
			socket_sums[place->socket_index] = add_sums(
				session, PCM_SCOPE_SOCKET, place->info.socket);
	}

	for (i = 0; i < pipeline->nr_feeds; i++) {
		struct kpcm_feed *feed = pipeline->feeds[i];

		place_slots(layout, feed,
			    socket_sums[kpcm_cpu(feed->leader)->socket_index]);
	}
	pipeline->nr_values = session->info.nr_values;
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

static int build(struct kpcm_layout *layout)
{
	struct kpcm_session *session = layout->session;
	struct kpcm_pipeline *pipeline = session->pipeline;
	int err;
	u32 i;

	choose_cpus(layout);
	err = hold_units(layout);
	if (err)
		return err;
	measure(layout);
	err = kpcm_buffers_charge(layout);
	if (err)
		return err;

	pipeline->feeds = kvcalloc(layout->max_feeds, sizeof(*pipeline->feeds),
				   GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	session->values = kvcalloc(layout->max_values, sizeof(*session->values),
				   GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!pipeline->feeds || !session->values)
		return -ENOMEM;
	for (i = 0; i < session->info.nr_events && !err; i++)
		if (session->units[i])
			err = add_unit_feeds(layout, session->units[i]);
	if (err)
		return err;

	prune(session);
	if (!pipeline->nr_feeds)
		return kpcm_layout_refuse_all(session, &layout->request->why);
	order_values(layout);
	return kpcm_buffers_alloc(layout);
}

/* On failure the caller destroys what was built. */
int kpcm_layout_build(struct kpcm_session *session,
		      struct kpcm_request *request)
{
	struct kpcm_layout *layout =
		kvzalloc(sizeof(*layout), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	int err = -ENOMEM;

	session->units = kvcalloc(request->nr_events, sizeof(*session->units),
				  GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (layout && session->units) {
		layout->session = session;
		layout->request = request;
		err = build(layout);
	}
	kvfree(layout);
	return err;
}
