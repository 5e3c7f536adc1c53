// SPDX-License-Identifier: LGPL-2.1-or-later
/* The built-in tables, against the vendors' lists in Linux's source. */
#include <limits.h>

#include "unit.h"

#include "lib/event.h"

static const struct {
	const char *id;
	const char *table;
} processors[] = {
	{ "GenuineIntel-6-3C-3", "hsw" },   { "GenuineIntel-6-3F-2", "hsx" },
	{ "GenuineIntel-6-3D-4", "bdw" },   { "GenuineIntel-6-4F-1", "bdx" },
	{ "GenuineIntel-6-9E-A", "skl" },   { "GenuineIntel-6-55-4", "skx" },
	{ "GenuineIntel-6-55-7", "clx" },   { "GenuineIntel-6-7E-5", "icl" },
	{ "GenuineIntel-6-8C-1", "tgl" },   { "GenuineIntel-6-A7-1", "icl" },
	{ "GenuineIntel-6-6A-6", "icx" },   { "GenuineIntel-6-97-2", "adl" },
	{ "GenuineIntel-6-B7-1", "adl" },   { "GenuineIntel-6-8F-8", "spr" },
	{ "GenuineIntel-6-CF-2", "emr" },   { "GenuineIntel-6-AD-1", "gnr" },
	{ "GenuineIntel-6-AF-3", "intel" }, { "AuthenticAMD-23-1-2", "amd" },
	{ "AuthenticAMD-23-31-0", "zen2" }, { "AuthenticAMD-25-1-1", "zen3" },
	{ "AuthenticAMD-25-50-0", "zen3" }, { "AuthenticAMD-25-11-1", "zen4" },
	{ "AuthenticAMD-25-A0-2", "zen4" }, { "AuthenticAMD-26-2-1", "zen5" },
	{ "0x00000000410fd0c0", "arm" },
};

static struct kpcm_machine *open_processor(size_t index)
{
	struct kpcm_machine *machine;

	assert_ok(kpcm_open_offline(processors[index].id, &machine));
	return machine;
}

TEST(ids_find_their_tables)
{
	struct kpcm_machine *machine;

	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		machine = open_processor(i);
		assert_string_equal(kpcm_info(machine)->table,
				    processors[i].table);
		kpcm_close(machine);
	}
	assert_fails(kpcm_open_offline("z80", &machine), ENOENT, "z80");
}

/* Aliases, and what the kernel defines, are in no vendor's list. */
static bool has_vendor_code(const struct kp_entry *entry)
{
	const char *terms = strchr(entry->text, '/') + 1;

	if (strncmp(terms, "event=", 6) != 0 ||
	    !strncmp(entry->name, "data_", 5))
		return false;
	return !strncmp(entry->text, "cpu/", 4) ||
	       !strncmp(entry->text, "uncore_", 7) ||
	       !strncmp(entry->text, "amd_", 4);
}

static bool agrees(struct kpcm_machine *machine, const struct kp_entry *entry,
		   int type)
{
	struct kp_resolver resolver = { .machine = machine };
	struct kpcm_code ours = {}, theirs = {};
	int found;

	if (!strncmp(entry->text, "cpu/", 4))
		KP_COPY(ours.unit, machine->core_units[type]);
	KP_COPY(theirs.unit, ours.unit);
	assert_int_equal(kp_table_origin.find(&resolver, entry->name, &ours),
			 1);
	found = kp_json_origin.find(&resolver, entry->name, &theirs);
	/* Architectural, yet missing from the lists of Sunny Cove's clients. */
	if (!found && kpcm_has_tag(machine, "sunny") && ours.config == 0x4f2e)
		return true;
	if (found == 1 && !memcmp(&ours, &theirs, sizeof(ours)))
		return true;
	print_error("%s: %s is %s %#jx %#jx, the vendor's %s %#jx %#jx (%d)\n",
		    machine->id, entry->name, ours.unit, (uintmax_t)ours.config,
		    (uintmax_t)ours.config1, theirs.unit,
		    (uintmax_t)theirs.config, (uintmax_t)theirs.config1, found);
	return false;
}

static void find_source(char *path, int size)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	FILE *finder = popen("tests/rig/path source", "r");

	assert_non_null(fgets(path, size, finder));
	assert_int_equal(pclose(finder), 0);
	path[strcspn(path, "\n")] = '\0';
}

TEST(codes_are_the_vendors)
{
	char source[PATH_MAX / 2], folder[PATH_MAX];
	size_t nr_checked = 0, nr_wrong = 0;

	if (getenv("KPCM_NO_RIG"))
		skip();
	find_source(source, sizeof(source));
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		struct kpcm_machine *machine = open_processor(i);

		snprintf(folder, sizeof(folder),
			 "%s/tools/perf/pmu-events/arch/%s", source,
			 kpcm_has_tag(machine, "arm") ? "arm64" : "x86");
		assert_ok(kpcm_event_folder(machine, folder));
		for (size_t j = 0; j < machine->own.count; j++) {
			const struct kp_entry *entry = &machine->own.entries[j];

			if (entry->kind != KP_EVENT || !has_vendor_code(entry))
				continue;
			for (int type = 0; type < KP_CORE_TYPES; type++) {
				if (!(entry->cores >> type & 1))
					continue;
				nr_checked++;
				nr_wrong += !agrees(machine, entry, type);
			}
		}
		kpcm_close(machine);
	}
	print_message("%zu codes checked\n", nr_checked);
	assert_true(nr_checked > 500);
	assert_int_equal(nr_wrong, 0);
}

static bool has_metric(struct kpcm_machine *machine, const char *name)
{
	struct kpcm_config config = {};
	struct kpcm_monitor *monitor;
	bool has;

	assert_ok(kpcm_monitor_new(machine, &config, &monitor));
	assert_ok(kpcm_add_metric(monitor, name));
	has = !kpcm_column(monitor, 0)->problem;
	kpcm_monitor_free(monitor);
	return has;
}

/* A misspelt name in a table would only make its metric unsupported. */
TEST(every_name_in_a_formula_exists)
{
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		struct kpcm_machine *machine = open_processor(i);
		struct kpcm_config config = {};
		struct kpcm_monitor *monitor;

		assert_ok(kpcm_monitor_new(machine, &config, &monitor));
		for (size_t j = 0; j < machine->own.count; j++) {
			const struct kp_entry *entry = &machine->own.entries[j];

			/* Names in braces may be the kernel's. */
			if (entry->kind == KP_QUANTITY && entry->cores &&
			    !strchr(entry->text, '{'))
				assert_ok(kpcm_add_formula(monitor, "x", "",
							   entry->text));
		}
		kpcm_monitor_free(monitor);
		kpcm_close(machine);
	}
}

TEST(every_metric_is_on_some_processor)
{
	struct kpcm_machine *machines[ARRAY_SIZE(processors)];
	const struct kpcm_metric *metric;

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		machines[i] = open_processor(i);
	for (size_t m = 0; (metric = kpcm_metric(machines[0], m)); m++) {
		bool somewhere = false;

		for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
			somewhere |= has_metric(machines[i], metric->name);
		if (!somewhere || !*metric->description)
			fail_msg("%s is incomplete", metric->name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		assert_true(has_metric(machines[i], "ipc"));
		assert_true(has_metric(machines[i], "branch_miss_pct"));
		kpcm_close(machines[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ids_find_their_tables),
		cmocka_unit_test(codes_are_the_vendors),
		cmocka_unit_test(every_name_in_a_formula_exists),
		cmocka_unit_test(every_metric_is_on_some_processor),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
