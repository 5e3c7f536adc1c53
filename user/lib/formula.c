// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The formula compiler.
 *
 *	sum	= product { ("+" | "-") product }
 *	product	= signed { ("*" | "/" | "%") signed }
 *	signed	= ("+" | "-") signed | primary [ "^" signed ]
 *	primary	= number | name | "{" text "}" | [ name ] "(" sum { "," sum } ")"
 */
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formula.h"

#define NAME_SIZE 256

struct parser {
	struct kp_formula *formula;
	const char *text;
	const char *at;
	kp_lookup_fn *lookup;
	void *data;
};

static int emit(struct kp_formula *formula, struct kp_step step)
{
	struct kp_step *slot;

	if (formula->nr_steps == KP_MAX_STEPS)
		return kp_fail(E2BIG, "a formula is past the limit of %u steps",
			       KP_MAX_STEPS);
	if (step.op == KP_LOAD && ++formula->depth >= KP_STACK_SIZE)
		return kp_fail(
			E2BIG,
			"a formula is past the limit of %d pending values",
			KP_STACK_SIZE - 1);
	slot = KP_APPEND(formula->steps, formula->nr_steps);
	if (!slot)
		return kp_no_memory();
	*slot = step;
	return 0;
}

int kp_emit_input(struct kp_formula *formula, size_t index)
{
	struct kp_step step = { .operand = KP_INPUT, .index = index };

	formula->nr_loads++;
	return emit(formula, step);
}

int kp_emit_constant(struct kp_formula *formula, double constant)
{
	struct kp_step step = { .operand = KP_CONSTANT, .constant = constant };

	return emit(formula, step);
}

int kp_emit_op(struct kp_formula *formula, enum kp_op op)
{
	struct kp_step *last = &formula->steps[formula->nr_steps - 1];
	struct kp_step step = { .op = op, .operand = KP_STACK };

	formula->depth--;
	/* A plain right operand needs no trip through the stack. */
	if (last->op == KP_LOAD) {
		last->op = op;
		return 0;
	}
	return emit(formula, step);
}

void kp_formula_rewind(struct kp_formula *formula,
		       const struct kp_formula *mark)
{
	struct kp_step *steps = formula->steps;

	*formula = *mark;
	formula->steps = steps;
}

void kp_formula_free(struct kp_formula *formula)
{
	free(formula->steps);
	*formula = (struct kp_formula){};
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

static char peek(struct parser *parser)
{
	parser->at += strspn(parser->at, " \t\r\n");
	return *parser->at;
}

static bool take(struct parser *parser, char c)
{
	if (peek(parser) != c)
		return false;
	parser->at++;
	return true;
}

static int want(const struct parser *parser, const char *what)
{
	if (!*parser->at)
		return kp_fail(EINVAL, "bad formula: %s is missing at its end",
			       what);
	return kp_fail(EINVAL,
		       "bad formula: expected %s at character %td, '%.16s'",
		       what, parser->at - parser->text + 1, parser->at);
}

/* The parser recurses, to a depth that this bounds. */
static int descend(struct parser *parser, int (*parse)(struct parser *))
{
	int err;

	if (parser->formula->nesting > KPCM_MAX_NESTING)
		return kp_fail(
			E2BIG,
			"a formula is nested past the limit of %d, or is defined by itself",
			KPCM_MAX_NESTING);
	parser->formula->nesting++;
	err = parse(parser);
	parser->formula->nesting--;
	return err;
}

static int parse_sum(struct parser *parser);

static int parse_number(struct parser *parser)
{
	/* The program's locale may have a decimal comma. */
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	double number;
	char *end;

	if (!plain)
		return kp_no_memory();
	number = strtod_l(parser->at, &end, plain);
	freelocale(plain);
	if (end == parser->at || !isfinite(number))
		return want(parser, "a finite number");
	parser->at = end;
	return kp_emit_constant(parser->formula, number);
}

static int parse_call(struct parser *parser, const char *name)
{
	struct kp_step step = { .op = KP_CALL, .operand = KP_CONSTANT };
	int err;

	step.function = kp_function_find(name);
	if (!step.function)
		return kp_fail(EINVAL, "bad formula: unknown function '%s'",
			       name);
	do {
		err = descend(parser, parse_sum);
		if (err)
			return err;
		step.index++;
	} while (step.function->of_many && take(parser, ','));
	if (!take(parser, ')'))
		return want(parser, "')'");
	parser->formula->depth -= step.index - 1;
	return emit(parser->formula, step);
}

static int parse_name(struct parser *parser)
{
	bool braced = take(parser, '{');
	const char *start = parser->at, *end = start;
	char name[NAME_SIZE];

	if (braced)
		end = strchrnul(start, '}');
	else
		while (is_letter(*end) || is_digit(*end) || *end == '.' ||
		       *end == ':' || *end == '=')
			end++;
	if (end - start >= NAME_SIZE)
		return kp_fail(
			E2BIG,
			"the name '%.32s...' is past the limit of %d characters",
			start, NAME_SIZE - 1);
	*(char *)mempcpy(name, start, end - start) = '\0';
	parser->at = end;
	if (braced && !take(parser, '}'))
		return want(parser, "'}'");
	if (!braced && take(parser, '('))
		return parse_call(parser, name);
	return parser->lookup(parser->formula, name, parser->data);
}

static int parse_primary(struct parser *parser)
{
	char c = peek(parser);
	int err;

	if (is_digit(c) || c == '.')
		return parse_number(parser);
	if (is_letter(c) || c == '{')
		return parse_name(parser);
	if (!take(parser, '('))
		return want(parser, "a number, a name or '('");
	err = descend(parser, parse_sum);
	if (!err && !take(parser, ')'))
		return want(parser, "')'");
	return err;
}

static int parse_signed(struct parser *parser)
{
	struct kp_formula *formula = parser->formula;
	int err;

	if (take(parser, '+'))
		return descend(parser, parse_signed);
	if (take(parser, '-')) {
		err = descend(parser, parse_signed);
		if (!err)
			err = kp_emit_constant(formula, -1);
		return err ?: kp_emit_op(formula, KP_MULTIPLY);
	}
	err = parse_primary(parser);
	if (err || !take(parser, '^'))
		return err;
	return descend(parser, parse_signed) ?: kp_emit_op(formula, KP_POWER);
}

static int parse_product(struct parser *parser)
{
	int err = parse_signed(parser);

	while (!err) {
		enum kp_op op;

		if (take(parser, '*'))
			op = KP_MULTIPLY;
		else if (take(parser, '/'))
			op = KP_DIVIDE;
		else if (take(parser, '%'))
			op = KP_REMAINDER;
		else
			break;
		err = parse_signed(parser) ?: kp_emit_op(parser->formula, op);
	}
	return err;
}

static int parse_sum(struct parser *parser)
{
	struct kp_formula *formula = parser->formula;
	size_t at_start = formula->nr_loads;
	int err = parse_product(parser);

	while (!err) {
		size_t at_sign = formula->nr_loads;
		bool plus = take(parser, '+');

		if (!plus && !take(parser, '-'))
			break;
		err = parse_product(parser);
		if (err)
			break;
		/* "1 - x" is not 1 where x is absent. */
		if (at_start < at_sign && at_sign < formula->nr_loads)
			err = kp_emit_op(formula,
					 plus ? KP_SUM : KP_DIFFERENCE);
		else
			err = kp_emit_op(formula, plus ? KP_ADD : KP_SUBTRACT);
	}
	return err;
}

int kp_emit_text(struct kp_formula *formula, const char *text,
		 kp_lookup_fn *lookup, void *data)
{
	struct parser parser = { formula, text, text, lookup, data };
	int err = descend(&parser, parse_sum);

	if (!err && peek(&parser))
		return want(&parser, "an operator");
	return err;
}
