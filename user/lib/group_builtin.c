// SPDX-License-Identifier: LGPL-2.1-or-later
/* The groups that are built in, and the events that they come down to. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "group.h"
#include "monitor.h"

#define HEAD "\nGROUP "
#define USE "USE "

__asm__(".pushsection .rodata\n"
	"kp_group_text:\n"
	".incbin \"user/data/groups/builtin.txt\"\n"
	".byte 0\n"
	".popsection\n");
/* NOLINTNEXTLINE(readability-redundant-declaration) */
__attribute__((visibility("hidden"))) extern const char kp_group_text[];

/* Returns what follows it. */
static const char *take_word(const char *at, char word[KPCM_NAME_SIZE])
{
	size_t length = strcspn(at, "\n ");

	kp_copy(word, length % KPCM_NAME_SIZE + 1, at);
	return at + length + (at[length] == ' ');
}

bool kp_builtin_next(const char **at, char name[KPCM_NAME_SIZE])
{
	*at = strstr(*at ?: kp_group_text, HEAD);
	if (*at)
		*at = take_word(*at + strlen(HEAD), name);
	return *at;
}

/* The lines of the first block of that name that has one of the machine's tags. */
static const char *find_block(const struct kpcm_machine *machine,
			      const char *name)
{
	char word[KPCM_NAME_SIZE];
	const char *at = NULL;

	while (kp_builtin_next(&at, word)) {
		if (strcmp(word, name) != 0)
			continue;
		while (*at != '\n') {
			at = take_word(at, word);
			if (kpcm_has_tag(machine, word))
				return strchr(at, '\n') + 1;
		}
	}
	return NULL;
}

static void write_block(const struct kpcm_machine *machine, const char *at,
			FILE *out)
{
	while (at && *at && strncmp(at - 1, HEAD, strlen(HEAD)) != 0) {
		const char *end = strchr(at, '\n') + 1;
		char part[KPCM_NAME_SIZE];

		if (!strncmp(at, USE, strlen(USE))) {
			take_word(at + strlen(USE), part);
			write_block(machine, find_block(machine, part), out);
		} else {
			fwrite(at, end - at, 1, out);
		}
		at = end;
	}
}

int kp_builtin_group(const struct kpcm_machine *machine, const char *name,
		     char **text)
{
	const char *block = find_block(machine, name);
	size_t size;
	FILE *out;

	*text = NULL;
	if (!block || strncmp(block, "SHORT", strlen("SHORT")) != 0)
		return 0;
	out = open_memstream(text, &size);
	if (!out)
		return kp_no_memory();
	write_block(machine, block, out);
	return fclose(out) ? kp_no_memory() : 0;
}

/* The first name in the tables for this code. */
static const char *name_of(struct kpcm_machine *machine,
			   const struct kp_counter *counter)
{
	struct kp_resolver resolver = { .machine = machine, .built_in = true };
	const char *unit = counter->unit->core ? "cpu" : counter->event.unit;
	int type = kp_core_type(machine, counter->event.unit);
	size_t length = strlen(unit);

	for (size_t i = 0; i < machine->own.count; i++) {
		const struct kp_entry *entry = &machine->own.entries[i];
		struct kpcm_code code = {};

		if (!(entry->cores & (type < 0 ? KP_ALL_CORES : 1U << type)) ||
		    entry->kind != KP_EVENT ||
		    strncmp(entry->text, unit, length) != 0 ||
		    entry->text[length] != '/')
			continue;
		KP_COPY(code.unit, counter->event.unit);
		if (!kp_apply_terms(&resolver, entry->text + length + 1,
				    &code) &&
		    code.config == counter->event.config &&
		    code.config1 == counter->event.config1)
			return entry->name;
	}
	return NULL;
}

const struct kp_fixed_event kp_fixed_events[] = {
	{ "intel", "FIXC0", "INSTR_RETIRED_ANY", "INST_RETIRED.ANY" },
	{ "intel", "FIXC1", "CPU_CLK_UNHALTED_CORE",
	  "CPU_CLK_UNHALTED.THREAD" },
	{ "intel", "FIXC2", "CPU_CLK_UNHALTED_REF",
	  "CPU_CLK_UNHALTED.REF_TSC" },
	{ "intel", "TMP0", "TEMP_CORE", "temperature" },
	{ "intel", "PWR0", "PWR_PKG_ENERGY", "energy-pkg" },
	{ "intel", "PWR3", "PWR_DRAM_ENERGY", "energy-ram" },
	{ "amd", "FIXC1", "ACTUAL_CPU_CLOCK", "aperf" },
	{ "amd", "FIXC2", "MAX_CPU_CLOCK", "mperf" },
	{ "amd", "PWR1", "RAPL_PKG_ENERGY", "energy-pkg" },
	{},
};

/* The last row, which is empty, if there is none. */
static const struct kp_fixed_event *
find_fixed(const struct kpcm_machine *machine, const char *name)
{
	const struct kp_fixed_event *fixed = kp_fixed_events;

	while (fixed->tag && (!name || strcmp(name, fixed->ours) != 0 ||
			      !kpcm_has_tag(machine, fixed->tag)))
		fixed++;
	return fixed;
}

static int derive_event(struct kpcm_group *group,
			const struct kp_counter *counter, unsigned int *index)
{
	const struct pcm_event *code = &counter->event;
	const char *name = name_of(group->machine, counter);
	const struct kp_fixed_event *fixed = find_fixed(group->machine, name);
	char label[KPCM_NAME_SIZE], raw[KPCM_NAME_SIZE], *at;
	struct kp_group_event *event;

	snprintf(raw, sizeof(raw), "r%llx", code->config);
	if (fixed->tag) {
		KP_COPY(label, fixed->counter);
		name = fixed->name;
	} else {
		const struct kpcm_likwid_family *family =
			kpcm_likwid_family(group->machine, code->unit);

		snprintf(label, sizeof(label), "%s%s%u",
			 family ? family->name : "CTR",
			 family && family->boxes ? "*C" : "", (*index)++);
		if (name && family &&
		    !strncmp(name, family->prefix, strlen(family->prefix)))
			name += strlen(family->prefix);
	}
	event = KP_APPEND(group->events, group->nr_events);
	if (!event ||
	    asprintf(&event->strings, "%s%c%s", label, 0, name ?: raw) < 0 ||
	    asprintf(&event->formula, "{%s/config=%#llx,config1=%#llx/%s}",
		     code->unit, code->config, code->config1,
		     counter->unit->core ? "u" : "") < 0)
		return kp_no_memory();
	at = strchr(event->strings, 0) + 1;
	event->counter = event->strings;
	event->name = at;
	kpcm_likwid_spelling(at);
	event->rank = fixed - kp_fixed_events;
	for (; event > group->events && event[-1].rank > event->rank; event--) {
		struct kp_group_event later = event[-1];

		event[-1] = *event;
		*event = later;
	}
	return 0;
}

int kp_group_derive_events(struct kpcm_group *group)
{
	const struct kpcm_machine *machine = group->machine;
	unsigned int *counts = calloc(machine->nr_units + 1, sizeof(*counts));
	struct kpcm_monitor *monitor = NULL;
	int err = counts ? kp_group_try(group, 0, &monitor) : kp_no_memory();

	for (size_t i = 0; !err && i < monitor->nr_counters; i++) {
		const struct kp_counter *counter = &monitor->counters[i];

		err = derive_event(group, counter,
				   &counts[counter->unit - machine->units]);
	}
	kpcm_monitor_free(monitor);
	free(counts);
	return err;
}
