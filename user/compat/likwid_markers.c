// SPDX-License-Identifier: LGPL-2.1-or-later
/* likwid-perfctr -m: the command measures its regions, through user/markers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/regions.h"
#include "likwid.h"

/* One region of one process. */
struct marked {
	struct kpcm_region_row *threads;
	size_t nr_threads;
	const struct kpcm_region_row *sockets, *total;
};

static void set_environment(const struct likwid_run *run)
{
	char number[NUMBER_ROOM];

	regions_ask_nothing();
	for (size_t i = 0; i < run->options.nr_groups; i++) {
		const char *name = run->options.groups[i];
		/* The command may change its folder before its first region. */
		const char *path = kpcm_group_info(run->groups[i])->path;
		char *whole = strchr(path, '/') || !strcmp(path, name) ?
				      realpath(path, NULL) :
				      NULL;

		regions_ask("KPCM_GROUP", "|", whole ?: name);
		free(whole);
	}
	snprintf(number, sizeof(number), "%zu",
		 kpcm_group_info(*run->groups)->nr_events);
	setenv(KPCM_MARKER_EVENTS, number, 1);
	if (!likwid_preload("markers.so"))
		die(EXIT_FAILURE, "-m needs that library");
}

static int compare_threads(const void *a, const void *b)
{
	const struct kpcm_region_row *x = a, *y = b;

	return (int)x->cpu - (int)y->cpu ?: x->thread - y->thread;
}

/* A socket's value goes to its first thread alone, so that a sum is right. */
static struct kpcm_value value_of(const struct marked *marked, size_t index,
				  size_t column)
{
	const struct kpcm_region_row *thread = &marked->threads[index], *row;

	if (thread->values[column].status != KPCM_OTHER_SCOPE)
		return thread->values[column];
	for (row = marked->threads; row < thread; row++)
		if (row->socket == thread->socket)
			return (struct kpcm_value){ 0, 1, KPCM_OK };
	for (row = marked->sockets; row < marked->total; row++)
		if (row->socket == thread->socket)
			return row->values[column];
	return thread->values[column];
}

/* The group has @count columns, from @first. */
static void print_group(const struct likwid_run *run,
			const struct marked *marked, size_t group, size_t first,
			size_t count)
{
	size_t nr_threads = marked->nr_threads;
	struct kpcm_value *values =
		must(calloc(nr_threads * count, sizeof(*values)));
	unsigned int *cpus = must(calloc(nr_threads, sizeof(*cpus)));
	double *seconds = must(calloc(nr_threads, sizeof(*seconds)));
	uint64_t *calls = must(calloc(nr_threads, sizeof(*calls)));
	const struct likwid_result result = { group,	  cpus,
					      nr_threads, values,
					      seconds,	  marked->total->region,
					      calls };
	struct kpcm_value least = { .coverage = 1 };
	bool too_short = false;

	for (size_t i = 0; i < nr_threads; i++) {
		cpus[i] = marked->threads[i].cpu;
		seconds[i] = marked->threads[i].values->value;
		calls[i] = marked->threads[i].calls;
		for (size_t j = 0; j < count; j++) {
			struct kpcm_value *value = &values[i * count + j];

			*value = value_of(marked, i, first + j);
			too_short |= value->status == KPCM_TOO_SHORT &&
				     isnan(value->value);
			keep_least_covered(&least, value);
		}
	}
	likwid_print_result(run, &result);
	out_flush(run->out);
	note_coverage(result.region, &least);
	if (too_short)
		note("%s: its calls are too short for some counters' resolution",
		     result.region);
	free(calls);
	free(seconds);
	free(cpus);
	free(values);
}

static void print_group_of_all(const struct likwid_run *run,
			       const struct regions *regions, size_t group,
			       size_t first, size_t count)
{
	struct marked marked = { .threads = regions->rows };

	for (size_t i = 0; i < regions->nr_rows; i++) {
		struct kpcm_region_row *row = &regions->rows[i];

		marked.nr_threads += row->kind == KPCM_REGION_THREAD;
		if (row->kind != KPCM_REGION_TOTAL)
			continue;
		marked.sockets = marked.threads + marked.nr_threads;
		marked.total = row;
		qsort(marked.threads, marked.nr_threads, sizeof(*row),
		      compare_threads);
		if (marked.nr_threads)
			print_group(run, &marked, group, first, count);
		marked = (struct marked){ .threads = row + 1 };
	}
}

static void print_regions(const struct likwid_run *run,
			  const struct regions *regions)
{
	size_t first = 1;

	for (size_t i = 0; i < run->options.nr_groups; i++) {
		const struct kpcm_group_info *info =
			kpcm_group_info(run->groups[i]);
		size_t count = info->nr_events + info->nr_metrics;

		if (first + count > regions->nr_columns)
			die(EXIT_FAILURE,
			    "the command has not measured group %s",
			    info->name);
		/* Groups list every channel that a model can have. */
		regions_note(
			&regions->columns[first + (info->nr_metrics ?
							   info->nr_events :
							   0)],
			info->nr_metrics ?: count);
		print_group_of_all(run, regions, i, first, count);
		first += count;
	}
}

int likwid_markers(const struct likwid_run *run)
{
	struct regions regions;
	int status;

	set_environment(run);
	regions_open(&regions);
	status = command_wait(likwid_start_command(run), NULL);
	if (!run->options.output)
		likwid_print_rule(run->out);
	out_flush(run->out);
	if (regions_collect(&regions, *run->options.command))
		print_regions(run, &regions);
	regions_free(&regions);
	return status;
}
