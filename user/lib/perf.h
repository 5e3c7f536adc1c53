/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The feeds on perf_event_open(): perf_open.c sets up what feed_perf.c reads. */
#ifndef KP_PERF_H
#define KP_PERF_H

#include <linux/perf_event.h>

#include "feed.h"

/* More than any unit has counters, and a bound on what one read returns. */
#define KP_GROUP_SIZE 32

struct kp_member {
	struct perf_event_attr attr;
	int fd;
	int leaf; /* -1 in a clock */
	uint64_t count; /* at the latest reading */
};

/* Events that run together and cost one read. The first member leads. */
struct kp_group {
	struct kp_member *members;
	size_t nr_members;
	pid_t pid; /* or a cgroup's descriptor */
	int cpu;
	unsigned long flags;
	bool excluded;
	/*
	 * A task's event is enabled, but cannot run, while the task is on
	 * another type of core. A pinned event of the same type tells that
	 * from time-sharing: this is its group's index plus one, or 0.
	 */
	size_t clock;
	uint64_t enabled_ns, running_ns; /* at the latest reading */
	uint64_t owed_ns; /* enabled since it last ran */
};

struct kp_group_reading {
	uint64_t nr_counts;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t counts[KP_GROUP_SIZE];
};

struct kp_perf {
	struct kp_group *groups;
	size_t nr_groups;
	uint64_t read_ns;
};

int kp_perf_open(struct kp_feed *feed);
bool kp_group_read(const struct kp_group *group,
		   struct kp_group_reading *reading);
void kp_group_close(struct kp_group *group);
/* Starts it afresh, if its CPU is online. */
void kp_group_reopen(struct kp_group *group);

#endif /* KP_PERF_H */
