// SPDX-License-Identifier: GPL-2.0
/* What RDMSR, WRMSR and RDPMC reach on each CPU. */
#include "model.h"

void msr_map(struct reg *reg, uint32_t address)
{
	for (int i = 0; i < reg->unit->cpus; i++)
		if (!g_hash_table_insert(
			    cpu_units[reg->unit->first_cpu + i]->msrs,
			    GUINT_TO_POINTER(address), reg))
			fatal("%s: MSR %#x is taken", reg->name, address);
}

void pmc_map(struct reg *reg, uint32_t index)
{
	for (int i = 0; i < reg->unit->cpus; i++)
		g_hash_table_insert(cpu_units[reg->unit->first_cpu + i]->pmcs,
				    GUINT_TO_POINTER(index), reg);
}

static void add_row(struct unit *unit, const struct msr_row *row)
{
	if (!row->count)
		msr_map(reg_new(unit, row->like, "%s", row->name),
			row->address);
	for (int i = 0; i < row->count; i++)
		msr_map(reg_new(unit, row->like, "%s%d", row->name, i),
			row->address + i);
}

void msr_add_rows(const struct msr_row *rows)
{
	struct unit **const scopes[] = { cpu_units, core_units, socket_units };
	const int counts[] = { host->cpus, host->cpus / host->threads,
			       host->sockets };

	for (; rows->name; rows++)
		for (int i = 0; i < counts[rows->scope]; i++)
			add_row(scopes[rows->scope][i], rows);
}

struct reg *msr_find(int cpu, uint32_t address)
{
	return g_hash_table_lookup(cpu_units[cpu]->msrs,
				   GUINT_TO_POINTER(address));
}

enum rig_access msr_access(int cpu, uint32_t address, uint64_t *v, bool write)
{
	struct reg *reg = msr_find(cpu, address);
	uint64_t value = write ? *v : 0;

	if (!reg)
		return RIG_PASS;
	meters[cpu][write ? METER_MSR_WRITES : METER_MSR_READS]++;
	if (reg->absent) {
		note("%s of absent %s", write ? "write" : "read", reg->name);
		return RIG_FAULT;
	}
	now_ns = host->now_ns();
	if (!write) {
		reg->reads++;
		*v = reg_read(reg);
		return RIG_DONE;
	}
	reg->writes++;
	if (address == reg->narrow_msr)
		value = (int32_t)value & reg->valid;
	return reg_write(reg, value) ? RIG_DONE : RIG_FAULT;
}

enum rig_access pmc_read(int cpu, uint32_t index, uint64_t *v)
{
	struct reg *reg = g_hash_table_lookup(cpu_units[cpu]->pmcs,
					      GUINT_TO_POINTER(index));

	meters[cpu][METER_RDPMC]++;
	if (!reg || reg->absent) {
		note("RDPMC of absent counter %#x", index);
		return RIG_FAULT;
	}
	now_ns = host->now_ns();
	reg->reads++;
	*v = reg_read(reg);
	return RIG_DONE;
}
