// SPDX-License-Identifier: GPL-2.0
/* Arm: the core's PMUv3, through perf. */
#include <linux/perf/arm_pmu.h>

#include "processor.h"
#include "unit.h"

#define INST_RETIRED 0x08
#define CPU_CYCLES 0x11
#define EXTENDED_COMMON_EVENTS 0x4000

const char *kpcm_processor_name = "generic";

int kpcm_processor_init(void)
{
	static const struct kpcm_unit_spec core = {
		.name = "cpu",
		.pmu_prefix = "armv",
		.scope = PCM_SCOPE_CPU,
		.flags = KPCM_UNIT_CORE,
		.config_mask = 0xffff,
		.defaults = { INST_RETIRED, CPU_CYCLES },
	};

	return kpcm_unit_add(&core);
}

void kpcm_processor_exit(void)
{
}

u32 kpcm_processor_cpu_flags(void)
{
	return 0;
}

u32 kpcm_processor_tsc_khz(void)
{
	return 0;
}

/* perf takes any raw code, and one that the core lacks then counts zero. */
bool kpcm_processor_counts(const struct kpcm_unit_spec *spec,
			   const struct perf_event *event)
{
	const struct arm_pmu *pmu = to_arm_pmu(event->pmu);
	u64 code = event->attr.config;

	if (code < ARMV8_PMUV3_MAX_COMMON_EVENTS)
		return test_bit(code, pmu->pmceid_bitmap);
	code -= EXTENDED_COMMON_EVENTS;
	return code >= ARMV8_PMUV3_MAX_COMMON_EVENTS ||
	       test_bit(code, pmu->pmceid_ext_bitmap);
}

/* Whether a core counts while it waits for an interrupt is left to its maker. */
bool kpcm_processor_halts(const struct kpcm_unit_spec *spec, u64 config)
{
	return false;
}

int kpcm_processor_read_unhalted(u64 *cycles)
{
	return -EOPNOTSUPP;
}
