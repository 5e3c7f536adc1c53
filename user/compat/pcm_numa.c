// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-numa: each CPU's accesses to local and remote memory. */
#include "pcm_run.h"

static const char usage[] =
	"Usage: pcm-numa [DELAY] [OPTION...] [-- COMMAND...]\n"
	"Shows each CPU's accesses to local and remote memory.\n"
	"\n"
	"  -c=LIST            show only these CPUs\n";

static const struct grid_column columns[] = {
	{ "IPC", NULL, "ipc", "" },
	{ "Instructions", NULL, "instructions", NULL },
	{ "Cycles", NULL, "cycles", NULL },
	{ "Local DRAM accesses", NULL, "local_accesses", NULL },
	{ "Remote DRAM Accesses", "Remote DRAM accesses ", "remote_accesses",
	  NULL },
};

int pcm_numa_main(int argc __attribute__((unused)), char **argv)
{
	struct pcm_run run = { .usage = usage,
			       .takes = PCM_CSV | PCM_PID,
			       .argv = argv };

	while (pcm_next_option(&run)) {
		char *cpus;

		if (pcm_take(&run, "c", &cpus))
			run.shown_cpus = cpus;
		else
			pcm_common_option(&run);
	}
	pcm_open(&run, KPCM_PER(KPCM_SCOPE_CPU));
	pcm_want(&run,
		 "ms ipc instructions cycles local_accesses remote_accesses");
	pcm_start(&run, "local_accesses", "accesses to memory");
	pcm_grid_title(&run);
	pcm_grid(&run, columns, ARRAY_SIZE(columns), ".0");
	return pcm_sample(&run);
}
