// SPDX-License-Identifier: GPL-2.0
/* The machine's units, and the rate of each event on each of them. */
#include <inttypes.h>
#include "model.h"

struct unit *cpu_units[MAX_CPUS], *core_units[MAX_CPUS];
struct unit *socket_units[MAX_SOCKETS];
GPtrArray *units;
int cpus_per_l3;

static struct unit *add_unit(char *name, const char *kind, int first_cpu,
			     int cpus)
{
	struct unit *unit = g_new0(struct unit, 1);

	unit->name = name;
	unit->kind = kind_find(kind);
	unit->first_cpu = first_cpu;
	unit->cpus = cpus;
	unit->socket = first_cpu / (host->cpus / host->sockets);
	unit->position = (double)first_cpu / host->cpus;
	unit->rates = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	unit->regs = g_ptr_array_new();
	g_ptr_array_add(units, unit);
	return unit;
}

void topology_build(const char *(*cpu_kind)(int cpu))
{
	int per_socket = host->cpus / host->sockets;
	struct unit *unit;

	cpus_per_l3 = per_socket;
	units = g_ptr_array_new();
	for (int i = 0; i < host->cpus; i++) {
		unit = add_unit(g_strdup_printf("cpu%d", i),
				cpu_kind ? cpu_kind(i) : "cpu", i, 1);
		unit->is_cpu = true;
		unit->msrs = g_hash_table_new(NULL, NULL);
		unit->pmcs = g_hash_table_new(NULL, NULL);
		cpu_units[i] = unit;
	}
	for (int i = 0; i < host->cpus / host->threads; i++)
		core_units[i] = add_unit(g_strdup_printf("core%d", i), "core",
					 i * host->threads, host->threads);
	for (int i = 0; i < host->sockets; i++)
		socket_units[i] = add_unit(g_strdup_printf("socket%d", i),
					   "socket", i * per_socket,
					   per_socket);
}

/* Number n of a socket's count units of a kind. */
struct unit *unit_new(int socket, const char *kind, int n, int count)
{
	struct unit *parent = socket_units[socket], *unit;

	unit = add_unit(g_strdup_printf("%s/%s%d", parent->name, kind, n), kind,
			parent->first_cpu, parent->cpus);
	unit->position = (socket + (double)n / count) / host->sockets;
	return unit;
}

struct unit *unit_find(int socket, const char *format, ...)
{
	g_autofree char *name = NULL;
	struct unit *unit;
	const char *slash;
	va_list args;

	va_start(args, format);
	name = g_strdup_vprintf(format, args);
	va_end(args);
	for (guint i = 0; i < units->len; i++) {
		unit = units->pdata[i];
		slash = strchr(unit->name, '/');
		if (unit->socket == socket && slash && !strcmp(slash + 1, name))
			return unit;
	}
	fatal("socket%d has no %s", socket, name);
}

void unit_set_rate(struct unit *unit, struct event *event, double rate)
{
	g_hash_table_insert(unit->rates, event, g_memdup2(&rate, sizeof(rate)));
}

/* What turns a rate while busy into a rate over all time. */
double unit_scale(struct unit *unit, struct event *event)
{
	if (!unit->is_cpu || unit->real || event->level)
		return 1;
	return unit_get(unit, "busy");
}

static double whole_rate(struct unit *unit, struct event *event)
{
	double *set = g_hash_table_lookup(unit->rates, event), sum = 0;
	struct unit *owner;
	struct term *term;

	if (!event->terms) {
		sum = event->rate * (1 + event->spread * unit->position);
		return (set ? *set : sum) * unit_scale(unit, event);
	}
	for (guint i = 0; i < event->terms->len; i++) {
		term = &g_array_index(event->terms, struct term, i);
		owner = term->sibling ?
				unit_find(unit->socket, "%s", term->sibling) :
				unit;
		if (!owner->absent)
			sum += term->factor * whole_rate(owner, term->event);
	}
	return MAX(sum, 0);
}

double unit_rate(struct unit *unit, struct event *event, enum ring rings)
{
	double kernel, rate;

	if (!event || !rings || unit->absent)
		return 0;
	rate = whole_rate(unit, event);
	if (rings == RING_BOTH || !unit->is_cpu)
		return rate;
	kernel = unit_get(unit, "kernel");
	return rate * (rings == RING_KERNEL ? kernel : 1 - kernel);
}

double unit_get(struct unit *unit, const char *event)
{
	struct event *found = event_named(unit->kind, event);

	if (!found)
		fatal("%s has no event %s", unit->name, event);
	return unit_rate(unit, found, RING_BOTH);
}

/* The event that a counter is told to count, if it can. */
struct event *unit_event(struct unit *unit, uint64_t code, uint64_t filter,
			 int counter)
{
	struct event *event = event_coded(unit->kind, code, filter);

	if (!event) {
		note("%s: unknown event %#" PRIx64 ", filter %#" PRIx64,
		     unit->name, code, filter);
	} else if (!(event->counters & BIT(counter))) {
		note("%s: counter %d cannot count %s", unit->name, counter,
		     event->name);
		return NULL;
	}
	return event;
}
