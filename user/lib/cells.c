// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds where each row has its inputs in a sample. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "monitor.h"

/* The samples' values, by counter and by the part of the machine they are in. */
struct catalogue {
	struct kp_map heads; /* in terms, plus one */
	struct kp_term *terms;
	size_t nr_terms;
};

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
		    kp_domain_first(machine, cpu, row->scope) ==
			    kp_domain_first(machine, home ?: cpu, row->scope)) {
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
	case KPCM_SCOPE_DIE:
		if (scope == KPCM_SCOPE_CORE || scope == KPCM_SCOPE_CPU)
			return scope;
		return scope >= KPCM_SCOPE_DIE ? PCM_SCOPE_BOX : -1;
	default:
		return row->scope;
	}
}

/* Names a counter's values in the part of the machine that has @where. */
static uint64_t key_of(const struct kpcm_monitor *monitor,
		       const struct kp_counter *counter, enum kpcm_scope part,
		       const struct pcm_value_info *where)
{
	const struct kpcm_machine *machine = monitor->request.machine;
	const struct kpcm_cpu *cpu = kp_cpu_find(machine, where->cpu);
	uint64_t key = (counter - monitor->counters) * 8 + part;

	key *= KPCM_MAX_CPUS;
	if (part == KPCM_SCOPE_SYSTEM || part == KPCM_SCOPE_SOCKET)
		return key << 32 | (part ? where->socket : 0);
	if (part == KPCM_SCOPE_BOX || !cpu)
		return (key + where->cpu) << 32 | where->box;
	return (key + kp_domain_first(machine, cpu, part)->cpu) << 32;
}

static int enter(struct catalogue *catalogue, uint64_t key, size_t index)
{
	struct kp_term *term = KP_APPEND(catalogue->terms, catalogue->nr_terms);
	uint32_t *head = kp_map_at(&catalogue->heads, key);

	if (!term || !head)
		return kp_no_memory();
	*term = (struct kp_term){ index, *head };
	*head = catalogue->nr_terms;
	return 0;
}

/* A value goes under its own part, and under the rows that add it up. */
static int enter_feed(const struct kpcm_monitor *monitor,
		      const struct kp_feed *feed, struct catalogue *catalogue)
{
	unsigned int rows = monitor->request.config.rows;
	int err = 0;

	for (size_t i = 0; !err && i < feed->nr_values; i++) {
		const struct pcm_value_info *info = &feed->layout[i];
		const struct kp_counter *counter = feed->counters[info->event];
		unsigned int parts = KPCM_PER(info->scope);

		if (info->scope == PCM_SCOPE_CPU)
			parts |= rows & KPCM_PER(KPCM_SCOPE_CORE);
		if (info->scope > PCM_SCOPE_DIE)
			parts |= rows & KPCM_PER(KPCM_SCOPE_DIE);
		for (; !err && parts; parts &= parts - 1)
			err = enter(catalogue,
				    key_of(monitor, counter,
					   __builtin_ctz(parts), info),
				    i);
	}
	return err;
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
	cell->plain = !cell->bound &&
		      !(cell->traits & (PCM_TRAIT_LEVEL | PCM_TRAIT_COARSE));
	cell->bound = true;
	return 0;
}

static int bind_values(struct kpcm_monitor *monitor, const struct kpcm_row *row,
		       const struct kp_counter *counter, enum kpcm_scope scope,
		       const struct catalogue *catalogue, struct kp_cell *cell)
{
	struct pcm_value_info where = { .socket = row->socket,
					.cpu = row->cpu,
					.box = row->box };
	uint64_t key = key_of(monitor, counter, MIN(scope, row->scope), &where);
	const struct kp_term *term;
	int err = 0;

	for (uint32_t at = kp_map_get(&catalogue->heads, key); !err && at;
	     at = term->next) {
		const struct pcm_value_info *info;

		term = &catalogue->terms[at - 1];
		info = &monitor->feeds[counter->feed].layout[term->index];
		/* A core's count shows once, so that the rows add up. */
		if (cell->mode == KP_EXACT && scope == KPCM_SCOPE_CORE &&
		    row->scope == KPCM_SCOPE_CPU && info->cpu != row->cpu &&
		    kp_cpuset_has(&monitor->request.cpus, info->cpu))
			cell->otherwise.status = KPCM_OTHER_SCOPE;
		else
			err = add_term(monitor, cell, term->index);
	}
	return err;
}

static int bind_counter(struct kpcm_monitor *monitor,
			const struct kpcm_row *row,
			const struct kp_counter *counter,
			const struct catalogue *catalogue, struct kp_cell *cell)
{
	const struct kp_request *request = &monitor->request;
	int scope = source_scope(request, row, counter, cell);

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
	return bind_values(monitor, row, counter, scope, catalogue, cell);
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

static int bind_row(struct kpcm_monitor *monitor, size_t index,
		    const struct catalogue *catalogue)
{
	struct kp_cell *cell = &monitor->cells[index * monitor->nr_inputs];
	const struct kpcm_row *row = &monitor->rows[index];
	int err = 0;

	for (size_t i = 0; !err && i < monitor->nr_inputs; i++, cell++) {
		const struct kp_input *input = &monitor->inputs[i];

		cell->mode = input->mode;
		cell->borrow = input->borrow;
		cell->otherwise =
			(struct kpcm_value){ NAN, 0, KPCM_UNSUPPORTED };
		cell->held = (struct kpcm_value){ NAN, 0, KPCM_LATE };
		if (input->counter >= 0)
			err = bind_counter(monitor, row,
					   &monitor->counters[input->counter],
					   catalogue, cell);
		else if (input->lacking)
			bind_lacking(&monitor->request, row, input->lacking,
				     cell);
	}
	return err;
}

int kp_cells_build(struct kpcm_monitor *monitor)
{
	struct catalogue catalogue = {};
	int err = 0;

	monitor->cells = calloc(monitor->nr_rows * monitor->nr_inputs + 1,
				sizeof(*monitor->cells));
	monitor->loaded =
		calloc(monitor->nr_inputs + 1, sizeof(*monitor->loaded));
	if (!monitor->cells || !monitor->loaded)
		return kp_no_memory();
	for (size_t kind = 0; !err && kind < KP_NR_FEEDS; kind++)
		err = enter_feed(monitor, &monitor->feeds[kind], &catalogue);
	for (size_t i = 0; !err && i < monitor->nr_rows; i++)
		err = bind_row(monitor, i, &catalogue);
	kp_map_free(&catalogue.heads);
	free(catalogue.terms);
	return err;
}
