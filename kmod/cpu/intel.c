// SPDX-License-Identifier: GPL-2.0
/* Intel: which model this is, and its free-running registers. */
#include <asm/cpufeature.h>
#include <asm/msr-index.h>

#include "intel.h"

#define FIXED_DRAM_ORDER 16

#define ENERGY(event, msr)                                                   \
	.code = event, .offset = msr, .width = 32, .kind = KPCM_FREE_ENERGY, \
	.parameter = MSR_RAPL_POWER_UNIT
#define TEMPERATURE(msr)                                         \
	{                                                        \
		PCM_THERMAL_TEMPERATURE, msr, 7, 16,             \
			.kind = KPCM_FREE_HEADROOM,              \
			.parameter = MSR_IA32_TEMPERATURE_TARGET \
	}
#define LIMIT                                                          \
	{                                                              \
		PCM_THERMAL_LIMIT, MSR_IA32_TEMPERATURE_TARGET, 8, 16, \
			.kind = KPCM_FREE_LEVEL, .never_zero = true    \
	}
#define THROTTLING(msr)                                                 \
	{                                                               \
		PCM_THERMAL_THROTTLING, msr, 1, .kind = KPCM_FREE_LEVEL \
	}

/* Family 6. The kernel renames its constants for these too often. */
static const struct {
	u8 number;
	const struct kpcm_intel_model *model;
} models[] = {
	{ 0x3f, &kpcm_haswell_x },
	{ 0x4f, &kpcm_broadwell_x },
	{ 0x55, &kpcm_skylake_x }, /* and Cascade Lake */
	{ 0x6a, &kpcm_icelake_x },
	{ 0x6c, &kpcm_icelake_x }, /* Ice Lake-D */
	{ 0x8f, &kpcm_sapphire_rapids },
	{ 0xcf, &kpcm_emerald_rapids },
	{ 0xad, &kpcm_granite_rapids },
	{ 0x3c, &kpcm_haswell },
	{ 0x45, &kpcm_haswell },
	{ 0x46, &kpcm_haswell },
	{ 0x3d, &kpcm_broadwell },
	{ 0x47, &kpcm_broadwell },
	{ 0x4e, &kpcm_skylake },
	{ 0x5e, &kpcm_skylake },
	{ 0x8e, &kpcm_skylake }, /* Kaby Lake and Coffee Lake */
	{ 0x9e, &kpcm_skylake },
	{ 0xa5, &kpcm_skylake }, /* Comet Lake */
	{ 0xa6, &kpcm_skylake },
	{ 0x7d, &kpcm_icelake },
	{ 0x7e, &kpcm_icelake },
	{ 0xa7, &kpcm_icelake }, /* Rocket Lake */
	{ 0x8c, &kpcm_tigerlake },
	{ 0x8d, &kpcm_tigerlake_h },
	{ 0x97, &kpcm_alderlake },
	{ 0x9a, &kpcm_alderlake },
	{ 0xb7, &kpcm_alderlake }, /* Raptor Lake */
	{ 0xba, &kpcm_alderlake },
	{ 0xbf, &kpcm_alderlake },
};

static const struct kpcm_free_register energy_registers[] = {
	{ ENERGY(PCM_POWER_CORES, MSR_PP0_ENERGY_STATUS) },
	{ ENERGY(PCM_POWER_PACKAGE, MSR_PKG_ENERGY_STATUS) },
	{ ENERGY(PCM_POWER_DRAM, MSR_DRAM_ENERGY_STATUS) },
	{ ENERGY(PCM_POWER_GRAPHICS, MSR_PP1_ENERGY_STATUS), .may_rest = true },
	{ ENERGY(PCM_POWER_PLATFORM, MSR_PLATFORM_ENERGY_STATUS) },
	{}
};

static const struct kpcm_free_register fixed_dram_registers[] = {
	{ ENERGY(PCM_POWER_PACKAGE, MSR_PKG_ENERGY_STATUS) },
	{ PCM_POWER_DRAM, MSR_DRAM_ENERGY_STATUS, 32,
	  .kind = KPCM_FREE_FIXED_ENERGY, .parameter = FIXED_DRAM_ORDER },
	{}
};

static const struct kpcm_free_register core_state_registers[] = {
	{ PCM_CORE_C1, MSR_CORE_C1_RES, 64 },
	{ PCM_CORE_C3, MSR_CORE_C3_RESIDENCY, 64 },
	{ PCM_CORE_C6, MSR_CORE_C6_RESIDENCY, 64 },
	{ PCM_CORE_C7, MSR_CORE_C7_RESIDENCY, 64 },
	{}
};

static const struct kpcm_free_register package_state_registers[] = {
	{ PCM_PKG_C2, MSR_PKG_C2_RESIDENCY, 64 },
	{ PCM_PKG_C3, MSR_PKG_C3_RESIDENCY, 64 },
	{ PCM_PKG_C6, MSR_PKG_C6_RESIDENCY, 64 },
	{ PCM_PKG_C7, MSR_PKG_C7_RESIDENCY, 64 },
	{ PCM_PKG_C8, MSR_PKG_C8_RESIDENCY, 64 },
	{ PCM_PKG_C9, MSR_PKG_C9_RESIDENCY, 64 },
	{ PCM_PKG_C10, MSR_PKG_C10_RESIDENCY, 64 },
	{}
};

static const struct kpcm_free_register core_thermal_registers[] = {
	TEMPERATURE(MSR_IA32_THERM_STATUS),
	LIMIT,
	THROTTLING(MSR_IA32_THERM_STATUS),
	{}
};

static const struct kpcm_free_register package_thermal_registers[] = {
	TEMPERATURE(MSR_IA32_PACKAGE_THERM_STATUS),
	LIMIT,
	THROTTLING(MSR_IA32_PACKAGE_THERM_STATUS),
	{}
};

static const struct kpcm_intel_model *find_model(void)
{
	unsigned int i;

	for (i = 0; boot_cpu_data.x86 == 6 && i < ARRAY_SIZE(models); i++)
		if (models[i].number == boot_cpu_data.x86_model)
			return models[i].model;
	return NULL;
}

static int add_thermal(void)
{
	static const struct kpcm_unit_spec core = {
		KPCM_FREE_MSRS("thermal_core", PCM_SCOPE_CORE,
			       core_thermal_registers),
	};
	static const struct kpcm_unit_spec package = {
		KPCM_FREE_MSRS("thermal_pkg", PCM_SCOPE_DIE,
			       package_thermal_registers),
	};
	int err = boot_cpu_has(X86_FEATURE_DTHERM) ? kpcm_unit_add(&core) : 0;

	return err || !boot_cpu_has(X86_FEATURE_PTS) ? err :
						       kpcm_unit_add(&package);
}

static int add_power(const struct kpcm_intel_model *model)
{
	const struct kpcm_unit_spec spec = {
		KPCM_FREE_MSRS("power", PCM_SCOPE_DIE,
			       model->fixed_dram_unit ? fixed_dram_registers :
							energy_registers),
		.flags = KPCM_UNIT_ENERGY,
		.defaults = { PCM_POWER_PACKAGE, PCM_POWER_DRAM },
		.absent_codes = ~(u64)model->domains,
	};

	return kpcm_unit_add(&spec);
}

static int add_sleep_states(const struct kpcm_intel_model *model)
{
	const struct kpcm_unit_spec specs[] = {
		{ KPCM_FREE_MSRS("cstate_core", PCM_SCOPE_CORE,
				 core_state_registers),
		  .absent_codes = ~(u64)model->core_states },
		{ KPCM_FREE_MSRS("cstate_pkg", PCM_SCOPE_DIE,
				 package_state_registers),
		  .absent_codes = ~(u64)model->package_states },
		{}
	};

	return kpcm_units_add(specs);
}

static int add_uncore(const struct kpcm_unit_spec *row)
{
	int err = 0;

	for (; row && row->name && !err; row++) {
		struct kpcm_unit_spec spec = *row;

		if (spec.locate == kpcm_locate_discovered)
			err = kpcm_discovery_complete(&spec);
		err = err ?: kpcm_unit_add(&spec);
	}
	return err;
}

int kpcm_intel_init(void)
{
	const struct kpcm_intel_model *model = find_model();
	int err = kpcm_intel_add_cores(model) ?: add_thermal();

	if (err || !model)
		return err;
	kpcm_processor_name = model->name;
	err = add_power(model);
	/* A guest reads zeros from the rest, which would pass for counts. */
	if (err || boot_cpu_has(X86_FEATURE_HYPERVISOR))
		return err;
	return kpcm_add_msr_unit(0)		 ?:
		       add_sleep_states(model)	 ?:
		       add_uncore(model->uncore) ?:
						   add_uncore(model->more_uncore);
}
