// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm: cores, sockets and the system. */
#include "pcm.h"

static const char usage[] =
	"Usage: pcm [DELAY] [OPTION...] [-- COMMAND...]\n"
	"Shows IPC, caches, memory, links, sleep states and energy.\n"
	"\n"
	"  -nc, --nocores     leave out the CPUs\n"
	"  -ns, --nosockets   leave out the sockets\n"
	"  -nsys, --nosystem  leave out the system\n"
	"  --die              add the dies\n"
	"  -yc, --yescores LIST  show only these CPUs\n"
	"  -m=1               the table's old columns: EXEC, IPC, FREQ, AFREQ\n";

const struct pcm_field pcm_core_states[] = {
	{ "C0", "c0", "" }, { "C1", "c1", "" }, { "C3", "c3", "" },
	{ "C6", "c6", "" }, { "C7", "c7", "" }, {},
};

const struct pcm_field pcm_package_states[] = {
	{ "C0", "pc0", "" }, { "C2", "pc2", "" },   { "C3", "pc3", "" },
	{ "C6", "pc6", "" }, { "C7", "pc7", "" },   { "C8", "pc8", "" },
	{ "C9", "pc9", "" }, { "C10", "pc10", "" }, {},
};

static void read_options(struct pcm_run *run, struct pcm_view *view)
{
	while (pcm_next_option(run)) {
		char *value;

		if (pcm_take(run, "yc yescores", &value))
			run->shown_cpus = value;
		else if (pcm_take(run, "m", &value))
			view->old_columns = pcm_number("-m", value, 2) == 1;
		else if (pcm_flag(run, "nc nocores"))
			view->cores = false;
		else if (pcm_flag(run, "ns nosockets"))
			view->sockets = false;
		else if (pcm_flag(run, "nsys nosystem"))
			view->system = false;
		else if (pcm_flag(run, "die"))
			view->dies = true;
		else if (!pcm_flag(run, "color no-color noJKTWA"))
			pcm_common_option(run);
	}
}

static void want_physical(struct pcm_run *run)
{
	const struct kpcm_info *info = kpcm_info(run->machine);
	/* Where cores differ in their threads, dividing by 0 leaves a gap. */
	unsigned int even = !(info->nr_cpus % info->nr_cores);
	char threads[32];

	snprintf(threads, sizeof(threads), "%u / %u",
		 info->nr_cpus / info->nr_cores, even);
	pcm_formula(run, "core_ipc", "pcm_ipc * %s", threads);
	pcm_formula(run, "core_ipc_pct", "pcm_ipc_pct * %s", threads);
	pcm_formula(run, "core_exec", "pcm_exec * %s", threads);
	pcm_formula(run, "core_exec_pct", "pcm_exec_pct * %s", threads);
}

static void want_columns(struct pcm_run *run, bool several)
{
	pcm_want(run, "ipc exec freq afreq ghz util instructions cycles ticks");
	pcm_want(run, "l3_misses l2_misses l3_hit l2_hit l3_mpi l2_mpi");
	pcm_want(run, "frontend speculation backend retiring");
	pcm_want(run, "fetch_latency fetch_bandwidth mispredicts clears");
	pcm_want(run, "memory_bound core_bound heavy light");
	pcm_want(run, "l3_kib local_mib remote_mib headroom package_headroom");
	pcm_want(run, "read_gb write_gb local_pct pmm_read_gb pmm_write_gb");
	pcm_want(run, "hbm_read_gb hbm_write_gb");
	pcm_want(run, "c0 c1 c3 c6 c7 pc0 pc2 pc3 pc6 pc7 pc8 pc9 pc10");
	if (!run->csv)
		pcm_want(run, "smis");
	pcm_want(run, "joules dram_joules system_joules pp0_joules pp1_joules");
	pcm_want(run, "uncore_ghz");
	/* Intel's pcm has this column on Skylake-SP with one socket only. */
	pcm_formula(run, "miss_ns", "%s",
		    several && pcm_is(run, "skx") && !pcm_is(run, "clx") ?
			    "pcm_nothing" :
			    "pcm_miss_ns");
	want_physical(run);
	if (several)
		pcm_want(
			run,
			"link_in link_in_pct link_out link_out_pct link_to_mc");
}

int pcm_main(int argc __attribute__((unused)), char **argv)
{
	struct pcm_run run = { .usage = usage,
			       .takes = PCM_CSV | PCM_PID,
			       .argv = argv };
	struct pcm_view view = { .cores = true,
				 .sockets = true,
				 .system = true };
	bool several;

	read_options(&run, &view);
	pcm_open(&run, KPCM_PER(KPCM_SCOPE_SOCKET) |
			       (view.cores ? KPCM_PER(KPCM_SCOPE_CPU) : 0) |
			       (view.dies ? KPCM_PER(KPCM_SCOPE_DIE) : 0) |
			       (view.sockets ? KPCM_PER(KPCM_SCOPE_BOX) : 0));
	several = kpcm_info(run.machine)->nr_sockets > 1;
	want_columns(&run, several);
	pcm_start(&run, "ipc", "the cores");

	view.links = several && sheet_has(&run.sheet, "link_out");
	view.link_name = pcm_is(&run, "mesh") ? "UPI" : "QPI";
	view.link_unit = pcm_is(&run, "mesh") ? "uncore_upi" : "uncore_qpi";
	if (run.csv) {
		pcm_lay_out_csv(&run.sheet, &view);
		sheet_end_cells(&run.sheet, run.out, true);
	} else {
		pcm_lay_out_table(&run.sheet, &view);
	}
	return pcm_sample(&run);
}
