// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counts through perf: whole CPUs without the module, processes and cgroups. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "perf.h"

/* perf's RAPL driver counts in these, whatever the hardware's unit. */
#define JOULES_PER_COUNT 0x1p-32

static int check_counter(struct kp_counter *counter)
{
	const struct kp_unit *unit = counter->unit;

	if (!strncmp(unit->info.name, "power", 5))
		counter->scale = JOULES_PER_COUNT;
	if (!(counter->event.flags & PCM_EVENT_ONE_BOX))
		return 0;
	for (size_t i = 0; i < unit->nr_pmus; i++)
		if (unit->pmus[i].box == counter->event.box)
			return 0;
	counter->absent = true;
	kp_set_error("this machine has no %s_%u", unit->info.name,
		     counter->event.box);
	return kp_counter_fail(counter);
}

static int check_opened(struct kp_feed *feed, size_t index)
{
	const struct pcm_event *event = &feed->counters[index]->event;

	for (size_t i = 0; i < feed->nr_values; i++)
		if (feed->layout[i].event == index)
			return 0;
	kp_set_error("perf counts %s event %#llx nowhere", event->unit,
		     event->config);
	return kp_counter_fail(feed->counters[index]);
}

static int perf_start(struct kp_feed *feed)
{
	struct kp_perf *perf = calloc(1, sizeof(*perf));
	int err = perf ? 0 : kp_no_memory();

	feed->state = perf;
	for (size_t i = 0; !err && i < feed->nr_counters; i++)
		err = check_counter(feed->counters[i]);
	err = err ?: kp_perf_open(feed);
	for (size_t i = 0; !err && i < feed->nr_counters; i++)
		err = check_opened(feed, i);
	if (err)
		return err;
	for (size_t i = 0; i < perf->nr_groups; i++)
		if (perf->groups[i].cpu >= 0 && !perf->groups[i].excluded)
			ioctl(perf->groups[i].members->fd,
			      PERF_EVENT_IOC_ENABLE, 0);
	perf->read_ns = kp_now_ns();
	return 0;
}

/* Each interval is scaled by itself, so that totals never fall. */
static void account(struct kp_feed *feed, struct kp_group *group,
		    const struct kp_group_reading *reading)
{
	uint64_t enabled = reading->enabled_ns - group->enabled_ns;
	uint64_t running = reading->running_ns - group->running_ns;
	uint64_t span = running ? group->owed_ns + enabled : 0;
	bool shared;

	/* A clock is read a moment before its groups. */
	if (group->clock && running + running / 1024 >= span && running)
		span = enabled = running;
	shared = running < enabled || running < span;
	group->owed_ns = running ? 0 : group->owed_ns + enabled;
	group->enabled_ns = reading->enabled_ns;
	group->running_ns = reading->running_ns;

	for (size_t i = 0; i < group->nr_members; i++) {
		struct kp_member *member = &group->members[i];
		uint64_t count = reading->counts[i] - member->count;
		struct pcm_value *value;

		if (member->leaf < 0)
			continue;
		if (running) {
			member->count = reading->counts[i];
			if (shared)
				count = (double)count * span / running;
		}
		value = &feed->leaves[member->leaf].value;
		value->total += running ? count : 0;
		value->time_ns += span;
		value->covered_ns += running;
		value->expected_ns += enabled;
		value->status = shared ? PCM_STATUS_TIME_SHARED : 0;
	}
}

static void pass_over(struct kp_feed *feed, const struct kp_group *group,
		      uint64_t ns, unsigned int status)
{
	for (size_t i = 0; i < group->nr_members; i++)
		if (group->members[i].leaf >= 0)
			kp_leaf_advance(&feed->leaves[group->members[i].leaf],
					0, ns, status);
}

static void read_group(struct kp_feed *feed, struct kp_group *group,
		       uint64_t elapsed_ns)
{
	const struct kp_perf *perf = feed->state;
	bool whole_cpu = !kp_follows_task(feed->kind);
	struct kp_group_reading reading;

	if (group->excluded) {
		pass_over(feed, group, elapsed_ns, PCM_STATUS_EXCLUDED);
		return;
	}
	if (kp_group_read(group, &reading) &&
	    !(whole_cpu && reading.enabled_ns == group->enabled_ns)) {
		if (group->clock)
			reading.enabled_ns =
				perf->groups[group->clock - 1].running_ns;
		account(feed, group, &reading);
		return;
	}
	if (group->cpu < 0) {
		pass_over(feed, group, elapsed_ns, PCM_STATUS_LOST);
		return;
	}
	/* Going offline ends a CPU's events, and coming back does not mend them. */
	kp_group_reopen(group);
	pass_over(feed, group, elapsed_ns,
		  group->members->fd < 0 ? PCM_STATUS_OFFLINE :
					   PCM_STATUS_LOST);
}

static int perf_read(struct kp_feed *feed, struct pcm_sample *sample)
{
	struct kp_perf *perf = feed->state;
	uint64_t now_ns = kp_now_ns();

	for (size_t i = 0; i < perf->nr_groups; i++)
		read_group(feed, &perf->groups[i], now_ns - perf->read_ns);
	perf->read_ns = now_ns;
	kp_leaves_sum(feed, sample);
	return 0;
}

static void perf_stop(struct kp_feed *feed)
{
	struct kp_perf *perf = feed->state;

	if (!perf)
		return;
	for (size_t i = 0; i < perf->nr_groups; i++) {
		kp_group_close(&perf->groups[i]);
		free(perf->groups[i].members);
	}
	free(perf->groups);
}

const struct kp_feed_ops kp_perf_ops = {
	.start = perf_start,
	.read = perf_read,
	.stop = perf_stop,
};
