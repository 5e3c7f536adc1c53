/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Totals that never fall. A formula over all the time since the start can: its
 * inputs are scaled, and CPUs come and go. So each span's value is added on.
 */
#ifndef LEDGER_H
#define LEDGER_H

#include <math.h>

#include "cli/cli.h"

struct ledger {
	struct kpcm_monitor *monitor;
	struct kpcm_snapshot *counted, *spare;
	size_t nr_rows, nr_columns;
	bool *used; /* the rows to keep up; none at first */
	/* These are by row, then by column. */
	double *sums;
	struct kpcm_value *gains; /* since the update before */
};

/* The monitor must have just started. */
void ledger_init(struct ledger *ledger, struct kpcm_monitor *monitor);
/* Takes in all samples since the last call, of which there must be one. */
void ledger_update(struct ledger *ledger);

/* It is missing while nothing is counted, and then goes on where it was. */
static inline double ledger_total(const struct ledger *ledger, size_t index)
{
	return isnan(ledger->gains[index].value) ? NAN : ledger->sums[index];
}

#endif /* LEDGER_H */
