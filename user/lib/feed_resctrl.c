// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Cache occupancy and memory traffic of each L3, from resctrl. It only reads:
 * the control groups that exist cover every task between them. Where somebody
 * has given each CPU a monitoring group, unit resctrl_cpu reads those.
 */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "feed.h"

#define ROOT "/sys/fs/resctrl"
#define OCCUPANCY 1
#define CPU_GROUP "mon_groups/cpu%u"

/* By event code, which is the hardware's. */
static const char *const files[] = { NULL, "llc_occupancy", "mbm_total_bytes",
				     "mbm_local_bytes" };

struct reading {
	uint64_t bytes;
	uint64_t groups; /* a hash of those that add up to it; 0 for none */
};

struct domain {
	unsigned int code;
	unsigned int l3;
	const struct kpcm_cpu *cpu; /* NULL for the whole L3 */
	struct reading last, now;
};

struct resctrl {
	struct domain *domains; /* one for each leaf */
	size_t nr_domains;
	uint64_t read_ns;
};

static bool is_control_group(const struct dirent *file)
{
	return file->d_type == DT_DIR &&
	       !kp_listed("..,info,mon_data,mon_groups", file->d_name);
}

/* With "." among them. */
static size_t count_groups(const char *path)
{
	DIR *folder = opendir(path);
	size_t count = 0;

	if (!folder)
		return 0;
	for (struct dirent *file; (file = readdir(folder));)
		count += is_control_group(file);
	closedir(folder);
	return count;
}

static bool has_own_group(const struct kpcm_cpu *cpu)
{
	long long member;

	return !kp_read_number(&member, ROOT "/" CPU_GROUP "/cpus_list",
			       cpu->cpu) &&
	       member == cpu->cpu;
}

/* Any other group would take its tasks' counts away from the CPUs. */
static bool has_cpu_groups(const struct kpcm_machine *machine)
{
	size_t count = 0;

	for (size_t i = 0; i < machine->nr_cpus; i++) {
		if (has_own_group(&machine->cpus[i]))
			count++;
		else if (machine->cpus[i].online)
			return false;
	}
	return count_groups(ROOT) == 1 &&
	       count_groups(ROOT "/mon_groups") == count + 1;
}

static int add_unit(struct kpcm_machine *machine, const char *name,
		    const char *features)
{
	struct kp_unit *unit = kp_unit_add(machine, name, KP_FEED_RESCTRL,
					   kp_unit_scope(name));

	if (!unit)
		return kp_no_memory();
	unit->lacks = UINT64_MAX;
	for (size_t code = OCCUPANCY; code < ARRAY_SIZE(files); code++)
		if (strstr(features, files[code]))
			unit->lacks &= ~(1ULL << code);
	return 0;
}

int kp_resctrl_query(struct kpcm_machine *machine)
{
	char features[512];
	int err;

	if (kp_read_text(features, sizeof(features),
			 ROOT "/info/L3_MON/mon_features"))
		return 0;
	err = add_unit(machine, "resctrl", features);
	if (!err && has_cpu_groups(machine))
		err = add_unit(machine, "resctrl_cpu", features);
	return err;
}

static int add_domains(struct kp_feed *feed, size_t index)
{
	const struct kpcm_machine *machine = feed->request->machine;
	struct kp_counter *counter = feed->counters[index];
	struct resctrl *resctrl = feed->state;
	enum kpcm_scope scope = counter->unit->info.scope;
	struct kp_cpuset done = {};

	if (counter->event.config >= ARRAY_SIZE(files))
		return kp_fail(EINVAL, "unit resctrl has events 1 to 3");
	counter->traits |= PCM_TRAIT_COARSE;
	if (counter->event.config == OCCUPANCY)
		counter->traits |= PCM_TRAIT_LEVEL;
	for (size_t i = 0; i < machine->nr_cpus; i++) {
		const struct kpcm_cpu *cpu = &machine->cpus[i];
		unsigned int first = kp_domain_first(machine, cpu, scope)->cpu;
		struct domain *domain;

		/* Only a CPU that is online tells its cache's id. */
		if (!cpu->online || kp_cpuset_has(&done, first) ||
		    !kp_request_covers(feed->request, cpu, scope))
			continue;
		kp_cpuset_add(&done, first);
		domain = KP_APPEND(resctrl->domains, resctrl->nr_domains);
		if (!domain || kp_leaf_add(feed, index, cpu, 0) < 0)
			return kp_no_memory();
		domain->code = counter->event.config;
		domain->cpu = scope == KPCM_SCOPE_CPU ? cpu : NULL;
		domain->l3 = kp_sysfs_l3(cpu->cpu);
	}
	return 0;
}

static int resctrl_start(struct kp_feed *feed)
{
	int err = 0;

	feed->state = calloc(1, sizeof(struct resctrl));
	if (!feed->state)
		return kp_no_memory();
	for (size_t i = 0; !err && i < feed->nr_counters; i++)
		err = add_domains(feed, i);
	return err;
}

static void add_reading(struct domain *domain, const char *group, ino_t inode)
{
	long long bytes;

	if (kp_read_number(&bytes, ROOT "/%s/mon_data/mon_L3_%02u/%s", group,
			   domain->l3, files[domain->code]))
		return;
	domain->now.bytes += bytes;
	domain->now.groups += (inode + 1) * inode + 1;
}

/* A control group's files include its monitoring groups. */
static void add_group(struct resctrl *resctrl, const struct dirent *group)
{
	for (size_t i = 0; i < resctrl->nr_domains; i++)
		if (!resctrl->domains[i].cpu)
			add_reading(&resctrl->domains[i], group->d_name,
				    group->d_ino);
}

static void add_cpu_group(struct domain *domain)
{
	char path[64];
	struct stat group;

	snprintf(path, sizeof(path), ROOT "/" CPU_GROUP, domain->cpu->cpu);
	if (!stat(path, &group) && has_own_group(domain->cpu))
		add_reading(domain, path + sizeof(ROOT), group.st_ino);
}

static void settle(struct domain *domain, struct kp_leaf *leaf, uint64_t ns)
{
	struct reading now = domain->now, last = domain->last;

	if (now.groups && domain->code == OCCUPANCY) {
		leaf->value.total = 0;
		kp_leaf_advance(leaf, now.bytes, ns, 0);
	} else if (now.groups && now.groups == last.groups &&
		   now.bytes >= last.bytes) {
		kp_leaf_advance(leaf, now.bytes - last.bytes, ns, 0);
	} else {
		/* A group that comes or goes moves the sum by its whole past. */
		kp_leaf_advance(leaf, 0, ns, PCM_STATUS_LOST);
	}
	domain->last = now;
	domain->now = (struct reading){};
}

static void refresh(struct kp_feed *feed, uint64_t now_ns)
{
	struct resctrl *resctrl = feed->state;
	DIR *folder = opendir(ROOT);

	if (folder) {
		for (struct dirent *file; (file = readdir(folder));)
			if (is_control_group(file))
				add_group(resctrl, file);
		closedir(folder);
	}
	for (size_t i = 0; i < resctrl->nr_domains; i++) {
		if (resctrl->domains[i].cpu)
			add_cpu_group(&resctrl->domains[i]);
		settle(&resctrl->domains[i], &feed->leaves[i],
		       now_ns - resctrl->read_ns);
	}
	resctrl->read_ns = now_ns;
}

static int resctrl_read(struct kp_feed *feed, struct pcm_sample *sample)
{
	const struct resctrl *resctrl = feed->state;
	uint64_t now_ns = kp_now_ns();

	if (now_ns - resctrl->read_ns >= KP_COARSE_NS)
		refresh(feed, now_ns);
	kp_leaves_sum(feed, sample);
	return 0;
}

static void resctrl_stop(struct kp_feed *feed)
{
	struct resctrl *resctrl = feed->state;

	if (resctrl)
		free(resctrl->domains);
}

const struct kp_feed_ops kp_resctrl_ops = {
	.start = resctrl_start,
	.read = resctrl_read,
	.stop = resctrl_stop,
};
