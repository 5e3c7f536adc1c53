/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the events of pcm-core and pcm-raw into the library's. */
#ifndef PCM_SYNTAX_H
#define PCM_SYNTAX_H

#include <kpcm.h>

#define PCM_TEXT_SIZE 256

enum pcm_reach {
	PCM_COUNTER, /* the library counts it */
	PCM_THREAD_MSR,
	PCM_PACKAGE_MSR,
	PCM_PCI,
	PCM_MMIO,
};

/* A kind of unit, under one of the names that pcm-raw has for it. */
struct pcm_pmu {
	const char *name;
	const char *unit; /* the library's; NULL for registers */
	const char *label; /* between "SKT<s>" and a box's number */
	const char *prefix; /* of an unnamed event */
	enum pcm_reach reach;
};

struct pcm_event_text {
	const struct pcm_pmu *pmu;
	char name[PCM_TEXT_SIZE]; /* empty if it has none */
	/* The library's text for it; empty if that cannot count it. */
	char counted[PCM_TEXT_SIZE];
	uint64_t configs[6];
	unsigned int width; /* of a register, in bits */
	bool fixed;
	bool difference; /* a register's change, and not its last value */
	char error[2 * PCM_TEXT_SIZE];
};

/* These return false, with the cause in the event, if the text is bad. */
bool pcm_parse_core(struct kpcm_machine *machine, const char *text,
		    struct pcm_event_text *event);
/* The core's fixed counters have no text: they are several events. */
bool pcm_parse_raw(struct kpcm_machine *machine, const char *text,
		   struct pcm_event_text *event);

/* Decimal, or hexadecimal after "0x". */
bool pcm_read_number(const char *text, uint64_t *number);

#endif /* PCM_SYNTAX_H */
