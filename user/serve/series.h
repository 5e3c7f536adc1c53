/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a choice into Prometheus's families of series, by series.txt. */
#ifndef SERIES_H
#define SERIES_H

#include "choice.h"

/* One for each column of a monitor, which has its name. */
struct family {
	const char *help;
	const char *bounds; /* a histogram's; else NULL */
	bool counter;
	bool whole; /* scaling leaves fractions of an event, which mean nothing */
};

struct families {
	struct kpcm_monitor *monitor;
	struct family *list;
	size_t count; /* later columns are events, and the metrics of groups */
};

/* Adds columns to the two monitors. That of @bursts may be NULL. */
void series_add(const struct choice *choice, struct families *plain,
		struct families *bursts);

#endif /* SERIES_H */
