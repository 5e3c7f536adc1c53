/* SPDX-License-Identifier: GPL-2.0 */
/* The reading that nearly every tick takes, inline: a perf event that runs on. */
#ifndef KPCM_STEADY_H
#define KPCM_STEADY_H

#include <linux/perf_event.h>

#include "audit.h"
#include "counter.h"

/**
 * struct kpcm_shared - a counter of the shared engine
 * @steady_until_ns: before this, it needs no care while perf's stamp stands
 * @tstamp: that stamp, which perf renews at each change of the event's state
 * @waited_ns: the event's time not running, as of the last careful reading
 * @running_ns: and its time running
 * @audit: holds the event
 */
struct kpcm_shared {
	u64 steady_until_ns;
	u64 tstamp;
	u64 waited_ns;
	u64 running_ns;
	struct kpcm_audit audit;
};

void kpcm_shared_read(struct kpcm_counter *counter,
		      const struct kpcm_clock *clock);
void kpcm_shared_add(struct kpcm_counter *counter, u64 now_ns, bool active);

/* False if it has left the counter for its ->read(). */
static __always_inline bool kpcm_read_steady(struct kpcm_counter *counter,
					     u64 now_ns)
{
	const struct kpcm_shared *shared = counter->state;
	struct kpcm_tally *tally = &counter->tally;
	struct perf_event *event;
	u64 raw, count;

	if (counter->read != kpcm_shared_read)
		return false;
	event = shared->audit.event;
	if (unlikely(now_ns >= shared->steady_until_ns ||
		     READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE ||
		     READ_ONCE(event->tstamp) != shared->tstamp))
		return false;

	event->pmu->read(event);
	raw = local64_read(&event->count);
	count = raw - tally->last.raw;
	/* Plausible beyond doubt, and it has not just stopped. */
	if (likely((count - 1) >> (KPCM_EVENT_RATE_ORDER - KPCM_US_SHIFT) <
			   now_ns - tally->stamp_ns ||
		   !(count | tally->recent_count)))
		kpcm_tally_advance(tally, raw, count, now_ns);
	else
		kpcm_shared_add(counter, now_ns, true);
	return true;
}

#endif
