/* SPDX-License-Identifier: GPL-2.0 */
/* Feeds and their fold. Sessions that want the same at the same ticks share it. */
#ifndef KPCM_PIPELINE_H
#define KPCM_PIPELINE_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <uapi/linux/pcm.h>

struct kpcm_feed;
struct kpcm_session;

/* Domains that first came online after the start, and that a sum lacks. */
struct kpcm_strangers {
	u64 count;
	u64 arrivals_ns;
};

/**
 * struct kpcm_pacer - runs the fold just after the ticks that it waits for
 * @timer: queues @work
 * @work: folds, tells the sessions' owners and sets @timer
 * @target: the tick that it waits for
 * @announced: the owners have been told of the samples up to this tick
 * @grace_ns: how long the CPUs take to serve a tick
 * @queued_ns: when @work was last queued
 * @batch: ticks from one announcement to the next
 * @stride: ticks from one fold to the next
 * @patience: ticks for which queues can wait for a late CPU
 * @stopped: @timer is not to be set again
 */
struct kpcm_pacer {
	struct hrtimer timer;
	struct work_struct work;
	u64 target;
	u64 announced;
	u64 grace_ns;
	u64 queued_ns;
	u32 batch;
	u32 stride;
	u32 patience;
	bool stopped;
};

/**
 * struct kpcm_pipeline - fixed once started, but for what @lock guards
 * @start_ns: the baseline, which is tick 0
 * @period_ns: 0 on demand
 * @feeds: all that it reads
 * @nr_feeds: their number
 * @nr_values: in a sample
 * @nr_sums: the first so many values are sums
 * @everywhere: no CPUs were named
 * @lock: guards the reading end of the queues, and the fields below
 * @sessions: those that it serves; changed under kpcm_lock as well
 * @folded: the last tick that has been dealt with
 * @strangers: for each sum
 * @outgrown: there are strangers
 * @sample: room to fold in, unless a session's history will do
 * @pacer: unused on demand
 * @node: in the list of pipelines, under kpcm_lock
 */
struct kpcm_pipeline {
	u64 start_ns;
	u64 period_ns;
	struct kpcm_feed **feeds;
	u32 nr_feeds;
	u32 nr_values;
	u32 nr_sums;
	bool everywhere;

	struct mutex lock;
	struct list_head sessions;
	u64 folded;
	struct kpcm_strangers *strangers;
	bool outgrown;
	struct pcm_sample *sample;
	struct kpcm_pacer pacer;

	struct list_head node;
};

/* pipeline.c: under the hotplug lock and kpcm_lock */
struct kpcm_pipeline *kpcm_pipeline_create(u64 period_ns, bool everywhere);
void kpcm_pipeline_destroy(struct kpcm_pipeline *pipeline);
void kpcm_pipeline_join(struct kpcm_session *session);
void kpcm_pipeline_leave(struct kpcm_session *session);
void kpcm_pipelines_meet_stranger(unsigned int cpu);
u64 kpcm_pipeline_baseline(u64 now_ns, u64 period_ns);

/* fold.c: under the pipeline's lock */
u64 kpcm_fold_horizon(const struct kpcm_pipeline *pipeline, u64 tick);
void kpcm_fold_until(struct kpcm_pipeline *pipeline, u64 horizon);
void kpcm_fold_now(struct kpcm_pipeline *pipeline, struct pcm_sample *sample);

/* pacer.c */
void kpcm_pacer_start(struct kpcm_pipeline *pipeline);
void kpcm_pacer_stop(struct kpcm_pipeline *pipeline);
int kpcm_pacer_init(void);
void kpcm_pacer_exit(void);

#endif
