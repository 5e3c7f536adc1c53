// SPDX-License-Identifier: LGPL-2.1-or-later
/* Codes here are worked out by hand from the registers' layouts. */
#include "unit.h"

static int try_resolve(const char *processor, const char *name,
		       struct kpcm_event *event)
{
	struct kpcm_machine *machine;
	int err;

	assert_ok(kpcm_open_offline(processor, &machine));
	err = kpcm_event_resolve(machine, name, event);
	kpcm_close(machine);
	return err;
}

static struct kpcm_event resolve(const char *processor, const char *name)
{
	struct kpcm_event event;

	assert_ok(try_resolve(processor, name, &event));
	return event;
}

TEST(codes)
{
	static const struct {
		const char *processor, *name, *unit;
		uint64_t config, config1;
	} cases[] = {
		{ "skx", "instructions", "cpu", 0xc0, 0 },
		{ "skx", "REF_CYCLES", "cpu", 0x300, 0 },
		{ "skx", "r412e", "cpu", 0x412e, 0 },
		{ "skx", "mem_load_retired_l3_miss", "cpu", 0x20d1, 0 },
		{ "skx", "machine_clears.count", "cpu", 0x10401c3, 0 },
		{ "skx", "cpu/cycles,cmask=2,inv/", "cpu", 0x280003c, 0 },
		{ "skx", "CPU/Event=0xB7,UMASK=1,offcore_rsp=0x10001/", "cpu",
		  0x1b7, 0x10001 },
		{ "skx", "uncore_imc/event=0x04,umask=0x03/", "uncore_imc",
		  0x304, 0 },
		{ "skx", "uncore_cha/event=0x35,filter_opc0=0x202/",
		  "uncore_cha", 0x35, 0x202ULL << 41 },
		{ "skx", "UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.ALL_PARTS",
		  "uncore_iio", 0x70f000000483, 0 },
		{ "icx", "UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.ALL_PARTS",
		  "uncore_iio", 0x70ff000000483, 0 },
		{ "spr", "unc_cha_tor_inserts.ia_miss_drd", "uncore_cha",
		  0xc817fe00000135, 0 },
		{ "zen4", "cycles", "cpu", 0x76, 0 },
		{ "zen4", "ref-cycles", "cpu", 0x100000120, 0 },
		{ "zen4", "local_processor_read_data_beats_cs11", "amd_df",
		  0x20700fedf, 0 },
		{ "zen4", "umc_cas_cmd.wr", "amd_umc", 0x20a, 0 },
		{ "arm", "instructions", "cpu", 0x08, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kpcm_event event =
			resolve(cases[i].processor, cases[i].name);

		assert_int_equal(event.nr_codes, 1);
		assert_string_equal(event.codes->unit, cases[i].unit);
		assert_int_equal(event.codes->config, cases[i].config);
		assert_int_equal(event.codes->config1, cases[i].config1);
		assert_int_equal(event.codes->flags, 0);
	}
}

TEST(modifiers_and_boxes)
{
	struct kpcm_event box =
		resolve("skx", "uncore_imc_3/unc_m_cas_count.rd/");

	assert_int_equal(box.codes->flags, KPCM_ONE_BOX);
	assert_int_equal(box.codes->box, 3);
	assert_int_equal(resolve("skx", "cycles:u").codes->flags,
			 KPCM_EXCLUDE_KERNEL);
	assert_int_equal(resolve("skx", "cpu/r3c/kG").codes->flags,
			 KPCM_EXCLUDE_USER | KPCM_EXCLUDE_HOST);
	assert_int_equal(resolve("skx", "r3c:ukH").codes->flags,
			 KPCM_EXCLUDE_GUEST);
}

TEST(core_types_resolve_apart)
{
	struct kpcm_event both = resolve("adl", "dTLB-load-misses");
	struct kpcm_event one = resolve("adl", "topdown.slots");

	assert_int_equal(both.nr_codes, 2);
	assert_null(both.lacking);
	assert_string_equal(both.codes[0].unit, "cpu_core");
	assert_int_equal(both.codes[0].config, 0x0e12);
	assert_string_equal(both.codes[1].unit, "cpu_atom");
	assert_int_equal(both.codes[1].config, 0x0e08);
	assert_int_equal(one.nr_codes, 1);
	assert_string_equal(one.lacking, "cpu_atom");
}

TEST(errors_name_the_cause)
{
	static const struct {
		const char *name;
		int code;
		const char *words;
	} cases[] = {
		{ "instrucions", ENOENT, "nearest: instructions" },
		{ "mem_load_retired.l3_mis", ENOENT,
		  "nearest: MEM_LOAD_RETIRED.L3_MISS" },
		{ "ex_ret_brn", EOPNOTSUPP, "lacks" },
		{ "umc_cas_cmd.rd", EOPNOTSUPP, "no amd_umc unit" },
		{ "amd_df/event=7/", EOPNOTSUPP, "no amd_df unit" },
		{ "uncore_mci/event=4/", ENOENT, "unit 'uncore_mci'" },
		{ "cpu/event=0x100/", EINVAL, "does not fit in field 'event'" },
		{ "cpu/event=-1/", EINVAL, "needs a number" },
		{ "cpu/colour=1/", EINVAL, "no field 'colour'" },
		{ "cpu/event=1", EINVAL, "UNIT/TERM" },
		{ "cpu//", EINVAL, "empty term" },
		{ "tsc:u", EINVAL, "only core events" },
		{ "r10000000000000000", ENOENT, "unknown event" },
		{ "", EINVAL, "empty" },
	};
	struct kpcm_event event;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_fails(try_resolve("skx", cases[i].name, &event),
			     cases[i].code, cases[i].words);
}

TEST(random_text_resolves_or_is_refused)
{
	static const char *const pieces[] = {
		"cpu",	      "/",    "/",	",",	    "=",
		":",	      "u",    "r3c",	"_1",	    "event",
		"uncore_imc", "0x7f", "cycles", "cpu_atom",
	};
	struct kpcm_machine *machine;
	uint64_t seed = 3;

	assert_ok(kpcm_open_offline("adl", &machine));
	for (int i = 0; i < 4000; i++) {
		char text[128] = "", *end = text;
		struct kpcm_event event;
		int err;

		for (int n = draw(&seed) % 9; n; n--)
			end = stpcpy(end,
				     pieces[draw(&seed) % ARRAY_SIZE(pieces)]);
		err = kpcm_event_resolve(machine, text, &event);
		if (!err)
			assert_in_range(event.nr_codes, 1, 2);
		else
			assert_true(err == -EINVAL || err == -ENOENT ||
				    err == -EOPNOTSUPP);
	}
	kpcm_close(machine);
}

static unsigned int cpus_in(const char *list)
{
	struct kp_cpuset set;

	assert_ok(kp_cpuset_parse(&set, list));
	return set.bits[0];
}

TEST(cpu_lists)
{
	static const char *const bad[] = { "1,", ",1",	 "3-1", "1-",	"a",
					   "-1", "1,,2", "1 2", "1-2-3" };
	struct kp_cpuset set;

	assert_int_equal(cpus_in("0,4-7"), 0xf1);
	assert_int_equal(cpus_in("3,3,1-1"), 0x0a);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_fails(kp_cpuset_parse(&set, bad[i]), EINVAL, "such as");
	assert_fails(kp_cpuset_parse(&set, "0-4096"), EINVAL, "limit is 4096");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(codes),
		cmocka_unit_test(modifiers_and_boxes),
		cmocka_unit_test(core_types_resolve_apart),
		cmocka_unit_test(errors_name_the_cause),
		cmocka_unit_test(random_text_resolves_or_is_refused),
		cmocka_unit_test(cpu_lists),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
