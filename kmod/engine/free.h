/* SPDX-License-Identifier: GPL-2.0 */
/* Registers that always run, and have no owner. */
#ifndef KPCM_FREE_H
#define KPCM_FREE_H

#include <linux/types.h>

struct kpcm_unit;

/**
 * enum kpcm_free_kind - what a register holds
 * @KPCM_FREE_COUNT: a count
 * @KPCM_FREE_TSC: the count of the TSC, which has an instruction to read it
 * @KPCM_FREE_ENERGY: energy in the unit that .parameter's MSR gives
 * @KPCM_FREE_FIXED_ENERGY: energy in 2^-.parameter J
 * @KPCM_FREE_LEVEL: a reading
 * @KPCM_FREE_HEADROOM: degrees below the limit in .parameter's MSR
 */
enum kpcm_free_kind {
	KPCM_FREE_COUNT,
	KPCM_FREE_TSC,
	KPCM_FREE_ENERGY,
	KPCM_FREE_FIXED_ENERGY,
	KPCM_FREE_LEVEL,
	KPCM_FREE_HEADROOM,
};

/**
 * struct kpcm_free_register - an event of a free-running unit
 * @code: the event's
 * @offset: the MSR, or the place in the box
 * @width: of its field in bits
 * @shift: of the field
 * @rate_order: it rises by less than 2^order a microsecond; 0 for the usual bound
 * @kind: what it holds
 * @parameter: depends on @kind
 * @may_rest: energy of a domain that can be switched off
 * @never_zero: a count or level that is 0 only where it is not wired up
 */
struct kpcm_free_register {
	u32 code;
	u32 offset;
	u8 width;
	u8 shift;
	u8 rate_order;
	enum kpcm_free_kind kind;
	u32 parameter;
	bool may_rest;
	bool never_zero;
};

void kpcm_free_probe(struct kpcm_unit *unit, unsigned int cpu);

#endif
