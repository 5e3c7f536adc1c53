// SPDX-License-Identifier: LGPL-2.1-or-later
/* Messages, option values and other small things that subcommands share. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

__attribute__((format(printf, 1, 0))) static void tell(const char *format,
						       va_list args)
{
	char text[4096];

	vsnprintf(text, sizeof(text), format, args);
	for (char *at = text; *at; at++)
		if (iscntrl((unsigned char)*at))
			*at = '?';
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	tell(format, args);
	va_end(args);
}

void die(int status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	tell(format, args);
	va_end(args);
	exit(status);
}

int check(int result)
{
	bool usage = result == -EINVAL || result == -ENOENT ||
		     result == -ERANGE || result == -E2BIG ||
		     result == -ESRCH || result == -EFBIG;

	if (result < 0)
		die(usage ? EXIT_USAGE : EXIT_FAILURE, "%s", kpcm_error());
	return result;
}

void *must(void *allocation)
{
	if (!allocation)
		die(EXIT_FAILURE, "out of memory");
	return allocation;
}

int next_option(int argc, char **argv, const char *shorts,
		const struct option *longs)
{
	int option = getopt_long(argc, argv, shorts, longs, NULL);

	if (option == ':')
		die(EXIT_USAGE, "%s needs a value", argv[optind - 1]);
	if (option == '?' && optopt > ' ' && optopt < 127)
		die(EXIT_USAGE, "unknown option -%c; see --help", optopt);
	if (option == '?')
		die(EXIT_USAGE, "unknown option %s; see --help",
		    argv[optind - 1]);
	return option;
}

size_t parse_choice(const char *option, const char *text,
		    const char *const *choices)
{
	char known[256];
	int length = 0;

	for (size_t i = 0; choices[i]; i++) {
		if (!strcasecmp(text, choices[i]))
			return i;
		length += snprintf(known + length, sizeof(known) - length,
				   "%s%s", i ? ", " : "", choices[i]);
	}
	die(EXIT_USAGE, "%s takes one of %s; not '%s'", option,
	    length ? known : "", text);
}

uint64_t parse_count(const char *option, const char *text, uint64_t limit)
{
	uint64_t count;
	char *end;

	errno = 0;
	count = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || !count ||
	    count > limit)
		die(EXIT_USAGE,
		    "%s takes a whole number from 1 to %" PRIu64 ", not '%s'",
		    option, limit, text);
	return count;
}

static double parse_ns(const char *option, const char *text)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "", 1e9 },  { "us", 1e3 }, { "ms", 1e6 },
		      { "s", 1e9 }, { "m", 60e9 }, { "h", 3600e9 } };
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; unit != text && i < ARRAY_SIZE(units); i++)
		if (!strcasecmp(unit, units[i].name))
			return number * units[i].ns + 0.5;
	die(EXIT_USAGE,
	    "%s takes a period such as 100us, 10ms, 1s or 0.5, not '%s'",
	    option, text);
}

uint64_t parse_period(const char *option, const char *text)
{
	double ns = parse_ns(option, text);

	if (ns >= KPCM_MIN_PERIOD_NS && ns < KPCM_MAX_PERIOD_NS + 1)
		return (uint64_t)ns;
	die(EXIT_USAGE, "%s %s: the period must be from 50 us to 1 h", option,
	    text);
}

uint64_t parse_span(const char *option, const char *text)
{
	double ns = parse_ns(option, text);

	if (ns >= 1000 && ns <= 1e18)
		return (uint64_t)ns;
	die(EXIT_USAGE, "%s %s: the time must be from 1 us to 10^9 s", option,
	    text);
}

enum kpcm_source parse_source(const char *text)
{
	static const char *const names[] = {
		[KPCM_SOURCE_AUTO] = "auto",
		[KPCM_SOURCE_IOCTL] = "ioctl",
		[KPCM_SOURCE_NETLINK] = "netlink",
		[KPCM_SOURCE_PERF] = "perf",
		NULL,
	};

	return parse_choice("--via", text, names);
}

char *next_item(char **list)
{
	char *item = *list, *end = item;
	bool inside = false;

	if (!item)
		return NULL;
	for (; *end && (inside || *end != ','); end++)
		inside ^= *end == '/';
	*list = *end ? end + 1 : NULL;
	while (end > item && isspace((unsigned char)end[-1]))
		end--;
	*end = '\0';
	return item + strspn(item, " \t\r\n");
}

struct kpcm_machine *open_machine(enum kpcm_source source, const char *folder)
{
	struct kpcm_machine *machine;

	if (kpcm_open(source, &machine))
		die(EXIT_FAILURE, "%s", kpcm_error());
	folder = folder ?: getenv("KPCM_EVENT_FOLDER");
	if (folder && *folder)
		check(kpcm_event_folder(machine, folder));
	return machine;
}

struct kpcm_group *load_group(struct kpcm_machine *machine, const char *name)
{
	const struct kpcm_group_info *info;
	struct kpcm_group *group;

	check(kpcm_group_load(machine, name, &group));
	info = kpcm_group_info(group);
	for (size_t i = 0; i < info->nr_warnings; i++)
		note("%s", info->warnings[i]);
	return group;
}

const char *engine_name(enum kpcm_engine engine)
{
	static const char *const names[] = { "auto", "shared", "direct",
					     "free-running" };

	return engine < ARRAY_SIZE(names) ? names[engine] : "unknown";
}

char *find_problem(struct kpcm_machine *machine,
		   const struct kpcm_config *config,
		   int (*add)(struct kpcm_monitor *, const char *),
		   const char *name)
{
	struct kpcm_monitor *monitor;
	const char *problem;
	char *copy;

	check(kpcm_monitor_new(machine, config, &monitor));
	problem = add(monitor, name) < 0 ? kpcm_error() :
					   kpcm_column(monitor, 0)->problem;
	copy = problem ? must(strdup(problem)) : NULL;
	kpcm_monitor_free(monitor);
	return copy;
}

const char *column_remark(const struct kpcm_column *column)
{
	if (column->problem)
		return column->problem;
	if (!column->rows)
		return "no value in these rows; add another scope to --per";
	if (column->traits & KPCM_TRAIT_USER_ONLY)
		return "user mode only; kernel mode needs CAP_PERFMON";
	if (column->traits & KPCM_TRAIT_HOST_ONLY)
		return "host only; this kernel does not count guests";
	return "";
}

/* One line for each remark, with all the columns that it is about. */
void note_remarks(const struct kpcm_monitor *monitor,
		  const char *(*remark)(const struct kpcm_column *))
{
	size_t count = kpcm_nr_columns(monitor);
	bool *told = must(calloc(count + 1, sizeof(*told)));

	for (size_t i = 0; i < count; i++) {
		const struct kpcm_column *column = kpcm_column(monitor, i);
		char *names = NULL;
		size_t size;
		FILE *list;

		if (told[i] || !*remark(column))
			continue;
		list = must(open_memstream(&names, &size));
		for (size_t j = i; j < count; j++) {
			const struct kpcm_column *other =
				kpcm_column(monitor, j);

			if (strcmp(remark(other), remark(column)) != 0)
				continue;
			fprintf(list, "%s%s", j > i ? ", " : "", other->name);
			told[j] = true;
		}
		fclose(list);
		note("%s%.3000s: %s", column->problem ? "cannot measure " : "",
		     names, remark(column));
		free(names);
	}
	free(told);
}

void note_columns(const struct kpcm_monitor *monitor)
{
	note_remarks(monitor, column_remark);
}

void keep_least_covered(struct kpcm_value *least,
			const struct kpcm_value *value)
{
	if (!isnan(value->value) && value->coverage < least->coverage)
		*least = *value;
}

void note_coverage(const char *what, const struct kpcm_value *least)
{
	if (least->coverage < 1)
		note("%s: some values cover only a part of the time (%s, coverage %.2f)",
		     what, kpcm_status_name(least->status),
		     fmin(least->coverage, 0.99));
}
