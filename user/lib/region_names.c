// SPDX-License-Identifier: LGPL-2.1-or-later
/* The process's regions by name, and what becomes of them at fork and exit. */
#include <stdlib.h>
#include <string.h>

#include "region.h"

#define NR_BUCKETS (KPCM_MAX_REGIONS / 2)

pthread_mutex_t kp_regions_lock = PTHREAD_MUTEX_INITIALIZER;

/* A region is never freed, so finding one needs no lock. */
static struct kpcm_region *_Atomic buckets[NR_BUCKETS];
static struct kpcm_region **regions;
static size_t nr_regions;

struct kpcm_region *kp_region_at(size_t index)
{
	return index < nr_regions ? regions[index] : NULL;
}

static void before_fork(void)
{
	pthread_mutex_lock(&kp_regions_lock);
	pthread_mutex_lock(&kp_feeds_lock);
}

static void after_fork(void)
{
	pthread_mutex_unlock(&kp_feeds_lock);
	pthread_mutex_unlock(&kp_regions_lock);
}

/* The child keeps the names and the plan, and counts from zero. */
static void after_fork_in_child(void)
{
	kp_threads_forget();
	for (size_t i = 0; i < nr_regions; i++) {
		pthread_mutex_init(&regions[i]->lock, NULL);
		regions[i]->inside = 0;
		kp_wide_clear(regions[i]);
	}
	after_fork();
}

static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

void kp_regions_enter(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_forks);
	pthread_mutex_lock(&kp_regions_lock);
}

/* Later than atexit() handlers and C++ destructors, which may end regions. */
__attribute__((destructor)) static void at_exit(void)
{
	kp_regions_save();
}

/* FNV-1a. */
static size_t bucket_of(const char *name)
{
	uint32_t hash = 2166136261;

	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * 16777619;
	return (hash ^ hash >> 16) % NR_BUCKETS;
}

static struct kpcm_region *find(size_t bucket, const char *name)
{
	struct kpcm_region *region = buckets[bucket];

	while (region && strcmp(region->name, name) != 0)
		region = region->next_alike;
	return region;
}

static int add(size_t bucket, const char *name, struct kpcm_region **result)
{
	size_t size = strlen(name) + 1;
	struct kpcm_region *region, **place = NULL;

	if (size == 1 || size > KPCM_MAX_REGION_NAME + 1)
		return kp_fail(EINVAL, "a region's name has 1 to %d bytes",
			       KPCM_MAX_REGION_NAME);
	if (nr_regions == KPCM_MAX_REGIONS)
		return kp_fail(E2BIG, "that is past the limit of %d regions",
			       KPCM_MAX_REGIONS);
	region = calloc(1, sizeof(*region) + size);
	if (region)
		/* NOLINTNEXTLINE(bugprone-sizeof-expression) */
		place = KP_APPEND(regions, nr_regions);
	if (!place) {
		free(region);
		return kp_no_memory();
	}
	memcpy(region->name, name, size);
	region->index = nr_regions - 1;
	region->next_alike = buckets[bucket];
	TAILQ_INIT(&region->slots);
	pthread_mutex_init(&region->lock, NULL);
	buckets[bucket] = region;
	*place = region;
	*result = region;
	return 0;
}

struct kpcm_region *kpcm_region_get(const char *name)
{
	size_t bucket = bucket_of(name ?: "");
	struct kpcm_region *region = find(bucket, name ?: "");
	int err = 0;

	if (region)
		return region;
	kp_regions_enter();
	region = find(bucket, name ?: "");
	if (!region)
		err = add(bucket, name ?: "", &region);
	pthread_mutex_unlock(&kp_regions_lock);
	if (err)
		errno = -err;
	return region;
}
