// SPDX-License-Identifier: LGPL-2.1-or-later
/* Intel PCM's C interface, over a meter. As there, its state is global. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"

#define NR_EVENTS 4
#define CYCLES "cycles"
#define INSTRUCTIONS "instructions"

static char built[NR_EVENTS][KP_EVENT_SIZE];
/* As of the latest pcm_c_init(). */
static char counted[NR_EVENTS][KP_EVENT_SIZE];
static struct kpcm_meter *meter;
static struct kpcm_snapshot *before, *after;

/* Drops the terms that do not choose what is counted. */
static void translate(const char *text, char *event)
{
	const char *slash = strchr(text, '/');
	char terms[KP_EVENT_SIZE], *rest = terms, *first;

	if (!slash) {
		stpcpy(event, text);
		return;
	}
	KP_COPY(terms, slash + 1);
	*strchrnul(terms, '/') = '\0';
	first = event = mempcpy(event, text, slash + 1 - text);
	for (const char *term; (term = strsep(&rest, ","));) {
		const char *hex =
			!strncmp(term, "offcore_rsp=", 12) ? term + 12 : NULL;

		if (!*term || !strncmp(term, "name=", 5) ||
		    kp_listed("pc=0,pc=1,any=0", term))
			continue;
		if (event > first)
			*event++ = ',';
		/* That one is hexadecimal, with or without its prefix. */
		if (hex && strncasecmp(hex, "0x", 2) != 0)
			event = stpcpy(stpcpy(event, "offcore_rsp=0x"), hex);
		else
			event = stpcpy(event, term);
	}
	stpcpy(event, "/");
}

int pcm_c_build_core_event(uint8_t index, const char *event)
{
	/* Translating adds at most two bytes to a term of twelve. */
	const int longest = KP_EVENT_SIZE * 3 / 4;

	if (index >= NR_EVENTS || !event || strlen(event) > (size_t)longest) {
		kp_set_error(
			"the counter must be from 0 to %d, and its event a text of up to %d bytes",
			NR_EVENTS - 1, longest);
		return -1;
	}
	translate(event, built[index]);
	return 0;
}

static void forget(struct kpcm_snapshot **snapshot)
{
	kpcm_snapshot_free(*snapshot);
	*snapshot = NULL;
}

int pcm_c_init(void)
{
	char list[sizeof(built) + sizeof(CYCLES "," INSTRUCTIONS)];
	char *end = stpcpy(list, CYCLES "," INSTRUCTIONS);

	forget(&before);
	forget(&after);
	kpcm_meter_close(meter);
	memcpy(counted, built, sizeof(counted));
	for (size_t i = 0; i < NR_EVENTS; i++)
		end = stpcpy(stpcpy(end, ","), counted[i]);
	return kpcm_meter_open(NULL, list, &meter) ? -1 : 0;
}

void pcm_c_start(void)
{
	forget(&before);
	forget(&after);
	kpcm_meter_snapshot(meter, &before);
}

void pcm_c_stop(void)
{
	forget(&after);
	kpcm_meter_snapshot(meter, &after);
}

/* Zero would pass for a count. */
static uint64_t count(uint32_t cpu, const char *event)
{
	char scope[16];
	double value;

	if (!before || !after) {
		kp_set_error(
			"call pcm_c_init(), pcm_c_start() and pcm_c_stop() first");
		return UINT64_MAX;
	}
	snprintf(scope, sizeof(scope), "cpu%u", cpu);
	if (kpcm_meter_read(meter, before, after, scope, event, &value))
		return UINT64_MAX;
	return (uint64_t)value;
}

uint64_t pcm_c_get_cycles(uint32_t cpu)
{
	return count(cpu, CYCLES);
}

uint64_t pcm_c_get_instr(uint32_t cpu)
{
	return count(cpu, INSTRUCTIONS);
}

uint64_t pcm_c_get_core_event(uint32_t cpu, uint32_t index)
{
	if (index < NR_EVENTS && *counted[index])
		return count(cpu, counted[index]);
	kp_set_error("counter %u had no event at pcm_c_init()", index);
	return UINT64_MAX;
}
