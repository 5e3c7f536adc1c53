// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "feed.h"
#include "session.h"
#include "topology.h"
#include "unit.h"

/* Sessions start on this grid, so that their ticks share interrupts. */
#define GRID_NS (10 * NSEC_PER_MSEC)

static LIST_HEAD(cpu_sessions);

u64 kpcm_session_baseline(u64 now_ns, u64 period_ns)
{
	u64 grid_ns = min_t(u64, period_ns, GRID_NS);

	return grid_ns ? DIV64_U64_ROUND_UP(now_ns, grid_ns) * grid_ns : now_ns;
}

static void session_free(struct kpcm_session *session)
{
	kpcm_quota_refund(&session->charge);
	kvfree(session->history.samples);
	kvfree(session->room);
	kvfree(session->strangers);
	kvfree(session->units);
	kvfree(session->feeds);
	kvfree(session->values);
	kvfree(session->events);
	mutex_destroy(&session->lock);
	kfree(session);
}

static struct kpcm_session *session_alloc(const struct kpcm_request *request)
{
	struct kpcm_session *session;
	u32 i;

	session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);
	if (!session)
		return NULL;
	mutex_init(&session->lock);
	session->info.period_ns = request->params.period_ns;
	session->info.nr_events = request->nr_events;
	session->everywhere = !request->nr_cpus;
	session->events = kvcalloc(request->nr_events, sizeof(*session->events),
				   GFP_KERNEL_ACCOUNT);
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

static int start_on_cpus(struct kpcm_session *session,
			 struct kpcm_request *request)
{
	int err;
	u32 i;

	cpus_read_lock();
	err = mutex_lock_killable(&kpcm_lock);
	if (err)
		goto allow_hotplug;
	if (kpcm_suspended)
		err = kpcm_refuse(&request->why, -EBUSY,
				  "the machine is going to sleep; try again");
	else
		err = kpcm_layout_build(session, request);
	if (err) {
		kpcm_layout_destroy(session);
		goto unlock;
	}

	session->info.start_ns =
		kpcm_session_baseline(ktime_get_ns(), session->info.period_ns);
	for (i = 0; i < session->nr_feeds; i++)
		kpcm_feed_start(session->feeds[i]);
	list_add_tail(&session->node, &cpu_sessions);
	if (session->info.period_ns)
		kpcm_pacer_start(session);
unlock:
	mutex_unlock(&kpcm_lock);
allow_hotplug:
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
		if (session->info.period_ns)
			kpcm_pacer_stop(session);
		cpus_read_lock();
		mutex_lock(&kpcm_lock);
		list_del(&session->node);
		kpcm_layout_destroy(session);
		mutex_unlock(&kpcm_lock);
		cpus_read_unlock();
	}
	session_free(session);
}

void kpcm_session_read_now(struct kpcm_session *session,
			   struct pcm_sample *sample)
{
	mutex_lock(&session->lock);
	*sample = (struct pcm_sample){
		.time_ns = ktime_get_ns(),
		.nr_values = session->info.nr_values,
	};
	if (session->thread)
		kpcm_thread_read(session, sample);
	else
		kpcm_fold_now(session, sample);
	mutex_unlock(&session->lock);
}

static void meet_stranger(struct kpcm_session *session, unsigned int cpu)
{
	const struct kpcm_cpu *stranger = kpcm_cpu(cpu);
	u64 now_ns = max(ktime_get_ns(), session->info.start_ns);
	u32 i;

	mutex_lock(&session->lock);
	session->outgrown = true;
	for (i = 0; i < session->nr_sums; i++) {
		const struct pcm_value_info *sum = &session->values[i];
		const struct pcm_event_info *event =
			&session->events[sum->event];

		if (stranger->leader[event->scope] != cpu ||
		    !kpcm_unit_has_cpu(kpcm_unit_find(event->event.unit),
				       cpu) ||
		    (sum->scope == PCM_SCOPE_SOCKET &&
		     sum->socket != stranger->info.socket))
			continue;
		session->strangers[i].count++;
		session->strangers[i].arrivals_ns += now_ns;
	}
	mutex_unlock(&session->lock);
}

/* A CPU is online for the first time. Samples have no room for its values. */
void kpcm_sessions_meet_stranger(unsigned int cpu)
{
	struct kpcm_session *session;

	lockdep_assert_held(&kpcm_lock);
	list_for_each_entry(session, &cpu_sessions, node)
		if (session->everywhere)
			meet_stranger(session, cpu);
}
