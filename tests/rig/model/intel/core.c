// SPDX-License-Identifier: GPL-2.0
/* Intel's core PMU, versions 2 to 5. */
#include <math.h>
#include "intel.h"

#define WIDTH 48
#define MAX_GENERAL 8
#define MAX_FIXED 4
#define MAX_METRICS 8
#define FIXED_BIT(n) BIT(32 + (n))
#define METRICS_BIT BIT(48)
#define SLOTS 3

#define SELECT_USER BIT(16)
#define SELECT_KERNEL BIT(17)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE BIT(22)
#define SELECT_IN_TX BIT(32)
#define SELECT_CHECKPOINTED BIT(33) /* on counter 2 alone */

#define FIXED_ANY_THREAD 4
#define FIXED_INTERRUPT 8

#define LOAD_LATENCY 0x01cd
#define FRONTEND 0x01c6

struct pmu {
	const struct intel_core *core;
	struct reg *selects[MAX_GENERAL], *general[MAX_GENERAL];
	struct reg *fixed[MAX_FIXED], *shares[MAX_METRICS];
	struct reg *fixed_control, *global_control, *status;
	struct reg *offcore[2], *load_latency, *frontend;
};

static struct pmu *pmu_of(struct reg *reg)
{
	return reg->unit->state;
}

static unsigned int fixed_field(struct pmu *pmu, int n)
{
	return pmu->fixed_control->value >> 4 * n & 0xf;
}

/* Both offcore codes are listed under the first. */
static uint64_t take_filter(struct pmu *pmu, uint64_t *code)
{
	uint64_t event = *code & 0xffff;

	for (int i = 0; i < 2; i++) {
		if (pmu->offcore[i] && event == pmu->core->offcore_codes[i]) {
			*code += pmu->core->offcore_codes[0] - event;
			return pmu->offcore[i]->value ?: ALL_BITS;
		}
	}
	if (pmu->load_latency && event == LOAD_LATENCY)
		return pmu->load_latency->value;
	if (pmu->frontend && event == FRONTEND)
		return pmu->frontend->value;
	return 0;
}

static double general_rate(struct reg *counter)
{
	struct pmu *pmu = pmu_of(counter);
	uint64_t select = pmu->selects[counter->n]->value, filter;
	uint64_t code = select & (EVENT_BITS | SELECT_ANY_THREAD |
				  SELECT_IN_TX | SELECT_CHECKPOINTED);
	enum ring rings = (select & SELECT_USER ? RING_USER : 0) |
			  (select & SELECT_KERNEL ? RING_KERNEL : 0);
	/* Before version 5, counters 4 to 7 are the absent sibling's. */
	int n = pmu->core->version < 5 ? counter->n % 4 : counter->n;

	if (!(select & SELECT_ENABLE) ||
	    !(pmu->global_control->value & BIT(counter->n)))
		return 0;
	filter = take_filter(pmu, &code);
	return cpu_count(counter, unit_event(counter->unit, code, filter, n),
			 rings);
}

static double count_as_fixed(struct reg *counter, int n, const char *event)
{
	struct pmu *pmu = pmu_of(counter);

	if (!(pmu->global_control->value & FIXED_BIT(n)))
		return 0;
	return cpu_count(counter, event_named(counter->unit->kind, event),
			 fixed_field(pmu, n) & RING_BOTH);
}

static double fixed_rate(struct reg *counter)
{
	static const char *const events[] = { "instructions", "cycles",
					      "ref_cycles", "slots" };
	int n = counter->n;

	if (n == 1 && fixed_field(pmu_of(counter), n) & FIXED_ANY_THREAD)
		return count_as_fixed(counter, n, "core_cycles");
	return count_as_fixed(counter, n, events[n]);
}

static double share_rate(struct reg *share)
{
	if (!(pmu_of(share)->global_control->value & METRICS_BIT))
		return 0;
	return count_as_fixed(share, SLOTS, share->source);
}

/* A byte for each share of the slots; the first four add up to 255. */
static uint64_t read_metrics(struct reg *reg)
{
	struct pmu *pmu = pmu_of(reg);
	double slots = reg_read(pmu->fixed[SLOTS]);
	uint64_t value = 0, byte, left = 255;

	for (int i = 0; slots && i < pmu->core->metrics; i++) {
		byte = MIN(round(255 * (reg_read(pmu->shares[i]) / slots)),
			   255);
		if (i < 4) {
			byte = i == 3 ? left : MIN(byte, left);
			left -= byte;
		}
		value |= byte << 8 * i;
	}
	return value;
}

static void write_metrics(struct reg *reg, uint64_t value)
{
	struct pmu *pmu = pmu_of(reg);

	for (int i = 0; i < pmu->core->metrics; i++)
		pmu->shares[i]->value = pmu->fixed[SLOTS]->value *
					(value >> 8 * i & 0xff) / 255;
}

static bool interrupts(struct reg *counter)
{
	struct pmu *pmu = pmu_of(counter);

	if (counter->rate == fixed_rate)
		return fixed_field(pmu, counter->n) & FIXED_INTERRUPT;
	return pmu->selects[counter->n]->value & SELECT_INTERRUPT;
}

static void overflow(struct reg *counter)
{
	int cpu = counter->unit->first_cpu;

	pmu_of(counter)->status->value |= counter->rate == fixed_rate ?
						  FIXED_BIT(counter->n) :
						  BIT(counter->n);
	if (interrupts(counter)) {
		meters[cpu][METER_OVERFLOWS]++;
		host->interrupt(cpu, true);
	}
}

static void clear_status(struct reg *reg, uint64_t value)
{
	pmu_of(reg)->status->value &= ~value;
}

static void set_status(struct reg *reg, uint64_t value)
{
	pmu_of(reg)->status->value |= value;
}

static uint64_t read_in_use(struct reg *reg)
{
	struct pmu *pmu = pmu_of(reg);
	uint64_t value = 0;

	for (int i = 0; i < pmu->core->general; i++)
		value |= pmu->selects[i]->value & 0xff ? BIT(i) : 0;
	for (int i = 0; i < pmu->core->fixed; i++)
		value |= fixed_field(pmu, i) & RING_BOTH ? FIXED_BIT(i) : 0;
	return value;
}

static struct reg *add(struct unit *unit, const char *name, uint32_t msr,
		       struct reg like)
{
	struct reg *reg = reg_new(unit, like, "%s", name);

	msr_map(reg, msr);
	return reg;
}

static struct reg control(uint64_t valid)
{
	return (struct reg){ .valid = valid, .control = true };
}

static struct reg counter_like(int n, double (*rate)(struct reg *))
{
	return (struct reg){
		.n = n,
		.valid = BITS(WIDTH - 1, 0),
		.width = WIDTH,
		.rate = rate,
		.wrapped = overflow,
		.interrupts = interrupts,
	};
}

static bool has_any_thread(const struct intel_core *core)
{
	return core->version == 3 || core->version == 4;
}

static void add_general(struct unit *unit, int n)
{
	struct pmu *pmu = unit->state;
	uint64_t valid = BITS(31, 0);

	if (!has_any_thread(pmu->core))
		valid &= ~SELECT_ANY_THREAD;
	if (pmu->core->tsx)
		valid |= SELECT_IN_TX | (n == 2 ? SELECT_CHECKPOINTED : 0);
	pmu->selects[n] = reg_new(unit, control(valid), "evtsel%d", n);
	msr_map(pmu->selects[n], 0x186 + n);
	pmu->general[n] =
		reg_new(unit, counter_like(n, general_rate), "pmc%d", n);
	pmu->general[n]->narrow_msr = 0xc1 + n;
	msr_map(pmu->general[n], 0xc1 + n);
	if (!pmu->core->basic)
		msr_map(pmu->general[n], 0x4c1 + n);
	pmc_map(pmu->general[n], n);
}

static void add_fixed(struct unit *unit)
{
	struct pmu *pmu = unit->state;
	uint64_t field = has_any_thread(pmu->core) ? 0xf : 0xb, valid = 0;

	for (int n = 0; n < pmu->core->fixed; n++) {
		pmu->fixed[n] = reg_new(unit, counter_like(n, fixed_rate),
					"fixed%d", n);
		msr_map(pmu->fixed[n], 0x309 + n);
		pmc_map(pmu->fixed[n], BIT(30) + n);
		valid |= field << 4 * n;
	}
	pmu->fixed_control = add(unit, "fixed_ctrl", 0x38d, control(valid));
}

static void add_global(struct unit *unit)
{
	struct pmu *pmu = unit->state;
	const struct intel_core *core = pmu->core;
	uint64_t general = BITS(core->general - 1, 0);
	uint64_t counters = general | BITS(31 + core->fixed, 32) |
			    (core->metrics ? METRICS_BIT : 0);
	uint64_t status = counters | BITS(63, core->version < 4 ? 62 : 58) |
			  BIT(55);
	struct reg enables = control(counters);

	enables.initial = general;
	pmu->global_control = add(unit, "global_ctrl", 0x38f, enables);
	pmu->status = add(unit, "global_status", 0x38e, (struct reg){});
	add(unit, "status_clear", 0x390,
	    (struct reg){ .valid = status, .write = clear_status });
	if (core->version < 4)
		return;
	add(unit, "status_set", 0x391,
	    (struct reg){ .valid = status, .write = set_status });
	add(unit, "in_use", 0x392, (struct reg){ .read = read_in_use });
}

static void add_metrics(struct unit *unit)
{
	static const char *const shares[MAX_METRICS] = {
		"retiring",	 "bad_speculation",  "frontend_bound",
		"backend_bound", "heavy_operations", "branch_mispredicts",
		"fetch_latency", "memory_bound",
	};
	struct reg metrics = {
		.valid = ALL_BITS,
		.read = read_metrics,
		.write = write_metrics,
	};
	struct pmu *pmu = unit->state;
	struct reg share = { .width = 64, .rate = share_rate };

	for (int i = 0; i < pmu->core->metrics; i++) {
		share.source = shares[i];
		pmu->shares[i] = reg_new(unit, share, "share%d", i);
	}
	pmc_map(add(unit, "perf_metrics", 0x329, metrics), BIT(29));
}

static void add_model_specific(struct unit *unit)
{
	struct pmu *pmu = unit->state;
	const struct intel_core *core = pmu->core;
	struct reg plain = { .valid = ALL_BITS };
	/* Bit 13 announces the full-width aliases. */
	struct reg capabilities = {
		.initial = BIT(13) | (core->metrics ? BIT(15) : 0),
	};

	add(unit, "capabilities", 0x345, capabilities);
	add(unit, "pebs_enable", 0x3f1, plain);
	pmu->offcore[0] =
		add(unit, "offcore0", 0x1a6, control(core->offcore_bits));
	pmu->offcore[1] =
		add(unit, "offcore1", 0x1a7, control(core->offcore_bits));
	pmu->load_latency = add(unit, "load_latency", 0x3f6, control(0xffff));
	if (core->frontend_bits)
		pmu->frontend = add(unit, "frontend", 0x3f7,
				    control(core->frontend_bits));
	if (core->lbrs) {
		struct reg *record = add(unit, "lbr", 0x1c9, plain);

		msr_map(record, 0x1c8);
		for (int i = 0; i < core->lbrs; i++) {
			msr_map(record, 0x680 + i);
			msr_map(record, 0x6c0 + i);
		}
	}
}

void intel_core_add(int cpu, const struct intel_core *core)
{
	struct unit *unit = cpu_units[cpu];
	struct pmu *pmu = g_new0(struct pmu, 1);

	pmu->core = g_memdup2(core, sizeof(*core));
	unit->state = pmu;
	for (int n = 0; n < core->general; n++)
		add_general(unit, n);
	add_fixed(unit);
	add_global(unit);
	if (core->metrics)
		add_metrics(unit);
	if (!core->basic)
		add_model_specific(unit);
}

void intel_core_announce(const struct intel_core *core)
{
	bool v5 = core->version >= 5;
	const uint32_t leaf[4] = {
		(v5 ? 8 : 7) << 24 | WIDTH << 16 | core->general << 8 |
			core->version,
		core->metrics || !v5 ? 0 : BIT(7), /* no slots event */
		v5 ? BITS(core->fixed - 1, 0) : 0,
		(v5 ? BIT(15) : 0) | WIDTH << 5 | core->fixed,
	};

	cpuid_leaf(0xa, EVERY, leaf);
	if (!core->basic)
		cpuid_flag(1, EVERY, ECX, 15); /* has PERF_CAPABILITIES */
}

void intel_cores_add(const struct intel_core *core)
{
	intel_core_announce(core);
	for (int cpu = 0; cpu < host->cpus; cpu++)
		intel_core_add(cpu, core);
}

void intel_tsx_cores_add(const struct intel_core *core)
{
	struct intel_core with_tsx = *core;

	with_tsx.tsx = true;
	intel_cores_add(&with_tsx);
	cpuid_flag(7, 0, EBX, 11); /* RTM */
	if (core->version < 5)
		cpuid_flag(7, 0, EBX, 4); /* HLE */
}
