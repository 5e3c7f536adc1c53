// SPDX-License-Identifier: LGPL-2.1-or-later
/* Chooses what to measure, and compares two ways to walk a matrix. */
#include <kpcm.h>
#include <stdio.h>

#define SIDE 1024

static volatile float matrix[SIDE][SIDE];

static void walk(const char *name, bool by_rows)
{
	struct kpcm_region *region = kpcm_region_get(name);
	double ipc, misses;

	kpcm_region_begin(region);
	for (int i = 0; i < SIDE; i++)
		for (int j = 0; j < SIDE; j++)
			matrix[by_rows ? i : j][by_rows ? j : i] = 1;
	kpcm_region_end(region);

	if (kpcm_region_read(region, "ipc", &ipc) ||
	    kpcm_region_read(region, "cache-misses", &misses))
		fprintf(stderr, "%s: %s\n", name, kpcm_error());
	else
		printf("%s: IPC %.2f, %.0f cache misses\n", name, ipc, misses);
}

int main(void)
{
	if (kpcm_regions_select("ipc", "cache-misses", NULL)) {
		fprintf(stderr, "%s\n", kpcm_error());
		return 1;
	}
	walk("rows", true);
	walk("columns", false);
	return 0;
}
