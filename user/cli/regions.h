/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Collects the regions that a command's processes report as they exit. */
#ifndef REGIONS_H
#define REGIONS_H

#include "stat.h"

struct regions {
	char *path; /* of the file that they append to */
	/* What any of them measures. The first is the time. */
	struct kpcm_column *columns;
	size_t nr_columns;
	/* Each has all those columns. A region's total follows its parts. */
	struct kpcm_region_row *rows;
	size_t nr_rows;
	struct kpcm_value *values; /* by row, then by column */
};

/* regions.c */

/* Takes the selection out of the environment. */
void regions_ask_nothing(void);
/* Sets the variable to a list that ends with @item. */
void regions_ask(const char *variable, const char *separator, const char *item);
/* Before the command starts. */
void regions_open(struct regions *regions);
/* After it has ended. Tells why, if there are no rows. */
bool regions_collect(struct regions *regions, const char *command);
void regions_free(struct regions *regions);

/* "kpcm stat --regions" */
void regions_prepare(const struct stat_options *options);
int regions_measure(const struct stat_options *options, struct out *out);

/* regions_report.c */
/* Tells which columns are missing or narrowed, and why. */
void regions_note(const struct kpcm_column *columns, size_t count);
void regions_write(const struct regions *regions, const struct format *format,
		   struct out *out);

#endif /* REGIONS_H */
