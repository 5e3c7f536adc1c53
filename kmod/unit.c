// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "engine/engine.h"
#include "engine/free.h"
#include "engine/regs.h"
#include "topology.h"
#include "unit.h"

DEFINE_MUTEX(kpcm_lock);
LIST_HEAD(kpcm_units);

/* Of two units with one name the first stays, so generic ones come last. */
int kpcm_unit_add(const struct kpcm_unit_spec *spec)
{
	struct kpcm_unit *unit;

	if (kpcm_unit_find(spec->name))
		return 0;
	unit = kzalloc(sizeof(*unit), GFP_KERNEL);
	if (!unit)
		return -ENOMEM;

	unit->spec = *spec;
	unit->spec.nr_boxes =
		clamp_t(unsigned int, spec->nr_boxes, 1, KPCM_MAX_BOXES);
	xa_init(&unit->sites);
	list_add_tail(&unit->node, &kpcm_units);
	return 0;
}

/* Adds rows up to one with no name. */
int kpcm_units_add(const struct kpcm_unit_spec *specs)
{
	int err = 0;

	for (; specs && specs->name && !err; specs++)
		err = kpcm_unit_add(specs);
	return err;
}

/* One more than the highest box that the direct engine finds anywhere. */
static unsigned int count_boxes(const struct kpcm_unit_spec *spec)
{
	unsigned int cpu, box, count = 0;
	struct kpcm_regs regs;

	for_each_cpu(cpu, &kpcm_usable_cpus) {
		if (kpcm_cpu(cpu)->leader[spec->scope] != cpu)
			continue;
		for (box = spec->nr_boxes; box > count; box--) {
			int err = spec->locate(spec, cpu, box - 1, &regs);

			if (!err)
				kpcm_regs_release(&regs);
			/* A box that could not be mapped is there all the same. */
			if (!err || err == -ENOMEM)
				count = box;
		}
	}
	return count;
}

/* Trims the tables to what this machine has, once its CPUs are known. */
void kpcm_units_probe(void)
{
	struct kpcm_unit *unit;
	unsigned int count;

	cpus_read_lock();
	mutex_lock(&kpcm_lock);
	list_for_each_entry(unit, &kpcm_units, node) {
		struct kpcm_unit_spec *spec = &unit->spec;

		if (spec->registers)
			kpcm_free_probe(unit, cpumask_first(&kpcm_usable_cpus));
		if (!spec->bank_ops || spec->flags & KPCM_UNIT_CORE)
			continue;
		count = count_boxes(spec);
		if (!count)
			spec->bank_ops = NULL;
		/* A socket that is still offline may have more. */
		else if (cpumask_subset(cpu_present_mask, &kpcm_seen_cpus))
			spec->nr_boxes = count;
	}
	mutex_unlock(&kpcm_lock);
	cpus_read_unlock();
}

void kpcm_units_free(void)
{
	struct kpcm_unit *unit, *next;

	list_for_each_entry_safe(unit, next, &kpcm_units, node) {
		list_del(&unit->node);
		xa_destroy(&unit->sites);
		kfree(unit);
	}
}

struct kpcm_unit *kpcm_unit_find(const char *name)
{
	struct kpcm_unit *unit;

	list_for_each_entry(unit, &kpcm_units, node)
		if (!strcmp(unit->spec.name, name))
			return unit;
	return NULL;
}

bool kpcm_unit_has_cpu(const struct kpcm_unit *unit, unsigned int cpu)
{
	if (kpcm_cpu(cpu)->info.flags & PCM_CPU_EFFICIENCY)
		return !(unit->spec.flags & KPCM_UNIT_PERFORMANCE);
	return !(unit->spec.flags & KPCM_UNIT_EFFICIENCY);
}

/* A bit for each enum pcm_engine that can drive the unit now. */
u32 kpcm_unit_engines(const struct kpcm_unit *unit)
{
	u32 engines = 0;

	if (unit->spec.registers)
		return BIT(PCM_ENGINE_FREE);
	if (kpcm_shared_engine.nr_boxes(unit))
		engines |= BIT(PCM_ENGINE_SHARED);
	if (unit->spec.bank_ops)
		engines |= BIT(PCM_ENGINE_DIRECT);
	return engines;
}

/* The engine that a request would get, if nothing is in the way; or NULL. */
const struct kpcm_engine *kpcm_unit_choose(const struct kpcm_unit *unit,
					   enum pcm_engine wanted)
{
	u32 engines = kpcm_unit_engines(unit);

	if (engines & BIT(PCM_ENGINE_FREE))
		return &kpcm_free_engine;
	if (unit->spec.flags & KPCM_UNIT_PASSIVE)
		wanted = PCM_ENGINE_AUTO;

	if (wanted != PCM_ENGINE_AUTO)
		engines &= BIT(wanted);
	else if (unit->nr_holders)
		return unit->engine;
	else if (unit->spec.flags & KPCM_UNIT_CORE)
		engines &= BIT(PCM_ENGINE_SHARED);

	if (engines & BIT(PCM_ENGINE_SHARED))
		return &kpcm_shared_engine;
	return engines ? &kpcm_direct_engine : NULL;
}

/* Lockdown does not restrain a module: each has to ask. */
static bool is_locked_down(void)
{
	return security_locked_down(LOCKDOWN_MSR) ||
	       security_locked_down(LOCKDOWN_PCI_ACCESS);
}

/* Whether the direct engine would spare an isolated CPU that perf would use. */
static bool direct_spares_a_cpu(const struct kpcm_unit *unit)
{
	enum pcm_scope scope = unit->spec.scope;
	unsigned int cpu;

	if (!unit->spec.bank_ops || unit->spec.flags & KPCM_UNIT_CORE)
		return false;
	for_each_cpu(cpu, &kpcm_seen_cpus)
		if (kpcm_cpu(cpu)->leader[scope] == cpu &&
		    kpcm_isolated_perf_reader(cpu, scope) >= 0 &&
		    !kpcm_cpu_is_isolated(kpcm_pick_cpu(cpu, scope)))
			return !is_locked_down();
	return false;
}

/* -ENODEV: no engine can. -EOPNOTSUPP: not the one that was asked for. */
int kpcm_unit_hold(struct kpcm_unit *unit, enum pcm_engine wanted, bool admin,
		   struct kpcm_why *why)
{
	const struct kpcm_engine *engine = kpcm_unit_choose(unit, wanted);
	const char *name = unit->spec.name;
	int err;

	lockdep_assert_held(&kpcm_lock);
	if (!engine && !kpcm_unit_choose(unit, PCM_ENGINE_AUTO))
		return -ENODEV;
	if (!engine)
		return kpcm_refuse(
			why, -EOPNOTSUPP,
			"the %s engine cannot drive unit %s here; use the auto engine",
			wanted == PCM_ENGINE_DIRECT ? "direct" : "shared",
			name);
	if (wanted == PCM_ENGINE_DIRECT && !admin &&
	    unit->spec.flags & KPCM_UNIT_CORE)
		return kpcm_refuse(
			why, -EPERM,
			"the direct engine takes the core counters from everyone else, which needs CAP_SYS_ADMIN; run as root, or use the auto engine");
	if (engine == &kpcm_shared_engine && !unit->nr_holders &&
	    wanted == PCM_ENGINE_AUTO && direct_spares_a_cpu(unit))
		engine = &kpcm_direct_engine;
	if (engine == &kpcm_shared_engine && !unit->nr_holders &&
	    unit->spec.perf_works && unit->spec.bank_ops &&
	    !unit->spec.perf_works(unit)) {
		if (wanted != PCM_ENGINE_AUTO)
			return kpcm_refuse(
				why, -EOPNOTSUPP,
				"this kernel's perf reads the wrong registers for unit %s; use the auto engine",
				name);
		engine = &kpcm_direct_engine;
	}
	if (engine == &kpcm_direct_engine && is_locked_down()) {
		if (wanted == PCM_ENGINE_AUTO)
			return -ENODEV;
		return kpcm_refuse(
			why, -EPERM,
			"the kernel is locked down, which forbids the direct engine; use the auto engine");
	}
	if (unit->nr_holders && engine != unit->engine)
		return kpcm_refuse(
			why, -EBUSY,
			"another kpcm session holds unit %s with the %s engine; use the auto engine to join it",
			name, unit->engine->name);

	if (!unit->nr_holders && engine->hold) {
		err = engine->hold(unit, why);
		if (err)
			return err;
	}
	unit->engine = engine;
	unit->nr_holders++;
	return 0;
}

void kpcm_unit_release(struct kpcm_unit *unit)
{
	lockdep_assert_held(&kpcm_lock);
	if (!--unit->nr_holders && unit->engine->release)
		unit->engine->release(unit);
}
