// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-raw's events, from options and from event-list files. */
#include "pcm_raw.h"

#define MAX_FILE_SIZE (1 << 20)

static struct raw_event *append(struct raw *raw,
				const struct pcm_event_text *text)
{
	struct raw_event *event;

	if (raw->nr_events == KPCM_MAX_EVENTS)
		die(EXIT_FAILURE, "that is past the limit of %d events",
		    KPCM_MAX_EVENTS);
	raw->events = raw->events ?:
				    must(calloc(KPCM_MAX_EVENTS, sizeof(*event)));
	event = &raw->events[raw->nr_events];
	event->text = *text;
	event->group = raw->group;
	event->order = raw->nr_events++;
	return event;
}

static struct raw_event *
add_fixed(struct raw *raw, const struct pcm_event_text *text, const char *name)
{
	struct raw_event *event = append(raw, text);

	snprintf(event->text.name, sizeof(event->text.name), "%s", name);
	return event;
}

/* The register holds each share as a byte. */
static void add_metrics(struct raw *raw, const struct pcm_event_text *text)
{
	static const char *const shares[][2] = {
		{ "PERF_METRICS.FRONTEND_BOUND", "frontend_pct" },
		{ "PERF_METRICS.BAD_SPECULATION", "bad_speculation_pct" },
		{ "PERF_METRICS.BACKEND_BOUND", "backend_pct" },
		{ "PERF_METRICS.RETIRING", "retiring_pct" },
		{ "PERF_METRICS.HEAVY_OPERATIONS", "heavy_ops_pct" },
		{ "PERF_METRICS.BRANCH_MISPREDICTS", "mispredict_pct" },
		{ "PERF_METRICS.FETCH_LATENCY", "fetch_latency_pct" },
		{ "PERF_METRICS.MEMORY_BOUND", "memory_bound_pct" },
	};

	for (int i = 0; i < (pcm_is(&raw->run, "golden") ? 8 : 4); i++) {
		struct raw_event *event = add_fixed(raw, text, shares[i][0]);

		snprintf(event->text.counted, PCM_TEXT_SIZE, "2.55 * %s",
			 shares[i][1]);
		event->formula = true;
	}
}

/* Each counter has four bits of the control; the low two are its modes. */
static void add_core_fixed(struct raw *raw, const struct pcm_event_text *text)
{
	static const char *const counters[][2] = {
		{ "InstructionsRetired", "instructions" },
		{ "Cycles", "cycles" },
		{ "RefCycles", "ref-cycles" },
		{ "TopDownSlots", "topdown.slots" },
	};
	static const char *const modes[] = { NULL, "k", "u", "" };

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		const char *mode = modes[text->configs[0] >> 4 * i & 3];

		if (mode)
			snprintf(add_fixed(raw, text, counters[i][0])
					 ->text.counted,
				 PCM_TEXT_SIZE, "%s/%s/%s", text->pmu->unit,
				 counters[i][1], mode);
	}
	if (text->configs[2] & 1)
		add_metrics(raw, text);
}

static void name_by_position(const struct raw *raw, struct raw_event *event)
{
	unsigned int position = 0;

	for (const struct raw_event *e = raw->events; e < event; e++)
		position += e->group == event->group && !e->text.fixed &&
			    e->text.pmu == event->text.pmu;
	snprintf(event->text.name, sizeof(event->text.name), "%sEvent%u",
		 event->text.pmu->prefix, position);
}

void raw_add(struct raw *raw, const char *text, const char *where)
{
	struct pcm_event_text parsed;
	struct raw_event *event;

	if (!pcm_parse_raw(raw->run.machine, text, &parsed))
		die(EXIT_FAILURE, "%s: bad event '%.200s': %s", where, text,
		    parsed.error);
	if (parsed.pmu->reach == PCM_COUNTER && !*parsed.counted) {
		add_core_fixed(raw, &parsed);
		return;
	}
	event = append(raw, &parsed);
	if (!*parsed.name)
		name_by_position(raw, event);
}

static char *read_file(const char *path)
{
	char *text = must(malloc(MAX_FILE_SIZE + 1));
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;

	if (!file || ferror(file))
		die(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
	fclose(file);
	if (size > MAX_FILE_SIZE)
		die(EXIT_FAILURE, "%s is past the limit of 1 MiB", path);
	if (memchr(text, '\0', size))
		die(EXIT_FAILURE, "%s is not plain text: save it as UTF-8",
		    path);
	text[size] = '\0';
	return text;
}

static void add_line(struct raw *raw, char *line, const char *where)
{
	bool ends_group = false;
	char *end = line + strlen(line);

	line += strspn(line, " \t");
	if (*line == '#')
		return;
	for (; end > line && strchr(" \t,;", end[-1]); end--)
		ends_group |= end[-1] == ';';
	*end = '\0';
	if (end > line)
		raw_add(raw, line, where);
	if (ends_group && raw->nr_events)
		raw->group = raw->events[raw->nr_events - 1].group + 1;
}

void raw_add_file(struct raw *raw, const char *path)
{
	char *text = read_file(path), *line = text;

	if (!strncmp(line, "\xef\xbb\xbf", 3))
		line += 3;
	for (unsigned int number = 1; *line; number++) {
		char *end = line + strcspn(line, "\r\n");
		char *next = end + (strncmp(end, "\r\n", 2) ? *end != 0 : 2);
		char where[256];

		*end = '\0';
		snprintf(where, sizeof(where), "%.200s, line %u", path, number);
		add_line(raw, line, where);
		line = next;
	}
	free(text);
}
