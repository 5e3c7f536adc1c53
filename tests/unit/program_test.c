// SPDX-License-Identifier: LGPL-2.1-or-later
/* A program against the formulas' own evaluator, on formulas drawn at random. */
#include "unit.h"

#include "lib/program.h"

#define NR_FORMULAS 8

static const struct kpcm_value inputs[] = {
	{ 6, 1, KPCM_OK },     { -2.5, 1, KPCM_OK },  { 0, 1, KPCM_OK },
	{ 1e300, 1, KPCM_OK }, { 0.125, 1, KPCM_OK }, { NAN, 1, KPCM_ABSENT },
	{ NAN, 0, KPCM_LOST },
};

static int lookup(struct kp_formula *formula, const char *name, void *data)
{
	(void)data;
	return kp_emit_input(formula, *name - 'a');
}

static char *write_formula(char *at, uint64_t *seed, unsigned int depth)
{
	static const char *const calls[] = { "min", "max", "median", "sum" };
	uint64_t kind = draw(seed) % (depth ? 12 : 2);

	if (kind < 2) {
		*at++ = "aaabbcdeefg0127"[draw(seed) % 15];
		return at;
	}
	at = stpcpy(at, kind == 2 ? calls[draw(seed) % ARRAY_SIZE(calls)] :
			kind == 3 ? "atan" :
				    "");
	at = write_formula(stpcpy(at, "("), seed, depth - 1);
	*at++ = "  ,+++-*//^%"[kind];
	return stpcpy(write_formula(at, seed, depth - 1), ")");
}

/* Returns how many of them have a number. */
static int check_formulas(uint64_t *seed)
{
	struct kp_formula formulas[NR_FORMULAS] = {};
	int results[NR_FORMULAS], numbers = 0;
	char texts[NR_FORMULAS][512];
	struct kp_program program;

	assert_ok(kp_program_init(&program, ARRAY_SIZE(inputs)));
	for (size_t i = 0; i < NR_FORMULAS; i++) {
		*write_formula(texts[i], seed, i % 4 + 1) = '\0';
		assert_ok(kp_emit_text(&formulas[i], texts[i], lookup, NULL));
		results[i] = kp_program_add(&program, &formulas[i]);
		assert_ok(results[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++)
		program.registers[i] = inputs[i].value;
	kp_program_run(&program);
	for (size_t i = 0; i < NR_FORMULAS; i++) {
		double got = program.registers[results[i]];
		struct kpcm_value wanted;

		kp_formula_eval(&formulas[i], inputs, &wanted);
		/* Only an absent input leaves a number to the evaluator. */
		if (isfinite(got) ?
			    got != wanted.value :
			    !isnan(wanted.value) && !strchr(texts[i], 'f'))
			fail_msg("%s is %g, not %g", texts[i], wanted.value,
				 got);
		numbers += isfinite(got);
		kp_formula_free(&formulas[i]);
	}
	kp_program_free(&program);
	return numbers;
}

TEST(a_finite_result_is_the_evaluators)
{
	uint64_t seed = 6;
	int numbers = 0;

	for (int i = 0; i < 5000; i++)
		numbers += check_formulas(&seed);
	assert_true(numbers > 10000);
}

TEST(what_formulas_share_is_worked_out_once)
{
	static const char *const texts[] = { "a / b", "100 * (a / b)",
					     "a / b + 100 * (a / b)" };
	struct kp_program program;

	assert_ok(kp_program_init(&program, 2));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct kp_formula formula = {};

		assert_ok(kp_emit_text(&formula, texts[i], lookup, NULL));
		assert_ok(kp_program_add(&program, &formula));
		kp_formula_free(&formula);
	}
	assert_int_equal(program.nr_operations, 3);
	kp_program_free(&program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_finite_result_is_the_evaluators),
		cmocka_unit_test(what_formulas_share_is_worked_out_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
