// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * LIKWID's marker functions, over regions. "likwid-perfctr -m" preloads this,
 * so that it answers before the liblikwid that a program was linked with.
 */
#include <errno.h>
#include <kpcm.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "markers.h"

/* Regions need no set-up, and report at exit. */
void likwid_markerInit(void)
{
}

void likwid_markerThreadInit(void)
{
}

void likwid_markerClose(void)
{
}

/* All groups count all the time, in turns if they must. */
void likwid_markerNextGroup(void)
{
}

int likwid_markerRegisterRegion(const char *tag)
{
	return kpcm_region_get(tag) ? 0 : -errno;
}

int likwid_markerStartRegion(const char *tag)
{
	return kpcm_region_begin(kpcm_region_get(tag));
}

int likwid_markerStopRegion(const char *tag)
{
	return kpcm_region_end(kpcm_region_get(tag));
}

int likwid_markerResetRegion(const char *tag)
{
	return kpcm_region_reset(kpcm_region_get(tag));
}

struct query {
	pid_t thread;
	size_t nr_events;
	double *events;
	double time;
	uint64_t calls;
	unsigned int cpu, socket;
};

static int find_own(const struct kpcm_region_row *row, void *data)
{
	struct query *query = data;

	if (row->kind != KPCM_REGION_THREAD || row->thread != query->thread)
		return 0;
	for (size_t i = 0; i < query->nr_events; i++) {
		const struct kpcm_value *value = &row->values[i + 1];

		if (i + 1 >= row->nr_columns)
			query->events[i] = NAN;
		else if (value->status != KPCM_OTHER_SCOPE)
			query->events[i] = value->value;
	}
	query->time = row->values->value;
	query->calls = row->calls;
	query->cpu = row->cpu;
	query->socket = row->socket;
	return 1;
}

/* As in LIKWID, a socket's counts go to one thread, so that threads add up. */
static int add_socket(const struct kpcm_region_row *row, void *data)
{
	struct query *query = data;

	if (row->kind == KPCM_REGION_TOTAL || row->socket != query->socket)
		return 0;
	if (row->kind == KPCM_REGION_THREAD)
		return row->cpu < query->cpu ||
		       (row->cpu == query->cpu && row->thread < query->thread);
	for (size_t i = 0; i < query->nr_events && i + 1 < row->nr_columns; i++)
		if (row->values[i + 1].status != KPCM_OTHER_SCOPE)
			query->events[i] = row->values[i + 1].value;
	return 1;
}

void likwid_markerGetRegion(const char *tag, int *nr_events, double *events,
			    double *time, int *count)
{
	long known = strtol(getenv(KPCM_MARKER_EVENTS) ?: "", NULL, 10);
	struct query query = { .thread = gettid(), .events = events };
	struct kpcm_region *region = kpcm_region_get(tag);

	if (nr_events && events && *nr_events > 0 && known > 0)
		query.nr_events = MIN(*nr_events, known);
	for (size_t i = 0; i < query.nr_events; i++)
		events[i] = 0;
	if (region && kpcm_region_each(region, find_own, &query) > 0)
		kpcm_region_each(region, add_socket, &query);
	if (nr_events)
		*nr_events = (int)query.nr_events;
	if (time)
		*time = query.time;
	if (count)
		*count = (int)MIN(query.calls, INT_MAX);
}

/* The tool has no use for LIKWID's file. */
int likwid_markerWriteFile(const char *path)
{
	(void)path;
	return -EOPNOTSUPP;
}
