// SPDX-License-Identifier: GPL-2.0
/* The free-running engine. It never writes: the kernel uses these too. */
#include <linux/bitfield.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/timex.h>

#include "counter.h"
#include "free.h"
#include "regs.h"
#include "site.h"

#define ENERGY_UNIT GENMASK_ULL(12, 8)
#define TEMPERATURE_LIMIT GENMASK_ULL(23, 16)
/* 2^-8 J a microsecond is 3.9 kW, which no domain draws. */
#define MAX_POWER_ORDER (-8)

/* @constant is the energy unit's exponent, or the temperature limit. */
struct free_counter {
	const struct kpcm_free_register *reg;
	struct kpcm_regs regs;
	u64 constant;
	int err;
};

static __always_inline int read_field(const struct free_counter *free,
				      u64 *value)
{
	const struct kpcm_free_register *reg = free->reg;
	int err;

	if (reg->kind == KPCM_FREE_TSC) {
		*value = get_cycles();
		return 0;
	}
	err = kpcm_regs_read(&free->regs, reg->offset,
			     reg->shift + reg->width > 32 ? 8 : 4, value);

	*value = *value >> reg->shift & GENMASK_ULL(reg->width - 1, 0);
	return err;
}

static void free_read(struct kpcm_counter *counter,
		      const struct kpcm_clock *clock)
{
	const struct free_counter *free = counter->state;
	u64 raw = 0;

	if (unlikely(read_field(free, &raw))) {
		kpcm_tally_skip(&counter->tally, PCM_STATUS_UNSUPPORTED,
				clock->now_ns);
		return;
	}
	if (free->reg->kind == KPCM_FREE_HEADROOM)
		raw = free->constant - min(free->constant, raw);
	kpcm_tally_add_steady(&counter->tally, raw, clock->now_ns);
}

static int probe(struct free_counter *free)
{
	const struct kpcm_free_register *reg = free->reg;
	u64 value = 0, other = 0;

	if (read_field(free, &value))
		return -EOPNOTSUPP;
	if ((reg->kind == KPCM_FREE_ENERGY ||
	     reg->kind == KPCM_FREE_HEADROOM) &&
	    kpcm_regs_read(&free->regs, reg->parameter, 8, &other))
		return -EOPNOTSUPP;

	/* Hypervisors answer 0 for what they do not pass through. */
	switch (reg->kind) {
	case KPCM_FREE_ENERGY:
		free->constant = FIELD_GET(ENERGY_UNIT, other);
		return value && free->constant ? 0 : -ENODATA;
	case KPCM_FREE_FIXED_ENERGY:
		free->constant = reg->parameter;
		return value ? 0 : -ENODATA;
	case KPCM_FREE_HEADROOM:
		free->constant = FIELD_GET(TEMPERATURE_LIMIT, other);
		return free->constant ? 0 : -ENODATA;
	default:
		return value || !reg->never_zero ? 0 : -ENODATA;
	}
}

static void probe_here(void *data)
{
	struct free_counter *free = data;

	free->err = probe(free);
}

static void shape(struct kpcm_counter *counter, const struct free_counter *free)
{
	const struct kpcm_free_register *reg = free->reg;
	struct kpcm_tally *tally = &counter->tally;

	switch (reg->kind) {
	case KPCM_FREE_COUNT:
	case KPCM_FREE_TSC:
		kpcm_tally_shape(tally, KPCM_TALLY_COUNT, reg->width,
				 reg->rate_order ?: KPCM_EVENT_RATE_ORDER);
		break;
	case KPCM_FREE_ENERGY:
	case KPCM_FREE_FIXED_ENERGY:
		counter->scale_div = BIT(free->constant);
		kpcm_tally_shape(
			tally,
			reg->may_rest ? KPCM_TALLY_COUNT : KPCM_TALLY_STEPS,
			reg->width,
			clamp_t(int, free->constant + MAX_POWER_ORDER, 0, 12));
		break;
	case KPCM_FREE_LEVEL:
	case KPCM_FREE_HEADROOM:
		counter->traits = PCM_TRAIT_LEVEL;
		kpcm_tally_shape(tally, KPCM_TALLY_LEVEL, 64,
				 KPCM_ANY_RATE_ORDER);
		break;
	}
}

static bool is_absent(const struct kpcm_unit_spec *spec,
		      const struct kpcm_free_register *reg)
{
	return reg->code < BITS_PER_TYPE(spec->absent_codes) &&
	       spec->absent_codes & BIT_ULL(reg->code);
}

static int free_open(struct kpcm_counter *counter, struct kpcm_why *why)
{
	const struct kpcm_site *site = counter->site;
	const struct kpcm_unit_spec *spec = &site->unit->spec;
	struct free_counter found = { .reg = spec->registers };
	int err;

	while (found.reg->width && found.reg->code != counter->code.config)
		found.reg++;
	if (!found.reg->width || is_absent(spec, found.reg))
		return -EOPNOTSUPP;
	err = spec->locate(spec, site->cpu, counter->code.box, &found.regs);
	if (err)
		return err;

	smp_call_function_single(site->cpu, probe_here, &found, true);
	counter->state =
		found.err ? NULL :
			    kmemdup(&found, sizeof(found), GFP_KERNEL_ACCOUNT);
	if (!counter->state) {
		kpcm_regs_release(&found.regs);
		return found.err ?: -ENOMEM;
	}
	shape(counter, &found);
	return 0;
}

static void free_close(struct kpcm_counter *counter)
{
	struct free_counter *free = counter->state;

	kpcm_regs_release(&free->regs);
	kfree(free);
}

static unsigned int free_nr_boxes(const struct kpcm_unit *unit)
{
	return unit->spec.nr_boxes;
}

/* Only for listing: each counter is probed again when it opens. */
void kpcm_free_probe(struct kpcm_unit *unit, unsigned int cpu)
{
	const struct kpcm_unit_spec *spec = &unit->spec;
	struct free_counter found = { .reg = spec->registers };

	if (spec->locate(spec, cpu, 0, &found.regs))
		return;
	for (; found.reg->width; found.reg++) {
		if (found.reg->code >= BITS_PER_TYPE(unit->codes) ||
		    is_absent(spec, found.reg))
			continue;
		smp_call_function_single(cpu, probe_here, &found, true);
		if (!found.err)
			unit->codes |= BIT_ULL(found.reg->code);
	}
	kpcm_regs_release(&found.regs);
}

const struct kpcm_engine kpcm_free_engine = {
	.id = PCM_ENGINE_FREE,
	.name = "free-running",
	.nr_boxes = free_nr_boxes,
	.open = free_open,
	.close = free_close,
	.read = free_read,
};
