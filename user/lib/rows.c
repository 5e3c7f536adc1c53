// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lays out and names the rows. */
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
	row->die =
		cpu ? kp_place_of(monitor->request.machine, cpu)->die_number :
		      0;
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
	const struct kpcm_cpu *first =
		kp_domain_first(machine, cpu, KPCM_SCOPE_SOCKET);

	if (by_die && kp_place_of(machine, first)->nr_dies > 1)
		snprintf(name, 32, "socket%u/die%u", cpu->socket,
			 kp_place_of(machine, cpu)->die_number);
	else
		snprintf(name, 32, "socket%u", cpu->socket);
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
		if (scope == KPCM_SCOPE_CPU) {
			ok = add_row(monitor, scope, cpu, "cpu%u", cpu->cpu);
			continue;
		}
		name_place(machine, cpu, scope == KPCM_SCOPE_CORE, place);
		if (scope == KPCM_SCOPE_CORE)
			ok = add_row(monitor, scope, cpu, "%s/core%u", place,
				     cpu->core);
		else if (scope == KPCM_SCOPE_DIE)
			ok = add_row(monitor, scope, cpu, "%s/die%u", place,
				     kp_place_of(machine, cpu)->die_number);
		else
			ok = add_row(monitor, scope, cpu, "%s", place);
	}
	return ok;
}

static bool add_box_row(struct kpcm_monitor *monitor,
			const struct kp_unit *unit,
			const struct pcm_value_info *info, struct kp_map *added)
{
	const struct kpcm_machine *machine = monitor->request.machine;
	uint64_t where = (unit - machine->units) * KPCM_MAX_CPUS + info->cpu;
	uint32_t *seen = kp_map_at(added, where << 32 | info->box);
	const struct kpcm_cpu *cpu = kp_cpu_find(machine, info->cpu);
	bool l3 = unit->info.scope == KPCM_SCOPE_L3;
	struct kpcm_row *row;
	char place[32];

	if (!seen || (*seen)++ || !cpu)
		return seen;
	name_place(machine, cpu, unit->info.scope == KPCM_SCOPE_DIE, place);
	if (l3 || unit->info.nr_boxes > 1)
		row = add_row(monitor, KPCM_SCOPE_BOX, cpu, "%s/%s_%u", place,
			      unit->info.name,
			      l3 ? kp_place_of(machine, cpu)->l3_number :
				   info->box);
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
	struct kp_map added = {};
	bool ok = true;

	if (!(monitor->request.config.rows & KPCM_PER(KPCM_SCOPE_BOX)))
		return true;
	for (size_t kind = 0; kind < KP_NR_FEEDS; kind++) {
		const struct kp_feed *feed = &monitor->feeds[kind];

		for (size_t i = 0; ok && i < feed->nr_values; i++) {
			const struct pcm_value_info *info = &feed->layout[i];

			if (info->scope == PCM_SCOPE_BOX)
				ok = add_box_row(
					monitor,
					feed->counters[info->event]->unit, info,
					&added);
		}
	}
	kp_map_free(&added);
	if (monitor->nr_rows > first)
		qsort(monitor->rows + first, monitor->nr_rows - first,
		      sizeof(*monitor->rows), compare_rows);
	return ok;
}

int kp_rows_build(struct kpcm_monitor *monitor)
{
	bool system = monitor->request.config.rows &
		      KPCM_PER(KPCM_SCOPE_SYSTEM);

	if (add_task_row(monitor) && add_domain_rows(monitor, KPCM_SCOPE_CPU) &&
	    add_domain_rows(monitor, KPCM_SCOPE_CORE) &&
	    add_box_rows(monitor) && add_domain_rows(monitor, KPCM_SCOPE_DIE) &&
	    add_domain_rows(monitor, KPCM_SCOPE_SOCKET) &&
	    (!system || add_row(monitor, KPCM_SCOPE_SYSTEM, NULL, "system")))
		return 0;
	return kp_no_memory();
}
