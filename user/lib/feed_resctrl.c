// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Cache occupancy and memory traffic of each L3, from resctrl. It only reads:
 * the control groups that exist cover every task between them.
 */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "feed.h"

#define ROOT "/sys/fs/resctrl"
#define OCCUPANCY 1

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
	struct reading last, now;
};

struct resctrl {
	struct domain *domains; /* one for each leaf */
	size_t nr_domains;
	uint64_t read_ns;
};

int kp_resctrl_query(struct kpcm_machine *machine)
{
	struct kp_unit *unit;
	char features[512];

	if (kp_read_text(features, sizeof(features),
			 ROOT "/info/L3_MON/mon_features"))
		return 0;
	unit = kp_unit_add(machine, "resctrl", KP_FEED_RESCTRL, KPCM_SCOPE_L3);
	if (!unit)
		return kp_no_memory();
	unit->lacks = UINT64_MAX;
	for (size_t code = OCCUPANCY; code < ARRAY_SIZE(files); code++)
		if (strstr(features, files[code]))
			unit->lacks &= ~(1ULL << code);
	return 0;
}

static int add_domains(struct kp_feed *feed, size_t index)
{
	const struct kpcm_machine *machine = feed->request->machine;
	struct kp_counter *counter = feed->counters[index];
	struct resctrl *resctrl = feed->state;
	struct kp_cpuset done = {};

	if (counter->event.config >= ARRAY_SIZE(files))
		return kp_fail(EINVAL, "unit resctrl has events 1 to 3");
	counter->traits |= PCM_TRAIT_COARSE;
	if (counter->event.config == OCCUPANCY)
		counter->traits |= PCM_TRAIT_LEVEL;
	for (size_t i = 0; i < machine->nr_cpus; i++) {
		const struct kpcm_cpu *cpu = &machine->cpus[i];
		unsigned int first =
			kp_domain_first(machine, cpu, KPCM_SCOPE_L3)->cpu;
		struct domain *domain;

		/* Only a CPU that is online tells its cache's id. */
		if (!cpu->online || kp_cpuset_has(&done, first) ||
		    !kp_request_covers(feed->request, cpu, KPCM_SCOPE_L3))
			continue;
		kp_cpuset_add(&done, first);
		domain = KP_APPEND(resctrl->domains, resctrl->nr_domains);
		if (!domain || kp_leaf_add(feed, index, cpu, 0) < 0)
			return kp_no_memory();
		domain->code = counter->event.config;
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

/* A control group's files include its monitoring groups. */
static void add_group(struct resctrl *resctrl, const struct dirent *group)
{
	for (size_t i = 0; i < resctrl->nr_domains; i++) {
		struct domain *domain = &resctrl->domains[i];
		long long bytes;

		if (kp_read_number(&bytes, ROOT "/%s/mon_data/mon_L3_%02u/%s",
				   group->d_name, domain->l3,
				   files[domain->code]))
			continue;
		domain->now.bytes += bytes;
		domain->now.groups += (group->d_ino + 1) * group->d_ino + 1;
	}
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
			if (file->d_type == DT_DIR &&
			    !kp_listed("..,info,mon_data,mon_groups",
				       file->d_name))
				add_group(resctrl, file);
		closedir(folder);
	}
	for (size_t i = 0; i < resctrl->nr_domains; i++)
		settle(&resctrl->domains[i], &feed->leaves[i],
		       now_ns - resctrl->read_ns);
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
