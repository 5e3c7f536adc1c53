/* SPDX-License-Identifier: GPL-2.0 */
/* What the tables of Intel's processors are made of. */
#ifndef KPCM_INTEL_H
#define KPCM_INTEL_H

#include <linux/pci.h>

#include "x86.h"

/* A kind of core. */
struct kpcm_intel_core {
	const struct kpcm_constraint *constraints;
	u16 offcore[2];
	u64 offcore_mask;
};

/**
 * struct kpcm_intel_model - a processor and its close kin
 * @name: as users see it
 * @core: its cores; the bigger ones if it is hybrid
 * @small_core: the smaller ones
 * @core_states: a bit for each enum pcm_cstate_core_event that it has
 * @package_states: likewise, of enum pcm_cstate_pkg_event
 * @domains: likewise, of enum pcm_power_event
 * @fixed_dram_unit: DRAM energy ignores the unit register
 * @uncore: its other units
 * @more_uncore: and those that it does not share with its kin
 */
struct kpcm_intel_model {
	const char *name;
	const struct kpcm_intel_core *core;
	const struct kpcm_intel_core *small_core;
	u8 core_states;
	u8 package_states;
	u8 domains;
	bool fixed_dram_unit;
	const struct kpcm_unit_spec *uncore;
	const struct kpcm_unit_spec *more_uncore;
};

#define KPCM_SERVER_DOMAINS (BIT(PCM_POWER_PACKAGE) | BIT(PCM_POWER_DRAM))
#define KPCM_SERVER_PACKAGE_STATES (BIT(PCM_PKG_C2) | BIT(PCM_PKG_C6))

/* A unit that either engine can program. */
#define KPCM_BOXES(unit_name, boxes, counters, mask, box_layout) \
	KPCM_PERF_BOXES(unit_name, mask),                        \
		.nr_boxes = boxes, .nr_counters = counters,      \
		.bank_ops = &kpcm_uncore_ops, .layout = box_layout
#define KPCM_IN_MSRS(msr_place) .locate = kpcm_locate_msrs, .place = msr_place
#define KPCM_IN_PCI(pci_place) .locate = kpcm_locate_pci, .place = pci_place

/* Up to Ice Lake, events have an enable bit, and bit 8 freezes a box. */
#define KPCM_OLD_CONTROLS .enable = KPCM_ENABLE, .freeze = BIT(8)
#define KPCM_NEW_CONTROLS .freeze = BIT(0)
#define KPCM_MSR_BOX(first_select, first_counter)                     \
	.select = first_select, .select_stride = 1, .select_size = 8, \
	.counter = first_counter, .counter_stride = 1
#define KPCM_MAPPED_BOX(box_control, first_select, size, first_counter)     \
	.gate = box_control, .select = first_select, .select_stride = size, \
	.select_size = size, .counter = first_counter, .counter_stride = 8

#define KPCM_CHA_THREAD_FILTER BIT_ULL(19)
#define KPCM_PCU_BITS 0xdf84c0ffULL
#define KPCM_UBOX_BITS 0x1f84ffffULL

/**
 * struct kpcm_pci_place - boxes in PCI functions
 * @ubox_id: of the function that says which socket a bus belongs to
 * @ubox_is_last: it is on the last of its socket's buses, not the first
 * @functions: one for each box
 */
struct kpcm_pci_place {
	u16 ubox_id;
	bool ubox_is_last;
	struct {
		u16 id;
		u8 devfn;
	} functions[6];
};

/* intel_core.c */
extern const struct kpcm_intel_core kpcm_haswell_core, kpcm_skylake_core,
	kpcm_sunny_cove, kpcm_golden_cove, kpcm_gracemont;
int kpcm_intel_add_cores(const struct kpcm_intel_model *model);

/* intel_locate.c */
bool kpcm_pci_is_near(struct pci_dev *pci, unsigned int cpu);
struct pci_dev *kpcm_pci_find(const struct kpcm_pci_place *place,
			      unsigned int box, unsigned int cpu);
int kpcm_locate_pci(const struct kpcm_unit_spec *spec, unsigned int cpu,
		    unsigned int box, struct kpcm_regs *regs);
unsigned int kpcm_pci_count_bits(u16 id, u32 offset, u64 mask);

/* intel_discovery.c */
int kpcm_locate_discovered(const struct kpcm_unit_spec *spec, unsigned int cpu,
			   unsigned int box, struct kpcm_regs *regs);
int kpcm_discovery_complete(struct kpcm_unit_spec *spec);

/* One file for each family, and what later families inherit. */
extern const struct kpcm_intel_model kpcm_haswell_x, kpcm_broadwell_x,
	kpcm_skylake_x, kpcm_icelake_x, kpcm_sapphire_rapids,
	kpcm_emerald_rapids, kpcm_granite_rapids, kpcm_haswell, kpcm_broadwell,
	kpcm_skylake, kpcm_icelake, kpcm_tigerlake, kpcm_tigerlake_h,
	kpcm_alderlake;
extern const struct kpcm_constraint kpcm_cha_constraints[],
	kpcm_iio_constraints[], kpcm_m3upi_constraints[];
extern const struct kpcm_box_layout kpcm_skylake_iio, kpcm_skylake_irp,
	kpcm_skylake_pcu, kpcm_skylake_ubox;
extern const struct kpcm_msr_place kpcm_skylake_pcu_place,
	kpcm_skylake_ubox_place;

#endif
