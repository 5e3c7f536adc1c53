// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens a machine: chooses the source and gathers the CPUs and units. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "feed.h"

struct kp_unit *kp_unit_find(const struct kpcm_machine *machine,
			     const char *name)
{
	for (size_t i = 0; i < machine->nr_units; i++)
		if (!strcmp(machine->units[i].info.name, name))
			return &machine->units[i];
	return NULL;
}

/* Linux numbers three channels a controller on Ice Lake, which may have two. */
bool kp_has_spare_channels(const struct kpcm_machine *machine,
			   const struct kp_unit *unit)
{
	return unit && unit->info.nr_boxes == 12 &&
	       !strcmp(unit->info.name, "uncore_imc") &&
	       kpcm_has_tag(machine, "icx");
}

bool kp_box_is_spare(const struct kpcm_machine *machine,
		     const struct kp_unit *unit, unsigned int box)
{
	/* Only Ice Lake-D has the third. */
	return box % 3 == 2 && kp_has_spare_channels(machine, unit) &&
	       !strstr(machine->id, "-6C");
}

struct kp_unit *kp_unit_add(struct kpcm_machine *machine, const char *name,
			    enum kp_feed_kind feed, enum kpcm_scope scope)
{
	static const char *const drivers[] = {
		[KP_FEED_MODULE] = "module",
		[KP_FEED_PERF] = "perf",
		[KP_FEED_PROCFS] = "procfs",
		[KP_FEED_RESCTRL] = "resctrl",
	};
	struct kp_unit *unit = KP_APPEND(machine->units, machine->nr_units);

	if (!unit)
		return NULL;
	KP_COPY(unit->info.name, name);
	unit->info.driver = drivers[feed];
	unit->info.scope = scope;
	unit->info.engine = feed == KP_FEED_PERF ? KPCM_ENGINE_SHARED :
						   KPCM_ENGINE_FREE;
	unit->info.nr_boxes = 1;
	unit->feed = feed;
	unit->core = kp_listed("cpu,cpu_core,cpu_atom", name);
	return unit;
}

int kp_unit_missing(const struct kpcm_machine *machine, const char *name)
{
	const struct kpcm_info *info = &machine->info;

	if (!strncmp(name, "cpu", 3))
		return kp_fail(
			EOPNOTSUPP, "this machine has no core PMU%s",
			info->hypervisor ?
				": turn on the hypervisor's virtual PMU, or use a bare-metal machine" :
				" that the kernel drives");
	if (!strcmp(name, "resctrl"))
		return kp_fail(
			EOPNOTSUPP,
			"resctrl monitors nothing: where the processor has RDT, mount -t resctrl none /sys/fs/resctrl");
	if (info->hypervisor)
		return kp_fail(EOPNOTSUPP,
			       "this virtual machine has no %s unit", name);
	if (info->source == KPCM_SOURCE_PERF)
		return kp_fail(
			EOPNOTSUPP,
			"perf has no %s unit here, though the kpcm module may",
			name);
	return kp_fail(EOPNOTSUPP, "this machine has no %s unit", name);
}

static int query_module(struct kpcm_machine *machine, enum kpcm_source source)
{
	bool netlink = source == KPCM_SOURCE_NETLINK;
	int (*query)(struct kpcm_machine *) = netlink ? kp_netlink_query :
							kp_device_query;
	int err = query(machine);

	if (err == -ENOENT && !geteuid())
		err = kp_module_load() ?: query(machine);
	if (err)
		return err;
	machine->info.source = netlink ? source : KPCM_SOURCE_IOCTL;
	machine->feeds[KP_FEED_MODULE] = netlink ? &kp_netlink_ops :
						   &kp_device_ops;
	machine->feeds[KP_FEED_MODULE_TASK] = &kp_device_ops;
	return 0;
}

static int choose_source(struct kpcm_machine *machine, enum kpcm_source source)
{
	if (source != KPCM_SOURCE_PERF) {
		int err = query_module(machine, source);

		if (!err || source != KPCM_SOURCE_AUTO || machine->nr_cpus)
			return err;
		KP_COPY(machine->fallback, kpcm_error());
		machine->info.fallback = machine->fallback;
	}
	machine->info.source = KPCM_SOURCE_PERF;
	return kp_sysfs_cpus(machine);
}

static int load_tables(struct kpcm_machine *machine)
{
	int err = kp_topology_index(machine);

	machine->info.id = machine->id;
	machine->info.table = machine->table;
	machine->cores = kp_unit_find(machine, "cpu_atom") ? KP_ALL_CORES : 1;
	err = err ?: kp_tables_load(machine);
	machine->core_units[0] = "cpu";
	if (machine->cores == KP_ALL_CORES || kp_unit_find(machine, "cpu_core"))
		machine->core_units[0] = "cpu_core";
	machine->core_units[1] = "cpu_atom";
	return err;
}

/*
 * Linux 6.12 reads each of these processors' links at the first one's address,
 * and 6.1 does not. The module looks at the registers; this cannot.
 */
static void distrust_perf_links(struct kpcm_machine *machine)
{
	struct utsname system;

	if (!kpcm_has_tag(machine, "spr") || uname(&system) ||
	    strverscmp(system.release, "6.2") < 0)
		return;
	for (size_t i = 0; i < machine->nr_units; i++) {
		struct kp_unit *unit = &machine->units[i];

		if (unit->feed == KP_FEED_PERF && !unit->info.problem &&
		    kp_listed("uncore_upi,uncore_m3upi", unit->info.name))
			unit->info.problem =
				"this kernel's perf may take every UPI link for the first: load the kpcm module";
	}
}

static int open_here(struct kpcm_machine *machine, enum kpcm_source source)
{
	int err;

	machine->feeds[KP_FEED_PERF] = &kp_perf_ops;
	machine->feeds[KP_FEED_PERF_TASK] = &kp_perf_ops;
	machine->feeds[KP_FEED_PROCFS] = &kp_procfs_ops;
	machine->feeds[KP_FEED_RESCTRL] = &kp_resctrl_ops;
	kp_identify(machine);
	err = choose_source(machine, source) ?: kp_sysfs_units(machine);
	if (err)
		return err;
	if (!kp_unit_add(machine, "procfs", KP_FEED_PROCFS, KPCM_SCOPE_CPU))
		return kp_no_memory();
	err = kp_resctrl_query(machine) ?: load_tables(machine);
	if (err)
		return err;
	distrust_perf_links(machine);
	if (machine->info.hypervisor)
		kp_probe_guest(machine);
	return 0;
}

static int hand_over(struct kpcm_machine *machine, int err,
		     struct kpcm_machine **result)
{
	if (err)
		kpcm_close(machine);
	*result = err ? NULL : machine;
	return err;
}

int kpcm_open(enum kpcm_source source, struct kpcm_machine **machine)
{
	struct kpcm_machine *new;

	if (source > KPCM_SOURCE_PERF)
		return kp_fail(EINVAL, "unknown source %u", source);
	new = calloc(1, sizeof(*new));
	return hand_over(new, new ? open_here(new, source) : kp_no_memory(),
			 machine);
}

static int add_offline_unit(struct kpcm_machine *machine, const char *name)
{
	if (kp_unit_find(machine, name) ||
	    kp_unit_add(machine, name, KP_FEED_MODULE, kp_unit_scope(name)))
		return 0;
	return kp_no_memory();
}

/* It has one CPU of each type, and every unit whose format is known. */
static int open_offline(struct kpcm_machine *machine, const char *processor)
{
	int err;

	machine->info.source = KPCM_SOURCE_NONE;
	KP_COPY(machine->id, processor);
	err = load_tables(machine);
	if (!err && !strcmp(machine->table, "none"))
		return kp_fail(
			ENOENT,
			"unknown processor '%.48s': give a table's name, such as skx, or an id, such as GenuineIntel-6-55-4",
			processor);
	for (unsigned int n = 0; !err && machine->cores >> n; n++) {
		struct kpcm_cpu *cpu =
			KP_APPEND(machine->cpus, machine->nr_cpus);

		if (!cpu)
			return kp_no_memory();
		*cpu = (struct kpcm_cpu){
			.cpu = n, .core = n, .online = true, .efficiency = n
		};
		err = add_offline_unit(machine, machine->core_units[n]);
	}
	err = err ?: kp_topology_index(machine);

	for (size_t i = 0; !err && i < machine->own.count; i++) {
		const struct kp_entry *entry = &machine->own.entries[i];
		char names[256], *rest = names;

		if (entry->kind != KP_FORMAT || !entry->cores)
			continue;
		KP_COPY(names, entry->name);
		for (char *name; !err && (name = strsep(&rest, ","));)
			if (strcmp(name, "cpu") != 0)
				err = add_offline_unit(machine, name);
	}
	return err;
}

int kpcm_open_offline(const char *processor, struct kpcm_machine **machine)
{
	struct kpcm_machine *new = calloc(1, sizeof(*new));

	return hand_over(new,
			 new ? open_offline(new, processor) : kp_no_memory(),
			 machine);
}

void kpcm_close(struct kpcm_machine *machine)
{
	if (!machine)
		return;
	for (size_t i = 0; i < machine->vendor.count; i++)
		free(machine->vendor.entries[i].name);
	for (size_t i = 0; i < machine->nr_units; i++) {
		struct kp_unit *unit = &machine->units[i];

		while (unit->nr_files > 0)
			free(unit->files[--unit->nr_files]);
		free(unit->files);
		free(unit->pmus);
	}
	free(machine->vendor.entries);
	free(machine->own.entries);
	free(machine->metrics);
	free(machine->text);
	free(machine->units);
	free(machine->places);
	free(machine->cpus);
	free(machine);
}

const struct kpcm_info *kpcm_info(const struct kpcm_machine *machine)
{
	return &machine->info;
}

const struct kpcm_cpu *kpcm_cpu(const struct kpcm_machine *machine,
				size_t index)
{
	return index < machine->nr_cpus ? &machine->cpus[index] : NULL;
}

const struct kpcm_unit *kpcm_unit(const struct kpcm_machine *machine,
				  size_t index)
{
	return index < machine->nr_units ? &machine->units[index].info : NULL;
}
