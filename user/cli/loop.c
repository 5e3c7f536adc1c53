// SPDX-License-Identifier: LGPL-2.1-or-later
#include <poll.h>
#include <stdlib.h>

#include "loop.h"

#define DEFAULT_BATCH_NS (NS_PER_S / 10)

/* Waits for a sample, or for the watch. */
static bool has_ended(const struct loop *loop)
{
	struct pollfd fds[] = { { loop->watch, POLLIN, 0 },
				{ kpcm_fd(loop->monitor), POLLIN, 0 } };

	while (poll(fds, ARRAY_SIZE(fds), -1) < 0 && !stop_signal)
		continue;
	return fds[0].revents || stop_signal;
}

bool loop_run(struct loop *loop)
{
	struct kpcm_sample *sample = &loop->sample;
	uint64_t left = loop->count ?: UINT64_MAX;

	while (left && (sample->more || !stop_signal)) {
		bool outgrown = sample->outgrown;
		int err;

		if (!sample->more) {
			out_flush(loop->out);
			if (loop->watch >= 0 && has_ended(loop))
				break;
		}
		err = kpcm_next(loop->monitor, sample);
		if (err == -EINTR)
			continue;
		if (err)
			die(EXIT_FAILURE, "%s", kpcm_error());
		if (sample->outgrown && !outgrown)
			note("a new CPU is online; start again to count it");
		loop->take(loop->data, sample);
		left--;
	}
	out_flush(loop->out);
	return left;
}

void loop_take_rest(struct loop *loop)
{
	check(kpcm_read_now(loop->monitor, &loop->sample));
	loop->take(loop->data, &loop->sample);
}

void fit_batch(struct kpcm_config *config, uint64_t count)
{
	if (count && count < DEFAULT_BATCH_NS / config->period_ns)
		config->batch_ns = count * config->period_ns;
}
