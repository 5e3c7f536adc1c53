/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A column is a formula over inputs. An input is a counter, seen in one of a
 * few ways. A cell says where one row finds one input in the feeds' samples.
 */
#ifndef KP_MONITOR_H
#define KP_MONITOR_H

#include "feed.h"
#include "program.h"

enum kp_mode {
	KP_EXACT, /* as counted */
	KP_ALIGNED, /* its measured rate times the span, so that rates agree */
	KP_EACH, /* that, for the mean one of the counters in the sum */
	KP_TIME, /* no counter: the span in seconds */
};

struct kp_input {
	enum kp_mode mode;
	int counter; /* -1 for the time, and for an event that CPUs lack */
	const char *lacking; /* the unit of those CPUs */
	bool borrow; /* as if KPCM_BORROW_WIDE were set */
};

/* One of a sample's values. A core's or die's row adds up several. */
struct kp_term {
	uint32_t index;
	uint32_t next; /* in kpcm_monitor.terms, plus one; or 0 */
};

struct kp_cell {
	struct kp_term term;
	bool bound; /* it has a term */
	bool plain; /* only one, and that a count which every sample reads */
	uint8_t feed;
	uint8_t mode;
	bool borrow;
	unsigned int traits;
	double scale;
	struct kpcm_value otherwise; /* without a term, or a counter in it */
	struct kpcm_value held; /* a coarse counter's latest rate */
};

struct kp_column {
	struct kpcm_column info; /* owns its strings */
	struct kp_formula formula;
};

/* A column that can have a value in a recipe's rows. */
struct kp_output {
	uint32_t column;
	uint32_t result; /* the program's register */
	uint32_t first_use; /* in kp_recipe.uses */
	uint32_t nr_uses;
};

/* How rows of one kind get their values. */
struct kp_recipe {
	const struct kp_cell *model; /* the cells of the first such row */
	struct kpcm_value *blanks; /* by column; right for all but the outputs */
	uint32_t *inputs; /* that any output takes */
	size_t nr_inputs;
	int clock; /* the input whose readings time the row; or -1 */
	struct kp_program program;
	struct kp_output *outputs;
	size_t nr_outputs;
	uint32_t *uses; /* the inputs of each output in turn */
	size_t nr_uses;
};

/* The values of all feeds at one time. */
struct kp_frame {
	uint64_t time_ns;
	const struct pcm_value *values[KP_NR_FEEDS];
};

struct kpcm_monitor {
	struct kp_request request; /* owns its strings */
	void *definitions; /* a tsearch() tree */
	bool borrow; /* new columns mix a core's events with wider ones */
	unsigned int exclude; /* KPCM_EXCLUDE_*, for new columns' core events */
	struct kp_column *columns;
	size_t nr_columns;
	struct kp_input *inputs;
	size_t nr_inputs;
	struct kp_counter *counters;
	size_t nr_counters;
	/* Indexes, plus one. They may name what has been taken back since. */
	struct kp_map input_map, counter_map;

	/* Starting sets the rest. */
	bool started; /* or has failed to, which is final */
	bool running;
	struct kpcm_row *rows;
	size_t nr_rows;
	struct kp_cell *cells; /* by row, then by input */
	struct kp_term *terms;
	size_t nr_terms;
	struct kp_recipe *recipes;
	size_t nr_recipes;
	uint32_t *row_recipes; /* an index for each row */
	struct kpcm_value *loaded; /* one row's inputs */

	struct kp_feed feeds[KP_NR_FEEDS];
	/* Of each feed: the first reading, and two for later ones in turn. */
	struct pcm_sample *readings[KP_NR_FEEDS][3];
	unsigned int unpaced; /* bit n for each running feed that is read */
	struct kp_feed *pacer; /* else the timer keeps the period */
	int timer;
	bool in_batch;
	bool outgrown;
	uint64_t ticks; /* periods that have passed */
	uint64_t nr_samples;
	struct kp_frame origin, before, now;
};

/* bind.c */
void kp_columns_free(struct kpcm_monitor *monitor);

/* columns.c: fails if none of them can have a value. */
int kp_columns_describe(struct kpcm_monitor *monitor);

/* rows.c, cells.c and recipes.c, in this order, once the feeds run. */
int kp_rows_build(struct kpcm_monitor *monitor);
int kp_cells_build(struct kpcm_monitor *monitor);
int kp_recipes_build(struct kpcm_monitor *monitor);
void kp_recipes_free(struct kpcm_monitor *monitor);

#endif /* KP_MONITOR_H */
