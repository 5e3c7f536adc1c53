/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A column is a formula over inputs. An input is a counter, seen in one of a
 * few ways. A cell says where one row finds one input in the feeds' samples.
 */
#ifndef KP_MONITOR_H
#define KP_MONITOR_H

#include "feed.h"
#include "formula.h"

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

/* One of a sample's values. A core's row adds up those of its CPUs. */
struct kp_term {
	uint32_t index;
	uint32_t next; /* in kpcm_monitor.terms, plus one; or 0 */
};

struct kp_cell {
	struct kp_term term;
	bool bound; /* it has a term */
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

	/* Starting sets the rest. */
	bool started; /* or has failed to, which is final */
	bool running;
	struct kpcm_row *rows;
	size_t nr_rows;
	struct kp_cell *cells; /* by row, then by input */
	struct kp_term *terms;
	size_t nr_terms;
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

/* rows.c: makes the rows and their cells, once the feeds run. */
int kp_rows_build(struct kpcm_monitor *monitor);

#endif /* KP_MONITOR_H */
