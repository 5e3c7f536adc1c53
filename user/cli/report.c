// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>

#include "report.h"

const struct format *parse_format(const char *text)
{
	static const struct format *const formats[] = {
		&table_format,
		&csv_format,
		&json_format,
		&pdh_format,
	};
	const char *names[ARRAY_SIZE(formats) + 1] = {};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		names[i] = formats[i]->name;
	return formats[parse_choice("--format", text, names)];
}

void report_init(struct report *report, struct kpcm_monitor *monitor,
		 struct out *out, bool hide)
{
	size_t nr_columns = kpcm_nr_columns(monitor);
	size_t nr_rows = kpcm_nr_rows(monitor);
	const char *term = getenv("TERM"), *plain = getenv("NO_COLOR");
	unsigned int kinds = 0;

	*report = (struct report){
		.out = out,
		.monitor = monitor,
		.columns = must(calloc(nr_columns, sizeof(*report->columns))),
		.nr_columns = nr_columns,
		.rows = must(calloc(nr_rows, sizeof(*report->rows))),
		.values = must(
			calloc(nr_rows * nr_columns, sizeof(*report->values))),
		.colour = out->terminal && !(plain && *plain) && term &&
			  strcmp(term, "dumb") != 0,
	};
	for (size_t i = 0; i < nr_columns; i++) {
		const struct kpcm_column *info = kpcm_column(monitor, i);

		report->columns[i].info = info;
		report->columns[i].integer = info->integer;
		report->columns[i].hidden = hide && !info->rows;
		kinds |= info->rows;
	}
	for (size_t i = 0; i < nr_rows; i++)
		if (kinds & KPCM_PER(kpcm_row(monitor, i)->scope))
			report->rows[report->nr_rows++] =
				(struct report_row){ kpcm_row(monitor, i), i,
						     0 };
}

void report_free(struct report *report)
{
	for (size_t i = 0; i < report->nr_columns; i++)
		free(report->columns[i].key);
	free(report->columns);
	free(report->rows);
	free(report->values);
}

void report_load(struct report *report)
{
	for (size_t i = 0; i < report->nr_rows; i++)
		report->rows[i].interval_ns =
			kpcm_values(report->monitor, report->rows[i].index,
				    &report->values[i * report->nr_columns]);
	report->nr_samples++;
}

float row_coverage(const struct report *report, size_t row)
{
	const struct kpcm_value *values = row_values(report, row);
	size_t nr_missing = 0;
	float least = 1;

	for (size_t i = 0; i < report->nr_columns; i++) {
		if (!values[i].status)
			continue;
		if (isnan(values[i].value))
			nr_missing++;
		else if (values[i].coverage < least)
			least = values[i].coverage;
	}
	return nr_missing == report->nr_columns ? 0 : least;
}

char *put_coverage(char *at, float coverage)
{
	if (coverage < 1)
		return put_fixed(at, fmin(coverage, 0.999), 3);
	*at = '1';
	return at + 1;
}

void emphasise(const struct report *report, bool on)
{
	if (report->colour)
		out_text(report->out, on ? "\033[1m" : "\033[0m");
}
