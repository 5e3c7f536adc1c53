// SPDX-License-Identifier: GPL-2.0
#include <asm/cpufeature.h>
#include <linux/math64.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "audit.h"
#include "direct_core.h"
#include "direct_uncore.h"
#include "site.h"

/* Periods under 100 ms do not pay for a look at every tick. */
#define GRID_NS (99 * NSEC_PER_MSEC)
#define REPAIR_REST_NS (100 * NSEC_PER_MSEC)
#define CODE_MASK 0xffffULL
#define MODES (ARCH_PERFMON_EVENTSEL_OS | ARCH_PERFMON_EVENTSEL_USR)
#define FIXED_MODES (KPCM_FIXED_KERNEL | KPCM_FIXED_USER)

enum finding {
	INTACT,
	STOPPED,
	TAKEN,
};

/* A repair rewrites a core's common controls, and so hides what others missed. */
static DEFINE_PER_CPU(u32, core_repairs);

static enum finding compare(u64 value, u64 wanted, u64 mask, u64 busy)
{
	if (!((value ^ wanted) & mask))
		return INTACT;
	return value & busy ? TAKEN : STOPPED;
}

static u64 fixed_modes(u64 select)
{
	return (select & ARCH_PERFMON_EVENTSEL_OS ? KPCM_FIXED_KERNEL : 0) |
	       (select & ARCH_PERFMON_EVENTSEL_USR ? KPCM_FIXED_USER : 0);
}

static enum finding inspect_core(const struct kpcm_audit *audit)
{
	const struct kpcm_core_layout *layout = audit->spec->layout;
	const struct hw_perf_event *hw = &audit->event->hw;
	u64 value, wanted = hw->config | ARCH_PERFMON_EVENTSEL_ENABLE;
	enum finding finding;

	if (kpcm_regs_read(&audit->regs, hw->config_base, 8, &value))
		return TAKEN;
	if (hw->idx >= INTEL_PMC_IDX_FIXED)
		finding = compare(
			value >> KPCM_FIXED_SHIFT *
					 (hw->idx - INTEL_PMC_IDX_FIXED),
			fixed_modes(wanted), FIXED_MODES, FIXED_MODES);
	else
		finding = compare(value, wanted,
				  CODE_MASK | MODES |
					  ARCH_PERFMON_EVENTSEL_ENABLE,
				  ARCH_PERFMON_EVENTSEL_ENABLE);
	if (finding != INTACT || !layout || !layout->gate ||
	    kpcm_regs_read(&audit->regs, layout->gate, 8, &value))
		return finding;
	return value & BIT_ULL(hw->idx) ? INTACT : STOPPED;
}

static enum finding inspect_box(const struct kpcm_audit *audit)
{
	const struct kpcm_box_layout *layout = audit->spec->layout;
	const struct hw_perf_event *hw = &audit->event->hw;
	u32 offset = layout->select + hw->idx * layout->select_stride;
	u64 value, enable = layout->enable, code_mask = CODE_MASK;

	if (hw->idx >= audit->spec->nr_counters) {
		if (!audit->spec->nr_fixed)
			return INTACT;
		offset = layout->fixed_control;
		enable = KPCM_ENABLE;
		code_mask = 0;
	}
	if (kpcm_regs_read(&audit->regs, offset, 4, &value))
		return TAKEN;
	return compare(value, hw->config | enable, code_mask | enable,
		       enable ?: U64_MAX);
}

static bool core_was_repaired(struct kpcm_audit *audit)
{
	u32 seen = audit->core_repairs;

	audit->core_repairs = __this_cpu_read(core_repairs);
	return audit->proven && seen != audit->core_repairs;
}

bool kpcm_audit_passes(struct kpcm_audit *audit, u64 now_ns)
{
	bool core = audit->spec->flags & KPCM_UNIT_CORE;
	enum finding finding = core ? inspect_core(audit) : inspect_box(audit);
	bool disturbed = core && core_was_repaired(audit);

	/* Until a register has once agreed, it is our table that is in doubt. */
	audit->proven |= finding == INTACT;
	if (finding == INTACT || !audit->proven) {
		audit->due_ns = (div_u64(now_ns, GRID_NS) + 1) * GRID_NS;
		return !disturbed;
	}
	if (finding == STOPPED && now_ns >= audit->rested_ns) {
		audit->rested_ns = now_ns + REPAIR_REST_NS;
		if (core)
			__this_cpu_inc(core_repairs);
		irq_work_queue(&audit->kick);
	}
	return false;
}

static void kick(struct irq_work *work)
{
	schedule_work(&container_of(work, struct kpcm_audit, kick)->repair);
}

static void repair(struct work_struct *work)
{
	struct kpcm_audit *audit =
		container_of(work, struct kpcm_audit, repair);

	perf_event_disable(audit->event);
	perf_event_enable(audit->event);
}

static bool find_registers(const struct kpcm_counter *counter,
			   struct kpcm_regs *regs)
{
	const struct kpcm_site *site = counter->site;
	const struct kpcm_unit_spec *spec = &site->unit->spec;

	if (spec->flags & KPCM_UNIT_CORE) {
		kpcm_regs_msr(regs, 0);
		return true;
	}
	return spec->bank_ops &&
	       !spec->locate(spec, site->cpu, counter->code.box, regs);
}

void kpcm_audit_start(struct kpcm_audit *audit,
		      const struct kpcm_counter *counter)
{
	/* In a guest every look would be a trap to the host. */
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR) ||
	    !find_registers(counter, &audit->regs)) {
		audit->due_ns = U64_MAX;
		return;
	}
	audit->spec = &counter->site->unit->spec;
	init_irq_work(&audit->kick, kick);
	INIT_WORK(&audit->repair, repair);
}

void kpcm_audit_stop(struct kpcm_audit *audit)
{
	if (!audit->spec)
		return;
	/* On PREEMPT_RT the wait is a grace period, even with nothing queued. */
	if (audit->rested_ns) {
		irq_work_sync(&audit->kick);
		cancel_work_sync(&audit->repair);
	}
	kpcm_regs_release(&audit->regs);
}
