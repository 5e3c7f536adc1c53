/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Code regions. One plan says what the process measures. Each thread has its
 * own core counters, and a slot for each region that it enters, which no other
 * thread writes. What is wider than a thread adds up in the region, from the
 * first thread in to the last one out. Formulas run only when somebody reads.
 *
 * Locks nest as: kp_regions_lock, a region's, a slot's or the feeds'.
 */
#ifndef KP_REGION_H
#define KP_REGION_H

#include <linux/perf_event.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "monitor.h"

/* The sum of a feed's changes over many spans. */
struct kp_tally {
	struct pcm_sample *start, *end;
	struct pcm_value *sums;
};

/* One of a thread's perf events. */
struct kp_pmc {
	const struct perf_event_mmap_page *page;
	int fd;
};

struct kp_pmc_reading {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint32_t lock; /* of the page */
};

struct kp_pmc_sum {
	struct kp_pmc pmc; /* a copy, which saves an edge one pointer */
	struct kp_pmc_reading start;
	atomic_ullong count;
	atomic_ullong missed_ns; /* the thread ran, and the event did not */
	atomic_ullong asleep_ns; /* known only of calls that missed some */
};

struct kp_slot {
	unsigned int depth; /* of the region within itself */
	bool lost; /* its thread has no counters */
	size_t nr_sums;
	/* The end of the sums, if an edge is only rdtsc and rdpmc; else NULL. */
	const struct kp_pmc_sum *plain_end;
	uint64_t sign; /* the top bit of a counter */
	uint64_t start_ticks;
	atomic_ullong sequence; /* twice the calls; odd while the sums change */
	atomic_ullong ticks;

	pthread_mutex_t lock; /* of the tally */
	struct kp_tally tally; /* of the module's thread session */
	struct kpcm_region *region;
	pid_t thread;
	unsigned int cpu;

	TAILQ_ENTRY(kp_slot) link;
	struct kp_pmc_sum sums[];
};

struct kp_thread {
	struct kp_slot **slots; /* by the region's index */
	size_t nr_slots;
	struct kp_pmc *pmcs;
	size_t nr_pmcs;
	struct kpcm_monitor *monitor; /* holds the counters; NULL if lost */
	struct kp_feed *session; /* or NULL */

	LIST_ENTRY(kp_thread) link;
};

/* Of one thread or of several. */
struct kp_counts {
	uint64_t calls;
	uint64_t ns;
	size_t nr_threads;
	struct pcm_value values[]; /* the module's, then perf's */
};

struct kpcm_region {
	size_t index;
	struct kpcm_region *next_alike; /* in its bucket */

	TAILQ_HEAD(, kp_slot) slots; /* these three: kp_regions_lock */
	size_t nr_slots;
	struct kp_counts *retired; /* ended threads that have no row */

	/* Threads inside. It leaves and reaches 0 only under the lock. */
	atomic_uint inside;
	atomic_bool pending; /* a call has ended that the tallies lack */
	pthread_mutex_t lock;
	uint64_t since_ticks;
	uint64_t ticks;
	uint64_t nr_spans;
	struct kp_tally tallies[KP_NR_FEEDS];
	char name[];
};

/* What a column's formula reads. */
struct kp_needs {
	bool thread;
	bool wide;
	uint64_t step_ns; /* of its coarsest counter */
};

struct kp_plan {
	struct kpcm_machine *machine;
	/* Has the formulas, and runs the feeds that are wider than a thread. */
	struct kpcm_monitor *monitor;
	struct kpcm_column *columns;
	struct kp_needs *needs;
	struct kp_counts *scratch;
	size_t nr_pmcs; /* perf events of each thread */
	bool shared; /* regions track the time for which any thread is inside */
	bool tsc; /* ticks are the TSC's, not nanoseconds */
	double ns_per_tick;
	char *file; /* where the results go at exit, or NULL */
	int error;
	char message[KP_MESSAGE_SIZE];
};

/* All but an edge holds the lock. Once made, the plan stays as it is. */
#pragma GCC visibility push(hidden)
extern pthread_mutex_t kp_regions_lock, kp_feeds_lock;
extern struct kp_plan kp_plan;
#pragma GCC visibility pop

static inline uint64_t kp_ticks(void)
{
#ifdef __x86_64__
	if (__builtin_expect(kp_plan.tsc, 1))
		return __builtin_ia32_rdtsc();
#endif
	return kp_now_ns();
}

static inline uint64_t kp_ticks_ns(uint64_t ticks)
{
	return (uint64_t)((double)ticks * kp_plan.ns_per_tick);
}

/* A sum over time, not over counters: it has the parts of the latest. */
static inline void kp_value_extend(struct pcm_value *sum,
				   const struct pcm_value *from,
				   const struct pcm_value *to)
{
	*sum = (struct pcm_value){
		sum->total + (to->total - from->total),
		sum->time_ns + (to->time_ns - from->time_ns),
		sum->covered_ns + (to->covered_ns - from->covered_ns),
		sum->expected_ns + (to->expected_ns - from->expected_ns),
		sum->status | from->status | to->status,
		to->parts,
	};
}

/* region_names.c. NULL past the last. */
struct kpcm_region *kp_region_at(size_t index);
/* Takes kp_regions_lock, having made sure that fork() does too. */
void kp_regions_enter(void);

/* region_plan.c: makes the plan, if there is none yet. */
int kp_plan_settle(void);

/* region_thread.c */
extern _Thread_local struct kp_thread *kp_self;
/* Gives the calling thread its counters, and a slot in the region. */
int kp_slot_make(struct kpcm_region *region, struct kp_slot **slot);
void kp_threads_forget(void);
/* A perf event's page; NULL unless rdpmc can read the event. */
const struct perf_event_mmap_page *kp_page_map(int fd);
void kp_page_unmap(const struct perf_event_mmap_page *page);

/* region_tally.c */
int kp_tally_init(struct kp_tally *tally, const struct kp_feed *feed);
void kp_tally_free(struct kp_tally *tally);
/* Adds the change from the start to the end, which then is the start. */
void kp_tally_add(struct kp_tally *tally, const struct kp_feed *feed);
void kp_tally_clear(struct kp_tally *tally, const struct kp_feed *feed);
int kp_wide_prepare(struct kpcm_region *region);
int kp_wide_enter(struct kpcm_region *region);
int kp_wide_leave(struct kpcm_region *region);
void kp_wide_restart(struct kpcm_region *region);
/* These need the region's lock. */
int kp_wide_catch_up(struct kpcm_region *region);
void kp_wide_clear(struct kpcm_region *region);

/* region_counts.c */
struct kp_counts *kp_counts_new(void);
void kp_counts_clear(struct kp_counts *counts);
void kp_counts_add(struct kp_counts *counts, const struct kp_counts *more);
void kp_counts_add_slot(struct kp_counts *counts, struct kp_slot *slot);

/* region_file.c */
void kp_regions_save(void);

#endif /* KP_REGION_H */
