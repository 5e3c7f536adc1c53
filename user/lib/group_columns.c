// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns a group into a monitor's columns. */
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "group.h"
#include "monitor.h"

const char *kp_group_constant(const char *name)
{
	static const char *const constants[][2] = {
		{ "time", "time" },
		{ "inverseClock", "1 / tsc_hz" },
		{ "num_sockets", "num_sockets" },
		{ "num_numadomains", "num_numadomains" },
		{ "true", "1" },
		{ "false", "0" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		if (!strcasecmp(name, constants[i][0]))
			return constants[i][1];
	return NULL;
}

static unsigned int count_nodes(void)
{
	struct kp_cpuset nodes;
	unsigned int count = 0;

	if (kp_cpuset_read(&nodes, "/sys/devices/system/node/online"))
		return 1;
	for (size_t i = 0; i < ARRAY_SIZE(nodes.bits); i++)
		count += __builtin_popcountll(nodes.bits[i]);
	return count;
}

struct adder {
	struct kpcm_monitor *monitor;
	const struct kpcm_group *group;
	void *names; /* a tsearch() tree of the columns, if names must differ */
	bool merge;
};

/* Defines each variable as the formula spells it, the first time it shows. */
static int define_name(struct kp_formula *formula, const char *name, void *data)
{
	const struct adder *adder = data;
	const struct kp_group_event *event;
	const char *meaning;
	char number[16];
	int err = 0;

	event = kp_group_variable(adder->group, name);
	meaning = event ? event->formula : kp_group_constant(name);
	if (meaning && !strcmp(meaning, "num_numadomains")) {
		snprintf(number, sizeof(number), "%u", count_nodes());
		meaning = number;
	}
	if (meaning && strcmp(meaning, name) != 0)
		err = kpcm_define(adder->monitor, name, meaning);
	return err && err != -EEXIST ? err : kp_emit_constant(formula, 0);
}

static struct kp_column *last_column(const struct kpcm_monitor *monitor)
{
	return &monitor->columns[monitor->nr_columns - 1];
}

static int set_text(const char **field, const char *text)
{
	char *copy = strdup(text);

	if (!copy)
		return kp_no_memory();
	free((char *)*field);
	*field = copy;
	return 0;
}

static int add_missing(struct kpcm_monitor *monitor, const char *name,
		       const char *problem)
{
	int err = kpcm_add_formula(monitor, name, "", "0");

	return err < 0 ? err :
			 set_text(&last_column(monitor)->info.problem, problem);
}

static int add_event(struct kpcm_monitor *monitor,
		     const struct kp_group_event *event)
{
	int err;

	if (event->problem)
		return add_missing(monitor, event->name, event->problem);
	if (event->derived)
		return kpcm_add_formula(monitor, event->name, "",
					event->formula);
	err = kpcm_add_event(monitor, strndupa(event->formula + 1,
					       strlen(event->formula) - 2));
	return err < 0 ?
		       err :
		       set_text(&last_column(monitor)->info.name, event->name);
}

static int add_metric(struct adder *adder, const struct kp_group_metric *metric)
{
	struct kpcm_monitor *monitor = adder->monitor;
	struct kp_formula scratch = {};
	int err;

	if (metric->problem)
		return add_missing(monitor, metric->name, metric->problem);
	err = kp_emit_text(&scratch, metric->formula, define_name, adder);
	kp_formula_free(&scratch);
	/* An EVENTSET's lines have their own modes. */
	monitor->exclude = adder->group->portable ? KPCM_EXCLUDE_KERNEL : 0;
	err = err   ?:
		      kpcm_add_formula(monitor, metric->name, "",
				       metric->formula);
	if (err >= 0)
		last_column(monitor)->info.decimals = 4;
	return err;
}

static bool same_values(const struct kp_column *a, const struct kp_column *b)
{
	if (a->info.problem || b->info.problem)
		return a->info.problem && b->info.problem;
	if (a->formula.nr_steps != b->formula.nr_steps)
		return false;
	for (size_t i = 0; i < a->formula.nr_steps; i++) {
		const struct kp_step *x = &a->formula.steps[i];
		const struct kp_step *y = &b->formula.steps[i];

		if (x->op != y->op || x->operand != y->operand ||
		    x->index != y->index ||
		    (x->op == KP_CALL ? x->function != y->function :
					x->constant != y->constant))
			return false;
	}
	return true;
}

static int compare_columns(const void *a, const void *b)
{
	return strcmp(((const struct kp_column *)a)->info.name,
		      ((const struct kp_column *)b)->info.name);
}

/* Gives the column that has this name already, or NULL after noting it. */
static int note_name(struct adder *adder, const struct kp_column *column,
		     const struct kp_column **twin)
{
	/* The array moves as it grows, but what a column points to stays. */
	struct kp_column *copy = malloc(sizeof(*copy)), **found = NULL;

	if (copy) {
		*copy = *column;
		found = tsearch(copy, &adder->names, compare_columns);
	}
	*twin = found && *found != copy ? *found : NULL;
	if (!found || *twin)
		free(copy);
	return found ? 0 : kp_no_memory();
}

/* Drops the last column if it repeats one, or renames it if it differs. */
static int merge_column(struct adder *adder, size_t number)
{
	struct kp_column *column = last_column(adder->monitor);
	const struct kp_column *twin;
	char *name;

	for (;;) {
		int err = note_name(adder, column, &twin);

		if (err || !twin)
			return err;
		if (same_values(column, twin))
			break;
		if (asprintf(&name, "%s (%s:%zu)", column->info.name,
			     adder->group->info.name, number) < 0)
			return kp_no_memory();
		free((char *)column->info.name);
		column->info.name = name;
	}
	free((char *)column->info.name);
	free((char *)column->info.unit);
	free((char *)column->info.problem);
	kp_formula_free(&column->formula);
	adder->monitor->nr_columns--;
	return 0;
}

static int add_columns(struct adder *adder, bool events)
{
	const struct kpcm_group *group = adder->group;
	struct kpcm_monitor *monitor = adder->monitor;
	const struct kp_column *twin;
	int err = 0;

	for (size_t i = 0; !err && adder->merge && i < monitor->nr_columns; i++)
		err = note_name(adder, &monitor->columns[i], &twin);
	for (size_t i = 0; !err && events && i < group->nr_events; i++) {
		const struct kp_group_event *event = &group->events[i];

		monitor->exclude = event->derived ? KPCM_EXCLUDE_KERNEL : 0;
		err = add_event(monitor, event);
		if (err < 0)
			return kp_group_blame(group, event->line, err);
		err = adder->merge ? merge_column(adder, i + 1) : 0;
	}
	for (size_t i = 0; !err && i < group->nr_metrics; i++) {
		/* A thread's work is set against its socket's traffic. */
		monitor->borrow = group->info.metrics &&
				  group->info.metrics[i].scope ==
					  KPCM_SCOPE_CPU;
		err = add_metric(adder, &group->metrics[i]);
		if (err < 0)
			return kp_group_blame(group, group->metrics[i].line,
					      err);
		err = adder->merge ? merge_column(adder, i + 1) : 0;
	}
	return err;
}

/* The widest scope is the lowest. A column with no counter has a CPU's. */
static enum kpcm_scope narrowest(const struct kpcm_monitor *monitor,
				 const struct kp_column *column, bool *counts)
{
	enum kpcm_scope scope = KPCM_SCOPE_SYSTEM;

	for (size_t i = 0; i < column->formula.nr_steps; i++) {
		const struct kp_step *step = &column->formula.steps[i];
		int counter = step->operand == KP_INPUT ?
				      monitor->inputs[step->index].counter :
				      -1;

		if (counter >= 0 &&
		    monitor->counters[counter].unit->info.scope > scope)
			scope = monitor->counters[counter].unit->info.scope;
	}
	*counts |= scope != KPCM_SCOPE_SYSTEM;
	return scope == KPCM_SCOPE_SYSTEM ? KPCM_SCOPE_CPU : scope;
}

/* A group that has only its run time left has measured nothing. */
static int spread_problem(struct kpcm_monitor *monitor, size_t first)
{
	const char *problem = NULL;
	bool counts = false;
	int err = 0;

	for (size_t i = first; i < monitor->nr_columns; i++) {
		problem = problem ?: monitor->columns[i].info.problem;
		narrowest(monitor, &monitor->columns[i], &counts);
	}
	for (size_t i = first; !counts && problem && i < monitor->nr_columns;
	     i++)
		if (!err && !monitor->columns[i].info.problem)
			err = set_text(&monitor->columns[i].info.problem,
				       problem);
	return err;
}

int kpcm_add_group(struct kpcm_monitor *monitor, const struct kpcm_group *group,
		   unsigned int flags)
{
	struct adder adder = { monitor, group,
			       .merge = flags & KPCM_GROUP_MERGE };
	void *definitions = monitor->definitions;
	size_t first = monitor->nr_columns;
	int err;

	if (flags & ~(KPCM_GROUP_EVENTS | KPCM_GROUP_MERGE))
		return kp_fail(EINVAL, "unknown flags %#x", flags);
	/* Every group has its own PMC0. */
	monitor->definitions = NULL;
	err = add_columns(&adder,
			  (flags & KPCM_GROUP_EVENTS) || !group->nr_metrics);
	monitor->exclude = 0;
	monitor->borrow = false;
	for (size_t i = 0; i < monitor->nr_inputs; i++)
		if (monitor->inputs[i].borrow &&
		    (monitor->request.detail & PCM_DETAIL_CPU))
			monitor->request.detail |= PCM_DETAIL_SOCKET;
	tdestroy(adder.names, free);
	tdestroy(monitor->definitions, free);
	monitor->definitions = definitions;
	err = err ?: spread_problem(monitor, first);
	return err ?: (int)first;
}

int kp_group_try(const struct kpcm_group *group, unsigned int flags,
		 struct kpcm_monitor **monitor)
{
	/* A thread needs the least permission, but netlink follows none. */
	struct kpcm_config config = {
		.period_ns = KP_NS_PER_S,
		.target = group->machine->info.source == KPCM_SOURCE_NETLINK ?
				  KPCM_TARGET_CPUS :
				  KPCM_TARGET_THREAD,
	};
	int err = kpcm_monitor_new(group->machine, &config, monitor);

	return err ?: kpcm_add_group(*monitor, group, flags);
}

int kp_group_find_scopes(struct kpcm_group *group)
{
	struct kpcm_monitor *monitor;
	int err = kp_group_try(group, KPCM_GROUP_EVENTS, &monitor);
	bool counts = false;

	for (size_t i = 0; !err && i < monitor->nr_columns; i++)
		group->items[i].scope =
			narrowest(monitor, &monitor->columns[i], &counts);
	kpcm_monitor_free(monitor);
	return err;
}
