// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads the built-in tables, whose format user/data/processors.txt gives. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"

/* The first entry that fits wins, so the most general file comes last. */
__asm__(".pushsection .rodata\n"
	"kp_table_text:\n"
	".incbin \"user/data/processors.txt\"\n"
	".incbin \"user/data/intel-core.txt\"\n"
	".incbin \"user/data/intel-uncore.txt\"\n"
	".incbin \"user/data/amd.txt\"\n"
	".incbin \"user/data/arm.txt\"\n"
	".incbin \"user/data/common.txt\"\n"
	".incbin \"user/data/pcm.txt\"\n"
	".incbin \"user/data/groups/events.txt\"\n"
	".incbin \"user/data/metrics.txt\"\n"
	".byte 0\n"
	".popsection\n");
/* NOLINTNEXTLINE(readability-redundant-declaration) */
__attribute__((visibility("hidden"))) extern const char kp_table_text[];

struct section {
	const char *family;
	unsigned int cores;
	unsigned int needs;
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static char *skip_blanks(char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

/* Every start splits a thousand lines, and strtok_r() is slow to set up. */
char *kp_word(char **line)
{
	char *word = skip_blanks(*line), *end = word;

	/* One test passes every printable character. */
	while (*end > ' ' || (*end && !is_blank(*end)))
		end++;
	*line = end + (*end != '\0');
	*end = '\0';
	return end > word ? word : NULL;
}

/* A few characters tell names apart well enough, and every line pays for it. */
unsigned int kp_chain(const char *name)
{
	size_t length = strlen(name), hash = length;

	for (size_t third = 1; length && third <= 3; third++)
		hash = 31 * hash +
		       (unsigned char)kp_fold(name[(length - 1) * third / 3]);
	return hash % KP_CHAINS;
}

void kp_table_link(struct kp_table *table)
{
	const struct kp_entry *entry = &table->entries[table->count - 1];
	unsigned int chain = entry->kind == KP_FORMAT ? 0 :
							kp_chain(entry->name);

	if (table->lasts[chain])
		table->entries[table->lasts[chain] - 1].next = table->count;
	else
		table->firsts[chain] = table->count;
	table->lasts[chain] = table->count;
}

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && is_blank(end[-1]))
		*--end = '\0';
	return skip_blanks(text);
}

bool kp_listed(const char *list, const char *item)
{
	size_t length = strlen(item);

	for (const char *at = list; length && (at = strstr(at, item)); at++)
		if ((at == list || at[-1] == ',') &&
		    (!at[length] || at[length] == ','))
			return !strchr(item, ',');
	return false;
}

static bool has_prefixed(const char *tags, const char *prefix, const char *tag)
{
	char text[2 * KPCM_NAME_SIZE];

	if (!strchr(tags, ':') || strlen(tag) >= KPCM_NAME_SIZE)
		return false;
	stpcpy(stpcpy(text, prefix), tag);
	return kp_listed(tags, text);
}

static unsigned int tag_cores(const struct kpcm_machine *machine,
			      const char *tag)
{
	if (!strcmp(tag, "all") || kp_listed(machine->tags, tag))
		return machine->cores;
	if (!strcmp(tag, "smt") &&
	    machine->info.nr_cpus > machine->info.nr_cores)
		return machine->cores;
	if (!strcmp(tag, "vm") && machine->info.hypervisor)
		return machine->cores;
	if (has_prefixed(machine->tags, "core:", tag))
		return 1;
	return has_prefixed(machine->tags, "atom:", tag) ? machine->cores & 2 :
							   0;
}

bool kpcm_has_tag(const struct kpcm_machine *machine, const char *tag)
{
	return tag_cores(machine, tag);
}

static void read_section(const struct kpcm_machine *machine, char *line,
			 struct section *section)
{
	*section = (struct section){};
	for (char *word; (word = kp_word(&line));) {
		unsigned int cores = machine->cores;

		for (char *tag; (tag = strsep(&word, "+"));) {
			if (!strcmp(tag, "cpus"))
				section->needs |= KP_WHOLE_CPUS;
			else if (!strcmp(tag, "cores"))
				section->needs |= KP_WHOLE_CORES;
			else
				cores &= tag_cores(machine, tag);
		}
		section->cores |= cores;
	}
}

static int read_metric(struct kpcm_machine *machine, const char *family,
		       char *line)
{
	struct kpcm_metric *metric =
		KP_APPEND(machine->metrics, machine->nr_metrics);
	const char *fields[5];

	if (!metric)
		return kp_no_memory();
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = line ? trim(strsep(&line, "|")) : "";
	*metric = (struct kpcm_metric){ fields[0], fields[1], fields[2],
					family,	   fields[3], fields[4] };
	return 0;
}

/* An offline machine's id may be a table's name. */
static void choose_processor(struct kpcm_machine *machine,
			     const struct kp_entry *entry)
{
	int length = (int)strcspn(entry->text, ",");

	snprintf(machine->table, sizeof(machine->table), "%.*s", length,
		 entry->text);
	if (!kp_id_matches(machine->id, entry->name) &&
	    strcasecmp(machine->id, machine->table) != 0)
		return;
	machine->tags = entry->text;
	machine->info.processor = entry->description;
	if (machine->info.source == KPCM_SOURCE_NONE &&
	    strstr(machine->tags, "atom:"))
		machine->cores = KP_ALL_CORES;
}

static int read_entry(struct kpcm_machine *machine,
		      const struct section *section, char *line)
{
	struct kp_entry *entry =
		KP_APPEND(machine->own.entries, machine->own.count);

	if (!entry)
		return kp_no_memory();
	entry->cores = section->cores;
	entry->needs = section->needs;
	entry->kind = KP_EVENT;
	entry->name = kp_word(&line);
	if (!strcmp(entry->name, "processor"))
		entry->kind = KP_PROCESSOR;
	else if (!strcmp(entry->name, "format"))
		entry->kind = KP_FORMAT;
	if (entry->kind != KP_EVENT)
		entry->name = kp_word(&line);

	line = skip_blanks(line);
	if (*line == '=')
		entry->kind = KP_QUANTITY;
	if (entry->kind == KP_QUANTITY || entry->kind == KP_FORMAT) {
		entry->text = line + (*line == '=');
		return 0;
	}
	entry->text = kp_word(&line);
	entry->description = skip_blanks(line);
	if (entry->kind == KP_PROCESSOR && !machine->tags)
		choose_processor(machine, entry);
	return 0;
}

int kp_tables_load(struct kpcm_machine *machine)
{
	struct section section = {};
	char *rest;
	int err = 0;

	machine->text = strdup(kp_table_text);
	if (!machine->text)
		return kp_no_memory();
	rest = machine->text;
	while (!err && rest) {
		char *line = rest;

		rest = strchr(line, '\n');
		if (rest)
			*rest++ = '\0';
		if (!*line || *line == '#')
			continue;
		if (*line == '[') {
			*strchrnul(line, ']') = '\0';
			if (!strncmp(line, "[metrics ", 9))
				section.family = line + 9;
			else
				read_section(machine, line + 1, &section);
		} else if (section.family) {
			err = read_metric(machine, section.family, line);
		} else {
			err = read_entry(machine, &section, line);
			if (!err)
				kp_table_link(&machine->own);
		}
	}
	return err;
}

const struct kpcm_metric *kpcm_metric(const struct kpcm_machine *machine,
				      size_t index)
{
	return index < machine->nr_metrics ? &machine->metrics[index] : NULL;
}
