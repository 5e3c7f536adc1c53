// SPDX-License-Identifier: LGPL-2.1-or-later
/* Aligned columns for people. What a terminal cannot fit goes in a block below. */
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "report.h"

#define TIME_WIDTH 8
#define COVERAGE "coverage"
#define HEADER_EVERY 24

struct layout {
	int scope_width;
	int room; /* for the values of a line */
	bool partial; /* so there is a column of coverage */
};

static void table_begin(struct report *report)
{
	for (size_t i = 0; i < report->nr_columns; i++) {
		struct report_column *column = &report->columns[i];
		int least = column->info->event ? 13 : 5;

		column->width = MAX((int)strlen(column->info->name), least);
	}
}

static char *put_cell(char *at, const struct report_column *column,
		      const struct kpcm_value *value)
{
	if (!isnan(value->value))
		return put_fixed(at, value->value, column->info->decimals);
	*at = '-';
	return at + 1;
}

static void write_right(struct out *out, const char *text, const char *end,
			int width)
{
	out_spaces(out, width - (end - text));
	out_done(out, mempcpy(out_room(out, NUMBER_ROOM), text, end - text));
}

/* Columns only grow. Returns whether one did, so that a header is due. */
static bool widen(struct report *report, struct layout *layout)
{
	const struct kpcm_value *value = report->values;
	bool grew = false;

	for (size_t row = 0; row < report->nr_rows; row++) {
		for (size_t i = 0; i < report->nr_columns; i++, value++) {
			struct report_column *column = &report->columns[i];
			char text[NUMBER_ROOM];
			int width = (int)(put_cell(text, column, value) - text);

			layout->partial |= value->status &&
					   !isnan(value->value);
			grew |= width > column->width;
			column->width = MAX(width, column->width);
		}
		layout->scope_width =
			MAX(layout->scope_width,
			    (int)strlen(report->rows[row].info->name));
	}
	return grew;
}

static size_t block_end(const struct report *report, size_t first, int room)
{
	size_t end = first;

	for (bool any = false; end < report->nr_columns; end++) {
		if (report->columns[end].hidden)
			continue;
		room -= report->columns[end].width + 2;
		if (room < 0 && any)
			break;
		any = true;
	}
	return end;
}

static void write_header(struct report *report, const struct layout *layout,
			 size_t first, size_t end)
{
	struct out *out = report->out;

	emphasise(report, true);
	out_text(out, "  time_s  scope");
	out_spaces(out, layout->scope_width - (int)strlen("scope"));
	for (size_t i = first; i < end; i++) {
		const struct report_column *column = &report->columns[i];

		if (column->hidden)
			continue;
		out_spaces(out,
			   column->width + 2 - (int)strlen(column->info->name));
		out_plain_text(out, column->info->name);
	}
	if (layout->partial)
		out_text(out, "  " COVERAGE);
	emphasise(report, false);
	out_char(out, '\n');
}

/* A star follows each value that covers only a part of the interval. */
static void write_row(struct report *report, const struct layout *layout,
		      size_t row, size_t first, size_t end)
{
	const struct kpcm_value *values = row_values(report, row);
	const char *name = report->rows[row].info->name;
	struct out *out = report->out;
	char text[NUMBER_ROOM];
	bool star = false;

	out_spaces(out, 2);
	out_text(out, name);
	out_spaces(out, layout->scope_width - (int)strlen(name));
	for (size_t i = first; i < end; i++) {
		const struct report_column *column = &report->columns[i];

		if (column->hidden)
			continue;
		write_right(out, text, put_cell(text, column, &values[i]),
			    column->width + 2 - star);
		star = values[i].status && !isnan(values[i].value);
		if (star)
			out_char(out, '*');
	}
	if (layout->partial)
		write_right(out, text,
			    put_coverage(text, row_coverage(report, row)),
			    (int)strlen(COVERAGE) + 2 - star);
	out_char(out, '\n');
}

static void table_sample(struct report *report,
			 const struct kpcm_sample *sample)
{
	struct layout layout = { .scope_width = (int)strlen("scope"),
				 .room = INT_MAX };
	bool header = widen(report, &layout), blocks;
	char time[NUMBER_ROOM], *time_end;
	struct winsize size;

	/* Once there, it stays, so that lines do not jump. */
	header |= layout.partial && !report->partial;
	report->partial |= layout.partial;
	layout.partial = report->partial;
	if (report->out->terminal &&
	    !ioctl(report->out->fd, TIOCGWINSZ, &size) && size.ws_col)
		layout.room = size.ws_col - TIME_WIDTH - 2 -
			      layout.scope_width -
			      (layout.partial ? (int)strlen(COVERAGE) + 2 : 0);
	blocks = report->nr_rows > 1 ||
		 block_end(report, 0, layout.room) < report->nr_columns;
	header |= blocks || report->nr_samples % HEADER_EVERY == 1;
	time_end = put_fixed(time, (double)sample->time_ns / 1e9,
			     sample->interval_ns < 1000000 ? 5 : 3);

	if (blocks && report->nr_samples > 1)
		out_char(report->out, '\n');
	for (size_t first = 0, end; first < report->nr_columns; first = end) {
		end = block_end(report, first, layout.room);
		if (header)
			write_header(report, &layout, first, end);
		for (size_t row = 0; row < report->nr_rows; row++) {
			write_right(report->out, time, time_end, TIME_WIDTH);
			write_row(report, &layout, row, first, end);
		}
	}
}

const struct format table_format = { "table", table_begin, table_sample };
