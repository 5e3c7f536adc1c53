// SPDX-License-Identifier: GPL-2.0
/* Reads events/ (docs/rig.md has the syntax), and finds events in it. */
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include "model.h"

#define THRESHOLD BITS(31, 24)

static GHashTable *kinds;

static guint code_hash(const void *key)
{
	const struct event *event = key;

	return (event->code + event->filter * 31) % 4294967291u;
}

static gboolean code_equal(const void *a, const void *b)
{
	const struct event *x = a, *y = b;

	return x->code == y->code && x->filter == y->filter;
}

static struct event *listed(struct kind *kind, uint64_t code, uint64_t filter)
{
	struct event key = { .code = code, .filter = filter };

	return g_hash_table_lookup(kind->by_code, &key);
}

static void add_name(struct kind *kind, const char *name, struct event *event)
{
	char *copy = g_strdup(name);

	g_ptr_array_add(kind->names, copy);
	g_hash_table_insert(kind->by_name, copy, event);
}

/* Multiples of an irrational number keep neighbours' rates far apart. */
static struct event *event_new(struct kind *kind, const char *name)
{
	struct event *event = g_new0(struct event, 1);
	int n = kind->names->len;

	event->name = g_strdup(name);
	event->rate = 1e6 * pow(20, fmod(n * G_SQRT2, 1));
	event->spread = 0.35 + 0.25 * fmod(n * G_PI, 1);
	event->counters = ~0u;
	return event;
}

static struct event *with_code(struct kind *kind, const char *name,
			       uint64_t code, uint64_t filter)
{
	struct event *event = listed(kind, code, filter);

	if (!event) {
		event = event_new(kind, name);
		event->code = code;
		event->filter = filter;
		g_hash_table_add(kind->by_code, event);
	}
	return event;
}

static void add_term(GArray **terms, struct term term)
{
	if (!*terms)
		*terms = g_array_new(false, false, sizeof(term));
	g_array_append_val(*terms, term);
}

/* With several bits of the field set, a code counts what each bit does. */
static GArray *split(struct kind *kind, uint64_t code, uint64_t field,
		     bool need_all)
{
	GArray *terms = NULL;
	struct event *part;

	if (__builtin_popcountll(code & field) < 2 || code & THRESHOLD)
		return NULL;
	for (uint64_t bits = code & field; bits; bits &= bits - 1) {
		part = event_coded(kind, (code & ~field) | (bits & -bits), 0);
		if (part) {
			add_term(&terms, (struct term){ 1, part });
		} else if (need_all) {
			g_clear_pointer(&terms, g_array_unref);
			break;
		}
	}
	return terms;
}

static GArray *parts(struct kind *kind, uint64_t code)
{
	return split(kind, code, kind->added_ports, false) ?:
		       split(kind, code, kind->added_umask, true);
}

static struct event *resolve(struct kind *kind, struct event *event)
{
	if (event && !event->resolved) {
		event->resolved = true;
		if (!event->filter)
			event->terms = parts(kind, event->code);
	}
	return event;
}

struct event *event_coded(struct kind *kind, uint64_t code, uint64_t filter)
{
	struct event *event = listed(kind, code, filter);
	GArray *terms;

	if (event || filter)
		return resolve(kind, event);
	terms = parts(kind, code);
	if (!terms)
		return NULL;
	event = with_code(kind, "a sum", code, 0);
	event->terms = terms;
	event->resolved = true;
	event->counters = g_array_index(terms, struct term, 0).event->counters;
	return event;
}

struct event *event_named(struct kind *kind, const char *name)
{
	return resolve(kind, g_hash_table_lookup(kind->by_name, name));
}

struct event *event_behind(struct event *alias)
{
	struct term *term = alias->terms ? (void *)alias->terms->data : NULL;

	if (term && alias->terms->len == 1 && term->factor == 1 &&
	    !term->sibling)
		return event_behind(term->event);
	return alias;
}

struct kind *kind_find(const char *name)
{
	struct kind *kind = g_hash_table_lookup(kinds, name);

	if (!kind) {
		kind = g_new0(struct kind, 1);
		kind->names = g_ptr_array_new();
		kind->by_name = g_hash_table_new(g_str_hash, g_str_equal);
		kind->by_code = g_hash_table_new(code_hash, code_equal);
		g_hash_table_insert(kinds, g_strdup(name), kind);
	}
	return kind;
}

static char **read_lines(const char *folder_variable, const char *file)
{
	g_autofree char *path =
		g_build_filename(g_getenv(folder_variable), file, NULL);
	g_autofree char *text = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		fatal("cannot read %s", path);
	return g_strsplit(text, "\n", 0);
}

static void load_vendor(struct kind *kind, const char *file)
{
	g_auto(GStrv) lines = read_lines("KPCM_RIG_VENDOR_EVENTS", file);
	uint64_t code, filter;
	struct event *event;
	uint32_t counters;
	char name[200];

	for (char **line = lines; **line; line++) {
		if (sscanf(*line, "%199s %" SCNx64 " %" SCNx64 " %" SCNx32,
			   name, &code, &filter, &counters) != 4)
			fatal("%s: bad line: %s", file, *line);
		event = with_code(kind, name, code, filter);
		event->counters = counters;
		add_name(kind, name, event);
	}
}

/* The left side of a definition: a name, CODE or CODE/FILTER. */
static struct event *subject(struct kind *kind, const char *word)
{
	struct event *event = g_hash_table_lookup(kind->by_name, word);
	uint64_t code, filter = 0;

	if (sscanf(word, "0x%" SCNx64 "/%" SCNx64, &code, &filter) > 0) {
		event = with_code(kind, word, code, filter);
	} else if (!event) {
		event = event_new(kind, word);
		add_name(kind, word, event);
	}
	event->resolved = true;
	event->terms = NULL;
	return event;
}

/* [FACTOR*][UNIT/]NAME, with a code allowed for the name */
static struct term parse_term(struct kind *kind, const char *word)
{
	const char *star = strchr(word, '*'), *slash = strchr(word, '/');
	const char *name = star ? star + 1 : word;
	struct term term = { star ? g_ascii_strtod(word, NULL) : 1 };
	char other[20];

	if (slash && sscanf(name, "%19[a-z]", other) == 1) {
		term.sibling = g_strndup(name, slash - name);
		kind = kind_find(other);
		name = slash + 1;
	}
	term.event =
		g_str_has_prefix(name, "0x") ?
			event_coded(kind, g_ascii_strtoull(name, NULL, 0), 0) :
			event_named(kind, name);
	if (!term.event)
		fatal("no event %s", word);
	return term;
}

static void define_sum(struct kind *kind, char **words)
{
	struct event *event = subject(kind, words[0]);
	struct term term;

	for (words++; words[0]; words += 2) {
		if (!words[1] || !strchr("=+-", *words[0]))
			fatal("%s: bad sum", event->name);
		term = parse_term(kind, words[1]);
		if (event_behind(term.event) == event)
			fatal("%s is part of itself", event->name);
		if (*words[0] == '-')
			term.factor = -term.factor;
		add_term(&event->terms, term);
	}
}

static void define_rate(struct kind *kind, const char *name, char **words,
			bool level)
{
	struct event *event = subject(kind, name);

	event->level = level;
	event->rate = strcmp(words[0], "tsc") ? g_ascii_strtod(words[0], NULL) :
						machine->tsc_mhz * 1e6;
	if (words[1])
		event->spread = g_ascii_strtod(words[1], NULL);
}

static void define_rates(struct kind *kind, char **words)
{
	for (guint i = 0; i < kind->names->len; i++)
		if (!fnmatch(words[0], kind->names->pdata[i], 0))
			define_rate(kind, kind->names->pdata[i], words + 1,
				    false);
}

static void load_file(struct kind *kind, const char *file);
static struct kind *load_line(struct kind *kind, char **words);

static void load_each(struct kind *kind, int count, char **words)
{
	g_autofree char *pattern = g_strjoinv(" ", words);

	for (int n = 0; n < count; n++) {
		g_autoptr(GString) line = g_string_new(pattern);
		g_auto(GStrv) copy = NULL;
		g_autofree char *number = g_strdup_printf("%d", n);

		g_string_replace(line, "%", number, 0);
		copy = g_strsplit(line->str, " ", 0);
		load_line(kind, copy);
	}
}

static struct kind *load_line(struct kind *kind, char **words)
{
	if (!strcmp(words[0], "unit"))
		return kind_find(words[1]);
	if (!strcmp(words[0], "include"))
		load_file(kind, words[1]);
	else if (!strcmp(words[0], "each"))
		load_each(kind, atoi(words[1]), words + 2);
	else if (!strcmp(words[0], "vendor"))
		load_vendor(kind, words[1]);
	else if (!strcmp(words[0], "umask"))
		kind->added_umask = g_ascii_strtoull(words[1], NULL, 0);
	else if (!strcmp(words[0], "ports"))
		kind->added_ports = g_ascii_strtoull(words[1], NULL, 0);
	else if (!strcmp(words[0], "anywhere"))
		parse_term(kind, words[1]).event->counters = ~0u;
	else if (!strcmp(words[0], "level"))
		define_rate(kind, words[1], words + 2, true);
	else if (!strcmp(words[1], "="))
		define_sum(kind, words);
	else if (strchr(words[0], '*'))
		define_rates(kind, words);
	else
		define_rate(kind, words[0], words + 1, false);
	return kind;
}

static void load_file(struct kind *kind, const char *file)
{
	g_auto(GStrv) lines = read_lines("KPCM_RIG_EVENTS", file);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) words = NULL;

		/* This also drops comments, and fails on an empty line. */
		if (!g_shell_parse_argv(*line, NULL, &words, NULL))
			continue;
		if (!words[1])
			fatal("%s: bad line: %s", file, *line);
		kind = load_line(kind, words);
	}
}

void events_load(const char *file)
{
	kinds = g_hash_table_new(g_str_hash, g_str_equal);
	load_file(NULL, file);
}
