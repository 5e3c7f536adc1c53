/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A sheet is what a tool prints for each sample: fixed text, with places for
 * values. It is laid out once, so that a sample costs only copies and digits.
 *
 * In a template, "{COLUMN}" or "{COLUMN:[WIDTH][.DECIMALS][K|M][%]}" is such a
 * place. COLUMN is a monitor's column, by name or as "#INDEX"; or "date" or
 * "time". There are two decimals by default. "K" makes a short count, such as
 * "  12 M"; "M" divides by a million; "%" adds that sign.
 */
#ifndef SHEET_H
#define SHEET_H

#include <stdio.h>

#include "cli/calendar.h"
#include "cli/cli.h"
#include "cli/out.h"

struct row {
	const struct kpcm_row *info;
	struct row *next; /* of that scope; a box's, of that unit and socket */
	struct kpcm_value *values;
	bool used;
};

struct text {
	FILE *stream;
	char *data;
	size_t size;
};

struct sheet {
	struct kpcm_monitor *monitor;
	struct calendar calendar;
	const char *missing; /* stands for a missing value; NULL leaves a gap */
	const char *separator; /* of CSV cells */
	bool totals; /* its values are since the start */
	bool sealed; /* it has been written, and takes no more */
	struct row *rows;
	struct row *cpus, *dies, *sockets, *system, *task;
	struct text body, groups, names;
	struct place *places;
	size_t nr_places;
	char group[64];
	size_t nr_cells; /* in the CSV line so far */
	unsigned int doubts; /* a bit for each status of a value written */
};

/* The monitor must have just started. */
void sheet_init(struct sheet *sheet, struct kpcm_monitor *monitor);
void sheet_free(struct sheet *sheet);

/* The first of a socket's boxes of that unit, or NULL. */
struct row *sheet_boxes(struct sheet *sheet, const char *unit,
			const struct row *socket);
/* The index of a column that must exist. */
size_t sheet_find(const struct sheet *sheet, const char *name);
/* Whether this machine can measure the column. */
bool sheet_has(const struct sheet *sheet, const char *name);
/* KPCM_PER() of the rows in which it can have a value. */
unsigned int sheet_rows(const struct sheet *sheet, const char *name);
/* Where sheet_load() puts a value. Without a row, it is always missing. */
const struct kpcm_value *sheet_value(struct sheet *sheet, struct row *row,
				     const char *name);

/* Adds text as it is. */
void sheet_text(struct sheet *sheet, const char *text);
void sheet_repeat(struct sheet *sheet, const char *text, size_t count);
/* Adds what printf() makes of the arguments, as a template. */
__attribute__((format(printf, 3, 4))) void
sheet_add(struct sheet *sheet, struct row *row, const char *format, ...);
/* Adds a place for text that the caller changes between samples. */
void sheet_add_live(struct sheet *sheet, const char *text);

/*
 * CSV with a header of groups and one of names. A cell and its headings are
 * added together, so they cannot fall out of line.
 */
__attribute__((format(printf, 2, 3))) void sheet_group(struct sheet *sheet,
						       const char *format, ...);
__attribute__((format(printf, 4, 5))) void sheet_cell(struct sheet *sheet,
						      struct row *row,
						      const char *template,
						      const char *name, ...);
void sheet_date_cells(struct sheet *sheet);
/* Ends the line and writes the headers; if @open, each with a separator. */
void sheet_end_cells(struct sheet *sheet, struct out *out, bool open);

/* Takes in the monitor's latest sample, then writes the sheet for it. */
void sheet_load(struct sheet *sheet);
void sheet_write(struct sheet *sheet, const struct kpcm_sample *sample,
		 struct out *out);

/* Users' text as a CSV cell that stays one cell of text. Free it. */
char *sheet_quote(const struct sheet *sheet, const char *text);

#endif /* SHEET_H */
