// SPDX-License-Identifier: LGPL-2.1-or-later
/* Takes two snapshots, and prints the reads of each channel and socket. */
#include <err.h>
#include <kpcm.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
	struct kpcm_snapshot *before, *after;
	const struct kpcm_row *row;
	struct kpcm_meter *meter;
	double mb_s;

	if (kpcm_meter_open("mem_read_mb_s", NULL, &meter) ||
	    kpcm_meter_snapshot(meter, &before))
		errx(1, "%s", kpcm_error());
	sleep(1);
	if (kpcm_meter_snapshot(meter, &after))
		errx(1, "%s", kpcm_error());

	/* Rows of CPUs and cores have no memory traffic, so their reads fail. */
	for (size_t i = 0; (row = kpcm_row(kpcm_meter_monitor(meter), i)); i++)
		if (!kpcm_meter_read(meter, before, after, row->name,
				     "mem_read_mb_s", &mb_s))
			printf("%s %.0f MB/s\n", row->name, mb_s);
	kpcm_snapshot_free(after);
	kpcm_snapshot_free(before);
	kpcm_meter_close(meter);
	return 0;
}
