// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "request.h"
#include "topology.h"
#include "unit.h"

#define PRIVILEGE_LEVELS (PCM_EVENT_EXCLUDE_USER | PCM_EVENT_EXCLUDE_KERNEL)
#define WORLDS (PCM_EVENT_EXCLUDE_HOST | PCM_EVENT_EXCLUDE_GUEST)
#define EVENT_FLAGS (PRIVILEGE_LEVELS | WORLDS | PCM_EVENT_ONE_BOX)
#define THREAD_OPTIONS (PCM_SESSION_CHILDREN | PCM_SESSION_ON_EXEC)
#define SESSION_FLAGS \
	(PCM_SESSION_ON_DEMAND | PCM_SESSION_THREAD | THREAD_OPTIONS)
#define DETAILS (PCM_DETAIL_SOCKET | PCM_DETAIL_CPU | PCM_DETAIL_BOX)
#define MAX_EVENT_SIZE 1024

int kpcm_refuse(struct kpcm_why *why, int error, const char *format, ...)
{
	va_list args;

	if (!why)
		return error;
	va_start(args, format);
	vsnprintf(why->text, sizeof(why->text), format, args);
	va_end(args);
	return error;
}

/* What must hold before the arrays are so much as copied. */
int kpcm_request_check_sizes(struct kpcm_request *request, u32 event_size)
{
	struct kpcm_why *why = &request->why;

	if (!request->nr_events)
		return kpcm_refuse(why, -EINVAL, "a session needs an event");
	if (request->nr_events > PCM_MAX_EVENTS)
		return kpcm_refuse(why, -E2BIG,
				   "%u events are too many: the limit is %d",
				   request->nr_events, PCM_MAX_EVENTS);
	if (request->nr_cpus > PCM_MAX_CPUS)
		return kpcm_refuse(why, -E2BIG,
				   "%u CPUs are too many: the limit is %d",
				   request->nr_cpus, PCM_MAX_CPUS);
	if (event_size < sizeof(struct pcm_event) ||
	    event_size > MAX_EVENT_SIZE)
		return kpcm_refuse(
			why, -EINVAL,
			"the size of an event is %u, not sizeof(struct pcm_event)",
			event_size);
	return 0;
}

/* Takes events of the caller's size. The caller kvfree()s request->events. */
int kpcm_request_import_events(struct kpcm_request *request, const void *items,
			       u32 event_size)
{
	struct pcm_event *events;
	u32 i;

	events = kvcalloc(request->nr_events, sizeof(*events),
			  GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!events)
		return -ENOMEM;
	request->events = events;

	for (i = 0; i < request->nr_events; i++, items += event_size) {
		if (memchr_inv(items + sizeof(*events), 0,
			       event_size - sizeof(*events)))
			return kpcm_refuse(
				&request->why, -E2BIG,
				"event %u has fields that this module does not know; upgrade it",
				i);
		memcpy(&events[i], items, sizeof(*events));
	}
	return 0;
}

static int check_params(struct kpcm_request *request)
{
	const struct pcm_params *params = &request->params;
	struct kpcm_why *why = &request->why;

	if (params->flags & ~SESSION_FLAGS || params->detail & ~DETAILS ||
	    params->reserved)
		return kpcm_refuse(
			why, -EINVAL,
			"an unknown flag, level of detail or reserved field is set");
	if (params->engine > PCM_ENGINE_DIRECT)
		return kpcm_refuse(why, -EINVAL,
				   "engine %u is not auto, shared or direct",
				   params->engine);
	if (params->flags & PCM_SESSION_ON_DEMAND) {
		if (params->period_ns || params->batch_ns)
			return kpcm_refuse(
				why, -EINVAL,
				"a session on demand has no period and no batch");
	} else if (params->period_ns < PCM_MIN_PERIOD_NS ||
		   params->period_ns > PCM_MAX_PERIOD_NS) {
		return kpcm_refuse(
			why, -ERANGE,
			"a period of %llu ns is outside the limits, 50 us to 1 h",
			params->period_ns);
	}

	if (!(params->flags & PCM_SESSION_THREAD)) {
		if (params->flags & THREAD_OPTIONS)
			return kpcm_refuse(
				why, -EINVAL,
				"only a thread session follows children or waits for exec");
	} else if (!(params->flags & PCM_SESSION_ON_DEMAND) || params->detail ||
		   request->nr_cpus || params->engine == PCM_ENGINE_DIRECT) {
		return kpcm_refuse(
			why, -EINVAL,
			"a thread session is on demand, with no CPUs, no detail and not the direct engine");
	}
	return 0;
}

static bool is_name(const char name[PCM_NAME_SIZE])
{
	size_t length = 0;

	while (length < PCM_NAME_SIZE &&
	       (isascii(name[length]) && isgraph(name[length])))
		length++;
	return length && length < PCM_NAME_SIZE && !name[length];
}

/* Returns what is wrong with an event, or NULL. */
static const char *event_fault(const struct kpcm_request *request,
			       const struct pcm_event *event)
{
	const struct kpcm_unit *unit;

	if (!is_name(event->unit))
		return "the unit's name is empty, unterminated or not text";
	if (event->flags & ~EVENT_FLAGS)
		return "an unknown flag is set";
	if ((event->flags & PRIVILEGE_LEVELS) == PRIVILEGE_LEVELS ||
	    (event->flags & WORLDS) == WORLDS)
		return "it excludes everything";
	if (event->box && !(event->flags & PCM_EVENT_ONE_BOX))
		return "a box is named without PCM_EVENT_ONE_BOX";

	unit = kpcm_unit_find(event->unit);
	if (!unit || unit->spec.flags & KPCM_UNIT_CORE)
		return NULL;
	if (event->flags & (PRIVILEGE_LEVELS | WORLDS))
		return "only core events can exclude a mode";
	if (request->params.flags & PCM_SESSION_THREAD)
		return "a thread session counts only core events";
	return NULL;
}

static int check_event(struct kpcm_request *request, u32 index)
{
	const struct pcm_event *event = &request->events[index];
	const char *fault = event_fault(request, event);
	const struct kpcm_unit_spec *spec;
	const struct kpcm_unit *unit;

	if (fault)
		return kpcm_refuse(&request->why, -EINVAL, "event %u: %s",
				   index, fault);
	unit = kpcm_unit_find(event->unit);
	if (!unit)
		return 0;

	spec = &unit->spec;
	if (event->config & ~spec->config_mask)
		return kpcm_refuse(
			&request->why, -EINVAL,
			"event %#llx of unit %s sets bits outside the valid ones, %#llx",
			event->config, spec->name, spec->config_mask);
	if (event->config1 & ~spec->config1_mask)
		return kpcm_refuse(
			&request->why, -EINVAL,
			"filter %#llx of unit %s sets bits outside the valid ones, %#llx",
			event->config1, spec->name, spec->config1_mask);
	return 0;
}

/* Checks all that can be known without touching the hardware. */
int kpcm_request_check(struct kpcm_request *request)
{
	int err = check_params(request);
	u32 i;

	for (i = 0; i < request->nr_events && !err; i++)
		err = check_event(request, i);

	/* Bits of the mask are only ever set, so this needs no lock. */
	for (i = 0; i < request->nr_cpus && !err; i++)
		if (request->cpus[i] >= nr_cpu_ids ||
		    !cpumask_test_cpu(request->cpus[i], &kpcm_seen_cpus))
			err = kpcm_refuse(
				&request->why, -EINVAL,
				"there is no CPU %u: this machine has %*pbl",
				request->cpus[i],
				cpumask_pr_args(&kpcm_seen_cpus));
	return err;
}
