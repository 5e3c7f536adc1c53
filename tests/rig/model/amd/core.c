// SPDX-License-Identifier: GPL-2.0
/* AMD's core PMU, with and without the global registers of PerfMonV2. */
#include "amd.h"

#define WIDTH 48
#define LEGACY_COUNTERS 4
#define COUNTER_BITS BITS(CORE_COUNTERS - 1, 0)

#define SELECT_EVENT (BITS(7, 0) | BITS(35, 32))
#define SELECT_CODE (SELECT_EVENT | BITS(15, 8) | BIT(18) | BITS(31, 23))
#define SELECT_USER BIT(16)
#define SELECT_KERNEL BIT(17)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ENABLE BIT(22)
#define SELECT_GUEST BIT(40)
#define SELECT_HOST BIT(41)

#define FLOPS 0x03
#define MERGE SELECT_EVENT

struct pmu {
	struct reg *selects[CORE_COUNTERS];
	struct reg *global_control, *status;
};

static struct pmu *pmu_of(struct reg *reg)
{
	return reg->unit->state;
}

/* An event that adds more than 15 in a cycle needs the next counter too. */
static bool is_merged(struct pmu *pmu, int n)
{
	return n % 2 == 0 &&
	       (pmu->selects[n + 1]->value & (SELECT_EVENT | SELECT_ENABLE)) ==
		       (MERGE | SELECT_ENABLE);
}

static double counter_rate(struct reg *counter)
{
	struct pmu *pmu = pmu_of(counter);
	uint64_t select = pmu->selects[counter->n]->value;
	enum ring rings = (select & SELECT_USER ? RING_USER : 0) |
			  (select & SELECT_KERNEL ? RING_KERNEL : 0);

	if (!(select & SELECT_ENABLE) || (select & SELECT_EVENT) == MERGE ||
	    (select & (SELECT_GUEST | SELECT_HOST)) == SELECT_GUEST ||
	    (pmu->global_control &&
	     !(pmu->global_control->value & BIT(counter->n))))
		return 0;
	if ((select & SELECT_EVENT) == FLOPS && !is_merged(pmu, counter->n)) {
		note("%s: FLOPS without the merge event", counter->name);
		return 0;
	}
	return cpu_count(counter,
			 unit_event(counter->unit, select & SELECT_CODE, 0,
				    counter->n),
			 rings);
}

static bool interrupts(struct reg *counter)
{
	return pmu_of(counter)->selects[counter->n]->value & SELECT_INTERRUPT;
}

static void overflow(struct reg *counter)
{
	struct pmu *pmu = pmu_of(counter);
	int cpu = counter->unit->first_cpu;

	if (pmu->status)
		pmu->status->value |= BIT(counter->n);
	if (interrupts(counter)) {
		meters[cpu][METER_OVERFLOWS]++;
		host->interrupt(cpu, false);
	}
}

static void clear_status(struct reg *reg, uint64_t value)
{
	pmu_of(reg)->status->value &= ~value;
}

static void set_status(struct reg *reg, uint64_t value)
{
	pmu_of(reg)->status->value |= value;
}

static void add_counter(struct unit *cpu, int n)
{
	struct reg select = {
		.valid = SELECT_CODE | SELECT_USER | SELECT_KERNEL |
			 SELECT_INTERRUPT | SELECT_ENABLE | SELECT_GUEST |
			 SELECT_HOST,
		.control = true,
		.lenient = true,
	};
	struct reg like = {
		.n = n,
		.valid = ALL_BITS,
		.width = WIDTH,
		.rate = counter_rate,
		.wrapped = overflow,
		.interrupts = interrupts,
	};
	struct reg *counter = reg_new(cpu, like, "pmc%d", n);
	struct pmu *pmu = cpu->state;

	pmu->selects[n] = reg_new(cpu, select, "evtsel%d", n);
	msr_map(pmu->selects[n], 0xc0010200 + 2 * n);
	msr_map(counter, 0xc0010201 + 2 * n);
	pmc_map(counter, n);
	if (n < LEGACY_COUNTERS) {
		msr_map(pmu->selects[n], 0xc0010000 + n);
		msr_map(counter, 0xc0010004 + n);
	}
}

static void add_global(struct unit *cpu)
{
	struct reg control = {
		.valid = COUNTER_BITS,
		.initial = COUNTER_BITS,
		.control = true,
		.lenient = true,
	};
	/* Linux acknowledges an overflow with the unused bits set. */
	struct reg change = { .valid = ALL_BITS };
	struct pmu *pmu = cpu->state;

	pmu->status =
		reg_new(cpu, (struct reg){ .lenient = true }, "global_status");
	msr_map(pmu->status, 0xc0000300);
	pmu->global_control = reg_new(cpu, control, "global_ctrl");
	msr_map(pmu->global_control, 0xc0000301);
	change.write = clear_status;
	msr_map(reg_new(cpu, change, "status_clear"), 0xc0000302);
	change.write = set_status;
	msr_map(reg_new(cpu, change, "status_set"), 0xc0000303);
}

void zen3_core_pmu(void)
{
	cpuid_flag(0x80000001, EVERY, ECX, 23);
	for (int cpu = 0; cpu < host->cpus; cpu++) {
		cpu_units[cpu]->state = g_new0(struct pmu, 1);
		for (int n = 0; n < CORE_COUNTERS; n++)
			add_counter(cpu_units[cpu], n);
	}
}

void zen4_core_pmu(void)
{
	zen3_core_pmu();
	for (int cpu = 0; cpu < host->cpus; cpu++)
		add_global(cpu_units[cpu]);
}
