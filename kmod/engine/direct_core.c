// SPDX-License-Identifier: GPL-2.0
/* Programs an x86 core PMU. It enables no interrupt: the guards see wraps. */
#include <asm/msr-index.h>
#include <asm/nmi.h>
#include <asm/perf_event.h>

#include "direct_core.h"
#include "unit.h"

#define CODE_MASK 0xffff
#define AMD_EVENT_MASK 0xf000000ffULL
#define AMD_MERGE 0xf004000ffULL
#define FIXED_FIELD 0xfULL
#define GATE_FIXED_SHIFT 32
#define CHECKPOINTED BIT_ULL(33)
#define CHECKPOINTED_COUNTER 2

/* Instructions, core cycles, reference cycles and slots, as perf codes them. */
static const u16 fixed_codes[] = { 0x00c0, 0x003c, 0x0300, 0x0400 };

/* The units of a hybrid processor share one reservation. */
static unsigned int nr_holders;
static unsigned int nr_reserved;

int kpcm_fixed_counter_of(u64 config)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(fixed_codes); i++)
		if (config == fixed_codes[i])
			return i;
	return -ENOENT;
}

static void release_counters(const struct kpcm_core_layout *layout,
			     unsigned int count)
{
	while (count--) {
		release_evntsel_nmi(layout->select + count * layout->stride);
		release_perfctr_nmi(layout->counter + count * layout->stride);
	}
}

static bool reserve_counter(const struct kpcm_core_layout *layout,
			    unsigned int index)
{
	u32 offset = index * layout->stride;

	if (!reserve_perfctr_nmi(layout->counter + offset))
		return false;
	if (reserve_evntsel_nmi(layout->select + offset))
		return true;
	release_perfctr_nmi(layout->counter + offset);
	return false;
}

/* While any of these is ours, perf refuses every core event. */
static int core_hold(const struct kpcm_unit_spec *spec, struct kpcm_why *why)
{
	unsigned int i;

	for (i = 0; !nr_holders && i < spec->nr_counters; i++) {
		if (reserve_counter(spec->layout, i))
			continue;
		release_counters(spec->layout, i);
		return kpcm_refuse(
			why, -EBUSY,
			"perf holds the core counters, for the NMI watchdog, a profiler or a KVM guest; stop them (sysctl kernel.nmi_watchdog=0), or use the auto engine, which shares");
	}
	if (!nr_holders++)
		nr_reserved = spec->nr_counters;
	return 0;
}

static void core_release(const struct kpcm_unit_spec *spec)
{
	if (!--nr_holders)
		release_counters(spec->layout, nr_reserved);
}

static void describe_control(struct kpcm_bank *bank,
			     enum kpcm_control_index index, u32 msr, u64 busy)
{
	bank->controls[index] =
		(struct kpcm_control){ .offset = msr, .size = 8, .busy = busy };
}

static void core_describe(struct kpcm_bank *bank)
{
	const struct kpcm_core_layout *layout = bank->spec->layout;
	u64 fixed_busy = 0;
	unsigned int i;

	bank->width = layout->width;
	for (i = 0; i < bank->spec->nr_counters; i++) {
		describe_control(bank, KPCM_SELECT0 + i,
				 layout->select + i * layout->stride,
				 ARCH_PERFMON_EVENTSEL_ENABLE);
		bank->counters[i] = layout->counter + i * layout->stride;
	}
	for (i = 0; i < bank->spec->nr_fixed; i++) {
		bank->counters[KPCM_FIRST_FIXED + i] =
			MSR_CORE_PERF_FIXED_CTR0 + i;
		fixed_busy |= (KPCM_FIXED_KERNEL | KPCM_FIXED_USER)
			      << i * KPCM_FIXED_SHIFT;
	}
	if (fixed_busy)
		describe_control(bank, KPCM_FIXED_CONTROL,
				 MSR_CORE_PERF_FIXED_CTR_CTRL, fixed_busy);
	if (layout->gate)
		describe_control(bank, KPCM_GATE, layout->gate, 0);
	if (layout->offcore[0]) {
		describe_control(bank, KPCM_FILTER0, MSR_OFFCORE_RSP_0, 0);
		describe_control(bank, KPCM_FILTER1, MSR_OFFCORE_RSP_1, 0);
	}
}

static bool is_offcore(const struct kpcm_core_layout *layout, u64 config)
{
	return layout->offcore[0] &&
	       ((config & CODE_MASK) == layout->offcore[0] ||
		(config & CODE_MASK) == layout->offcore[1]);
}

u32 kpcm_core_counters_for(const struct kpcm_unit_spec *spec, u64 config)
{
	const struct kpcm_core_layout *layout = spec->layout;
	int fixed = kpcm_fixed_counter_of(config);
	u32 allowed = 0;

	/* Event 0 stands for fixed counters, where there are any. */
	if (!spec->nr_fixed || config & ARCH_PERFMON_EVENTSEL_EVENT)
		allowed = kpcm_allowed_counters(layout->constraints,
						spec->nr_counters, config);
	if (fixed >= 0 && fixed < spec->nr_fixed)
		allowed |= BIT(KPCM_FIRST_FIXED + fixed);
	if (spec->nr_fixed && config & CHECKPOINTED)
		allowed &= BIT(CHECKPOINTED_COUNTER);
	return allowed;
}

static void core_constrain(const struct kpcm_bank *bank,
			   struct kpcm_claim *claim)
{
	const struct kpcm_core_layout *layout = bank->spec->layout;
	const struct kpcm_code *code = &claim->code;

	/* Only perf can switch counters as guests enter and leave. */
	if (code->flags & (PCM_EVENT_EXCLUDE_HOST | PCM_EVENT_EXCLUDE_GUEST) ||
	    code->config1 &
		    ~(is_offcore(layout, code->config) ? layout->offcore_mask :
							 0))
		return;

	claim->allowed = kpcm_core_counters_for(bank->spec, code->config) &
			 ~layout->unsafe;
	if (layout->paired &&
	    (code->config & AMD_EVENT_MASK) == layout->paired) {
		claim->paired = true;
		claim->allowed &= 0x5555 & (claim->allowed >> 1);
	}
}

static int plan_fixed(const struct kpcm_claim *claim, struct kpcm_plan *plan)
{
	unsigned int index = claim->next - KPCM_FIRST_FIXED;
	u64 gate = BIT_ULL(GATE_FIXED_SHIFT + index), modes = 0;

	if (!(claim->code.flags & PCM_EVENT_EXCLUDE_KERNEL))
		modes |= KPCM_FIXED_KERNEL;
	if (!(claim->code.flags & PCM_EVENT_EXCLUDE_USER))
		modes |= KPCM_FIXED_USER;
	kpcm_plan_set(plan, KPCM_GATE, gate, gate);
	return kpcm_plan_set(plan, KPCM_FIXED_CONTROL,
			     FIXED_FIELD << index * KPCM_FIXED_SHIFT,
			     modes << index * KPCM_FIXED_SHIFT);
}

/* Takes whichever response register is free, and the code that selects it. */
static int plan_offcore(const struct kpcm_core_layout *layout, u64 response,
			u64 *select, struct kpcm_plan *plan)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(layout->offcore); i++) {
		if (kpcm_plan_set(plan, KPCM_FILTER0 + i, U64_MAX, response))
			continue;
		*select = (*select & ~(u64)CODE_MASK) | layout->offcore[i];
		return 0;
	}
	return -ENOSPC;
}

static int core_plan(const struct kpcm_bank *bank,
		     const struct kpcm_claim *claim, struct kpcm_plan *plan)
{
	const struct kpcm_core_layout *layout = bank->spec->layout;
	u64 select = claim->code.config | ARCH_PERFMON_EVENTSEL_ENABLE;
	u64 gate = (claim->paired ? 3ULL : 1ULL) << claim->next;

	if (claim->next >= KPCM_FIRST_FIXED)
		return plan_fixed(claim, plan);

	if (!(claim->code.flags & PCM_EVENT_EXCLUDE_KERNEL))
		select |= ARCH_PERFMON_EVENTSEL_OS;
	if (!(claim->code.flags & PCM_EVENT_EXCLUDE_USER))
		select |= ARCH_PERFMON_EVENTSEL_USR;
	if (is_offcore(layout, select) &&
	    plan_offcore(layout, claim->code.config1, &select, plan))
		return -ENOSPC;
	if (layout->gate)
		kpcm_plan_set(plan, KPCM_GATE, gate, gate);
	if (claim->paired)
		kpcm_plan_set(plan, KPCM_SELECT0 + claim->next + 1, U64_MAX,
			      AMD_MERGE);
	return kpcm_plan_set(plan, KPCM_SELECT0 + claim->next, U64_MAX, select);
}

const struct kpcm_bank_ops kpcm_core_ops = {
	.hold = core_hold,
	.release = core_release,
	.describe = core_describe,
	.constrain = core_constrain,
	.plan = core_plan,
};
