/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How often a value is at each level. */
#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include "cli.h"

struct histogram {
	const double *bounds; /* rising; a bin takes values up to its bound */
	size_t nr_bounds;
	uint64_t *counts; /* one more than bounds, for what is above them all */
	uint64_t total;
	double sum;
};

/* Free its counts. */
void histogram_init(struct histogram *histogram, const double *bounds,
		    size_t nr_bounds);
/* Leaves a missing value out, and then returns false. */
bool histogram_add(struct histogram *histogram, double value);

#endif /* HISTOGRAM_H */
