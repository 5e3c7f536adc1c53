// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Runs a compiled formula. A missing input or an undefined operation ends the
 * run at once, so within it NaN stands for absent hardware and nothing else.
 */
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "formula.h"

static double least(double *values, size_t count)
{
	while (--count)
		values[0] = MIN(values[0], values[count]);
	return values[0];
}

static double most(double *values, size_t count)
{
	while (--count)
		values[0] = MAX(values[0], values[count]);
	return values[0];
}

static double sum(double *values, size_t count)
{
	double total = 0;

	for (size_t i = 0; i < count; i++)
		total += values[i];
	return total;
}

static double mean(double *values, size_t count)
{
	return sum(values, count) / (double)count;
}

/* Insertion sort: qsort() may allocate. */
static double median(double *values, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		double value = values[i];
		size_t at = i;

		for (; at && values[at - 1] > value; at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double variance(double *values, size_t count)
{
	double centre = mean(values, count);

	for (size_t i = 0; i < count; i++)
		values[i] = (values[i] - centre) * (values[i] - centre);
	return mean(values, count);
}

static const struct kp_function functions[] = {
	{ "min", NULL, least },	   { "max", NULL, most },
	{ "sum", NULL, sum },	   { "avg", NULL, mean },
	{ "mean", NULL, mean },	   { "median", NULL, median },
	{ "var", NULL, variance }, { "abs", fabs, NULL },
	{ "floor", floor, NULL },  { "ceil", ceil, NULL },
	{ "sqrt", sqrt, NULL },	   { "cbrt", cbrt, NULL },
	{ "exp", exp, NULL },	   { "log", log, NULL },
	{ "sin", sin, NULL },	   { "cos", cos, NULL },
	{ "tan", tan, NULL },	   { "asin", asin, NULL },
	{ "acos", acos, NULL },	   { "atan", atan, NULL },
	{ "arcsin", asin, NULL },  { "arccos", acos, NULL },
	{ "arctan", atan, NULL },
};

const struct kp_function *kp_function_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (!strcasecmp(functions[i].name, name))
			return &functions[i];
	return NULL;
}

/* These two give an infinity for what is undefined. */
static double call(const struct kp_step *step, double *arguments)
{
	size_t count = 0;
	double result;

	for (size_t i = 0; i < step->index; i++)
		if (!isnan(arguments[i]))
			arguments[count++] = arguments[i];
	if (!count)
		return NAN;
	result = kp_function_apply(step->function, arguments, count);
	return isnan(result) ? INFINITY : result;
}

double kp_rare_op(enum kp_op op, double left, double right)
{
	double result;

	if (isnan(left) || isnan(right))
		return NAN;
	result = op == KP_POWER ? pow(left, right) : fmod(left, right);
	return isnan(result) ? INFINITY : result;
}

static double sum_present(double left, double right)
{
	double total = left + right;

	if (!isnan(total))
		return total;
	return isnan(left) ? right : left;
}

static void set_missing(struct kpcm_value *result, enum kpcm_status status)
{
	*result = (struct kpcm_value){ NAN, 0, status };
}

/* Takes in an input that is not plainly good. False if it is missing. */
static bool weaken(struct kpcm_value *result, const struct kpcm_value *input)
{
	enum kpcm_status status = input->status;

	if (status == KPCM_ABSENT) {
		/* With less than full coverage, some CPUs lack the event. */
		status = input->coverage < 1 ? KPCM_UNSUPPORTED : KPCM_OK;
	} else if (isnan(input->value)) {
		set_missing(result, status);
		return false;
	}
	if (status > result->status)
		result->status = status;
	if (input->coverage < result->coverage)
		result->coverage = input->coverage;
	return true;
}

void kp_formula_eval(const struct kp_formula *formula,
		     const struct kpcm_value *inputs, struct kpcm_value *result)
{
	const struct kp_step *step = formula->steps;
	const struct kp_step *end = step + formula->nr_steps;
	double stack[KP_STACK_SIZE + 1], *top = stack;
	double value = 0, right;

	result->coverage = 1;
	result->status = KPCM_OK;
	for (; step < end; step++) {
		if (step->operand == KP_INPUT) {
			const struct kpcm_value *input = &inputs[step->index];

			if (input->status && !weaken(result, input))
				return;
			right = input->value;
		} else if (step->operand == KP_CONSTANT) {
			right = step->constant;
		} else {
			right = value;
			/* NOLINTNEXTLINE: the compiler has pushed it. */
			value = *--top;
		}

		switch (step->op) {
		case KP_LOAD:
			*top++ = value;
			value = right;
			continue;
		case KP_ADD:
			value += right;
			break;
		case KP_SUBTRACT:
			value -= right;
			break;
		case KP_SUM:
			value = sum_present(value, right);
			break;
		case KP_DIFFERENCE:
			value = sum_present(value, -right);
			break;
		case KP_MULTIPLY:
			value *= right;
			break;
		case KP_DIVIDE:
			value = right == 0 && !isnan(value) ? INFINITY :
							      value / right;
			break;
		case KP_CALL:
			*top = value;
			top -= step->index - 1;
			value = call(step, top);
			break;
		default:
			value = kp_rare_op(step->op, value, right);
		}
		if (isinf(value)) {
			set_missing(result, KPCM_UNDEFINED);
			return;
		}
	}
	if (isnan(value))
		set_missing(result, result->status == KPCM_UNSUPPORTED ?
					    KPCM_UNSUPPORTED :
					    KPCM_ABSENT);
	else
		result->value = value;
}
