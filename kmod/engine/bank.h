/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set of programmable counters that the direct engine has taken: one CPU's
 * core PMU, or one uncore box. The bank works out what every control register
 * should hold, writes what differs, watches it, and puts back what it found.
 */
#ifndef KPCM_BANK_H
#define KPCM_BANK_H

#include <linux/list.h>

#include "counter.h"
#include "regs.h"

struct kpcm_bank;
struct kpcm_unit_spec;

#define KPCM_MAX_GENERAL 16
/* Counters are numbered with the general ones first. */
#define KPCM_FIRST_FIXED KPCM_MAX_GENERAL
#define KPCM_MAX_COUNTERS (KPCM_FIRST_FIXED + 4)

/* In the order in which they are written. */
enum kpcm_control_index {
	KPCM_FILTER0,
	KPCM_FILTER1,
	KPCM_SELECT0,
	KPCM_FIXED_CONTROL = KPCM_SELECT0 + KPCM_MAX_GENERAL,
	/* Lets the whole bank run: a global enable, or a box's freeze. */
	KPCM_GATE,
	KPCM_NR_CONTROLS,
};

/* Some bits of a register, and their values. */
struct kpcm_bits {
	u64 mask;
	u64 value;
};

struct kpcm_plan {
	struct kpcm_bits controls[KPCM_NR_CONTROLS];
};

/**
 * struct kpcm_control - a control register
 * @offset: where it is
 * @size: in bytes; 0 if the bank has no such register
 * @busy: if one of these bits is set, and not by us, somebody is counting
 * @held: what we have written
 * @found: what those bits were before
 */
struct kpcm_control {
	u32 offset;
	u32 size;
	u64 busy;
	struct kpcm_bits held;
	u64 found;
};

/**
 * struct kpcm_claim - an event's hold on a counter
 * @node: in the bank's list
 * @bank: its bank
 * @code: the event
 * @allowed: a bit for each counter that can count it
 * @paired: it takes the next counter too
 * @counter: the one that it has; -1 for none yet
 * @next: the one that it is about to get
 * @previous: what @next goes back to if a new claim does not fit
 * @offset: keeps its count continuous when it changes counters
 * @count: its latest reading
 * @generation: the bank's, when that was last compared with the one before
 */
struct kpcm_claim {
	struct list_head node;
	struct kpcm_bank *bank;
	struct kpcm_code code;
	u32 allowed;
	bool paired;
	int counter;
	int next;
	int previous;
	u64 offset;
	u64 count;
	u32 generation;
};

/**
 * struct kpcm_bank_ops - one kind of bank
 * @hold: optional: keeps others off the unit, machine-wide
 * @release: optional: undoes @hold
 * @describe: fills in the controls, the counters and the width
 * @constrain: sets a claim's allowed counters, if any, and whether it is paired
 * @plan: adds what a claim needs on its next counter; -ENOSPC on a conflict
 */
struct kpcm_bank_ops {
	int (*hold)(const struct kpcm_unit_spec *spec, struct kpcm_why *why);
	void (*release)(const struct kpcm_unit_spec *spec);
	void (*describe)(struct kpcm_bank *bank);
	void (*constrain)(const struct kpcm_bank *bank,
			  struct kpcm_claim *claim);
	int (*plan)(const struct kpcm_bank *bank,
		    const struct kpcm_claim *claim, struct kpcm_plan *plan);
};

/**
 * struct kpcm_bank - once it has claims, only its site's CPU touches it
 * @spec: its unit
 * @regs: where it is
 * @controls: its control registers
 * @counters: offsets of its counters
 * @width: of the counters, in bits
 * @saturates: they stop at the top instead of wrapping
 * @held: a bit for each control that we have written
 * @claims: its events
 * @checked: the last round in which the controls were compared
 * @generation: rises whenever they turn out changed
 * @stolen: somebody else is using it; we write nothing until they stop
 * @box: its number
 * @node: in the site's list
 */
struct kpcm_bank {
	const struct kpcm_unit_spec *spec;
	struct kpcm_regs regs;
	struct kpcm_control controls[KPCM_NR_CONTROLS];
	u32 counters[KPCM_MAX_COUNTERS];
	unsigned int width;
	bool saturates;
	u32 held;
	struct list_head claims;
	u64 checked;
	u32 generation;
	bool stolen;
	unsigned int box;
	struct list_head node;
};

/* Limits events whose masked code is in a range to some counters. */
struct kpcm_constraint {
	u16 mask;
	u16 first;
	u16 last;
	u16 counters;
};

#define KPCM_EVENTS_ON(first, last, counters) \
	{                                     \
		0xff, first, last, counters   \
	}
#define KPCM_EVENT_ON(event, counters) KPCM_EVENTS_ON(event, event, counters)
#define KPCM_UMASK_ON(code, counters)        \
	{                                    \
		0xffff, code, code, counters \
	}

u32 kpcm_allowed_counters(const struct kpcm_constraint *constraints,
			  unsigned int nr_counters, u64 config);
int kpcm_plan_set(struct kpcm_plan *plan, enum kpcm_control_index control,
		  u64 mask, u64 value);

void kpcm_bank_init(struct kpcm_bank *bank, const struct kpcm_unit_spec *spec);
/* These run on the bank's CPU with interrupts off. */
int kpcm_bank_add(struct kpcm_bank *bank, struct kpcm_claim *claim, bool wait);
void kpcm_bank_remove(struct kpcm_claim *claim);
bool kpcm_bank_read(struct kpcm_claim *claim, u64 round);

#endif
