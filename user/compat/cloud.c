// SPDX-License-Identifier: LGPL-2.1-or-later
/* The options and the run of pmcarch, tlbstat and cpucache. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/loop.h"
#include "cloud.h"
#include "tools.h"

struct cloud_options {
	struct kpcm_config config;
	const char *command;
	uint64_t count; /* 0 for no end */
};

__attribute__((noreturn)) static void show_usage(const struct cloud_tool *tool)
{
	printf("Usage: %s [-C CPU | -p PID | -c CMD] [interval [duration]]\n"
	       "%s This is kpcm's version.\n"
	       "\n"
	       "  -C CPU    only these CPUs, such as 0 or 0,4-7\n"
	       "  -p PID    only this process\n"
	       "  -c CMD    only this shell command, whose output goes to stderr\n"
	       "  interval  seconds a line, such as 5 or 0.1; by default 1\n"
	       "  duration  seconds in all; by default no end\n",
	       tool->name, tool->purpose);
	exit(EXIT_SUCCESS);
}

static void parse_options(const struct cloud_tool *tool, int argc, char **argv,
			  struct cloud_options *options)
{
	static const struct option longs[] = {
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct kpcm_config *config = &options->config;
	int option, nr_targets = 0;

	while ((option = next_option(argc, argv, ":C:p:c:h", longs)) != -1) {
		if (option == 'h')
			show_usage(tool);
		if (nr_targets++)
			die(EXIT_USAGE, "give only one of -C, -p and -c");
		if (option == 'C') {
			config->cpus = optarg;
		} else if (option == 'p') {
			config->target = KPCM_TARGET_PROCESS;
			config->pid = (pid_t)parse_count("-p", optarg, INT_MAX);
		} else {
			config->target = KPCM_TARGET_COMMAND;
			options->command = optarg;
		}
	}
	config->period_ns =
		optind < argc ? parse_period("the interval", argv[optind++]) :
				NS_PER_S;
	if (optind < argc)
		options->count = (parse_span("the duration", argv[optind++]) +
				  config->period_ns - 1) /
				 config->period_ns;
	if (optind < argc)
		die(EXIT_USAGE, "'%s' is one argument too many; see --help",
		    argv[optind]);
	fit_batch(config, options->count);
}

/* Its output would break into the rows. */
static pid_t start_command(const char *command)
{
	return command_start((char *[]){ "sh", "-c", "exec >&2; eval \"$1\"",
					 "sh", (char *)command, NULL });
}

static int follow(const struct cloud_options *options,
		  struct cloud_report *report)
{
	struct loop loop = { .monitor = report->monitor,
			     .out = report->out,
			     .count = options->count,
			     .watch = -1,
			     .take = cloud_write_row,
			     .data = report };
	pid_t pid = options->config.pid;

	out_text(report->out, report->tool->preamble);
	cloud_write_heading(report);
	out_flush(report->out);
	if (options->command)
		pid = start_command(options->command);
	if (pid)
		loop.watch = process_watch(pid);
	if (loop_run(&loop) && pid)
		loop_take_rest(&loop);
	out_flush(report->out);
	return options->command ? command_wait(pid, NULL) : EXIT_SUCCESS;
}

static const char *task_remark(const struct kpcm_column *column)
{
	if (!column->problem && !(column->rows & KPCM_PER(KPCM_SCOPE_TASK)))
		return "this processor does not count it for a process";
	return column_remark(column);
}

static int run(const struct cloud_tool *tool, int argc, char **argv)
{
	struct cloud_report report = { .tool = tool, .least.coverage = 1 };
	struct cloud_options options = {};
	struct kpcm_machine *machine;
	int status;

	parse_options(tool, argc, argv, &options);
	machine = open_machine(KPCM_SOURCE_AUTO, NULL);
	check(kpcm_monitor_new(machine, &options.config, &report.monitor));
	cloud_add_columns(&report);
	prepare_process();
	if (kpcm_info(machine)->fallback)
		note("using perf, since %s", kpcm_info(machine)->fallback);
	check(kpcm_start(report.monitor));
	note_remarks(report.monitor,
		     options.config.target ? task_remark : column_remark);

	report.out = out_open(NULL, STDOUT_FILENO);
	status = follow(&options, &report);
	out_close(report.out);
	kpcm_monitor_free(report.monitor);
	kpcm_close(machine);
	return status;
}

int pmcarch_main(int argc, char **argv)
{
	return run(&pmcarch_tool, argc, argv);
}

int tlbstat_main(int argc, char **argv)
{
	return run(&tlbstat_tool, argc, argv);
}

int cpucache_main(int argc, char **argv)
{
	return run(&cpucache_tool, argc, argv);
}
