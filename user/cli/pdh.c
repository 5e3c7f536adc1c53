// SPDX-License-Identifier: LGPL-2.1-or-later
/* The CSV log of Windows Performance Monitor: a line for each sample. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

static bool has_cell(const struct report *report, size_t row, size_t column)
{
	return report->columns[column].info->rows &
	       KPCM_PER(report->rows[row].info->scope);
}

/* In a counter's path, these characters part the fields. */
static void write_field(struct out *out, const char *text, const char *reserved)
{
	for (; *text; text++)
		out_char(out,
			 (unsigned char)*text < ' ' || strchr(reserved, *text) ?
				 '_' :
				 *text);
}

static void write_path(struct out *out, const char *host,
		       const struct kpcm_row *row, const char *name)
{
	bool core = row->scope == KPCM_SCOPE_CPU ||
		    row->scope == KPCM_SCOPE_CORE ||
		    row->scope == KPCM_SCOPE_TASK;

	out_text(out, ",\"\\\\");
	write_field(out, host, "\"\\");
	out_text(out, core ? "\\PCM Core Counters(" : "\\PCM Socket Counters(");
	write_field(out, row->name, "/");
	out_text(out, ")\\");
	write_field(out, name, "\"\\");
	out_char(out, '"');
}

static void pdh_begin(struct report *report)
{
	char host[HOST_NAME_MAX + 1] = "localhost";

	gethostname(host, sizeof(host));
	calendar_start(&report->calendar, "%m/%d/%Y", true);
	out_text(report->out, "\"(PDH-CSV 4.0) (UTC)(0)\"");
	for (size_t row = 0; row < report->nr_rows; row++)
		for (size_t i = 0; i < report->nr_columns; i++)
			if (has_cell(report, row, i))
				write_path(report->out, host,
					   report->rows[row].info,
					   report->columns[i].info->name);
	out_text(report->out, "\r\n");
}

static void write_cell(struct report *report, size_t row, size_t column)
{
	const struct kpcm_value *value = &row_values(report, row)[column];
	char *at = stpcpy(out_room(report->out, NUMBER_ROOM), ",\"");

	/* The log's own mark for a missing value is a space. */
	if (isnan(value->value))
		*at++ = ' ';
	else
		at = put_value(at, &report->columns[column], value->value);
	*at++ = '"';
	out_done(report->out, at);
	if (value->coverage < 1 && !isnan(value->value) && !report->partial) {
		note("some values cover only a part of their interval, which this format cannot show");
		report->partial = true;
	}
}

static void pdh_sample(struct report *report, const struct kpcm_sample *sample)
{
	struct out *out = report->out;

	calendar_set(&report->calendar, sample->time_ns);
	out_char(out, '"');
	out_text(out, report->calendar.date);
	out_char(out, ' ');
	out_text(out, report->calendar.time);
	out_char(out, '"');
	for (size_t row = 0; row < report->nr_rows; row++)
		for (size_t i = 0; i < report->nr_columns; i++)
			if (has_cell(report, row, i))
				write_cell(report, row, i);
	out_text(out, "\r\n");
}

const struct format pdh_format = { "pdh", pdh_begin, pdh_sample };
