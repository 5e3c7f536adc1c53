// SPDX-License-Identifier: GPL-2.0
/* EPYC with Zen 3 or Zen 4 cores: everything but the core PMU. */
#include "amd.h"

#define COUNTS_PER_JOULE 65536 /* as power_unit says */
#define IRPERF_ENABLE BIT(30)
#define ZEN4_CHANNELS 12

#define WRITABLE(value)                               \
	{                                             \
		.initial = (value), .valid = ALL_BITS \
	}
#define CLOCK(name)                                              \
	{                                                        \
		.width = 64, .source = (name), .valid = ALL_BITS \
	}
#define RAPL(name, bits)                                                      \
	{                                                                     \
		.width = (bits), .source = (name), .scale = COUNTS_PER_JOULE, \
		.initial = 1000                                               \
	}

static const struct box_style style = { .enable = BIT(22) };
static const struct box_style umc_style = { .enable = BIT(31) };

/* Kind, bus, counters; box control, control, counter; stride, event bits */
static const struct box_type l3 = {
	"ccx",
	SPACE_MSR,
	6,
	NO_REGISTER,
	0,
	1,
	2,
	BITS(15, 0),
	.counter_stride = 2,
	/* One core and one slice; all slices, all cores and both threads */
	.inert = BITS(44, 42) | BITS(50, 48),
	.required = BITS(47, 46) | BITS(57, 56),
};
static const struct box_type zen3_df = {
	"df",
	SPACE_MSR,
	4,
	NO_REGISTER,
	0,
	1,
	2,
	BITS(15, 0) | BITS(35, 32) | BITS(60, 59),
	.counter_stride = 2,
};
static const struct box_type zen4_df = {
	"df",
	SPACE_MSR,
	16,
	NO_REGISTER,
	0,
	1,
	2,
	BITS(15, 0) | BITS(27, 24) | BITS(37, 32),
	.counter_stride = 2,
};
static const struct box_type umc = {
	"imc", SPACE_MSR, 4,	      NO_REGISTER,	   0,
	1,     2,	  BITS(9, 0), .counter_stride = 2, .saturates = true,
};

static double irperf_rate(struct reg *reg)
{
	if (!(msr_find(reg->unit->first_cpu, HWCR)->value & IRPERF_ENABLE))
		return 0;
	return cpu_count(reg, event_named(reg->unit->kind, "instructions"),
			 RING_BOTH);
}

static const struct msr_row msrs[] = {
	{ "mperf", 0xe7, THREAD, CLOCK("ref_cycles") },
	{ "aperf", 0xe8, THREAD, CLOCK("cycles") },
	{ "irperf", 0xc00000e9, THREAD, { .width = 64, .rate = irperf_rate } },
	/* Bit 24: the TSC runs at the base frequency. */
	{ "hwcr", HWCR, THREAD, WRITABLE(BIT(24)) },
	{ "microcode", 0x8b, THREAD, WRITABLE(0) },
	{ "debugctl", 0x1d9, THREAD, WRITABLE(0) },
	{ "system_config", 0xc0010010, THREAD, WRITABLE(0) },
	{ "northbridge_config", 0xc001001f, SOCKET, WRITABLE(0) },
	{ "mmio_config", 0xc0010058, THREAD, WRITABLE(0) },
	{ "decode_config", 0xc0011029, CORE, WRITABLE(0) },
	{ "branch_config", 0xc001102e, CORE, WRITABLE(0) },
	{ "virtualization", 0xc0010114, THREAD, WRITABLE(0) },
	{ "pstate", 0xc0010061, CORE, WRITABLE(0), 11 },
	{ "power_unit", 0xc0010299, SOCKET, { .initial = 0xa1003 } },
	{},
};

/* A socket has two L3 caches if its APIC ids allow an even split. */
static void add_caches(void)
{
	int per_socket = host->cpus / host->sockets;
	int count = per_socket > host->threads &&
				    !(per_socket & (per_socket - 1)) ?
			    2 :
			    1;
	struct unit *unit;

	cpus_per_l3 = per_socket / count;
	cpuid_set(EVERY, 0x8000001d, 3, EAX, BITS(25, 14),
		  (cpus_per_l3 - 1) << 14);
	for (int i = 0; i < host->sockets * count; i++) {
		unit = unit_new(i / count, "ccx", i % count, count);
		unit->first_cpu = i * cpus_per_l3;
		unit->cpus = cpus_per_l3;
		box_add(unit, &l3, &style, 0xc0010230);
		for (int n = 0; n < l3.counters; n++)
			pmc_map(box_counter(unit, n), 10 + n);
	}
}

static void add_fabric(int socket, const struct box_type *df, int channels)
{
	struct unit *unit = unit_new(socket, "df", 0, 1);

	box_add(unit, df, &style, 0xc0010240);
	for (int n = 0; n < df->counters; n++)
		pmc_map(box_counter(unit, n), n < 4 ? 6 + n : 12 + n);
	for (int n = 0; n < channels; n++)
		unit_new(socket, "imc", n, channels);
}

static void add_common(const struct box_type *df, int channels, int energy_bits)
{
	const struct msr_row energy[] = {
		{ "core_energy", 0xc001029a, CORE,
		  RAPL("core_w", energy_bits) },
		{ "package_energy", 0xc001029b, SOCKET,
		  RAPL("package_w", energy_bits) },
		{},
	};

	cpuid_extend(0xe, 0x10);
	cpuid_flag(6, EVERY, ECX, 0); /* APERF and MPERF */
	cpuid_flag(0x80000001, EVERY, ECX, 22); /* topology leaves */
	cpuid_flag(0x80000001, EVERY, ECX, 24); /* Data Fabric counters */
	cpuid_flag(0x80000001, EVERY, ECX, 28); /* L3 counters */
	cpuid_flag(0x80000007, EVERY, EDX, 8); /* invariant TSC */
	cpuid_flag(0x80000007, EVERY, EDX, 14); /* RAPL */
	cpuid_flag(0x80000008, EVERY, EBX, 1); /* IRPERF */
	msr_add_rows(msrs);
	msr_add_rows(energy);
	for (int cpu = 0; cpu < host->cpus; cpu++) {
		msr_map(msr_find(cpu, 0xe7), 0xc00000e7);
		msr_map(msr_find(cpu, 0xe8), 0xc00000e8);
	}
	add_caches();
	rdt_add(44);
	for (int s = 0; s < host->sockets; s++)
		add_fabric(s, df, channels);
}

void zen3_rest(void)
{
	add_common(&zen3_df, 8, 32);
}

void zen4_rest(void)
{
	const uint32_t perfmon[4] = {
		cpu_units[0]->state != NULL,
		ZEN4_CHANNELS * umc.counters << 16 | zen4_df.counters << 10 |
			CORE_COUNTERS,
		BITS(ZEN4_CHANNELS - 1, 0),
	};

	add_common(&zen4_df, ZEN4_CHANNELS, 64);
	cpuid_extend(0x8000001f, 0x80000022);
	cpuid_leaf(0x80000022, EVERY, perfmon);
	for (int s = 0; s < host->sockets; s++)
		for (int n = 0; n < ZEN4_CHANNELS; n++)
			box_add(unit_find(s, "imc%d", n), &umc, &umc_style,
				0xc0010800 + 2 * umc.counters * n);
}
