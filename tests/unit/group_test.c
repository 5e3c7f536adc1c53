// SPDX-License-Identifier: LGPL-2.1-or-later
/* Group files: their forms, their mistakes, and the codes that they come to. */
#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>

#include "unit.h"

#include "lib/group.h"
#include "lib/monitor.h"

#define EVENTS "EVENTSET\nFIXC0 INSTR_RETIRED_ANY\nPMC0 L1D_REPLACEMENT\n"

static const char *const clean_lines[] = {
	"SHORT Lines and stalls",
	"REQUIRE_NOHT",
	"EVENTSET",
	"FIXC0 INSTR_RETIRED_ANY",
	"PMC0 L1D_REPLACEMENT",
	"PMC1:EDGEDETECT UOPS_ISSUED_STALL_CYCLES",
	"MBOX0C0 CAS_COUNT_RD",
	"METRICS",
	"Runtime (RDTSC) [s] time",
	"Short stalls, all [%] 100*PMC1:EDGEDETECT/FIXC0",
	"Metrics per line 1.E-06*(PMC0+MBOX0C0)/time",
	"LONG",
	"Metrics",
	"LONGEST_LAT_CACHE is not used.",
};

static struct kpcm_machine *machine;
static struct kpcm_group *group;
static struct kpcm_monitor *monitor;

static int forget(void **state)
{
	(void)state;
	kpcm_monitor_free(monitor);
	kpcm_group_free(group);
	monitor = NULL;
	group = NULL;
	return 0;
}

static void use(const char *processor)
{
	forget(NULL);
	kpcm_close(machine);
	assert_ok(kpcm_open_offline(processor, &machine));
}

static int load_text(const char *text)
{
	int err;

	forget(NULL);
	err = kp_group_new(machine, "G", "G.txt", strdup(text), strlen(text),
			   &group);
	err = err ?: kp_group_prepare(group);
	return err ?: kp_group_try(group, 0, &monitor);
}

static void load_named(const char *name)
{
	forget(NULL);
	assert_ok(kpcm_group_load(machine, name, &group));
	assert_ok(kp_group_try(group, KPCM_GROUP_EVENTS, &monitor));
}

/* All that decides a result: the names, the counters and the steps. Free it. */
static char *describe(void)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fprintf(out, "%s %zu\n", group->info.summary, group->nr_warnings);
	for (size_t i = 0; i < monitor->nr_counters; i++) {
		const struct pcm_event *event = &monitor->counters[i].event;

		fprintf(out, "%s %llx %x\n", event->unit, event->config,
			event->flags);
	}
	for (size_t i = 0; i < monitor->nr_columns; i++) {
		const struct kp_formula *formula = &monitor->columns[i].formula;

		fprintf(out, "%s:", monitor->columns[i].info.name);
		for (size_t j = 0; j < formula->nr_steps; j++)
			fprintf(out, " %d/%u/%g", formula->steps[j].op,
				formula->steps[j].index,
				formula->steps[j].constant);
		fputc('\n', out);
	}
	fclose(out);
	return text;
}

/* A seed of 0 gives the clean form. Free it. */
static char *save_somehow(uint64_t seed)
{
	static const char *const ends[] = { "\n", "\r\n", "\r" };
	static const char *const gaps[] = { " ", "\t", " \033[1;32m\t ",
					    "\xc2\xa0" };
	static const char *const heads[] = { "", "\xef\xbb\xbf",
					     "My group, 47 lines\n" };
	static const char *const fillers[] = { "", "|", " \t", "# PMC9 NOTE" };
	const char *end = ends[seed % 3];
	bool messy = seed;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fputs(heads[seed / 3 % 3], out);
	for (size_t i = 0; i < ARRAY_SIZE(clean_lines); i++) {
		bool small = messy && i >= 1 && i <= 7 && draw(&seed) % 2;

		if (messy && draw(&seed) % 4 == 0)
			fputs("  ", out);
		for (const char *at = clean_lines[i]; *at; at++)
			if (*at == ' ' && messy)
				fputs(gaps[draw(&seed) % 4], out);
			else
				fputc(small ? tolower(*at) : *at, out);
		fputs(end, out);
		while (messy && draw(&seed) % 2)
			fprintf(out, "%s%s", fillers[draw(&seed) % 4], end);
	}
	fclose(out);
	return text;
}

TEST(sections_are_read)
{
	char *text = save_somehow(0);

	use("skx");
	assert_ok(load_text(text));
	assert_string_equal(group->info.summary, "Lines and stalls");
	assert_string_equal(group->info.help,
			    "Metrics\nLONGEST_LAT_CACHE is not used.");
	assert_int_equal(group->info.nr_events, 4);
	assert_int_equal(group->info.nr_metrics, 3);
	assert_int_equal(group->info.nr_warnings, 0);
	assert_string_equal(group->info.metrics[1].name,
			    "Short stalls, all [%]");
	assert_int_equal(group->info.events[3].scope, KPCM_SCOPE_DIE);
	assert_int_equal(group->info.metrics[2].scope, KPCM_SCOPE_CPU);
	free(text);
}

TEST(any_saved_form_gives_the_same)
{
	char *clean = NULL;

	use("skx");
	for (uint64_t seed = 0; seed < 500; seed++) {
		char *text = save_somehow(seed), *result;

		assert_ok(load_text(text));
		result = describe();
		assert_string_equal(result, clean ?: result);
		if (clean)
			free(result);
		clean = clean ?: result;
		free(text);
	}
	free(clean);
}

TEST(any_damage_is_a_group_or_a_named_error)
{
	static const char alphabet[] = "\n :=#()+/{}0xPMC\xff";
	size_t nr_errors = 0;
	uint64_t seed = 4;

	use("skx");
	for (int i = 0; i < 1500; i++) {
		char *text = save_somehow(0);

		for (uint64_t n = 1 + draw(&seed) % 4; n; n--)
			text[draw(&seed) % strlen(text)] =
				alphabet[draw(&seed) % strlen(alphabet)];
		if (load_text(text)) {
			assert_memory_equal(kpcm_error(), "G.txt", 5);
			nr_errors++;
		} else {
			assert_int_equal(kpcm_nr_columns(monitor),
					 group->nr_metrics ?: group->nr_events);
		}
		free(text);
	}
	assert_in_range(nr_errors, 100, 1400);
}

TEST(mistakes_have_file_line_and_cause)
{
	static const char *const warnings[][2] = {
		{ EVENTS "PMC1 L1D_REPLACMENT\nMETRICS\nA PMC1\nB PMC0\n",
		  "G.txt:4: unknown event 'L1D_REPLACMENT'; nearest: L1D.REPLACEMENT" },
		{ EVENTS "METRICS\nA 8/FIXC2\nB PMC0\n",
		  "G.txt:5: undefined variable 'FIXC2'" },
		{ EVENTS "METRICS\nA instructions\nB PMC0\n",
		  "G.txt:5: undefined variable 'instructions'" },
		{ EVENTS "ZBOX1 X\nMETRICS\nA ZBOX1\nB PMC0\n",
		  "G.txt:4: unknown counter 'ZBOX1'" },
		{ EVENTS "PMC1:INVRT L1D_M_EVICT\nMETRICS\nA PMC1\nB PMC0\n",
		  "G.txt:4: option 'INVRT'" },
		{ EVENTS
		  "PMC1:THRESHOLD=100 L1D_M_EVICT\nMETRICS\nA PMC1\nB PMC0\n",
		  "G.txt:4: 0x100 does not fit" },
	};
	static const char *const errors[][2] = {
		{ EVENTS "METRICS\n\nA (PMC0+1\n",
		  "G.txt:6: bad formula: ')'" },
		{ EVENTS "METRICS\nA PMC0**2\n", "G.txt:5: bad formula" },
		{ EVENTS "METRICS\nPMC0\n", "G.txt:5: 'PMC0' needs a name" },
		{ EVENTS "PMC1\n", "G.txt:4: 'PMC1' needs a counter" },
		{ EVENTS "pmc0 L1D_M_EVICT\n",
		  "G.txt:4: counter pmc0 is used twice" },
		{ "A letter\n", "G.txt is not a group" },
	};

	use("skx");
	for (size_t i = 0; i < ARRAY_SIZE(warnings); i++) {
		assert_ok(load_text(warnings[i][0]));
		assert_int_equal(group->info.nr_warnings, 1);
		assert_memory_equal(group->info.warnings[0], warnings[i][1],
				    strlen(warnings[i][1]));
		assert_non_null(kpcm_column(monitor, 0)->problem);
		assert_null(kpcm_column(monitor, 1)->problem);
	}
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		assert_fails(load_text(errors[i][0]), EINVAL, errors[i][1]);
}

TEST(a_formula_may_have_spaces)
{
	use("skx");
	assert_ok(load_text(EVENTS "METRICS\nHits - all (PMC0 + 1) / FIXC0\n"));
	assert_string_equal(group->metrics[0].name, "Hits - all");
	assert_string_equal(group->metrics[0].formula, "(PMC0 + 1) / FIXC0");
}

/* The codes are from likwid-perfctr -e and the vendors' manuals. */
TEST(events_and_options_have_their_codes)
{
	static const struct {
		const char *processor, *list;
		struct pcm_event code;
	} cases[] = {
#define USER KPCM_EXCLUDE_KERNEL
#define BOX KPCM_ONE_BOX
		{ "skx", "L1D_M_EVICT:PMC3", { "cpu", 0x451, 0, USER, 0 } },
		{ "skx", "L1D_M_EVICT:PMC3:kernel", { "cpu", 0x451, 0, 0, 0 } },
		{ "skx",
		  "L1D_M_EVICT:PMC0:EDGEDETECT",
		  { "cpu", 0x1040451, 0, USER, 0 } },
		{ "skx",
		  "L1D_M_EVICT:PMC0:THRESHOLD=10:EDGEDETECT:INVERT",
		  { "cpu", 0x10840451, 0, USER, 0 } },
		{ "skx",
		  "UOPS_RETIRED_STALL_CYCLES:PMC0",
		  { "cpu", 0x18001c2, 0, USER, 0 } },
		{ "skx",
		  "GENERIC_EVENT:PMC0:CONFIG=0xB7:UMASK=1:MATCH0=8FFF:MATCH1=3",
		  { "cpu", 0x1b7, 0x38fff, USER, 0 } },
		{ "skx",
		  "TXL_FLITS_ALL_DATA:SBOX2C0",
		  { "uncore_upi", 0xf02, 0, BOX, 2 } },
		{ "icx",
		  "TXL_FLITS_ALL_DATA:QBOX1C0",
		  { "uncore_upi", 0xf02, 0, BOX, 1 } },
		{ "skx",
		  "LLC_LOOKUP_DATA_READ:CBOX11C0:STATE=0x1",
		  { "uncore_cha", 0x334, 1 << 17, BOX, 11 } },
		{ "spr",
		  "CAS_COUNT_WR:MBOX7C1",
		  { "uncore_imc", 0xf005, 0, BOX, 7 } },
		{ "skx",
		  "CAS_COUNT_RD:MBOX*C0",
		  { "uncore_imc", 0x304, 0, 0, 0 } },
		{ "skx", "PWR_DRAM_ENERGY:PWR3", { "power", 3, 0, 0, 0 } },
		{ "zen3", "RAPL_PKG_ENERGY:PWR1", { "power", 2, 0, 0, 0 } },
		{ "zen3", "MAX_CPU_CLOCK:FIXC2", { "msr", 2, 0, 0, 0 } },
		{ "zen3",
		  "DRAM_CHANNEL_5:DFC1",
		  { "amd_df", 0x100003847, 0, 0, 0 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		use(cases[i].processor);
		load_named(cases[i].list);
		if (memcmp(&monitor->counters[0].event, &cases[i].code,
			   sizeof(cases[i].code)) != 0)
			fail_msg("%s is %s %#llx", cases[i].list,
				 monitor->counters[0].event.unit,
				 monitor->counters[0].event.config);
	}
}

TEST(omitted_channels_draw_a_warning)
{
	use("skx");
	kp_unit_find(machine, "uncore_imc")->info.nr_boxes = 3;
	assert_ok(load_text(
		"EVENTSET\nMBOX0C0 CAS_COUNT_RD\nMBOX2C0 CAS_COUNT_RD\nMETRICS\nA MBOX0C0+MBOX2C0\n"));
	assert_int_equal(group->nr_warnings, 1);
	assert_non_null(strstr(group->warnings[0], "omits uncore_imc_1"));
}

TEST(merged_groups_have_distinct_names)
{
	use("skx");
	assert_ok(load_text(EVENTS "METRICS\nA PMC0\nA PMC0\nA FIXC0\n"));
	kpcm_monitor_free(monitor);
	assert_ok(kp_group_try(group, KPCM_GROUP_MERGE, &monitor));
	assert_ok(kpcm_add_group(monitor, group, KPCM_GROUP_MERGE));
	assert_int_equal(kpcm_nr_columns(monitor), 2);
	assert_string_equal(kpcm_column(monitor, 1)->name, "A (G:3)");
}

static void assert_all_countable(const char *excuse)
{
	const struct kpcm_column *column;

	for (size_t i = 0; (column = kpcm_column(monitor, i)); i++)
		if (column->problem && !strstr(column->name, excuse) &&
		    (group->portable || i < group->nr_events))
			fail_msg("%s, %s, %s: %s", machine->table,
				 group->info.name, column->name,
				 column->problem);
}

static int check_builtin(const struct kpcm_group_info *info, void *count)
{
	if (strcmp(info->path, "built-in") != 0)
		return 0;
	load_named(info->name);
	assert_all_countable("nothing");
	assert_true(*info->summary && *info->help);
	for (size_t i = 0; i < monitor->nr_counters; i++)
		assert_int_equal(monitor->counters[i].event.flags,
				 monitor->counters[i].unit->core ? USER : 0);
	++*(size_t *)count;
	return 0;
}

TEST(built_in_groups_are_whole_where_offered)
{
	static const struct {
		const char *name;
		size_t least;
	} processors[] = { { "hsx", 14 },  { "bdx", 17 },  { "skl", 16 },
			   { "skx", 18 },  { "icx", 18 },  { "spr", 18 },
			   { "gnr", 17 },  { "adl", 10 },  { "zen2", 15 },
			   { "zen3", 15 }, { "zen4", 16 }, { "arm", 9 } };

	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		size_t count = 0;

		use(processors[i].name);
		assert_ok(kpcm_group_each(machine, check_builtin, &count));
		assert_in_range(count, processors[i].least, 18);
	}
}

static void find_likwid_groups(const char *arch, glob_t *found)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	FILE *finder = popen("tests/rig/path peers", "r");
	char root[PATH_MAX / 2], pattern[PATH_MAX];

	assert_non_null(fgets(root, sizeof(root), finder));
	assert_int_equal(pclose(finder), 0);
	snprintf(pattern, sizeof(pattern),
		 "%s/usr/share/likwid/perfgroups/%s/*.txt", strtok(root, "\n"),
		 arch);
	assert_int_equal(glob(pattern, 0, NULL, found), 0);
}

TEST(every_group_of_likwid_loads)
{
	static const char *const processors[] = { "skx", "clx", "icx", "zen2",
						  "zen3" };
	glob_t found;

	if (getenv("KPCM_NO_RIG"))
		skip();
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		use(processors[i]);
		find_likwid_groups(kpcm_likwid_arch(machine), &found);
		for (size_t j = 0; j < found.gl_pathc; j++) {
			load_named(found.gl_pathv[j]);
			assert_all_countable("RAPL_CORE_ENERGY");
		}
		globfree(&found);
	}
	find_likwid_groups("*", &found);
	assert_true(found.gl_pathc > 700);
	for (size_t i = 0; i < found.gl_pathc; i++)
		load_named(found.gl_pathv[i]);
	globfree(&found);
}

TEST(the_limits_hold)
{
	char path[] = "/tmp/kpcm-group-XXXXXX";
	FILE *file = fdopen(mkstemp(path), "w");
	size_t count = 0;

	use("skx");
	for (fputs(EVENTS "METRICS\n", file); ftell(file) < (1 << 20) - 40;)
		fprintf(file, "Metric %zu PMC0/FIXC0\n", count++);
	while (ftell(file) < 1 << 20)
		fputc('\n', file);
	fflush(file);
	load_named(path);
	assert_int_equal(group->info.nr_metrics, count);
	forget(NULL);
	fputc('\n', file);
	fflush(file);
	assert_fails(kpcm_group_load(machine, path, &group), EFBIG, "1 MiB");

	assert_non_null(freopen(path, "w", file));
	fputs("EVENTSET\n", file);
	for (int i = 0; i <= KPCM_MAX_EVENTS; i++)
		fprintf(file, "PMC%d L1D_REPLACEMENT\n", i);
	fclose(file);
	assert_fails(kpcm_group_load(machine, path, &group), E2BIG, ":1026: ");
	unlink(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sections_are_read),
		cmocka_unit_test(any_saved_form_gives_the_same),
		cmocka_unit_test(any_damage_is_a_group_or_a_named_error),
		cmocka_unit_test(mistakes_have_file_line_and_cause),
		cmocka_unit_test(a_formula_may_have_spaces),
		cmocka_unit_test(events_and_options_have_their_codes),
		cmocka_unit_test(omitted_channels_draw_a_warning),
		cmocka_unit_test(merged_groups_have_distinct_names),
		cmocka_unit_test(built_in_groups_are_whole_where_offered),
		cmocka_unit_test(every_group_of_likwid_loads),
		cmocka_unit_test(the_limits_hold),
	};

	return cmocka_run_group_tests(tests, NULL, forget);
}
