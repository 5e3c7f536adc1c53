/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The panels of view.txt on one machine, for the page and for "kpcm top". */
#ifndef VIEW_H
#define VIEW_H

#include "choice.h"
#include "table.h"

struct trace {
	size_t column;
	const char *label;
	double full; /* the scale to begin with */
};

struct panel {
	const char *title;
	const char *kind;
	enum kpcm_scope scope;
	const struct kpcm_column *lacking; /* one that cannot be measured */
	struct trace *traces;
	size_t nr_traces;
	size_t *rows; /* in the report */
	size_t nr_rows;
};

struct view {
	struct kpcm_monitor *monitor; /* NULL while it is closed */
	struct kpcm_sample sample;
	struct report report;
	struct line *table;
	struct panel *panels;
	size_t nr_panels;
};

/* Starts to count. Returns the library's error, and then stays closed. */
int view_open(struct view *view, const struct choice *choice,
	      uint64_t period_ns, struct out *out);
void view_close(struct view *view);
/* Loads the newest sample. False if there is none since the last call. */
bool view_update(struct view *view);

#endif /* VIEW_H */
