// SPDX-License-Identifier: GPL-2.0
/*
 * Decides when to fold. A timer of its own, a little after the tick, spares
 * the CPUs from telling each other that they have arrived: they share no
 * cache line, and one that never answers holds nothing up.
 */
#include <linux/math64.h>

#include "compat.h"
#include "feed.h"
#include "session.h"
#include "topology.h"

#define MIN_GRACE_NS (200 * NSEC_PER_USEC)
#define MAX_GRACE_NS (10 * NSEC_PER_MSEC)
/* A sample goes out without a CPU that is later than this. */
#define MAX_LATE_NS (250 * NSEC_PER_MSEC)

static struct workqueue_struct *fold_queue;

static u64 tick_at(const struct kpcm_session *session, u64 time_ns)
{
	return kpcm_tick_at(session->info.start_ns, session->info.period_ns,
			    time_ns);
}

static u64 next_multiple(u64 tick, u32 step)
{
	return (div_u64(tick, step) + 1) * step;
}

static u64 choose_horizon(const struct kpcm_session *session, u64 now_ns)
{
	u64 due = tick_at(session, now_ns);
	u64 overdue =
		tick_at(session, now_ns - min_t(u64, now_ns, MAX_LATE_NS));

	if (due > session->pacer.patience)
		overdue = max(overdue, due - session->pacer.patience);
	return max(kpcm_fold_horizon(session, due), overdue);
}

/* When to fold next. */
static u64 advance(struct kpcm_session *session, u64 now_ns, u64 cost_ns)
{
	struct kpcm_pacer *pacer = &session->pacer;
	u64 target_ns;

	if (session->folded >= pacer->target) {
		pacer->target = min(
			next_multiple(session->folded, pacer->stride),
			next_multiple(session->folded, session->info.batch));
		pacer->grace_ns -= (pacer->grace_ns - MIN_GRACE_NS) / 16;
	} else if (tick_at(session, now_ns) >= pacer->target) {
		pacer->grace_ns = min_t(u64, 2 * pacer->grace_ns, MAX_GRACE_NS);
	}
	target_ns = session->info.start_ns +
		    pacer->target * session->info.period_ns;

	/* Resting as long as the fold took leaves half the CPU to others. */
	return max(max(target_ns, now_ns) + pacer->grace_ns,
		   now_ns + 2 * cost_ns);
}

static void pacer_work(struct work_struct *work)
{
	struct kpcm_session *session =
		container_of(work, struct kpcm_session, pacer.work);
	struct kpcm_pacer *pacer = &session->pacer;
	u64 now_ns, next_ns;
	bool whole_batch;

	mutex_lock(&session->lock);
	now_ns = ktime_get_ns();
	kpcm_fold_until(session, choose_horizon(session, now_ns));
	whole_batch = session->folded >=
		      next_multiple(pacer->announced, session->info.batch);
	if (whole_batch)
		pacer->announced = session->folded;
	next_ns = advance(session, now_ns, ktime_get_ns() - now_ns);
	if (!pacer->stopped)
		hrtimer_start(&pacer->timer, next_ns, HRTIMER_MODE_ABS);
	mutex_unlock(&session->lock);

	if (whole_batch)
		session->announce(session);
}

/* Hotplug may have pushed the timer to an isolated CPU. */
static void queue_fold(struct kpcm_pacer *pacer)
{
	unsigned int cpu = raw_smp_processor_id();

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

void kpcm_pacer_start(struct kpcm_session *session)
{
	struct kpcm_pacer *pacer = &session->pacer;

	pacer->grace_ns = MIN_GRACE_NS;
	hrtimer_setup(&pacer->timer, pacer_expire, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS);
	INIT_WORK(&pacer->work, pacer_work);
	queue_fold(pacer);
}

void kpcm_pacer_stop(struct kpcm_session *session)
{
	mutex_lock(&session->lock);
	session->pacer.stopped = true;
	mutex_unlock(&session->lock);
	hrtimer_cancel(&session->pacer.timer);
	cancel_work_sync(&session->pacer.work);
}

int kpcm_pacer_init(void)
{
	/* Bound to its CPU, so that queueing sends no IPI. */
	fold_queue = alloc_workqueue("kpcm", WQ_HIGHPRI, 0);
	return fold_queue ? 0 : -ENOMEM;
}

void kpcm_pacer_exit(void)
{
	destroy_workqueue(fold_queue);
}
