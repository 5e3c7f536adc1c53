/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of counter that this machine has, and who drives each. */
#ifndef KPCM_UNIT_H
#define KPCM_UNIT_H

#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/xarray.h>

#include "why.h"

#define KPCM_MAX_BOXES 128

struct kpcm_bank_ops;
struct kpcm_engine;
struct kpcm_free_register;
struct kpcm_regs;
struct kpcm_unit;

/* A core PMU. */
#define KPCM_UNIT_CORE BIT(0)
/* On hybrid processors: only on the one kind of CPU. */
#define KPCM_UNIT_PERFORMANCE BIT(1)
#define KPCM_UNIT_EFFICIENCY BIT(2)
/* Fine-grained readings leak secrets. */
#define KPCM_UNIT_ENERGY BIT(3)
/* Free-running, but read through perf, whichever engine is asked for. */
#define KPCM_UNIT_PASSIVE BIT(4)

/**
 * struct kpcm_unit_spec - a row of a processor's table
 * @name: of the unit, and of perf's PMU less the box's number
 * @pmu_prefix: what perf's PMU starts with, if not @name
 * @scope: there is a set of boxes for each of these
 * @flags: KPCM_UNIT_*
 * @config_mask: valid bits of an event's code
 * @config1_mask: valid bits of its filter
 * @nr_boxes: the most that the direct or free-running engine may find
 * @nr_counters: general counters in a box
 * @nr_fixed: fixed counters in a box
 * @defaults: codes that the default stream counts, unless 0
 * @any_code: a code that perf accepts, where neither 0 nor a default is one
 * @counts: whether an event can count at all; NULL if the mask says it all
 * @is_spare: optional: whether perf numbers a box that is not there
 * @perf_drops: bits of a code that perf takes, and then does not write
 * @perf_works: optional: tries perf's driver, where some releases are wrong
 * @registers: a free-running unit's events, up to one with no width
 * @absent_codes: a bit for each of those, below 64, that this model lacks
 * @bank_ops: how the direct engine programs a box; NULL if it cannot
 * @layout: for @bank_ops
 * @locate: finds the registers of a box in the domain of @cpu, for the direct
 *	or free-running engine; -ENODEV if it is absent
 * @place: for @locate
 */
struct kpcm_unit_spec {
	const char *name;
	const char *pmu_prefix;
	enum pcm_scope scope;
	unsigned int flags;
	u64 config_mask;
	u64 config1_mask;
	unsigned int nr_boxes;
	unsigned int nr_counters;
	unsigned int nr_fixed;
	u64 defaults[2];
	u64 any_code;
	bool (*counts)(const struct kpcm_unit_spec *spec, u64 config);
	bool (*is_spare)(unsigned int box);
	u64 perf_drops;
	bool (*perf_works)(const struct kpcm_unit *unit);
	const struct kpcm_free_register *registers;
	u64 absent_codes;
	const struct kpcm_bank_ops *bank_ops;
	const void *layout;
	int (*locate)(const struct kpcm_unit_spec *spec, unsigned int cpu,
		      unsigned int box, struct kpcm_regs *regs);
	const void *place;
};

/**
 * struct kpcm_unit - a unit of this machine
 * @node: in kpcm_units
 * @spec: what it is
 * @pmu_types: perf's type for each box; 0 where perf has no such PMU
 * @codes: the free-running event codes below 64 that can be read
 * @engine: the one that holds it, while @nr_holders is not 0
 * @nr_holders: sessions that use it
 * @nr_counters: counters that they hold
 * @sites: struct kpcm_site by the leader of its domain
 */
struct kpcm_unit {
	struct list_head node;
	struct kpcm_unit_spec spec;
	u32 pmu_types[KPCM_MAX_BOXES];
	u64 codes;
	const struct kpcm_engine *engine;
	unsigned int nr_holders;
	unsigned int nr_counters;
	struct xarray sites;
};

/*
 * Guards the topology, units, sites, counters and the list of pipelines. Taken
 * inside the CPU hotplug lock, and outside a pipeline's lock.
 */
extern struct mutex kpcm_lock;
/* Fixed once the module has loaded. */
extern struct list_head kpcm_units;

int kpcm_unit_add(const struct kpcm_unit_spec *spec);
int kpcm_units_add(const struct kpcm_unit_spec *specs);
void kpcm_units_probe(void);
void kpcm_units_free(void);
struct kpcm_unit *kpcm_unit_find(const char *name);
bool kpcm_unit_has_cpu(const struct kpcm_unit *unit, unsigned int cpu);
u32 kpcm_unit_engines(const struct kpcm_unit *unit);
const struct kpcm_engine *kpcm_unit_choose(const struct kpcm_unit *unit,
					   enum pcm_engine wanted);
int kpcm_unit_hold(struct kpcm_unit *unit, enum pcm_engine wanted, bool admin,
		   struct kpcm_why *why);
void kpcm_unit_release(struct kpcm_unit *unit);

#endif
