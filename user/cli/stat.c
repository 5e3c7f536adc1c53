// SPDX-License-Identifier: LGPL-2.1-or-later
/* "kpcm stat": reports samples until a count, a signal or a process ends it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "loop.h"
#include "regions.h"
#include "stat.h"

/* The defaults, each in two parts: the sum of memory traffic may go between. */
static const char *const machine_metrics[] = {
	"ipc,core_ghz,busy_pct,llc_hit_pct,mem_read_mb_s,mem_write_mb_s",
	"package_w,dram_w,temp_c",
};

static const char *const summary_metrics[] = {
	"ipc,core_ghz,topdown,memory_bound_pct,mem_read_mb_s,mem_write_mb_s",
	"package_w",
};

struct stat_run {
	struct stat_options options;
	struct kpcm_machine *machine;
	struct kpcm_monitor *monitor;
	struct report report;
	struct loop loop;
};

static bool lacks(struct stat_run *run, const char *metric)
{
	char *problem = find_problem(run->machine, &run->options.config,
				     kpcm_add_metric, metric);
	bool lacking = problem;

	free(problem);
	return lacking;
}

static void add_defaults(struct stat_run *run)
{
	const struct kpcm_config *config = &run->options.config;
	const char *const *parts = config->period_ns ? machine_metrics :
						       summary_metrics;

	check(kpcm_add_lists(run->monitor, parts[0], NULL));
	/* Some have only the sum, and that only by time-sharing. */
	if (lacks(run, "mem_read_mb_s") && !lacks(run, "mem_mb_s") &&
	    config->engine != KPCM_ENGINE_DIRECT)
		check(kpcm_add_metric(run->monitor, "mem_mb_s"));
	check(kpcm_add_lists(run->monitor, parts[1], NULL));
}

static void add_group(struct stat_run *run, const char *name)
{
	struct kpcm_group *group = load_group(run->machine, name);

	check(kpcm_add_group(run->monitor, group, KPCM_GROUP_MERGE));
	kpcm_group_free(group);
}

static void add_columns(struct stat_run *run)
{
	for (size_t i = 0; i < run->options.nr_lists; i++) {
		struct column_list *list = &run->options.lists[i];

		if (list->option == 'g')
			add_group(run, list->text);
		check(kpcm_add_lists(run->monitor,
				     list->option == 'm' ? list->text : NULL,
				     list->option == 'e' ? list->text : NULL));
	}
	if (!run->options.nr_lists)
		add_defaults(run);
	if (!kpcm_nr_columns(run->monitor))
		die(EXIT_USAGE, "the list of metrics or events is empty");
}

/* Returns false if there is nothing to measure. */
static bool start(struct stat_run *run)
{
	const char *fallback = kpcm_info(run->machine)->fallback;
	size_t count = kpcm_nr_columns(run->monitor);
	bool explained = true;
	int err;

	if (fallback)
		note("using perf, since %s", fallback);
	err = kpcm_start(run->monitor);
	for (size_t i = 0; i < count; i++)
		explained &= kpcm_column(run->monitor, i)->problem != NULL;
	if (!explained)
		check(err);
	note_columns(run->monitor);
	return !err;
}

static void write_sample(void *data, const struct kpcm_sample *sample)
{
	struct stat_run *run = data;

	report_load(&run->report);
	run->options.format->sample(&run->report, sample);
}

static int follow_command(struct stat_run *run)
{
	const struct stat_options *options = &run->options;
	bool rest = true;
	struct rusage usage;
	int status;
	pid_t pid;

	out_flush(run->report.out);
	pid = command_start(options->command);
	if (options->config.period_ns) {
		run->loop.watch = process_watch(pid);
		rest = loop_run(&run->loop);
	}
	status = command_wait(pid, &usage);
	if (!options->config.period_ns && options->format == &table_format) {
		check(kpcm_read_now(run->monitor, &run->loop.sample));
		report_load(&run->report);
		write_summary(&run->report, &run->loop.sample,
			      *options->command, &usage);
	} else if (rest) {
		loop_take_rest(&run->loop);
	}
	return status;
}

static int measure(struct stat_run *run, struct out *out, int watch)
{
	const struct stat_options *options = &run->options;
	int status = EXIT_SUCCESS;

	run->loop = (struct loop){ .monitor = run->monitor,
				   .out = out,
				   .count = options->count,
				   .watch = watch,
				   .take = write_sample,
				   .data = run };
	report_init(&run->report, run->monitor, out, !options->nr_lists);
	options->format->begin(&run->report);
	if (options->command)
		status = follow_command(run);
	else if (loop_run(&run->loop) && watch >= 0)
		loop_take_rest(&run->loop);
	out_flush(out);
	if (run->loop.sample.missed)
		note("%" PRIu64
		     " periods have no sample of their own; later samples have their counts",
		     run->loop.sample.missed);
	report_free(&run->report);
	return status;
}

int stat_main(int argc, char **argv)
{
	struct stat_run run = {};
	const struct stat_options *options = &run.options;
	int status = EXIT_FAILURE, watch = -1;
	struct out *out;

	parse_stat_options(argc, argv, &run.options);
	if (options->regions)
		regions_prepare(options);
	run.machine = open_machine(options->source, options->event_folder);
	check(kpcm_monitor_new(run.machine, &options->config, &run.monitor));
	add_columns(&run);
	if (options->config.target == KPCM_TARGET_PROCESS)
		watch = process_watch(options->config.pid);
	out = out_open(options->output,
		       options->command ? STDERR_FILENO : STDOUT_FILENO);
	prepare_process();

	if (options->regions)
		status = regions_measure(options, out);
	else if (start(&run))
		status = measure(&run, out, watch);
	else if (options->command)
		status = command_wait(command_start(options->command), NULL);
	out_close(out);
	kpcm_monitor_free(run.monitor);
	kpcm_close(run.machine);
	free(run.options.lists);
	return status;
}
