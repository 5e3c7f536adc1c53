/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a register's readings into a 64-bit total that never falls. */
#ifndef KPCM_TALLY_H
#define KPCM_TALLY_H

#include <linux/types.h>
#include <uapi/linux/pcm.h>

/* Counts a microsecond, as a power of two, that no programmed event reaches. */
#define KPCM_EVENT_RATE_ORDER 20
#define KPCM_ANY_RATE_ORDER 63
/* Near enough to a microsecond, without a division. */
#define KPCM_US_SHIFT 10
/* A register may be this much older or newer than its time stamp. */
#define KPCM_SLACK_US 2048

enum kpcm_tally_kind {
	KPCM_TALLY_COUNT,
	/* Rises in steps, and never truly stands still: energy. */
	KPCM_TALLY_STEPS,
	KPCM_TALLY_LEVEL,
};

/**
 * struct kpcm_reading - a counter's state as an engine finds it
 * @raw: the register
 * @enabled_ns: a clock that runs while the event is wanted
 * @running_ns: a clock that runs while it is counted
 */
struct kpcm_reading {
	u64 raw;
	u64 enabled_ns;
	u64 running_ns;
};

/**
 * struct kpcm_tally - the sum of a counter's readings
 * @value: since the first reading
 * @last: the reading that the next is compared with
 * @stamp_ns: up to when @value accounts; 0 before anything has happened
 * @mask: the register's bits
 * @max_gap_ns: readings further apart may hide a wrap
 * @recent_count: with @recent_ns, the rate that fills time spent waiting
 * @recent_ns: see @recent_count
 * @gap_status: if not 0, @last is void, for this reason
 * @rate_order: a faster rise than 2^order a microsecond is a reset
 * @kind: how the register behaves
 */
struct kpcm_tally {
	struct pcm_value value;
	struct kpcm_reading last;
	u64 stamp_ns;
	u64 mask;
	u64 max_gap_ns;
	u64 recent_count;
	u64 recent_ns;
	u32 gap_status;
	u32 rate_order;
	enum kpcm_tally_kind kind;
};

/* Accounts for time in which a counter was not read, for the given reason. */
static inline void kpcm_value_extend(struct pcm_value *value, u32 status,
				     u64 gap_ns)
{
	if (!(status & PCM_STATUS_LATE))
		value->time_ns += gap_ns;
	if (!(status & PCM_STATUS_OFFLINE))
		value->expected_ns += gap_ns;
	value->status = status;
}

/* All but the parts. */
static inline void kpcm_value_subtract(struct pcm_value *out,
				       const struct pcm_value *value,
				       const struct pcm_value *base)
{
	out->total = value->total - base->total;
	out->time_ns = value->time_ns - base->time_ns;
	out->covered_ns = value->covered_ns - base->covered_ns;
	out->expected_ns = value->expected_ns - base->expected_ns;
	out->status = value->status;
}

void kpcm_tally_init(struct kpcm_tally *tally);
void kpcm_tally_shape(struct kpcm_tally *tally, enum kpcm_tally_kind kind,
		      unsigned int width, unsigned int rate_order);
void kpcm_tally_skip(struct kpcm_tally *tally, u32 status, u64 now_ns);
void kpcm_tally_add(struct kpcm_tally *tally,
		    const struct kpcm_reading *reading, u64 now_ns);
void kpcm_tally_add_after_wait(struct kpcm_tally *tally, u64 raw, u64 waited_ns,
			       u64 now_ns);

static inline u64 kpcm_tally_widen(const struct kpcm_tally *tally, u64 raw)
{
	return (raw - tally->last.raw) & tally->mask;
}

/* False for a reset, and for a gap that could hide a wrap. */
static inline bool kpcm_tally_is_plausible(const struct kpcm_tally *tally,
					   u64 count, u64 now_ns)
{
	u64 elapsed_ns = now_ns - tally->stamp_ns;

	return elapsed_ns <= tally->max_gap_ns &&
	       count >> tally->rate_order <=
		       (elapsed_ns >> KPCM_US_SHIFT) + KPCM_SLACK_US;
}

/* Whether the next reading, if plausible, needs only kpcm_tally_advance(). */
static inline bool kpcm_tally_is_plain(const struct kpcm_tally *tally)
{
	return !(tally->value.status | tally->gap_status | tally->kind);
}

/* Adds a count that has run ever since the last reading, on CLOCK_MONOTONIC. */
static __always_inline void kpcm_tally_advance(struct kpcm_tally *tally,
					       u64 raw, u64 count, u64 now_ns)
{
	u64 elapsed_ns = now_ns - tally->stamp_ns;

	tally->value.total += count;
	tally->value.time_ns += elapsed_ns;
	tally->value.covered_ns += elapsed_ns;
	tally->value.expected_ns += elapsed_ns;
	tally->recent_count = count;
	tally->recent_ns = elapsed_ns;
	tally->stamp_ns = now_ns;
	tally->last.raw = raw;
	tally->last.enabled_ns = now_ns;
}

/* For an event that is wanted all the time, and never waits. */
static __always_inline void kpcm_tally_add_steady(struct kpcm_tally *tally,
						  u64 raw, u64 now_ns)
{
	u64 count = kpcm_tally_widen(tally, raw);

	if (likely(kpcm_tally_is_plain(tally) &&
		   kpcm_tally_is_plausible(tally, count, now_ns)))
		kpcm_tally_advance(tally, raw, count, now_ns);
	else
		kpcm_tally_add_after_wait(tally, raw, 0, now_ns);
}

#endif
