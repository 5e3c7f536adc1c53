// SPDX-License-Identifier: LGPL-2.1-or-later
/* Converts to and from the module's structures, however they travel. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "feed.h"

#define SAME(ours, theirs) \
	static_assert((long long)(ours) == (long long)(theirs), #ours)

/* These cross the boundary as they are. */
SAME(KPCM_ENGINE_DIRECT, PCM_ENGINE_DIRECT);
SAME(KPCM_ENGINE_FREE, PCM_ENGINE_FREE);
SAME(KPCM_SCOPE_BOX, PCM_SCOPE_BOX);
SAME(KPCM_EXCLUDE_GUEST, PCM_EVENT_EXCLUDE_GUEST);
SAME(KPCM_ONE_BOX, PCM_EVENT_ONE_BOX);
SAME(KPCM_TRAIT_USER_ONLY, PCM_TRAIT_USER_ONLY);
SAME(KPCM_NAME_SIZE, PCM_NAME_SIZE);
SAME(KPCM_MAX_CPUS, PCM_MAX_CPUS);
SAME(KPCM_MAX_EVENTS, PCM_MAX_EVENTS);
SAME(KPCM_MIN_PERIOD_NS, PCM_MIN_PERIOD_NS);
SAME(KPCM_MAX_PERIOD_NS, PCM_MAX_PERIOD_NS);

static int add_cpu(struct kpcm_machine *machine, const struct pcm_cpu_info *in)
{
	struct kpcm_cpu *cpu = KP_APPEND(machine->cpus, machine->nr_cpus);

	if (!cpu)
		return kp_no_memory();
	*cpu = (struct kpcm_cpu){
		.cpu = in->cpu,
		.socket = in->socket,
		.die = in->die,
		.l3 = in->l3,
		.core = in->core,
		.online = in->flags & PCM_CPU_ONLINE,
		.isolated = in->flags & PCM_CPU_ISOLATED,
		.efficiency = in->flags & PCM_CPU_EFFICIENCY,
	};
	return 0;
}

static int add_unit(struct kpcm_machine *machine,
		    const struct pcm_unit_info *in)
{
	struct kp_unit *unit =
		kp_unit_add(machine, in->name, KP_FEED_MODULE, in->scope);

	if (!unit)
		return kp_no_memory();
	unit->info.engine = in->engine;
	unit->info.nr_boxes = in->nr_boxes;
	unit->info.nr_counters = in->nr_counters;
	unit->info.nr_fixed = in->nr_fixed;
	unit->info.nr_held = in->nr_held;
	unit->lacks = in->codes ? ~in->codes : 0;
	return 0;
}

int kp_machine_from_uapi(struct kpcm_machine *machine,
			 const struct pcm_info *info, kp_list_fn *list,
			 void *link)
{
	struct kp_items cpus = { .item_size = sizeof(struct pcm_cpu_info) };
	struct kp_items units = { .item_size = sizeof(struct pcm_unit_info) };
	int err = list(link, PCM_LIST_CPUS, &cpus);

	if (!err)
		err = list(link, PCM_LIST_UNITS, &units);
	for (size_t i = 0; !err && i < cpus.count; i++)
		err = add_cpu(machine, (struct pcm_cpu_info *)cpus.items + i);
	for (size_t i = 0; !err && i < units.count; i++)
		err = add_unit(machine,
			       (struct pcm_unit_info *)units.items + i);
	free(units.items);
	free(cpus.items);
	if (err)
		return err;

	memcpy(machine->module_version, info->version, PCM_NAME_SIZE - 1);
	memcpy(machine->module_table, info->processor, PCM_NAME_SIZE - 1);
	machine->info.module_version = machine->module_version;
	machine->info.module_table = machine->module_table;
	machine->info.nr_sessions = info->nr_sessions;
	machine->tsc_hz = 1e3 * info->tsc_khz;
	return 0;
}

struct kp_session_request *kp_feed_to_uapi(const struct kp_feed *feed)
{
	const struct kpcm_config *config = &feed->request->config;
	struct kp_session_request *out = malloc(sizeof(*out));

	if (!out)
		return NULL;
	out->params = (struct pcm_params){ .flags = PCM_SESSION_ON_DEMAND };
	out->nr_cpus = 0;
	for (size_t i = 0; i < feed->nr_counters; i++)
		out->events[i] = feed->counters[i]->event;

	if (kp_follows_task(feed->kind)) {
		out->params.flags |= PCM_SESSION_THREAD;
		if (config->target == KPCM_TARGET_COMMAND)
			out->params.flags |= PCM_SESSION_CHILDREN |
					     PCM_SESSION_ON_EXEC;
		return out;
	}
	if (feed->paced)
		out->params = (struct pcm_params){
			.period_ns = config->period_ns,
			.batch_ns = config->batch_ns,
		};
	out->params.detail = feed->request->detail;
	out->params.engine = config->engine;
	for (unsigned int cpu = 0; config->cpus && cpu < PCM_MAX_CPUS; cpu++)
		if (kp_cpuset_has(&feed->request->cpus, cpu))
			out->cpus[out->nr_cpus++] = cpu;
	return out;
}

static int adopt_event(struct kp_counter *counter,
		       const struct pcm_event_info *info)
{
	const struct pcm_event *event = &counter->event;

	counter->traits |= info->traits;
	if (info->scale_div)
		counter->scale = (double)info->scale_mul / info->scale_div;
	if (!info->error)
		return 0;
	counter->absent = info->error == ENODEV &&
			  (event->flags & PCM_EVENT_ONE_BOX);
	if (counter->absent)
		kp_set_error("this machine has no %s_%u", event->unit,
			     event->box);
	else if (info->error == ENODATA)
		kp_set_error("the register of %s event %#llx stays at zero",
			     event->unit, event->config);
	else
		kp_set_error("unit %s cannot count event %#llx here",
			     event->unit, event->config);
	return kp_counter_fail(counter);
}

int kp_feed_from_uapi(struct kp_feed *feed,
		      const struct pcm_session_info *session, kp_list_fn *list,
		      void *link)
{
	struct kp_items events = { .item_size = sizeof(struct pcm_event_info) };
	struct kp_items values = { .item_size = sizeof(struct pcm_value_info) };
	int err = list(link, PCM_LIST_EVENTS, &events);

	if (!err)
		err = list(link, PCM_LIST_VALUES, &values);
	feed->layout = values.items;
	feed->nr_values = values.count;
	feed->start_ns = session->start_ns;
	if (!err && (events.count != feed->nr_counters ||
		     values.count != session->nr_values))
		err = kp_fail(EPROTO, "the module misdescribes the session");
	for (size_t i = 0; !err && i < events.count; i++)
		err = adopt_event(feed->counters[i],
				  (struct pcm_event_info *)events.items + i);
	free(events.items);
	return err;
}
