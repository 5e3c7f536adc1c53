// SPDX-License-Identifier: LGPL-2.1-or-later
#include <math.h>
#include <stdlib.h>

#include "histogram.h"

void histogram_init(struct histogram *histogram, const double *bounds,
		    size_t nr_bounds)
{
	*histogram = (struct histogram){
		.bounds = bounds,
		.nr_bounds = nr_bounds,
		.counts = must(calloc(nr_bounds + 1, sizeof(uint64_t))),
	};
}

bool histogram_add(struct histogram *histogram, double value)
{
	size_t low = 0, high = histogram->nr_bounds;

	if (isnan(value))
		return false;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (value > histogram->bounds[middle])
			low = middle + 1;
		else
			high = middle;
	}
	histogram->counts[low]++;
	histogram->total++;
	histogram->sum += value;
	return true;
}
