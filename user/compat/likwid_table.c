// SPDX-License-Identifier: LGPL-2.1-or-later
/* LIKWID's tables, framed or as CSV. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "likwid.h"

void likwid_add_cell(struct likwid_table *table, const char *format, ...)
{
	size_t count = table->nr_cells++;
	va_list args;

	if (!(count & (count - 1)))
		table->cells = must(reallocarray(table->cells, 2 * count + 1,
						 sizeof(*table->cells)));
	va_start(args, format);
	if (vasprintf(&table->cells[count], format, args) < 0)
		must(NULL);
	va_end(args);
}

void likwid_add_number(struct likwid_table *table, double number)
{
	double size = fabs(number);

	if (isnan(number))
		likwid_add_cell(table, "-");
	else if (number == floor(number) && size < 1e19)
		likwid_add_cell(table, "%.0f", number + 0.0);
	else if (size >= 0.00005 && snprintf(NULL, 0, "%.4f", number) < 12)
		likwid_add_cell(table, "%.4f", number);
	else
		likwid_add_cell(table, "%e", number);
}

void likwid_end_line(struct out *out, size_t fields, size_t width)
{
	for (; fields < width; fields++)
		out_char(out, ',');
	out_char(out, '\n');
}

static void print_csv(struct out *out, const struct likwid_table *table,
		      size_t width)
{
	for (size_t i = 0; i < table->nr_cells; i++) {
		size_t column = i % table->nr_columns;

		if (column < table->nr_texts)
			out_csv_text(out, table->cells[i]);
		else
			out_text(out, table->cells[i]);
		if (column + 1 < table->nr_columns)
			out_char(out, ',');
		else
			likwid_end_line(out, table->nr_columns, width);
	}
}

static void print_border(struct out *out, const int *widths, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		out_char(out, '+');
		for (int left = widths[i] + 2; left; left--)
			out_char(out, '-');
	}
	out_text(out, "+\n");
}

static void print_framed(struct out *out, const struct likwid_table *table)
{
	size_t count = table->nr_columns;
	int *widths = must(calloc(count, sizeof(*widths)));

	for (size_t i = 0; i < table->nr_cells; i++)
		widths[i % count] =
			MAX(widths[i % count], (int)strlen(table->cells[i]));
	for (size_t i = 0; i < table->nr_cells; i++) {
		const char *text = table->cells[i];
		int spare = widths[i % count] - (int)strlen(text);
		bool centred = i < count || i % count < table->nr_texts ||
			       !strcmp(text, "-");

		if (!i || i == count)
			print_border(out, widths, count);
		out_char(out, '|');
		out_spaces(out, 1 + (centred ? (spare + 1) / 2 : spare));
		out_plain_text(out, text);
		out_spaces(out, 1 + (centred ? spare / 2 : 0));
		if (i % count == count - 1)
			out_text(out, "|\n");
	}
	print_border(out, widths, count);
	out_char(out, '\n');
	free(widths);
}

void likwid_print_table(const struct likwid_run *run,
			struct likwid_table *table, size_t width)
{
	if (run->options.csv)
		print_csv(run->out, table, width);
	else
		print_framed(run->out, table);
	while (table->nr_cells)
		free(table->cells[--table->nr_cells]);
	free(table->cells);
	table->cells = NULL;
}
