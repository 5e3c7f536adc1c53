// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-core: core events of the user's choice. */
#include <inttypes.h>
#include <sys/param.h>

#include "pcm_run.h"
#include "pcm_syntax.h"

static const char usage[] =
	"Usage: pcm-core [DELAY] [OPTION...] [-- COMMAND...]\n"
	"Counts core events on each CPU.\n"
	"\n"
	"  -e EVENT           such as cpu/event=0xd1,umask=0x20,name=MISSES/, or a\n"
	"                     name; repeatable\n"
	"  -txn N             divide the counts by N\n"
	"  -yc, --yescores LIST  show only these CPUs\n"
	"  -c                 print the processor's id, and exit\n";

static const struct grid_column fixed_columns[] = {
	{ "IPC", NULL, "ipc", "" },
	{ "Instructions", NULL, "instructions", NULL },
	{ "Cycles", NULL, "cycles", NULL },
	{ "RefCycles", NULL, "ref_cycles", NULL },
};

static void add_event(struct pcm_run *run, const char *text, uint64_t divisor)
{
	struct pcm_event_text event;
	char formula[sizeof(event.counted) + 32];

	if (!pcm_parse_core(run->machine, text, &event))
		die(EXIT_FAILURE, "-e %.200s: %s", text, event.error);
	snprintf(formula, sizeof(formula), "{%s} / %" PRIu64, event.counted,
		 divisor);
	/* The unit keeps the title: it may be the name of a fixed column. */
	pcm_check(kpcm_add_formula(run->monitor, "", event.name, formula));
}

int pcm_core_main(int argc, char **argv)
{
	struct pcm_run run = { .usage = usage, .takes = PCM_CSV, .argv = argv };
	char **events = must(calloc(argc, sizeof(*events)));
	uint64_t divisor = 1;
	bool identify = false;
	size_t count = 0;

	while (pcm_next_option(&run)) {
		char *value;

		if (pcm_take(&run, "e event", &value))
			events[count++] = value;
		else if (pcm_take(&run, "txn", &value))
			divisor = pcm_number("-txn", value, INT64_MAX) ?: 1;
		else if (pcm_take(&run, "yc yescores", &value))
			run.shown_cpus = value;
		else if (pcm_flag(&run, "c"))
			identify = true;
		else
			pcm_common_option(&run);
	}
	pcm_open(&run, KPCM_PER(KPCM_SCOPE_CPU));
	if (identify) {
		puts(kpcm_info(run.machine)->id);
		exit(EXIT_SUCCESS);
	}
	for (size_t i = 0; i < count; i++)
		add_event(&run, events[i], divisor);
	pcm_want(&run, "ms ipc nothing");
	for (size_t i = 1; i < ARRAY_SIZE(fixed_columns); i++)
		pcm_formula(&run, fixed_columns[i].name, "pcm_%s / %" PRIu64,
			    fixed_columns[i].name, divisor);
	pcm_start(&run, "ipc", "the cores");
	pcm_grid_title(&run);
	if (!run.csv)
		sheet_add(&run.sheet, NULL, "txn_rate: %" PRIu64 "\n", divisor);
	pcm_event_grid(&run, fixed_columns, ARRAY_SIZE(fixed_columns), count,
		       MAX(count, pcm_nr_counters(&run)), ".2");
	free(events);
	return pcm_sample(&run);
}
