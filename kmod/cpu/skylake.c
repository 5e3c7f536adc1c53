// SPDX-License-Identifier: GPL-2.0
/* Skylake-SP and Cascade Lake. */
#include "intel.h"

#define UBOX_ID 0x2014

const struct kpcm_constraint kpcm_cha_constraints[] = {
	KPCM_EVENT_ON(0x11, 0x1), KPCM_EVENT_ON(0x36, 0x1), {}
};

/* These two serve later parts too, which only add rows for their own events. */
const struct kpcm_constraint kpcm_iio_constraints[] = {
	KPCM_EVENTS_ON(0x02, 0x03, 0x3), KPCM_EVENT_ON(0x83, 0x3),
	KPCM_EVENT_ON(0x88, 0xc),	 KPCM_EVENT_ON(0x95, 0xc),
	KPCM_EVENT_ON(0xc0, 0xc),	 KPCM_EVENT_ON(0xc5, 0xc),
	KPCM_EVENTS_ON(0xd4, 0xd5, 0xc), {}
};

const struct kpcm_constraint kpcm_m3upi_constraints[] = {
	KPCM_EVENTS_ON(0x1c, 0x1f, 0x1),
	KPCM_EVENT_ON(0x40, 0x7),
	KPCM_EVENTS_ON(0x4e, 0x52, 0x7),
	{}
};

static const struct kpcm_filter_rule cha_filter_rules[] = {
	{ KPCM_CHA_THREAD_FILTER, KPCM_CHA_THREAD_FILTER, 0x1ff },
	/* Lookups by line state, the request table by opcode, and snoops. */
	{ 0xff, 0x34, GENMASK_ULL(26, 17) },
	{ 0xff, 0x35, 0xdffffe3b00000000 },
	{ 0xff, 0x36, 0xdffffe3b00000000 },
	{ 0xff, 0x38, 0x1fff },
	{}
};

static const struct kpcm_box_layout imc = {
	KPCM_MAPPED_BOX(0xf4, 0xd8, 4, 0xa0),
	KPCM_OLD_CONTROLS,
	.fixed_control = 0xf0,
	.fixed_counter = 0xd0,
};

static const struct kpcm_box_layout m2m = {
	KPCM_MAPPED_BOX(0x258, 0x228, 8, 0x200),
	KPCM_OLD_CONTROLS,
};

static const struct kpcm_box_layout upi = {
	KPCM_MAPPED_BOX(0x378, 0x350, 8, 0x318),
	KPCM_OLD_CONTROLS,
};

static const struct kpcm_box_layout m3upi = {
	KPCM_MAPPED_BOX(0xf4, 0xd8, 4, 0xa0),
	KPCM_OLD_CONTROLS,
	.constraints = kpcm_m3upi_constraints,
};

static const struct kpcm_box_layout cha = {
	KPCM_MSR_BOX(1, 8),
	KPCM_OLD_CONTROLS,
	.filters = { 5, 6 },
	.filter_rules = cha_filter_rules,
	.constraints = kpcm_cha_constraints,
};

const struct kpcm_box_layout kpcm_skylake_iio = {
	KPCM_MSR_BOX(8, 1),
	KPCM_OLD_CONTROLS,
	.constraints = kpcm_iio_constraints,
};

const struct kpcm_box_layout kpcm_skylake_irp = {
	KPCM_MSR_BOX(3, 1),
	KPCM_OLD_CONTROLS,
};

const struct kpcm_box_layout kpcm_skylake_pcu = {
	KPCM_MSR_BOX(1, 7),
	KPCM_OLD_CONTROLS,
};

const struct kpcm_box_layout kpcm_skylake_ubox = {
	KPCM_MSR_BOX(5, 9),
	.enable = KPCM_ENABLE,
	.fixed_control = 3,
	.fixed_counter = 4,
};

static const struct kpcm_pci_place imc_place = {
	.ubox_id = UBOX_ID,
	.functions = { { 0x2042, PCI_DEVFN(10, 2) },
		       { 0x2046, PCI_DEVFN(10, 6) },
		       { 0x204a, PCI_DEVFN(11, 2) },
		       { 0x2042, PCI_DEVFN(12, 2) },
		       { 0x2046, PCI_DEVFN(12, 6) },
		       { 0x204a, PCI_DEVFN(13, 2) } },
};

static const struct kpcm_pci_place m2m_place = {
	.ubox_id = UBOX_ID,
	.functions = { { 0x2066, PCI_DEVFN(8, 0) },
		       { 0x2066, PCI_DEVFN(9, 0) } },
};

static const struct kpcm_pci_place upi_place = {
	.ubox_id = UBOX_ID,
	.functions = { { 0x2058, PCI_DEVFN(14, 0) },
		       { 0x2058, PCI_DEVFN(15, 0) },
		       { 0x2058, PCI_DEVFN(16, 0) } },
};

static const struct kpcm_pci_place m3upi_place = {
	.ubox_id = UBOX_ID,
	.functions = { { 0x204d, PCI_DEVFN(18, 1) },
		       { 0x204e, PCI_DEVFN(18, 2) },
		       { 0x204d, PCI_DEVFN(18, 5) } },
};

static unsigned int count_chas(void)
{
	return kpcm_pci_count_bits(0x2083, 0x9c, GENMASK_ULL(27, 0));
}

static const struct kpcm_msr_place cha_place = { 0xe00, 0x10,
						 .count = count_chas };
static const struct kpcm_msr_place iio_place = { 0xa40, 0x20 };
static const struct kpcm_msr_place irp_place = { 0xa58, 0x20 };
const struct kpcm_msr_place kpcm_skylake_pcu_place = { 0x710 };
const struct kpcm_msr_place kpcm_skylake_ubox_place = { 0x700 };

static const struct kpcm_unit_spec uncore[] = {
	{ KPCM_BOXES("uncore_imc", 6, 4, KPCM_EVENT_BITS, &imc),
	  KPCM_IN_PCI(&imc_place), .nr_fixed = 1,
	  .defaults = { 0x0304, 0x0c04 } },
	{ KPCM_BOXES("uncore_m2m", 2, 4, KPCM_EVENT_BITS, &m2m),
	  KPCM_IN_PCI(&m2m_place) },
	{ KPCM_BOXES("uncore_upi", 3, 4, 0xffefffULL << 32 | KPCM_EVENT_BITS,
		     &upi),
	  KPCM_IN_PCI(&upi_place) },
	{ KPCM_BOXES("uncore_m3upi", 3, 3, KPCM_EVENT_BITS, &m3upi),
	  KPCM_IN_PCI(&m3upi_place) },
	{ KPCM_BOXES("uncore_cha", 28, 4,
		     KPCM_EVENT_BITS | KPCM_CHA_THREAD_FILTER, &cha),
	  KPCM_IN_MSRS(&cha_place), .config1_mask = 0xfffffe3b07fe1fff },
	{ KPCM_BOXES("uncore_iio", 6, 4, GENMASK_ULL(46, 32) | KPCM_EVENT_BITS,
		     &kpcm_skylake_iio),
	  KPCM_IN_MSRS(&iio_place) },
	{ KPCM_BOXES("uncore_irp", 6, 2, KPCM_EVENT_BITS, &kpcm_skylake_irp),
	  KPCM_IN_MSRS(&irp_place) },
	{ KPCM_BOXES("uncore_pcu", 1, 4, KPCM_PCU_BITS, &kpcm_skylake_pcu),
	  KPCM_IN_MSRS(&kpcm_skylake_pcu_place) },
	{ KPCM_BOXES("uncore_ubox", 1, 2, KPCM_UBOX_BITS, &kpcm_skylake_ubox),
	  KPCM_IN_MSRS(&kpcm_skylake_ubox_place), .nr_fixed = 1 },
	{ KPCM_FREE_RUNNING_BOXES("uncore_iio_free_running") },
	{}
};

const struct kpcm_intel_model kpcm_skylake_x = {
	.name = "skx",
	.core = &kpcm_skylake_core,
	.core_states = BIT(PCM_CORE_C6),
	.package_states = KPCM_SERVER_PACKAGE_STATES,
	.domains = KPCM_SERVER_DOMAINS,
	.fixed_dram_unit = true,
	.uncore = uncore,
};
