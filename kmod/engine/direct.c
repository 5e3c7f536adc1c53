// SPDX-License-Identifier: GPL-2.0
/* The direct engine: gives counters a claim on the bank of their box. */
#include <linux/slab.h>
#include <linux/smp.h>

#include "bank.h"
#include "site.h"
#include "topology.h"

struct adding {
	struct kpcm_bank *bank;
	struct kpcm_claim *claim;
	bool wait;
	int err;
};

static unsigned int direct_nr_boxes(const struct kpcm_unit *unit)
{
	return unit->spec.nr_boxes;
}

static int direct_hold(struct kpcm_unit *unit, struct kpcm_why *why)
{
	const struct kpcm_unit_spec *spec = &unit->spec;

	return spec->bank_ops->hold ? spec->bank_ops->hold(spec, why) : 0;
}

static void direct_release(struct kpcm_unit *unit)
{
	if (unit->spec.bank_ops->release)
		unit->spec.bank_ops->release(&unit->spec);
}

static struct kpcm_bank *bank_get(struct kpcm_site *site, unsigned int box)
{
	const struct kpcm_unit_spec *spec = &site->unit->spec;
	struct kpcm_bank *bank;
	int err;

	list_for_each_entry(bank, &site->banks, node)
		if (bank->box == box)
			return bank;
	bank = kzalloc(sizeof(*bank), GFP_KERNEL_ACCOUNT);
	if (!bank)
		return ERR_PTR(-ENOMEM);
	err = spec->locate(spec, site->cpu, box, &bank->regs);
	if (err) {
		kfree(bank);
		return ERR_PTR(err);
	}
	bank->box = box;
	kpcm_bank_init(bank, spec);
	list_add(&bank->node, &site->banks);
	return bank;
}

static void bank_put(struct kpcm_bank *bank)
{
	if (!list_empty(&bank->claims))
		return;
	list_del(&bank->node);
	kpcm_regs_release(&bank->regs);
	kfree(bank);
}

static void add_here(void *data)
{
	struct adding *adding = data;

	adding->err = kpcm_bank_add(adding->bank, adding->claim, adding->wait);
}

static void remove_here(void *claim)
{
	kpcm_bank_remove(claim);
}

static int explain(const struct kpcm_counter *counter, int err,
		   struct kpcm_why *why)
{
	const struct kpcm_site *site = counter->site;
	const struct kpcm_unit_spec *spec = &site->unit->spec;

	if (err == -ENOSPC)
		return kpcm_refuse(
			why, err,
			"unit %s has no counter or filter left for event %#llx, and the direct engine does not time-share; ask for fewer events, or use the shared engine",
			spec->name, counter->code.config);
	if (err != -EBUSY)
		return err;
	if (spec->flags & KPCM_UNIT_CORE)
		return kpcm_refuse(
			why, err,
			"the core counters of CPU %d are in use by firmware or by a program that writes MSRs, such as Intel PCM or LIKWID; stop it, or use the auto engine",
			site->cpu);
	return kpcm_refuse(
		why, err,
		"%s_%u of socket %u is in use by perf or by a program that writes its registers, such as Intel PCM or LIKWID; stop it, or use the shared engine",
		spec->name, counter->code.box,
		kpcm_cpu(site->cpu)->info.socket);
}

static int direct_open(struct kpcm_counter *counter, struct kpcm_why *why)
{
	struct kpcm_site *site = counter->site;
	struct adding adding = { .wait = !why, .err = -ENOMEM };

	adding.bank = bank_get(site, counter->code.box);
	if (IS_ERR(adding.bank))
		return PTR_ERR(adding.bank);
	adding.claim = kzalloc(sizeof(*adding.claim), GFP_KERNEL_ACCOUNT);
	if (adding.claim) {
		adding.claim->code = counter->code;
		smp_call_function_single(site->cpu, add_here, &adding, true);
	}
	if (adding.err) {
		kfree(adding.claim);
		bank_put(adding.bank);
		return explain(counter, adding.err, why);
	}
	counter->state = adding.claim;
	kpcm_tally_shape(&counter->tally, KPCM_TALLY_COUNT, adding.bank->width,
			 KPCM_EVENT_RATE_ORDER);
	return 0;
}

static void direct_close(struct kpcm_counter *counter)
{
	struct kpcm_claim *claim = counter->state;

	smp_call_function_single(counter->site->cpu, remove_here, claim, true);
	bank_put(claim->bank);
	kfree(claim);
}

static void direct_read(struct kpcm_counter *counter,
			const struct kpcm_clock *clock)
{
	struct kpcm_claim *claim = counter->state;
	bool counting = kpcm_bank_read(claim, clock->round);

	if (unlikely(!counting ||
		     claim->generation != claim->bank->generation)) {
		kpcm_tally_skip(&counter->tally, PCM_STATUS_LOST,
				clock->now_ns);
		claim->generation = claim->bank->generation;
	}
	if (likely(counting))
		kpcm_tally_add_steady(&counter->tally, claim->count,
				      clock->now_ns);
}

const struct kpcm_engine kpcm_direct_engine = {
	.id = PCM_ENGINE_DIRECT,
	.name = "direct",
	.nr_boxes = direct_nr_boxes,
	.hold = direct_hold,
	.release = direct_release,
	.open = direct_open,
	.close = direct_close,
	.read = direct_read,
};
