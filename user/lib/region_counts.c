// SPDX-License-Identifier: LGPL-2.1-or-later
/* Copies a slot's sums, while its thread runs on, into the feeds' form. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "perf.h"
#include "region.h"

/* A thread that never rests must not hold a reader up for ever. */
#define MAX_TRIES 1000

static size_t nr_session_values(void)
{
	return kp_plan.monitor->feeds[KP_FEED_MODULE_TASK].nr_values;
}

static size_t nr_values(void)
{
	return nr_session_values() +
	       kp_plan.monitor->feeds[KP_FEED_PERF_TASK].nr_values;
}

static size_t counts_size(void)
{
	return sizeof(struct kp_counts) +
	       nr_values() * sizeof(struct pcm_value);
}

struct kp_counts *kp_counts_new(void)
{
	return calloc(1, counts_size());
}

void kp_counts_clear(struct kp_counts *counts)
{
	memset(counts, 0, counts_size());
}

static void add_value(struct pcm_value *sum, const struct pcm_value *more)
{
	kp_value_extend(sum, &(struct pcm_value){}, more);
	sum->parts = 1;
}

void kp_counts_add(struct kp_counts *counts, const struct kp_counts *more)
{
	counts->calls += more->calls;
	counts->ns += more->ns;
	counts->nr_threads += more->nr_threads;
	for (size_t i = 0; i < nr_values(); i++)
		add_value(&counts->values[i], &more->values[i]);
}

/* Rounding may leave a few nanoseconds of an event that never ran. */
static uint64_t running_ns(const struct kp_pmc_sum *sum,
			   const struct kp_counts *counts)
{
	uint64_t other_ns = sum->asleep_ns + sum->missed_ns;

	if (other_ns && other_ns + counts->calls >= counts->ns)
		return 0;
	return counts->ns - other_ns;
}

static void copy_pmcs(struct kp_counts *counts, const struct kp_slot *slot)
{
	const struct kp_feed *feed = &kp_plan.monitor->feeds[KP_FEED_PERF_TASK];
	struct pcm_value *values = counts->values + nr_session_values();
	const struct kp_perf *perf = feed->state;

	for (size_t i = 0; i < kp_plan.nr_pmcs; i++) {
		const struct kp_group *group = &perf->groups[i];
		const struct kp_pmc_sum *sum = &slot->sums[i];
		struct pcm_value value = {
			.total = sum->count,
			.time_ns = counts->ns,
			.covered_ns = running_ns(sum, counts),
			.expected_ns = counts->ns - sum->asleep_ns,
		};

		if (group->members->leaf < 0)
			continue;
		if (group->clock)
			value.expected_ns = running_ns(
				&slot->sums[group->clock - 1], counts);
		if (value.covered_ns + value.covered_ns / 1024 >=
		    value.expected_ns)
			value.expected_ns = value.covered_ns;
		else
			value.status = PCM_STATUS_TIME_SHARED;
		if (value.status && value.covered_ns)
			value.total = (double)value.total * value.expected_ns /
				      value.covered_ns;
		add_value(&values[feed->leaves[group->members->leaf].slots[0]],
			  &value);
	}
}

static void copy_slot(struct kp_counts *counts, const struct kp_slot *slot)
{
	kp_counts_clear(counts);
	counts->calls = slot->sequence / 2;
	counts->ns = kp_ticks_ns(slot->ticks);
	counts->nr_threads = counts->calls != 0;
	if (slot->tally.sums)
		memcpy(counts->values, slot->tally.sums,
		       nr_session_values() * sizeof(*counts->values));
	if (!slot->lost)
		copy_pmcs(counts, slot);
	for (size_t i = 0; slot->lost && i < nr_values(); i++)
		counts->values[i] = (struct pcm_value){
			.time_ns = counts->ns,
			.expected_ns = counts->ns,
			.status = PCM_STATUS_LOST,
		};
}

void kp_counts_add_slot(struct kp_counts *counts, struct kp_slot *slot)
{
	pthread_mutex_lock(&slot->lock);
	for (int tries = 0; tries < MAX_TRIES; tries++) {
		uint64_t sequence = slot->sequence;

		copy_slot(kp_plan.scratch, slot);
		if (!(sequence & 1) && sequence == slot->sequence)
			break;
		sched_yield();
	}
	pthread_mutex_unlock(&slot->lock);
	if (kp_plan.scratch->calls)
		kp_counts_add(counts, kp_plan.scratch);
}
