// SPDX-License-Identifier: GPL-2.0
/*
 * Lets idle CPUs sleep through their ticks. That needs probes on every idle
 * transition of every CPU, so they are attached only while they pay.
 */
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>
#include <trace/events/irq.h>
#include <trace/events/power.h>

#include "parking.h"
#include "sampler.h"
#include "topology.h"

/* Costs, in calls of a probe. Attaching patches code, which interrupts all. */
#define TICK_COST 128
#define PARKING_COST 64
#define ATTACHING_COST(cpus) ((64 + 8 * (s64)(cpus)) * TICK_COST)
/* Each attempt that did not pay doubles what the next must promise. */
#define MAX_BACKOFF 8
#define REVIEW_JIFFIES (HZ / 2)
/* The state that polls, whichever idle driver there is. */
#define POLLING 0

static bool park_idle = true;
module_param(park_idle, bool, 0644);
MODULE_PARM_DESC(park_idle, "let halted CPUs sleep through their ticks");

struct totals {
	unsigned int cost;
	unsigned int drowsy_rounds;
};

static DEFINE_PER_CPU(unsigned int, probe_cost);
static atomic_t nr_users;
static unsigned long next_review;
static bool attached;

/* Only the review touches these. */
static struct totals reviewed;
static u64 reviewed_ns;
static s64 balance;
static unsigned int backoff;

static noinline void doze_or_wake(unsigned int idle_state)
{
	enum kpcm_sampler_state state;
	unsigned long flags;

	local_irq_save(flags);
	state = __this_cpu_read(kpcm_drowsiness.state);
	if (idle_state == PWR_EVENT_EXIT) {
		if (state == KPCM_PARKED)
			kpcm_sampler_wake(NULL);
	} else if (state == KPCM_DROWSY && idle_state != POLLING &&
		   READ_ONCE(attached) && kpcm_sampler_park()) {
		__this_cpu_add(probe_cost, PARKING_COST);
	}
	local_irq_restore(flags);
}

static void idle_probe(void *unused, unsigned int idle_state, unsigned int cpu)
{
	this_cpu_inc(probe_cost);
	if (unlikely(this_cpu_read(kpcm_drowsiness.state)))
		doze_or_wake(idle_state);
}

/* After HLT, an interrupt and its softirqs run before the exit is traced. */
static void softirq_probe(void *unused, unsigned int vector)
{
	unsigned long flags;

	this_cpu_inc(probe_cost);
	if (likely(!this_cpu_read(kpcm_drowsiness.state)))
		return;
	local_irq_save(flags);
	kpcm_sampler_wake(NULL);
	local_irq_restore(flags);
}

static void match_softirq_entry(struct tracepoint *tracepoint, void *found)
{
	if (!strcmp(tracepoint->name, "softirq_entry"))
		*(struct tracepoint **)found = tracepoint;
}

/* It is not exported. */
static struct tracepoint *softirq_entry(void)
{
	static struct tracepoint *found;

	check_trace_callback_type_softirq_entry(softirq_probe);
	if (!found)
		for_each_kernel_tracepoint(match_softirq_entry, &found);
	return found;
}

static void attach(void)
{
	if (!softirq_entry() ||
	    tracepoint_probe_register(softirq_entry(), softirq_probe, NULL))
		return;
	if (register_trace_cpu_idle(idle_probe, NULL))
		tracepoint_probe_unregister(softirq_entry(), softirq_probe,
					    NULL);
	else
		WRITE_ONCE(attached, true);
}

static void detach(void)
{
	WRITE_ONCE(attached, false);
	on_each_cpu(kpcm_sampler_wake, NULL, true);
	unregister_trace_cpu_idle(idle_probe, NULL);
	tracepoint_probe_unregister(softirq_entry(), softirq_probe, NULL);
}

/* What parking has saved since the last review or, detached, would have. */
static s64 count_profit(void)
{
	u64 now_ns = ktime_get_ns(), ticks = 0;
	struct totals totals = {}, before = reviewed;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct kpcm_drowsiness *drowsiness =
			per_cpu_ptr(&kpcm_drowsiness, cpu);

		totals.cost += READ_ONCE(per_cpu(probe_cost, cpu));
		totals.drowsy_rounds += READ_ONCE(drowsiness->drowsy_rounds);
		/* A CPU found parked stands for the whole time, on average. */
		if (READ_ONCE(drowsiness->state) == KPCM_PARKED)
			ticks += DIV64_U64_ROUND_UP(
				now_ns - reviewed_ns,
				READ_ONCE(drowsiness->period_ns) ?: U32_MAX);
	}
	reviewed = totals;
	reviewed_ns = now_ns;
	if (!attached)
		return (s64)(totals.drowsy_rounds - before.drowsy_rounds) *
		       TICK_COST;
	return ticks * TICK_COST - (totals.cost - before.cost);
}

static bool decide_whether_wanted(void)
{
	/* Patching code would interrupt an isolated CPU. */
	bool wanted = IS_ENABLED(CONFIG_TRACEPOINTS) && READ_ONCE(park_idle) &&
		      atomic_read(&nr_users) && !kpcm_any_cpu_is_isolated();

	if (READ_ONCE(kpcm_may_park) != wanted)
		WRITE_ONCE(kpcm_may_park, wanted);
	return wanted;
}

static void review(struct work_struct *work);
static DECLARE_DELAYED_WORK(review_work, review);

/* Attaches once waiting has cost as much as attaching does, and the reverse. */
static void review(struct work_struct *work)
{
	s64 price = ATTACHING_COST(num_online_cpus());
	bool wanted = decide_whether_wanted();

	balance += count_profit();
	if (!wanted) {
		balance = 0;
		backoff = 0;
	}
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		return;

	if (!attached && balance >= price << backoff) {
		attach();
	} else if (attached && balance <= 0) {
		detach();
		balance = 0;
		backoff = min(backoff + wanted, (unsigned int)MAX_BACKOFF);
	}
	if (!attached)
		return;
	balance = min(balance, price);
	queue_delayed_work(system_long_wq, &review_work, 2 * REVIEW_JIFFIES);
}

void kpcm_parking_consider(void)
{
	if (READ_ONCE(attached) || time_before(jiffies, READ_ONCE(next_review)))
		return;
	WRITE_ONCE(next_review, jiffies + REVIEW_JIFFIES);
	queue_delayed_work(system_long_wq, &review_work, 0);
}

void kpcm_parking_get(void)
{
	/* A short run should not pay for attaching. */
	if (atomic_inc_return(&nr_users) == 1)
		WRITE_ONCE(next_review, jiffies + REVIEW_JIFFIES);
	decide_whether_wanted();
}

void kpcm_parking_put(void)
{
	if (atomic_dec_and_test(&nr_users))
		mod_delayed_work(system_long_wq, &review_work, 0);
}

void kpcm_parking_exit(void)
{
	cancel_delayed_work_sync(&review_work);
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && attached)
		detach();
	tracepoint_synchronize_unregister();
}
