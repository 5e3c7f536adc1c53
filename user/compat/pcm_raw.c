// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-raw: any event of any unit, and any register. */
#include <unistd.h>

#include "pcm_raw.h"

static const char usage[] =
	"Usage: pcm-raw [DELAY] [OPTION...] [-- COMMAND...]\n"
	"Counts events on each CPU and box, as CSV.\n"
	"\n"
	"  -e EVENT           PMU/config=N,.../ or NAME[:MODIFIER...]; repeatable\n"
	"  -el FILE           events, one a line; ';' ends a group\n"
	"  -ep DIR            more names, from Intel's perfmon JSON\n"
	"  -?                 list the names, and exit\n"
	"  -tr                a line for each event\n"
	"  -ext               with -tr, headers and a column for each unit\n"
	"  -single-header     with -ext, one header\n"
	"  -json[=FILE]       an object for each event\n"
	"  -s                 with -tr or -json, a line after each group\n"
	"  -edp               -tr -s, with a default DELAY of 0.2\n"
	"  -tab, -l           separate cells with tabs\n"
	"  -out FILE          write there\n"
	"  -yc, --yescores LIST  show only these CPUs\n";

/* The value of one -e or -el. */
struct source {
	bool file;
	const char *text;
};

struct raw_options {
	struct source *sources;
	size_t nr_sources;
	char *folder;
	bool list;
};

static bool take_layout(struct raw *raw)
{
	struct pcm_run *run = &raw->run;

	if (pcm_flag(run, "edp")) {
		raw->transposed = true;
		raw->separators = true;
		run->default_delay = 0.2;
	} else if (pcm_flag(run, "tr")) {
		raw->transposed = true;
	} else if (pcm_flag(run, "ext")) {
		raw->extended = true;
	} else if (pcm_flag(run, "single-header")) {
		raw->single_header = true;
	} else if (pcm_flag(run, "s")) {
		raw->separators = true;
	} else if (pcm_flag(run, "tab l")) {
		raw->tabs = true;
	} else if (pcm_flag(run, "json")) {
		raw->json = true;
	} else {
		return pcm_flag(run, "v");
	}
	return true;
}

static void take_option(struct raw *raw, struct raw_options *options)
{
	struct source *source = &options->sources[options->nr_sources];
	struct pcm_run *run = &raw->run;
	char *value;

	source->file = pcm_take(run, "el", &value);
	if (source->file || pcm_take(run, "e event", &value)) {
		source->text = value;
		options->nr_sources++;
	} else if (pcm_take(run, "json", &value)) {
		raw->json = true;
		run->output = value;
	} else if (pcm_take(run, "out", &value)) {
		run->output = value;
	} else if (pcm_take(run, "yc yescores", &value)) {
		run->shown_cpus = value;
	} else if (pcm_flag(run, "?")) {
		options->list = true;
	} else if (!pcm_take(run, "ep", &options->folder)) {
		pcm_common_option(run);
	}
}

static int print_name(const struct kpcm_event_name *name, void *data)
{
	(void)data;
	puts(name->name);
	return 0;
}

static void read_events(struct raw *raw, const struct raw_options *options)
{
	for (size_t i = 0; i < options->nr_sources; i++)
		if (options->sources[i].file)
			raw_add_file(raw, options->sources[i].text);
		else
			raw_add(raw, options->sources[i].text, "-e");
	if (!raw->nr_events)
		die(EXIT_FAILURE, "no events: give some with -e or -el");
	for (size_t i = 0; i < raw->nr_events; i++)
		if (!*raw->events[i].text.counted)
			raw->run.on_sample = raw_read_registers;
}

static int add_column(struct pcm_run *run, const struct raw_event *event)
{
	const char *text = event->text.counted;

	if (!*text)
		return -1;
	if (event->text.fixed && !strcmp(event->text.pmu->name, "imc"))
		return pcm_formula(run, "", "pcm_dram_clocks");
	if (event->formula)
		return pcm_formula(run, "", "%s", text);
	/* As a formula, a core's register shows on each of its threads. */
	if (event->text.pmu->reach != PCM_COUNTER)
		return pcm_formula(run, "", "{%s}", text);
	return pcm_check(kpcm_add_event(run->monitor, text));
}

int pcm_raw_main(int argc, char **argv)
{
	struct raw raw = {
		.run = { .usage = usage,
			 .takes = PCM_CSV | PCM_PID,
			 .argv = argv },
	};
	struct raw_options options = {
		.sources = must(calloc(argc, sizeof(*options.sources))),
	};
	struct pcm_run *run = &raw.run;

	while (pcm_next_option(run))
		if (!take_layout(&raw))
			take_option(&raw, &options);
	if (!options.folder && !access("mapfile.csv", R_OK))
		options.folder = ".";
	run->machine = open_machine(KPCM_SOURCE_AUTO, options.folder);
	if (options.list) {
		kpcm_event_each(run->machine, print_name, NULL);
		exit(EXIT_SUCCESS);
	}
	read_events(&raw, &options);
	pcm_open(run, KPCM_PER(KPCM_SCOPE_SOCKET) | KPCM_PER(KPCM_SCOPE_CPU) |
			      KPCM_PER(KPCM_SCOPE_BOX));
	pcm_want(run, "ms ticks");
	for (size_t i = 0; i < raw.nr_events; i++)
		raw.events[i].column = add_column(run, &raw.events[i]);
	pcm_start(run, "ms", "the time");
	for (size_t i = 0; i < raw.nr_events; i++)
		raw_find_cells(&raw, &raw.events[i]);
	raw_lay_out(&raw);
	pcm_sample(run);

	for (size_t i = 0; i < raw.nr_events; i++)
		raw_free_cells(&raw.events[i]);
	free(raw.events);
	free(options.sources);
	return EXIT_SUCCESS;
}
