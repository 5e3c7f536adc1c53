// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns two readings into a row's values. This is the hot path. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "monitor.h"

/* A real energy register moves within this time. */
#define STUCK_NS (20 * KP_NS_PER_MS)
/* Less than this, with no status to explain it, is not the clocks' jitter. */
#define FULL_COVERAGE 0.9995F

struct span {
	const struct kp_frame *before;
	const struct kp_frame *after;
	double ns;
	bool latest; /* so coarse counters may hold their rate */
};

struct kpcm_snapshot {
	struct kp_frame frame;
	size_t counts[KP_NR_FEEDS]; /* of each feed's values */
	struct pcm_value values[];
};

const char *kpcm_status_name(enum kpcm_status status)
{
	static const char *const names[] = {
		[KPCM_OK] = "ok",
		[KPCM_TIME_SHARED] = "time-shared",
		[KPCM_LATE] = "late",
		[KPCM_OFFLINE] = "offline",
		[KPCM_EXCLUDED] = "excluded",
		[KPCM_LOST] = "lost",
		[KPCM_UNSUPPORTED] = "unsupported",
		[KPCM_ABSENT] = "absent",
		[KPCM_OTHER_SCOPE] = "other-scope",
		[KPCM_UNDEFINED] = "undefined",
		[KPCM_TOO_SHORT] = "too-short",
	};

	return status < ARRAY_SIZE(names) ? names[status] : "unknown";
}

static enum kpcm_status worst(unsigned int status, enum kpcm_status otherwise)
{
	if (status & PCM_STATUS_LOST)
		return KPCM_LOST;
	if (status & PCM_STATUS_UNSUPPORTED)
		return KPCM_UNSUPPORTED;
	if (status & PCM_STATUS_EXCLUDED)
		return KPCM_EXCLUDED;
	if (status & PCM_STATUS_OFFLINE)
		return KPCM_OFFLINE;
	if (status & PCM_STATUS_TIME_SHARED)
		return KPCM_TIME_SHARED;
	return status & PCM_STATUS_LATE ? KPCM_LATE : otherwise;
}

static inline void add_change(struct pcm_value *sum,
			      const struct pcm_value *before,
			      const struct pcm_value *after)
{
	sum->total += after->total - before->total;
	sum->time_ns += after->time_ns - before->time_ns;
	sum->covered_ns += after->covered_ns - before->covered_ns;
	sum->expected_ns += after->expected_ns - before->expected_ns;
	sum->status |= after->status;
	sum->parts += after->parts;
}

static inline double amount(const struct kp_cell *cell, const struct span *span,
			    const struct pcm_value *change)
{
	double count = (double)change->total * cell->scale;

	if (cell->mode == KP_EXACT || (cell->traits & KP_TRAIT_TASK))
		return count;
	if (cell->mode == KP_ALIGNED)
		return count * span->ns * change->parts /
		       (double)(int64_t)change->time_ns;
	return count * span->ns /
	       (double)(int64_t)(change->status & PCM_STATUS_TIME_SHARED ?
					 change->expected_ns :
					 change->covered_ns);
}

static void set_coverage(const struct span *span,
			 const struct pcm_value *change,
			 unsigned int old_status, struct kpcm_value *out)
{
	unsigned int status = (change->status | old_status) &
			      ~PCM_STATUS_OFFLINE;
	double share = (double)change->covered_ns / (double)change->expected_ns;

	if (change->status & PCM_STATUS_LATE)
		share = fmin(share, (double)change->time_ns /
					    (span->ns * change->parts));
	out->coverage = (float)share;
	out->status = worst(status, KPCM_LOST);
	if (out->coverage >= (status ? 1 : FULL_COVERAGE)) {
		out->coverage = 1;
		out->status = KPCM_OK;
	}
}

static void load_uncounted(const struct kp_cell *cell, const struct span *span,
			   const struct pcm_value *change,
			   unsigned int old_status, struct kpcm_value *out)
{
	bool unread = !change->time_ns && (cell->traits & PCM_TRAIT_COARSE);

	if (!change->parts) {
		*out = cell->otherwise;
	} else if ((cell->traits & KP_TRAIT_TASK) && !change->expected_ns) {
		*out = (struct kpcm_value){ 0, 1, KPCM_OK };
	} else if (unread && span->latest && (cell->traits & PCM_TRAIT_LEVEL)) {
		*out = cell->held;
	} else if (unread && span->latest && cell->mode != KP_EXACT) {
		*out = cell->held;
		out->value *= span->ns;
	} else {
		enum kpcm_status status =
			worst(change->status ?: old_status, KPCM_LATE);

		*out = (struct kpcm_value){ NAN, 0, status };
	}
}

/* Whatever is not a plain count, taken all the time. */
__attribute__((noinline)) static void
load_special(const struct kpcm_monitor *monitor, struct kp_cell *cell,
	     const struct span *span, struct pcm_value change,
	     struct kpcm_value *out)
{
	size_t feed = cell->feed, index = cell->term.index;
	const struct pcm_value *origin = &monitor->origin.values[feed][index];
	const struct pcm_value *before = &span->before->values[feed][index];
	const struct pcm_value *after = &span->after->values[feed][index];
	bool level = cell->traits & PCM_TRAIT_LEVEL;

	if ((int64_t)change.covered_ns <= 0 ||
	    ((int64_t)change.time_ns <= 0 && !(cell->traits & KP_TRAIT_TASK))) {
		load_uncounted(cell, span, &change, before->status, out);
	} else if ((cell->traits & KP_TRAIT_NEVER_ZERO) && !change.total &&
		   after->total == origin->total) {
		bool stuck = after->time_ns - origin->time_ns >
			     STUCK_NS * after->parts;

		*out = (struct kpcm_value){ NAN, 0,
					    stuck ? KPCM_UNSUPPORTED :
						    KPCM_LATE };
	} else {
		out->value =
			level ? (double)(int64_t)after->total * cell->scale :
				amount(cell, span, &change);
		set_coverage(span, &change, before->status, out);
	}
	if ((cell->traits & PCM_TRAIT_COARSE) && span->latest &&
	    change.time_ns) {
		cell->held = *out;
		cell->held.value /= level ? 1 : span->ns;
	}
}

static inline void load(const struct kpcm_monitor *monitor,
			struct kp_cell *cell, const struct span *span,
			struct kpcm_value *out)
{
	const struct pcm_value *before = span->before->values[cell->feed];
	const struct pcm_value *after = span->after->values[cell->feed];
	struct kp_term term = cell->term;
	struct pcm_value change = {};

	if (!cell->bound) {
		*out = cell->mode == KP_TIME ?
			       (struct kpcm_value){ span->ns / 1e9, 1,
						    KPCM_OK } :
			       cell->otherwise;
		return;
	}
	add_change(&change, &before[term.index], &after[term.index]);
	while (term.next) {
		term = monitor->terms[term.next - 1];
		add_change(&change, &before[term.index], &after[term.index]);
	}
	if (change.status || !change.total || (int64_t)change.time_ns <= 0 ||
	    change.covered_ns != change.expected_ns || !change.covered_ns ||
	    (cell->traits & (PCM_TRAIT_LEVEL | PCM_TRAIT_COARSE)))
		load_special(monitor, cell, span, change, out);
	else
		*out = (struct kpcm_value){ amount(cell, span, &change), 1,
					    KPCM_OK };
}

static void evaluate(struct kpcm_monitor *monitor, struct span span, size_t row,
		     struct kpcm_value *values)
{
	const struct kp_column *column = monitor->columns;
	size_t nr_inputs = monitor->nr_inputs;
	struct kpcm_value *loaded = monitor->loaded;
	struct kp_cell *cells;

	if (!monitor->running || row >= monitor->nr_rows) {
		for (size_t i = 0; i < monitor->nr_columns; i++)
			values[i] =
				(struct kpcm_value){ NAN, 0, KPCM_OTHER_SCOPE };
		return;
	}
	cells = &monitor->cells[row * nr_inputs];
	span.ns = (double)(int64_t)(span.after->time_ns - span.before->time_ns);
	for (size_t i = 0; i < nr_inputs; i++)
		load(monitor, &cells[i], &span, &loaded[i]);

	for (size_t left = monitor->nr_columns; left; left--, column++) {
		const struct kp_formula *formula = &column->formula;

		if (column->info.problem)
			*values++ =
				(struct kpcm_value){ NAN, 0, KPCM_UNSUPPORTED };
		else if (formula->nr_steps == 1 && formula->nr_loads)
			*values++ = loaded[formula->steps->index];
		else
			kp_formula_eval(formula, loaded, values++);
	}
}

void kpcm_values(struct kpcm_monitor *monitor, size_t row,
		 struct kpcm_value *values)
{
	struct span span = { &monitor->before, &monitor->now, .latest = true };

	evaluate(monitor, span, row, values);
}

void kpcm_totals(struct kpcm_monitor *monitor, size_t row,
		 struct kpcm_value *values)
{
	struct span span = { .before = &monitor->origin,
			     .after = &monitor->now };

	evaluate(monitor, span, row, values);
}

void kpcm_between(struct kpcm_monitor *monitor,
		  const struct kpcm_snapshot *before,
		  const struct kpcm_snapshot *after, size_t row,
		  struct kpcm_value *values)
{
	struct span span = { .before = &before->frame, .after = &after->frame };

	evaluate(monitor, span, row, values);
}

void kpcm_snapshot_take(const struct kpcm_monitor *monitor,
			struct kpcm_snapshot *snapshot)
{
	struct pcm_value *next = snapshot->values;

	snapshot->frame.time_ns = monitor->now.time_ns;
	for (size_t i = 0; i < KP_NR_FEEDS; i++) {
		snapshot->frame.values[i] = next;
		snapshot->counts[i] = monitor->feeds[i].nr_values;
		if (monitor->feeds[i].ops)
			next = mempcpy(next, monitor->now.values[i],
				       snapshot->counts[i] * sizeof(*next));
	}
}

int kpcm_snapshot_new(const struct kpcm_monitor *monitor,
		      struct kpcm_snapshot **snapshot)
{
	size_t count = 0;

	if (!monitor->running)
		return kp_fail(ENXIO, "the monitor has not started");
	for (size_t i = 0; i < KP_NR_FEEDS; i++)
		count += monitor->feeds[i].nr_values;
	*snapshot = calloc(1, sizeof(**snapshot) +
				      count * sizeof(struct pcm_value));
	if (!*snapshot)
		return kp_no_memory();
	kpcm_snapshot_take(monitor, *snapshot);
	return 0;
}

int kpcm_snapshot_extend(const struct kpcm_monitor *monitor,
			 struct kpcm_snapshot *snapshot)
{
	struct pcm_value *sum = snapshot->values;

	if (!monitor->running)
		return kp_fail(ENXIO, "the monitor has not started");
	for (size_t i = 0; i < KP_NR_FEEDS; i++)
		if (snapshot->counts[i] != monitor->feeds[i].nr_values)
			return kp_fail(
				ESTALE,
				"the CPUs or the counters have changed since the snapshot");
	snapshot->frame.time_ns +=
		monitor->now.time_ns - monitor->origin.time_ns;
	for (size_t i = 0; i < KP_NR_FEEDS; i++) {
		for (size_t j = 0; j < snapshot->counts[i]; j++, sum++) {
			const struct pcm_value *now =
				&monitor->now.values[i][j];

			add_change(sum, &monitor->origin.values[i][j], now);
			sum->parts = now->parts;
		}
	}
	return 0;
}

void kpcm_snapshot_free(struct kpcm_snapshot *snapshot)
{
	free(snapshot);
}
