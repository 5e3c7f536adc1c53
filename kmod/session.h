/* SPDX-License-Identifier: GPL-2.0 */
/* A request that was granted, from its start to its end. */
#ifndef KPCM_SESSION_H
#define KPCM_SESSION_H

#include <linux/mutex.h>

#include "history.h"
#include "quota.h"
#include "request.h"

struct kpcm_pipeline;
struct kpcm_thread;
struct kpcm_unit;

/**
 * struct kpcm_session - fixed once started, but for its samples
 * @info: as the owner is told
 * @events: info.nr_events of them
 * @values: info.nr_values of them
 * @units: those that it holds, at the index of the first event of each
 * @thread: the counters of a thread session
 * @thread_lock: guards reading them
 * @pipeline: serves a CPU session. Its lock guards the next three fields
 * @base: the pipeline's values at @first_tick, once @has_base
 * @has_base: see @base
 * @history: the samples
 * @first_tick: the pipeline's tick that is this session's baseline
 * @node: in the pipeline's list
 * @announce: tells the owner of a new batch, under that lock; may sleep
 * @owner: for @announce
 * @charge: on the user's account
 */
struct kpcm_session {
	struct pcm_session_info info;
	struct pcm_event_info *events;
	struct pcm_value_info *values;
	struct kpcm_unit **units;
	struct kpcm_thread *thread;
	struct mutex thread_lock;

	struct kpcm_pipeline *pipeline;
	struct pcm_value *base;
	bool has_base;
	struct kpcm_history history;
	u64 first_tick;
	struct list_head node;

	void (*announce)(struct kpcm_session *session);
	void *owner;
	struct kpcm_charge charge;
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
void kpcm_session_publish(struct kpcm_session *session,
			  struct pcm_sample *folded, u64 tick);

/* layout.c: under the hotplug lock and kpcm_lock */
int kpcm_layout_build(struct kpcm_session *session,
		      struct kpcm_request *request);
int kpcm_layout_refuse_all(const struct kpcm_session *session,
			   struct kpcm_why *why);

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
