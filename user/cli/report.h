/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a monitor's samples in one of the formats. */
#ifndef REPORT_H
#define REPORT_H

#include <math.h>

#include "calendar.h"
#include "cli.h"
#include "out.h"

struct report_column {
	const struct kpcm_column *info;
	bool integer;
	bool hidden; /* from people; programs always get the same columns */
	int width; /* of a table's */
	char *key; /* JSON's */
};

struct report_row {
	const struct kpcm_row *info;
	size_t index; /* in the monitor */
	uint64_t interval_ns; /* that its latest values are over */
};

struct report {
	struct out *out;
	struct kpcm_monitor *monitor;
	struct report_column *columns;
	size_t nr_columns;
	struct report_row *rows; /* those that can have a value */
	size_t nr_rows;
	struct kpcm_value *values; /* by row, then by column */
	bool colour;
	bool partial; /* a table has had a value that covers only a part */
	uint64_t nr_samples;
	struct calendar calendar; /* for a format with dates */
};

struct format {
	const char *name;
	void (*begin)(struct report *report);
	void (*sample)(struct report *report, const struct kpcm_sample *sample);
};

extern const struct format table_format, csv_format, json_format, pdh_format;

/* The ends of lines, for reports that begin theirs in another way. */
void csv_names(struct report *report);
void csv_values(struct report *report, size_t row);
void json_values(struct report *report, size_t row);

const struct format *parse_format(const char *text);

/* @hide leaves out of a table the columns that have no values. */
void report_init(struct report *report, struct kpcm_monitor *monitor,
		 struct out *out, bool hide);
void report_free(struct report *report);
/* Takes in the values of the monitor's latest sample. */
void report_load(struct report *report);

/* For a command: one list of values, a verdict, and the times in @usage. */
void write_summary(struct report *report, const struct kpcm_sample *sample,
		   const char *command, const struct rusage *usage);

static inline const struct kpcm_value *row_values(const struct report *report,
						  size_t row)
{
	return &report->values[row * report->nr_columns];
}

/* The least among the values that the row has; 0 if it has none. */
float row_coverage(const struct report *report, size_t row);

static inline char *put_value(char *at, const struct report_column *column,
			      double value)
{
	return column->integer && value >= 0 && value < 9e18 ?
		       put_u64(at, (int64_t)value) :
		       put_real(at, value);
}

/* Never rounds up to 1. */
char *put_coverage(char *at, float coverage);

/* Bold, on a terminal that wants it. */
void emphasise(const struct report *report, bool on);

#endif /* REPORT_H */
