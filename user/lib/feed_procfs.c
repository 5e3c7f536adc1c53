// SPDX-License-Identifier: LGPL-2.1-or-later
/* The kernel's idle time, which needs neither a PMU nor a privilege. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "feed.h"

#define STAT "/proc/stat"

struct idle {
	int leaf; /* plus one; 0 if the CPU is not wanted */
	uint64_t ticks;
	uint64_t read_ns; /* when it was last online */
};

struct procfs {
	uint64_t read_ns;
	struct idle cpus[KPCM_MAX_CPUS];
};

static int procfs_start(struct kp_feed *feed)
{
	const struct kpcm_machine *machine = feed->request->machine;
	struct procfs *procfs = calloc(1, sizeof(*procfs));

	if (!procfs)
		return kp_no_memory();
	feed->state = procfs;
	if (feed->nr_counters > 1 || feed->counters[0]->event.config)
		return kp_fail(EINVAL, "unit procfs has one event, idle-time");
	if (access(STAT, R_OK))
		return kp_fail(EOPNOTSUPP, "cannot read %s", STAT);
	feed->counters[0]->traits |= PCM_TRAIT_COARSE;
	feed->counters[0]->scale = 1.0 / (double)sysconf(_SC_CLK_TCK);
	for (size_t i = 0; i < machine->nr_cpus; i++) {
		const struct kpcm_cpu *cpu = &machine->cpus[i];
		int leaf;

		if (!kp_cpuset_has(&feed->request->cpus, cpu->cpu))
			continue;
		leaf = kp_leaf_add(feed, 0, cpu, 0);
		if (leaf < 0)
			return leaf;
		procfs->cpus[cpu->cpu].leaf = leaf + 1;
	}
	return 0;
}

/* "cpu3 user nice system idle iowait ..." */
static void take_line(struct kp_feed *feed, char *line, uint64_t now_ns)
{
	struct procfs *procfs = feed->state;
	uint64_t fields[6], ticks;
	struct idle *idle;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strtoull(line, &line, 10);
	if (fields[0] >= KPCM_MAX_CPUS || !procfs->cpus[fields[0]].leaf)
		return;
	idle = &procfs->cpus[fields[0]];
	ticks = fields[4] + fields[5];
	/* The kernel's iowait time can step back. */
	if (idle->read_ns == procfs->read_ns && ticks < idle->ticks)
		ticks = idle->ticks;
	if (idle->read_ns == procfs->read_ns)
		kp_leaf_advance(&feed->leaves[idle->leaf - 1],
				ticks - idle->ticks, now_ns - idle->read_ns, 0);
	idle->ticks = ticks;
	idle->read_ns = now_ns;
}

static int refresh(struct kp_feed *feed, uint64_t now_ns)
{
	struct procfs *procfs = feed->state;
	FILE *file = fopen(STAT, "re");
	char line[256];

	if (!file)
		return kp_fail_errno("cannot read %s", STAT);
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3))
		if (line[3] != ' ')
			take_line(feed, line + 3, now_ns);
	fclose(file);
	for (size_t i = 0; i < feed->nr_leaves; i++) {
		struct kp_leaf *leaf = &feed->leaves[i];

		if (leaf->value.time_ns != now_ns)
			kp_leaf_advance(leaf, 0, now_ns - leaf->value.time_ns,
					PCM_STATUS_OFFLINE);
	}
	procfs->read_ns = now_ns;
	return 0;
}

static int procfs_read(struct kp_feed *feed, struct pcm_sample *sample)
{
	const struct procfs *procfs = feed->state;
	uint64_t now_ns = kp_now_ns();
	int err = 0;

	if (now_ns - procfs->read_ns >= KP_COARSE_NS)
		err = refresh(feed, now_ns);
	kp_leaves_sum(feed, sample);
	return err;
}

const struct kp_feed_ops kp_procfs_ops = {
	.start = procfs_start,
	.read = procfs_read,
};
