// SPDX-License-Identifier: LGPL-2.1-or-later
/* One screen on a command that has ended. */
#include <string.h>
#include <sys/param.h>

#include "report.h"

/* The top-down method takes a fifth of the slots as worth a look. */
#define MEMORY_BOUND_PCT 20

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void write_line(struct out *out, const struct kpcm_column *column,
		       const struct kpcm_value *value, int width)
{
	char text[NUMBER_ROOM] = "-";

	if (!isnan(value->value))
		*put_fixed(text, value->value, column->decimals) = '\0';
	out_spaces(out, 2);
	out_plain_text(out, column->name);
	out_spaces(out, width - (int)strlen(column->name));
	out_format(out, "%16s", text);
	if (*column->unit && !isnan(value->value)) {
		out_char(out, ' ');
		out_plain_text(out, column->unit);
	}
	if (isnan(value->value))
		out_format(out, "  (%s)", kpcm_status_name(value->status));
	else if (value->status)
		out_format(out, "  (%s, coverage %.2f)",
			   kpcm_status_name(value->status),
			   fmin(value->coverage, 0.99));
	out_char(out, '\n');
}

static void write_row(struct report *report, size_t row, int width)
{
	const struct kpcm_row *info = report->rows[row].info;

	out_char(report->out, '\n');
	emphasise(report, true);
	out_text(report->out, info->name);
	emphasise(report, false);
	out_text(
		report->out,
		info->scope == KPCM_SCOPE_TASK ?
			", with its threads and children\n" :
			", all that ran there meanwhile, not only the command\n");
	for (size_t i = 0; i < report->nr_columns; i++)
		if (report->columns[i].info->rows & KPCM_PER(info->scope))
			write_line(report->out, report->columns[i].info,
				   &row_values(report, row)[i], width);
}

/* Of the command itself; NaN if there is none. */
static double own_value(const struct report *report, const char *metric)
{
	if (report->rows->info->scope != KPCM_SCOPE_TASK)
		return NAN;
	for (size_t i = 0; i < report->nr_columns; i++)
		if (!strcmp(report->columns[i].info->name, metric))
			return report->values[i].value;
	return NAN;
}

static void write_verdict(const struct report *report)
{
	double memory = own_value(report, "memory_bound_pct");

	if (!isnan(memory))
		out_format(
			report->out,
			"\n%s: %.0f%% of its issue slots wait for caches and memory.\n",
			memory >= MEMORY_BOUND_PCT ? "It is memory-bound" :
						     "It is not memory-bound",
			memory);
}

void write_summary(struct report *report, const struct kpcm_sample *sample,
		   const char *command, const struct rusage *usage)
{
	int width = 0;

	for (size_t i = 0; i < report->nr_columns; i++)
		width = MAX(width, (int)strlen(report->columns[i].info->name));
	out_plain_text(report->out, command);
	out_format(
		report->out,
		" ran for %.3f s: %.3f s in user mode, %.3f s in the kernel\n",
		(double)sample->time_ns / 1e9, seconds(usage->ru_utime),
		seconds(usage->ru_stime));
	for (size_t row = 0; row < report->nr_rows; row++)
		write_row(report, row, width);
	write_verdict(report);
}
