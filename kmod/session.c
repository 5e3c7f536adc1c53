// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "feed.h"
#include "pipeline.h"
#include "session.h"
#include "tally.h"
#include "unit.h"

static void session_free(struct kpcm_session *session)
{
	kpcm_quota_refund(&session->charge);
	kvfree(session->history.samples);
	kvfree(session->base);
	kvfree(session->units);
	kvfree(session->values);
	kvfree(session->events);
	mutex_destroy(&session->thread_lock);
	kfree(session);
}

static struct kpcm_session *session_alloc(const struct kpcm_request *request)
{
	struct kpcm_session *session;
	u32 i;

	session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);
	if (!session)
		return NULL;
	mutex_init(&session->thread_lock);
	session->info.period_ns = request->params.period_ns;
	session->info.nr_events = request->nr_events;
	session->events = kvcalloc(request->nr_events, sizeof(*session->events),
				   GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!session->events) {
		session_free(session);
		return NULL;
	}
	for (i = 0; i < request->nr_events; i++)
		session->events[i] = (struct pcm_event_info){
			.event = request->events[i],
			.error = ENODEV,
			.scale_mul = 1,
			.scale_div = 1,
		};
	return session;
}

static void release_units(struct kpcm_session *session)
{
	u32 i;

	for (i = 0; session->units && i < session->info.nr_events; i++)
		if (session->units[i])
			kpcm_unit_release(session->units[i]);
}

static int start_locked(struct kpcm_session *session,
			struct kpcm_request *request)
{
	int err;

	if (kpcm_suspended)
		return kpcm_refuse(&request->why, -EBUSY,
				   "the machine is going to sleep; try again");
	session->pipeline = kpcm_pipeline_create(session->info.period_ns,
						 !request->nr_cpus);
	if (!session->pipeline)
		return -ENOMEM;
	err = kpcm_layout_build(session, request);
	if (err) {
		kpcm_pipeline_destroy(session->pipeline);
		release_units(session);
		return err;
	}
	kpcm_pipeline_join(session);
	return 0;
}

static int start_on_cpus(struct kpcm_session *session,
			 struct kpcm_request *request)
{
	int err;

	cpus_read_lock();
	err = mutex_lock_killable(&kpcm_lock);
	if (!err) {
		err = start_locked(session, request);
		mutex_unlock(&kpcm_lock);
	}
	cpus_read_unlock();
	return err;
}

/* @announce may be called before this returns. */
struct kpcm_session *
kpcm_session_start(struct kpcm_request *request,
		   void (*announce)(struct kpcm_session *session), void *owner)
{
	struct kpcm_session *session;
	int err = kpcm_request_check(request);

	if (err)
		return ERR_PTR(err);
	session = session_alloc(request);
	if (!session)
		return ERR_PTR(-ENOMEM);
	session->announce = announce;
	session->owner = owner;

	if (request->params.flags & PCM_SESSION_THREAD)
		err = kpcm_thread_start(session, request);
	else
		err = start_on_cpus(session, request);
	if (err) {
		session_free(session);
		return ERR_PTR(err);
	}
	return session;
}

void kpcm_session_end(struct kpcm_session *session)
{
	if (session->thread) {
		kpcm_thread_end(session->thread);
	} else {
		cpus_read_lock();
		mutex_lock(&kpcm_lock);
		kpcm_pipeline_leave(session);
		release_units(session);
		mutex_unlock(&kpcm_lock);
		cpus_read_unlock();
	}
	session_free(session);
}

/* @late_ns is time that the session should have counted, and will not. */
static void take_base(struct kpcm_session *session, struct pcm_sample *sample,
		      u64 late_ns)
{
	u32 i;

	for (i = 0; i < session->info.nr_values; i++) {
		struct pcm_value *base = &session->base[i];

		*base = kpcm_sample_values(sample)[i];
		base->expected_ns -= base->parts * late_ns;
		if (session->events[session->values[i].event].traits &
		    PCM_TRAIT_LEVEL)
			base->total = 0;
	}
}

static void subtract_base(const struct kpcm_session *session,
			  struct pcm_sample *from, struct pcm_sample *to)
{
	const struct pcm_value *base = session->base,
			       *end = base + session->info.nr_values,
			       *value = kpcm_sample_values(from);
	struct pcm_value *out = kpcm_sample_values(to);

	for (; base < end; base++, value++, out++) {
		kpcm_value_subtract(out, value, base);
		out->parts = value->parts;
	}
}

/* Takes the sample that the pipeline has just folded. */
void kpcm_session_publish(struct kpcm_session *session,
			  struct pcm_sample *folded, u64 tick)
{
	struct kpcm_history *history = &session->history;
	u64 seq = history->newest + 1;
	struct pcm_sample *sample;

	if (unlikely(!session->has_base)) {
		if (tick < session->first_tick)
			return;
		take_base(session, folded,
			  folded->time_ns - session->info.start_ns);
		session->has_base = true;
		return;
	}
	sample = kpcm_history_at(history, seq);
	if (sample != folded) {
		*sample = *folded;
		subtract_base(session, folded, sample);
	}
	sample->seq = seq;
	sample->skipped = tick - session->first_tick - seq;
	kpcm_history_commit(history);
}

static void read_cpus_now(struct kpcm_session *session,
			  struct pcm_sample *sample)
{
	struct kpcm_pipeline *pipeline = session->pipeline;

	if (!session->has_base) {
		u64 due = kpcm_tick_at(pipeline->start_ns, pipeline->period_ns,
				       sample->time_ns);

		kpcm_fold_until(pipeline, kpcm_fold_horizon(pipeline, due));
	}
	kpcm_fold_now(pipeline, sample);
	/* Before the baseline everything is zero. */
	if (!session->has_base)
		take_base(session, sample, 0);
	subtract_base(session, sample, sample);
}

void kpcm_session_read_now(struct kpcm_session *session,
			   struct pcm_sample *sample)
{
	struct mutex *lock = session->thread ? &session->thread_lock :
					       &session->pipeline->lock;

	mutex_lock(lock);
	*sample = (struct pcm_sample){
		.time_ns = ktime_get_ns(),
		.nr_values = session->info.nr_values,
	};
	if (session->thread)
		kpcm_thread_read(session, sample);
	else
		read_cpus_now(session, sample);
	mutex_unlock(lock);
}
