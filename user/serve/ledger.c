// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>

#include "ledger.h"

void ledger_init(struct ledger *ledger, struct kpcm_monitor *monitor)
{
	size_t count = kpcm_nr_rows(monitor) * kpcm_nr_columns(monitor);

	*ledger = (struct ledger){
		.monitor = monitor,
		.nr_rows = kpcm_nr_rows(monitor),
		.nr_columns = kpcm_nr_columns(monitor),
		.used = must(calloc(kpcm_nr_rows(monitor), sizeof(bool))),
		.sums = must(calloc(count, sizeof(*ledger->sums))),
		.gains = must(calloc(count, sizeof(*ledger->gains))),
	};
	for (size_t i = 0; i < count; i++)
		ledger->gains[i] = (struct kpcm_value){ NAN, 0, KPCM_LATE };
	check(kpcm_snapshot_new(monitor, &ledger->counted));
	check(kpcm_snapshot_new(monitor, &ledger->spare));
}

void ledger_update(struct ledger *ledger)
{
	struct kpcm_snapshot *before = ledger->counted, *now = ledger->spare;
	size_t width = ledger->nr_columns;

	kpcm_snapshot_take(ledger->monitor, now);
	for (size_t row = 0; row < ledger->nr_rows; row++) {
		struct kpcm_value *gains = &ledger->gains[row * width];

		if (!ledger->used[row])
			continue;
		kpcm_between(ledger->monitor, before, now, row, gains);
		for (size_t i = 0; i < width; i++)
			if (gains[i].value > 0)
				ledger->sums[row * width + i] += gains[i].value;
	}
	ledger->counted = now;
	ledger->spare = before;
}
