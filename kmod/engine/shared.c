// SPDX-License-Identifier: GPL-2.0
/* The shared engine: perf programs the registers, and our timer reads them. */
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "audit.h"
#include "compat.h"
#include "counter.h"
#include "cpu/processor.h"
#include "shared.h"
#include "site.h"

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
	if (!attr->type)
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

/*
 * What perf_event_read_local() does, which is not exported. This is the only
 * place that knows perf's private fields. With interrupts off, an event on this
 * CPU cannot change state.
 */
static void shared_read(struct kpcm_counter *counter,
			const struct kpcm_clock *clock)
{
	struct kpcm_audit *audit = counter->state;
	struct perf_event *event = audit->event;
	enum perf_event_state state = READ_ONCE(event->state);
	struct kpcm_reading reading;
	u64 since_ns;

	if (unlikely(state < PERF_EVENT_STATE_INACTIVE ||
		     event->cpu != smp_processor_id() ||
		     (clock->now_ns >= audit->due_ns &&
		      state == PERF_EVENT_STATE_ACTIVE &&
		      !kpcm_audit_passes(audit, clock->now_ns)))) {
		kpcm_tally_skip(&counter->tally, PCM_STATUS_LOST,
				clock->now_ns);
		return;
	}
	if (likely(state == PERF_EVENT_STATE_ACTIVE))
		event->pmu->read(event);

	since_ns = clock->local_ns + kpcm_perf_time_offset(event->ctx) -
		   event->tstamp;
	reading.enabled_ns = event->total_time_enabled + since_ns;
	reading.running_ns = event->total_time_running;
	if (likely(state == PERF_EVENT_STATE_ACTIVE))
		reading.running_ns += since_ns;
	reading.raw = local64_read(&event->count);
	if (unlikely(counter->tally.kind == KPCM_TALLY_STEPS))
		reading.raw >>= ENERGY_SHIFT;
	kpcm_tally_add(&counter->tally, &reading, clock->now_ns);
}

static int shared_open(struct kpcm_counter *counter, struct kpcm_why *why)
{
	const struct kpcm_site *site = counter->site;
	bool energy = site->unit->spec.flags & KPCM_UNIT_ENERGY;
	struct perf_event_attr attr = {};
	struct kpcm_audit *audit;
	struct perf_event *event;

	event = kpcm_perf_create(site->unit, &counter->code, &attr, site->cpu,
				 why);
	if (IS_ERR(event))
		return PTR_ERR(event);
	audit = kzalloc(sizeof(*audit), GFP_KERNEL_ACCOUNT);
	if (!audit) {
		perf_event_release_kernel(event);
		return -ENOMEM;
	}
	audit->event = event;
	kpcm_audit_start(audit, counter);
	counter->state = audit;
	counter->traits = kpcm_perf_traits(event, &counter->code);
	counter->scale_div = energy ? ENERGY_PER_JOULE : 1;
	/* perf has widened the count, but would take a reset for a wrap. */
	kpcm_tally_shape(&counter->tally,
			 energy ? KPCM_TALLY_STEPS : KPCM_TALLY_COUNT, 64,
			 KPCM_EVENT_RATE_ORDER);
	return 0;
}

static void shared_close(struct kpcm_counter *counter)
{
	struct kpcm_audit *audit = counter->state;

	kpcm_audit_stop(audit);
	perf_event_release_kernel(audit->event);
	kfree(audit);
}

const struct kpcm_engine kpcm_shared_engine = {
	.id = PCM_ENGINE_SHARED,
	.name = "shared",
	.nr_boxes = shared_nr_boxes,
	.reader = shared_reader,
	.open = shared_open,
	.close = shared_close,
	.read = shared_read,
};
