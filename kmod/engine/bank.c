// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>

#include "bank.h"
#include "unit.h"

/* The first row that matches decides. The table ends with a row of zeros. */
u32 kpcm_allowed_counters(const struct kpcm_constraint *constraints,
			  unsigned int nr_counters, u64 config)
{
	const struct kpcm_constraint *row;
	u32 all = BIT(nr_counters) - 1;

	for (row = constraints; row && row->mask; row++)
		if ((config & row->mask) >= row->first &&
		    (config & row->mask) <= row->last)
			return row->counters & all;
	return all;
}

int kpcm_plan_set(struct kpcm_plan *plan, enum kpcm_control_index control,
		  u64 mask, u64 value)
{
	struct kpcm_bits *bits = &plan->controls[control];

	if ((bits->value ^ value) & bits->mask & mask)
		return -ENOSPC;
	bits->mask |= mask;
	bits->value |= value & mask;
	return 0;
}

void kpcm_bank_init(struct kpcm_bank *bank, const struct kpcm_unit_spec *spec)
{
	bank->spec = spec;
	INIT_LIST_HEAD(&bank->claims);
	spec->bank_ops->describe(bank);
}

static __always_inline int read_control(const struct kpcm_bank *bank,
					const struct kpcm_control *control,
					u64 *value)
{
	return kpcm_regs_read(&bank->regs, control->offset, control->size,
			      value);
}

static __always_inline int read_counter(const struct kpcm_bank *bank,
					int counter, u64 *value)
{
	return kpcm_regs_read(&bank->regs, bank->counters[counter], 8, value);
}

static bool is_intact(const struct kpcm_control *control, u64 value)
{
	return (value & control->held.mask) == control->held.value;
}

/* Whether every register that we wrote still says the same. */
static bool verify(const struct kpcm_bank *bank)
{
	u32 left;
	u64 value;

	for (left = bank->held; left; left &= left - 1) {
		const struct kpcm_control *control =
			&bank->controls[__ffs(left)];

		if (read_control(bank, control, &value) ||
		    !is_intact(control, value))
			return false;
	}
	return true;
}

/* Gives up registers that were overwritten. -EBUSY: somebody is counting. */
static int survey(struct kpcm_bank *bank)
{
	unsigned int i;
	int err = 0;
	u64 value;

	for (i = 0; i < KPCM_NR_CONTROLS; i++) {
		struct kpcm_control *control = &bank->controls[i];

		if (!control->size || (!control->busy && !control->held.mask) ||
		    read_control(bank, control, &value))
			continue;
		if (!is_intact(control, value)) {
			control->held = (struct kpcm_bits){};
			bank->held &= ~BIT(i);
			bank->generation++;
			bank->stolen = true;
		}
		value &= ~control->held.mask;
		if (control->busy & value)
			err = -EBUSY;
	}
	return err;
}

/* Takes some bits, returns others as they were found, and reads back. */
static int set_control(struct kpcm_bank *bank, unsigned int index,
		       struct kpcm_bits bits)
{
	struct kpcm_control *control = &bank->controls[index];
	u64 old, written, held = control->held.mask;

	if (bits.mask == held && bits.value == control->held.value)
		return 0;
	if (read_control(bank, control, &old))
		return -EIO;
	control->found = (control->found & held) | (old & ~held);
	written = (control->found & ~bits.mask) | bits.value;
	if (written != old &&
	    bank->regs.ops->write(&bank->regs, control->offset, control->size,
				  written))
		return -EIO;

	control->held = bits;
	bank->held &= ~BIT(index);
	if (bits.mask)
		bank->held |= BIT(index);
	if (read_control(bank, control, &written))
		return -EIO;
	if (is_intact(control, written))
		return 0;
	/* What did stick is ours to put back. */
	control->held.value = written & bits.mask;
	return -EIO;
}

static int make_plan(const struct kpcm_bank *bank, struct kpcm_plan *plan)
{
	const struct kpcm_claim *claim;
	int err;

	*plan = (struct kpcm_plan){};
	list_for_each_entry(claim, &bank->claims, node) {
		err = bank->spec->bank_ops->plan(bank, claim, plan);
		if (err)
			return err;
	}
	return 0;
}

/* Makes the registers say what the claims' next counters need. */
static int apply(struct kpcm_bank *bank, const struct kpcm_plan *plan)
{
	struct kpcm_claim *claim;
	unsigned int i;
	int err = 0;
	u64 count;

	list_for_each_entry(claim, &bank->claims, node)
		if (claim->counter >= 0 && claim->counter != claim->next &&
		    !read_counter(bank, claim->counter, &count))
			claim->offset += count;
	for (i = 0; i < KPCM_NR_CONTROLS; i++)
		err |= set_control(bank, i, plan->controls[i]);
	list_for_each_entry(claim, &bank->claims, node) {
		if (claim->counter == claim->next)
			continue;
		claim->counter = claim->next;
		if (read_counter(bank, claim->counter, &count))
			err = -EIO;
		else
			claim->offset -= count;
	}
	return err;
}

/* A fixed counter if one will do, since nothing else can use it. */
static int place(struct kpcm_claim *claim, u32 *taken)
{
	u32 free = claim->allowed & ~*taken;

	if (claim->paired)
		free &= ~(*taken >> 1);
	if (!free)
		return -ENOSPC;
	claim->next = free >> KPCM_FIRST_FIXED ? __fls(free) : __ffs(free);
	*taken |= (claim->paired ? 3 : 1) << claim->next;
	return 0;
}

/* Events with the fewest choices choose first, as in perf. */
static int assign(struct kpcm_bank *bank)
{
	struct kpcm_claim *claim;
	unsigned int choices;
	u32 taken = 0;

	for (choices = 1; choices <= KPCM_MAX_COUNTERS; choices++)
		list_for_each_entry(claim, &bank->claims, node)
			if (hweight32(claim->allowed) == choices &&
			    place(claim, &taken))
				return -ENOSPC;
	return 0;
}

/* Writes nothing new: only takes back what no claim needs any more. */
static void retreat(struct kpcm_bank *bank, const struct kpcm_plan *plan)
{
	unsigned int i;

	/* The gate and the filters stay: the others' events depend on them. */
	for (i = KPCM_SELECT0; i <= KPCM_FIXED_CONTROL; i++) {
		struct kpcm_bits bits = bank->controls[i].held;

		bits.mask &= plan->controls[i].mask;
		bits.value &= bits.mask;
		set_control(bank, i, bits);
	}
}

static int resume(struct kpcm_bank *bank, const struct kpcm_plan *plan)
{
	int err = apply(bank, plan);

	if (err)
		bank->generation++;
	bank->stolen = err;
	return err;
}

void kpcm_bank_remove(struct kpcm_claim *claim)
{
	struct kpcm_bank *bank = claim->bank;
	struct kpcm_plan plan;

	list_del(&claim->node);
	make_plan(bank, &plan);
	if (survey(bank))
		retreat(bank, &plan);
	else
		resume(bank, &plan);
}

/*
 * -EBUSY: somebody else is counting, unless we may @wait for them to stop.
 * -ENOSPC: no counter or filter is left. -EOPNOTSUPP: the hardware refuses.
 */
int kpcm_bank_add(struct kpcm_bank *bank, struct kpcm_claim *claim, bool wait)
{
	struct kpcm_claim *other;
	struct kpcm_plan plan;
	bool busy;

	claim->bank = bank;
	claim->counter = -1;
	bank->spec->bank_ops->constrain(bank, claim);
	if (!claim->allowed)
		return -EOPNOTSUPP;
	busy = survey(bank);
	if (busy && !wait)
		return -EBUSY;

	list_for_each_entry(other, &bank->claims, node)
		other->previous = other->next;
	list_add_tail(&claim->node, &bank->claims);
	if (assign(bank) || make_plan(bank, &plan)) {
		list_del(&claim->node);
		list_for_each_entry(other, &bank->claims, node)
			other->next = other->previous;
		return -ENOSPC;
	}

	if (busy) {
		bank->stolen = true;
	} else if (resume(bank, &plan)) {
		kpcm_bank_remove(claim);
		return -EOPNOTSUPP;
	}
	claim->generation = bank->generation;
	return 0;
}

static noinline void recover(struct kpcm_bank *bank)
{
	struct kpcm_plan plan;

	bank->generation++;
	bank->stolen = true;
	if (!survey(bank) && !make_plan(bank, &plan))
		resume(bank, &plan);
}

static noinline void check(struct kpcm_bank *bank, u64 round)
{
	bank->checked = round;
	if (unlikely(bank->stolen || !verify(bank)))
		recover(bank);
}

/* Updates the claim's count, unless the counter is not ours. */
bool kpcm_bank_read(struct kpcm_claim *claim, u64 round)
{
	struct kpcm_bank *bank = claim->bank;
	u64 count;

	if (bank->checked != round)
		check(bank, round);
	if (unlikely(bank->stolen ||
		     read_counter(bank, claim->counter, &count)))
		return false;

	claim->count = count + claim->offset;
	if (unlikely(bank->saturates) && count >> (bank->width - 1) &&
	    !bank->regs.ops->write(&bank->regs, bank->counters[claim->counter],
				   8, 0))
		claim->offset += count;
	return true;
}
