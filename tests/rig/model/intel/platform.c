// SPDX-License-Identifier: GPL-2.0
/* Intel's registers that need no programming: clocks, sleep, heat, energy. */
#include <math.h>
#include "intel.h"

#define TJ_MAX 100
#define COUNTS_PER_JOULE 16384 /* as power_unit says */
#define COUNTS_PER_SECOND 1024

#define CONSTANT(value)            \
	{                          \
		.initial = (value) \
	}
#define WRITABLE(value)                               \
	{                                             \
		.initial = (value), .valid = ALL_BITS \
	}
#define CLOCK(name)                                              \
	{                                                        \
		.width = 64, .source = (name), .valid = ALL_BITS \
	}
#define RESIDENCY(name)                                          \
	{                                                        \
		.width = 64, .source = (name), .rate = residency \
	}
/* Linux hides an energy domain that reads zero. */
#define RAPL(name, per)                                                        \
	{                                                                      \
		.width = 32, .source = (name), .scale = (per), .initial = 1000 \
	}
#define THERMAL                                           \
	{                                                 \
		.valid = ALL_BITS, .read = thermal_status \
	}

static double residency(struct reg *reg)
{
	return unit_get(reg->unit, reg->source) * machine->tsc_mhz * 1e6;
}

static uint64_t thermal_status(struct reg *reg)
{
	double headroom = TJ_MAX - round(unit_get(reg->unit, "temp_c"));
	uint64_t throttling = unit_get(reg->unit, "throttling") ? 3 : 0;

	/* Valid, with a resolution of one degree. */
	return BIT(31) | BIT(27) | (uint64_t)MAX(headroom, 0) << 16 |
	       throttling;
}

/* The base ratio, and the lowest. */
static uint64_t platform_info(struct reg *reg)
{
	return machine->tsc_mhz / 100 << 8 | 8ull << 40;
}

static const struct msr_row always[] = {
	/* Fast strings, a PMU, and neither BTS nor PEBS. */
	{ "misc_enable", 0x1a0, THREAD, WRITABLE(0x1881) },
	{ "misc_features", 0x140, THREAD, WRITABLE(0) },
	{ "debugctl", 0x1d9, THREAD, WRITABLE(0) },
	{ "microcode", 0x8b, THREAD, WRITABLE(0) },
	{ "platform_id", 0x17, SOCKET, CONSTANT(0) },
	{ "platform_info", 0xce, SOCKET, { .read = platform_info } },
	{ "power_unit", 0x606, SOCKET, CONSTANT(0xa0e03) },
	{},
};

static const struct msr_row bare_metal[] = {
	{ "mperf", 0xe7, THREAD, CLOCK("ref_cycles") },
	{ "aperf", 0xe8, THREAD, CLOCK("cycles") },
	{ "pperf", 0x64e, THREAD, CLOCK("productive_cycles") },
	{ "smi_count", 0x34, SOCKET, { .width = 32, .source = "smis" } },
	{ "c3_residency", 0x3fc, CORE, RESIDENCY("c3") },
	{ "c6_residency", 0x3fd, CORE, RESIDENCY("c6") },
	{ "c7_residency", 0x3fe, CORE, RESIDENCY("c7") },
	{ "c2_residency", 0x60d, SOCKET, RESIDENCY("c2") },
	{ "c3_residency", 0x3f8, SOCKET, RESIDENCY("c3") },
	{ "c6_residency", 0x3f9, SOCKET, RESIDENCY("c6") },
	{ "c7_residency", 0x3fa, SOCKET, RESIDENCY("c7") },
	{ "thermal_status", 0x19c, CORE, THERMAL },
	{ "thermal_status", 0x1b1, SOCKET, THERMAL },
	{ "thermal_interrupt", 0x19b, CORE, WRITABLE(0) },
	{ "thermal_interrupt", 0x1b2, SOCKET, WRITABLE(0) },
	{ "temperature_target", 0x1a2, SOCKET, CONSTANT(TJ_MAX << 16) },
	{ "package_energy", 0x611, SOCKET,
	  RAPL("package_w", COUNTS_PER_JOULE) },
	{ "package_throttle", 0x613, SOCKET,
	  RAPL("package_throttled", COUNTS_PER_SECOND) },
	{ "package_limit", 0x610, SOCKET, WRITABLE(0) },
	{ "package_info", 0x614, SOCKET, CONSTANT(205 * 8) },
	{ "feature_control", 0x3a, THREAD, CONSTANT(1) },
	{ "cstate_config", 0xe2, CORE, WRITABLE(7) },
	{ "perf_control", 0x199, THREAD, WRITABLE(0) },
	{ "prefetch_control", 0x1a4, CORE, WRITABLE(0) },
	{ "power_management", 0x1aa, SOCKET, WRITABLE(0) },
	{ "turbo_ratios", 0x1ad, SOCKET, CONSTANT(0x2525252525252525) },
	{ "turbo_cores", 0x1ae, SOCKET,
	  CONSTANT(0x40302010080402ull << 8 | 1) },
	{ "power_control", 0x1fc, SOCKET, WRITABLE(0) },
	{ "current_limit", 0x601, SOCKET, WRITABLE(0) },
	{ "response_limit", 0x60a, SOCKET, WRITABLE(0), 3 },
	{ "uncore_ratio_limit", 0x620, SOCKET, WRITABLE(0x0c18) },
	{ "uncore_ratio", 0x621, SOCKET, CONSTANT(0x18) },
	{ "tdp_config", 0x648, SOCKET, CONSTANT(0), 5 },
	{},
};

static const struct msr_row client[] = {
	{ "c8_residency", 0x630, SOCKET, RESIDENCY("c8") },
	{ "c9_residency", 0x631, SOCKET, RESIDENCY("c9") },
	{ "c10_residency", 0x632, SOCKET, RESIDENCY("c10") },
	{ "deep_response_limit", 0x633, SOCKET, WRITABLE(0), 3 },
	{ "cores_energy", 0x639, SOCKET, RAPL("cores_w", COUNTS_PER_JOULE) },
	{ "graphics_energy", 0x641, SOCKET,
	  RAPL("graphics_w", COUNTS_PER_JOULE) },
	{ "platform_energy", 0x64d, SOCKET,
	  RAPL("platform_w", COUNTS_PER_JOULE) },
	{ "c0_residency", 0x658, SOCKET, CONSTANT(0), 4 },
	{ "dram_energy", 0x619, SOCKET, CONSTANT(0) },
	{ "dram_throttle", 0x61b, SOCKET, CONSTANT(0) },
	{ "dram_limit", 0x618, SOCKET, WRITABLE(0) },
	{ "cores_limit", 0x638, SOCKET, WRITABLE(0) },
	{ "cores_policy", 0x63a, SOCKET, WRITABLE(0) },
	{ "graphics_limit", 0x640, SOCKET, WRITABLE(0) },
	{ "graphics_policy", 0x642, SOCKET, WRITABLE(0) },
	{},
};

/* KVM answers these with zero. */
static const struct msr_row guest[] = {
	{ "package_energy", 0x611, SOCKET, CONSTANT(0) },
	{ "dram_energy", 0x619, SOCKET, CONSTANT(0) },
	{ "cores_energy", 0x639, SOCKET, CONSTANT(0) },
	{ "graphics_energy", 0x641, SOCKET, CONSTANT(0) },
	{ "smi_count", 0x34, SOCKET, CONSTANT(0) },
	{},
};

static void add_common(void)
{
	/* Linux takes the crystal for the APIC timer's clock: QEMU's 1 GHz. */
	const uint32_t tsc[4] = { 10, machine->tsc_mhz / 100, 1000000000 };
	const uint32_t frequency[4] = { machine->tsc_mhz, 3700, 100 };

	cpuid_extend(0xe, 0x1a);
	cpuid_leaf(0x15, EVERY, tsc);
	cpuid_leaf(0x16, EVERY, frequency);
	cpuid_flag(0x80000007, EVERY, EDX, 8); /* invariant TSC */
	msr_add_rows(always);
}

void intel_platform_add(void)
{
	add_common();
	cpuid_flag(1, EVERY, ECX, 8); /* LIKWID's sign of a thermal sensor */
	cpuid_flag(6, EVERY, EAX, 0); /* core temperature */
	cpuid_flag(6, EVERY, EAX, 6); /* package temperature */
	cpuid_flag(6, EVERY, ECX, 0); /* APERF and MPERF */
	msr_add_rows(bare_metal);
}

void intel_server_add(double dram_counts_per_joule)
{
	const struct msr_row server[] = {
		{ "dram_energy", 0x619, SOCKET,
		  RAPL("dram_w", dram_counts_per_joule) },
		{ "dram_throttle", 0x61b, SOCKET,
		  RAPL("dram_throttled", COUNTS_PER_SECOND) },
		{ "dram_limit", 0x618, SOCKET, WRITABLE(0) },
		{ "dram_info", 0x61c, SOCKET, CONSTANT(40 * 8) },
		{ "cores_energy", 0x639, SOCKET, CONSTANT(0) },
		{},
	};

	intel_platform_add();
	msr_add_rows(server);
}

/* Servers have it from Ice Lake on. */
void intel_c1_add(void)
{
	static const struct msr_row c1[] = {
		{ "c1_residency", 0x660, CORE, RESIDENCY("c1") },
		{},
	};

	msr_add_rows(c1);
}

void intel_client_add(void)
{
	intel_platform_add();
	intel_c1_add();
	msr_add_rows(client);
}

void intel_guest_add(void)
{
	add_common();
	msr_add_rows(guest);
}
