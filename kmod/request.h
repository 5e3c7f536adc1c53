/* SPDX-License-Identifier: GPL-2.0 */
/* What a caller asks for, by either interface. */
#ifndef KPCM_REQUEST_H
#define KPCM_REQUEST_H

#include <linux/uidgid.h>

#include "why.h"

/**
 * struct kpcm_request - a session to be
 * @params: how to sample
 * @events: what
 * @nr_events: their number
 * @cpus: where
 * @nr_cpus: their number; 0 for everywhere
 * @rights: the caller's PCM_INFO_PERFMON and PCM_INFO_ADMIN
 * @user: whose limits apply
 * @why: says why it was refused
 */
struct kpcm_request {
	struct pcm_params params;
	const struct pcm_event *events;
	u32 nr_events;
	const u32 *cpus;
	u32 nr_cpus;
	u32 rights;
	kuid_t user;
	struct kpcm_why why;
};

int kpcm_request_check_sizes(struct kpcm_request *request, u32 event_size);
int kpcm_request_import_events(struct kpcm_request *request, const void *items,
			       u32 event_size);
int kpcm_request_check(struct kpcm_request *request);

#endif
