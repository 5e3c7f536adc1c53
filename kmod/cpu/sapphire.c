// SPDX-License-Identifier: GPL-2.0
/* Sapphire, Emerald and Granite Rapids. */
#include <linux/perf_event.h>

#include "engine/shared.h"
#include "intel.h"
#include "topology.h"

#define UBOX .ubox_id = 0x3250, .ubox_is_last = true
#define THREAD_FILTER BIT_ULL(16)
#define WIDE_EVENT_BITS (GENMASK_ULL(55, 32) | KPCM_EVENT_BITS)

/* As the discovery table numbers them. */
enum box_type {
	TYPE_CHA,
	TYPE_IIO,
	TYPE_IRP,
	TYPE_PCU = 4,
	TYPE_UBOX,
	TYPE_IMC,
	TYPE_M2M,
	TYPE_UPI,
	TYPE_HBM = 14,
	TYPE_B2CMI = 16,
};

#define DISCOVERED(unit_name, type, mask, box_layout)                   \
	.name = unit_name, .scope = PCM_SCOPE_DIE, .config_mask = mask, \
	.bank_ops = &kpcm_uncore_ops, .layout = box_layout,             \
	.locate = kpcm_locate_discovered, .place = &(const u16)         \
	{                                                               \
		type                                                    \
	}

static const struct kpcm_filter_rule cha_filter_rules[] = {
	{ THREAD_FILTER, THREAD_FILTER, 0x3ff }, {}
};

static const struct kpcm_box_layout plain = { KPCM_NEW_CONTROLS };

static const struct kpcm_box_layout imc = {
	KPCM_NEW_CONTROLS,
	.fixed_control = 0x54,
	.fixed_counter = 0x38,
};

static const struct kpcm_box_layout cha = {
	KPCM_NEW_CONTROLS,
	.filters = { 0xe },
	.filter_rules = cha_filter_rules,
	.constraints = kpcm_cha_constraints,
};

static const struct kpcm_box_layout iio = {
	KPCM_NEW_CONTROLS,
	.constraints = kpcm_iio_constraints,
};

static const struct kpcm_box_layout upi = {
	KPCM_MAPPED_BOX(0x318, 0x350, 8, 0x320),
	KPCM_NEW_CONTROLS,
};

static const struct kpcm_box_layout ubox = {
	KPCM_MSR_BOX(2, 8),
	KPCM_NEW_CONTROLS,
	.fixed_control = 0xe,
	.fixed_counter = 0xf,
};

/* Some firmware puts wrong entries for these links in the table. */
static const struct kpcm_pci_place upi_place = {
	UBOX,
	.functions = { { 0x3241, PCI_DEVFN(1, 1) },
		       { 0x3241, PCI_DEVFN(2, 1) },
		       { 0x3241, PCI_DEVFN(3, 1) },
		       { 0x3241, PCI_DEVFN(4, 1) } },
};

static const struct kpcm_msr_place ubox_place = { 0x2fd0 };

/*
 * Linux 6.12 reads every link at the first one's address. Has perf count the
 * second link's clock, and looks whether that link's selects show it.
 */
static bool perf_finds_upi_links(const struct kpcm_unit *unit)
{
	const struct kpcm_code clock = { .config = 0x01, .box = 1 };
	unsigned int i, cpu = cpumask_first(&kpcm_usable_cpus);
	struct perf_event_attr attr = {};
	struct perf_event *event;
	struct kpcm_regs regs;
	u64 select = 0;

	if (kpcm_locate_pci(&unit->spec, cpu, clock.box, &regs))
		return true;
	event = kpcm_perf_create(unit, &clock, &attr, cpu, NULL);
	if (!IS_ERR(event)) {
		for (i = 0; i < unit->spec.nr_counters && !select; i++)
			kpcm_regs_read(&regs,
				       upi.select + i * upi.select_stride, 4,
				       &select);
		perf_event_release_kernel(event);
	}
	kpcm_regs_release(&regs);
	return select;
}

static const struct kpcm_unit_spec common_uncore[] = {
	{ DISCOVERED("uncore_imc", TYPE_IMC, KPCM_EVENT_BITS, &imc),
	  .nr_fixed = 1, .defaults = { 0xcf05, 0xf005 } },
	{ DISCOVERED("uncore_cha", TYPE_CHA,
		     GENMASK_ULL(63, 32) | KPCM_EVENT_BITS | THREAD_FILTER,
		     &cha),
	  .config1_mask = 0x3ff },
	{ DISCOVERED("uncore_iio", TYPE_IIO,
		     GENMASK_ULL(50, 32) | KPCM_EVENT_BITS, &iio) },
	{ DISCOVERED("uncore_irp", TYPE_IRP, WIDE_EVENT_BITS, &plain) },
	{ DISCOVERED("uncore_pcu", TYPE_PCU, KPCM_EVENT_BITS, &plain) },
	{ KPCM_FREE_RUNNING_BOXES("uncore_iio_free_running") },
	{}
};

static const struct kpcm_unit_spec sapphire_uncore[] = {
	{ DISCOVERED("uncore_m2m", TYPE_M2M, WIDE_EVENT_BITS, &plain) },
	{ DISCOVERED("uncore_hbm", TYPE_HBM, KPCM_EVENT_BITS, &plain) },
	{ KPCM_PERF_BOXES("uncore_cxlcm", KPCM_EVENT_BITS) },
	{ KPCM_BOXES("uncore_upi", 4, 4, WIDE_EVENT_BITS, &upi),
	  KPCM_IN_PCI(&upi_place), .perf_works = perf_finds_upi_links },
	{ KPCM_BOXES("uncore_ubox", 1, 2, KPCM_UBOX_BITS, &ubox),
	  KPCM_IN_MSRS(&ubox_place), .nr_fixed = 1 },
	{}
};

static const struct kpcm_unit_spec granite_uncore[] = {
	{ DISCOVERED("uncore_b2cmi", TYPE_B2CMI, WIDE_EVENT_BITS, &plain) },
	{ DISCOVERED("uncore_upi", TYPE_UPI, WIDE_EVENT_BITS, &plain) },
	{ DISCOVERED("uncore_ubox", TYPE_UBOX, KPCM_UBOX_BITS, &plain) },
	{}
};

#define RAPIDS(model_name, units)                                        \
	{                                                                \
		.name = model_name, .core = &kpcm_golden_cove,           \
		.core_states = BIT(PCM_CORE_C1) | BIT(PCM_CORE_C6),      \
		.package_states = KPCM_SERVER_PACKAGE_STATES,            \
		.domains = KPCM_SERVER_DOMAINS, .uncore = common_uncore, \
		.more_uncore = units,                                    \
	}

const struct kpcm_intel_model kpcm_sapphire_rapids =
	RAPIDS("spr", sapphire_uncore);
const struct kpcm_intel_model kpcm_emerald_rapids =
	RAPIDS("emr", sapphire_uncore);
const struct kpcm_intel_model kpcm_granite_rapids =
	RAPIDS("gnr", granite_uncore);
