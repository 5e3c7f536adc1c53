/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Notices when a program that writes registers itself takes a counter from
 * perf, which never looks, and has perf program it again once it is free.
 */
#ifndef KPCM_AUDIT_H
#define KPCM_AUDIT_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include "regs.h"

struct kpcm_counter;
struct kpcm_unit_spec;
struct perf_event;

/**
 * struct kpcm_audit - a perf event under watch
 * @event: the event
 * @due_ns: readings from this time on need kpcm_audit_passes()
 * @spec: its unit; NULL if it cannot be watched
 * @regs: its box
 * @proven: the registers have been seen to say what perf wrote
 * @core_repairs: how many its CPU had asked for at the last look
 * @rested_ns: no repair is asked for before this time
 * @kick: queues @repair, since a reading may not wake a task
 * @repair: stops and starts the event
 */
struct kpcm_audit {
	struct perf_event *event;
	u64 due_ns;
	const struct kpcm_unit_spec *spec;
	struct kpcm_regs regs;
	bool proven;
	u32 core_repairs;
	u64 rested_ns;
	struct irq_work kick;
	struct work_struct repair;
};

#ifdef CONFIG_X86
/* @audit is zero but for its event. */
void kpcm_audit_start(struct kpcm_audit *audit,
		      const struct kpcm_counter *counter);
void kpcm_audit_stop(struct kpcm_audit *audit);
/* The event is active on this CPU, and interrupts are off. */
bool kpcm_audit_passes(struct kpcm_audit *audit, u64 now_ns);
#else
/* Elsewhere programs cannot write these registers. */
static inline void kpcm_audit_start(struct kpcm_audit *audit,
				    const struct kpcm_counter *counter)
{
	audit->due_ns = U64_MAX;
}

static inline void kpcm_audit_stop(struct kpcm_audit *audit)
{
}

static inline bool kpcm_audit_passes(struct kpcm_audit *audit, u64 now_ns)
{
	return true;
}
#endif

#endif
