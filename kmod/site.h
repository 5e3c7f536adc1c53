/* SPDX-License-Identifier: GPL-2.0 */
/* A unit in one of its domains: the counters there, and the CPU to read them. */
#ifndef KPCM_SITE_H
#define KPCM_SITE_H

#include <linux/rbtree.h>

#include "unit.h"

/**
 * struct kpcm_site - all under kpcm_lock
 * @unit: the unit
 * @leader: names the domain
 * @cpu: reads the counters; -1 while none can, and they are closed
 * @absence: PCM_STATUS_* that says why @cpu is -1
 * @starved: a counter could not be opened as it should, for lack of memory
 * @feeds: what sessions take from here
 * @counters: struct kpcm_counter by its code
 * @banks: the direct engine's boxes
 * @turns: the shared engine's, while it time-shares the counters itself
 * @nr_counters: for each box
 */
struct kpcm_site {
	struct kpcm_unit *unit;
	unsigned int leader;
	int cpu;
	u32 absence;
	bool starved;
	struct list_head feeds;
	struct rb_root counters;
	struct list_head banks;
	struct kpcm_turns *turns;
	u16 nr_counters[];
};

struct kpcm_site *kpcm_site_get(struct kpcm_unit *unit, unsigned int leader);
void kpcm_site_changing(struct kpcm_site *site);
void kpcm_site_changed(struct kpcm_site *site);
void kpcm_site_put(struct kpcm_site *site);
void kpcm_site_leave(struct kpcm_site *site, u32 absence);
void kpcm_site_review(struct kpcm_site *site);

/* hotplug.c */
void kpcm_retry_starved_sites(void);

#endif
