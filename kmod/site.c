// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "counter.h"
#include "feed.h"
#include "site.h"
#include "topology.h"

static int pick_cpu(const struct kpcm_site *site)
{
	return kpcm_pick_cpu(site->leader, site->unit->spec.scope);
}

void kpcm_site_changing(struct kpcm_site *site)
{
	if (site->unit->engine->pause)
		site->unit->engine->pause(site);
}

void kpcm_site_changed(struct kpcm_site *site)
{
	if (site->unit->engine->review)
		site->unit->engine->review(site);
}

/* Takes a last reading and closes the counters. */
void kpcm_site_leave(struct kpcm_site *site, u32 absence)
{
	struct kpcm_feed *feed;
	struct rb_node *node;

	lockdep_assert_held(&kpcm_lock);
	if (site->cpu < 0)
		return;
	kpcm_site_changing(site);
	list_for_each_entry(feed, &site->feeds, node)
		kpcm_feed_pause(feed, absence);
	for (node = rb_first(&site->counters); node; node = rb_next(node))
		kpcm_counter_close(rb_entry(node, struct kpcm_counter, node),
				   absence);
	site->cpu = -1;
	site->absence = absence;
	kpcm_site_changed(site);
}

static void settle(struct kpcm_site *site, int cpu)
{
	const struct kpcm_engine *engine = site->unit->engine;
	struct kpcm_feed *feed;
	struct rb_node *node;
	int reader = engine->reader ? engine->reader(site->unit, cpu) : cpu;

	site->starved = reader < 0;
	if (reader >= 0)
		cpu = reader;
	/* perf gives up a CPU after we do. Its death brings another review. */
	if (!cpumask_test_cpu(cpu, &kpcm_usable_cpus))
		return;

	site->cpu = cpu;
	for (node = rb_first(&site->counters); node; node = rb_next(node))
		if (kpcm_counter_open(rb_entry(node, struct kpcm_counter, node),
				      NULL) == -ENOMEM)
			site->starved = true;
	list_for_each_entry(feed, &site->feeds, node)
		kpcm_feed_resume(feed);
	kpcm_site_changed(site);
	if (site->starved)
		kpcm_retry_starved_sites();
}

/* Moves the site to a usable CPU, if it is not on one and there is one. */
void kpcm_site_review(struct kpcm_site *site)
{
	int cpu;

	lockdep_assert_held(&kpcm_lock);
	if (site->cpu >= 0 && cpumask_test_cpu(site->cpu, &kpcm_usable_cpus))
		return;
	cpu = pick_cpu(site);
	kpcm_site_leave(site, cpu < 0 ? PCM_STATUS_OFFLINE : PCM_STATUS_LOST);
	if (cpu >= 0)
		settle(site, cpu);
}

/* The caller holds the unit, and adds a feed before it puts the site. */
struct kpcm_site *kpcm_site_get(struct kpcm_unit *unit, unsigned int leader)
{
	struct kpcm_site *site = xa_load(&unit->sites, leader);
	unsigned int nr_boxes =
		unit->spec.scope < PCM_SCOPE_CORE ? KPCM_MAX_BOXES : 1;
	int err;

	if (site)
		return site;
	site = kzalloc(struct_size(site, nr_counters, nr_boxes),
		       GFP_KERNEL_ACCOUNT);
	if (!site)
		return ERR_PTR(-ENOMEM);
	site->unit = unit;
	site->leader = leader;
	site->cpu = -1;
	site->absence = PCM_STATUS_OFFLINE;
	INIT_LIST_HEAD(&site->feeds);
	INIT_LIST_HEAD(&site->banks);

	err = xa_insert(&unit->sites, leader, site, GFP_KERNEL_ACCOUNT);
	if (err) {
		kfree(site);
		return ERR_PTR(err);
	}
	kpcm_site_review(site);
	return site;
}

void kpcm_site_put(struct kpcm_site *site)
{
	kpcm_site_changed(site);
	if (!list_empty(&site->feeds))
		return;
	xa_erase(&site->unit->sites, site->leader);
	kfree(site);
}
