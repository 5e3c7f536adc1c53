// SPDX-License-Identifier: LGPL-2.1-or-later
/* Writes regions' rows as a table, CSV or JSON. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "regions.h"

#define SCOPE_SIZE 24

static const char *scope_of(const struct kpcm_region_row *row,
			    char name[SCOPE_SIZE])
{
	if (row->kind == KPCM_REGION_TOTAL)
		return "total";
	if (row->kind == KPCM_REGION_THREAD)
		snprintf(name, SCOPE_SIZE, "thread%d", row->thread);
	else
		snprintf(name, SCOPE_SIZE, "socket%u", row->socket);
	return name;
}

static void write_csv(struct report *report, const struct regions *regions)
{
	out_text(report->out, "region,pid,scope,calls,");
	csv_names(report);
	for (size_t i = 0; i < regions->nr_rows; i++) {
		const struct kpcm_region_row *row = &regions->rows[i];
		char scope[SCOPE_SIZE];

		out_csv_text(report->out, row->region);
		out_format(report->out, ",%d,%s,%" PRIu64, row->process,
			   scope_of(row, scope), row->calls);
		csv_values(report, i);
	}
}

static void write_json(struct report *report, const struct regions *regions)
{
	json_format.begin(report);
	for (size_t i = 0; i < regions->nr_rows; i++) {
		const struct kpcm_region_row *row = &regions->rows[i];
		char *name = json_quote(row->region), scope[SCOPE_SIZE];

		out_text(report->out, "{\"region\":");
		out_text(report->out, name);
		out_format(report->out,
			   ",\"pid\":%d,\"scope\":\"%s\",\"calls\":%" PRIu64
			   ",",
			   row->process, scope_of(row, scope), row->calls);
		json_values(report, i);
		free(name);
	}
}

/* With its mark, or a space. What belongs to other rows is left blank. */
static int cell_text(char *text, const struct kpcm_column *column,
		     const struct kpcm_value *value)
{
	char *end = text;

	if (value->status == KPCM_TOO_SHORT && isnan(value->value))
		end = stpcpy(end, "short");
	else if (!isnan(value->value))
		end = put_fixed(end, value->value, column->decimals);
	else if (value->status != KPCM_OTHER_SCOPE)
		*end++ = '-';
	*end++ = value->status && !isnan(value->value) ? '*' : ' ';
	*end = '\0';
	return (int)(end - text);
}

struct widths {
	int region, pid, scope, calls;
};

static int digits(uint64_t number)
{
	char text[NUMBER_ROOM];

	return (int)(put_u64(text, number) - text);
}

static struct widths measure_table(struct report *report,
				   const struct regions *regions)
{
	struct widths widths = { sizeof("region") - 1, 0, sizeof("scope") - 1,
				 sizeof("calls") - 1 };
	char text[NUMBER_ROOM];

	for (size_t i = 0; i < report->nr_columns; i++)
		report->columns[i].width =
			(int)strlen(regions->columns[i].name) + 1;
	for (size_t i = 0; i < regions->nr_rows; i++) {
		const struct kpcm_region_row *row = &regions->rows[i];

		widths.region = MAX(widths.region, (int)strlen(row->region));
		widths.scope =
			MAX(widths.scope, (int)strlen(scope_of(row, text)));
		widths.calls = MAX(widths.calls, digits(row->calls));
		/* One process needs no column. */
		if (row->process != regions->rows->process)
			widths.pid = 9;
		for (size_t j = 0; j < report->nr_columns; j++) {
			int width = cell_text(text, &row->columns[j],
					      &row->values[j]);

			report->columns[j].width =
				MAX(report->columns[j].width, width);
		}
	}
	return widths;
}

static void write_line(struct report *report, const struct widths *widths,
		       const struct kpcm_region_row *row)
{
	struct out *out = report->out;
	char text[NUMBER_ROOM];
	int blanks = 0;

	out_plain_text(out, row->region);
	out_spaces(out, widths->region - (int)strlen(row->region));
	if (widths->pid)
		out_format(out, "%*d", widths->pid, row->process);
	out_format(out, "  %-*s  %*" PRIu64, widths->scope, scope_of(row, text),
		   widths->calls, row->calls);
	for (size_t i = 0; i < report->nr_columns; i++) {
		int length = cell_text(text, &row->columns[i], &row->values[i]);
		bool plain = text[length - 1] == ' ';

		/* Blanks wait for what follows, so that no line ends in one. */
		blanks += report->columns[i].width + 1 - length + !i;
		text[length - plain] = '\0';
		if (*text) {
			out_spaces(out, blanks);
			out_text(out, text);
			blanks = 0;
		}
		blanks += plain;
	}
	out_char(out, '\n');
}

static void write_legend(struct out *out, const struct regions *regions)
{
	bool sockets = false, too_short = false, partial = false;

	for (size_t i = 0; i < regions->nr_rows; i++)
		sockets |= regions->rows[i].kind == KPCM_REGION_SOCKET;
	for (size_t i = 0; i < regions->nr_rows * regions->nr_columns; i++) {
		const struct kpcm_value *value = &regions->values[i];

		too_short |= value->status == KPCM_TOO_SHORT &&
			     isnan(value->value);
		partial |= value->status && !isnan(value->value);
	}
	if (sockets || too_short || partial)
		out_char(out, '\n');
	if (sockets)
		out_text(
			out,
			"A socket's values are socket-wide: all that ran there while any thread was in the region.\n");
	if (too_short)
		out_text(
			out,
			"short: the region's calls are too short for this counter's resolution.\n");
	if (partial)
		out_text(
			out,
			"*: an estimate, from a time-shared counter or short calls; --format json has the coverage.\n");
}

static void write_table(struct report *report, const struct regions *regions)
{
	struct widths widths = measure_table(report, regions);
	struct out *out = report->out;

	out_format(out, "%-*s%*s  %-*s  %*s", widths.region, "region",
		   widths.pid, widths.pid ? "pid" : "", widths.scope, "scope",
		   widths.calls, "calls");
	for (size_t i = 0; i < report->nr_columns; i++) {
		const char *name = regions->columns[i].name;

		out_spaces(out,
			   report->columns[i].width + 1 - (int)strlen(name));
		out_plain_text(out, name);
	}
	out_char(out, '\n');
	for (size_t i = 0; i < regions->nr_rows; i++)
		write_line(report, &widths, &regions->rows[i]);
	write_legend(out, regions);
}

/* Neighbours with the same problem share a line. */
void regions_note(const struct kpcm_column *columns, size_t count)
{
	bool user_only = false;

	for (size_t i = 0, last; i < count; i = last + 1) {
		char names[1024];
		int length = snprintf(names, sizeof(names), "%.80s",
				      columns[i].name);

		user_only |= columns[i].traits & KPCM_TRAIT_USER_ONLY;
		for (last = i;
		     last + 1 < count && columns[i].problem && length < 900 &&
		     !strcmp(columns[i].problem,
			     columns[last + 1].problem ?: "");
		     last++)
			length += snprintf(names + length,
					   sizeof(names) - length, ", %.80s",
					   columns[last + 1].name);
		if (columns[i].problem)
			note("cannot measure %s: %s", names,
			     columns[i].problem);
	}
	if (user_only)
		note("core counts are of user mode only; kernel mode needs CAP_PERFMON");
}

void regions_write(const struct regions *regions, const struct format *format,
		   struct out *out)
{
	struct report report = {
		.out = out,
		.columns = must(
			calloc(regions->nr_columns, sizeof(*report.columns))),
		.nr_columns = regions->nr_columns,
		.values = regions->values,
	};

	for (size_t i = 0; i < regions->nr_columns; i++) {
		report.columns[i].info = &regions->columns[i];
		report.columns[i].integer = regions->columns[i].integer;
	}
	regions_note(regions->columns, regions->nr_columns);
	if (format == &csv_format)
		write_csv(&report, regions);
	else if (format == &json_format)
		write_json(&report, regions);
	else
		write_table(&report, regions);
	report.values = NULL;
	report_free(&report);
}
