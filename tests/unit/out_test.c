// SPDX-License-Identifier: LGPL-2.1-or-later
/* The writers' numbers, against printf() and strtod(); and their quoting. */
#include <inttypes.h>

#include "unit.h"

#include "cli/out.h"

static void assert_u64(uint64_t number)
{
	char ours[NUMBER_ROOM], theirs[NUMBER_ROOM];

	*put_u64(ours, number) = '\0';
	snprintf(theirs, sizeof(theirs), "%" PRIu64, number);
	assert_string_equal(ours, theirs);
}

TEST(whole_numbers)
{
	uint64_t seed = 4, power = 1;

	for (int i = 0; i < 20; i++, power *= 10) {
		assert_u64(power - 1);
		assert_u64(power);
	}
	assert_u64(UINT64_MAX);
	for (int i = 0; i < 100000; i++)
		assert_u64(draw(&seed) >> i % 64);
}

#define assert_puts(call, wanted)                  \
	do {                                       \
		char text[NUMBER_ROOM];            \
		*(call) = '\0';                    \
		assert_string_equal(text, wanted); \
	} while (0)

TEST(fractions)
{
	assert_puts(put_fixed(text, 1.996, 2), "2.00");
	assert_puts(put_fixed(text, -0.05, 2), "-0.05");
	assert_puts(put_fixed(text, -0.001, 1), "0.0");
	assert_puts(put_fixed(text, 1234.5678, 0), "1235");
	assert_puts(put_fixed(text, -1e300, 2), "-1e+300");
	assert_puts(put_real(text, 0), "0");
	assert_puts(put_real(text, 100), "100");
	assert_puts(put_real(text, 1.25), "1.25");
	assert_puts(put_real(text, 3e-9), "3e-09");
	assert_puts(put_seconds(text, 1999999600), "2.000000");
	assert_puts(put_seconds(text, 50000), "0.000050");
}

TEST(fixed_points_agree_with_printf)
{
	uint64_t seed = 7;

	for (int i = 0; i < 100000; i++) {
		int decimals = i % 9;
		uint64_t digits = draw(&seed) >> (24 + i % 40);
		double number = ((double)digits + 0.25) / pow(10, decimals);
		char wanted[NUMBER_ROOM];

		snprintf(wanted, sizeof(wanted), "%.*f", decimals, number);
		assert_puts(put_fixed(text, number, decimals), wanted);
	}
}

TEST(reals_keep_five_digits)
{
	uint64_t seed = 5;

	for (int i = 0; i < 100000; i++) {
		double number =
			ldexp((double)(int64_t)draw(&seed), i % 160 - 140);
		char text[NUMBER_ROOM], *end;

		*put_real(text, number) = '\0';
		assert_true(fabs(strtod(text, &end) / number - 1) <= 5e-5);
		assert_int_equal(*end, '\0');
	}
}

static void assert_writes(void (*writer)(struct out *, const char *),
			  const char *text, const char *wanted)
{
	struct out *out = out_open("/dev/null", -1);

	writer(out, text);
	out_char(out, '\0');
	assert_string_equal(out->buffer, wanted);
	out_close(out);
}

static void assert_json(const char *text, const char *wanted)
{
	char *quoted = json_quote(text);

	assert_string_equal(quoted, wanted);
	free(quoted);
}

TEST(text_stays_text)
{
	assert_writes(out_csv_text, "ipc", "ipc");
	assert_writes(out_csv_text, "a,\"b\"\n", "\"a,\"\"b\"\"\n\"");
	assert_writes(out_csv_text, "=1+2", "'=1+2");
	assert_writes(out_plain_text, "a\033[2Jb", "a?[2Jb");
	assert_json("a\"\\\n", "\"a\\\"\\\\\\n\"");
	assert_json("\xb5s", "\"?s\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(whole_numbers),
		cmocka_unit_test(fractions),
		cmocka_unit_test(fixed_points_agree_with_printf),
		cmocka_unit_test(reals_keep_five_digits),
		cmocka_unit_test(text_stays_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
