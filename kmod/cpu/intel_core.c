// SPDX-License-Identifier: GPL-2.0
/* Intel's core PMUs: what CPUID says, and what only the kind of core tells. */
#include <asm/cpufeature.h>
#include <asm/msr-index.h>
#include <asm/perf_event.h>

#include "intel.h"

#define PERFMON_LEAF 0xa
#define MAX_FIXED (KPCM_MAX_COUNTERS - KPCM_FIRST_FIXED)
#define MAX_GENERAL 8
#define TRANSACTION_BITS GENMASK_ULL(33, 32)
#define FILTER_BITS GENMASK_ULL(37, 0)
#define PRECISE_INSTRUCTIONS 0x0100
#define TSX_SPOILT_COUNTER 3

static const struct kpcm_constraint first_four[] = {
	KPCM_EVENTS_ON(0x00, 0xff, 0xf), {}
};

static const struct kpcm_constraint haswell_constraints[] = {
	KPCM_UMASK_ON(0x0148, 0x4),
	KPCM_UMASK_ON(0x01c0, 0x2),
	{ 0x08ff, 0x08a3, 0x08a3, 0x4 },
	KPCM_EVENT_ON(0xa3, 0xf),
	KPCM_EVENT_ON(0xcd, 0x8),
	KPCM_EVENTS_ON(0xd0, 0xd3, 0xf),
	{}
};

static const struct kpcm_constraint skylake_constraints[] = {
	KPCM_UMASK_ON(0x01c0, 0x2),
	KPCM_EVENT_ON(0xc6, 0xf),
	KPCM_EVENT_ON(0xcd, 0xf),
	KPCM_EVENTS_ON(0xd0, 0xd4, 0xf),
	{}
};

static const struct kpcm_constraint sunny_cove_constraints[] = {
	KPCM_EVENTS_ON(0x03, 0x0a, 0xf), KPCM_EVENTS_ON(0x1f, 0x28, 0xf),
	KPCM_EVENT_ON(0x32, 0xf),	 KPCM_EVENTS_ON(0x48, 0x56, 0xf),
	KPCM_EVENTS_ON(0x60, 0x8b, 0xf), KPCM_UMASK_ON(0x04a3, 0xff),
	KPCM_UMASK_ON(0x10a3, 0xff),	 KPCM_UMASK_ON(0x14a3, 0xff),
	KPCM_EVENT_ON(0xa3, 0xf),	 KPCM_EVENTS_ON(0xa8, 0xb0, 0xf),
	KPCM_EVENTS_ON(0xb7, 0xbd, 0xf), KPCM_EVENTS_ON(0xd0, 0xe6, 0xf),
	KPCM_EVENTS_ON(0xef, 0xf4, 0xf), {}
};

static const struct kpcm_constraint golden_cove_constraints[] = {
	KPCM_EVENT_ON(0x2e, 0xff),	 KPCM_EVENT_ON(0x3c, 0xff),
	KPCM_EVENTS_ON(0x01, 0x8f, 0xf), KPCM_UMASK_ON(0x01a3, 0xf),
	KPCM_UMASK_ON(0x02a3, 0xf),	 KPCM_UMASK_ON(0x08a3, 0xf),
	KPCM_UMASK_ON(0x04a4, 0x1),	 KPCM_UMASK_ON(0x08a4, 0x1),
	KPCM_UMASK_ON(0x02cd, 0x1),	 KPCM_EVENT_ON(0xce, 0x1),
	KPCM_EVENTS_ON(0xd0, 0xdf, 0xf), {}
};

static const struct kpcm_intel_core unknown_core = { first_four };

const struct kpcm_intel_core kpcm_haswell_core = { haswell_constraints,
						   { 0x01b7, 0x01bb },
						   0x3fffff8fff };

const struct kpcm_intel_core kpcm_skylake_core = { skylake_constraints,
						   { 0x01b7, 0x01bb },
						   0x3fffff8fff };

const struct kpcm_intel_core kpcm_sunny_cove = { sunny_cove_constraints,
						 { 0x01b7, 0x01bb },
						 0x3fffffbfff };

const struct kpcm_intel_core kpcm_golden_cove = { golden_cove_constraints,
						  { 0x012a, 0x012b },
						  0x3fffffffff };

const struct kpcm_intel_core kpcm_gracemont = { NULL,
						{ 0x01b7, 0x02b7 },
						0x3fffffffff };

static struct kpcm_core_layout layouts[2];
static unsigned int version;
static u32 absent_events;

/* perf would program these all the same, and they would count zero. */
static bool core_counts(const struct kpcm_unit_spec *spec, u64 config)
{
	static const u16 architectural[] = { 0x003c, 0x00c0, 0x013c, 0x4f2e,
					     0x412e, 0x00c4, 0x00c5 };
	int i, fixed = kpcm_fixed_counter_of(config & INTEL_ARCH_EVENT_MASK);

	if (fixed >= 0 && fixed < spec->nr_fixed)
		return true;
	if (!(config & ARCH_PERFMON_EVENTSEL_EVENT))
		return config == PRECISE_INSTRUCTIONS && version >= 5;
	for (i = 0; i < ARRAY_SIZE(architectural); i++)
		if ((config & INTEL_ARCH_EVENT_MASK) == architectural[i])
			return !(absent_events & BIT(i));
	return true;
}

static int add_core(struct kpcm_unit_spec spec, const char *name,
		    unsigned int kind, const struct kpcm_intel_core *core)
{
	struct kpcm_core_layout *layout =
		&layouts[kind == KPCM_UNIT_EFFICIENCY];

	*layout = layouts[0];
	layout->constraints = core->constraints;
	memcpy(layout->offcore, core->offcore, sizeof(layout->offcore));
	layout->offcore_mask = core->offcore_mask;
	spec.name = name;
	spec.flags |= kind;
	spec.layout = layout;
	return kpcm_unit_add(&spec);
}

static int add_hybrid(struct kpcm_unit_spec spec,
		      const struct kpcm_intel_model *model)
{
	bool known = model && model->small_core;
	struct kpcm_unit_spec big = spec;

	/* CPUID gives what both kinds have, unless the small cores are off. */
	if (known && spec.nr_counters + 2 <= MAX_GENERAL &&
	    spec.nr_fixed < MAX_FIXED) {
		big.nr_counters += 2;
		big.nr_fixed++;
	}
	return add_core(big, "cpu_core", KPCM_UNIT_PERFORMANCE, known ? model->core : &unknown_core) ?:
		       add_core(spec, "cpu_atom", KPCM_UNIT_EFFICIENCY,
				known ? model->small_core : &unknown_core);
}

/* @model is NULL for an unknown one. */
int kpcm_intel_add_cores(const struct kpcm_intel_model *model)
{
	struct kpcm_unit_spec spec = {
		.scope = PCM_SCOPE_CPU,
		.flags = KPCM_UNIT_CORE,
		.config_mask = KPCM_EVENT_BITS,
		.config1_mask = FILTER_BITS,
		.defaults = { 0x00c0, 0x003c },
		.counts = core_counts,
		.locate = kpcm_locate_msrs,
	};
	union cpuid10_eax eax;
	union cpuid10_edx edx;
	u32 ecx;

	if (!boot_cpu_has(X86_FEATURE_ARCH_PERFMON))
		return 0;
	cpuid(PERFMON_LEAF, &eax.full, &absent_events, &ecx, &edx.full);
	version = eax.split.version_id;
	spec.nr_counters = eax.split.num_counters;
	if (version >= 2)
		spec.nr_fixed =
			min_t(u32, edx.split.num_counters_fixed, MAX_FIXED);
	if (version >= 3 && !edx.split.anythread_deprecated)
		spec.config_mask |= ARCH_PERFMON_EVENTSEL_ANY;
	if (boot_cpu_has(X86_FEATURE_RTM) || boot_cpu_has(X86_FEATURE_HLE))
		spec.config_mask |= TRANSACTION_BITS;
	/* From version 6 perf uses registers that nobody can reserve. */
	if (version >= 2 && version < 6 && spec.nr_counters <= MAX_GENERAL &&
	    eax.split.bit_width >= 40 && eax.split.bit_width < 64)
		spec.bank_ops = &kpcm_core_ops;

	layouts[0] = (struct kpcm_core_layout){
		.select = MSR_ARCH_PERFMON_EVENTSEL0,
		.counter = MSR_ARCH_PERFMON_PERFCTR0,
		.stride = 1,
		.width = min_t(u32, eax.split.bit_width,
			       edx.split.bit_width_fixed ?: 64),
		.gate = MSR_CORE_PERF_GLOBAL_CTRL,
	};
	if (boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT) &&
	    !boot_cpu_has(X86_FEATURE_RTM_ALWAYS_ABORT))
		layouts[0].unsafe = BIT(TSX_SPOILT_COUNTER);

	if (boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		return add_hybrid(spec, model);
	return add_core(spec, "cpu", 0, model ? model->core : &unknown_core);
}
