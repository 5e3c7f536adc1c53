// SPDX-License-Identifier: LGPL-2.1-or-later
/* A group's tables: its events and its metrics, by CPU and as statistics. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "likwid.h"

#define NR_STATISTICS 4

struct printer {
	const struct likwid_run *run;
	const struct likwid_result *result;
	const struct kpcm_group_info *group;
	size_t width; /* of CSV lines */
	struct likwid_table table;
	bool statistics;
};

static void add_cpu_headings(struct printer *printer)
{
	const struct likwid_result *result = printer->result;

	for (size_t i = 0; i < result->nr_cpus; i++)
		likwid_add_cell(&printer->table, "HWThread %u",
				result->cpus[i]);
}

static void begin_table(struct printer *printer, bool events)
{
	static const char *const names[NR_STATISTICS] = { "Sum", "Min", "Max",
							  "Avg" };
	struct likwid_table *table = &printer->table;

	likwid_add_cell(table, events ? "Event" : "Metric");
	if (events)
		likwid_add_cell(table, "Counter");
	table->nr_texts = table->nr_cells;
	for (size_t i = 0; printer->statistics && i < NR_STATISTICS; i++)
		likwid_add_cell(table, "%s", names[i]);
	if (!printer->statistics)
		add_cpu_headings(printer);
	table->nr_columns = table->nr_cells;
}

/* An idle CPU's ratio is left out. Any other gap leaves no true total. */
static void add_statistics(struct printer *printer,
			   const struct kpcm_value *value, size_t stride)
{
	double sum = 0, least = INFINITY, most = -INFINITY, count = 0;
	struct likwid_table *table = &printer->table;

	for (size_t i = 0; i < printer->result->nr_cpus; i++, value += stride) {
		if (value->status == KPCM_UNDEFINED ||
		    value->status == KPCM_ABSENT)
			continue;
		sum += value->value;
		least = fmin(least, value->value);
		most = fmax(most, value->value);
		count++;
	}
	if (!count || isnan(sum)) {
		sum = NAN;
		least = NAN;
		most = NAN;
	}
	likwid_add_number(table, sum);
	likwid_add_number(table, least);
	likwid_add_number(table, most);
	likwid_add_number(table, sum / count);
}

static void add_row(struct printer *printer, const struct kpcm_group_item *item,
		    const struct kpcm_value *values, size_t stride)
{
	struct likwid_table *table = &printer->table;

	likwid_add_cell(table, "%s%s", item->name,
			printer->statistics ? " STAT" : "");
	if (item->counter)
		likwid_add_cell(table, "%s", item->counter);
	if (printer->statistics)
		add_statistics(printer, values, stride);
	for (size_t i = 0; !printer->statistics && i < printer->result->nr_cpus;
	     i++)
		likwid_add_number(table, values[i * stride].value);
}

static void add_runtime(struct printer *printer)
{
	static const struct kpcm_group_item item = {
		.name = "Runtime (RDTSC) [s]", .counter = "TSC"
	};
	const struct likwid_result *result = printer->result;
	struct kpcm_value *values =
		must(calloc(result->nr_cpus, sizeof(*values)));

	for (size_t i = 0; i < result->nr_cpus; i++)
		values[i].value = result->seconds[i];
	add_row(printer, &item, values, 1);
	free(values);
}

static void print_csv_title(const struct printer *printer, const char *kind,
			    size_t nr_rows)
{
	const struct likwid_result *result = printer->result;
	struct out *out = printer->run->out;
	char *region;

	out_text(out, "TABLE,");
	if (result->region) {
		if (asprintf(&region, "Region %s", result->region) < 0)
			region = NULL;
		out_csv_text(out, must(region));
		out_char(out, ',');
		free(region);
	}
	out_format(out, "Group %zu %s%s,", result->group + 1, kind,
		   printer->statistics ? " STAT" : "");
	out_csv_text(out, printer->group->name);
	out_format(out, ",%zu", nr_rows);
	likwid_end_line(out, result->region ? 5 : 4, printer->width);
}

static void print_region_info(struct printer *printer)
{
	const struct likwid_result *result = printer->result;
	struct likwid_table *table = &printer->table;

	table->nr_texts = 1;
	table->nr_columns = 1 + result->nr_cpus;
	likwid_add_cell(table, "Region Info");
	add_cpu_headings(printer);
	likwid_add_cell(table, "RDTSC Runtime [s]");
	for (size_t i = 0; i < result->nr_cpus; i++)
		likwid_add_cell(table, "%.6f", result->seconds[i]);
	likwid_add_cell(table, "call count");
	for (size_t i = 0; i < result->nr_cpus; i++)
		likwid_add_cell(table, "%" PRIu64, result->calls[i]);
	likwid_print_table(printer->run, table, printer->width);
}

static void print_items(struct printer *printer, bool events, bool statistics)
{
	const struct kpcm_group_info *group = printer->group;
	const struct kpcm_group_item *items = events ? group->events :
						       group->metrics;
	size_t count = events ? group->nr_events : group->nr_metrics;
	const struct kpcm_value *values =
		printer->result->values + (events ? 0 : group->nr_events);

	printer->statistics = statistics;
	if (printer->run->options.csv)
		print_csv_title(printer, events ? "Raw" : "Metric",
				count + !group->nr_metrics);
	if (events && !statistics && printer->result->region)
		print_region_info(printer);
	begin_table(printer, events);
	if (!group->nr_metrics)
		add_runtime(printer);
	for (size_t i = 0; i < count; i++)
		add_row(printer, &items[i], &values[i],
			group->nr_events + group->nr_metrics);
	likwid_print_table(printer->run, &printer->table, printer->width);
}

static void print_title(const struct printer *printer)
{
	const struct likwid_result *result = printer->result;
	struct out *out = printer->run->out;

	if (printer->run->options.output)
		likwid_print_banner(printer->run);
	if (result->region) {
		out_text(out, "Region ");
		out_plain_text(out, result->region);
		out_text(out, ", ");
	}
	out_format(out, "Group %zu: ", result->group + 1);
	out_plain_text(out, printer->group->name);
	out_char(out, '\n');
}

void likwid_print_result(const struct likwid_run *run,
			 const struct likwid_result *result)
{
	bool statistics = run->options.stats || result->nr_cpus > 1;
	struct printer printer = {
		.run = run,
		.result = result,
		.group = kpcm_group_info(run->groups[result->group]),
		.width = 2 +
			 MAX(result->nr_cpus, statistics ? NR_STATISTICS : 0),
	};

	if (run->options.csv)
		likwid_print_csv_info(run, printer.width);
	else
		print_title(&printer);
	print_items(&printer, true, false);
	if (statistics)
		print_items(&printer, true, true);
	if (printer.group->nr_metrics)
		print_items(&printer, false, false);
	if (printer.group->nr_metrics && statistics)
		print_items(&printer, false, true);
}
