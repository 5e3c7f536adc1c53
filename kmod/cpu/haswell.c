// SPDX-License-Identifier: GPL-2.0
/* Haswell-EP and Broadwell-EP. Only perf drives their uncore. */
#include "intel.h"

#define QPI_EXTENDED_EVENT BIT_ULL(21)

static const struct kpcm_unit_spec uncore[] = {
	{ KPCM_PERF_BOXES("uncore_imc", KPCM_EVENT_BITS), .nr_counters = 4,
	  .nr_fixed = 1, .defaults = { 0x0304, 0x0c04 } },
	{ KPCM_PERF_BOXES("uncore_cbox",
			  KPCM_EVENT_BITS | KPCM_CHA_THREAD_FILTER),
	  .config1_mask = U64_MAX, .nr_counters = 4 },
	{ KPCM_PERF_BOXES("uncore_ha", KPCM_EVENT_BITS), .nr_counters = 4 },
	{ KPCM_PERF_BOXES("uncore_qpi", KPCM_EVENT_BITS | QPI_EXTENDED_EVENT),
	  .nr_counters = 4 },
	{ KPCM_PERF_BOXES("uncore_pcu", KPCM_PCU_BITS), .nr_counters = 4 },
	{ KPCM_PERF_BOXES("uncore_ubox", KPCM_UBOX_BITS), .nr_counters = 2,
	  .nr_fixed = 1 },
	{}
};

#define HASWELL_SERVER(model_name)                                       \
	{                                                                \
		.name = model_name, .core = &kpcm_haswell_core,          \
		.core_states = BIT(PCM_CORE_C3) | BIT(PCM_CORE_C6),      \
		.package_states = KPCM_SERVER_PACKAGE_STATES |           \
				  BIT(PCM_PKG_C3),                       \
		.domains = KPCM_SERVER_DOMAINS, .fixed_dram_unit = true, \
		.uncore = uncore,                                        \
	}

const struct kpcm_intel_model kpcm_haswell_x = HASWELL_SERVER("hsx");
const struct kpcm_intel_model kpcm_broadwell_x = HASWELL_SERVER("bdx");
