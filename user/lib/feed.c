// SPDX-License-Identifier: LGPL-2.1-or-later
/* What feeds share, chiefly the sums that the module makes for its own. */
#include <stdlib.h>
#include <string.h>

#include "feed.h"

int kp_counter_fail(struct kp_counter *counter)
{
	if (!counter->problem)
		counter->problem = strdup(kpcm_error());
	return counter->problem ? 0 : kp_no_memory();
}

bool kp_request_covers(const struct kp_request *request,
		       const struct kpcm_cpu *cpu, enum kpcm_scope scope)
{
	return kp_cpuset_has(
		scope < KPCM_SCOPE_CPU ? &request->domains[scope] :
					 &request->cpus,
		kp_domain_first(request->machine, cpu, scope)->cpu);
}

static int add_slot(struct kp_feed *feed, struct kp_leaf *leaf,
		    struct pcm_value_info wanted)
{
	struct pcm_value_info *info;

	leaf->slots[leaf->nr_slots++] = feed->nr_values;
	info = KP_APPEND(feed->layout, feed->nr_values);
	if (!info)
		return kp_no_memory();
	*info = wanted;
	return 0;
}

/* The system's or a socket's, which other leaves add to as well. */
static int add_sum(struct kp_feed *feed, struct kp_leaf *leaf,
		   struct pcm_value_info wanted)
{
	uint64_t sum = 2 * wanted.event + (wanted.scope == PCM_SCOPE_SOCKET);
	uint32_t *known = kp_map_at(&feed->sums, sum << 32 | wanted.socket);

	if (!known)
		return kp_no_memory();
	if (*known) {
		leaf->slots[leaf->nr_slots++] = *known - 1;
		return 0;
	}
	*known = feed->nr_values + 1;
	return add_slot(feed, leaf, wanted);
}

static int add_detail(struct kp_feed *feed, struct kp_leaf *leaf,
		      struct pcm_value_info info, const struct kpcm_cpu *cpu)
{
	enum kpcm_scope scope = feed->counters[info.event]->unit->info.scope;
	bool box = scope < KPCM_SCOPE_CORE;

	if (!(feed->request->detail & (box ? PCM_DETAIL_BOX : PCM_DETAIL_CPU)))
		return 0;
	info.scope = box ? PCM_SCOPE_BOX : scope;
	info.cpu = kp_domain_first(feed->request->machine, cpu, scope)->cpu;
	return add_slot(feed, leaf, info);
}

int kp_leaf_add(struct kp_feed *feed, size_t counter,
		const struct kpcm_cpu *cpu, unsigned int box)
{
	struct kp_leaf *leaf = KP_APPEND(feed->leaves, feed->nr_leaves);
	struct pcm_value_info info = { .event = counter };
	int err = leaf ? add_sum(feed, leaf, info) : kp_no_memory();

	if (!err && cpu) {
		info.scope = PCM_SCOPE_SOCKET;
		info.socket = cpu->socket;
		if (feed->request->detail & PCM_DETAIL_SOCKET)
			err = add_sum(feed, leaf, info);
		info.box = box;
		err = err ?: add_detail(feed, leaf, info, cpu);
	}
	return err ?: (int)feed->nr_leaves - 1;
}

void kp_leaf_advance(struct kp_leaf *leaf, uint64_t count, uint64_t ns,
		     unsigned int status)
{
	leaf->value.total += count;
	leaf->value.time_ns += ns;
	leaf->value.covered_ns += status ? 0 : ns;
	leaf->value.expected_ns += status == PCM_STATUS_OFFLINE ? 0 : ns;
	leaf->value.status = status;
}

void kp_leaves_sum(const struct kp_feed *feed, struct pcm_sample *sample)
{
	struct pcm_value *values = (struct pcm_value *)(sample + 1);

	memset(values, 0, feed->nr_values * sizeof(*values));
	for (size_t i = 0; i < feed->nr_leaves; i++) {
		const struct kp_leaf *leaf = &feed->leaves[i];

		for (size_t j = 0; j < leaf->nr_slots; j++) {
			struct pcm_value *sum = &values[leaf->slots[j]];

			sum->total += leaf->value.total;
			sum->time_ns += leaf->value.time_ns;
			sum->covered_ns += leaf->value.covered_ns;
			sum->expected_ns += leaf->value.expected_ns;
			sum->status |= leaf->value.status;
			sum->parts++;
		}
	}
}
