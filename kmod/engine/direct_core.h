/* SPDX-License-Identifier: GPL-2.0 */
/* The register layouts of x86 core PMUs. */
#ifndef KPCM_DIRECT_CORE_H
#define KPCM_DIRECT_CORE_H

#include "bank.h"

/* A fixed counter's field in their common control, and its width. */
#define KPCM_FIXED_KERNEL BIT_ULL(0)
#define KPCM_FIXED_USER BIT_ULL(1)
#define KPCM_FIXED_SHIFT 4

/**
 * struct kpcm_core_layout - all are MSRs
 * @select: the first event select
 * @counter: the first general counter
 * @stride: from one of either to the next
 * @width: of the counters, in bits
 * @gate: the global control; 0 if there is none
 * @unsafe: general counters that an erratum spoils
 * @constraints: see kpcm_allowed_counters()
 * @offcore: the codes that select the two offcore response registers
 * @offcore_mask: their valid bits
 * @paired: an event that needs the next counter to add over 15 a cycle; or 0
 */
struct kpcm_core_layout {
	u32 select;
	u32 counter;
	u32 stride;
	unsigned int width;
	u32 gate;
	u32 unsafe;
	const struct kpcm_constraint *constraints;
	u16 offcore[2];
	u64 offcore_mask;
	u16 paired;
};

int kpcm_fixed_counter_of(u64 config);
u32 kpcm_core_counters_for(const struct kpcm_unit_spec *spec, u64 config);

extern const struct kpcm_bank_ops kpcm_core_ops;

#endif
