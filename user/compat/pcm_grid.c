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

void pcm_grid_title(struct pcm_run *run)
{
	if (!run->csv)
		sheet_add(&run->sheet, run->sheet.system,
			  "Time elapsed: {ms:.0} ms\n");
}

static void add_legend(struct pcm_run *run, size_t index)
{
	const struct kpcm_column *column = kpcm_column(run->monitor, index);
	const char *title = *column->unit ? column->unit : column->name;

	if (column->problem)
		die(EXIT_FAILURE, "cannot count %s: %s", title,
		    column->problem);
	if (run->csv && !run->silent)
		note("Event%zu: %s", index, title);
	if (run->csv)
		return;
	sheet_add(&run->sheet, NULL, "Event%zu: ", index);
	sheet_text(&run->sheet, title);
	sheet_text(&run->sheet, "\n");
}

void pcm_event_grid(struct pcm_run *run, const struct grid_column *columns,
		    size_t count, size_t nr_events, size_t nr_slots,
		    const char *count_style)
{
	struct grid_column *all = must(calloc(count + nr_slots, sizeof(*all)));
	struct {
		char title[32], name[32];
	} *slots = must(calloc(nr_slots, sizeof(*slots)));

	for (size_t i = 0; i < count; i++)
		all[i] = columns[i];
	for (size_t i = 0; i < nr_slots; i++) {
		snprintf(slots[i].title, sizeof(slots[i].title), "Event%zu", i);
		snprintf(slots[i].name, sizeof(slots[i].name), "#%zu", i);
		all[count + i].title = slots[i].title;
		all[count + i].name = i < nr_events ? slots[i].name : "nothing";
		if (i < nr_events)
			add_legend(run, i);
	}
	if (!run->csv)
		sheet_text(&run->sheet, "\n");
	pcm_grid(run, all, count + nr_slots, count_style);
	free(slots);
	free(all);
}
