// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "counter.h"
#include "site.h"

/* Readings in the shortest time that a register can take to wrap. */
#define GUARDS_PER_WRAP 4

static void read_closed(struct kpcm_counter *counter,
			const struct kpcm_clock *clock)
{
	kpcm_tally_skip(&counter->tally, counter->closed_status, clock->now_ns);
}

/* Only the guard reads a coarse counter. */
static void read_nothing(struct kpcm_counter *counter,
			 const struct kpcm_clock *clock)
{
}

/*
 * Guards keep to one grid, so that they share interrupts, and come just before
 * a tick at the same time, so that it has the new coarse reading.
 */
static u64 next_guard(const struct kpcm_counter *counter, u64 now_ns)
{
	u64 period_ns = counter->guard_ns;

	return (div64_u64(now_ns + 1, period_ns) + 1) * period_ns - 1;
}

static u64 guard_expire(struct kpcm_deadline *deadline,
			const struct kpcm_clock *clock)
{
	struct kpcm_counter *counter =
		container_of(deadline, struct kpcm_counter, guard);

	if (counter->code.flags & KPCM_CODE_COARSE)
		counter->site->unit->engine->read(counter, clock);
	else
		kpcm_counter_refresh(counter, clock);
	return next_guard(counter, clock->now_ns);
}

static void start_guard(void *data)
{
	struct kpcm_counter *counter = data;

	kpcm_deadline_add(&counter->guard, next_guard(counter, ktime_get_ns()));
}

static void stop_guard(void *data)
{
	struct kpcm_counter *counter = data;

	kpcm_deadline_remove(&counter->guard);
}

static void set_closed(struct kpcm_counter *counter, u32 status)
{
	counter->read = read_closed;
	counter->closed_status = status;
	counter->round = 0;
	counter->guard_ns = 0;
}

/* The site has a CPU, and no tick refers to the counter yet. */
int kpcm_counter_open(struct kpcm_counter *counter, struct kpcm_why *why)
{
	const struct kpcm_engine *engine = counter->site->unit->engine;
	int err = counter->code.flags & KPCM_CODE_NO_BOX ?
			  -EOPNOTSUPP :
			  engine->open(counter, why);

	counter->lack = kpcm_is_lack(err) ? err : 0;
	if (err) {
		/* An absent box has nothing to miss, like an offline CPU. */
		set_closed(counter,
			   (counter->lack ? PCM_STATUS_UNSUPPORTED :
					    PCM_STATUS_LOST) |
				   (err == -ENODEV ? PCM_STATUS_OFFLINE : 0));
		return err;
	}

	counter->read = engine->read;
	counter->closed_status = 0;
	if (counter->code.flags & KPCM_CODE_COARSE) {
		/* Even the first reading waits: its time must not be chosen. */
		counter->read = read_nothing;
		counter->guard_ns = KPCM_COARSE_NS;
	} else if (counter->tally.max_gap_ns != U64_MAX) {
		counter->guard_ns = counter->tally.max_gap_ns / GUARDS_PER_WRAP;
	}
	if (counter->guard_ns)
		smp_call_function_single(counter->site->cpu, start_guard,
					 counter, true);
	return 0;
}

/* No tick refers to the counter any more. */
void kpcm_counter_close(struct kpcm_counter *counter, u32 status)
{
	struct kpcm_site *site = counter->site;

	if (counter->guard_ns)
		smp_call_function_single(site->cpu, stop_guard, counter, true);
	if (!counter->closed_status)
		site->unit->engine->close(counter);
	set_closed(counter, status);
	/* Without a new stamp: what came after the last reading is missed. */
	counter->tally.gap_status = status;
}

static int compare_code(const void *code, const struct rb_node *node)
{
	return memcmp(code, &rb_entry(node, struct kpcm_counter, node)->code,
		      sizeof(struct kpcm_code));
}

static bool comes_before(struct rb_node *a, const struct rb_node *b)
{
	return compare_code(&rb_entry(a, struct kpcm_counter, node)->code, b) <
	       0;
}

static struct kpcm_counter *create(struct kpcm_site *site,
				   const struct kpcm_code *code,
				   struct kpcm_why *why)
{
	struct kpcm_unit *unit = site->unit;
	struct kpcm_counter *counter;
	int err;

	if (site->nr_counters[code->box] >= KPCM_MAX_BOX_COUNTERS)
		return ERR_PTR(kpcm_refuse(
			why, -ENOSPC,
			"unit %s is counting %d different events already, which is the limit",
			unit->spec.name, KPCM_MAX_BOX_COUNTERS));

	counter = kzalloc(sizeof(*counter), GFP_KERNEL_ACCOUNT);
	if (!counter)
		return ERR_PTR(-ENOMEM);
	counter->code = *code;
	counter->site = site;
	counter->scale_div = 1;
	counter->guard.expire = guard_expire;
	kpcm_tally_init(&counter->tally);
	set_closed(counter, site->absence);

	kpcm_site_changing(site);
	err = site->cpu < 0 ? 0 : kpcm_counter_open(counter, why);
	if (err && !kpcm_is_lack(err)) {
		kfree(counter);
		return ERR_PTR(err);
	}
	rb_add(&counter->node, &site->counters, comes_before);
	site->nr_counters[code->box]++;
	unit->nr_counters++;
	return counter;
}

/* A counter that the hardware lacks is returned too, with ->lack set. */
struct kpcm_counter *kpcm_counter_get(struct kpcm_site *site,
				      const struct kpcm_code *code,
				      struct kpcm_why *why)
{
	struct rb_node *node = rb_find(code, &site->counters, compare_code);
	struct kpcm_counter *counter;

	lockdep_assert_held(&kpcm_lock);
	counter = node ? rb_entry(node, struct kpcm_counter, node) :
			 create(site, code, why);
	if (!IS_ERR(counter))
		counter->nr_users++;
	return counter;
}

void kpcm_counter_put(struct kpcm_counter *counter)
{
	struct kpcm_site *site = counter->site;

	lockdep_assert_held(&kpcm_lock);
	if (--counter->nr_users)
		return;
	kpcm_site_changing(site);
	kpcm_counter_close(counter, PCM_STATUS_LOST);
	rb_erase(&counter->node, &site->counters);
	site->nr_counters[counter->code.box]--;
	site->unit->nr_counters--;
	kfree(counter);
}
