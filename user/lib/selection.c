// SPDX-License-Identifier: LGPL-2.1-or-later
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "monitor.h"
#include "selection.h"

#define BLANKS " \t\r\n"

/* Exact, if there is such a column: ":H" and ":h" need not be the same. */
static int index_of(const struct kpcm_monitor *monitor, const char *name)
{
	for (size_t i = 0; i < monitor->nr_columns; i++)
		if (!strcmp(monitor->columns[i].info.name, name))
			return (int)i;
	for (size_t i = 0; i < monitor->nr_columns; i++)
		if (kp_same_name(monitor->columns[i].info.name, name))
			return (int)i;
	return -1;
}

/* Takes a metric, a family or "all". */
static int add_metrics(struct kpcm_monitor *monitor, const char *name)
{
	const struct kpcm_machine *machine = monitor->request.machine;
	bool known = false;

	for (size_t i = 0; i < machine->nr_metrics; i++) {
		const struct kpcm_metric *metric = &machine->metrics[i];
		int twin, result = 0;

		if (!kp_same_name(name, metric->name) &&
		    !kp_same_name(name, metric->family) &&
		    !kp_same_name(name, "all"))
			continue;
		known = true;
		/* A group's "CPI" counts user mode only, so it is no "cpi". */
		twin = index_of(monitor, metric->name);
		if (twin < 0 ||
		    strcmp(monitor->columns[twin].info.name, metric->name) != 0)
			result = kpcm_add_metric(monitor, metric->name);
		if (result < 0)
			return result;
	}
	return known ? 0 : kpcm_add_metric(monitor, name);
}

/* Brings the set of the columns' names up to date. */
static int note_names(const struct kpcm_monitor *monitor, struct kp_map *names,
		      size_t *noted)
{
	for (; *noted < monitor->nr_columns; ++*noted) {
		uint32_t *seen = kp_map_at(
			names,
			kp_hash_name(monitor->columns[*noted].info.name));

		if (!seen)
			return kp_no_memory();
		*seen = 1;
	}
	return 0;
}

static int add_list(struct kpcm_monitor *monitor, const char *list,
		    int (*add)(struct kpcm_monitor *, const char *))
{
	struct kp_map names = {};
	size_t noted = 0;
	int result = 0;

	while (result >= 0 && list && *(list += strspn(list, BLANKS ","))) {
		size_t length = 0;
		char *name;

		/* Commas between slashes belong to an event's terms. */
		for (bool inside = false;
		     list[length] && (inside || list[length] != ','); length++)
			inside ^= list[length] == '/';
		name = strndup(list, length);
		result = name ? note_names(monitor, &names, &noted) :
				kp_no_memory();
		if (result) {
			free(name);
			break;
		}
		list += length;
		while (strchr(BLANKS, name[length - 1]))
			name[--length] = '\0';
		if (!kp_map_get(&names, kp_hash_name(name)) ||
		    index_of(monitor, name) < 0)
			result = add(monitor, name);
		free(name);
	}
	kp_map_free(&names);
	return result < 0 ? result : 0;
}

int kpcm_add_lists(struct kpcm_monitor *monitor, const char *metrics,
		   const char *events)
{
	return add_list(monitor, metrics, add_metrics) ?:
		       add_list(monitor, events, kpcm_add_event);
}

int kp_column_find(const struct kpcm_monitor *monitor, const char *name)
{
	int index = index_of(monitor, name), length = 0;
	char names[256] = "";

	if (index >= 0)
		return index;
	for (size_t i = 0; i < monitor->nr_columns && length < 200; i++)
		length += snprintf(names + length, sizeof(names) - length,
				   "%s%.48s", i ? ", " : "",
				   monitor->columns[i].info.name);
	return kp_fail(ENOENT, "'%.64s' is not among what is measured: %s%s",
		       name, names, length < 200 ? "" : ", ...");
}

int kp_value_check(const struct kpcm_column *column,
		   const struct kpcm_value *value)
{
	if (column->problem)
		return kp_fail(EOPNOTSUPP, "cannot measure %s: %s",
			       column->name, column->problem);
	if (!isnan(value->value))
		return 0;
	return kp_fail(ENODATA, "%s has no value: %s", column->name,
		       value->status == KPCM_TOO_SHORT ?
			       "the span is too short for its counter" :
			       kpcm_status_name(value->status));
}
