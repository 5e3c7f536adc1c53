// SPDX-License-Identifier: LGPL-2.1-or-later
/* The CPUs and perf's PMUs, as sysfs shows them. */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "feed.h"

static unsigned int cpu_number(unsigned int cpu, const char *file)
{
	long long number = 0;

	kp_read_number(&number, KP_CPU_FOLDER "/cpu%u/%s", cpu, file);
	return number < 0 ? 0 : number;
}

unsigned int kp_sysfs_l3(unsigned int cpu)
{
	return cpu_number(cpu, "cache/index3/id");
}

int kp_sysfs_cpus(struct kpcm_machine *machine)
{
	struct kp_cpuset online, isolated, tickless, atom;

	if (kp_cpuset_read(&online, KP_CPU_FOLDER "/online"))
		return kp_fail(ENOENT, "cannot read %s/online: mount sysfs",
			       KP_CPU_FOLDER);
	kp_cpuset_read(&isolated, KP_CPU_FOLDER "/isolated");
	kp_cpuset_read(&tickless, KP_CPU_FOLDER "/nohz_full");
	kp_cpuset_read(&atom, KP_PMU_FOLDER "/cpu_atom/cpus");

	/* An offline CPU has no topology to read. */
	for (unsigned int n = 0; n < KPCM_MAX_CPUS; n++) {
		struct kpcm_cpu *cpu;

		if (!kp_cpuset_has(&online, n))
			continue;
		cpu = KP_APPEND(machine->cpus, machine->nr_cpus);
		if (!cpu)
			return kp_no_memory();
		cpu->cpu = n;
		cpu->socket = cpu_number(n, "topology/physical_package_id");
		cpu->die = cpu_number(n, "topology/die_id");
		cpu->core = cpu_number(n, "topology/core_id");
		cpu->l3 = kp_sysfs_l3(n);
		cpu->online = true;
		cpu->isolated = kp_cpuset_has(&isolated, n) ||
				kp_cpuset_has(&tickless, n);
		cpu->efficiency = kp_cpuset_has(&atom, n);
	}
	return 0;
}

bool kp_split_box(char *name, unsigned int *box)
{
	char *last = strrchr(name, '_');
	uint64_t number;

	if (!last || !kp_parse_number(last + 1, &number) || number > UINT_MAX)
		return false;
	*last = '\0';
	*box = number;
	return true;
}

long long kp_pmu_type(struct kp_pmu *pmu)
{
	long long type;

	if (!pmu->type &&
	    !kp_read_number(&type, KP_PMU_FOLDER "/%s/type", pmu->name))
		pmu->type = type + 1;
	return pmu->type - 1;
}

enum kpcm_scope kp_unit_scope(const char *name)
{
	if (kp_listed("cpu,cpu_core,cpu_atom,msr,software,procfs,resctrl_cpu",
		      name))
		return KPCM_SCOPE_CPU;
	if (kp_listed("cstate_core,thermal_core,power_core", name))
		return KPCM_SCOPE_CORE;
	return kp_listed("amd_l3,resctrl", name) ? KPCM_SCOPE_L3 :
						   KPCM_SCOPE_DIE;
}

/* For units whose folder lists every low code that they have. */
static void find_lacking(struct kp_unit *unit, const char *pmu)
{
	char path[PATH_MAX], text[64];
	struct dirent *file;
	uint64_t code;
	DIR *folder;

	unit->lacks = UINT64_MAX;
	snprintf(path, sizeof(path), KP_PMU_FOLDER "/%s/events", pmu);
	folder = opendir(path);
	if (!folder)
		return;
	while ((file = readdir(folder))) {
		if (strchr(file->d_name, '.'))
			continue;
		kp_read_text(text, sizeof(text), "%s/%s", path, file->d_name);
		if (!strncmp(text, "event=", 6) &&
		    kp_parse_number(text + 6, &code) && code < 64)
			unit->lacks &= ~(1ULL << code);
	}
	closedir(folder);
}

static int add_pmu(struct kpcm_machine *machine, const char *file)
{
	bool arm = !strncmp(file, "armv8_", 6) || !strncmp(file, "armv9_", 6);
	char name[KPCM_NAME_SIZE + 8];
	struct kp_unit *unit;
	unsigned int box = 0;
	struct kp_pmu *pmu;

	/* These take an address or a trace, not an event code. */
	if (file[0] == '.' || strlen(file) >= sizeof(name) ||
	    kp_listed("breakpoint,tracepoint,kprobe,uprobe", file) ||
	    kp_listed("intel_pt,intel_bts,ibs_op,ibs_fetch,cs_etm", file))
		return 0;
	KP_COPY(name, arm ? "cpu" : file);
	kp_split_box(name, &box);
	if (strlen(name) >= KPCM_NAME_SIZE)
		return 0;

	unit = kp_unit_find(machine, name) ?:
		       kp_unit_add(machine, name, KP_FEED_PERF,
				   kp_unit_scope(name));
	pmu = unit ? KP_APPEND(unit->pmus, unit->nr_pmus) : NULL;
	if (!pmu)
		return kp_no_memory();
	KP_COPY(pmu->name, file);
	pmu->box = box;
	if (arm)
		find_lacking(unit, file);
	if (unit->feed != KP_FEED_PERF)
		return 0;
	if (box >= unit->info.nr_boxes)
		unit->info.nr_boxes = box + 1;
	if (kp_listed("msr,power,cstate_core,cstate_pkg", name))
		find_lacking(unit, file);
	unit->info.problem = *machine->perf_problem ? machine->perf_problem :
						      NULL;
	return 0;
}

int kp_sysfs_units(struct kpcm_machine *machine)
{
	DIR *folder = opendir(KP_PMU_FOLDER);
	struct dirent *file;
	int err = 0;

	if (!folder)
		return 0;
	if (kp_perf_permitted(machine))
		KP_COPY(machine->perf_problem, kpcm_error());
	while (!err && (file = readdir(folder)))
		err = add_pmu(machine, file->d_name);
	closedir(folder);
	return err;
}
