/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPCM_LAYOUT_H
#define KPCM_LAYOUT_H

#include <linux/cpumask.h>
#include <uapi/linux/pcm.h>

/**
 * struct kpcm_layout - scratch for one request
 * @session: being built
 * @request: what for
 * @units: for each event, its unit if that is held; else NULL
 * @nr_boxes: and that unit's boxes, counted once: perf's come and go
 * @compact: for each event that has values, the index of its system sum
 * @covered: CPUs whose domains get a feed
 * @wanted: those of them that may be disturbed
 * @domains: leaders of the current unit's domains that get a feed
 * @counted: those of them that are not excluded
 * @max_feeds: upper bound on the feeds
 * @max_slots: and on their slots
 * @max_values: and on the values in a sample
 * @queue_depth: records in each feed's queue
 */
struct kpcm_layout {
	struct kpcm_session *session;
	struct kpcm_request *request;
	struct kpcm_unit *units[PCM_MAX_EVENTS];
	u8 nr_boxes[PCM_MAX_EVENTS];
	u32 compact[PCM_MAX_EVENTS];
	struct cpumask covered;
	struct cpumask wanted;
	struct cpumask domains;
	struct cpumask counted;
	size_t max_feeds;
	size_t max_slots;
	size_t max_values;
	u32 queue_depth;
};

/* buffers.c */
int kpcm_buffers_charge(struct kpcm_layout *layout);
int kpcm_buffers_alloc(struct kpcm_layout *layout);

#endif
