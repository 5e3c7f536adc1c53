// SPDX-License-Identifier: GPL-2.0
/* Programs an uncore box. It never resets or freezes one: others may use it. */
#include "direct_uncore.h"
#include "unit.h"

#define COUNTER_WIDTH 48

static void uncore_describe(struct kpcm_bank *bank)
{
	const struct kpcm_box_layout *layout = bank->spec->layout;
	struct kpcm_control *controls = bank->controls;
	unsigned int i;

	bank->width = COUNTER_WIDTH;
	bank->saturates = layout->saturates;
	for (i = 0; i < bank->spec->nr_counters; i++) {
		/* A stopped event leaves its code, where it has an enable bit. */
		controls[KPCM_SELECT0 + i] = (struct kpcm_control){
			.offset = layout->select + i * layout->select_stride,
			.size = layout->select_size,
			.busy = layout->enable ?: U64_MAX,
		};
		bank->counters[i] =
			layout->counter + i * layout->counter_stride;
	}
	if (bank->spec->nr_fixed) {
		controls[KPCM_FIXED_CONTROL] = (struct kpcm_control){
			.offset = layout->fixed_control,
			.size = 4,
			.busy = KPCM_ENABLE,
		};
		bank->counters[KPCM_FIRST_FIXED] = layout->fixed_counter;
	}
	for (i = 0; i < ARRAY_SIZE(layout->filters); i++)
		if (layout->filters[i])
			controls[KPCM_FILTER0 + i] = (struct kpcm_control){
				.offset = layout->filters[i],
				.size = 4,
			};
	if (layout->freeze)
		controls[KPCM_GATE] = (struct kpcm_control){
			.offset = layout->gate,
			.size = 4,
		};
}

/* A bit for each counter that can count an event. */
u32 kpcm_box_counters_for(const struct kpcm_unit_spec *spec, u64 config)
{
	const struct kpcm_box_layout *layout = spec->layout;

	if (config == KPCM_FIXED_CLOCK && spec->nr_fixed)
		return BIT(KPCM_FIRST_FIXED);
	if (!config && !layout->enable)
		return 0;
	return kpcm_allowed_counters(layout->constraints, spec->nr_counters,
				     config);
}

static void uncore_constrain(const struct kpcm_bank *bank,
			     struct kpcm_claim *claim)
{
	claim->allowed = kpcm_box_counters_for(bank->spec, claim->code.config);
}

/* All of a box's counters share its filters. */
static int plan_filters(const struct kpcm_box_layout *layout,
			const struct kpcm_code *code, struct kpcm_plan *plan)
{
	const struct kpcm_filter_rule *rule;
	u64 fields = 0;

	for (rule = layout->filter_rules; rule && rule->fields; rule++)
		if ((code->config & rule->mask) == rule->code)
			fields |= rule->fields;
	return kpcm_plan_set(plan, KPCM_FILTER0, lower_32_bits(fields), code->config1) ?:
		       kpcm_plan_set(plan, KPCM_FILTER1, upper_32_bits(fields),
				     upper_32_bits(code->config1));
}

static int uncore_plan(const struct kpcm_bank *bank,
		       const struct kpcm_claim *claim, struct kpcm_plan *plan)
{
	const struct kpcm_box_layout *layout = bank->spec->layout;
	u64 config = claim->code.config;

	kpcm_plan_set(plan, KPCM_GATE, layout->freeze, 0);
	if (claim->next == KPCM_FIRST_FIXED)
		return kpcm_plan_set(plan, KPCM_FIXED_CONTROL, KPCM_ENABLE,
				     KPCM_ENABLE);
	if (layout->complete)
		config = layout->complete(config);
	return kpcm_plan_set(plan, KPCM_SELECT0 + claim->next, U64_MAX, config | layout->enable) ?:
		       plan_filters(layout, &claim->code, plan);
}

const struct kpcm_bank_ops kpcm_uncore_ops = {
	.describe = uncore_describe,
	.constrain = uncore_constrain,
	.plan = uncore_plan,
};
