// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "feed.h"
#include "pipeline.h"
#include "session.h"
#include "topology.h"
#include "unit.h"

/* Sessions start on this grid, so that their ticks share interrupts. */
#define GRID_NS (10 * NSEC_PER_MSEC)

static LIST_HEAD(pipelines);

u64 kpcm_pipeline_baseline(u64 now_ns, u64 period_ns)
{
	u64 grid_ns = min_t(u64, period_ns, GRID_NS);

	return grid_ns ? DIV64_U64_ROUND_UP(now_ns, grid_ns) * grid_ns : now_ns;
}

struct kpcm_pipeline *kpcm_pipeline_create(u64 period_ns, bool everywhere)
{
	struct kpcm_pipeline *pipeline;

	pipeline = kzalloc(sizeof(*pipeline), GFP_KERNEL_ACCOUNT);
	if (!pipeline)
		return NULL;
	pipeline->period_ns = period_ns;
	pipeline->everywhere = everywhere;
	mutex_init(&pipeline->lock);
	INIT_LIST_HEAD(&pipeline->sessions);
	return pipeline;
}

void kpcm_pipeline_destroy(struct kpcm_pipeline *pipeline)
{
	u32 i;

	for (i = 0; i < pipeline->nr_feeds; i++) {
		kpcm_feed_destroy(pipeline->feeds[i]);
		cond_resched();
	}
	kvfree(pipeline->sample);
	kvfree(pipeline->strangers);
	kvfree(pipeline->feeds);
	mutex_destroy(&pipeline->lock);
	kfree(pipeline);
}

static bool ticks_at(const struct kpcm_pipeline *pipeline, u64 time_ns)
{
	u64 tick =
		kpcm_tick_at(pipeline->start_ns, pipeline->period_ns, time_ns);

	return time_ns == pipeline->start_ns + tick * pipeline->period_ns;
}

/* Layouts are compared, not requests: rights and drivers shape them too. */
static bool is_twin(const struct kpcm_pipeline *running,
		    const struct kpcm_pipeline *new)
{
	u32 i;

	if (running->period_ns != new->period_ns ||
	    running->pacer.batch != new->pacer.batch ||
	    running->nr_feeds != new->nr_feeds ||
	    running->nr_values != new->nr_values ||
	    running->everywhere != new->everywhere || running->outgrown ||
	    !ticks_at(running, new->start_ns))
		return false;
	for (i = 0; i < new->nr_feeds; i++)
		if (!kpcm_feed_is_twin(running->feeds[i], new->feeds[i]))
			return false;
	return true;
}

static struct kpcm_pipeline *find_twin(const struct kpcm_pipeline *new)
{
	struct kpcm_pipeline *running;

	/* On demand there are no ticks to share. */
	if (!new->period_ns)
		return NULL;
	list_for_each_entry(running, &pipelines, node) {
		if (is_twin(running, new))
			return running;
		cond_resched();
	}
	return NULL;
}

static void start(struct kpcm_pipeline *pipeline)
{
	u32 i;

	for (i = 0; i < pipeline->nr_feeds; i++)
		kpcm_feed_start(pipeline->feeds[i]);
	list_add_tail(&pipeline->node, &pipelines);
	if (pipeline->period_ns)
		kpcm_pacer_start(pipeline);
}

/* Starts the pipeline that was laid out for a session, or swaps it for a twin. */
void kpcm_pipeline_join(struct kpcm_session *session)
{
	struct kpcm_pipeline *own = session->pipeline, *pipeline;
	u32 i;

	lockdep_assert_held(&kpcm_lock);
	own->start_ns = kpcm_pipeline_baseline(ktime_get_ns(), own->period_ns);
	pipeline = find_twin(own) ?: own;

	mutex_lock(&pipeline->lock);
	session->pipeline = pipeline;
	session->first_tick = max(kpcm_tick_at(pipeline->start_ns,
					       own->period_ns, own->start_ns),
				  pipeline->folded ? pipeline->folded + 1 : 0);
	session->info.start_ns =
		pipeline->start_ns + session->first_tick * own->period_ns;
	session->has_base = !session->first_tick;
	list_add_tail(&session->node, &pipeline->sessions);
	mutex_unlock(&pipeline->lock);

	if (pipeline == own) {
		start(own);
		return;
	}
	kpcm_pipeline_destroy(own);
	for (i = 0; i < pipeline->nr_feeds; i++)
		kpcm_feed_wake(pipeline->feeds[i]);
}

/* The session's owner hears no more once this returns. */
void kpcm_pipeline_leave(struct kpcm_session *session)
{
	struct kpcm_pipeline *pipeline = session->pipeline;

	lockdep_assert_held(&kpcm_lock);
	mutex_lock(&pipeline->lock);
	list_del(&session->node);
	mutex_unlock(&pipeline->lock);
	if (!list_empty(&pipeline->sessions))
		return;

	if (pipeline->period_ns)
		kpcm_pacer_stop(pipeline);
	list_del(&pipeline->node);
	kpcm_pipeline_destroy(pipeline);
}

static void meet_stranger(struct kpcm_pipeline *pipeline, unsigned int cpu)
{
	const struct kpcm_session *session = list_first_entry(
		&pipeline->sessions, struct kpcm_session, node);
	const struct kpcm_cpu *stranger = kpcm_cpu(cpu);
	u64 now_ns = max(ktime_get_ns(), pipeline->start_ns);
	u32 i;

	mutex_lock(&pipeline->lock);
	pipeline->outgrown = true;
	for (i = 0; i < pipeline->nr_sums; i++) {
		const struct pcm_value_info *sum = &session->values[i];
		const struct pcm_event_info *event =
			&session->events[sum->event];

		if (stranger->leader[event->scope] != cpu ||
		    !kpcm_unit_has_cpu(kpcm_unit_find(event->event.unit),
				       cpu) ||
		    (sum->scope == PCM_SCOPE_SOCKET &&
		     sum->socket != stranger->info.socket))
			continue;
		pipeline->strangers[i].count++;
		pipeline->strangers[i].arrivals_ns += now_ns;
	}
	mutex_unlock(&pipeline->lock);
}

/* A CPU is online for the first time. Samples have no room for its values. */
void kpcm_pipelines_meet_stranger(unsigned int cpu)
{
	struct kpcm_pipeline *pipeline;

	lockdep_assert_held(&kpcm_lock);
	list_for_each_entry(pipeline, &pipelines, node)
		if (pipeline->everywhere)
			meet_stranger(pipeline, cpu);
}
