/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What Intel PCM's sampling tools share. A tool reads its options, opens the
 * machine, asks for its columns, starts, lays out its sheet, and samples.
 */
#ifndef PCM_RUN_H
#define PCM_RUN_H

#include <stdlib.h>
#include <string.h>

#include "cli/loop.h"
#include "sheet.h"
#include "tools.h"

/* The common options that not every tool has. */
#define PCM_CSV (1U << 0)
#define PCM_PID (1U << 1)

struct pcm_run {
	const char *usage;
	unsigned int takes;
	char **argv; /* at the option in hand */

	struct kpcm_config config;
	double default_delay; /* in seconds; 0 for 1 */
	bool csv;
	bool silent;
	const char *output;
	char **command;
	const char *shown_cpus; /* a list; NULL for all */

	struct kpcm_machine *machine;
	struct kpcm_monitor *monitor;
	struct out *out;
	struct sheet sheet;
	struct loop loop;
	unsigned int told; /* of the sheet's doubts */
	/* Runs before each sample is written. With it, samples never wait. */
	void (*on_sample)(struct pcm_run *run);
};

/* pcm_options.c */

/* Moves on to the next option. False at their end. */
bool pcm_next_option(struct pcm_run *run);
/* Whether the option is one of @names, which spaces separate. */
bool pcm_flag(const struct pcm_run *run, const char *names);
/* Likewise, and takes its value: after "=", or in the next word. */
bool pcm_take(struct pcm_run *run, const char *names, char **value);
/* Takes an option that every tool has, or dies. */
void pcm_common_option(struct pcm_run *run);
/* Decimal or 0x; dies if it is not one, or is above @limit. */
uint64_t pcm_number(const char *what, const char *text, uint64_t limit);
/* An index in @choices, which ends with NULL; or dies. */
size_t pcm_choice(const char *option, const char *text,
		  const char *const *choices);
/* Prints the usage or the release, and exits. */
__attribute__((noreturn)) void pcm_help(const char *usage);
__attribute__((noreturn)) void pcm_version(void);

/* pcm_run.c */

/* Dies of a library error. Intel's tools exit 1 whatever the cause. */
int pcm_check(int result);

/* Opens the machine, and a monitor with @rows and the system's. */
void pcm_open(struct pcm_run *run, unsigned int rows);
/* Adds the quantities of user/data/pcm.txt, named without their prefix. */
void pcm_want(struct pcm_run *run, const char *names);
/* Whether the machine has such a quantity, without adding it. */
bool pcm_has(struct pcm_run *run, const char *name);
/* Adds a column that depends on an option. Returns its index. */
__attribute__((format(printf, 3, 4))) int
pcm_formula(struct pcm_run *run, const char *name, const char *format, ...);
/* Dies, saying that @what is missing, unless it can measure @needed. */
void pcm_start(struct pcm_run *run, const char *needed, const char *what);
/* Writes the sheet for each sample, then closes all. Returns the status. */
int pcm_sample(struct pcm_run *run);
void pcm_close(struct pcm_run *run);
/* For a value that no sheet writes: says, once, if it is an estimate. */
void pcm_heed(struct pcm_run *run, const struct kpcm_value *value);

static inline bool pcm_is(const struct pcm_run *run, const char *tag)
{
	return kpcm_has_tag(run->machine, tag);
}

static inline const char *pcm_channel_unit(const struct pcm_run *run)
{
	return pcm_is(run, "amd") ? "amd_umc" : "uncore_imc";
}

/* A CPU's general counters. */
size_t pcm_nr_counters(const struct pcm_run *run);
/* The number that Intel PCM has for a memory channel's box. */
int pcm_channel(const struct pcm_run *run, const struct row *box);

/* pcm_grid.c: a line for each CPU, then one for their total. */

struct grid_column {
	const char *title;
	const char *csv_title; /* NULL if it is the same */
	const char *name;
	const char *style; /* "" or "%"; for a count, NULL */
};

/* The time elapsed, except in CSV. It needs the column "ms". */
void pcm_grid_title(struct pcm_run *run);
void pcm_grid(struct pcm_run *run, const struct grid_column *columns,
	      size_t count, const char *count_style);
/*
 * @columns, and then @nr_slots for events, with a legend. The monitor's first
 * @nr_events columns fill them; a column's unit, or else its name, is its title.
 */
void pcm_event_grid(struct pcm_run *run, const struct grid_column *columns,
		    size_t count, size_t nr_events, size_t nr_slots,
		    const char *count_style);

#endif /* PCM_RUN_H */
