// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/limits.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/time64.h>

#include "tally.h"

/* Shorter runs give too poor a rate to scale from alone. */
#define MIN_RECENT_NS NSEC_PER_MSEC
/* An energy register that stands still for this long is not wired up. */
#define MAX_STEP_NS (90 * NSEC_PER_MSEC)
#define RATIO_SHIFT 20

void kpcm_tally_init(struct kpcm_tally *tally)
{
	*tally = (struct kpcm_tally){ .gap_status = PCM_STATUS_LOST };
	kpcm_tally_shape(tally, KPCM_TALLY_COUNT, 64, KPCM_ANY_RATE_ORDER);
}

void kpcm_tally_shape(struct kpcm_tally *tally, enum kpcm_tally_kind kind,
		      unsigned int width, unsigned int rate_order)
{
	tally->kind = kind;
	tally->mask = GENMASK_ULL(width - 1, 0);
	tally->rate_order = rate_order;
	tally->max_gap_ns = U64_MAX;
	if (width < 64)
		tally->max_gap_ns = tally->mask >> rate_order << KPCM_US_SHIFT;
}

/* The time since the last call was not counted, and what follows is not yet. */
void kpcm_tally_skip(struct kpcm_tally *tally, u32 status, u64 now_ns)
{
	u64 gap_ns = tally->stamp_ns ? now_ns - tally->stamp_ns : 0;

	kpcm_value_extend(&tally->value, status, gap_ns);
	tally->stamp_ns = now_ns;
	tally->gap_status = status;
}

static void rebase(struct kpcm_tally *tally, const struct kpcm_reading *reading,
		   u32 status, u64 now_ns)
{
	kpcm_tally_skip(tally, tally->stamp_ns ? status : 0, now_ns);
	tally->gap_status = 0;
	tally->last = *reading;
	if (tally->kind == KPCM_TALLY_LEVEL)
		tally->value.total = reading->raw;
}

/*
 * Between steps the value keeps its time, so that the next step is divided by
 * the time that it took, and a short span is missing rather than zero.
 */
static void await_step(struct kpcm_tally *tally,
		       const struct kpcm_reading *reading, u64 now_ns)
{
	tally->value.expected_ns +=
		reading->enabled_ns - tally->last.enabled_ns;
	tally->last.enabled_ns = reading->enabled_ns;
	if (now_ns - tally->stamp_ns < MAX_STEP_NS)
		return;
	tally->value.time_ns += now_ns - tally->stamp_ns;
	tally->value.status = PCM_STATUS_UNSUPPORTED;
	tally->stamp_ns = now_ns;
	tally->last = *reading;
}

static void note_rate(struct kpcm_tally *tally, u64 count, u64 running_ns)
{
	if (running_ns >= MIN_RECENT_NS) {
		tally->recent_count = count;
		tally->recent_ns = running_ns;
		return;
	}
	if (tally->recent_ns >= MIN_RECENT_NS) {
		tally->recent_count /= 2;
		tally->recent_ns /= 2;
	}
	tally->recent_count += count;
	tally->recent_ns += running_ns;
}

/*
 * What was missed while waiting for a counter. Another session's short period
 * cuts time into spans in which the event never runs, so this cannot rely on
 * the span alone. mul_u64_u64_div_u64() would trap on overflow.
 */
static u64 estimate(const struct kpcm_tally *tally, u64 waited_ns)
{
	u64 recent_ns = tally->recent_ns, ratio;

	while (waited_ns >> (64 - RATIO_SHIFT)) {
		waited_ns /= 2;
		recent_ns /= 2;
	}
	if (!recent_ns)
		return 0;
	ratio = div64_u64(waited_ns << RATIO_SHIFT, recent_ns);
	return (mul_u64_u64_shr(tally->recent_count, ratio, RATIO_SHIFT - 1) +
		1) /
	       2;
}

static void add_scaled(struct kpcm_tally *tally, u64 count, u64 enabled_ns,
		       u64 running_ns)
{
	tally->value.status = 0;
	if (running_ns)
		note_rate(tally, count, running_ns);
	if (running_ns < enabled_ns) {
		count += estimate(tally, enabled_ns - running_ns);
		tally->value.status = PCM_STATUS_TIME_SHARED;
	}
	tally->value.total += count;
}

/* Widens the rise since the last reading, scales it and adds it. */
void kpcm_tally_add(struct kpcm_tally *tally,
		    const struct kpcm_reading *reading, u64 now_ns)
{
	u64 enabled_ns = reading->enabled_ns - tally->last.enabled_ns;
	u64 running_ns = reading->running_ns - tally->last.running_ns;
	u64 count = kpcm_tally_widen(tally, reading->raw);

	if (tally->gap_status || (s64)(enabled_ns | running_ns) < 0 ||
	    !kpcm_tally_is_plausible(tally, count, now_ns)) {
		rebase(tally, reading, tally->gap_status ?: PCM_STATUS_LOST,
		       now_ns);
		return;
	}
	if (tally->kind == KPCM_TALLY_STEPS && !count) {
		await_step(tally, reading, now_ns);
		return;
	}
	add_scaled(tally, count, enabled_ns, running_ns);
	if (tally->kind == KPCM_TALLY_LEVEL)
		tally->value.total = reading->raw;
	tally->value.time_ns += now_ns - tally->stamp_ns;
	tally->value.covered_ns += running_ns;
	tally->value.expected_ns += enabled_ns;
	tally->stamp_ns = now_ns;
	tally->last = *reading;
}

/* For an event that is wanted all the time, and has waited for some of it. */
void kpcm_tally_add_after_wait(struct kpcm_tally *tally, u64 raw, u64 waited_ns,
			       u64 now_ns)
{
	u64 elapsed_ns = now_ns - tally->stamp_ns;
	const struct kpcm_reading reading = {
		.raw = raw,
		.enabled_ns = now_ns,
		.running_ns = tally->last.running_ns + elapsed_ns -
			      min(waited_ns, elapsed_ns),
	};

	kpcm_tally_add(tally, &reading, now_ns);
}
