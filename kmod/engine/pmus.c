// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps track of which boxes perf drives. Its drivers load and unload at any
 * time and export nothing, but each of their PMUs is a device on one bus.
 */
#include <linux/cred.h>
#include <linux/device.h>
#include <linux/perf_event.h>
#include <linux/sched/task.h>
#include <linux/string.h>

#include "shared.h"
#include "unit.h"

const struct cred *kpcm_kernel_cred;

/* A PMU outlives the notice of its removal, which waits for this lock. */
static DEFINE_MUTEX(scan_lock);
/* Newer kernels make it const. */
static typeof(((struct device *)NULL)->bus) pmu_bus;

/* The box of a unit that one of perf's PMUs is, or -ENODEV. */
int kpcm_pmu_box(const struct kpcm_unit *unit, const char *pmu_name)
{
	const struct kpcm_unit_spec *spec = &unit->spec;
	const char *rest = pmu_name + str_has_prefix(pmu_name, spec->name);
	unsigned int box;

	if (spec->pmu_prefix)
		return str_has_prefix(pmu_name, spec->pmu_prefix) ? 0 : -ENODEV;
	if (rest == pmu_name)
		return -ENODEV;
	if (!*rest)
		return 0;
	if (*rest != '_' || spec->scope >= PCM_SCOPE_CORE ||
	    kstrtouint(rest + 1, 10, &box) || box >= KPCM_MAX_BOXES)
		return -ENODEV;
	return box;
}

static void set_type(const struct device *dev, u32 type)
{
	struct kpcm_unit *unit;

	list_for_each_entry(unit, &kpcm_units, node) {
		int box = kpcm_pmu_box(unit, dev_name(dev));

		/* Where a prefix covers several PMUs, perf picks the CPU's. */
		if (box >= 0)
			WRITE_ONCE(unit->pmu_types[box],
				   type && unit->spec.pmu_prefix ?
					   PERF_TYPE_RAW :
					   type);
	}
}

static int add_pmu(struct device *dev, void *unused)
{
	const struct pmu *pmu = dev_get_drvdata(dev);

	set_type(dev, pmu->type);
	return 0;
}

static int bus_changes(struct notifier_block *block, unsigned long action,
		       void *dev)
{
	mutex_lock(&scan_lock);
	if (action == BUS_NOTIFY_ADD_DEVICE)
		add_pmu(dev, NULL);
	else if (action == BUS_NOTIFY_REMOVED_DEVICE)
		set_type(dev, 0);
	mutex_unlock(&scan_lock);
	return NOTIFY_OK;
}

static struct notifier_block bus_notifier = {
	.notifier_call = bus_changes,
};

int kpcm_pmus_init(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *event;
	int err;

	/* The only way to the bus is through an event. */
	event = perf_event_create_kernel_counter(&attr, -1, current, NULL,
						 NULL);
	if (IS_ERR(event))
		return PTR_ERR(event);
	pmu_bus = event->pmu->dev->bus;
	perf_event_release_kernel(event);

	kpcm_kernel_cred = prepare_kernel_cred(&init_task);
	if (!kpcm_kernel_cred)
		return -ENOMEM;
	err = bus_register_notifier(pmu_bus, &bus_notifier);
	if (err) {
		put_cred(kpcm_kernel_cred);
		return err;
	}
	mutex_lock(&scan_lock);
	bus_for_each_dev(pmu_bus, NULL, NULL, add_pmu);
	mutex_unlock(&scan_lock);
	return 0;
}

void kpcm_pmus_exit(void)
{
	bus_unregister_notifier(pmu_bus, &bus_notifier);
	put_cred(kpcm_kernel_cred);
}
