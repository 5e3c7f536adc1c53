// SPDX-License-Identifier: LGPL-2.1-or-later
/* "kpcm stat": reports samples until a count, a signal or a process ends it. */
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "regions.h"
#include "stat.h"

static const char *const machine_metrics[] = {
	"ipc",	       "core_ghz",	"busy_pct",
	"llc_hit_pct", "mem_read_mb_s", "mem_write_mb_s",
	"package_w",   "dram_w",	"temp_c",
	NULL,
};

static const char *const summary_metrics[] = {
	"ipc",		 "core_ghz",	   "topdown",	"memory_bound_pct",
	"mem_read_mb_s", "mem_write_mb_s", "package_w", NULL,
};

struct stat_run {
	struct stat_options options;
	struct kpcm_machine *machine;
	struct kpcm_monitor *monitor;
	struct report report;
	struct kpcm_sample sample;
};

/* JSON's keys must differ. */
static bool has_column(const struct kpcm_monitor *monitor, const char *name)
{
	const struct kpcm_column *column;

	for (size_t i = 0; (column = kpcm_column(monitor, i)); i++)
		if (!strcmp(column->name, name))
			return true;
	return false;
}

/* Takes a metric, a family or "all". */
static void add_metrics(struct stat_run *run, const char *name)
{
	const struct kpcm_metric *metric;
	bool known = false;

	for (size_t i = 0; (metric = kpcm_metric(run->machine, i)); i++) {
		if (strcasecmp(name, metric->name) != 0 &&
		    strcasecmp(name, metric->family) != 0 &&
		    strcasecmp(name, "all") != 0)
			continue;
		known = true;
		if (!has_column(run->monitor, metric->name))
			check(kpcm_add_metric(run->monitor, metric->name));
	}
	if (!known)
		check(kpcm_add_metric(run->monitor, name));
}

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

	for (const char *const *name = config->period_ns ? machine_metrics :
							   summary_metrics;
	     *name; name++) {
		add_metrics(run, *name);
		/* Some have only the sum, and that only by time-sharing. */
		if (!strcmp(*name, "mem_write_mb_s") && lacks(run, *name) &&
		    config->engine != KPCM_ENGINE_DIRECT &&
		    !lacks(run, "mem_mb_s"))
			add_metrics(run, "mem_mb_s");
	}
}

static void add_columns(struct stat_run *run)
{
	for (size_t i = 0; i < run->options.nr_lists; i++) {
		struct column_list *list = &run->options.lists[i];

		for (const char *name; (name = next_item(&list->text));) {
			if (list->option == 'm')
				add_metrics(run, name);
			else if (!has_column(run->monitor, name))
				check(kpcm_add_event(run->monitor, name));
		}
	}
	if (!run->options.nr_lists)
		add_defaults(run);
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

static void write_sample(struct stat_run *run)
{
	report_load(&run->report);
	run->options.format->sample(&run->report, &run->sample);
}

/* Waits for a sample, or for the end of the process behind @watch. */
static bool has_ended(const struct stat_run *run, int watch)
{
	struct pollfd fds[] = { { watch, POLLIN, 0 },
				{ kpcm_fd(run->monitor), POLLIN, 0 } };

	while (poll(fds, ARRAY_SIZE(fds), -1) < 0 && !stop_signal)
		continue;
	return fds[0].revents || stop_signal;
}

/* Returns whether it ended before the count. */
static bool write_samples(struct stat_run *run, int watch)
{
	uint64_t left = run->options.count ?: UINT64_MAX;
	bool outgrown = false;

	while (left && (run->sample.more || !stop_signal)) {
		int err;

		if (!run->sample.more) {
			out_flush(run->report.out);
			if (watch >= 0 && has_ended(run, watch))
				break;
		}
		err = kpcm_next(run->monitor, &run->sample);
		if (err == -EINTR)
			continue;
		if (err)
			die(EXIT_FAILURE, "%s", kpcm_error());
		if (run->sample.outgrown && !outgrown)
			note("a new CPU is online; start again to count it");
		outgrown |= run->sample.outgrown;
		write_sample(run);
		left--;
	}
	out_flush(run->report.out);
	return left;
}

static void write_rest(struct stat_run *run)
{
	check(kpcm_read_now(run->monitor, &run->sample));
	write_sample(run);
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
	if (options->config.period_ns)
		rest = write_samples(run, process_watch(pid));
	status = command_wait(pid, &usage);
	if (!options->config.period_ns && options->format == &table_format) {
		check(kpcm_read_now(run->monitor, &run->sample));
		report_load(&run->report);
		write_summary(&run->report, &run->sample, *options->command,
			      &usage);
	} else if (rest) {
		write_rest(run);
	}
	return status;
}

static int measure(struct stat_run *run, struct out *out, int watch)
{
	const struct stat_options *options = &run->options;
	int status = EXIT_SUCCESS;

	report_init(&run->report, run->monitor, out, !options->nr_lists);
	options->format->begin(&run->report);
	if (options->command)
		status = follow_command(run);
	else if (write_samples(run, watch) && watch >= 0)
		write_rest(run);
	out_flush(out);
	if (run->sample.missed)
		note("%" PRIu64
		     " periods have no sample of their own; later samples have their counts",
		     run->sample.missed);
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
