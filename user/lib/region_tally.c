// SPDX-License-Identifier: LGPL-2.1-or-later
/* Adds up feeds' changes, and counts a socket once however threads overlap. */
#include <stdlib.h>
#include <string.h>

#include "region.h"

/* All regions share the wide feeds, which serve one reader at a time. */
pthread_mutex_t kp_feeds_lock = PTHREAD_MUTEX_INITIALIZER;

int kp_tally_init(struct kp_tally *tally, const struct kp_feed *feed)
{
	tally->start = calloc(1, kp_sample_size(feed));
	tally->end = calloc(1, kp_sample_size(feed));
	tally->sums = calloc(feed->nr_values + 1, sizeof(*tally->sums));
	if (tally->start && tally->end && tally->sums)
		return 0;
	kp_tally_free(tally);
	return kp_no_memory();
}

void kp_tally_free(struct kp_tally *tally)
{
	free(tally->start);
	free(tally->end);
	free(tally->sums);
	*tally = (struct kp_tally){};
}

void kp_tally_add(struct kp_tally *tally, const struct kp_feed *feed)
{
	const struct pcm_value *before = (const void *)(tally->start + 1);
	const struct pcm_value *after = (const void *)(tally->end + 1);
	struct pcm_sample *spare = tally->start;

	for (size_t i = 0; i < feed->nr_values; i++) {
		struct pcm_value *sum = &tally->sums[i];

		kp_value_extend(sum, &before[i], &after[i]);
		if (feed->counters[feed->layout[i].event]->traits &
		    PCM_TRAIT_LEVEL)
			sum->total = after[i].total;
	}
	tally->start = tally->end;
	tally->end = spare;
}

void kp_tally_clear(struct kp_tally *tally, const struct kp_feed *feed)
{
	memset(tally->sums, 0, feed->nr_values * sizeof(*tally->sums));
}

int kp_wide_prepare(struct kpcm_region *region)
{
	int err = 0;

	for (size_t kind = 0; !err && kind < KP_NR_FEEDS; kind++) {
		const struct kp_feed *feed = &kp_plan.monitor->feeds[kind];

		if (feed->ops && !kp_follows_task(kind) &&
		    !region->tallies[kind].sums)
			err = kp_tally_init(&region->tallies[kind], feed);
	}
	return err;
}

static int read_wide(struct kpcm_region *region, bool end)
{
	int err = 0;

	for (size_t kind = 0; !err && kind < KP_NR_FEEDS; kind++) {
		struct kp_feed *feed = &kp_plan.monitor->feeds[kind];
		struct kp_tally *tally = &region->tallies[kind];

		if (!tally->sums)
			continue;
		pthread_mutex_lock(&kp_feeds_lock);
		err = feed->ops->read(feed, end ? tally->end : tally->start);
		pthread_mutex_unlock(&kp_feeds_lock);
	}
	return err;
}

static int open_span(struct kpcm_region *region)
{
	int err = read_wide(region, false);

	region->since_ticks = kp_ticks();
	return err;
}

static int close_span(struct kpcm_region *region)
{
	uint64_t now_ticks = kp_ticks();
	int err = read_wide(region, true);

	if (err)
		return err;
	for (size_t kind = 0; kind < KP_NR_FEEDS; kind++)
		if (region->tallies[kind].sums)
			kp_tally_add(&region->tallies[kind],
				     &kp_plan.monitor->feeds[kind]);
	region->ticks += now_ticks - region->since_ticks;
	region->since_ticks = now_ticks;
	region->pending = false;
	return 0;
}

/* Moves the count of threads by @step, unless it stands at @edge. */
static bool pass(struct kpcm_region *region, unsigned int edge, int step)
{
	unsigned int inside = region->inside;

	while (inside != edge)
		if (atomic_compare_exchange_weak(&region->inside, &inside,
						 inside + step))
			return true;
	return false;
}

int kp_wide_enter(struct kpcm_region *region)
{
	int err = 0;

	if (!kp_plan.shared || pass(region, 0, 1))
		return 0;
	pthread_mutex_lock(&region->lock);
	if (!region->inside)
		err = open_span(region);
	region->inside += !err;
	pthread_mutex_unlock(&region->lock);
	return err;
}

int kp_wide_leave(struct kpcm_region *region)
{
	int err = 0;

	if (!kp_plan.shared)
		return 0;
	atomic_store_explicit(&region->pending, true, memory_order_relaxed);
	if (pass(region, 1, -1))
		return 0;
	pthread_mutex_lock(&region->lock);
	if (!--region->inside) {
		err = close_span(region);
		region->nr_spans++;
	}
	pthread_mutex_unlock(&region->lock);
	return err;
}

/* Threads may overlap for ever, so a reader cannot wait for the last. */
int kp_wide_catch_up(struct kpcm_region *region)
{
	return region->inside && region->pending ? close_span(region) : 0;
}

void kp_wide_clear(struct kpcm_region *region)
{
	for (size_t kind = 0; kind < KP_NR_FEEDS; kind++)
		if (region->tallies[kind].sums)
			kp_tally_clear(&region->tallies[kind],
				       &kp_plan.monitor->feeds[kind]);
	region->ticks = 0;
	region->nr_spans = 0;
	region->pending = false;
}

/* What the threads share goes with the last of their calls. */
void kp_wide_restart(struct kpcm_region *region)
{
	const struct kp_slot *slot;

	for (slot = TAILQ_FIRST(&region->slots); slot;
	     slot = TAILQ_NEXT(slot, link))
		if (slot->sequence)
			return;
	if (region->retired)
		return;
	pthread_mutex_lock(&region->lock);
	kp_wide_clear(region);
	if (region->inside)
		open_span(region);
	pthread_mutex_unlock(&region->lock);
}
