// SPDX-License-Identifier: LGPL-2.1-or-later
/* The options of likwid-perfctr. */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "likwid.h"

static const char usage[] =
	"Usage: likwid-perfctr -g GROUP [OPTION...] [COMMAND...]\n"
	"Measures LIKWID's groups on a list of CPUs. This is kpcm's version.\n"
	"\n"
	"  -g, --group GROUP  a name, a file or EVENT:COUNTER,...; repeatable\n"
	"  -c LIST            CPUs to measure, such as 0,2-4 or S0:0-3@S1:0-3\n"
	"  -C LIST            also pin the command's threads to them\n"
	"  -s, --skip MASK    new threads to leave unpinned, in hexadecimal\n"
	"  -S TIME            measure for that long, such as 2s or 200ms\n"
	"  -t TIME            a timeline on stderr, with that period\n"
	"  -T TIME            groups take turns of that length\n"
	"  -m, --marker       measure the regions that the command marks\n"
	"  -O                 CSV\n"
	"  -o, --output FILE  write there; CSV unless it ends with .txt\n"
	"      --stats        statistics even for one CPU\n"
	"  -a                 list the groups\n"
	"  -H                 describe the groups given with -g\n"
	"  -e                 list the counters and events\n"
	"  -E TEXT            list the events that have the text in their names\n"
	"  -i, --info         describe the processor\n"
	"  -f, -M N, -V N     accepted, and not needed\n"
	"  -h, --help         show this\n"
	"  -v, --version      show the release\n";

#define STATS 256

static const struct option longs[] = {
	{ "group", required_argument, NULL, 'g' },
	{ "skip", required_argument, NULL, 's' },
	{ "marker", no_argument, NULL, 'm' },
	{ "output", required_argument, NULL, 'o' },
	{ "stats", no_argument, NULL, STATS },
	{ "info", no_argument, NULL, 'i' },
	{ "force", no_argument, NULL, 'f' },
	{ "verbose", required_argument, NULL, 'V' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'v' },
	{},
};

/* The first that is set. It must stay one part of a file's name. */
static void put_variable(FILE *name, const char *const *variables)
{
	const char *value = NULL;

	for (; !value && *variables; variables++)
		value = getenv(*variables);
	for (value = value ?: "X"; *value; value++)
		fputc(*value == '/' ? '_' : *value, name);
}

static char *expand_name(const char *pattern)
{
	static const char *const jobs[] = { "PBS_JOBID",   "SLURM_JOB_ID",
					    "SLURM_JOBID", "LOADL_STEP_ID",
					    "LSB_JOBID",   NULL };
	static const char *const ranks[] = { "PMI_RANK", "OMPI_COMM_WORLD_RANK",
					     "SLURM_PROCID", NULL };
	char host[HOST_NAME_MAX + 1] = "", *text = NULL;
	size_t size;
	FILE *name = must(open_memstream(&text, &size));

	gethostname(host, sizeof(host) - 1);
	for (const char *at = pattern; *at; at++) {
		if (*at != '%' || !at[1] || !strchr("hpjr", at[1]))
			fputc(*at, name);
		else if (*++at == 'h')
			fputs(host, name);
		else if (*at == 'p')
			fprintf(name, "%d", getpid());
		else
			put_variable(name, *at == 'j' ? jobs : ranks);
	}
	fclose(name);
	return must(text);
}

static void take_output(struct likwid_options *options, const char *pattern)
{
	const char *suffix = strrchr(basename(pattern), '.') ?: "";

	if (!strcasecmp(suffix, ".json") || !strcasecmp(suffix, ".xml"))
		die(EXIT_USAGE,
		    "-o writes tables or CSV, not %s; for JSON use 'kpcm stat -g GROUP --format json'",
		    suffix);
	options->csv |= *suffix && strcasecmp(suffix, ".txt") != 0;
	free(options->output);
	options->output = expand_name(pattern);
}

static uint64_t parse_mask(const char *text)
{
	uint64_t mask;
	char *end;

	errno = 0;
	mask = strtoull(text, &end, 16);
	if (!isxdigit((unsigned char)*text) || *end || errno)
		die(EXIT_USAGE,
		    "-s takes a hexadecimal mask of up to 64 bits, not '%s'",
		    text);
	return mask;
}

static void take_option(struct likwid_options *options, int option)
{
	switch (option) {
	case 'g':
		options->groups[options->nr_groups++] = optarg;
		break;
	case 'c':
	case 'C':
		options->cpus = optarg;
		options->pin = option == 'C';
		break;
	case 's':
		options->skip = parse_mask(optarg);
		break;
	case 'S':
		options->duration_ns = parse_span("-S", optarg);
		break;
	case 't':
		options->period_ns = parse_period("-t", optarg);
		break;
	case 'T':
		options->turn_ns = parse_period("-T", optarg);
		break;
	case 'm':
		options->marker = true;
		break;
	case 'O':
		options->csv = true;
		break;
	case 'o':
		take_output(options, optarg);
		break;
	case STATS:
		options->stats = true;
		break;
	case 'a':
	case 'e':
	case 'E':
	case 'H':
	case 'i':
		options->query = option;
		options->search = option == 'E' ? optarg : NULL;
		break;
	case 'v':
		printf("likwid-perfctr -- kpcm %s\n", kpcm_version());
		exit(EXIT_SUCCESS);
	case 'h':
		fputs(usage, stdout);
		exit(EXIT_SUCCESS);
	default:
		break;
	}
}

static void check_modes(const struct likwid_options *options)
{
	if (options->query && options->query != 'H')
		return;
	if (!options->nr_groups)
		die(EXIT_USAGE, "name a group with -g; -a lists them");
	if (options->query)
		return;
	if (!!options->duration_ns + !!options->period_ns + options->marker > 1)
		die(EXIT_USAGE, "give only one of -S, -t and -m");
	if (!options->command && !options->duration_ns && !options->period_ns)
		die(EXIT_USAGE, "give a command, or a time with -S");
}

void likwid_parse_options(int argc, char **argv, struct likwid_options *options)
{
	int option;

	*options = (struct likwid_options){
		.groups = must(calloc(argc, sizeof(*options->groups))),
	};
	while ((option = next_option(argc, argv,
				     "+:g:c:C:s:S:t:T:mOo:aeE:HifM:V:hv",
				     longs)) != -1)
		take_option(options, option);
	if (optind < argc)
		options->command = &argv[optind];
	check_modes(options);
}
