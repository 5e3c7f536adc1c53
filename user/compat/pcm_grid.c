// SPDX-License-Identifier: LGPL-2.1-or-later
/* The layout of pcm-numa, pcm-tsx and pcm-core. */
#include <sys/param.h>

#include "pcm_run.h"

static int width_of(const struct grid_column *column)
{
	return MAX((int)strlen(column->title), column->style ? 4 : 6);
}

static void add_line(struct pcm_run *run, struct row *row,
		     const struct grid_column *column, size_t count,
		     const char *count_style)
{
	struct sheet *sheet = &run->sheet;

	if (row == sheet->system)
		sheet_text(sheet, run->csv ? "*" : "   *");
	else
		sheet_add(sheet, NULL, "%*u", run->csv ? 0 : 4, row->info->cpu);
	for (; count; count--, column++)
		if (run->csv)
			sheet_add(sheet, row, ",{%s:%s}", column->name,
				  column->style ?: count_style);
		else
			sheet_add(sheet, row, "   {%s:%d%s}", column->name,
				  width_of(column), column->style ?: "K");
	sheet_text(sheet, "\n");
}

void pcm_grid(struct pcm_run *run, const struct grid_column *columns,
	      size_t count, const char *count_style)
{
	struct sheet *sheet = &run->sheet;
	size_t width = 4;

	sheet_text(sheet, "Core");
	for (size_t i = 0; i < count; i++) {
		const struct grid_column *column = &columns[i];

		width += 3 + width_of(column);
		if (run->csv)
			sheet_add(sheet, NULL, ",%s",
				  column->csv_title ?: column->title);
		else
			sheet_add(sheet, NULL, " | %-*s", width_of(column),
				  column->title);
	}
	sheet_text(sheet, "\n");
	for (struct row *cpu = sheet->cpus; cpu; cpu = cpu->next)
		add_line(run, cpu, columns, count, count_style);
	if (!run->csv) {
		sheet_repeat(sheet, "-", width);
		sheet_text(sheet, "\n");
	}
	add_line(run, sheet->system, columns, count, count_style);
	if (!run->csv)
		sheet_text(sheet, "\n");
}
