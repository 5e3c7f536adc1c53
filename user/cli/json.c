// SPDX-License-Identifier: LGPL-2.1-or-later
/* An object on a line for each scope and sample. */
#include "report.h"

static void json_begin(struct report *report)
{
	for (size_t i = 0; i < report->nr_columns; i++)
		report->columns[i].key =
			json_quote(report->columns[i].info->name);
}

static void write_key(struct report *report, size_t column, bool first)
{
	if (!first)
		out_char(report->out, ',');
	out_text(report->out, report->columns[column].key);
	out_char(report->out, ':');
}

static void write_values(struct report *report, const struct kpcm_value *values)
{
	struct out *out = report->out;

	for (size_t i = 0; i < report->nr_columns; i++) {
		write_key(report, i, !i);
		if (isnan(values[i].value))
			out_text(out, "null");
		else
			out_done(out, put_value(out_room(out, NUMBER_ROOM),
						&report->columns[i],
						values[i].value));
	}
}

/* Either the values that are missing, or those that cover only a part. */
static void write_reasons(struct report *report,
			  const struct kpcm_value *values, bool missing)
{
	struct out *out = report->out;
	bool first = true;

	for (size_t i = 0; i < report->nr_columns; i++) {
		if (!values[i].status || !!isnan(values[i].value) != missing)
			continue;
		write_key(report, i, first);
		first = false;
		out_text(out, missing ? "\"" : "{\"status\":\"");
		out_text(out, kpcm_status_name(values[i].status));
		out_char(out, '"');
		if (missing)
			continue;
		out_text(out, ",\"coverage\":");
		out_done(out, put_coverage(out_room(out, NUMBER_ROOM),
					   values[i].coverage));
		out_char(out, '}');
	}
}

void json_values(struct report *report, size_t row)
{
	const struct kpcm_value *values = row_values(report, row);
	struct out *out = report->out;

	out_text(out, "\"values\":{");
	write_values(report, values);
	out_text(out, "},\"coverage\":");
	out_done(out, put_coverage(out_room(out, NUMBER_ROOM),
				   row_coverage(report, row)));
	out_text(out, ",\"missing\":{");
	write_reasons(report, values, true);
	out_text(out, "},\"partial\":{");
	write_reasons(report, values, false);
	out_text(out, "}}\n");
}

static void json_sample(struct report *report, const struct kpcm_sample *sample)
{
	struct out *out = report->out;

	for (size_t row = 0; row < report->nr_rows; row++) {
		out_text(out, "{\"time_s\":");
		out_done(out, put_seconds(out_room(out, NUMBER_ROOM),
					  sample->time_ns));
		out_text(out, ",\"interval_s\":");
		out_done(out, put_seconds(out_room(out, NUMBER_ROOM),
					  report->rows[row].interval_ns));
		out_text(out, ",\"scope\":\"");
		out_text(out, report->rows[row].info->name);
		out_text(out, "\",");
		json_values(report, row);
	}
}

const struct format json_format = { "json", json_begin, json_sample };
