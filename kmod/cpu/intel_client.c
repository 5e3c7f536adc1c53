// SPDX-License-Identifier: GPL-2.0
/* Desktops and laptops, whose memory counters are free-running. */
#include <linux/sizes.h>

#include "intel.h"

#define MCHBAR 0x48
#define MCHBAR_ENABLED BIT(0)
#define CONTROLLER_STRIDE 0x10000
/* Lines a microsecond: 131 GB/s. */
#define LINE_RATE_ORDER 11

#define CORE_STATES (BIT(PCM_CORE_C6) | BIT(PCM_CORE_C7))
#define PACKAGE_STATES GENMASK(PCM_PKG_C10, PCM_PKG_C2)
#define DOMAINS GENMASK(PCM_POWER_PLATFORM, PCM_POWER_CORES)

static const struct kpcm_free_register narrow_counters[] = {
	{ 0x01, 0x50, 32, .rate_order = LINE_RATE_ORDER, .never_zero = true },
	{ 0x02, 0x54, 32, .rate_order = LINE_RATE_ORDER, .never_zero = true },
	{}
};

/* All traffic, reads and writes, by perf's codes. */
static const struct kpcm_free_register wide_counters[] = {
	{ 0x10ff, 0x40, 64 }, { 0x20ff, 0x58, 64 }, { 0x30ff, 0xa0, 64 }, {}
};

static int locate_controller(const struct kpcm_unit_spec *spec,
			     unsigned int cpu, unsigned int box,
			     struct kpcm_regs *regs)
{
	struct pci_dev *bridge = pci_get_domain_bus_and_slot(0, 0, 0);
	u32 low = 0, high = 0;

	if (bridge && (pci_read_config_dword(bridge, MCHBAR, &low) ||
		       pci_read_config_dword(bridge, MCHBAR + 4, &high)))
		low = 0;
	pci_dev_put(bridge);
	if (!(low & MCHBAR_ENABLED) || low == U32_MAX)
		return -ENODEV;
	return kpcm_regs_mmio(regs,
			      ALIGN_DOWN((u64)high << 32 | low, SZ_4K) +
				      *(const u32 *)spec->place +
				      box * CONTROLLER_STRIDE,
			      SZ_256);
}

#define MEMORY(unit_name, counters, boxes, offset, reads, writes)           \
	{                                                                   \
		KPCM_PERF_BOXES(unit_name, 0xffff),                         \
			.nr_boxes = boxes, .defaults = { reads, writes },   \
			.registers = counters, .locate = locate_controller, \
			.place = &(const u32)                               \
		{                                                           \
			offset                                              \
		}                                                           \
	}

static const struct kpcm_unit_spec one_controller[] = {
	MEMORY("uncore_imc", narrow_counters, 1, 0x5000, 0x01, 0x02), {}
};

static const struct kpcm_unit_spec two_low_controllers[] = {
	MEMORY("uncore_imc_free_running", wide_counters, 2, 0x5000, 0x20ff,
	       0x30ff),
	{}
};

static const struct kpcm_unit_spec two_high_controllers[] = {
	MEMORY("uncore_imc_free_running", wide_counters, 2, 0xd800, 0x20ff,
	       0x30ff),
	{}
};

#define CLIENT(model_name, big_core, more_core_states, memory) \
	.name = model_name, .core = big_core,                  \
	.core_states = CORE_STATES | (more_core_states),       \
	.package_states = PACKAGE_STATES, .domains = DOMAINS, .uncore = memory

const struct kpcm_intel_model kpcm_haswell = {
	CLIENT("hsw", &kpcm_haswell_core, BIT(PCM_CORE_C3), one_controller),
};

const struct kpcm_intel_model kpcm_broadwell = {
	CLIENT("bdw", &kpcm_haswell_core, BIT(PCM_CORE_C3), one_controller),
};

const struct kpcm_intel_model kpcm_skylake = {
	CLIENT("skl", &kpcm_skylake_core, BIT(PCM_CORE_C3), one_controller),
};

const struct kpcm_intel_model kpcm_icelake = {
	CLIENT("icl", &kpcm_sunny_cove, 0, one_controller),
};

const struct kpcm_intel_model kpcm_tigerlake = {
	CLIENT("tgl", &kpcm_sunny_cove, 0, two_low_controllers),
};

const struct kpcm_intel_model kpcm_tigerlake_h = {
	CLIENT("tgl", &kpcm_sunny_cove, 0, two_high_controllers),
};

const struct kpcm_intel_model kpcm_alderlake = {
	CLIENT("adl", &kpcm_golden_cove, BIT(PCM_CORE_C1),
	       two_high_controllers),
	.small_core = &kpcm_gracemont,
};
