// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns two readings into a row's values. This is the hot path. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "monitor.h"

/* A real energy register moves within this time. */
#define STUCK_NS (20 * KP_NS_PER_MS)
/* Less than this, with no status to explain it, is not the clocks' jitter. */
#define FULL_COVERAGE 0.9995F
/* Idle time and resctrl are read a little after each tick. */
#define ALIGNED_SHARE 0.99F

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
	double share;

	if (change->covered_ns == change->expected_ns && !change->status) {
		out->coverage = 1;
		out->status = KPCM_OK;
		return;
	}
	share = (double)change->covered_ns / (double)change->expected_ns;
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

/* A coarse count runs between two readings, which need not be the span's ends. */
static void mark_offset(const struct span *span, const struct pcm_value *change,
			struct kpcm_value *out)
{
	double ratio = (double)change->time_ns / (span->ns * change->parts);
	float share = (float)fmin(ratio, 1 / ratio);

	if (share >= ALIGNED_SHARE)
		return;
	out->coverage = MIN(out->coverage, share);
	out->status = MAX(out->status, KPCM_LATE);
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

static inline struct pcm_value sum_changes(const struct kpcm_monitor *monitor,
					   const struct kp_cell *cell,
					   const struct span *span)
{
	const struct pcm_value *before = span->before->values[cell->feed];
	const struct pcm_value *after = span->after->values[cell->feed];
	struct kp_term term = cell->term;
	struct pcm_value change = {};

	add_change(&change, &before[term.index], &after[term.index]);
	while (term.next) {
		term = monitor->terms[term.next - 1];
		add_change(&change, &before[term.index], &after[term.index]);
	}
	return change;
}

/* Of the readings in the span: the highest temperature, or all bytes in use. */
static double level_of(const struct kpcm_monitor *monitor,
		       const struct kp_cell *cell, const struct span *span)
{
	const struct pcm_value *before = span->before->values[cell->feed];
	const struct pcm_value *after = span->after->values[cell->feed];
	struct kp_term term = cell->term;
	bool sum = cell->feed == KP_FEED_RESCTRL;
	int64_t level = sum ? 0 : INT64_MIN;

	for (;;) {
		int64_t reading = (int64_t)after[term.index].total;

		if (after[term.index].covered_ns !=
		    before[term.index].covered_ns)
			level = sum ? level + reading : MAX(level, reading);
		if (!term.next)
			return (double)level * cell->scale;
		term = monitor->terms[term.next - 1];
	}
}

/* Whatever is not a plain count, taken all the time. */
__attribute__((noinline)) static void
load_special(const struct kpcm_monitor *monitor, struct kp_cell *cell,
	     const struct span *span, struct kpcm_value *out)
{
	struct pcm_value change = sum_changes(monitor, cell, span);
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
		out->value = level ? level_of(monitor, cell, span) :
				     amount(cell, span, &change);
		set_coverage(span, &change, before->status, out);
		if ((cell->traits & PCM_TRAIT_COARSE) && !level &&
		    cell->mode == KP_EXACT)
			mark_offset(span, &change, out);
	}
	if ((cell->traits & PCM_TRAIT_COARSE) && span->latest &&
	    change.time_ns) {
		cell->held = *out;
		cell->held.value /= level ? 1 : span->ns;
	}
}

/* The usual case, in which the counter ran throughout. */
static inline bool load_plain(const struct kp_cell *cell,
			      const struct span *span, double *value)
{
	const struct pcm_value *before =
		&span->before->values[cell->feed][cell->term.index];
	const struct pcm_value *after =
		&span->after->values[cell->feed][cell->term.index];
	struct pcm_value change = {};

	add_change(&change, before, after);
	if (change.status || (int64_t)change.time_ns <= 0 ||
	    change.covered_ns != change.expected_ns ||
	    (int64_t)change.covered_ns <= 0 || (int64_t)change.total < 0 ||
	    (!change.total && (cell->traits & KP_TRAIT_NEVER_ZERO)))
		return false;
	*value = amount(cell, span, &change);
	return true;
}

/* Returns whether any input is less than good. */
static bool load_inputs(struct kpcm_monitor *monitor,
			const struct kp_recipe *recipe, struct kp_cell *cells,
			const struct span *span)
{
	const uint32_t *input = recipe->inputs;
	double *registers = recipe->program.registers;
	struct kpcm_value *loaded = monitor->loaded;
	unsigned int doubts = 0;

	for (size_t left = recipe->nr_inputs; left; left--, input++) {
		struct kpcm_value *out = &loaded[*input];
		struct kp_cell *cell = &cells[*input];
		double value;

		if (cell->plain && load_plain(cell, span, &value)) {
			registers[*input] = value;
			*out = (struct kpcm_value){ value, 1, KPCM_OK };
			continue;
		}
		if (cell->bound)
			load_special(monitor, cell, span, out);
		else if (cell->mode == KP_TIME)
			*out = (struct kpcm_value){ span->ns / 1e9, 1,
						    KPCM_OK };
		else
			*out = cell->otherwise;
		registers[*input] = out->value;
		doubts |= out->status;
	}
	return doubts;
}

/* A value has the worst status and the least coverage of its inputs. */
static inline void inherit(const struct kpcm_value *loaded,
			   const uint32_t *uses, size_t count,
			   struct kpcm_value *value)
{
	for (; count; count--, uses++) {
		value->status = MAX(value->status, loaded[*uses].status);
		value->coverage = MIN(value->coverage, loaded[*uses].coverage);
	}
}

/* The program gave no number: finds one after all, or the reason. */
__attribute__((noinline)) static void
interpret(const struct kpcm_monitor *monitor, size_t column,
	  struct kpcm_value *value)
{
	const struct kp_formula *formula = &monitor->columns[column].formula;

	if (formula->nr_steps == 1 && formula->nr_loads)
		*value = monitor->loaded[formula->steps->index];
	else
		kp_formula_eval(formula, monitor->loaded, value);
}

static inline void store_outputs(const struct kpcm_monitor *monitor,
				 const struct kp_recipe *recipe, bool doubts,
				 struct kpcm_value *values)
{
	const struct kp_output *output = recipe->outputs;
	const double *registers = recipe->program.registers;

	for (size_t left = recipe->nr_outputs; left; left--, output++) {
		struct kpcm_value value = { registers[output->result], 1,
					    KPCM_OK };

		if (!isfinite(value.value)) {
			interpret(monitor, output->column,
				  &values[output->column]);
			continue;
		}
		if (doubts)
			inherit(monitor->loaded,
				recipe->uses + output->first_use,
				output->nr_uses, &value);
		values[output->column] = value;
	}
}

/* A tick that is late moves counts between samples, and time with them. */
static void measure_span(const struct kpcm_monitor *monitor,
			 const struct kp_cell *clock, struct span *span)
{
	struct pcm_value change = sum_changes(monitor, clock, span);
	unsigned int status =
		change.status |
		span->before->values[clock->feed][clock->term.index].status;

	if (!status && change.parts && (int64_t)change.time_ns > 0)
		span->ns = (double)(int64_t)change.time_ns / change.parts;
}

/* Returns the span's length. */
static double evaluate(struct kpcm_monitor *monitor, struct span span,
		       size_t row, struct kpcm_value *values)
{
	const struct kp_recipe *recipe;
	struct kp_cell *cells;
	bool doubts;

	if (!monitor->running || row >= monitor->nr_rows) {
		for (size_t i = 0; i < monitor->nr_columns; i++)
			values[i] =
				(struct kpcm_value){ NAN, 0, KPCM_OTHER_SCOPE };
		return 0;
	}
	recipe = &monitor->recipes[monitor->row_recipes[row]];
	cells = &monitor->cells[row * monitor->nr_inputs];
	span.ns = (double)(int64_t)(span.after->time_ns - span.before->time_ns);
	if (span.latest && recipe->clock >= 0)
		measure_span(monitor, &cells[recipe->clock], &span);
	if (recipe->nr_outputs < monitor->nr_columns)
		memcpy(values, recipe->blanks,
		       monitor->nr_columns * sizeof(*values));
	doubts = load_inputs(monitor, recipe, cells, &span);
	kp_program_run(&recipe->program);
	/* With a constant, each call becomes a loop of its own. */
	if (doubts)
		store_outputs(monitor, recipe, true, values);
	else
		store_outputs(monitor, recipe, false, values);
	return span.ns;
}

uint64_t kpcm_values(struct kpcm_monitor *monitor, size_t row,
		     struct kpcm_value *values)
{
	struct span span = { &monitor->before, &monitor->now, .latest = true };

	return (int64_t)evaluate(monitor, span, row, values);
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
