// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>
#include <linux/sched.h>
#include <uapi/linux/pcm.h>

#include "compat.h"
#include "cpu/processor.h"
#include "sampler.h"

/* No interrupt starts on another deadline after this long. */
#define MAX_ROUND_NS (200 * NSEC_PER_USEC)
/* Entering and leaving the interrupt, which it cannot time itself. */
#define MIN_REST_NS (10 * NSEC_PER_USEC)
/* Rest for each unit of work: sampling takes at most a quarter of a CPU. */
#define REST_RATIO 3
/* An interrupt and the way back to idle take less; real work rarely does. */
#define MAX_STIRRING_NS (50 * NSEC_PER_USEC)
/* The CPU must have been halted for all but this part of a period. */
#define STIRRING_SHARE 16
/* Bounds the work of waking, which holds up whatever woke the CPU. */
#define MAX_PARKED 16

/**
 * struct stirring - how much a CPU had run, by a round that found it idle
 * @time_ns: the round's end; 0 if there is nothing to compare with
 * @unhalted: cycles at the TSC's rate
 * @switches: away from the idle task
 * @was_parked: until just before this round
 */
struct stirring {
	u64 time_ns;
	u64 unhalted;
	unsigned long switches;
	bool was_parked;
};

struct sampler {
	struct hrtimer timer;
	struct timerqueue_head queue;
	u64 rounds;
	u64 rested_ns;
	struct stirring stirring;
	unsigned int nr_parked;
	struct kpcm_deadline *parked[MAX_PARKED];
};

static DEFINE_PER_CPU(struct sampler, samplers);
DEFINE_PER_CPU(struct kpcm_drowsiness, kpcm_drowsiness);
bool kpcm_may_park __read_mostly;

void kpcm_clock_start(struct kpcm_clock *clock)
{
	clock->now_ns = ktime_get_ns();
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

/* Sorts the first deadlines in again, up to @end. Their times have changed. */
static noinline void requeue(struct sampler *sampler,
			     const struct timerqueue_node *end)
{
	struct kpcm_deadline *moved = NULL, *deadline;
	struct timerqueue_node *node;

	while ((node = timerqueue_getnext(&sampler->queue)) != end) {
		timerqueue_del(&sampler->queue, node);
		deadline = container_of(node, struct kpcm_deadline, node);
		deadline->next_moved = moved;
		moved = deadline;
	}
	for (; moved; moved = moved->next_moved)
		timerqueue_add(&sampler->queue, &moved->node);
}

/* Deadlines mostly move on together, and then keep their places in the queue. */
static void serve_due(struct sampler *sampler, struct kpcm_clock *clock)
{
	struct timerqueue_node *node = timerqueue_getnext(&sampler->queue);
	u64 start_ns = clock->now_ns, latest_ns = 0;
	bool in_order = true;

	while (node && node->expires <= start_ns &&
	       clock->now_ns - start_ns <= MAX_ROUND_NS) {
		struct kpcm_deadline *deadline =
			container_of(node, struct kpcm_deadline, node);

		node->expires = deadline->expire(deadline, clock);
		in_order &= node->expires >= latest_ns;
		latest_ns = node->expires;
		node = timerqueue_iterate_next(node);
		clock->now_ns = ktime_get_ns();
	}
	if (!in_order || (node && node->expires < latest_ns))
		requeue(sampler, node);
}

/* Lists the deadlines that could park. False if the CPU would sleep no longer. */
static bool choose_parked(struct sampler *sampler, u64 round)
{
	struct timerqueue_node *node = timerqueue_getnext(&sampler->queue);
	u64 first_ns = node->expires;

	sampler->nr_parked = 0;
	for (; node; node = timerqueue_iterate_next(node)) {
		struct kpcm_deadline *deadline =
			container_of(node, struct kpcm_deadline, node);

		if (deadline->parkable_round != round ||
		    sampler->nr_parked == MAX_PARKED)
			return node->expires > first_ns;
		sampler->parked[sampler->nr_parked++] = deadline;
	}
	return true;
}

static unsigned long count_switches(void)
{
	return current->nvcsw + current->nivcsw;
}

/* Spares a CPU that wakes often the register read of has_halted(). */
static bool has_run_tasks(struct stirring *stirring)
{
	bool was_parked = stirring->was_parked;

	if (stirring->switches == count_switches())
		return false;
	*stirring = (struct stirring){ .switches = count_switches() };
	return !was_parked;
}

/* Being idle is not enough: a CPU that polls goes on counting. */
static bool has_halted(struct sampler *sampler, u64 time_ns)
{
	struct stirring *now = &sampler->stirring, before = *now;
	u64 limit_ns = min_t(u64, (time_ns - before.time_ns) / STIRRING_SHARE,
			     MAX_STIRRING_NS);

	if (kpcm_processor_read_unhalted(&now->unhalted))
		return false;
	now->time_ns = time_ns;
	return before.time_ns &&
	       now->unhalted - before.unhalted <=
		       limit_ns * kpcm_processor_tsc_khz() / NSEC_PER_MSEC;
}

static noinline void check_drowsiness(struct sampler *sampler,
				      const struct kpcm_clock *clock)
{
	struct kpcm_drowsiness *drowsiness = this_cpu_ptr(&kpcm_drowsiness);

	if (has_run_tasks(&sampler->stirring) ||
	    !choose_parked(sampler, clock->round) ||
	    !has_halted(sampler, clock->now_ns))
		return;
	WRITE_ONCE(drowsiness->period_ns,
		   max_t(s64, sampler->parked[0]->node.expires - clock->now_ns,
			 PCM_MIN_PERIOD_NS));
	WRITE_ONCE(drowsiness->drowsy_rounds, drowsiness->drowsy_rounds + 1);
	WRITE_ONCE(drowsiness->state, KPCM_DROWSY);
}

/* Returns whether any deadline came back. */
static noinline bool unpark(struct sampler *sampler)
{
	bool parked = __this_cpu_read(kpcm_drowsiness.state) == KPCM_PARKED;
	unsigned int i;
	u64 now_ns;

	__this_cpu_write(kpcm_drowsiness.state, KPCM_AWAKE);
	if (!parked)
		return false;
	now_ns = ktime_get_ns();
	for (i = 0; i < sampler->nr_parked; i++) {
		struct kpcm_deadline *deadline = sampler->parked[i];

		deadline->node.expires = deadline->unpark(deadline, now_ns);
		timerqueue_add(&sampler->queue, &deadline->node);
	}
	sampler->stirring = (struct stirring){ .was_parked = true };
	return true;
}

static enum hrtimer_restart sampler_expire(struct hrtimer *timer)
{
	struct sampler *sampler = container_of(timer, struct sampler, timer);
	struct timerqueue_node *first;
	struct kpcm_clock clock;
	u64 start_ns;

	if (unlikely(__this_cpu_read(kpcm_drowsiness.state)))
		unpark(sampler);
	kpcm_clock_start(&clock);
	start_ns = clock.now_ns;
	serve_due(sampler, &clock);
	first = timerqueue_getnext(&sampler->queue);
	sampler->rested_ns = kpcm_sampler_earliest(start_ns, clock.now_ns);
	hrtimer_set_expires(timer,
			    max_t(u64, first->expires, sampler->rested_ns));
	if (is_idle_task(current) && READ_ONCE(kpcm_may_park))
		check_drowsiness(sampler, &clock);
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

/*
 * As a drowsy CPU enters idle. The round could not park it: whatever the same
 * interrupt went on to wake would have run with no timer.
 */
bool kpcm_sampler_park(void)
{
	struct sampler *sampler = this_cpu_ptr(&samplers);
	unsigned int i;

	lockdep_assert_irqs_disabled();
	if (count_switches() != sampler->stirring.switches ||
	    ktime_get_ns() - sampler->stirring.time_ns > MAX_STIRRING_NS) {
		unpark(sampler);
		return false;
	}
	for (i = 0; i < sampler->nr_parked; i++) {
		timerqueue_del(&sampler->queue, &sampler->parked[i]->node);
		sampler->parked[i]->park(sampler->parked[i]);
	}
	__this_cpu_write(kpcm_drowsiness.state, KPCM_PARKED);
	rearm(sampler);
	return true;
}

void kpcm_sampler_wake(void *unused)
{
	struct sampler *sampler = this_cpu_ptr(&samplers);

	lockdep_assert_irqs_disabled();
	if (unpark(sampler))
		rearm(sampler);
}

void kpcm_deadline_add(struct kpcm_deadline *deadline, u64 time_ns)
{
	struct sampler *sampler = this_cpu_ptr(&samplers);

	kpcm_sampler_wake(NULL);
	timerqueue_init(&deadline->node);
	deadline->node.expires = time_ns;
	if (timerqueue_add(&sampler->queue, &deadline->node))
		rearm(sampler);
}

void kpcm_deadline_remove(struct kpcm_deadline *deadline)
{
	struct sampler *sampler = this_cpu_ptr(&samplers);
	bool was_first;

	kpcm_sampler_wake(NULL);
	was_first = timerqueue_getnext(&sampler->queue) == &deadline->node;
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
