/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tool named pcm: what its table and its CSV share. */
#ifndef PCM_H
#define PCM_H

#include "pcm_run.h"

struct pcm_view {
	bool cores, dies, sockets, system;
	bool old_columns;
	bool links; /* there are several sockets, and counters on their links */
	const char *link_name; /* "UPI" or "QPI" */
	const char *link_unit;
};

/* A list of them ends with a NULL title. */
struct pcm_field {
	const char *title;
	const char *name;
	const char *style;
};

extern const struct pcm_field pcm_core_states[], pcm_package_states[];

void pcm_lay_out_table(struct sheet *sheet, const struct pcm_view *view);
void pcm_lay_out_csv(struct sheet *sheet, const struct pcm_view *view);

#endif /* PCM_H */
