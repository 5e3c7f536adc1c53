// SPDX-License-Identifier: GPL-2.0
/* Sizes, charges and allocates a CPU session's memory. */
#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "counter.h"
#include "feed.h"
#include "layout.h"
#include "pipeline.h"
#include "session.h"
#include "site.h"

#define DEFAULT_BATCH_NS (100 * NSEC_PER_MSEC)
#define MAX_BATCH 65536
#define MAX_STRIDE 256
/* Queues hold a stride, what a late CPU keeps waiting, and a late fold. */
#define STRIDES_QUEUED 3
#define BATCHES_KEPT 6
/* Past this, batches shrink rather than buffers grow. */
#define BUFFER_BYTES SZ_32M

/* What is shared is charged to every session, as each may be its last. */
static size_t fixed_bytes(const struct kpcm_layout *layout)
{
	return sizeof(struct kpcm_session) + sizeof(struct kpcm_pipeline) +
	       layout->request->nr_events * sizeof(struct pcm_event_info) +
	       layout->max_feeds *
		       (sizeof(struct kpcm_feed) + sizeof(struct kpcm_site)) +
	       layout->max_slots *
		       (sizeof(struct kpcm_slot) + sizeof(struct kpcm_counter) +
			sizeof(struct perf_event)) +
	       layout->max_values * (sizeof(struct pcm_value_info) +
				     3 * sizeof(struct pcm_value));
}

/* Sets the depths for a batch, and returns the bytes that they take. */
static size_t size_buffers(struct kpcm_layout *layout, u32 batch)
{
	struct kpcm_session *session = layout->session;
	struct kpcm_pipeline *pipeline = session->pipeline;
	u32 stride = min_t(u32, batch, MAX_STRIDE);
	u32 samples = batch ? roundup_pow_of_two(BATCHES_KEPT * batch) : 0;

	layout->queue_depth = roundup_pow_of_two(STRIDES_QUEUED * stride + 2);
	pipeline->pacer.batch = batch;
	pipeline->pacer.stride = stride;
	pipeline->pacer.patience = (layout->queue_depth - stride) / 2;
	session->info.batch = batch;
	session->info.depth = samples ? samples - 1 : 0;
	return (layout->queue_depth + 1) *
		       (layout->max_feeds * sizeof(struct kpcm_record) +
			layout->max_slots * sizeof(struct pcm_value)) +
	       samples * kpcm_sample_size(layout->max_values);
}

int kpcm_buffers_charge(struct kpcm_layout *layout)
{
	const struct pcm_params *params = &layout->request->params;
	size_t fixed = fixed_bytes(layout), buffers;
	u32 batch = 0;

	if (params->period_ns)
		batch = clamp_t(u64,
				div64_u64(params->batch_ns ?: DEFAULT_BATCH_NS,
					  params->period_ns),
				1, MAX_BATCH);
	for (;; batch /= 2) {
		buffers = size_buffers(layout, batch);
		if (batch <= 1 || (buffers <= BUFFER_BYTES &&
				   fixed + buffers <= PCM_MAX_SESSION_BYTES))
			break;
	}
	return kpcm_quota_charge(&layout->session->charge,
				 layout->request->user, false, fixed + buffers,
				 &layout->request->why);
}

int kpcm_buffers_alloc(struct kpcm_layout *layout)
{
	struct kpcm_session *session = layout->session;
	struct kpcm_pipeline *pipeline = session->pipeline;
	struct kpcm_history *history = &session->history;
	u32 i;

	for (i = 0; i < pipeline->nr_feeds; i++)
		if (kpcm_feed_alloc_queue(pipeline->feeds[i],
					  layout->queue_depth))
			return -ENOMEM;
	pipeline->strangers = kvcalloc(pipeline->nr_sums,
				       sizeof(*pipeline->strangers),
				       GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	session->base = kvcalloc(pipeline->nr_values, sizeof(*session->base),
				 GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!pipeline->strangers || !session->base)
		return -ENOMEM;
	if (!session->info.depth)
		return 0;

	/* Not kmalloc(), which rounds up. Samples are written before use. */
	history->mask = session->info.depth;
	history->sample_size = kpcm_sample_size(pipeline->nr_values);
	history->samples = __vmalloc((history->mask + 1) * history->sample_size,
				     GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	pipeline->sample = kvzalloc(history->sample_size,
				    GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	return history->samples && pipeline->sample ? 0 : -ENOMEM;
}
