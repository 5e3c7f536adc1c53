/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Histograms of short periods, which show what a scrape's mean would hide. */
#ifndef BURSTS_H
#define BURSTS_H

#include "form.h"
#include "series.h"

struct bursts {
	struct families families;
	struct burst *list; /* by socket, then by column */
	struct kpcm_value *values; /* of one socket */
};

/* Once the monitor, whose rows are the sockets, has started. */
void bursts_init(struct bursts *bursts, struct form *form);
/* Counts the monitor's latest sample; @data is the bursts. */
void bursts_take(void *data);
/* Sets the form's values. */
void bursts_publish(struct bursts *bursts);

#endif /* BURSTS_H */
