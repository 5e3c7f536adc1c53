// SPDX-License-Identifier: GPL-2.0
/* Alder Lake. The first half of the CPUs are P-cores, the rest E-cores. */
#include "intel.h"

#define MCHBAR 0xfedc0000
#define MEMORY_CONTROLLERS 2

static const struct intel_core gracemont = {
	.version = 5,
	.general = 6,
	.fixed = 3,
	.offcore_codes = { 0x01b7, 0x02b7 },
	.offcore_bits = 0x3fffffffff,
};

static const struct box_style style = {
	.freeze = BIT(0),
	.reset_controls = BIT(1),
	.reset_counters = BIT(2),
};

static const struct box_type imc = {
	"imc",	     SPACE_MMIO, 5, 0xc4, 0xd0, 0xe8, 4, BITS(11, 0) | BIT(18),
	.width = 64,
};

static bool is_p_core(int cpu)
{
	return cpu < (host->cpus + 1) / 2;
}

const char *adl_cpu_kind(int cpu)
{
	return is_p_core(cpu) ? "cpu" : "atom";
}

void adl_core_pmu(void)
{
	/* CPUID gives only what both kinds have. */
	intel_core_announce(&gracemont);
	for (int cpu = 0; cpu < host->cpus; cpu++)
		intel_core_add(cpu, is_p_core(cpu) ? &golden_cove : &gracemont);
}

static void add_controller(int n)
{
	struct unit *unit = unit_new(0, "imc", n, MEMORY_CONTROLLERS);
	struct reg global = { .valid = BITS(2, 0) };
	uint64_t base = MCHBAR + 0x10000 * n;

	uncore_map_free(unit, base + 0xd840, 64, "cas_total");
	uncore_map_free(unit, base + 0xd858, 64, "cas_read");
	uncore_map_free(unit, base + 0xd8a0, 64, "cas_write");
	box_add(unit, &imc, &style, base + 0xd900);
	reg_map(reg_new(unit, global, "global_ctl"), SPACE_MMIO, base + 0xd9c0,
		4);
}

void adl_rest(void)
{
	/* Linux sets these up at load. No cache box is announced. */
	static const struct msr_row msrs[] = {
		{ "cbo_config", 0x396, SOCKET, {} },
		{ "uncore_ctl", 0x2ff0, SOCKET, { .valid = BIT(29) } },
		{ "arb", 0x2fd0, SOCKET, { .valid = ALL_BITS }, 16 },
		{},
	};

	intel_client_add();
	msr_add_rows(msrs);
	cpuid_flag(7, 0, EDX, 15);
	for (int cpu = 0; cpu < host->cpus; cpu++)
		cpuid_set(cpu, 0x1a, EVERY, EAX, ~0u,
			  (is_p_core(cpu) ? 0x40 : 0x20) << 24 | 1);
	/* QEMU's host bridge takes a desktop's id, and gets an enabled BAR. */
	pci_set(0, 0x46608086);
	pci_set(0x48, MCHBAR | 1);
	pci_set(0x4c, 0);
	host->map_mmio(MCHBAR, 0x10000 * MEMORY_CONTROLLERS);
	for (int n = 0; n < MEMORY_CONTROLLERS; n++)
		add_controller(n);
}
