/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef STAT_H
#define STAT_H

#include "report.h"

/* The options with no short form. */
enum {
	PER = 256,
	FORMAT,
	CGROUP,
	REGIONS,
	VIA,
	ENGINE,
	EVENT_FOLDER
};

/* The value of one -m, -e or -g. */
struct column_list {
	int option;
	char *text;
};

struct stat_options {
	struct kpcm_config config;
	enum kpcm_source source;
	const struct format *format;
	struct column_list *lists; /* in the order given; free it */
	size_t nr_lists;
	uint64_t count; /* 0 for no end */
	const char *output;
	const char *event_folder;
	char **command;
	bool regions;
};

void parse_stat_options(int argc, char **argv, struct stat_options *options);
/* next_option(), over the long options of all that count, and @own. */
int next_counting_option(int argc, char **argv, const char *shorts,
			 const struct option *own);
/* Takes one, with its value in optarg. Other subcommands have some of them. */
void take_stat_option(struct stat_options *options, int option);

#endif /* STAT_H */
