/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values of pcm-sensor-server, by sensor.txt, and its two layouts. */
#ifndef SENSOR_H
#define SENSOR_H

#include "form.h"
#include "ledger.h"
#include "site.h"

#define MAX_SECONDS 30
#define MAX_FORMULAS 2

/* What a column shows: since the start; and over the last seconds. */
enum reading {
	READ_SUM, /* the total; the gain */
	READ_EVER, /* the total; the total */
	READ_BUSY, /* the total; the gain a second */
	READ_MEAN, /* the formula's mean over either span */
	READ_LATEST, /* what a sensor reads now */
};

/* What the requests so far have left of one row's column. */
struct tally {
	struct tally *next; /* of those in the row that a form has */
	size_t column;
	bool wanted;
	double shown;
	double sum; /* a mean's, times the time; or the most that a total showed */
	double weight; /* a mean's time */
};

struct key {
	const char *part, *name, *kind;
	bool whole;
	/* For each formula, until the start puts the one that works first. */
	int columns[MAX_FORMULAS];
	int seconds[MAX_FORMULAS]; /* a state's ticks, or a share's seconds */
	size_t nr_formulas;
};

struct sensor_values {
	struct kpcm_machine *machine;
	struct kpcm_monitor *monitor;
	struct key *keys;
	size_t nr_keys;
	enum reading *readings; /* by column */
	size_t nr_columns;
	int interval; /* the column of microseconds */

	struct ledger ledger;
	uint64_t nr_samples, nr_booked;
	uint64_t sampled_ns; /* when the latest came */
	struct kpcm_snapshot *history[MAX_SECONDS + 1];
	struct kpcm_value *scratch; /* one row's */
	struct tally *tallies; /* by row, then by column */
	struct tally **wanted; /* the first of each row */
};

/* sensor_values.c */

/* Starts to count, or dies. */
void sensor_start(struct sensor_values *values, const struct choice *choice,
		  bool pcie);
/* For each sample; @data is the values. */
void sensor_take(void *data);
/* Sets what is shown: the last @seconds or, with 0, all since the start. */
void sensor_show(struct sensor_values *values, unsigned int seconds);
/* Where a form finds a value. NULL if it is always 0. */
const double *sensor_value(struct sensor_values *values, size_t row,
			   int column);

/* sensor_layout.c */

void sensor_lay_out_json(struct sensor_values *values, struct form *form);
void sensor_lay_out_text(struct sensor_values *values, struct form *form);

#endif /* SENSOR_H */
