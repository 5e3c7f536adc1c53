/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sampling loop. */
#ifndef LOOP_H
#define LOOP_H

#include "cli.h"
#include "out.h"

struct loop {
	struct kpcm_monitor *monitor;
	struct kpcm_sample sample; /* the latest */
	struct out *out; /* flushed before each wait */
	uint64_t count; /* 0 for no end */
	int watch; /* the loop ends once this polls readable; -1 for none */
	void (*take)(void *data, const struct kpcm_sample *sample);
	void *data;
};

/* Returns whether a signal or the watch ended it before the count. */
bool loop_run(struct loop *loop);
/* Takes a fresh reading, of the time since the latest sample. */
void loop_take_rest(struct loop *loop);

/* Spares the last of @count samples the wait for a batch to fill. */
void fit_batch(struct kpcm_config *config, uint64_t count);

#endif /* LOOP_H */
