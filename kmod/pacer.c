// SPDX-License-Identifier: GPL-2.0
/*
 * Decides when to fold. A timer of its own, a little after the tick, spares
 * the CPUs from telling each other that they have arrived: they share no
 * cache line, and one that never answers holds nothing up.
 */
#include <linux/math64.h>

#include "compat.h"
#include "feed.h"
#include "parking.h"
#include "pipeline.h"
#include "session.h"
#include "topology.h"

#define MIN_GRACE_NS (200 * NSEC_PER_USEC)
#define MAX_GRACE_NS (10 * NSEC_PER_MSEC)
/* A sample goes out without a CPU that is later than this. */
#define MAX_LATE_NS (250 * NSEC_PER_MSEC)
/* Entering the timer and leaving the worker, which a fold cannot time itself. */
#define FOLD_OVERHEAD_NS (100 * NSEC_PER_USEC)
/* A worker that takes longer to start has been waiting for other work. */
#define MAX_WAKING_NS NSEC_PER_MSEC

static struct workqueue_struct *fold_queue;
static DEFINE_PER_CPU(u64, rested_ns);
static DEFINE_PER_CPU(u64, last_fold_end_ns);

static u64 tick_at(const struct kpcm_pipeline *pipeline, u64 time_ns)
{
	return kpcm_tick_at(pipeline->start_ns, pipeline->period_ns, time_ns);
}

static u64 next_multiple(u64 tick, u32 step)
{
	return (div_u64(tick, step) + 1) * step;
}

static u64 choose_horizon(const struct kpcm_pipeline *pipeline, u64 now_ns)
{
	u64 due = tick_at(pipeline, now_ns);
	u64 overdue =
		tick_at(pipeline, now_ns - min_t(u64, now_ns, MAX_LATE_NS));

	if (due > pipeline->pacer.patience)
		overdue = max(overdue, due - pipeline->pacer.patience);
	return max(kpcm_fold_horizon(pipeline, due), overdue);
}

/*
 * Folds take at most a third of a CPU, so they rest for twice as long. The debt is
 * the CPU's, or many pipelines would fill each other's rests.
 */
static u64 end_of_rest(const struct kpcm_pacer *pacer, u64 woken_ns)
{
	u64 now_ns = ktime_get_ns();
	u64 free_ns = this_cpu_xchg(last_fold_end_ns, now_ns);
	u64 start_ns =
		max3(pacer->queued_ns, woken_ns - MAX_WAKING_NS, free_ns);
	u64 cost_ns = min_t(u64, now_ns - start_ns, MAX_LATE_NS);
	u64 end_ns = max(this_cpu_read(rested_ns), start_ns) + 3 * cost_ns +
		     2 * FOLD_OVERHEAD_NS;

	this_cpu_write(rested_ns, end_ns);
	return end_ns;
}

/* When to fold next. */
static u64 advance(struct kpcm_pipeline *pipeline, u64 now_ns)
{
	struct kpcm_pacer *pacer = &pipeline->pacer;
	u64 target_ns;

	if (pipeline->folded >= pacer->target) {
		pacer->target =
			min(next_multiple(pipeline->folded, pacer->stride),
			    next_multiple(pipeline->folded, pacer->batch));
		pacer->grace_ns -= (pacer->grace_ns - MIN_GRACE_NS) / 16;
	} else if (tick_at(pipeline, now_ns) >= pacer->target) {
		pacer->grace_ns = min_t(u64, 2 * pacer->grace_ns, MAX_GRACE_NS);
	}
	target_ns = pipeline->start_ns + pacer->target * pipeline->period_ns;

	return max(max(target_ns, now_ns) + pacer->grace_ns,
		   end_of_rest(pacer, now_ns));
}

static void pacer_work(struct work_struct *work)
{
	struct kpcm_pipeline *pipeline =
		container_of(work, struct kpcm_pipeline, pacer.work);
	struct kpcm_pacer *pacer = &pipeline->pacer;
	struct kpcm_session *session;
	u64 now_ns;

	mutex_lock(&pipeline->lock);
	now_ns = ktime_get_ns();
	kpcm_fold_until(pipeline, choose_horizon(pipeline, now_ns));
	if (pipeline->folded >= next_multiple(pacer->announced, pacer->batch)) {
		pacer->announced = pipeline->folded;
		list_for_each_entry(session, &pipeline->sessions, node)
			session->announce(session);
	}
	if (!pacer->stopped)
		hrtimer_start(&pacer->timer, advance(pipeline, now_ns),
			      HRTIMER_MODE_ABS);
	mutex_unlock(&pipeline->lock);
	kpcm_parking_consider();
}

/* Hotplug may have pushed the timer to an isolated CPU. */
static void queue_fold(struct kpcm_pacer *pacer)
{
	unsigned int cpu = raw_smp_processor_id();

	pacer->queued_ns = ktime_get_ns();
	if (unlikely(kpcm_cpu_is_isolated(cpu)))
		cpu = cpumask_first_and(housekeeping_cpumask(HK_TYPE_DOMAIN),
					cpu_online_mask);
	queue_work_on(cpu < nr_cpu_ids ? cpu : WORK_CPU_UNBOUND, fold_queue,
		      &pacer->work);
}

static enum hrtimer_restart pacer_expire(struct hrtimer *timer)
{
	queue_fold(container_of(timer, struct kpcm_pacer, timer));
	return HRTIMER_NORESTART;
}

void kpcm_pacer_start(struct kpcm_pipeline *pipeline)
{
	struct kpcm_pacer *pacer = &pipeline->pacer;

	pacer->grace_ns = MIN_GRACE_NS;
	hrtimer_setup(&pacer->timer, pacer_expire, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS);
	INIT_WORK(&pacer->work, pacer_work);
	kpcm_parking_get();
	queue_fold(pacer);
}

void kpcm_pacer_stop(struct kpcm_pipeline *pipeline)
{
	mutex_lock(&pipeline->lock);
	pipeline->pacer.stopped = true;
	mutex_unlock(&pipeline->lock);
	hrtimer_cancel(&pipeline->pacer.timer);
	cancel_work_sync(&pipeline->pacer.work);
	kpcm_parking_put();
}

int kpcm_pacer_init(void)
{
	/* Bound to its CPU, so that queueing sends no IPI. */
	fold_queue = alloc_workqueue("kpcm", WQ_HIGHPRI | WQ_PERCPU, 0);
	return fold_queue ? 0 : -ENOMEM;
}

void kpcm_pacer_exit(void)
{
	destroy_workqueue(fold_queue);
	kpcm_parking_exit();
}
