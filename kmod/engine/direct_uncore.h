/* SPDX-License-Identifier: GPL-2.0 */
/* The register layouts of uncore boxes. */
#ifndef KPCM_DIRECT_UNCORE_H
#define KPCM_DIRECT_UNCORE_H

#include "bank.h"

#define KPCM_ENABLE BIT_ULL(22)
/* The code of a box's fixed clock counter. */
#define KPCM_FIXED_CLOCK 0xff

/* Events whose masked code is @code use these bits of config1. */
struct kpcm_filter_rule {
	u64 mask;
	u64 code;
	u64 fields;
};

/**
 * struct kpcm_box_layout - offsets count from the box's base
 * @select: the first event select
 * @select_stride: from one to the next
 * @select_size: of each, in bytes
 * @counter: the first counter
 * @counter_stride: from one to the next
 * @enable: in a select. If 0, any select that is not 0 counts
 * @freeze: stops the box, in the register at offset @gate; 0 if nothing does
 * @gate: see @freeze
 * @fixed_control: of the fixed clock, if the unit has one
 * @fixed_counter: the fixed clock
 * @filters: take the low and the high half of config1; 0 if absent
 * @filter_rules: up to a row with no fields
 * @constraints: see kpcm_allowed_counters()
 * @complete: optional: adds bits that a code leaves to a default
 * @saturates: see struct kpcm_bank
 */
struct kpcm_box_layout {
	u32 select;
	u32 select_stride;
	u32 select_size;
	u32 counter;
	u32 counter_stride;
	u64 enable;
	u64 freeze;
	u32 gate;
	u32 fixed_control;
	u32 fixed_counter;
	u32 filters[2];
	const struct kpcm_filter_rule *filter_rules;
	const struct kpcm_constraint *constraints;
	u64 (*complete)(u64 config);
	bool saturates;
};

extern const struct kpcm_bank_ops kpcm_uncore_ops;

u32 kpcm_box_counters_for(const struct kpcm_unit_spec *spec, u64 config);

#endif
