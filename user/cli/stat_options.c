// SPDX-License-Identifier: LGPL-2.1-or-later
/* The options of "kpcm stat", and what they mean together. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loop.h"
#include "stat.h"

static const char usage[] =
	"Usage: kpcm [stat] [OPTION...] [-- COMMAND...]\n"
	"       kpcm list | doctor | top | serve [--help]\n"
	"Shows processor counters. With no option, the machine once a second.\n"
	"\n"
	"  -m, --metrics LIST   metrics or families of them; see 'kpcm list'\n"
	"  -e, --events LIST    events, counted per interval\n"
	"  -g, --group GROUP    a LIKWID group: its name or its file\n"
	"  -I, --interval TIME  100us, 10ms, 1s or seconds; from 50 us to 1 h\n"
	"  -n, --count N        stop after N samples\n"
	"  -C, --cpus LIST      only these CPUs, such as 0,4-7\n"
	"      --per LIST       rows: system, socket, core, cpu, unit\n"
	"      --format FORMAT  table, csv, json or pdh\n"
	"  -o, --output FILE    write there\n"
	"  -p, --pid PID        follow a process\n"
	"      --cgroup PATH    follow a cgroup\n"
	"      -- COMMAND...    follow a command; without -I, one summary\n"
	"      --regions        report the code regions of the command\n"
	"      --via SOURCE     auto, ioctl, netlink or perf\n"
	"      --engine ENGINE  auto, shared or direct\n"
	"      --event-folder DIR  more event names, from vendors' JSON\n"
	"  -h, --help           show this\n"
	"  -V, --version        show the release\n";

static const struct option stat_longs[] = {
	{ "count", required_argument, NULL, 'n' },
	{ "cpus", required_argument, NULL, 'C' },
	{ "per", required_argument, NULL, PER },
	{ "format", required_argument, NULL, FORMAT },
	{ "output", required_argument, NULL, 'o' },
	{ "pid", required_argument, NULL, 'p' },
	{ "cgroup", required_argument, NULL, CGROUP },
	{ "regions", no_argument, NULL, REGIONS },
	{ "version", no_argument, NULL, 'V' },
	{},
};

static unsigned int parse_rows(char *list)
{
	static const char *const names[] = { "system", "socket", "core",
					     "cpu",    "unit",	 NULL };
	static const enum kpcm_scope scopes[] = {
		KPCM_SCOPE_SYSTEM, KPCM_SCOPE_SOCKET, KPCM_SCOPE_CORE,
		KPCM_SCOPE_CPU,	   KPCM_SCOPE_BOX,
	};
	unsigned int rows = 0;

	for (const char *item; (item = next_item(&list));)
		rows |= KPCM_PER(scopes[parse_choice("--per", item, names)]);
	return rows;
}

static void set_target(struct kpcm_config *config, enum kpcm_target target)
{
	if (config->target != KPCM_TARGET_CPUS)
		die(EXIT_USAGE, "give only one of -p, --cgroup and a command");
	config->target = target;
}

void take_stat_option(struct stat_options *options, int option)
{
	static const char *const engines[] = { "auto", "shared", "direct",
					       NULL };
	struct kpcm_config *config = &options->config;

	switch (option) {
	case 'm':
	case 'e':
	case 'g':
		options->lists[options->nr_lists++] =
			(struct column_list){ option, optarg };
		break;
	case 'I':
		config->period_ns = parse_period("-I", optarg);
		break;
	case 'n':
		options->count = parse_count("-n", optarg, INT64_MAX);
		break;
	case 'C':
		config->cpus = optarg;
		break;
	case PER:
		config->rows |= parse_rows(optarg);
		break;
	case FORMAT:
		options->format = parse_format(optarg);
		break;
	case 'o':
		options->output = optarg;
		break;
	case 'p':
		set_target(config, KPCM_TARGET_PROCESS);
		config->pid = (pid_t)parse_count("-p", optarg, INT_MAX);
		break;
	case CGROUP:
		set_target(config, KPCM_TARGET_CGROUP);
		config->cgroup = optarg;
		break;
	case REGIONS:
		options->regions = true;
		break;
	case VIA:
		options->source = parse_source(optarg);
		break;
	case ENGINE:
		config->engine = parse_choice("--engine", optarg, engines);
		break;
	case EVENT_FOLDER:
		options->event_folder = optarg;
		break;
	case 'V':
		printf("kpcm %s\n", kpcm_version());
		exit(EXIT_SUCCESS);
	default:
		fputs(usage, stdout);
		exit(EXIT_SUCCESS);
	}
}

static void settle_target(struct stat_options *options)
{
	struct kpcm_config *config = &options->config;
	bool narrow = config->rows &
		      (KPCM_PER(KPCM_SCOPE_CORE) | KPCM_PER(KPCM_SCOPE_CPU));

	if (config->target != KPCM_TARGET_CPUS && narrow)
		die(EXIT_USAGE,
		    "a process or a cgroup has one row, not one per core or CPU");
	if (options->command)
		set_target(config, KPCM_TARGET_COMMAND);
	if (config->target != KPCM_TARGET_CPUS &&
	    options->source == KPCM_SOURCE_NETLINK)
		die(EXIT_USAGE,
		    "netlink cannot follow a process: leave out --via");
	/* To name CPUs is to count them while the command runs, as in perf. */
	if (options->command && (narrow || config->cpus))
		config->target = KPCM_TARGET_CPUS;
}

static void settle_timing(struct stat_options *options)
{
	struct kpcm_config *config = &options->config;

	if (options->command && options->count && !config->period_ns)
		die(EXIT_USAGE, "with a command, -n needs -I");
	if (options->command)
		config->batch_ns = config->period_ns;
	else if (!config->period_ns)
		config->period_ns = NS_PER_S;
	if (!options->command)
		fit_batch(config, options->count);
}

static void settle_rows(struct stat_options *options)
{
	struct kpcm_config *config = &options->config;

	if (options->format != &table_format)
		return;
	if (!config->rows && !options->command &&
	    config->target == KPCM_TARGET_CPUS)
		config->rows = KPCM_PER(KPCM_SCOPE_SOCKET);
	config->rows |= KPCM_PER(KPCM_SCOPE_SYSTEM);
}

int next_counting_option(int argc, char **argv, const char *shorts,
			 const struct option *own)
{
	struct option longs[24] = {
		{ "metrics", required_argument, NULL, 'm' },
		{ "events", required_argument, NULL, 'e' },
		{ "group", required_argument, NULL, 'g' },
		{ "interval", required_argument, NULL, 'I' },
		{ "via", required_argument, NULL, VIA },
		{ "engine", required_argument, NULL, ENGINE },
		{ "event-folder", required_argument, NULL, EVENT_FOLDER },
		{ "help", no_argument, NULL, 'h' },
	};

	for (size_t i = 0; own->name && i < ARRAY_SIZE(longs) - 1; i++)
		if (!longs[i].name)
			longs[i] = *own++;
	return next_option(argc, argv, shorts, longs);
}

void parse_stat_options(int argc, char **argv, struct stat_options *options)
{
	int option;

	*options = (struct stat_options){
		.format = &table_format,
		.lists = must(calloc(argc, sizeof(*options->lists))),
	};
	while ((option = next_counting_option(
			argc, argv, "+:m:e:g:I:n:C:o:p:hV", stat_longs)) != -1)
		take_stat_option(options, option);
	if (!strcmp(argv[optind - 1], "--")) {
		if (optind == argc)
			die(EXIT_USAGE, "a command must follow --");
		options->command = &argv[optind];
	} else if (optind < argc) {
		die(EXIT_USAGE,
		    "unknown subcommand '%s'; to measure a program, put -- before it",
		    argv[optind]);
	}
	if (options->regions && options->format == &pdh_format)
		die(EXIT_USAGE, "--regions has no format pdh");
	settle_target(options);
	settle_timing(options);
	settle_rows(options);
}
