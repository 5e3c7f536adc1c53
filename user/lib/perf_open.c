// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens a feed's events with perf_event_open(), in as few groups as will run. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perf.h"

/* The events of one unit, on one of its PMUs, for one CPU or task. */
struct site {
	struct kp_feed *feed;
	const struct kp_unit *unit;
	struct kp_pmu *pmu;
	const struct kpcm_cpu *cpu; /* NULL in a task */
	struct kp_group group; /* what its groups start out as */
	unsigned int type;
	bool probe;
	bool *leads; /* for each counter: it does not fit the group before it */
};

static int open_event(struct perf_event_attr *attr,
		      const struct kp_group *group, int leader)
{
	int fd = (int)syscall(SYS_perf_event_open, attr, group->pid, group->cpu,
			      leader, group->flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static int denied(bool whole_cpus)
{
	long long level = 0;

	kp_read_number(&level, "/proc/sys/kernel/perf_event_paranoid");
	return kp_fail(
		EACCES,
		"perf may not count %s (perf_event_paranoid is %lld): run as root, or set it to %d",
		whole_cpus ? "whole CPUs" : "this process", level,
		whole_cpus ? 0 : 2);
}

int kp_perf_permitted(const struct kpcm_machine *machine)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY,
					.disabled = 1 };
	struct kp_group group = { .pid = -1, .cpu = (int)machine->cpus->cpu };
	int fd = open_event(&attr, &group, -1);

	if (fd >= 0)
		close(fd);
	if (fd == -EACCES || fd == -EPERM)
		return denied(true);
	return fd == -ENOSYS ? kp_fail(ENOSYS, "this kernel has no perf") : 0;
}

bool kp_group_read(const struct kp_group *group,
		   struct kp_group_reading *reading)
{
	return group->members->fd >= 0 &&
	       read(group->members->fd, reading, sizeof(*reading)) > 0 &&
	       reading->nr_counts == group->nr_members;
}

void kp_group_close(struct kp_group *group)
{
	for (size_t i = 0; i < group->nr_members; i++) {
		if (group->members[i].fd >= 0)
			close(group->members[i].fd);
		group->members[i].fd = -1;
		group->members[i].count = 0;
	}
	group->enabled_ns = 0;
	group->running_ns = 0;
	group->owed_ns = 0;
}

void kp_group_reopen(struct kp_group *group)
{
	struct kp_member *leader = group->members;

	kp_group_close(group);
	for (size_t i = 0; i < group->nr_members; i++) {
		leader[i].fd = open_event(&leader[i].attr, group, leader->fd);
		if (leader[i].fd < 0) {
			kp_group_close(group);
			return;
		}
	}
	ioctl(leader->fd, PERF_EVENT_IOC_ENABLE, 0);
}

/* perf accepts a group that the watchdog's counter leaves no room for. */
static bool runs(const struct kp_group *group)
{
	struct kp_group_reading before = {}, after = {};
	int leader = group->members->fd;

	if (read(leader, &before, sizeof(before)) < 0 ||
	    ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) ||
	    ioctl(leader, PERF_EVENT_IOC_DISABLE, 0) ||
	    read(leader, &after, sizeof(after)) < 0)
		return false;
	return after.running_ns > before.running_ns;
}

static struct perf_event_attr describe(const struct site *site,
				       const struct kp_counter *counter)
{
	enum kpcm_target target = site->feed->request->config.target;
	bool task = site->group.cpu < 0;
	unsigned int flags = counter->event.flags;

	if (counter->traits & PCM_TRAIT_USER_ONLY)
		flags |= PCM_EVENT_EXCLUDE_KERNEL;
	if (counter->traits & PCM_TRAIT_HOST_ONLY)
		flags |= PCM_EVENT_EXCLUDE_GUEST;
	return (struct perf_event_attr){
		.type = site->type,
		.size = sizeof(struct perf_event_attr),
		.config = counter->event.config,
		.config1 = counter->event.config1,
		.read_format = PERF_FORMAT_GROUP |
			       PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = !task || target == KPCM_TARGET_COMMAND,
		.inherit = task && target != KPCM_TARGET_THREAD,
		.enable_on_exec = task && target == KPCM_TARGET_COMMAND,
		.exclude_user = !!(flags & PCM_EVENT_EXCLUDE_USER),
		.exclude_kernel = !!(flags & PCM_EVENT_EXCLUDE_KERNEL),
		.exclude_host = !!(flags & PCM_EVENT_EXCLUDE_HOST),
		.exclude_guest = !!(flags & PCM_EVENT_EXCLUDE_GUEST),
	};
}

/* Where the kernel refuses its own mode, or guests, it counts the rest. */
static int open_leader(const struct site *site, struct kp_counter *counter,
		       struct kp_member *member)
{
	unsigned int flags = counter->event.flags, concession = 0;

	member->attr = describe(site, counter);
	member->fd = open_event(&member->attr, &site->group, -1);
	if (member->fd == -EACCES && !(flags & PCM_EVENT_EXCLUDE_USER))
		concession = PCM_TRAIT_USER_ONLY;
	if (member->fd == -EOPNOTSUPP && !(flags & PCM_EVENT_EXCLUDE_HOST))
		concession = PCM_TRAIT_HOST_ONLY;
	if (concession & ~counter->traits) {
		counter->traits |= concession;
		return open_leader(site, counter, member);
	}
	return member->fd;
}

static bool join(const struct site *site, const struct kp_counter *counter,
		 const struct kp_group *group, struct kp_member *member)
{
	if (site->group.cpu < 0 || group->nr_members == KP_GROUP_SIZE)
		return false;
	member->attr = describe(site, counter);
	member->attr.disabled = 0;
	member->fd = open_event(&member->attr, group, group->members->fd);
	if (member->fd >= 0 && site->probe && !runs(group)) {
		close(member->fd);
		return false;
	}
	return member->fd >= 0;
}

static int refused(const struct site *site, struct kp_counter *counter, int err)
{
	const struct pcm_event *event = &counter->event;

	/* A thread may end while the others are opened. */
	if (err == -ESRCH)
		return 0;
	/* So perf answers for a box that only other sockets have. */
	if (err == -EINVAL && site->unit->info.scope == KPCM_SCOPE_DIE)
		return 0;
	if (err == -EMFILE || err == -ENFILE)
		return kp_fail(
			EMFILE,
			"perf needs a descriptor for each event on each CPU: raise 'ulimit -n', or load the kpcm module");
	if (err == -EACCES || err == -EPERM)
		denied(site->group.cpu >= 0);
	else if (site->group.flags && (err == -ENOENT || err == -EBADF))
		kp_set_error(
			"the cgroup lacks the perf_event controller, or unit %s the event: see /proc/cgroups",
			event->unit);
	else if (err == -EBUSY)
		kp_set_error(
			"another program has reserved unit %s: see 'kpcm doctor'",
			event->unit);
	else
		kp_set_error("perf cannot count %s event %#llx: %s",
			     event->unit, event->config, strerror(-err));
	return kp_counter_fail(counter);
}

/* Adds the member to the last group, or to a new one. */
static int keep(const struct site *site, bool leads,
		const struct kp_member *member)
{
	struct kp_perf *perf = site->feed->state;
	struct kp_member *slot = NULL;
	struct kp_group *group;

	if (leads) {
		group = KP_APPEND(perf->groups, perf->nr_groups);
		if (group)
			*group = site->group;
	} else {
		group = &perf->groups[perf->nr_groups - 1];
	}
	if (group)
		slot = KP_APPEND(group->members, group->nr_members);
	if (!slot) {
		close(member->fd);
		return kp_no_memory();
	}
	*slot = *member;
	return 0;
}

/* Ice Lake's driver takes an M2M event's extended umask, and never writes it. */
static bool is_truncated(const struct site *site, const struct pcm_event *event)
{
	return event->config >> 32 && !strcmp(event->unit, "uncore_m2m") &&
	       kpcm_has_tag(site->feed->request->machine, "icx");
}

static int open_counter(struct site *site, size_t index, size_t first_group)
{
	struct kp_counter *counter = site->feed->counters[index];
	struct kp_perf *perf = site->feed->state;
	struct kp_member member = { .fd = -1 };
	bool leads = perf->nr_groups == first_group;

	if (is_truncated(site, &counter->event))
		return refused(site, counter, -EOPNOTSUPP);
	if (!leads && !site->group.excluded) {
		leads = site->leads[index] ||
			!join(site, counter, &perf->groups[perf->nr_groups - 1],
			      &member);
		site->leads[index] = leads;
	}
	if (leads && !site->group.excluded &&
	    open_leader(site, counter, &member) < 0)
		return refused(site, counter, member.fd);
	member.leaf = kp_leaf_add(site->feed, index, site->cpu, site->pmu->box);
	return keep(site, leads, &member) ?: member.leaf < 0 ? member.leaf : 0;
}

static int open_site(struct site *site)
{
	struct kp_perf *perf = site->feed->state;
	size_t first_group = perf->nr_groups;
	int err = 0;

	for (size_t i = 0; !err && i < site->feed->nr_counters; i++) {
		const struct kp_counter *counter = site->feed->counters[i];

		if (counter->unit == site->unit && !counter->problem &&
		    (!(counter->event.flags & PCM_EVENT_ONE_BOX) ||
		     counter->event.box == site->pmu->box))
			err = open_counter(site, i, first_group);
	}
	return err;
}

static int open_clock(struct site *site)
{
	struct kp_counter counter = { .traits = PCM_TRAIT_USER_ONLY };
	struct kp_perf *perf = site->feed->state;
	struct kp_member member = { .leaf = -1 };
	struct kpcm_event event;

	site->group.clock = 0;
	if (!site->unit->core ||
	    (!strcmp(site->unit->info.name, "cpu") &&
	     site->unit->nr_pmus == 1) ||
	    kpcm_event_resolve(site->feed->request->machine, "instructions",
			       &event))
		return 0;
	counter.event.config = event.codes->config;
	member.attr = describe(site, &counter);
	member.attr.pinned = 1;
	member.fd = open_event(&member.attr, &site->group, -1);
	if (member.fd < 0)
		return 0;
	if (keep(site, true, &member))
		return -ENOMEM;
	site->group.clock = perf->nr_groups;
	return 0;
}

static int open_thread(struct site *site, pid_t thread)
{
	site->group.pid = thread;
	site->group.cpu = -1;
	return open_clock(site) ?: open_site(site);
}

static int open_process(struct site *site, pid_t pid)
{
	struct dirent **threads;
	char path[64];
	int count, err = 0;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	count = scandir(path, &threads, NULL, NULL);
	if (count < 0)
		return kp_fail(ESRCH, "there is no process %d", pid);
	for (int i = 0; i < count; i++) {
		pid_t thread = (pid_t)strtol(threads[i]->d_name, NULL, 10);

		if (thread && !err)
			err = open_thread(site, thread);
		free(threads[i]);
	}
	free(threads);
	return err;
}

static int open_cpus(struct site *site)
{
	const struct kp_request *request = site->feed->request;
	const struct kpcm_machine *machine = request->machine;
	enum kpcm_scope scope = site->unit->info.scope;
	const char *name = site->pmu->name;
	struct kp_cpuset readers;
	bool listed;
	int err = 0;

	listed = !kp_cpuset_read(&readers, KP_PMU_FOLDER "/%s/cpumask", name) ||
		 !kp_cpuset_read(&readers, KP_PMU_FOLDER "/%s/cpus", name);
	site->probe = site->unit->core && !site->group.flags;
	for (size_t i = 0; !err && i < machine->nr_cpus; i++) {
		const struct kpcm_cpu *cpu = &machine->cpus[i];

		if (!cpu->online ||
		    (listed && !kp_cpuset_has(&readers, cpu->cpu)) ||
		    !kp_request_covers(request, cpu, scope))
			continue;
		site->cpu = site->group.flags ? NULL : cpu;
		site->group.cpu = (int)cpu->cpu;
		site->group.excluded = site->cpu && cpu->isolated &&
				       scope >= KPCM_SCOPE_CORE &&
				       !request->config.cpus;
		err = open_site(site);
		site->probe &= site->group.excluded;
	}
	return err;
}

static int open_cgroup(struct site *site, const char *name)
{
	static const char root[] = "/sys/fs/cgroup";
	struct kp_feed *feed = site->feed;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", root, name);
	if (feed->fd < 0)
		feed->fd = open(path, O_DIRECTORY | O_CLOEXEC);
	if (feed->fd < 0)
		feed->fd = open(name, O_DIRECTORY | O_CLOEXEC);
	if (feed->fd < 0 || faccessat(feed->fd, "cgroup.procs", F_OK, 0))
		return kp_fail(EINVAL, "there is no cgroup '%s' under %s", name,
			       root);
	site->group.pid = feed->fd;
	site->group.flags = PERF_FLAG_PID_CGROUP;
	return open_cpus(site);
}

static int open_pmu(struct site *site)
{
	const struct kpcm_config *config = &site->feed->request->config;
	long long type = kp_pmu_type(site->pmu);

	if (type < 0 || kp_box_is_spare(site->feed->request->machine,
					site->unit, site->pmu->box))
		return 0;
	site->type = type;
	site->group = (struct kp_group){ .pid = -1 };
	if (!kp_follows_task(site->feed->kind))
		return open_cpus(site);
	if (config->target == KPCM_TARGET_CGROUP)
		return open_cgroup(site, config->cgroup);
	if (config->target == KPCM_TARGET_PROCESS)
		return open_process(site, config->pid);
	return open_thread(site, 0);
}

int kp_perf_open(struct kp_feed *feed)
{
	bool leads[KPCM_MAX_EVENTS] = {};
	int err = 0;

	for (size_t i = 0; !err && i < feed->nr_counters; i++) {
		struct site site = { .feed = feed,
				     .unit = feed->counters[i]->unit,
				     .leads = leads };
		size_t first = 0;

		while (feed->counters[first]->unit != site.unit)
			first++;
		for (size_t j = 0; !err && first == i && j < site.unit->nr_pmus;
		     j++) {
			site.pmu = &site.unit->pmus[j];
			err = open_pmu(&site);
		}
	}
	return err;
}
