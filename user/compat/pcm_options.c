// SPDX-License-Identifier: LGPL-2.1-or-later
/* The command line of Intel PCM's sampling tools. */
#include <inttypes.h>
#include <limits.h>

#include "pcm_run.h"
#include "pcm_syntax.h"

void pcm_help(const char *usage)
{
	fputs(usage, stdout);
	exit(EXIT_SUCCESS);
}

void pcm_version(void)
{
	printf("version: (kpcm %s)\n", kpcm_version());
	exit(EXIT_SUCCESS);
}

uint64_t pcm_number(const char *what, const char *text, uint64_t limit)
{
	uint64_t number;

	if (!pcm_read_number(text, &number) || number > limit)
		die(EXIT_FAILURE,
		    "%s takes a number from 0 to %" PRIu64 ", not '%.64s'",
		    what, limit, text);
	return number;
}

size_t pcm_choice(const char *option, const char *text,
		  const char *const *choices)
{
	for (size_t i = 0; choices[i]; i++)
		if (!strcasecmp(text, choices[i]))
			return i;
	die(EXIT_FAILURE, "%s does not take '%.64s'; see --help", option, text);
}

bool pcm_next_option(struct pcm_run *run)
{
	if (!*++run->argv)
		return false;
	if (strcmp(*run->argv, "--") != 0)
		return true;
	run->command = run->argv + 1;
	if (!*run->command)
		die(EXIT_FAILURE, "a command must follow --");
	return false;
}

/* What follows the name in the option, if that is one of @names; else NULL. */
static char *after_name(const struct pcm_run *run, const char *names)
{
	char *option = *run->argv;
	size_t length;

	if (*option != '-' && *option != '/')
		return NULL;
	option += strncmp(option, "--", 2) ? 1 : 2;
	length = strcspn(option, "=");
	for (; *names; names += strspn(names, " ")) {
		size_t size = strcspn(names, " ");

		if (size == length && !strncmp(names, option, length))
			return option + length;
		names += size;
	}
	return NULL;
}

bool pcm_flag(const struct pcm_run *run, const char *names)
{
	const char *rest = after_name(run, names);

	return rest && !*rest;
}

bool pcm_take(struct pcm_run *run, const char *names, char **value)
{
	char *rest = after_name(run, names);

	if (!rest)
		return false;
	if (!*rest && (!run->argv[1] || !strcmp(run->argv[1], "--")))
		die(EXIT_FAILURE, "%s needs a value", *run->argv);
	*value = *rest ? rest + 1 : *++run->argv;
	return true;
}

static void take_delay(struct pcm_run *run)
{
	const char *text = *run->argv;
	char *end;
	double ns = strtod(text, &end) * 1e9;

	if (end == text || *end)
		die(EXIT_FAILURE, "unknown option %s; see --help", text);
	if (ns != 0 &&
	    !(ns + 0.5 >= KPCM_MIN_PERIOD_NS && ns <= KPCM_MAX_PERIOD_NS))
		die(EXIT_FAILURE,
		    "the delay must be from 0.00005 to 3600 seconds, not %s",
		    text);
	run->config.period_ns = (uint64_t)(ns + 0.5);
}

static __attribute__((noreturn)) void show_help(const struct pcm_run *run)
{
	fputs(run->usage, stdout);
	if (run->takes & PCM_CSV)
		puts("  -csv[=FILE]        write CSV, to FILE if given");
	if (run->takes & PCM_PID)
		puts("  -pid PID           count core events for that process only");
	pcm_help(
		"  DELAY              seconds between samples, from 0.00005 to 3600\n"
		"  -i=N               stop after N samples\n"
		"  -- COMMAND...      sample while it runs; with no DELAY, once over all of it\n"
		"  -silent            print no notes on stderr\n"
		"  -h, --help         show this\n"
		"  --version          show the release\n");
}

void pcm_common_option(struct pcm_run *run)
{
	char *value;

	if (pcm_flag(run, "h help"))
		show_help(run);
	if (pcm_flag(run, "version"))
		pcm_version();
	/* These work around limits that kpcm does not have. */
	if (pcm_flag(run, "r reset f force-rtm-abort-mode"))
		return;
	if (pcm_flag(run, "silent")) {
		run->silent = true;
		return;
	}
	value = run->takes & PCM_CSV ? after_name(run, "csv") : NULL;
	if (value) {
		run->csv = true;
		run->output = *value ? value + 1 : run->output;
		return;
	}
	if ((run->takes & PCM_PID) && pcm_take(run, "pid", &value)) {
		run->config.target = KPCM_TARGET_PROCESS;
		run->config.pid = (pid_t)pcm_number("-pid", value, INT_MAX);
		return;
	}
	if (pcm_take(run, "i", &value))
		run->loop.count = pcm_number("-i", value, INT64_MAX);
	else
		take_delay(run);
}
