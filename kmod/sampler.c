// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <uapi/linux/pcm.h>

#include "compat.h"
#include "sampler.h"

/* No interrupt starts on another deadline after this long. */
#define MAX_ROUND_NS (200 * NSEC_PER_USEC)
/* Entering and leaving the interrupt, which it cannot time itself. */
#define MIN_REST_NS (10 * NSEC_PER_USEC)
/* Rest for each unit of work: sampling takes at most a quarter of a CPU. */
#define REST_RATIO 3

struct sampler {
	struct hrtimer timer;
	struct timerqueue_head queue;
	u64 rounds;
	u64 rested_ns;
};

static DEFINE_PER_CPU(struct sampler, samplers);

void kpcm_clock_start(struct kpcm_clock *clock)
{
	clock->now_ns = ktime_get_ns();
	clock->local_ns = local_clock();
	/* Counters change CPUs, so rounds differ between CPUs too. */
	clock->round = __this_cpu_inc_return(samplers.rounds) * PCM_MAX_CPUS +
		       smp_processor_id();
}

/* When the next round may start, after one that ran from start to end. */
u64 kpcm_sampler_earliest(u64 start_ns, u64 end_ns)
{
	return end_ns +
	       max_t(u64, (end_ns - start_ns) * REST_RATIO, MIN_REST_NS);
}

static void postpone(struct sampler *sampler, struct timerqueue_node *first,
		     u64 time_ns)
{
	const struct timerqueue_node *second = timerqueue_iterate_next(first);

	if (!second || time_ns < second->expires) {
		first->expires = time_ns;
		return;
	}
	timerqueue_del(&sampler->queue, first);
	first->expires = time_ns;
	timerqueue_add(&sampler->queue, first);
}

static enum hrtimer_restart sampler_expire(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, timer);
	struct timerqueue_node *first = timerqueue_getnext(&sampler->queue);
	struct kpcm_clock clock;
	u64 start_ns;

	kpcm_clock_start(&clock);
	start_ns = clock.now_ns;
	while (first->expires <= start_ns) {
		struct kpcm_deadline *deadline =
			container_of(first, struct kpcm_deadline, node);
		u64 local_ns;

		postpone(sampler, first, deadline->expire(deadline, &clock));
		first = timerqueue_getnext(&sampler->queue);

		local_ns = local_clock();
		clock.now_ns = first->expires <= start_ns ?
				       ktime_get_ns() :
				       clock.now_ns + local_ns - clock.local_ns;
		clock.local_ns = local_ns;
		if (clock.now_ns - start_ns > MAX_ROUND_NS)
			break;
	}
	sampler->rested_ns = kpcm_sampler_earliest(start_ns, clock.now_ns);
	hrtimer_set_expires(timer,
			    max_t(u64, first->expires, sampler->rested_ns));
	return HRTIMER_RESTART;
}

static void rearm(struct sampler *sampler)
{
	const struct timerqueue_node *first =
		timerqueue_getnext(&sampler->queue);

	/* Its function runs on this CPU alone, so it is not running now. */
	if (!first)
		hrtimer_try_to_cancel(&sampler->timer);
	else
		hrtimer_start(&sampler->timer,
			      max_t(u64, first->expires, sampler->rested_ns),
			      HRTIMER_MODE_ABS_PINNED_HARD);
}

void kpcm_deadline_add(struct kpcm_deadline *deadline, u64 time_ns)
{
	struct sampler *sampler = this_cpu_ptr(&samplers);

	lockdep_assert_irqs_disabled();
	timerqueue_init(&deadline->node);
	deadline->node.expires = time_ns;
	if (timerqueue_add(&sampler->queue, &deadline->node))
		rearm(sampler);
}

void kpcm_deadline_remove(struct kpcm_deadline *deadline)
{
	struct sampler *sampler = this_cpu_ptr(&samplers);
	bool was_first = timerqueue_getnext(&sampler->queue) == &deadline->node;

	lockdep_assert_irqs_disabled();
	timerqueue_del(&sampler->queue, &deadline->node);
	if (was_first)
		rearm(sampler);
}

unsigned int kpcm_sampler_count_armed(void)
{
	unsigned int cpu, count = 0;

	for_each_possible_cpu(cpu)
		count += hrtimer_active(&per_cpu(samplers, cpu).timer);
	return count;
}

void kpcm_sampler_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct sampler *sampler = per_cpu_ptr(&samplers, cpu);

		timerqueue_init_head(&sampler->queue);
		hrtimer_setup(&sampler->timer, sampler_expire, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
	}
}
