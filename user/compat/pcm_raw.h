/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* pcm-raw: what its events, its registers and its layouts share. */
#ifndef PCM_RAW_H
#define PCM_RAW_H

#include "hardware.h"
#include "pcm_run.h"
#include "pcm_syntax.h"

/* One event on one CPU, box or device. */
struct raw_cell {
	char label[32]; /* "SKT0CHAN1" */
	struct row *row; /* NULL for a register */
	struct hardware_register reg;
	uint64_t last;
	bool has_last;
	char text[24]; /* a register's value has more digits than a double */
};

struct raw_event {
	struct pcm_event_text text;
	unsigned int group;
	size_t order; /* as given */
	bool formula; /* its counted text is one, and not an event */
	int column; /* -1 for a register */
	struct raw_cell *cells;
	size_t nr_cells;
};

struct raw {
	struct pcm_run run; /* first, for on_sample() */
	struct raw_event *events;
	size_t nr_events;
	unsigned int group; /* of the next event */
	bool transposed, extended, single_header, json, separators, tabs;
};

/* pcm_raw_events.c: these die of bad input. */
void raw_add(struct raw *raw, const char *text, const char *where);
void raw_add_file(struct raw *raw, const char *path);

/* pcm_raw_cells.c, once the monitor has started. */
void raw_find_cells(struct raw *raw, struct raw_event *event);
void raw_read_registers(struct pcm_run *run);
void raw_free_cells(struct raw_event *event);

/* pcm_raw_layout.c */
void raw_lay_out(struct raw *raw);

#endif /* PCM_RAW_H */
