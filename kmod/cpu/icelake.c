// SPDX-License-Identifier: GPL-2.0
/* Ice Lake-SP and Ice Lake-D. */
#include <asm/processor.h>
#include <linux/bitfield.h>

#include "intel.h"

#define UBOX .ubox_id = 0x3450, .ubox_is_last = true
#define MODEL_ICELAKE_D 0x6c

#define MMIO_BASE 0xd0
#define MMIO_BASE_FIELD GENMASK(28, 0)
#define CONTROLLER_BAR(number) (0xd8 + 4 * (number))
#define CONTROLLER_BAR_FIELD GENMASK(10, 0)
#define CHANNEL_BOX(number) (0x22800 + 0x4000 * (number))
#define CHANNEL_BOX_SIZE 0x100
/* perf numbers three a controller, though only Ice Lake-D has the third. */
#define CHANNELS 3

static const struct kpcm_filter_rule cha_filter_rules[] = {
	{ KPCM_CHA_THREAD_FILTER, KPCM_CHA_THREAD_FILTER, 0x1ff }, {}
};

static const struct kpcm_box_layout imc = {
	KPCM_MAPPED_BOX(0, 0x40, 4, 0x08),
	KPCM_OLD_CONTROLS,
	.fixed_control = 0x54,
	.fixed_counter = 0x38,
};

static const struct kpcm_box_layout m2m = {
	KPCM_MAPPED_BOX(0x438, 0x468, 8, 0x440),
	KPCM_OLD_CONTROLS,
};

static const struct kpcm_box_layout upi = {
	KPCM_MAPPED_BOX(0x318, 0x350, 8, 0x320),
	KPCM_OLD_CONTROLS,
};

static const struct kpcm_box_layout m3upi = {
	KPCM_MAPPED_BOX(0xa0, 0xd8, 4, 0xa8),
	KPCM_OLD_CONTROLS,
	.constraints = kpcm_m3upi_constraints,
};

static const struct kpcm_box_layout cha = {
	KPCM_MSR_BOX(1, 8),
	KPCM_OLD_CONTROLS,
	.filters = { 5 },
	.filter_rules = cha_filter_rules,
	.constraints = kpcm_cha_constraints,
};

static const struct kpcm_pci_place bars_place = {
	UBOX,
	.functions = { { 0x3451, PCI_DEVFN(0, 1) } },
};

static const struct kpcm_pci_place m2m_place = {
	UBOX,
	.functions = { { 0x344a, PCI_DEVFN(12, 0) },
		       { 0x344a, PCI_DEVFN(13, 0) },
		       { 0x344a, PCI_DEVFN(14, 0) },
		       { 0x344a, PCI_DEVFN(15, 0) } },
};

static const struct kpcm_pci_place upi_place = {
	UBOX,
	.functions = { { 0x3441, PCI_DEVFN(2, 1) },
		       { 0x3441, PCI_DEVFN(3, 1) },
		       { 0x3441, PCI_DEVFN(4, 1) } },
};

static const struct kpcm_pci_place m3upi_place = {
	UBOX,
	.functions = { { 0x3446, PCI_DEVFN(5, 1) },
		       { 0x3446, PCI_DEVFN(6, 1) },
		       { 0x3446, PCI_DEVFN(7, 1) } },
};

static bool is_spare_channel(unsigned int box)
{
	return box % CHANNELS == CHANNELS - 1 &&
	       boot_cpu_data.x86_model != MODEL_ICELAKE_D;
}

/* A controller is there if the box between it and the mesh is. */
static int locate_imc(const struct kpcm_unit_spec *spec, unsigned int cpu,
		      unsigned int box, struct kpcm_regs *regs)
{
	unsigned int controller = box / CHANNELS, channel = box % CHANNELS;
	struct pci_dev *pci = kpcm_pci_find(&m2m_place, controller, cpu);
	phys_addr_t address;
	u32 base, bar;
	bool failed;

	pci_dev_put(pci);
	if (!pci || is_spare_channel(box))
		return -ENODEV;

	pci = kpcm_pci_find(&bars_place, 0, cpu);
	failed = !pci || pci_read_config_dword(pci, MMIO_BASE, &base) ||
		 pci_read_config_dword(pci, CONTROLLER_BAR(controller), &bar);
	pci_dev_put(pci);
	if (failed || !base || base == U32_MAX)
		return -ENODEV;
	address = (phys_addr_t)FIELD_GET(MMIO_BASE_FIELD, base) << 23 |
		  FIELD_GET(CONTROLLER_BAR_FIELD, bar) << 12;
	return kpcm_regs_mmio(regs, address + CHANNEL_BOX(channel),
			      CHANNEL_BOX_SIZE);
}

static unsigned int count_chas(void)
{
	return kpcm_pci_count_bits(0x345b, 0x9c, U64_MAX);
}

static const u16 cha_bases[] = {
	0xe00, 0xe0e, 0xe1c, 0xe2a, 0xe38, 0xe46, 0xe54, 0xe62, 0xe70, 0xe7e,
	0xe8c, 0xe9a, 0xea8, 0xeb6, 0xec4, 0xed2, 0xee0, 0xeee, 0xf0a, 0xf18,
	0xf26, 0xf34, 0xf42, 0xf50, 0xf5e, 0xf6c, 0xf7a, 0xf88, 0xf96, 0xfa4,
	0xfb2, 0xfc0, 0xfce, 0xfdc, 0xb60, 0xb6e, 0xb7c, 0xb8a, 0xb98, 0xba6,
};

static const u16 iio_bases[] = { 0xa50, 0xa70, 0xa90, 0xae0, 0xb00, 0xb20 };
static const u16 irp_bases[] = { 0xa4a, 0xa6a, 0xa8a, 0xada, 0xafa, 0xb1a };

static const struct kpcm_msr_place cha_place = { .bases = cha_bases,
						 .count = count_chas };
static const struct kpcm_msr_place iio_place = { .bases = iio_bases };
static const struct kpcm_msr_place irp_place = { .bases = irp_bases };

static const struct kpcm_unit_spec uncore[] = {
	{ KPCM_BOXES("uncore_imc", 4 * CHANNELS, 4, KPCM_EVENT_BITS, &imc),
	  .locate = locate_imc, .is_spare = is_spare_channel, .nr_fixed = 1,
	  .defaults = { 0x0f04, 0x3004 } },
	{ KPCM_BOXES("uncore_m2m", 4, 4, GENMASK_ULL(39, 32) | KPCM_EVENT_BITS,
		     &m2m),
	  KPCM_IN_PCI(&m2m_place), .perf_drops = GENMASK_ULL(39, 32) },
	{ KPCM_BOXES("uncore_upi", 3, 4, GENMASK_ULL(55, 32) | KPCM_EVENT_BITS,
		     &upi),
	  KPCM_IN_PCI(&upi_place) },
	{ KPCM_BOXES("uncore_m3upi", 3, 4, KPCM_EVENT_BITS, &m3upi),
	  KPCM_IN_PCI(&m3upi_place) },
	{ KPCM_BOXES("uncore_cha", ARRAY_SIZE(cha_bases), 4,
		     GENMASK_ULL(57, 32) | KPCM_EVENT_BITS |
			     KPCM_CHA_THREAD_FILTER,
		     &cha),
	  KPCM_IN_MSRS(&cha_place), .config1_mask = 0x1ff },
	{ KPCM_BOXES("uncore_iio", ARRAY_SIZE(iio_bases), 4,
		     GENMASK_ULL(50, 32) | KPCM_EVENT_BITS, &kpcm_skylake_iio),
	  KPCM_IN_MSRS(&iio_place) },
	{ KPCM_BOXES("uncore_irp", ARRAY_SIZE(irp_bases), 2, KPCM_EVENT_BITS,
		     &kpcm_skylake_irp),
	  KPCM_IN_MSRS(&irp_place) },
	{ KPCM_BOXES("uncore_pcu", 1, 4, KPCM_PCU_BITS, &kpcm_skylake_pcu),
	  KPCM_IN_MSRS(&kpcm_skylake_pcu_place) },
	{ KPCM_BOXES("uncore_ubox", 1, 2, KPCM_UBOX_BITS, &kpcm_skylake_ubox),
	  KPCM_IN_MSRS(&kpcm_skylake_ubox_place), .nr_fixed = 1 },
	{ KPCM_FREE_RUNNING_BOXES("uncore_iio_free_running") },
	{}
};

const struct kpcm_intel_model kpcm_icelake_x = {
	.name = "icx",
	.core = &kpcm_sunny_cove,
	.core_states = BIT(PCM_CORE_C1) | BIT(PCM_CORE_C6),
	.package_states = KPCM_SERVER_PACKAGE_STATES,
	.domains = KPCM_SERVER_DOMAINS,
	.fixed_dram_unit = true,
	.uncore = uncore,
};
