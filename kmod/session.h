/* SPDX-License-Identifier: GPL-2.0 */
/* A request that was granted, from its start to its end. */
#ifndef KPCM_SESSION_H
#define KPCM_SESSION_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "history.h"
#include "quota.h"
#include "request.h"

struct kpcm_feed;
struct kpcm_record;
struct kpcm_thread;
struct kpcm_unit;

/* Domains that first came online after the start, and that a sum lacks. */
struct kpcm_strangers {
	u64 count;
	u64 arrivals_ns;
};

/**
 * struct kpcm_pacer - runs the fold just after the ticks that it waits for
 * @timer: queues @work
 * @work: folds, tells the owner and sets @timer
 * @target: the tick that it waits for
 * @announced: the owner has been told of the samples up to this tick
 * @grace_ns: how long the CPUs take to serve a tick
 * @stride: ticks from one fold to the next
 * @patience: ticks for which queues can wait for a late CPU
 * @stopped: @timer is not to be set again
 */
struct kpcm_pacer {
	struct hrtimer timer;
	struct work_struct work;
	u64 target;
	u64 announced;
	u64 grace_ns;
	u32 stride;
	u32 patience;
	bool stopped;
};

/**
 * struct kpcm_session - fixed once started, but for what @lock guards
 * @info: as the owner is told
 * @events: info.nr_events of them
 * @values: info.nr_values of them
 * @nr_sums: the first so many values are sums
 * @feeds: all that it reads
 * @nr_feeds: their number
 * @units: those that it holds, at the index of the first event of each
 * @thread: instead of feeds, in a thread session
 * @everywhere: no CPUs were named
 * @lock: guards the reading end of the queues, and the fields below
 * @folded: the last tick that has been dealt with
 * @strangers: for each sum
 * @outgrown: there are strangers
 * @room: for a fresh record of any feed
 * @history: the samples
 * @pacer: unused on demand
 * @announce: tells the owner of a new batch; may sleep
 * @owner: for @announce
 * @charge: on the user's account
 * @node: in the list of CPU sessions
 */
struct kpcm_session {
	struct pcm_session_info info;
	struct pcm_event_info *events;
	struct pcm_value_info *values;
	u32 nr_sums;
	struct kpcm_feed **feeds;
	u32 nr_feeds;
	struct kpcm_unit **units;
	struct kpcm_thread *thread;
	bool everywhere;

	struct mutex lock;
	u64 folded;
	struct kpcm_strangers *strangers;
	bool outgrown;
	struct kpcm_record *room;
	struct kpcm_history history;
	struct kpcm_pacer pacer;

	void (*announce)(struct kpcm_session *session);
	void *owner;
	struct kpcm_charge charge;
	struct list_head node;
};

static inline size_t kpcm_sample_size(size_t nr_values)
{
	return sizeof(struct pcm_sample) + nr_values * sizeof(struct pcm_value);
}

/* session.c */
struct kpcm_session *
kpcm_session_start(struct kpcm_request *request,
		   void (*announce)(struct kpcm_session *session), void *owner);
void kpcm_session_end(struct kpcm_session *session);
void kpcm_session_read_now(struct kpcm_session *session,
			   struct pcm_sample *sample);
void kpcm_sessions_meet_stranger(unsigned int cpu);
u64 kpcm_session_baseline(u64 now_ns, u64 period_ns);

/* layout.c: under the hotplug lock and kpcm_lock */
int kpcm_layout_build(struct kpcm_session *session,
		      struct kpcm_request *request);
void kpcm_layout_destroy(struct kpcm_session *session);
int kpcm_layout_refuse_all(const struct kpcm_session *session,
			   struct kpcm_why *why);

/* fold.c: under the session's lock */
u64 kpcm_fold_horizon(const struct kpcm_session *session, u64 tick);
void kpcm_fold_until(struct kpcm_session *session, u64 horizon);
void kpcm_fold_now(struct kpcm_session *session, struct pcm_sample *sample);

/* pacer.c */
void kpcm_pacer_start(struct kpcm_session *session);
void kpcm_pacer_stop(struct kpcm_session *session);
int kpcm_pacer_init(void);
void kpcm_pacer_exit(void);

/* thread.c */
int kpcm_thread_start(struct kpcm_session *session,
		      struct kpcm_request *request);
void kpcm_thread_read(struct kpcm_session *session, struct pcm_sample *sample);
void kpcm_thread_end(struct kpcm_thread *thread);

/* hotplug.c */
extern bool kpcm_suspended;
int kpcm_hotplug_init(void);
void kpcm_hotplug_exit(void);

#endif
