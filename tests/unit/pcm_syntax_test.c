// SPDX-License-Identifier: LGPL-2.1-or-later
/* The events of pcm-core and pcm-raw. */
#include <inttypes.h>

#include "unit.h"

#include "compat/pcm_syntax.h"

static struct kpcm_machine *machine;

typedef bool parse_fn(struct kpcm_machine *, const char *,
		      struct pcm_event_text *);

static struct kpcm_code code_of(parse_fn *parse, const char *text)
{
	struct pcm_event_text parsed;
	struct kpcm_event event;

	if (!parse(machine, text, &parsed))
		fail_msg("%s: %s", text, parsed.error);
	assert_ok(kpcm_event_resolve(machine, parsed.counted, &event));
	return event.codes[0];
}

TEST(examples_have_their_codes)
{
	static const struct {
		parse_fn *parse;
		const char *text;
		struct kpcm_code code;
	} cases[] = {
		{ pcm_parse_core,
		  "cpu/event=0xc3,umask=1,edge=1,cmask=1,name=X,pc=0/",
		  { "cpu", .config = 0x010401c3 } },
		{ pcm_parse_core,
		  "cpu/event=0xb7,umask=1,offcore_rsp=10491/",
		  { "cpu", 0x01b7, .config1 = 0x10491 } },
		{ pcm_parse_core,
		  "cpu/ref-cycles/",
		  { "cpu", .config = 0x300 } },
		{ pcm_parse_raw,
		  "/config=0x4101bb,config1=1,config2=2",
		  { "cpu", 0x01bb, 2, .flags = KPCM_EXCLUDE_KERNEL } },
		{ pcm_parse_raw,
		  "CHA/config=0x402135, config1=3, config2=0x40433/",
		  { "uncore_cha", 0x2135, .config1 = 0x4043300000003 } },
		{ pcm_parse_raw,
		  "L1D.REPLACEMENT:c4:i1:SUP",
		  { "cpu", 0x04800151, .flags = KPCM_EXCLUDE_USER } },
		{ pcm_parse_raw,
		  "UNC_CHA_TOR_INSERTS.IA_MISS_DRD:opc=0x200:t=2",
		  { "uncore_cha", 0x02002135, .config1 = 0x4003300000000 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kpcm_code code = code_of(cases[i].parse, cases[i].text);

		assert_string_equal(code.unit, cases[i].code.unit);
		assert_int_equal(code.config, cases[i].code.config);
		assert_int_equal(code.config1, cases[i].code.config1);
		assert_int_equal(code.flags, cases[i].code.flags);
	}
}

TEST(mistakes_are_named)
{
	static const char *const cases[][2] = {
		{ "core/config=0xc5", "no mode" },
		{ "core/name=X", "no config" },
		{ "core/config=12z", "needs a number" },
		{ "imc/config=1,umask=2", "unknown term 'umask'" },
		{ "upi/fixed", "only core, imc and ubox" },
		{ "pcicfg/config=1,config1=2", "not aligned" },
		{ "thread_msr/config=1,config1=2", "the kind" },
		{ "L1D.REPLACEMENT:percore", "unknown modifier 'percore'" },
		{ "L1D.REPLACEMENT:c256", "does not fit" },
		{ "MSR_EVENT:type=static", "msr=" },
	};
	struct pcm_event_text parsed;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (pcm_parse_raw(machine, cases[i][0], &parsed) ||
		    !strstr(parsed.error, cases[i][1]))
			fail_msg("%s: '%s'", cases[i][0], parsed.error);
}

/* The fields lie where Intel's manual puts them in IA32_PERFEVTSEL. */
TEST(fields_and_whole_registers_agree)
{
	uint64_t seed = 6;

	for (int i = 0; i < 500; i++) {
		uint64_t config = draw(&seed) & 0xffa4ffff;
		char text[PCM_TEXT_SIZE];

		snprintf(text, sizeof(text), "core/config=%" PRIu64,
			 config | 0x430000);
		assert_int_equal(code_of(pcm_parse_raw, text).config, config);
		snprintf(
			text, sizeof(text),
			"cpu/cmask=%d,inv=%d,any=%d,edge=%d,umask=%#x,event=%d",
			(int)(config >> 24), (int)(config >> 23 & 1),
			(int)(config >> 21 & 1), (int)(config >> 18 & 1),
			(unsigned int)(config >> 8 & 0xff),
			(int)(config & 0xff));
		assert_int_equal(code_of(pcm_parse_core, text).config, config);
	}
}

TEST(any_text_is_an_event_or_has_a_cause)
{
	static const char *const words[] = {
		"core",
		"cha",
		"mmio",
		"cpu",
		"/",
		"/",
		",",
		":",
		"=",
		"config",
		"config=0x430001",
		"config2=",
		"0x",
		"7",
		"name=",
		"fixed",
		"width=16",
		"cycles",
		"MSR_EVENT",
		"msr=1",
		"c1",
		"}",
		" ",
	};
	struct pcm_event_text parsed;
	uint64_t seed = 7;
	int nr_good = 0;

	for (int i = 0; i < 1500; i++) {
		parse_fn *parse = i % 2 ? pcm_parse_raw : pcm_parse_core;
		char text[256], *at = stpcpy(text, i % 4 == 1 ? "imc/" : "");

		for (uint64_t left = 1 + draw(&seed) % 5; left; left--)
			at = stpcpy(at, words[draw(&seed) % ARRAY_SIZE(words)]);
		if (parse(machine, text, &parsed))
			nr_good++;
		else
			assert_true(*parsed.error);
		assert_true(*parsed.error || !strpbrk(parsed.counted, "{}"));
	}
	assert_true(nr_good > 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(examples_have_their_codes),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(fields_and_whole_registers_agree),
		cmocka_unit_test(any_text_is_an_event_or_has_a_cause),
	};
	int failures = kpcm_open_offline("skx", &machine) ?:
			       cmocka_run_group_tests(tests, NULL, NULL);

	kpcm_close(machine);
	return failures;
}
