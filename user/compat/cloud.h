/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* pmcarch, tlbstat and cpucache differ only in their columns. */
#ifndef CLOUD_H
#define CLOUD_H

#include "cli/cli.h"
#include "cli/out.h"

#define CLOUD_MAX_COLUMNS 12

enum cloud_style {
	CLOUD_COUNT,
	CLOUD_THOUSANDS,
	CLOUD_RATIO,
};

struct cloud_column {
	const char *heading;
	int width;
	enum cloud_style style;
	const char *formula;
};

struct cloud_tool {
	const char *name;
	const char *purpose;
	const char *preamble;
	struct cloud_column columns[CLOUD_MAX_COLUMNS + 1];
};

extern const struct cloud_tool pmcarch_tool, tlbstat_tool, cpucache_tool;

struct cloud_report {
	const struct cloud_tool *tool;
	struct kpcm_monitor *monitor;
	struct out *out;
	uint64_t nr_rows;
	struct kpcm_value
		least; /* the first value with less than full coverage */
};

/* cloud_report.c */
void cloud_add_columns(const struct cloud_report *report);
void cloud_write_heading(const struct cloud_report *report);
/* Takes a struct cloud_report. */
void cloud_write_row(void *data, const struct kpcm_sample *sample);

#endif /* CLOUD_H */
