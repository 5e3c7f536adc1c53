// SPDX-License-Identifier: GPL-2.0
/* The shared engine: perf programs the registers, and our timer reads them. */
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "audit.h"
#include "compat.h"
#include "counter.h"
#include "cpu/processor.h"
#include "shared.h"
#include "site.h"
#include "steady.h"
#include "turns.h"

/* perf counts energy in 2^-32 J, which is finer than a scale can say. */
#define ENERGY_SHIFT 8
#define ENERGY_PER_JOULE BIT(32 - ENERGY_SHIFT)

static int explain(const struct kpcm_unit *unit, const struct kpcm_code *code,
		   int err, struct kpcm_why *why)
{
	bool core = unit->spec.flags & KPCM_UNIT_CORE;

	switch (err) {
	case -EINVAL:
	case -ENOENT:
		/* An uncore code within its mask fails only for want of a box. */
		return core ? -EOPNOTSUPP : -ENODEV;
	case -ENXIO:
		return -EOPNOTSUPP;
	case -EBUSY:
		return kpcm_refuse(
			why, err,
			"perf cannot have the counters of unit %s: the direct engine or another driver has reserved them; end that first",
			unit->spec.name);
	case -EACCES:
		return kpcm_refuse(why, -EPERM,
				   "event %#llx of unit %s needs CAP_PERFMON",
				   code->config, unit->spec.name);
	}
	return err;
}

/*
 * perf asks whether the caller may count a CPU, even for a kernel counter.
 * Having opened /dev/pcm has answered that.
 */
static struct perf_event *create(struct perf_event_attr *attr, int cpu)
{
	struct perf_event *event;
	const struct cred *caller;

	if (cpu < 0)
		return perf_event_create_kernel_counter(attr, -1, current, NULL,
							NULL);
	caller = override_creds(kpcm_kernel_cred);
	event = perf_event_create_kernel_counter(attr, cpu, NULL, NULL, NULL);
	revert_creds(caller);
	return event;
}

/* Completes @attr and creates the event: on a CPU, or with -1 on this task. */
struct perf_event *kpcm_perf_create(const struct kpcm_unit *unit,
				    const struct kpcm_code *code,
				    struct perf_event_attr *attr, int cpu,
				    struct kpcm_why *why)
{
	struct perf_event *event;
	int err = 0;

	attr->type = READ_ONCE(unit->pmu_types[code->box]);
	if (!attr->type ||
	    (unit->spec.is_spare && unit->spec.is_spare(code->box)))
		return ERR_PTR(-ENODEV);
	attr->size = sizeof(*attr);
	attr->config = code->config;
	attr->config1 = code->config1;
	attr->exclude_user = !!(code->flags & PCM_EVENT_EXCLUDE_USER);
	attr->exclude_kernel = !!(code->flags & PCM_EVENT_EXCLUDE_KERNEL);
	attr->exclude_hv = attr->exclude_kernel;
	attr->exclude_host = !!(code->flags & PCM_EVENT_EXCLUDE_HOST);
	attr->exclude_guest = !!(code->flags & PCM_EVENT_EXCLUDE_GUEST);

	event = create(attr, cpu);
	/* A guest that owns the PMU while it runs cannot be counted. */
	if ((event == ERR_PTR(-EBUSY) || event == ERR_PTR(-EOPNOTSUPP)) &&
	    unit->spec.flags & KPCM_UNIT_CORE && !attr->exclude_host &&
	    !attr->exclude_guest) {
		attr->exclude_guest = 1;
		event = create(attr, cpu);
	}
	if (IS_ERR(event))
		return ERR_PTR(explain(unit, code, PTR_ERR(event), why));

	/* A type's number passes to another PMU when its driver unloads. */
	if (kpcm_pmu_box(unit, event->pmu->name) != code->box)
		err = -ENODEV;
	else if (!kpcm_processor_counts(&unit->spec, event))
		err = -EOPNOTSUPP;
	if (!err)
		return event;
	perf_event_release_kernel(event);
	return ERR_PTR(err);
}

u32 kpcm_perf_traits(const struct perf_event *event,
		     const struct kpcm_code *code)
{
	if (code->flags & PCM_EVENT_EXCLUDE_GUEST)
		return 0;
	return event->attr.exclude_guest ? PCM_TRAIT_HOST_ONLY : 0;
}

static unsigned int shared_nr_boxes(const struct kpcm_unit *unit)
{
	unsigned int count =
		unit->spec.scope < PCM_SCOPE_CORE ? KPCM_MAX_BOXES : 1;

	while (count && !READ_ONCE(unit->pmu_types[count - 1]))
		count--;
	return count;
}

/* perf moves an uncore event to the CPU of its choice. One event tells which. */
static int shared_reader(const struct kpcm_unit *unit, int cpu)
{
	struct kpcm_code code = { .config = unit->spec.defaults[0] };
	unsigned int nr_boxes = shared_nr_boxes(unit);

	if (unit->spec.flags & KPCM_UNIT_CORE)
		return cpu;
	if (!code.config)
		code.config = unit->spec.any_code;
	for (; code.box < nr_boxes; code.box++) {
		struct perf_event_attr attr = { .disabled = 1 };
		struct perf_event *event =
			kpcm_perf_create(unit, &code, &attr, cpu, NULL);

		if (event == ERR_PTR(-ENOMEM))
			return -ENOMEM;
		if (IS_ERR(event))
			continue;
		cpu = event->cpu;
		perf_event_release_kernel(event);
		break;
	}
	return cpu;
}

/* How long the event has waited, for a counter or its turn, since the last call. */
static u64 time_waited(struct kpcm_shared *shared, bool active)
{
	const struct perf_event *event = shared->audit.event;
	u64 running_ns = event->total_time_running;
	u64 perf_ns = event->tstamp;
	bool ran = active || running_ns != shared->running_ns;
	s64 rise_ns;

	if (!active)
		perf_ns = local_clock() + kpcm_perf_time_offset(event->ctx);
	rise_ns = perf_ns - running_ns - shared->waited_ns;
	shared->waited_ns = perf_ns - running_ns;
	shared->running_ns = running_ns;
	shared->tstamp = event->tstamp;
	/* Exactly, since perf's clock is not ours. */
	return ran ? max_t(s64, rise_ns, 0) : U64_MAX;
}

/* A program that takes a counter zeroes it first, or stops it. */
static bool is_suspect(const struct kpcm_tally *tally, u64 raw, u64 now_ns)
{
	u64 count = kpcm_tally_widen(tally, raw);

	return count ? !kpcm_tally_is_plausible(tally, count, now_ns) :
		       tally->recent_count;
}

/* Adds the count that perf has. An active event has just been read. */
void kpcm_shared_add(struct kpcm_counter *counter, u64 now_ns, bool active)
{
	struct kpcm_shared *shared = counter->state;
	struct kpcm_audit *audit = &shared->audit;
	struct kpcm_tally *tally = &counter->tally;
	u64 raw = local64_read(&audit->event->count), waited_ns;

	shared->steady_until_ns = 0;
	if (tally->kind == KPCM_TALLY_STEPS)
		raw >>= ENERGY_SHIFT;
	if (active &&
	    (now_ns >= audit->due_ns ||
	     (audit->spec && is_suspect(tally, raw, now_ns))) &&
	    !kpcm_audit_passes(audit, now_ns)) {
		audit->due_ns = 0;
		kpcm_tally_skip(tally, PCM_STATUS_LOST, now_ns);
		return;
	}
	waited_ns = time_waited(shared, active);
	if (waited_ns)
		kpcm_tally_add_after_wait(tally, raw, waited_ns, now_ns);
	else
		kpcm_tally_add_steady(tally, raw, now_ns);
	if (active && kpcm_tally_is_plain(tally))
		shared->steady_until_ns = audit->due_ns;
}

/*
 * What perf_event_read_local() does, which is not exported. With interrupts
 * off, an event on this CPU cannot change state.
 */
void kpcm_shared_read(struct kpcm_counter *counter,
		      const struct kpcm_clock *clock)
{
	struct kpcm_shared *shared = counter->state;
	struct perf_event *event = shared->audit.event;
	enum perf_event_state state = READ_ONCE(event->state);

	if (unlikely(state < PERF_EVENT_STATE_OFF ||
		     event->cpu != smp_processor_id())) {
		shared->steady_until_ns = 0;
		kpcm_tally_skip(&counter->tally, PCM_STATUS_LOST,
				clock->now_ns);
		return;
	}
	if (state == PERF_EVENT_STATE_ACTIVE)
		event->pmu->read(event);
	kpcm_shared_add(counter, clock->now_ns,
			state == PERF_EVENT_STATE_ACTIVE);
}

static int shared_open(struct kpcm_counter *counter, struct kpcm_why *why)
{
	const struct kpcm_site *site = counter->site;
	bool energy = site->unit->spec.flags & KPCM_UNIT_ENERGY;
	struct perf_event_attr attr = {};
	struct kpcm_shared *shared;
	struct perf_event *event;

	event = kpcm_perf_create(site->unit, &counter->code, &attr, site->cpu,
				 why);
	if (IS_ERR(event))
		return PTR_ERR(event);
	shared = kzalloc(sizeof(*shared), GFP_KERNEL_ACCOUNT);
	if (!shared) {
		perf_event_release_kernel(event);
		return -ENOMEM;
	}
	shared->audit.event = event;
	kpcm_audit_start(&shared->audit, counter);
	counter->state = shared;
	counter->traits = kpcm_perf_traits(event, &counter->code);
	counter->scale_div = energy ? ENERGY_PER_JOULE : 1;
	/* perf has widened the count, but would take a reset for a wrap. */
	kpcm_tally_shape(&counter->tally,
			 energy ? KPCM_TALLY_STEPS : KPCM_TALLY_COUNT, 64,
			 KPCM_EVENT_RATE_ORDER);
	return 0;
}

void kpcm_shared_switch(struct kpcm_counter *counter, bool on)
{
	struct kpcm_shared *shared = counter->state;
	struct perf_event *event = shared->audit.event;

	if (on == (READ_ONCE(event->state) > PERF_EVENT_STATE_OFF))
		return;
	if (on)
		perf_event_enable(event);
	else
		perf_event_disable(event);
}

static void shared_close(struct kpcm_counter *counter)
{
	struct kpcm_shared *shared = counter->state;

	kpcm_audit_stop(&shared->audit);
	perf_event_release_kernel(shared->audit.event);
	kfree(shared);
}

const struct kpcm_engine kpcm_shared_engine = {
	.id = PCM_ENGINE_SHARED,
	.name = "shared",
	.nr_boxes = shared_nr_boxes,
	.reader = shared_reader,
	.open = shared_open,
	.close = shared_close,
	.pause = kpcm_turns_pause,
	.review = kpcm_turns_review,
	.read = kpcm_shared_read,
};
