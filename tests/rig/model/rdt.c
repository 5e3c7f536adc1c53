// SPDX-License-Identifier: GPL-2.0
/*
 * Cache and bandwidth monitoring. A CPU's traffic and cache lines belong to
 * the monitoring id that it has at the time.
 */
#include "model.h"

#define IDS 32
#define BYTES_PER_COUNT 65536
#define ID_BITS BITS(9, 0)
#define ERROR BIT(63)

enum {
	OCCUPANCY = 1,
	TOTAL,
	LOCAL
};

struct monitor {
	struct reg *association, *select, *bytes[2];
	uint64_t by_id[IDS][2]; /* bytes up to the last change of id */
};

static struct monitor monitors[MAX_CPUS];
static int count_width;

static struct monitor *monitor_of(struct reg *reg)
{
	return &monitors[reg->unit->first_cpu];
}

static void write_association(struct reg *reg, uint64_t value)
{
	struct monitor *monitor = monitor_of(reg);

	for (int i = 0; i < 2; i++) {
		monitor->by_id[reg->value & ID_BITS][i] +=
			monitor->bytes[i]->value;
		monitor->bytes[i]->value = 0;
	}
	reg->value = value & reg->valid;
}

static uint64_t cpu_bytes(int cpu, unsigned int id, int event)
{
	struct monitor *monitor = &monitors[cpu];
	bool current = (monitor->association->value & ID_BITS) == id;

	if (event == OCCUPANCY)
		return current ? unit_get(cpu_units[cpu], "l3_bytes") : 0;
	return monitor->by_id[id][event - TOTAL] +
	       (current ? reg_read(monitor->bytes[event - TOTAL]) : 0);
}

static uint64_t read_count(struct reg *reg)
{
	uint64_t select = monitor_of(reg)->select->value, sum = 0;
	int first = reg->unit->first_cpu / cpus_per_l3 * cpus_per_l3;
	unsigned int id = select >> 32, event = select & 0xff;

	if (id >= IDS || event < OCCUPANCY || event > LOCAL)
		return ERROR;
	for (int cpu = first; cpu < first + cpus_per_l3; cpu++)
		sum += cpu_bytes(cpu, id, event);
	return sum / BYTES_PER_COUNT & BITS(count_width - 1, 0);
}

static void add_monitor(struct unit *cpu, struct monitor *monitor)
{
	static const char *const traffic[] = { "total_bytes", "local_bytes" };
	struct reg association = {
		.valid = IDS - 1,
		.control = true,
		.write = write_association,
	};
	struct reg select = { .valid = BITS(41, 32) | 0xff };

	monitor->association = reg_new(cpu, association, "pqr_assoc");
	msr_map(monitor->association, 0xc8f);
	monitor->select = reg_new(cpu, select, "qm_evtsel");
	msr_map(monitor->select, 0xc8d);
	msr_map(reg_new(cpu, (struct reg){ .read = read_count }, "qm_ctr"),
		0xc8e);
	for (int i = 0; i < 2; i++)
		monitor->bytes[i] = reg_new(
			cpu, (struct reg){ .width = 64, .source = traffic[i] },
			"%s", traffic[i]);
}

/* The width is the vendor's usual one, which CPUID then need not give. */
void rdt_add(int width)
{
	const uint32_t resources[4] = { 0, IDS - 1, 0, BIT(1) };
	const uint32_t l3[4] = { 0, BYTES_PER_COUNT, IDS - 1, BITS(2, 0) };

	count_width = width;
	cpuid_flag(7, 0, EBX, 12);
	cpuid_leaf(0xf, 0, resources);
	cpuid_leaf(0xf, 1, l3);
	for (int cpu = 0; cpu < host->cpus; cpu++)
		add_monitor(cpu_units[cpu], &monitors[cpu]);
}
