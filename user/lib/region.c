// SPDX-License-Identifier: LGPL-2.1-or-later
/* The edges of a region. Every instruction here shows in what is measured. */
#include <sys/param.h>
#include <unistd.h>

#include "region.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define inlined __attribute__((always_inline))
#define out_of_line __attribute__((noinline))

/* Only its own thread writes a slot, so this needs no locked instruction. */
#define ADD(sum, amount)                                                    \
	atomic_store_explicit(                                              \
		sum,                                                        \
		atomic_load_explicit(sum, memory_order_relaxed) + (amount), \
		memory_order_release)

/* The kernel changes a page only on the CPU that its thread is on. */
#define barrier() atomic_signal_fence(memory_order_seq_cst)

/*
 * False if the event is not on a counter. The count is too high by @sign:
 * flipping that bit is the cheapest way to widen the register.
 */
static inline inlined bool read_counter(const struct perf_event_mmap_page *page,
					uint64_t sign, uint64_t *count)
{
#ifdef __x86_64__
	uint32_t index = page->index;
	uint64_t low, high;

	if (unlikely(!index))
		return false;
	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1));
	*count = ((high << 32 | low) ^ sign) + page->offset;
	return true;
#else
	(void)page, (void)sign, (void)count;
	return false;
#endif
}

/* Whether the kernel has left the event alone since the page had this lock. */
static inline inlined bool undisturbed(const struct perf_event_mmap_page *page,
				       uint32_t lock)
{
	barrier();
	return likely(page->lock == lock);
}

/* With no system call. The times are those of the event's latest move. */
static inline inlined bool peek(const struct kp_pmc *pmc, uint64_t sign,
				struct kp_pmc_reading *reading)
{
	const struct perf_event_mmap_page *page = pmc->page;
	uint32_t lock = page->lock;

	barrier();
	if (!read_counter(page, sign, &reading->count))
		return false;
	reading->enabled_ns = page->time_enabled;
	reading->running_ns = page->time_running;
	reading->lock = lock;
	return undisturbed(page, lock);
}

static int ask(const struct kp_pmc *pmc, uint64_t sign,
	       struct kp_pmc_reading *reading)
{
	/* A group of one: its size, the two times and the count. */
	uint64_t words[4];

	if (read(pmc->fd, words, sizeof(words)) != sizeof(words))
		return kp_fail(EIO, "cannot read a perf event of this thread");
	/* No page rests with an odd lock. */
	*reading = (struct kp_pmc_reading){ words[3] + sign, words[1], words[2],
					    1 };
	return 0;
}

static inline inlined struct kp_slot *
find_slot(const struct kp_thread *thread, const struct kpcm_region *region)
{
	if (unlikely(!region || !thread || region->index >= thread->nr_slots))
		return NULL;
	return thread->slots[region->index];
}

static int no_region(void)
{
	return kp_fail(EINVAL, "the region is NULL");
}

/* What costs most is read first, so that the rest does not count it. */
static int read_starts(const struct kp_thread *thread, struct kp_slot *slot)
{
	struct kp_feed *session = thread->session;
	int err = 0;

	slot->start_ticks = kp_ticks();
	for (struct kp_pmc_sum *sum = slot->sums;
	     !err && sum < slot->sums + slot->nr_sums; sum++)
		if (!peek(&sum->pmc, slot->sign, &sum->start))
			err = ask(&sum->pmc, slot->sign, &sum->start);
	if (!err && session)
		err = session->ops->read(session, slot->tally.start);
	return err;
}

static out_of_line int begin_any(struct kpcm_region *region)
{
	struct kp_slot *slot = find_slot(kp_self, region);
	int err = 0;

	if (!slot)
		err = region ? kp_slot_make(region, &slot) : no_region();
	if (err || slot->depth++)
		return err;
	err = kp_wide_enter(region);
	if (!err) {
		err = read_starts(kp_self, slot);
		if (err)
			kp_wide_leave(region);
	}
	slot->depth = !err;
	return err;
}

static inline inlined uint64_t plain_ticks(void)
{
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	return kp_ticks();
#endif
}

int kpcm_region_begin(struct kpcm_region *region)
{
	struct kp_slot *slot = find_slot(kp_self, region);
	struct kp_pmc_sum *sum;

	if (unlikely(!slot || !slot->plain_end || slot->depth))
		return begin_any(region);
	slot->start_ticks = plain_ticks();
	sum = slot->sums;
	do {
		if (!peek(&sum->pmc, slot->sign, &sum->start))
			return begin_any(region);
	} while (++sum < slot->plain_end);
	slot->depth = 1;
	return 0;
}

static inline inlined bool ran_throughout(const struct kp_pmc_reading *start,
					  const struct kp_pmc_reading *now)
{
	return likely(now->enabled_ns - start->enabled_ns ==
		      now->running_ns - start->running_ns);
}

/*
 * The wait for a counter is exact. The thread's time on a CPU is not, since the
 * page's times may be old: it is at most that, and at most the call's time.
 */
static void add_wait(struct kp_pmc_sum *sum, const struct kp_pmc_reading *now,
		     uint64_t call_ns)
{
	uint64_t enabled_ns = now->enabled_ns - sum->start.enabled_ns;
	uint64_t running_ns = now->running_ns - sum->start.running_ns;
	uint64_t awake_ns = MIN(enabled_ns, call_ns);

	ADD(&sum->asleep_ns, call_ns - awake_ns);
	ADD(&sum->missed_ns,
	    running_ns ? MIN(enabled_ns - running_ns, awake_ns) : awake_ns);
}

static inline inlined void finish(struct kp_slot *slot, uint64_t ticks)
{
	ADD(&slot->ticks, ticks);
	ADD(&slot->sequence, 1);
	slot->depth = 0;
}

/* Goes on from the event at @sum. One that fails has missed the call. */
static out_of_line int end_pmcs(struct kp_slot *slot, struct kp_pmc_sum *sum)
{
	uint64_t ticks = kp_ticks() - slot->start_ticks;
	int err = 0;

	for (; sum < slot->sums + slot->nr_sums; sum++) {
		struct kp_pmc_reading now;

		if (!(peek(&sum->pmc, slot->sign, &now) &&
		      ran_throughout(&sum->start, &now)) &&
		    ask(&sum->pmc, slot->sign, &now)) {
			ADD(&sum->missed_ns, kp_ticks_ns(ticks));
			err = -EIO;
			continue;
		}
		ADD(&sum->count, now.count - sum->start.count);
		if (!ran_throughout(&sum->start, &now))
			add_wait(sum, &now, kp_ticks_ns(ticks));
	}
	finish(slot, ticks);
	return err;
}

static int end_with_session(const struct kp_thread *thread,
			    struct kp_slot *slot)
{
	int err = thread->session->ops->read(thread->session, slot->tally.end);

	slot->depth = 0;
	if (err)
		return err;
	pthread_mutex_lock(&slot->lock);
	ADD(&slot->sequence, 1);
	err = end_pmcs(slot, slot->sums);
	kp_tally_add(&slot->tally, thread->session);
	pthread_mutex_unlock(&slot->lock);
	return err;
}

static out_of_line int end_any(struct kpcm_region *region)
{
	const struct kp_thread *thread = kp_self;
	struct kp_slot *slot = find_slot(thread, region);
	int err;

	if (!region)
		return no_region();
	if (!slot || !slot->depth)
		return kp_fail(EINVAL, "this thread has not begun region '%s'",
			       region->name);
	if (--slot->depth)
		return 0;
	if (thread->session) {
		err = end_with_session(thread, slot);
	} else {
		ADD(&slot->sequence, 1);
		err = end_pmcs(slot, slot->sums);
	}
	return kp_wide_leave(region) ?: err;
}

int kpcm_region_end(struct kpcm_region *region)
{
	struct kp_slot *slot = find_slot(kp_self, region);
	struct kp_pmc_sum *sum;

	if (unlikely(!slot || !slot->plain_end || slot->depth != 1))
		return end_any(region);
	ADD(&slot->sequence, 1);
	sum = slot->sums;
	do {
		const struct perf_event_mmap_page *page = sum->pmc.page;
		uint64_t count;

		if (!read_counter(page, slot->sign, &count) ||
		    !undisturbed(page, sum->start.lock))
			return end_pmcs(slot, sum);
		ADD(&sum->count, count - sum->start.count);
	} while (++sum < slot->plain_end);
	finish(slot, plain_ticks() - slot->start_ticks);
	return 0;
}

int kpcm_region_reset(struct kpcm_region *region)
{
	const struct kp_thread *thread = kp_self;
	struct kp_slot *slot = find_slot(thread, region);

	if (!slot)
		return region ? 0 : no_region();
	if (slot->depth)
		return kp_fail(EBUSY, "this thread is inside region '%s'",
			       region->name);
	/* That keeps readers out. */
	pthread_mutex_lock(&kp_regions_lock);
	slot->sequence = 0;
	slot->ticks = 0;
	for (size_t i = 0; i < slot->nr_sums; i++) {
		slot->sums[i].count = 0;
		slot->sums[i].missed_ns = 0;
		slot->sums[i].asleep_ns = 0;
	}
	if (thread->session)
		kp_tally_clear(&slot->tally, thread->session);
	kp_wide_restart(region);
	pthread_mutex_unlock(&kp_regions_lock);
	return 0;
}
