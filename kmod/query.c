// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "cpu/processor.h"
#include "engine/engine.h"
#include "query.h"
#include "sampler.h"
#include "session.h"
#include "topology.h"
#include "unit.h"

void kpcm_query_info(struct pcm_info *info, u32 rights)
{
	const struct kpcm_unit *unit;

	*info = (struct pcm_info){
		.abi_version = PCM_ABI_VERSION,
		.flags = rights,
		.tsc_khz = kpcm_processor_tsc_khz(),
		.version = KPCM_VERSION,
	};
	strscpy(info->processor, kpcm_processor_name, sizeof(info->processor));

	mutex_lock(&kpcm_lock);
	kpcm_quota_totals(info);
	info->nr_timers = kpcm_sampler_count_armed();
	list_for_each_entry(unit, &kpcm_units, node)
		info->nr_counters += unit->nr_counters;
	mutex_unlock(&kpcm_lock);
}

static u32 describe_cpus(struct pcm_cpu_info *infos)
{
	unsigned int cpu;
	u32 count = 0;

	for_each_cpu(cpu, &kpcm_seen_cpus) {
		struct pcm_cpu_info *info = &infos[count++];

		*info = kpcm_cpu(cpu)->info;
		if (cpumask_test_cpu(cpu, &kpcm_usable_cpus))
			info->flags |= PCM_CPU_ONLINE;
		if (kpcm_cpu_is_isolated(cpu))
			info->flags |= PCM_CPU_ISOLATED;
	}
	return count;
}

static u32 describe_units(struct pcm_unit_info *infos)
{
	const struct kpcm_unit *unit;
	u32 count = 0;

	list_for_each_entry(unit, &kpcm_units, node) {
		const struct kpcm_unit_spec *spec = &unit->spec;
		const struct kpcm_engine *engine =
			kpcm_unit_choose(unit, PCM_ENGINE_AUTO);

		if (!engine)
			continue;
		infos[count] = (struct pcm_unit_info){
			.config_mask = spec->config_mask,
			.config1_mask = spec->config1_mask,
			.codes = unit->codes,
			.scope = spec->scope,
			.nr_boxes = engine->nr_boxes(unit),
			.nr_counters = spec->nr_counters,
			.nr_fixed = spec->nr_fixed,
			.engines = kpcm_unit_engines(unit),
			.engine = engine->id,
			.nr_held = unit->nr_counters,
		};
		strscpy(infos[count++].name, spec->name, PCM_NAME_SIZE);
	}
	return count;
}

static int list_machine(struct kpcm_list *list, bool cpus)
{
	const struct list_head *node;
	u32 room = 0;

	mutex_lock(&kpcm_lock);
	if (cpus)
		room = cpumask_weight(&kpcm_seen_cpus);
	else
		list_for_each(node, &kpcm_units)
			room++;
	list->item_size = cpus ? sizeof(struct pcm_cpu_info) :
				 sizeof(struct pcm_unit_info);
	list->copy = kvcalloc(room, list->item_size,
			      GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	list->items = list->copy;
	if (list->copy)
		list->count = cpus ? describe_cpus(list->copy) :
				     describe_units(list->copy);
	mutex_unlock(&kpcm_lock);
	return list->copy ? 0 : -ENOMEM;
}

int kpcm_query_list(struct kpcm_list *list, enum pcm_list_kind kind,
		    const struct kpcm_session *session)
{
	*list = (struct kpcm_list){};
	switch (kind) {
	case PCM_LIST_CPUS:
	case PCM_LIST_UNITS:
		return list_machine(list, kind == PCM_LIST_CPUS);
	case PCM_LIST_EVENTS:
		if (!session)
			return -ENXIO;
		list->items = session->events;
		list->item_size = sizeof(*session->events);
		list->count = session->info.nr_events;
		return 0;
	case PCM_LIST_VALUES:
		if (!session)
			return -ENXIO;
		list->items = session->values;
		list->item_size = sizeof(*session->values);
		list->count = session->info.nr_values;
		return 0;
	}
	return -EINVAL;
}
