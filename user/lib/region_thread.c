// SPDX-License-Identifier: LGPL-2.1-or-later
/* A thread's counters and slots, from its first region to its end. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "perf.h"
#include "region.h"

/* Keeps one thread's slots off another's cache lines. */
#define LINE_SIZE 128

_Thread_local struct kp_thread *kp_self;

static LIST_HEAD(, kp_thread) threads;
static pthread_key_t ending;
static bool have_key;

/* For an event without a page of its own: it is never on a counter. */
static const struct perf_event_mmap_page no_page;

const struct perf_event_mmap_page *kp_page_map(int fd)
{
#ifdef __x86_64__
	const struct perf_event_mmap_page *page =
		mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		return NULL;
	if (page->cap_user_rdpmc)
		return page;
	kp_page_unmap(page);
#else
	(void)fd;
#endif
	return NULL;
}

void kp_page_unmap(const struct perf_event_mmap_page *page)
{
	if (page && page != &no_page)
		munmap((void *)page, getpagesize());
}

static int map_pmcs(struct kp_thread *thread, const struct kp_perf *perf)
{
	thread->pmcs = calloc(perf->nr_groups + 1, sizeof(*thread->pmcs));
	if (!thread->pmcs)
		return kp_no_memory();
	thread->nr_pmcs = perf->nr_groups;
	for (size_t i = 0; i < perf->nr_groups; i++) {
		struct kp_pmc *pmc = &thread->pmcs[i];

		pmc->fd = perf->groups[i].members->fd;
		pmc->page = kp_page_map(pmc->fd) ?: &no_page;
		/*
		 * After a read(), a new page's offset is wrong by the counter's
		 * range, until the event next goes on a counter.
		 */
		ioctl(pmc->fd, PERF_EVENT_IOC_DISABLE, 0);
		ioctl(pmc->fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	return 0;
}

/* A monitor of the plan's thread counters alone, with no formula to compile. */
static int start_monitor(struct kpcm_monitor **result)
{
	const struct kpcm_config config = { .target = KPCM_TARGET_THREAD };
	const struct kpcm_monitor *plan = kp_plan.monitor;
	int err = kpcm_monitor_new(kp_plan.machine, &config, result);
	struct kpcm_monitor *own = *result;

	for (size_t i = 0; !err && i < plan->nr_counters; i++) {
		const struct kp_counter *wanted = &plan->counters[i];
		struct kp_counter *counter;

		if (!kp_follows_task(wanted->feed) || wanted->problem)
			continue;
		counter = KP_APPEND(own->counters, own->nr_counters);
		if (!counter)
			return kp_no_memory();
		*counter = *wanted;
	}
	err = err ?: kpcm_add_formula(own, "time", "s", "time");
	return err ?: kpcm_start(own);
}

static bool matches_plan(const struct kpcm_monitor *own)
{
	const struct kp_feed *feeds = kp_plan.monitor->feeds;
	const struct kp_perf *perf = own->feeds[KP_FEED_PERF_TASK].state;

	return own->feeds[KP_FEED_MODULE_TASK].nr_values ==
		       feeds[KP_FEED_MODULE_TASK].nr_values &&
	       (perf ? perf->nr_groups : 0) == kp_plan.nr_pmcs;
}

/* A thread that gets no counters still has its time; its counts show as lost. */
static void open_counters(struct kp_thread *thread)
{
	struct kpcm_monitor *own;

	if (start_monitor(&own) || !matches_plan(own) ||
	    (kp_plan.nr_pmcs &&
	     map_pmcs(thread, own->feeds[KP_FEED_PERF_TASK].state))) {
		kpcm_monitor_free(own);
		return;
	}
	thread->monitor = own;
	if (own->feeds[KP_FEED_MODULE_TASK].ops)
		thread->session = &own->feeds[KP_FEED_MODULE_TASK];
}

static void free_thread(struct kp_thread *thread)
{
	LIST_REMOVE(thread, link);
	kpcm_monitor_free(thread->monitor);
	free(thread->pmcs);
	free(thread->slots);
	free(thread);
}

static void free_slot(struct kp_slot *slot)
{
	TAILQ_REMOVE(&slot->region->slots, slot, link);
	slot->region->nr_slots--;
	kp_tally_free(&slot->tally);
	free(slot);
}

/* A server that starts threads for ever must not grow for ever. */
static void retire(struct kp_slot *slot)
{
	struct kpcm_region *region = slot->region;

	if (slot->depth)
		kp_wide_leave(region);
	if (region->nr_slots <= KPCM_MAX_REGION_THREADS)
		return;
	region->retired = region->retired ?: kp_counts_new();
	if (!region->retired)
		return;
	kp_counts_add_slot(region->retired, slot);
	free_slot(slot);
}

static void end_thread(void *data)
{
	struct kp_thread *thread = data;

	kp_self = NULL;
	for (size_t i = 0; i < thread->nr_pmcs; i++)
		kp_page_unmap(thread->pmcs[i].page);
	pthread_mutex_lock(&kp_regions_lock);
	for (size_t i = 0; i < thread->nr_slots; i++)
		if (thread->slots[i])
			retire(thread->slots[i]);
	free_thread(thread);
	pthread_mutex_unlock(&kp_regions_lock);
}

/* In a new process, which has the descriptors but not perf's pages. */
void kp_threads_forget(void)
{
	struct kpcm_region *region;

	for (struct kp_thread *at = LIST_FIRST(&threads), *next; at;
	     at = next) {
		next = LIST_NEXT(at, link);
		free_thread(at);
	}
	for (size_t i = 0; (region = kp_region_at(i)); i++) {
		for (struct kp_slot *at = TAILQ_FIRST(&region->slots), *next;
		     at; at = next) {
			next = TAILQ_NEXT(at, link);
			free_slot(at);
		}
		free(region->retired);
		region->retired = NULL;
	}
	kp_self = NULL;
	if (have_key)
		pthread_setspecific(ending, NULL);
}

static int make_thread(void)
{
	struct kp_thread *thread;

	have_key = have_key || !pthread_key_create(&ending, end_thread);
	if (!have_key)
		return kp_fail(EAGAIN, "the process has no pthread key left");
	thread = calloc(1, sizeof(*thread));
	if (!thread || pthread_setspecific(ending, thread)) {
		free(thread);
		return kp_no_memory();
	}
	open_counters(thread);
	LIST_INSERT_HEAD(&threads, thread, link);
	kp_self = thread;
	return 0;
}

static void copy_pmcs(struct kp_slot *slot, const struct kp_thread *thread)
{
	slot->nr_sums = thread->nr_pmcs;
	for (size_t i = 0; i < thread->nr_pmcs; i++) {
		const struct kp_pmc *pmc = &thread->pmcs[i];

		slot->sums[i].pmc = *pmc;
		if (pmc->page != &no_page)
			slot->sign = 1ULL << (pmc->page->pmc_width - 1);
	}
	if (slot->sign && !thread->session && !kp_plan.shared && kp_plan.tsc)
		slot->plain_end = slot->sums + slot->nr_sums;
}

static int add_slot(struct kp_thread *thread, struct kpcm_region *region)
{
	size_t size =
		roundup(sizeof(struct kp_slot) +
				kp_plan.nr_pmcs * sizeof(struct kp_pmc_sum),
			LINE_SIZE);
	int cpu = sched_getcpu();
	struct kp_slot *slot;

	while (thread->nr_slots <= region->index)
		/* NOLINTNEXTLINE(bugprone-sizeof-expression) */
		if (!KP_APPEND(thread->slots, thread->nr_slots))
			return kp_no_memory();
	slot = aligned_alloc(LINE_SIZE, size);
	if (!slot)
		return kp_no_memory();
	memset(slot, 0, size);
	if (thread->session && kp_tally_init(&slot->tally, thread->session)) {
		free(slot);
		return -ENOMEM;
	}
	copy_pmcs(slot, thread);
	slot->lost = !thread->monitor;
	slot->region = region;
	slot->thread = gettid();
	slot->cpu = MAX(cpu, 0);
	pthread_mutex_init(&slot->lock, NULL);
	TAILQ_INSERT_TAIL(&region->slots, slot, link);
	region->nr_slots++;
	thread->slots[region->index] = slot;
	return 0;
}

int kp_slot_make(struct kpcm_region *region, struct kp_slot **slot)
{
	int err, saved = errno;

	kp_regions_enter();
	err = kp_plan_settle() ?: kp_wide_prepare(region);
	if (!err && !kp_self)
		err = make_thread();
	err = err ?: add_slot(kp_self, region);
	if (!err)
		*slot = kp_self->slots[region->index];
	pthread_mutex_unlock(&kp_regions_lock);
	errno = saved;
	return err;
}
