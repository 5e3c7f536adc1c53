// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lays out the rows, and finds where each has its inputs in a sample. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "monitor.h"

__attribute__((format(printf, 4, 5))) static struct kpcm_row *
add_row(struct kpcm_monitor *monitor, enum kpcm_scope scope,
	const struct kpcm_cpu *cpu, const char *format, ...)
{
	struct kpcm_row *row = KP_APPEND(monitor->rows, monitor->nr_rows);
	va_list args;

	if (!row)
		return NULL;
	row->scope = scope;
	row->socket = cpu ? cpu->socket : 0;
	row->cpu = cpu ? cpu->cpu : 0;
	va_start(args, format);
	vsnprintf(row->name, sizeof(row->name), format, args);
	va_end(args);
	return row;
}

static bool add_task_row(struct kpcm_monitor *monitor)
{
	static const char *const names[] = {
		[KPCM_TARGET_THREAD] = "thread",
		[KPCM_TARGET_COMMAND] = "command",
		[KPCM_TARGET_CGROUP] = "cgroup",
	};
	const struct kpcm_config *config = &monitor->request.config;

	if (config->target == KPCM_TARGET_PROCESS)
		return add_row(monitor, KPCM_SCOPE_TASK, NULL, "pid%d",
			       config->pid);
	return config->target == KPCM_TARGET_CPUS ||
	       add_row(monitor, KPCM_SCOPE_TASK, NULL, "%s",
		       names[config->target]);
}

/* "socket1", or "socket1/die0" where the socket has several. */
static void name_place(const struct kpcm_machine *machine,
		       const struct kpcm_cpu *cpu, bool by_die, char name[32])
{
	int length = snprintf(name, 32, "socket%u", cpu->socket);

	for (size_t i = 0; by_die && i < machine->nr_cpus; i++) {
		if (machine->cpus[i].socket == cpu->socket &&
		    machine->cpus[i].die != cpu->die) {
			snprintf(name + length, 32 - length, "/die%u",
				 cpu->die);
			return;
		}
	}
}

static bool add_domain_rows(struct kpcm_monitor *monitor, enum kpcm_scope scope)
{
	const struct kp_request *request = &monitor->request;
	const struct kpcm_machine *machine = request->machine;
	bool ok = true;

	if (!(request->config.rows & KPCM_PER(scope)))
		return true;
	for (size_t i = 0; ok && i < machine->nr_cpus; i++) {
		const struct kpcm_cpu *cpu = &machine->cpus[i];
		char place[32];

		if (kp_domain_first(machine, cpu, scope) != cpu ||
		    !kp_request_covers(request, cpu, scope))
			continue;
		name_place(machine, cpu, scope == KPCM_SCOPE_CORE, place);
		if (scope == KPCM_SCOPE_CPU)
			ok = add_row(monitor, scope, cpu, "cpu%u", cpu->cpu);
		else if (scope == KPCM_SCOPE_CORE)
			ok = add_row(monitor, scope, cpu, "%s/core%u", place,
				     cpu->core);
		else
			ok = add_row(monitor, scope, cpu, "%s", place);
	}
	return ok;
}

static bool is_box(const struct kpcm_row *row, const struct kp_unit *unit,
		   const struct pcm_value_info *info)
{
	return row->unit == &unit->info && row->cpu == info->cpu &&
	       row->box == info->box;
}

/* Counted within the socket, since sources differ in their ids. */
static unsigned int l3_number(const struct kpcm_machine *machine,
			      const struct kpcm_cpu *cpu)
{
	unsigned int number = 0;

	for (size_t i = 0; i < machine->nr_cpus; i++) {
		const struct kpcm_cpu *other = &machine->cpus[i];

		number += other->socket == cpu->socket && other->l3 < cpu->l3 &&
			  kp_domain_first(machine, other, KPCM_SCOPE_L3) ==
				  other;
	}
	return number;
}

static bool add_box_row(struct kpcm_monitor *monitor,
			const struct kp_unit *unit,
			const struct pcm_value_info *info)
{
	const struct kpcm_machine *machine = monitor->request.machine;
	const struct kpcm_cpu *cpu = kp_cpu_find(machine, info->cpu);
	bool l3 = unit->info.scope == KPCM_SCOPE_L3;
	struct kpcm_row *row;
	char place[32];

	for (size_t i = 0; i < monitor->nr_rows; i++)
		if (is_box(&monitor->rows[i], unit, info))
			return true;
	if (!cpu)
		return true;
	name_place(machine, cpu, unit->info.scope == KPCM_SCOPE_DIE, place);
	if (l3 || unit->info.nr_boxes > 1)
		row = add_row(monitor, KPCM_SCOPE_BOX, cpu, "%s/%s_%u", place,
			      unit->info.name,
			      l3 ? l3_number(machine, cpu) : info->box);
	else
		row = add_row(monitor, KPCM_SCOPE_BOX, cpu, "%s/%s", place,
			      unit->info.name);
	if (row) {
		row->unit = &unit->info;
		row->box = info->box;
	}
	return row;
}

static int compare_rows(const void *a, const void *b)
{
	return strverscmp(((const struct kpcm_row *)a)->name,
			  ((const struct kpcm_row *)b)->name);
}

static bool add_box_rows(struct kpcm_monitor *monitor)
{
	size_t first = monitor->nr_rows;

	for (size_t kind = 0; kind < KP_NR_FEEDS; kind++) {
		const struct kp_feed *feed = &monitor->feeds[kind];

		for (size_t i = 0; feed->ops && i < feed->nr_values; i++) {
			const struct pcm_value_info *info = &feed->layout[i];

			if (info->scope == PCM_SCOPE_BOX &&
			    !add_box_row(monitor,
					 feed->counters[info->event]->unit,
					 info))
				return false;
		}
	}
	if (monitor->nr_rows > first)
		qsort(monitor->rows + first, monitor->nr_rows - first,
		      sizeof(*monitor->rows), compare_rows);
	return true;
}

static bool add_rows(struct kpcm_monitor *monitor)
{
	return add_task_row(monitor) &&
	       add_domain_rows(monitor, KPCM_SCOPE_CPU) &&
	       add_domain_rows(monitor, KPCM_SCOPE_CORE) &&
	       add_box_rows(monitor) &&
	       add_domain_rows(monitor, KPCM_SCOPE_SOCKET) &&
	       (!(monitor->request.config.rows & KPCM_PER(KPCM_SCOPE_SYSTEM)) ||
		add_row(monitor, KPCM_SCOPE_SYSTEM, NULL, "system"));
}

/* The share of a row's CPUs that a core unit has. */
static float unit_share(const struct kp_request *request,
			const struct kpcm_row *row, const char *unit)
{
	const struct kpcm_machine *machine = request->machine;
	const struct kpcm_cpu *home = kp_cpu_find(machine, row->cpu);
	bool efficiency = !strcmp(unit, "cpu_atom");
	unsigned int all = 0, own = 0;

	if (machine->cores != KP_ALL_CORES)
		return 1;
	for (size_t i = 0; i < machine->nr_cpus; i++) {
		const struct kpcm_cpu *cpu = &machine->cpus[i];

		if (kp_cpuset_has(&request->cpus, cpu->cpu) &&
		    kp_same_domain(cpu, home ?: cpu, row->scope)) {
			all++;
			own += cpu->efficiency == efficiency;
		}
	}
	return all ? (float)own / (float)all : 0;
}

/* The scope of the values that a row takes; -1 if it can have none. */
static int source_scope(const struct kp_request *request,
			const struct kpcm_row *row,
			const struct kp_counter *counter,
			const struct kp_cell *cell)
{
	bool borrow =
		cell->mode != KP_EXACT &&
		(cell->borrow || (request->config.flags & KPCM_BORROW_WIDE));
	enum kpcm_scope scope = counter->unit->info.scope;

	if (kp_follows_task(counter->feed))
		return row->scope == KPCM_SCOPE_TASK ? PCM_SCOPE_SYSTEM : -1;
	switch (row->scope) {
	case KPCM_SCOPE_TASK:
		return borrow ? PCM_SCOPE_SYSTEM : -1;
	case KPCM_SCOPE_BOX:
		return row->unit == &counter->unit->info ? PCM_SCOPE_BOX : -1;
	case KPCM_SCOPE_CORE:
	case KPCM_SCOPE_CPU:
		if (scope == KPCM_SCOPE_CORE || scope == KPCM_SCOPE_CPU)
			return scope;
		return borrow ? PCM_SCOPE_SOCKET : -1;
	default:
		return row->scope;
	}
}

static bool belongs(const struct kpcm_machine *machine,
		    const struct kpcm_row *row, const struct kp_unit *unit,
		    const struct pcm_value_info *info)
{
	const struct kpcm_cpu *ours, *theirs;

	if (info->scope == PCM_SCOPE_SYSTEM)
		return true;
	if (info->socket != row->socket || info->scope == PCM_SCOPE_SOCKET)
		return info->socket == row->socket;
	if (info->scope == PCM_SCOPE_BOX)
		return is_box(row, unit, info);
	if (info->scope == PCM_SCOPE_CPU && row->scope == KPCM_SCOPE_CPU)
		return info->cpu == row->cpu;
	ours = kp_cpu_find(machine, row->cpu);
	theirs = kp_cpu_find(machine, info->cpu);
	return ours && theirs && kp_same_domain(ours, theirs, KPCM_SCOPE_CORE);
}

static int add_term(struct kpcm_monitor *monitor, struct kp_cell *cell,
		    size_t index)
{
	if (cell->bound) {
		struct kp_term *term =
			KP_APPEND(monitor->terms, monitor->nr_terms);

		if (!term)
			return kp_no_memory();
		*term = cell->term;
		cell->term.next = monitor->nr_terms;
	}
	cell->term.index = index;
	cell->bound = true;
	return 0;
}

/* The indexes of one counter's values in its feed's samples. */
struct places {
	size_t *indexes;
	size_t count;
};

static int bind_counter(struct kpcm_monitor *monitor,
			const struct kpcm_row *row,
			const struct kp_counter *counter,
			const struct places *places, struct kp_cell *cell)
{
	const struct kp_request *request = &monitor->request;
	const struct kp_feed *feed = &monitor->feeds[counter->feed];
	int scope = source_scope(request, row, counter, cell), err = 0;

	cell->feed = counter->feed;
	cell->traits = counter->traits;
	cell->scale = counter->scale;
	if (scope < 0) {
		cell->otherwise.status = KPCM_OTHER_SCOPE;
		return 0;
	}
	if (counter->absent ||
	    (counter->unit->core &&
	     !unit_share(request, row, counter->event.unit))) {
		cell->otherwise = (struct kpcm_value){ NAN, 1, KPCM_ABSENT };
		return 0;
	}
	if (counter->problem)
		return 0;
	if (counter->event.flags & PCM_EVENT_ONE_BOX)
		cell->otherwise = (struct kpcm_value){ NAN, 1, KPCM_ABSENT };

	for (size_t i = 0; !err && i < places->count; i++) {
		const struct pcm_value_info *info =
			&feed->layout[places->indexes[i]];

		if ((int)info->scope != scope ||
		    !belongs(request->machine, row, counter->unit, info))
			continue;
		/* A core's count shows once, so that the rows add up. */
		if (cell->mode == KP_EXACT && scope == PCM_SCOPE_CORE &&
		    info->cpu != row->cpu &&
		    kp_cpuset_has(&request->cpus, info->cpu))
			cell->otherwise.status = KPCM_OTHER_SCOPE;
		else
			err = add_term(monitor, cell, places->indexes[i]);
	}
	return err;
}

/* A count over the CPUs that have an event is partial; a ratio would be wrong. */
static void bind_lacking(const struct kp_request *request,
			 const struct kpcm_row *row, const char *unit,
			 struct kp_cell *cell)
{
	float share = unit_share(request, row, unit);

	if (row->scope == KPCM_SCOPE_BOX ||
	    (request->config.target != KPCM_TARGET_CPUS &&
	     row->scope != KPCM_SCOPE_TASK))
		cell->otherwise.status = KPCM_OTHER_SCOPE;
	else if (!share || cell->mode == KP_EXACT)
		cell->otherwise =
			(struct kpcm_value){ NAN, 1 - share, KPCM_ABSENT };
}

static int find_places(const struct kp_feed *feed,
		       const struct kp_counter *counter, struct places *places)
{
	for (size_t i = 0; feed->ops && i < feed->nr_values; i++) {
		size_t *index;

		if (feed->counters[feed->layout[i].event] != counter)
			continue;
		index = KP_APPEND(places->indexes, places->count);
		if (!index)
			return kp_no_memory();
		*index = i;
	}
	return 0;
}

static int bind_input(struct kpcm_monitor *monitor, size_t index)
{
	const struct kp_input *input = &monitor->inputs[index];
	const struct kp_counter *counter = NULL;
	struct places places = {};
	int err = 0;

	if (input->counter >= 0) {
		counter = &monitor->counters[input->counter];
		err = find_places(&monitor->feeds[counter->feed], counter,
				  &places);
	}
	for (size_t i = 0; !err && i < monitor->nr_rows; i++) {
		struct kp_cell *cell =
			&monitor->cells[i * monitor->nr_inputs + index];

		cell->mode = input->mode;
		cell->borrow = input->borrow;
		cell->otherwise =
			(struct kpcm_value){ NAN, 0, KPCM_UNSUPPORTED };
		cell->held = (struct kpcm_value){ NAN, 0, KPCM_LATE };
		if (counter)
			err = bind_counter(monitor, &monitor->rows[i], counter,
					   &places, cell);
		else if (input->lacking)
			bind_lacking(&monitor->request, &monitor->rows[i],
				     input->lacking, cell);
	}
	free(places.indexes);
	return err;
}

int kp_rows_build(struct kpcm_monitor *monitor)
{
	int err = 0;

	if (!add_rows(monitor))
		return kp_no_memory();
	monitor->cells = calloc(monitor->nr_rows * monitor->nr_inputs + 1,
				sizeof(*monitor->cells));
	monitor->loaded =
		calloc(monitor->nr_inputs + 1, sizeof(*monitor->loaded));
	if (!monitor->cells || !monitor->loaded)
		return kp_no_memory();
	for (size_t i = 0; !err && i < monitor->nr_inputs; i++)
		err = bind_input(monitor, i);
	return err;
}
