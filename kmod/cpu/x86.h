/* SPDX-License-Identifier: GPL-2.0 */
/* What the tables of x86 processors are made of. */
#ifndef KPCM_X86_H
#define KPCM_X86_H

#include "compat.h"
#include "engine/direct_core.h"
#include "engine/direct_uncore.h"
#include "engine/free.h"
#include "processor.h"
#include "unit.h"

/* Event, umask, edge, invert and threshold. */
#define KPCM_EVENT_BITS 0xff84ffffULL

#define KPCM_FREE_MSRS(unit_name, unit_scope, table)                   \
	.name = unit_name, .scope = unit_scope, .config_mask = 0xffff, \
	.registers = table, .locate = kpcm_locate_msrs

/* A unit that only perf drives. */
#define KPCM_PERF_BOXES(unit_name, mask) \
	.name = unit_name, .scope = PCM_SCOPE_DIE, .config_mask = mask

/* perf codes these as event 0xff, with a kind and a number as the umask. */
#define KPCM_FREE_RUNNING_BOXES(unit_name)                              \
	KPCM_PERF_BOXES(unit_name, 0xffff), .flags = KPCM_UNIT_PASSIVE, \
					    .any_code = 0x10ff

/**
 * struct kpcm_msr_place - boxes in MSRs
 * @base: of box 0
 * @stride: from one box to the next
 * @bases: instead of those, where the boxes are not evenly spaced
 * @count: optional: how many boxes this part has
 */
struct kpcm_msr_place {
	u32 base;
	u32 stride;
	const u16 *bases;
	unsigned int (*count)(void);
};

/* With no place, offsets are MSR numbers. */
int kpcm_locate_msrs(const struct kpcm_unit_spec *spec, unsigned int cpu,
		     unsigned int box, struct kpcm_regs *regs);

int kpcm_add_msr_unit(u64 absent_codes);
int kpcm_amd_init(void);
int kpcm_intel_init(void);
void kpcm_discovery_exit(void);

#endif
