// SPDX-License-Identifier: LGPL-2.1-or-later
/* "kpcm list": metrics, events and units, and whether this machine has each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "out.h"

#define NR_FIELDS 6
#define PROBLEM (NR_FIELDS - 1)

static const char usage[] =
	"Usage: kpcm list [OPTION...] [metrics|groups|events|units] [WORD]\n"
	"Lists metrics, groups and units. With WORD, searches those and events, and\n"
	"says why what is missing is missing.\n"
	"\n"
	"      --format FORMAT     table or csv\n"
	"      --processor NAME    another processor, such as spr or zen4\n"
	"      --via SOURCE        auto, ioctl, netlink or perf\n"
	"      --event-folder DIR  more event names, from vendors' JSON\n"
	"  -h, --help              show this\n";

struct listing {
	struct kpcm_machine *machine;
	struct out *out;
	const char *word;
	bool csv;
	const struct kind *kind;
	bool headed; /* this kind has had a line */
	size_t nr_lines;
};

struct kind {
	const char *name;
	void (*list)(struct listing *listing);
	const char *headings[NR_FIELDS];
	int widths[NR_FIELDS];
};

static const struct kpcm_config whole_machine;

static void write_fields(const struct listing *listing,
			 const char *const *fields, bool explain)
{
	struct out *out = listing->out;
	int behind = 0;

	for (size_t i = 0; listing->csv && i < NR_FIELDS; i++) {
		out_csv_text(out, fields[i]);
		out_char(out, i == PROBLEM ? '\n' : ',');
	}
	if (listing->csv)
		return;
	/* After a long name, the next columns catch up. */
	for (size_t i = 0; i < PROBLEM; i++) {
		out_spaces(out, behind > 0 ? behind + 1 : i > 0);
		out_plain_text(out, fields[i]);
		behind = (behind > 0 ? 0 : behind) + listing->kind->widths[i] -
			 (int)strlen(fields[i]);
	}
	if (explain && *fields[PROBLEM]) {
		out_text(out, "\n    ");
		out_plain_text(out, fields[PROBLEM]);
	}
	out_char(out, '\n');
}

static bool wanted(const struct listing *listing, const char *name,
		   const char *group, const char *description)
{
	const char *word = listing->word;

	return !word || strcasestr(name, word) || strcasestr(group, word) ||
	       strcasestr(description, word);
}

/* Fills in "here" from the problem, which is NULL if there is none. */
static void write_line(struct listing *listing, const char **fields)
{
	fields[3] = fields[PROBLEM] ? "no" : "yes";
	fields[PROBLEM] = fields[PROBLEM] ?: "";
	if (!listing->headed && listing->nr_lines)
		out_char(listing->out, '\n');
	if (!listing->headed)
		write_fields(listing, listing->kind->headings, false);
	listing->headed = true;
	listing->nr_lines++;
	write_fields(listing, fields, listing->word);
}

static void list_metrics(struct listing *listing)
{
	const struct kpcm_metric *metric;

	for (size_t i = 0; (metric = kpcm_metric(listing->machine, i)); i++) {
		const char *fields[NR_FIELDS] = { metric->name, metric->family,
						  metric->scope, NULL,
						  metric->description };
		char *problem;

		if (!wanted(listing, metric->name, metric->family,
			    metric->description))
			continue;
		problem = find_problem(listing->machine, &whole_machine,
				       kpcm_add_metric, metric->name);
		fields[PROBLEM] = problem;
		write_line(listing, fields);
		free(problem);
	}
}

static int list_event(const struct kpcm_event_name *event, void *data)
{
	const char *fields[NR_FIELDS] = { event->name, event->unit,
					  event->origin, NULL,
					  event->description };
	struct listing *listing = data;
	char name[512], *problem;

	if (!wanted(listing, event->name, event->unit, event->description))
		return 0;
	snprintf(name, sizeof(name), "%s/%s/", event->unit, event->name);
	problem = find_problem(listing->machine, &whole_machine, kpcm_add_event,
			       name);
	fields[PROBLEM] = problem;
	write_line(listing, fields);
	free(problem);
	return 0;
}

static void list_events(struct listing *listing)
{
	kpcm_event_each(listing->machine, list_event, listing);
}

static int list_group(const struct kpcm_group_info *group, void *data)
{
	struct listing *listing = data;
	const char *origin = strchr(group->path, '/') ? "file" : group->path;
	const char *fields[NR_FIELDS] = { group->name, origin,
					  kpcm_likwid_arch(listing->machine),
					  NULL, group->summary };

	if (wanted(listing, group->name, "", group->summary))
		write_line(listing, fields);
	return 0;
}

static void list_groups(struct listing *listing)
{
	check(kpcm_group_each(listing->machine, list_group, listing));
}

static void list_units(struct listing *listing)
{
	static const char *const scopes[] = { "system", "socket", "die",
					      "L3",	"core",	  "CPU" };
	const struct kpcm_unit *unit;

	for (size_t i = 0; (unit = kpcm_unit(listing->machine, i)); i++) {
		char text[128];
		const char *fields[NR_FIELDS] = {
			unit->name, unit->driver, engine_name(unit->engine),
			NULL,	    text,	  unit->problem
		};
		int length = snprintf(text, sizeof(text), "%u for each %s",
				      unit->nr_boxes,
				      scopes[unit->scope % ARRAY_SIZE(scopes)]);

		if (unit->nr_counters)
			snprintf(text + length, sizeof(text) - length,
				 ", with %u general and %u fixed counters",
				 unit->nr_counters, unit->nr_fixed);
		if (wanted(listing, unit->name, unit->driver, text))
			write_line(listing, fields);
	}
}

static const struct kind kinds[] = {
	{ "metrics",
	  list_metrics,
	  { "metric", "family", "scope", "here", "description", "problem" },
	  { 20, 9, 6, 5 } },
	{ "groups",
	  list_groups,
	  { "group", "origin", "for", "here", "description", "problem" },
	  { 20, 9, 12, 5 } },
	{ "events",
	  list_events,
	  { "event", "unit", "origin", "here", "description", "problem" },
	  { 36, 13, 8, 5 } },
	{ "units",
	  list_units,
	  { "unit", "driver", "engine", "here", "description", "problem" },
	  { 24, 8, 13, 5 } },
};

static struct kpcm_machine *take_options(int argc, char **argv, bool *csv)
{
	static const struct option longs[] = {
		{ "format", required_argument, NULL, 'f' << 8 },
		{ "processor", required_argument, NULL, 'p' << 8 },
		{ "via", required_argument, NULL, 'v' << 8 },
		{ "event-folder", required_argument, NULL, 'e' << 8 },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	static const char *const formats[] = { "table", "csv", NULL };
	const char *processor = NULL, *folder = NULL;
	enum kpcm_source source = KPCM_SOURCE_AUTO;
	struct kpcm_machine *machine;

	for (int option;
	     (option = next_option(argc, argv, ":h", longs)) >= 0;) {
		switch (option >> 8) {
		case 'f':
			*csv = parse_choice("--format", optarg, formats);
			break;
		case 'p':
			processor = optarg;
			break;
		case 'v':
			source = parse_source(optarg);
			break;
		case 'e':
			folder = optarg;
			break;
		default:
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		}
	}
	if (!processor)
		return open_machine(source, folder);
	check(kpcm_open_offline(processor, &machine));
	if (folder)
		check(kpcm_event_folder(machine, folder));
	return machine;
}

int list_main(int argc, char **argv)
{
	struct listing listing = {};
	const struct kind *only = NULL;

	listing.machine = take_options(argc, argv, &listing.csv);
	for (size_t i = 0; optind < argc && i < ARRAY_SIZE(kinds); i++)
		if (!strcasecmp(argv[optind], kinds[i].name))
			only = &kinds[i];
	optind += only != NULL;
	if (argc - optind > 1)
		die(EXIT_USAGE, "give one word to search for; see --help");
	if (listing.csv && !only)
		die(EXIT_USAGE,
		    "CSV has one header: name metrics, groups, events or units");
	listing.word = argv[optind];

	listing.out = out_open(NULL, STDOUT_FILENO);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		listing.kind = &kinds[i];
		listing.headed = false;
		if (only ? only == &kinds[i] :
			   listing.word || kinds[i].list != list_events)
			kinds[i].list(&listing);
	}
	out_close(listing.out);
	kpcm_close(listing.machine);
	if (!listing.nr_lines)
		die(EXIT_FAILURE, "nothing matches '%s'", listing.word ?: "");
	return EXIT_SUCCESS;
}
