// SPDX-License-Identifier: LGPL-2.1-or-later
/* One header, then a line for each scope and sample. */
#include <string.h>

#include "report.h"

void csv_names(struct report *report)
{
	for (size_t i = 0; i < report->nr_columns; i++) {
		out_csv_text(report->out, report->columns[i].info->name);
		out_char(report->out, ',');
	}
	out_text(report->out, "coverage\n");
}

static void csv_begin(struct report *report)
{
	out_text(report->out, "time_s,interval_s,scope,");
	csv_names(report);
}

void csv_values(struct report *report, size_t row)
{
	const struct report_column *column = report->columns;
	const struct kpcm_value *value = row_values(report, row);
	struct out *out = report->out;
	char *at;

	for (size_t left = report->nr_columns; left;
	     left--, value++, column++) {
		at = out_room(out, NUMBER_ROOM);
		*at++ = ',';
		if (!isnan(value->value))
			at = put_value(at, column, value->value);
		out_done(out, at);
	}
	at = out_room(out, NUMBER_ROOM);
	*at++ = ',';
	at = put_coverage(at, row_coverage(report, row));
	*at++ = '\n';
	out_done(out, at);
}

static void csv_sample(struct report *report, const struct kpcm_sample *sample)
{
	struct out *out = report->out;
	char times[NUMBER_ROOM + 8] = "", *interval, *end = NULL;
	uint64_t interval_ns = 0;

	interval = put_seconds(times, sample->time_ns);
	*interval++ = ',';
	for (size_t row = 0; row < report->nr_rows; row++) {
		const struct kpcm_row *info = report->rows[row].info;
		char *at = out_room(out, sizeof(times) + sizeof(info->name));

		if (!end || report->rows[row].interval_ns != interval_ns) {
			interval_ns = report->rows[row].interval_ns;
			end = put_seconds(interval, interval_ns);
			*end++ = ',';
		}
		/* A copy of constant size is a few moves. */
		memcpy(at, times, sizeof(times));
		out_done(out, stpcpy(at + (end - times), info->name));
		csv_values(report, row);
	}
}

const struct format csv_format = { "csv", csv_begin, csv_sample };
