// SPDX-License-Identifier: LGPL-2.1-or-later
/* What likwid-perfctr says of the processor, its groups and its events. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>

#include "likwid.h"

#define FIELD_SIZE 4096

void likwid_print_rule(struct out *out)
{
	for (int i = 0; i < 80; i++)
		out_char(out, '-');
	out_char(out, '\n');
}

/* Of the first CPU. Empty where the kernel has no such line. */
static const char *cpu_field(const char *key, char line[FIELD_SIZE])
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	const char *value = "";

	while (file && !*value && fgets(line, FIELD_SIZE, file) &&
	       *line != '\n') {
		char *colon = strstr(line, ": ");

		line[strcspn(line, "\n")] = '\0';
		line[strcspn(line, "\t")] = '\0';
		if (colon && !strcmp(line, key))
			value = colon + 2;
	}
	if (file)
		fclose(file);
	return value;
}

static const char *cpu_name(const struct likwid_run *run, char line[FIELD_SIZE])
{
	const char *name = cpu_field("model name", line);

	return *name ? name : kpcm_info(run->machine)->processor;
}

static const char *cpu_type(const struct likwid_run *run)
{
	static const char *const types[][2] = {
		{ "hsx", "Intel Xeon Haswell EN/EP/EX processor" },
		{ "bdx", "Intel Xeon Broadwell EN/EP/EX processor" },
		{ "skx", "Intel Skylake SP processor" },
		{ "clx", "Intel Cascadelake SP processor" },
		{ "icx", "Intel Icelake SP processor" },
		{ "zen2", "AMD K17 (Zen2) architecture" },
		{ "zen3", "AMD K19 (Zen3) architecture" },
	};
	const struct kpcm_info *info = kpcm_info(run->machine);

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(info->table, types[i][0]))
			return types[i][1];
	return info->processor;
}

static void print_clock(const struct likwid_run *run, int decimals)
{
	double hz = kpcm_tsc_hz(run->machine);

	if (hz)
		out_format(run->out, "%.*f GHz", decimals, hz / 1e9);
	else
		out_char(run->out, '-');
}

static void print_identity(const struct likwid_run *run)
{
	char line[FIELD_SIZE];

	likwid_print_rule(run->out);
	out_format(run->out, "CPU name:\t%s\nCPU type:\t%s\nCPU clock:\t",
		   cpu_name(run, line), cpu_type(run));
	print_clock(run, 2);
	out_char(run->out, '\n');
}

void likwid_print_banner(const struct likwid_run *run)
{
	print_identity(run);
	likwid_print_rule(run->out);
}

void likwid_print_csv_info(const struct likwid_run *run, size_t width)
{
	struct out *out = run->out;
	char line[FIELD_SIZE];

	out_text(out, "STRUCT,Info,3");
	likwid_end_line(out, 3, width);
	out_text(out, "CPU name:,");
	out_csv_text(out, cpu_name(run, line));
	likwid_end_line(out, 2, width);
	out_text(out, "CPU type:,");
	out_csv_text(out, cpu_type(run));
	likwid_end_line(out, 2, width);
	out_text(out, "CPU clock:,");
	print_clock(run, 6);
	likwid_end_line(out, 2, width);
}

static void print_processor(const struct likwid_run *run)
{
	const struct kpcm_unit *unit;
	struct out *out = run->out;
	char line[FIELD_SIZE];
	struct utsname system;

	uname(&system);
	print_identity(run);
	out_format(out, "CPU family:\t%s\n", cpu_field("cpu family", line));
	out_format(out, "CPU model:\t%s\n", cpu_field("model", line));
	out_format(out, "CPU short:\t%s\n", kpcm_likwid_arch(run->machine));
	out_format(out, "CPU stepping:\t%s\n", cpu_field("stepping", line));
	out_text(out, "CPU features:\t");
	for (const char *at = cpu_field("flags", line); *at; at++)
		out_char(out, (char)toupper((unsigned char)*at));
	out_format(out, "\nCPU arch:\t%s\n", system.machine);
	likwid_print_rule(out);
	for (size_t i = 0; (unit = kpcm_unit(run->machine, i)); i++) {
		if (strncmp(unit->name, "cpu", 3) != 0 || !unit->nr_counters)
			continue;
		out_format(out, "PERFMON number of counters:\t\t%u\n",
			   unit->nr_counters);
		out_format(out, "PERFMON number of fixed counters:\t%u\n",
			   unit->nr_fixed);
		likwid_print_rule(out);
		break;
	}
}

static int print_group(const struct kpcm_group_info *group, void *out)
{
	out_spaces(out, 14 - (ptrdiff_t)strlen(group->name));
	out_plain_text(out, group->name);
	out_char(out, '\t');
	out_plain_text(out, group->summary);
	out_char(out, '\n');
	return 0;
}

static void print_help(struct out *out, const struct kpcm_group_info *group)
{
	char *copy = must(strdup(group->help)), *rest = copy;

	out_text(out, "Group ");
	out_plain_text(out, group->name);
	out_text(out, ":\n");
	while (rest) {
		out_plain_text(out, strsep(&rest, "\n"));
		out_char(out, '\n');
	}
	out_char(out, '\n');
	free(copy);
}

/* Lines are gathered first, since their count heads them. */
struct catalogue {
	const struct likwid_run *run;
	struct likwid_table lines;
	char families[1024]; /* of the events so far, each between commas */
};

static int add_event(const struct kpcm_event_name *event, void *data)
{
	struct catalogue *catalogue = data;
	const struct likwid_run *run = catalogue->run;
	const struct kpcm_likwid_family *family =
		kpcm_likwid_family(run->machine, event->unit);
	char name[256], text[512], *bare = name;
	struct kpcm_event found;

	snprintf(name, sizeof(name), "%s", event->name);
	kpcm_likwid_spelling(name);
	if (!strncmp(bare, "LIKWID_", strlen("LIKWID_")))
		bare += strlen("LIKWID_");
	if (family && !strncmp(bare, family->prefix, strlen(family->prefix)))
		bare += strlen(family->prefix);
	snprintf(text, sizeof(text), "%s/%s/", event->unit, event->name);
	if (!family || !strcasestr(bare, run->options.search ?: "") ||
	    kpcm_event_resolve(run->machine, text, &found))
		return 0;
	/* AMD's event codes go on at bit 32. */
	likwid_add_cell(
		&catalogue->lines, "%s, 0x%X, 0x%X, %s", bare,
		(unsigned int)(found.codes->config & 0xff) |
			(kpcm_has_tag(run->machine, "amd") ?
				 (unsigned int)(found.codes->config >> 32 & 0xf)
					 << 8 :
				 0),
		(unsigned int)(found.codes->config >> 8 & 0xff), family->name);
	snprintf(text, sizeof(text), ",%s,", family->name);
	if (!strstr(catalogue->families, text))
		stpcpy(strchr(catalogue->families, 0), text);
	return 0;
}

static void add_counters(const struct catalogue *catalogue,
			 struct likwid_table *lines)
{
	const struct kpcm_machine *machine = catalogue->run->machine;
	const struct kpcm_unit *unit;

	for (size_t i = 0; (unit = kpcm_unit(machine, i)); i++) {
		const struct kpcm_likwid_family *family =
			kpcm_likwid_family(machine, unit->name);
		bool core = !strncmp(unit->name, "cpu", 3);
		unsigned int count = unit->nr_counters ?: 1;
		char text[KPCM_NAME_SIZE];

		snprintf(text, sizeof(text), ",%s,",
			 family ? family->name : "");
		if (!family || !strstr(catalogue->families, text) ||
		    kpcm_has_tag(machine, "intel") >
			    !!strcmp(unit->name, "msr"))
			continue;
		for (unsigned int n = 0; core && n < unit->nr_fixed; n++)
			likwid_add_cell(lines, "FIXC%u, %s, KERNEL", n,
					unit->name);
		for (unsigned int n = 0; n < unit->nr_boxes * count; n++) {
			*text = '\0';
			if (family->boxes)
				snprintf(text, sizeof(text), "%uC", n / count);
			likwid_add_cell(
				lines, "%s%s%u, %s%s%s", family->name, text,
				n % count, unit->name,
				unit->nr_counters ?
					", EDGEDETECT|THRESHOLD|INVERT" :
					"",
				core ? "|KERNEL" : "");
		}
	}
}

static int compare_lines(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Several origins may know a name. */
static size_t sort_lines(struct likwid_table *lines)
{
	size_t count = 0;

	if (lines->nr_cells)
		qsort(lines->cells, lines->nr_cells, sizeof(char *),
		      compare_lines);
	for (size_t i = 0; i < lines->nr_cells; i++) {
		if (count && !strcmp(lines->cells[i], lines->cells[count - 1]))
			free(lines->cells[i]);
		else
			lines->cells[count++] = lines->cells[i];
	}
	lines->nr_cells = count;
	return count;
}

static void print_lines(struct out *out, struct likwid_table *lines)
{
	for (size_t i = 0; i < lines->nr_cells; i++) {
		out_plain_text(out, lines->cells[i]);
		out_char(out, '\n');
		free(lines->cells[i]);
	}
	free(lines->cells);
}

static void print_events(const struct likwid_run *run)
{
	struct catalogue catalogue = { .run = run };
	struct likwid_table counters = {};
	struct out *out = run->out;
	size_t nr_events, nr_counters;

	kpcm_event_each(run->machine, add_event, &catalogue);
	add_counters(&catalogue, &counters);
	nr_events = sort_lines(&catalogue.lines);
	nr_counters = sort_lines(&counters);
	if (run->options.search) {
		out_format(out, "Found %zu event(s) with search key ",
			   nr_events);
		out_plain_text(out, run->options.search);
		out_text(out, ":\n");
		print_lines(out, &catalogue.lines);
		out_text(out, "\nUsable counter(s) for above event(s):\n");
		print_lines(out, &counters);
		return;
	}
	out_format(out, "This architecture has %zu counters.\n", nr_counters);
	out_text(out, "Counter tags(name, type<, options>):\n");
	print_lines(out, &counters);
	out_format(out, "\n\n\nThis architecture has %zu events.\n", nr_events);
	out_text(out, "Event tags (tag, id, umask, counters<, options>):\n");
	print_lines(out, &catalogue.lines);
}

void likwid_print_query(const struct likwid_run *run)
{
	switch (run->options.query) {
	case 'a':
		out_text(run->out, "    Group name\tDescription\n");
		likwid_print_rule(run->out);
		check(kpcm_group_each(run->machine, print_group, run->out));
		break;
	case 'H':
		for (size_t i = 0; i < run->options.nr_groups; i++)
			print_help(run->out, kpcm_group_info(run->groups[i]));
		break;
	case 'i':
		print_processor(run);
		break;
	default:
		print_events(run);
	}
}
