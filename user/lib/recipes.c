// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Decides once what a sample need not: which columns a kind of row can have,
 * and which inputs those take. Rows whose cells are alike share a recipe.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "monitor.h"

/* KPCM_OK if the cell's value can change; else what it always is. */
static enum kpcm_status fate(const struct kp_cell *cell)
{
	return cell->bound || cell->mode == KP_TIME ? KPCM_OK :
						      cell->otherwise.status;
}

static bool are_alike(const struct kp_cell *a, const struct kp_cell *b,
		      size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fate(&a[i]) != fate(&b[i]))
			return false;
	return true;
}

/* KPCM_ABSENT if that is the worst of its inputs, as it may yet have a value. */
static enum kpcm_status column_fate(const struct kp_column *column,
				    const struct kp_cell *cells)
{
	const struct kp_formula *formula = &column->formula;
	enum kpcm_status result = KPCM_OK;

	if (column->info.problem)
		return KPCM_UNSUPPORTED;
	for (size_t i = 0; i < formula->nr_steps; i++) {
		if (formula->steps[i].operand != KP_INPUT)
			continue;
		result = fate(&cells[formula->steps[i].index]) ?: result;
		if (result != KPCM_OK && result != KPCM_ABSENT)
			break;
	}
	return result;
}

static bool list_input(uint32_t **list, size_t *count, uint32_t input)
{
	uint32_t *slot = kp_append(list, count, sizeof(*slot));

	if (slot)
		*slot = input;
	return slot;
}

/* @user has, for each input, the last output that takes it, plus one. */
static int add_output(struct kp_recipe *recipe, size_t column,
		      const struct kp_formula *formula, bool absent,
		      size_t *user)
{
	struct kp_output *output =
		KP_APPEND(recipe->outputs, recipe->nr_outputs);
	int result = absent ? kp_program_constant(&recipe->program, NAN) :
			      kp_program_add(&recipe->program, formula);

	if (!output || result < 0)
		return kp_no_memory();
	*output = (struct kp_output){ column, result, recipe->nr_uses, 0 };
	for (size_t i = 0; i < formula->nr_steps; i++) {
		uint32_t input = formula->steps[i].index;

		if (formula->steps[i].operand != KP_INPUT ||
		    user[input] == recipe->nr_outputs)
			continue;
		if (!list_input(&recipe->uses, &recipe->nr_uses, input) ||
		    (!user[input] &&
		     !list_input(&recipe->inputs, &recipe->nr_inputs, input)))
			return kp_no_memory();
		user[input] = recipe->nr_outputs;
		output->nr_uses++;
	}
	return 0;
}

/* An exact count is over the time between its readings, so the row is too. */
static int choose_clock(const struct kp_recipe *recipe)
{
	for (size_t i = 0; i < recipe->nr_inputs; i++) {
		const struct kp_cell *cell = &recipe->model[recipe->inputs[i]];

		if (cell->bound && cell->mode == KP_EXACT &&
		    !(cell->traits & (PCM_TRAIT_COARSE | KP_TRAIT_TASK)))
			return (int)recipe->inputs[i];
	}
	return -1;
}

static int write_recipe(const struct kpcm_monitor *monitor,
			struct kp_recipe *recipe)
{
	size_t *user = calloc(monitor->nr_inputs + 1, sizeof(*user));
	int err = kp_program_init(&recipe->program, monitor->nr_inputs);

	recipe->blanks = calloc(monitor->nr_columns, sizeof(*recipe->blanks));
	if (!user || !recipe->blanks)
		err = kp_no_memory();
	for (size_t i = 0; !err && i < monitor->nr_columns; i++) {
		const struct kp_column *column = &monitor->columns[i];
		enum kpcm_status status = column_fate(column, recipe->model);

		recipe->blanks[i] = (struct kpcm_value){ NAN, 0, status };
		if (status == KPCM_OK || status == KPCM_ABSENT)
			err = add_output(recipe, i, &column->formula,
					 status == KPCM_ABSENT, user);
	}
	kp_program_seal(&recipe->program);
	recipe->clock = err ? -1 : choose_clock(recipe);
	free(user);
	return err;
}

/* Returns its index. */
static int find_recipe(struct kpcm_monitor *monitor,
		       const struct kp_cell *cells)
{
	struct kp_recipe *recipe;

	for (size_t i = monitor->nr_recipes; i--;)
		if (are_alike(monitor->recipes[i].model, cells,
			      monitor->nr_inputs))
			return (int)i;
	recipe = KP_APPEND(monitor->recipes, monitor->nr_recipes);
	if (!recipe)
		return kp_no_memory();
	recipe->model = cells;
	return write_recipe(monitor, recipe) ?: (int)monitor->nr_recipes - 1;
}

int kp_recipes_build(struct kpcm_monitor *monitor)
{
	monitor->row_recipes =
		calloc(monitor->nr_rows + 1, sizeof(*monitor->row_recipes));
	if (!monitor->row_recipes)
		return kp_no_memory();
	for (size_t i = 0; i < monitor->nr_rows; i++) {
		int index = find_recipe(
			monitor, &monitor->cells[i * monitor->nr_inputs]);

		if (index < 0)
			return index;
		monitor->row_recipes[i] = index;
	}
	return 0;
}

void kp_recipes_free(struct kpcm_monitor *monitor)
{
	for (size_t i = 0; i < monitor->nr_recipes; i++) {
		struct kp_recipe *recipe = &monitor->recipes[i];

		kp_program_free(&recipe->program);
		free(recipe->blanks);
		free(recipe->inputs);
		free(recipe->outputs);
		free(recipe->uses);
	}
	free(monitor->recipes);
	free(monitor->row_recipes);
}
