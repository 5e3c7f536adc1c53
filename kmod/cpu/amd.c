// SPDX-License-Identifier: GPL-2.0
/* AMD from Zen on. CPUID tells all that the model does not. */
#include <asm/cpufeature.h>
#include <asm/msr-index.h>
#include <linux/bitfield.h>
#include <linux/smp.h>

#include "topology.h"
#include "x86.h"

#define FAMILY_ZEN 0x17
#define FAMILY_ZEN3 0x19

#define PERFMON_LEAF 0x80000022
#define PERFMON_V2 BIT(0)
#define CORE_COUNTERS GENMASK(3, 0)
#define FABRIC_COUNTERS GENMASK(15, 10)
#define UMC_COUNTERS GENMASK(21, 16)

#define GLOBAL_CONTROL 0xc0000301
#define UMC_BASE 0xc0010800
#define MAX_UMCS 64
#define HIGH_EVENT_BITS GENMASK_ULL(35, 32)

#define ZEN2_L3_SLICES GENMASK_ULL(51, 48)
#define ZEN2_L3_THREADS GENMASK_ULL(63, 56)
#define ZEN3_L3_THREADS GENMASK_ULL(57, 56)
#define ZEN3_L3_EVERYWHERE GENMASK_ULL(47, 46)
#define ZEN3_L3_CHOICES (GENMASK_ULL(44, 42) | GENMASK_ULL(50, 46))

/* Selects and counters alternate. */
#define AMD_BOX(first_select, enable_bit)                             \
	.select = first_select, .select_stride = 2, .select_size = 8, \
	.counter = (first_select) + 1, .counter_stride = 2,           \
	.enable = enable_bit

struct umcs {
	unsigned int count;
	unsigned int counters_each;
};

static struct kpcm_core_layout core_layout = {
	.select = MSR_F15H_PERF_CTL,
	.counter = MSR_F15H_PERF_CTR,
	.stride = 2,
	.width = 48,
	.paired = 0x003,
};

/* With no slice or thread chosen nothing would count. perf chooses all. */
static u64 complete_l3(u64 config)
{
	if (boot_cpu_data.x86 >= FAMILY_ZEN3)
		return config & ZEN3_L3_THREADS ?
			       config :
			       config | ZEN3_L3_THREADS | ZEN3_L3_EVERYWHERE;
	if (!(config & ZEN2_L3_SLICES))
		config |= ZEN2_L3_SLICES;
	return config & ZEN2_L3_THREADS ? config : config | ZEN2_L3_THREADS;
}

static const struct kpcm_box_layout l3_layout = {
	AMD_BOX(MSR_F16H_L2I_PERF_CTL, KPCM_ENABLE),
	.complete = complete_l3,
};

static const struct kpcm_box_layout fabric_layout = {
	AMD_BOX(MSR_F15H_NB_PERF_CTL, KPCM_ENABLE),
};

static const struct kpcm_box_layout umc_layout = {
	AMD_BOX(0, BIT_ULL(31)),
	.saturates = true,
};

static const struct kpcm_free_register energy_registers[] = {
	{ PCM_POWER_PACKAGE, MSR_AMD_PKG_ENERGY_STATUS, 32,
	  .kind = KPCM_FREE_ENERGY, .parameter = MSR_AMD_RAPL_POWER_UNIT },
	{}
};

static bool has_perfmon_v2(void)
{
	return boot_cpu_data.extended_cpuid_level >= PERFMON_LEAF &&
	       cpuid_eax(PERFMON_LEAF) & PERFMON_V2;
}

static void count_umcs(void *data)
{
	struct umcs *umcs = data;

	umcs->count = hweight32(cpuid_ecx(PERFMON_LEAF));
	if (umcs->count)
		umcs->counters_each =
			FIELD_GET(UMC_COUNTERS, cpuid_ebx(PERFMON_LEAF)) /
			umcs->count;
}

/* perf numbers the active controllers on through all sockets. */
static int locate_umc(const struct kpcm_unit_spec *spec, unsigned int cpu,
		      unsigned int box, struct kpcm_regs *regs)
{
	static struct umcs sockets[PCM_MAX_SOCKETS];
	unsigned int i, index = kpcm_cpu(cpu)->socket_index;

	if (!sockets[index].count)
		smp_call_function_single(cpu, count_umcs, &sockets[index],
					 true);
	for (i = 0; i < index; i++)
		box -= sockets[i].count;
	if (box >= sockets[index].count ||
	    sockets[index].counters_each < spec->nr_counters)
		return -ENODEV;
	kpcm_regs_msr(regs, UMC_BASE + 2 * box * sockets[index].counters_each);
	return 0;
}

static int add_core(void)
{
	struct kpcm_unit_spec spec = {
		.name = "cpu",
		.scope = PCM_SCOPE_CPU,
		.flags = KPCM_UNIT_CORE,
		.config_mask = KPCM_EVENT_BITS | HIGH_EVENT_BITS,
		.nr_counters = 4,
		.defaults = { 0xc0, 0x76 },
		.layout = &core_layout,
		.locate = kpcm_locate_msrs,
	};

	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE) &&
	    boot_cpu_data.x86 >= FAMILY_ZEN) {
		spec.nr_counters = 6;
		spec.bank_ops = &kpcm_core_ops;
	}
	if (has_perfmon_v2()) {
		spec.nr_counters =
			FIELD_GET(CORE_COUNTERS, cpuid_ebx(PERFMON_LEAF));
		core_layout.gate = GLOBAL_CONTROL;
	}
	return kpcm_unit_add(&spec);
}

static int add_l3(void)
{
	struct kpcm_unit_spec spec = {
		.name = "amd_l3",
		.scope = PCM_SCOPE_L3,
		.config_mask = 0xffff | ZEN2_L3_SLICES | ZEN2_L3_THREADS,
		.nr_counters = 6,
		.bank_ops = &kpcm_uncore_ops,
		.layout = &l3_layout,
		.locate = kpcm_locate_msrs,
	};

	if (boot_cpu_data.x86 >= FAMILY_ZEN3)
		spec.config_mask = 0xffff | ZEN3_L3_CHOICES | ZEN3_L3_THREADS;
	return boot_cpu_has(X86_FEATURE_PERFCTR_LLC) ? kpcm_unit_add(&spec) : 0;
}

static int add_fabric(void)
{
	struct kpcm_unit_spec spec = {
		.name = "amd_df",
		.scope = PCM_SCOPE_DIE,
		.config_mask = 0xffff | HIGH_EVENT_BITS | GENMASK_ULL(60, 59),
		.nr_counters = 4,
		.bank_ops = &kpcm_uncore_ops,
		.layout = &fabric_layout,
		.locate = kpcm_locate_msrs,
	};

	if (has_perfmon_v2()) {
		spec.config_mask = 0x0f00ffff | GENMASK_ULL(37, 32);
		spec.nr_counters = min_t(u32,
					 FIELD_GET(FABRIC_COUNTERS,
						   cpuid_ebx(PERFMON_LEAF)),
					 KPCM_MAX_GENERAL);
	}
	return boot_cpu_has(X86_FEATURE_PERFCTR_NB) ? kpcm_unit_add(&spec) : 0;
}

static int add_umc(void)
{
	struct kpcm_unit_spec spec = {
		.name = "amd_umc",
		.scope = PCM_SCOPE_SOCKET,
		.config_mask = 0x3ff,
		.nr_boxes = MAX_UMCS,
		.defaults = { 0x10a, 0x20a },
		.bank_ops = &kpcm_uncore_ops,
		.layout = &umc_layout,
		.locate = locate_umc,
	};
	struct umcs umcs = {};

	if (has_perfmon_v2())
		count_umcs(&umcs);
	spec.nr_counters = min_t(u32, umcs.counters_each, KPCM_MAX_GENERAL);
	return spec.nr_counters ? kpcm_unit_add(&spec) : 0;
}

static const char *zen_name(unsigned int family, unsigned int model)
{
	if (family == FAMILY_ZEN)
		return model < 0x30 ? "zen" : "zen2";
	if (family == FAMILY_ZEN3)
		return model < 0x10 || (model >= 0x20 && model < 0x60) ?
			       "zen3" :
			       "zen4";
	return family == 0x1a ? "zen5" : "generic";
}

int kpcm_amd_init(void)
{
	static const struct kpcm_unit_spec power = {
		KPCM_FREE_MSRS("power", PCM_SCOPE_SOCKET, energy_registers),
		.flags = KPCM_UNIT_ENERGY,
		.defaults = { PCM_POWER_PACKAGE },
	};
	int err = add_core();

	if (err || boot_cpu_data.x86 < FAMILY_ZEN)
		return err;
	kpcm_processor_name =
		zen_name(boot_cpu_data.x86, boot_cpu_data.x86_model);
	if (boot_cpu_has(X86_FEATURE_RAPL))
		err = kpcm_unit_add(&power);
	return err ?: add_l3() ?: add_fabric() ?: add_umc();
}
