/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The body of "kpcm serve"'s /metrics. */
#ifndef EXPOSITION_H
#define EXPOSITION_H

#include "bursts.h"
#include "ledger.h"
#include "site.h"

struct exposition {
	const struct site *site;
	struct families families;
	struct bursts bursts;
	struct ledger ledger;
	struct form form;
	struct kpcm_value *latest; /* of one row, over the latest period */
	/* What the form shows. */
	double *values; /* as in the ledger */
	double *coverages; /* by column */
	double periods[MAX_SAMPLERS], samples[MAX_SAMPLERS], lost[MAX_SAMPLERS];
	double sampled_s, cpu_s, resident_bytes;
	int statm;
};

/* Starts the site's samplers, or dies. */
void exposition_start(struct exposition *exposition, struct site *site);
/* Call it at most once for each sample. Free the text. */
char *exposition_write(struct exposition *exposition, size_t *size);

#endif /* EXPOSITION_H */
