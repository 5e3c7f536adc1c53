// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-tsx: transactional memory. */
#include "pcm_run.h"

static const char usage[] =
	"Usage: pcm-tsx [DELAY] [OPTION...] [-- COMMAND...]\n"
	"Shows transactional and aborted cycles.\n"
	"\n"
	"  -e NAME            count this event instead, such as RTM_RETIRED.ABORTED;\n"
	"                     repeatable. 'pmu-query' finds the names\n"
	"  -F, -force         run on a processor without RTM\n";

static const struct grid_column all_columns[] = {
	{ "IPC", NULL, "ipc", "" },
	{ "Instructions", NULL, "instructions", NULL },
	{ "Cycles", NULL, "cycles", NULL },
	{ "Transactional Cycles", NULL, "tx_cycles", NULL },
	{ "Transactional %", "Transactional Cycles %", "tx_pct", "%" },
	{ "Aborted Cycles", NULL, "aborted_cycles", NULL },
	{ "Aborted %", "Aborted Cycles %", "aborted_pct", "%" },
	{ "#RTM", NULL, "rtm", NULL },
	{ "#HLE", NULL, "hle", NULL },
	{ "Cycles/Transaction", "Cycles/Transaction ", "cycles_per_tx", NULL },
};

int pcm_tsx_main(int argc, char **argv)
{
	struct pcm_run run = { .usage = usage,
			       .takes = PCM_CSV | PCM_PID,
			       .argv = argv };
	char **events = must(calloc(argc, sizeof(*events)));
	size_t count = 0;
	bool force = false;

	while (pcm_next_option(&run)) {
		if (pcm_take(&run, "e", &events[count]))
			count++;
		else if (pcm_flag(&run, "F f force"))
			force = true;
		else
			pcm_common_option(&run);
	}
	pcm_open(&run, KPCM_PER(KPCM_SCOPE_CPU));
	if (!force && !pcm_has(&run, "tx_cycles"))
		die(EXIT_FAILURE,
		    "this machine has no counters of transactional memory (RTM); -F runs all the same");
	for (size_t i = 0; i < count; i++)
		pcm_check(kpcm_add_event(run.monitor, events[i]));
	for (size_t i = 0; !count && i < ARRAY_SIZE(all_columns); i++)
		pcm_want(&run, all_columns[i].name);
	pcm_want(&run, "ms");
	pcm_start(&run, "#0", count ? events[0] : "the cores");
	pcm_grid_title(&run);
	if (count)
		pcm_event_grid(&run, NULL, 0, count, count, ".0");
	else
		pcm_grid(&run, all_columns, ARRAY_SIZE(all_columns), ".0");
	free(events);
	return pcm_sample(&run);
}
