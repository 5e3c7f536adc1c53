// SPDX-License-Identifier: GPL-2.0
/* Sessions that follow a thread, on kernel counters bound to its task. */
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "counter.h"
#include "engine/shared.h"
#include "session.h"
#include "unit.h"

#define INSTRUCTIONS 0x00c0

/*
 * On a hybrid processor an event waits while the task is on the other kind of
 * CPU, which is no time missed. @presence is pinned, so it runs exactly while
 * the task is on the right kind.
 */
struct thread_counter {
	struct perf_event *event;
	struct perf_event *presence;
	s64 waited_ns;
	struct kpcm_tally tally;
};

struct kpcm_thread {
	struct list_head node;
	struct pid *pid;
	unsigned int nr_events;
	struct perf_event *presence[2];
	unsigned int nr_counters;
	struct thread_counter counters[];
};

static DEFINE_MUTEX(threads_lock);
static LIST_HEAD(threads);

/* Every context switch walks all of a task's events with interrupts off. */
static int enlist(struct kpcm_thread *thread, struct kpcm_why *why)
{
	unsigned int nr_events = 0;
	struct kpcm_thread *other;

	mutex_lock(&threads_lock);
	list_add(&thread->node, &threads);
	list_for_each_entry(other, &threads, node)
		if (other->pid == thread->pid)
			nr_events += other->nr_events;
	mutex_unlock(&threads_lock);

	if (nr_events > KPCM_MAX_BOX_COUNTERS)
		return kpcm_refuse(why, -EDQUOT,
				   "the limit is %d events on one thread",
				   KPCM_MAX_BOX_COUNTERS);
	return 0;
}

static struct perf_event *follow(const struct kpcm_unit *unit,
				 const struct kpcm_code *code, bool pinned,
				 struct kpcm_request *request)
{
	bool on_exec = request->params.flags & PCM_SESSION_ON_EXEC;
	struct perf_event_attr attr = {
		.pinned = pinned,
		.inherit = !!(request->params.flags & PCM_SESSION_CHILDREN),
		.disabled = on_exec,
		.enable_on_exec = on_exec,
	};

	return kpcm_perf_create(unit, code, &attr, -1, &request->why);
}

static struct perf_event *get_presence(struct kpcm_thread *thread,
				       const struct kpcm_unit *unit,
				       struct kpcm_request *request)
{
	static const struct kpcm_code code = {
		.config = INSTRUCTIONS,
		.flags = PCM_EVENT_EXCLUDE_KERNEL,
	};
	bool efficiency = unit->spec.flags & KPCM_UNIT_EFFICIENCY;
	struct perf_event *event = thread->presence[efficiency];

	if (event || !(efficiency || unit->spec.flags & KPCM_UNIT_PERFORMANCE))
		return event;
	event = follow(unit, &code, true, request);
	if (!IS_ERR(event))
		thread->presence[efficiency] = event;
	return event;
}

static int add_counter(struct kpcm_thread *thread, struct pcm_event_info *info,
		       struct kpcm_request *request)
{
	struct thread_counter *counter = &thread->counters[thread->nr_counters];
	const struct kpcm_unit *unit = kpcm_unit_find(info->event.unit);
	struct kpcm_code code = {
		.config = info->event.config,
		.config1 = info->event.config1,
		.flags = info->event.flags & ~PCM_EVENT_ONE_BOX,
	};

	if (!unit || info->event.box)
		return -ENODEV;
	info->engine = PCM_ENGINE_SHARED;
	info->scope = PCM_SCOPE_CPU;
	if (unit->spec.counts && !unit->spec.counts(&unit->spec, code.config))
		return -EOPNOTSUPP;
	if (!(request->rights & PCM_INFO_PERFMON) &&
	    !(code.flags & PCM_EVENT_EXCLUDE_KERNEL)) {
		if (code.flags & PCM_EVENT_EXCLUDE_USER)
			return kpcm_refuse(
				&request->why, -EPERM,
				"counting a thread in kernel mode needs CAP_PERFMON");
		code.flags |= PCM_EVENT_EXCLUDE_KERNEL;
		info->traits |= PCM_TRAIT_USER_ONLY;
	}

	counter->presence = get_presence(thread, unit, request);
	if (IS_ERR(counter->presence))
		return PTR_ERR(counter->presence);
	counter->event = follow(unit, &code, false, request);
	if (IS_ERR(counter->event))
		return PTR_ERR(counter->event);
	info->traits |= kpcm_perf_traits(counter->event, &code);
	kpcm_tally_init(&counter->tally);
	thread->nr_counters++;
	return 0;
}

static int add_counters(struct kpcm_session *session,
			struct kpcm_request *request)
{
	u32 i;

	for (i = 0; i < request->nr_events; i++) {
		int err = fatal_signal_pending(current) ?
				  -EINTR :
				  add_counter(session->thread,
					      &session->events[i], request);

		if (err && !kpcm_is_lack(err))
			return err;
		session->events[i].error = -err;
		if (!err)
			session->values[session->info.nr_values++].event = i;
	}
	return session->info.nr_values ?
		       0 :
		       kpcm_layout_refuse_all(session, &request->why);
}

static u64 present_ns(const struct thread_counter *counter)
{
	u64 enabled_ns, running_ns = 0;

	if (counter->presence)
		perf_event_read_value(counter->presence, &enabled_ns,
				      &running_ns);
	return running_ns;
}

/*
 * The task runs on between the two reads. With the presence read last at the
 * start and first ever after, that time cannot pass for waiting.
 */
static void read_counter(struct thread_counter *counter, u64 now_ns, bool first)
{
	u64 before_ns = first ? 0 : present_ns(counter);
	struct kpcm_reading reading;

	reading.raw = perf_event_read_value(counter->event, &reading.enabled_ns,
					    &reading.running_ns);
	if (counter->presence) {
		counter->waited_ns =
			max_t(s64, counter->waited_ns,
			      (first ? present_ns(counter) : before_ns) -
				      reading.running_ns);
		reading.enabled_ns = reading.running_ns + counter->waited_ns;
	}
	kpcm_tally_add(&counter->tally, &reading, now_ns);
}

static void read_counters(struct kpcm_thread *thread, u64 now_ns, bool first)
{
	unsigned int i;

	for (i = 0; i < thread->nr_counters; i++)
		read_counter(&thread->counters[i], now_ns, first);
}

void kpcm_thread_read(struct kpcm_session *session, struct pcm_sample *sample)
{
	struct pcm_value *values = kpcm_sample_values(sample);
	struct kpcm_thread *thread = session->thread;
	unsigned int i;

	read_counters(thread, sample->time_ns, false);
	for (i = 0; i < thread->nr_counters; i++) {
		values[i] = thread->counters[i].tally.value;
		values[i].parts = 1;
	}
}

int kpcm_thread_start(struct kpcm_session *session,
		      struct kpcm_request *request)
{
	const size_t event_bytes =
		sizeof(struct thread_counter) + sizeof(struct perf_event) +
		sizeof(struct pcm_event_info) + sizeof(struct pcm_value_info);
	struct kpcm_thread *thread;
	int err;

	err = kpcm_quota_charge(&session->charge, request->user, true,
				sizeof(*session) +
					request->nr_events * event_bytes,
				&request->why);
	if (err)
		return err;
	session->values = kvcalloc(request->nr_events, sizeof(*session->values),
				   GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!session->values)
		return -ENOMEM;
	thread = kvzalloc(struct_size(thread, counters, request->nr_events),
			  GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!thread)
		return -ENOMEM;
	thread->pid = get_task_pid(current, PIDTYPE_PID);
	thread->nr_events = request->nr_events;
	session->thread = thread;

	err = enlist(thread, &request->why) ?: add_counters(session, request);
	if (err) {
		kpcm_thread_end(thread);
		return err;
	}
	session->info.start_ns = ktime_get_ns();
	read_counters(thread, session->info.start_ns, true);
	return 0;
}

void kpcm_thread_end(struct kpcm_thread *thread)
{
	unsigned int i;

	for (i = 0; i < thread->nr_counters; i++)
		perf_event_release_kernel(thread->counters[i].event);
	for (i = 0; i < ARRAY_SIZE(thread->presence); i++)
		if (thread->presence[i])
			perf_event_release_kernel(thread->presence[i]);
	mutex_lock(&threads_lock);
	list_del(&thread->node);
	mutex_unlock(&threads_lock);
	put_pid(thread->pid);
	kvfree(thread);
}
