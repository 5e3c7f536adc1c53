// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A region in every thread of a team. Build it with -fopenmp, and run it as:
 * kpcm stat --regions -- ./openmp
 */
#include <kpcm.h>
#include <stdio.h>

#define COUNT (1 << 18)

static double a[COUNT], b[COUNT];

int main(void)
{
	for (int step = 0; step < 3; step++) {
#pragma omp parallel
		{
			/* Inside the team: a thread counts only itself. */
			KPCM_REGION("update");

			/* With a barrier here, waiting would count as work. */
#pragma omp for nowait
			for (int i = 0; i < COUNT; i++)
				a[i] += 3 * b[i] + i;
		}
	}
	printf("%g\n", a[COUNT - 1]);
	return 0;
}
