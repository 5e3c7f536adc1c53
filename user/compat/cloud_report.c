// SPDX-License-Identifier: LGPL-2.1-or-later
/* The columns and the layout of pmcarch, tlbstat and cpucache. */
#include <math.h>
#include <string.h>

#include "cloud.h"

#define HEADING_EVERY 25

const struct cloud_tool pmcarch_tool = {
	"pmcarch",
	"Shows instructions, branches and the last-level cache.",
	"",
	{
		{ "K_CYCLES", 10, CLOUD_THOUSANDS, "core_cycles" },
		{ "K_INSTR", 10, CLOUD_THOUSANDS, "instructions" },
		{ "IPC", 5, CLOUD_RATIO, "ipc" },
		{ "BR_RETIRED", 12, CLOUD_COUNT, "branches" },
		{ "BR_MISPRED", 10, CLOUD_COUNT, "branch_misses" },
		{ "BMR%", 5, CLOUD_RATIO, "branch_miss_pct" },
		{ "LLCREF", 11, CLOUD_COUNT, "llc_accesses" },
		{ "LLCMISS", 10, CLOUD_COUNT, "llc_misses" },
		{ "LLC%", 5, CLOUD_RATIO, "llc_hit_pct" },
	},
};

const struct cloud_tool tlbstat_tool = {
	"tlbstat",
	"Shows page walks and the cycles that they take.",
	"",
	{
		{ "K_CYCLES", 10, CLOUD_THOUSANDS, "core_cycles" },
		{ "K_INSTR", 10, CLOUD_THOUSANDS, "instructions" },
		{ "IPC", 5, CLOUD_RATIO, "ipc" },
		{ "DTLB_WALKS", 10, CLOUD_COUNT, "data_walks" },
		{ "ITLB_WALKS", 10, CLOUD_COUNT, "code_walks" },
		{ "K_DTLBCYC", 10, CLOUD_THOUSANDS, "dtlb_walk_cycles" },
		{ "K_ITLBCYC", 10, CLOUD_THOUSANDS, "itlb_walk_cycles" },
		{ "DTLB%", 5, CLOUD_RATIO, "dtlb_walk_pct" },
		{ "ITLB%", 5, CLOUD_RATIO, "itlb_walk_pct" },
	},
};

const struct cloud_tool cpucache_tool = {
	"cpucache",
	"Shows the hit ratio of each level of cache.",
	"All counter columns are x 1000\n",
	{
		{ "CYCLES", 10, CLOUD_THOUSANDS, "core_cycles" },
		{ "INSTR", 10, CLOUD_THOUSANDS, "instructions" },
		{ "IPC", 5, CLOUD_RATIO, "ipc" },
		{ "L1DREF", 9, CLOUD_THOUSANDS, "l1d_references" },
		{ "L1DMISS", 9, CLOUD_THOUSANDS, "l1d_misses" },
		{ "L1D%", 5, CLOUD_RATIO,
		  "100 * max(0, 1 - l1d_misses / l1d_references)" },
		{ "L2REF", 8, CLOUD_THOUSANDS, "all_l2_accesses" },
		{ "L2MISS", 8, CLOUD_THOUSANDS, "all_l2_misses" },
		{ "L2%", 5, CLOUD_RATIO,
		  "100 * max(0, 1 - all_l2_misses / all_l2_accesses)" },
		{ "LLCREF", 8, CLOUD_THOUSANDS, "llc_accesses" },
		{ "LLCMISS", 8, CLOUD_THOUSANDS, "llc_misses" },
		{ "LLC%", 5, CLOUD_RATIO, "llc_hit_pct" },
	},
};

void cloud_add_columns(const struct cloud_report *report)
{
	for (const struct cloud_column *column = report->tool->columns;
	     column->heading; column++)
		check(kpcm_add_formula(report->monitor, column->heading, "",
				       column->formula));
}

/* Ratios stand to the right and counts to the left. A space follows. */
static char *put_cell(char *at, const struct cloud_column *column,
		      const char *text, int length)
{
	int spare = column->width > length ? column->width - length : 0;

	memset(at, ' ', NUMBER_ROOM);
	memcpy(column->style == CLOUD_RATIO ? at + spare : at, text, length);
	return at + length + spare + 1;
}

static char *start_line(struct out *out)
{
	return out_room(out, (size_t)(CLOUD_MAX_COLUMNS + 1) * NUMBER_ROOM);
}

static void end_line(struct out *out, char *at)
{
	at[-1] = '\n';
	out_done(out, at);
}

void cloud_write_heading(const struct cloud_report *report)
{
	char *at = start_line(report->out);

	for (const struct cloud_column *column = report->tool->columns;
	     column->heading; column++)
		at = put_cell(at, column, column->heading,
			      (int)strlen(column->heading));
	end_line(report->out, at);
}

static char *put_number(char *at, enum cloud_style style, double number)
{
	uint64_t count;

	if (isnan(number)) {
		*at = '-';
		return at + 1;
	}
	if (style == CLOUD_RATIO)
		return put_fixed(at, number, 2);
	count = llrint(number);
	return put_u64(at, style == CLOUD_THOUSANDS ? count / 1000 : count);
}

void cloud_write_row(void *data, const struct kpcm_sample *sample)
{
	struct kpcm_value values[CLOUD_MAX_COLUMNS], *value = values;
	struct cloud_report *report = data;
	char text[NUMBER_ROOM], *at;

	(void)sample;
	if (++report->nr_rows % HEADING_EVERY == 0)
		cloud_write_heading(report);
	/* A task's row, where there is one, comes first. */
	kpcm_values(report->monitor, 0, values);
	at = start_line(report->out);
	for (const struct cloud_column *column = report->tool->columns;
	     column->heading; column++, value++) {
		const char *end = put_number(text, column->style, value->value);

		at = put_cell(at, column, text, (int)(end - text));
		/* A run may have no end, so this is told when it first shows. */
		if (value->status && report->least.coverage == 1) {
			keep_least_covered(&report->least, value);
			note_coverage(column->heading, &report->least);
		}
	}
	end_line(report->out, at);
}
