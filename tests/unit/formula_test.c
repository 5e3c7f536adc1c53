// SPDX-License-Identifier: LGPL-2.1-or-later
#include "unit.h"

#include "lib/formula.h"

static const char *const names[] = {
	"a", "b", "half", "gone", "lost", "CBOX0C0:STATE=0x3F", "msr/x-y/",
};

static const struct kpcm_value inputs[] = {
	{ 6, 1, KPCM_OK },
	{ 3, 1, KPCM_OK },
	{ 8, .5F, KPCM_TIME_SHARED },
	{ NAN, 1, KPCM_ABSENT },
	{ NAN, 0, KPCM_LOST },
	{ 7, 1, KPCM_OK },
	{ 9, 1, KPCM_OK },
};

static int lookup(struct kp_formula *formula, const char *name, void *data)
{
	if (!strcmp(name, "itself"))
		return kp_emit_text(formula, "1 + itself", lookup, data);
	if (!strcmp(name, "both"))
		return kp_emit_text(formula, "a + b", lookup, data);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return kp_emit_input(formula, i);
	return kp_fail(ENOENT, "no %s", name);
}

static int try_run(const char *text, struct kpcm_value *result)
{
	struct kp_formula formula = {};
	int err = kp_emit_text(&formula, text, lookup, NULL);

	if (!err) {
		assert_int_equal(formula.depth, 1);
		kp_formula_eval(&formula, inputs, result);
	}
	kp_formula_free(&formula);
	return err;
}

static struct kpcm_value run(const char *text)
{
	struct kpcm_value result = {};

	assert_ok(try_run(text, &result));
	return result;
}

TEST(arithmetic)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "1+2*3", 7 },
		{ "(1+2)*3", 9 },
		{ "a-b-1", 2 },
		{ "a/b/2", 1 },
		{ "2^3^2", 512 },
		{ "-2^2", -4 },
		{ "2^-1", 0.5 },
		{ "-(2+3)", -5 },
		{ "1E3+2", 1002 },
		{ "1.E-06*a", 6e-6 },
		{ "1+2*sqrt(16)", 9 },
		{ "7%4", 3 },
		{ "2*both", 18 },
		{ "a-max(1,b,2)", 3 },
		{ "MIN(a,b)", 3 },
		{ "median(9,1,4,2)", 3 },
		{ "var(2,4,4,4,5,5,7,9)", 4 },
		{ "a/CBOX0C0:STATE=0x3F*7", 6 },
		{ "{msr/x-y/}/b", 3 },
		{ " a\t+ b\r\n", 9 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_near(run(cases[i].text).value, cases[i].value);
}

TEST(undefined_is_missing)
{
	assert_missing(run("5+a/0"), KPCM_UNDEFINED);
	assert_missing(run("a+0/(b-3)"), KPCM_UNDEFINED);
	assert_missing(run("1/(1/0)"), KPCM_UNDEFINED);
	assert_missing(run("a+b*sqrt(-1)"), KPCM_UNDEFINED);
	assert_missing(run("a+b%0"), KPCM_UNDEFINED);
	assert_missing(run("1e300*1e300"), KPCM_UNDEFINED);
}

TEST(missing_input_is_missing)
{
	assert_missing(run("a+lost"), KPCM_LOST);
	assert_missing(run("0*lost"), KPCM_LOST);
	assert_missing(run("max(a,lost)"), KPCM_LOST);
}

TEST(absent_hardware_adds_nothing)
{
	assert_near(run("a+gone").value, 6);
	assert_near(run("gone*2+gone+b").value, 3);
	assert_near(run("a-gone").value, 6);
	assert_near(run("avg(a,gone,b)").value, 4.5);
	assert_int_equal(run("a+gone").status, KPCM_OK);
	assert_missing(run("gone+gone"), KPCM_ABSENT);
	assert_missing(run("gone/a"), KPCM_ABSENT);
	assert_missing(run("1-gone/a"), KPCM_ABSENT);
	assert_missing(run("gone^0"), KPCM_ABSENT);
}

TEST(least_coverage_wins)
{
	struct kpcm_value result = run("a+half/b");

	assert_near(result.coverage, 0.5);
	assert_int_equal(result.status, KPCM_TIME_SHARED);
}

TEST(errors_name_the_place)
{
	struct kpcm_value result;

	assert_fails(try_run("", &result), EINVAL, "missing at its end");
	assert_fails(try_run("a b", &result), EINVAL, "character 3");
	assert_fails(try_run("(a", &result), EINVAL, "')'");
	assert_fails(try_run("{a", &result), EINVAL, "'}'");
	assert_fails(try_run("sqrt(1,2)", &result), EINVAL, "')'");
	assert_fails(try_run("f(1)", &result), EINVAL, "function 'f'");
	assert_fails(try_run("1e999", &result), EINVAL, "finite");
	assert_fails(try_run("a+c", &result), ENOENT, "no c");
	assert_fails(try_run("itself", &result), E2BIG, "limit of 64");
}

static int run_nested(size_t depth, struct kpcm_value *result)
{
	char text[256] = "";

	memset(text, '(', depth);
	text[depth] = 'a';
	memset(text + depth + 1, ')', depth);
	return try_run(text, result);
}

TEST(nesting_limit)
{
	struct kpcm_value result;

	assert_ok(run_nested(64, &result));
	assert_fails(run_nested(65, &result), E2BIG, "limit of 64");
}

/* Writes a random tree and works out its value without the compiler. */
static double random_tree(uint64_t *seed, FILE *text, int depth)
{
	unsigned int kind = draw(seed) % (depth ? 6 : 2);
	double left, right;

	if (kind < 2) {
		unsigned int pick = draw(seed) % 2;

		fputs(kind ? names[pick] : pick ? "2" : "0.25", text);
		return kind ? inputs[pick].value : pick ? 2 : 0.25;
	}
	fputs(kind == 5 ? "max(" : "(", text);
	left = random_tree(seed, text, depth - 1);
	fputc("-*+,"[kind - 2], text);
	right = random_tree(seed, text, depth - 1);
	fputc(')', text);
	if (kind < 4)
		return kind == 2 ? left - right : left * right;
	return kind == 4 ? left + right : fmax(left, right);
}

TEST(random_trees_agree)
{
	uint64_t seed = 1;

	for (int i = 0; i < 3000; i++) {
		char text[4096];
		FILE *file = fmemopen(text, sizeof(text), "w");
		double value = random_tree(&seed, file, 6);

		fclose(file);
		assert_near(run(text).value, value);
	}
}

TEST(random_text_is_a_value_or_an_error)
{
	static const char alphabet[] = "ab12.e+-*/%^(){}, ";
	uint64_t seed = 2;

	for (int i = 0; i < 50000; i++) {
		struct kpcm_value result = {};
		char text[12] = "";

		for (size_t n = draw(&seed) % sizeof(text); n; n--)
			text[n - 1] = alphabet[draw(&seed) % strlen(alphabet)];
		if (!try_run(text, &result))
			assert_true(isfinite(result.value) ==
				    (result.status == KPCM_OK));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic),
		cmocka_unit_test(undefined_is_missing),
		cmocka_unit_test(missing_input_is_missing),
		cmocka_unit_test(absent_hardware_adds_nothing),
		cmocka_unit_test(least_coverage_wins),
		cmocka_unit_test(errors_name_the_place),
		cmocka_unit_test(nesting_limit),
		cmocka_unit_test(random_trees_agree),
		cmocka_unit_test(random_text_is_a_value_or_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
