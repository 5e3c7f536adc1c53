/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What -m, -e and -g choose, kept so that it can fill several monitors. */
#ifndef CHOICE_H
#define CHOICE_H

#include "cli/stat.h"

#define CHOICE_SHORTS "m:e:g:I:h"
#define CHOICE_USAGE                                                                \
	"  -m, --metrics LIST   metrics, families, or 'default'; see 'kpcm list'\n" \
	"  -e, --events LIST    events\n"                                           \
	"  -g, --group GROUP    a LIKWID group: its name or its file\n"             \
	"      --via SOURCE     auto, ioctl, netlink or perf\n"                     \
	"      --engine ENGINE  auto, shared or direct\n"                           \
	"      --event-folder DIR  more event names, from vendors' JSON\n"          \
	"  -h, --help           show this\n"

struct choice {
	struct stat_options options;
	struct kpcm_machine *machine;
	struct kpcm_group **groups; /* for each of the options' lists */
};

/* Before the options are read. */
void choice_init(struct choice *choice, int argc);
/* next_counting_option(), for a subcommand that takes no other words. */
int choice_next_option(int argc, char **argv, const char *shorts,
		       const struct option *own);
/* After that: opens the machine and reads the groups, or dies. */
void choice_open(struct choice *choice);

/* A monitor with no columns, whose kpcm_next() never waits. */
struct kpcm_monitor *choice_monitor(const struct choice *choice,
				    uint64_t period_ns, unsigned int rows);
/* @defaults stand for the word "default", and for no choice at all. */
void choice_add_metrics(const struct choice *choice,
			struct kpcm_monitor *monitor, const char *defaults);
void choice_add_others(const struct choice *choice,
		       struct kpcm_monitor *monitor);

/* Tells what the monitor lacks, and dies if that is everything. */
void start_or_die(struct kpcm_monitor *monitor);
/* Moves on to the next sample, if there is one. */
bool take_sample(struct kpcm_monitor *monitor, struct kpcm_sample *sample);

/* Whether the column is measured for that row at all. */
bool can_have_value(struct kpcm_monitor *monitor, size_t row, size_t column);

#endif /* CHOICE_H */
