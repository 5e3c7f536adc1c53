// SPDX-License-Identifier: LGPL-2.1-or-later
/* Cuts the text of a group into its events and metrics. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "group.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum section {
	PREAMBLE, /* such as a web page's title */
	SHORT,
	REQUIRE_NOHT,
	EVENTSET,
	METRICS,
	LONG,
	LUA,
	NR_SECTIONS,
};

static const char *const keywords[NR_SECTIONS] = {
	[SHORT] = "SHORT",	 [REQUIRE_NOHT] = "REQUIRE_NOHT",
	[EVENTSET] = "EVENTSET", [METRICS] = "METRICS",
	[LONG] = "LONG",	 [LUA] = "LUA",
};

struct reader {
	struct kpcm_group *group;
	enum section section;
	unsigned int seen; /* bit n for each section so far */
	unsigned int line;
	char *help_end;
};

/* Leaves single spaces between the words, and none around them. */
static void squeeze(char *line)
{
	char *to = line;

	for (const char *from = line; *from; from++) {
		bool wide = !strncmp(from, NO_BREAK_SPACE, 2);

		/* A copy from a terminal may have its colours. */
		if (!strncmp(from, "\033[", 2) &&
		    from[2 + strspn(from + 2, "0123456789;")] == 'm') {
			from = strchr(from, 'm');
			continue;
		}
		from += wide;
		if (!wide && (unsigned char)*from > ' ')
			*to++ = *from;
		else if (to > line && to[-1] != ' ')
			*to++ = ' ';
	}
	*(to - (to > line && to[-1] == ' ')) = '\0';
}

/* "Short vector ratio PMC0/PMC1" is a metric, and prose is prose. */
static enum section find_keyword(const struct reader *reader, const char *line)
{
	size_t length = strcspn(line, " ");

	for (enum section section = SHORT; section < NR_SECTIONS; section++) {
		if (strlen(keywords[section]) != length ||
		    strncasecmp(line, keywords[section], length) != 0)
			continue;
		if (reader->section == LONG && (reader->seen >> section & 1))
			break;
		if (!line[length] || reader->section < EVENTSET)
			return section;
		if (section == SHORT && !(reader->seen >> SHORT & 1) &&
		    !strncmp(line, keywords[SHORT], length))
			return section;
	}
	return PREAMBLE;
}

static int add_event(struct kpcm_group *group, const char *counter,
		     const char *name, unsigned int line)
{
	struct kp_group_event *event;

	if (group->nr_events == KPCM_MAX_EVENTS)
		return kp_fail(E2BIG, "that is past the limit of %d events",
			       KPCM_MAX_EVENTS);
	event = KP_APPEND(group->events, group->nr_events);
	if (!event)
		return kp_no_memory();
	*event = (struct kp_group_event){ counter, name, line, .box = -1 };
	return 0;
}

static int read_event(struct reader *reader, char *line)
{
	const char *counter = kp_word(&line), *name = kp_word(&line);

	if (!name)
		return kp_fail(EINVAL,
			       "'%.64s' needs a counter and then an event",
			       counter);
	return add_event(reader->group, counter, name, reader->line);
}

/* The last word, and any before it that an operator or a bracket ties to it. */
static char *find_formula(char *line)
{
	char *at = line + strlen(line);
	long open = 0;

	for (; at > line; at--) {
		open += (*at == ')') - (*at == '(');
		if (*at == ' ' && open <= 0 && !strchr("+-*/^,", at[-1]) &&
		    !strchr("*/^", at[1]) &&
		    !(strchr("+-", at[1]) && at[2] == ' '))
			return at;
	}
	return strrchr(line, ' ');
}

static int read_metric(struct reader *reader, char *line)
{
	struct kpcm_group *group = reader->group;
	char *space = find_formula(line);
	struct kp_group_metric *metric;

	if (!space)
		return kp_fail(EINVAL,
			       "'%.64s' needs a name and then a formula", line);
	*space = '\0';
	metric = KP_APPEND(group->metrics, group->nr_metrics);
	if (!metric)
		return kp_no_memory();
	*metric = (struct kp_group_metric){ line, space + 1,
					    .line = reader->line };
	return 0;
}

static int read_line(struct reader *reader, char *line)
{
	char *help_end = reader->help_end;
	enum section section;
	bool rule;

	if (*line == '#')
		return 0;
	if (reader->section == LONG)
		help_end = stpcpy(stpcpy(help_end, line), "\n");
	squeeze(line);
	section = find_keyword(reader, line);
	/* A web page has these between its lines. */
	rule = !strcmp(line, "|");
	if (!section && !rule)
		reader->help_end = help_end;
	if (section == SHORT)
		reader->group->info.summary =
			strchrnul(line, ' ') + !!strchr(line, ' ');
	if (section) {
		reader->section = section;
		reader->seen |= 1U << section;
		return 0;
	}
	if (!*line || *line == '#' || rule)
		return 0;
	if (reader->section == EVENTSET)
		return read_event(reader, line);
	return reader->section == METRICS ? read_metric(reader, line) : 0;
}

/* Lines end with LF, CR LF or CR. */
static char *next_line(char **rest)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");

	*rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
	*end = '\0';
	return line;
}

int kp_group_parse(struct kpcm_group *group, size_t size)
{
	struct reader reader = { .group = group };
	char *rest = group->text;

	if (strlen(rest) != size)
		return kp_fail(EINVAL,
			       "%s has zero bytes: save it as UTF-8 text",
			       group->info.path);
	group->help = malloc(size + 2);
	if (!group->help)
		return kp_no_memory();
	reader.help_end = group->help;
	if (!strncmp(rest, BYTE_ORDER_MARK, 3))
		rest += 3;
	while (*rest) {
		int err;

		reader.line++;
		err = read_line(&reader, next_line(&rest));
		if (err)
			return kp_group_blame(group, reader.line, err);
	}
	while (reader.help_end > group->help &&
	       isspace((unsigned char)reader.help_end[-1]))
		reader.help_end--;
	*reader.help_end = '\0';
	group->info.help = group->help;
	group->portable = !(reader.seen >> EVENTSET & 1);
	if (group->portable ? group->nr_metrics : group->nr_events)
		return 0;
	return kp_fail(EINVAL, "%s is not a group: it has no events",
		       group->info.path);
}

/* LIKWID counts these beside any list. */
static int add_fixed_events(struct kpcm_group *group)
{
	int err = 0;

	for (const struct kp_fixed_event *fixed = kp_fixed_events;
	     !err && !strncmp(fixed->counter, "FIXC", 4); fixed++)
		if (!kp_group_variable(group, fixed->counter))
			err = add_event(group, fixed->counter, fixed->name, 0);
	return err;
}

int kp_group_parse_list(struct kpcm_group *group)
{
	char *rest = group->text;
	int err = 0;

	while (!err && rest) {
		char *counter = strsep(&rest, ",");
		const char *name;

		squeeze(counter);
		name = strsep(&counter, ":");
		if (!*name || !counter || !*counter)
			return kp_fail(
				EINVAL,
				"bad event '%.64s': write EVENT:COUNTER[:OPTION],...",
				name);
		err = add_event(group, counter, name, 0);
	}
	if (!err && kpcm_has_tag(group->machine, "intel"))
		err = add_fixed_events(group);
	return err;
}
