// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which CPUs share a socket, a die, an L3 or a core. */
#include <stdlib.h>

#include "machine.h"
#include "map.h"

static int compare_cpu(const void *number, const void *item)
{
	const struct kpcm_cpu *cpu = item;

	return (int)*(const unsigned int *)number - (int)cpu->cpu;
}

const struct kpcm_cpu *kp_cpu_find(const struct kpcm_machine *machine,
				   unsigned int cpu)
{
	if (cpu < machine->nr_cpus && machine->cpus[cpu].cpu == cpu)
		return &machine->cpus[cpu];
	return bsearch(&cpu, machine->cpus, machine->nr_cpus,
		       sizeof(*machine->cpus), compare_cpu);
}

const struct kpcm_cpu *kp_domain_first(const struct kpcm_machine *machine,
				       const struct kpcm_cpu *cpu,
				       enum kpcm_scope scope)
{
	if (scope == KPCM_SCOPE_CPU)
		return cpu;
	if (scope > KPCM_SCOPE_CPU)
		return machine->cpus;
	return &machine->cpus[kp_place_of(machine, cpu)->first[scope]];
}

/* Domains in an order in which each lies within an earlier one. */
static const struct {
	enum kpcm_scope scope, within;
	size_t id; /* its offset in struct kpcm_cpu */
} domains[] = {
	{ KPCM_SCOPE_SOCKET, KPCM_SCOPE_SYSTEM,
	  offsetof(struct kpcm_cpu, socket) },
	{ KPCM_SCOPE_DIE, KPCM_SCOPE_SOCKET, offsetof(struct kpcm_cpu, die) },
	{ KPCM_SCOPE_L3, KPCM_SCOPE_SOCKET, offsetof(struct kpcm_cpu, l3) },
	{ KPCM_SCOPE_CORE, KPCM_SCOPE_DIE, offsetof(struct kpcm_cpu, core) },
};

static int place_cpu(struct kpcm_machine *machine, size_t index,
		     struct kp_map *firsts)
{
	struct kp_place *place = &machine->places[index], *socket, *die, *l3;
	const char *cpu = (const char *)&machine->cpus[index];

	for (size_t i = 0; i < ARRAY_SIZE(domains); i++) {
		uint64_t outer = i << 16 | place->first[domains[i].within];
		uint32_t id = *(const unsigned int *)(cpu + domains[i].id);
		uint32_t *first = kp_map_at(firsts, outer << 32 | id);

		if (!first)
			return kp_no_memory();
		*first = *first ?: index + 1;
		place->first[domains[i].scope] = *first - 1;
	}
	socket = &machine->places[place->first[KPCM_SCOPE_SOCKET]];
	die = &machine->places[place->first[KPCM_SCOPE_DIE]];
	l3 = &machine->places[place->first[KPCM_SCOPE_L3]];
	place->die_number = place == die ? socket->nr_dies++ : die->die_number;
	place->l3_number = place == l3 ? socket->nr_l3s++ : l3->l3_number;
	machine->info.nr_sockets += place == socket;
	machine->info.nr_cores += place->first[KPCM_SCOPE_CORE] == index;
	return 0;
}

int kp_topology_index(struct kpcm_machine *machine)
{
	struct kp_map firsts = {};
	int err = 0;

	free(machine->places);
	machine->places =
		calloc(machine->nr_cpus + 1, sizeof(*machine->places));
	if (!machine->places)
		return kp_no_memory();
	machine->info.nr_cpus = machine->nr_cpus;
	machine->info.nr_cores = 0;
	machine->info.nr_sockets = 0;
	for (size_t i = 0; !err && i < machine->nr_cpus; i++)
		err = place_cpu(machine, i, &firsts);
	kp_map_free(&firsts);
	return err;
}
