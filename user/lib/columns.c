// SPDX-License-Identifier: LGPL-2.1-or-later
/* What a column turns out to be, once its counters have been asked for. */
#include <string.h>

#include "monitor.h"

#define PUBLIC_TRAITS                                                  \
	(KPCM_TRAIT_LEVEL | KPCM_TRAIT_COARSE | KPCM_TRAIT_HOST_ONLY | \
	 KPCM_TRAIT_USER_ONLY)

size_t kpcm_nr_columns(const struct kpcm_monitor *monitor)
{
	return monitor->nr_columns;
}

const struct kpcm_column *kpcm_column(const struct kpcm_monitor *monitor,
				      size_t index)
{
	return index < monitor->nr_columns ? &monitor->columns[index].info :
					     NULL;
}

static bool fits_row(const struct kpcm_monitor *monitor,
		     const struct kp_formula *formula, size_t row)
{
	const struct kp_cell *cells = &monitor->cells[row * monitor->nr_inputs];

	for (size_t i = 0; i < formula->nr_steps; i++)
		if (formula->steps[i].operand == KP_INPUT &&
		    cells[formula->steps[i].index].otherwise.status ==
			    KPCM_OTHER_SCOPE)
			return false;
	return true;
}

/* Returns the column's problem. Absent boxes are one only if all are absent. */
static const char *survey(const struct kpcm_monitor *monitor,
			  struct kp_column *column)
{
	const struct kp_formula *formula = &column->formula;
	const char *absence = NULL;
	bool present = false;

	column->info.integer = column->info.event;
	for (size_t i = 0; i < formula->nr_steps; i++) {
		const struct kp_step *step = &formula->steps[i];
		const struct kp_counter *counter;

		if (step->operand != KP_INPUT ||
		    monitor->inputs[step->index].counter < 0)
			continue;
		counter =
			&monitor->counters[monitor->inputs[step->index].counter];
		if (counter->problem && !counter->absent)
			return counter->problem;
		absence = absence ?: counter->problem;
		present |= !counter->absent;
		column->info.traits |= counter->traits & PUBLIC_TRAITS;
		column->info.integer &= counter->scale == 1;
	}
	return present ? NULL : absence;
}

static int describe(struct kpcm_monitor *monitor, struct kp_column *column)
{
	const char *problem = survey(monitor, column);

	if (column->info.integer)
		column->info.decimals = 0;
	if (problem) {
		column->info.problem = strdup(problem);
		return column->info.problem ? 0 : kp_no_memory();
	}
	for (size_t i = 0; i < monitor->nr_rows; i++) {
		unsigned int kind = KPCM_PER(monitor->rows[i].scope);

		if (!(column->info.rows & kind) &&
		    fits_row(monitor, &column->formula, i))
			column->info.rows |= kind;
	}
	return 0;
}

int kp_columns_describe(struct kpcm_monitor *monitor)
{
	const struct kpcm_column *first = kpcm_column(monitor, 0);
	bool any = false;

	if (!first)
		return kp_fail(EINVAL, "the monitor has no columns");
	for (size_t i = 0; i < monitor->nr_columns; i++) {
		struct kp_column *column = &monitor->columns[i];

		if (!column->info.problem && describe(monitor, column))
			return -ENOMEM;
		any |= column->info.rows != 0;
	}
	if (any)
		return 0;
	return kp_fail(EOPNOTSUPP, "cannot measure %s: %s", first->name,
		       first->problem ?:
					"it has no value in the rows asked for");
}
