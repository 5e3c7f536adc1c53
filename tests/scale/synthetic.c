// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Stands in for kpcm_open(): a machine of $SYNTHETIC_CPUS CPUs, whose samples
 * come without a wait. It is a Skylake-SP, unless $SYNTHETIC_PROCESSOR names
 * another. A socket has 128 CPUs, in two dies, but there are at least two
 * sockets. CPU n's sibling is n plus half their number.
 *
 * In 10 ms a counter counts 100 * (1000 + cpu + box) * (1 + config % 7), where
 * cpu is the lowest of its domain. The TSC runs at 2 GHz. A temperature is
 * 40 + cpu % 50, and its limit 100.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "lib/feed.h"

#define TSC_HZ 2e9
#define BATCH 10

static const struct {
	const char *unit;
	unsigned int nr_boxes;
} boxes[] = {
	{ "uncore_imc", 6 },
	{ "uncore_cha", 4 },
	{ "uncore_upi", 3 },
	{ "uncore_iio", 6 },
};

struct state {
	uint64_t seq;
	struct pcm_sample *step; /* what each period adds */
	struct pcm_sample *samples[2];
};

static uint64_t count_of(const struct kp_feed *feed,
			 const struct kp_counter *counter, unsigned int place)
{
	uint64_t ns = feed->request->config.period_ns;
	uint64_t config = counter->event.config;

	if (counter->traits & PCM_TRAIT_LEVEL)
		return config == PCM_THERMAL_LIMIT ? 100 : 40 + place % 50;
	if (!strcmp(counter->event.unit, "msr") && config == PCM_MSR_TSC)
		return 2 * ns;
	return (1000 + place) * (1 + config % 7) * ns / 100000;
}

static int add_leaves(struct kp_feed *feed, size_t index)
{
	const struct kpcm_machine *machine = feed->request->machine;
	struct kp_counter *counter = feed->counters[index];
	const struct kpcm_unit *unit = &counter->unit->info;

	if (!strncmp(unit->name, "thermal", 7))
		counter->traits |= PCM_TRAIT_LEVEL;
	for (size_t i = 0; i < machine->nr_cpus; i++) {
		const struct kpcm_cpu *cpu = &machine->cpus[i];

		if (kp_domain_first(machine, cpu, unit->scope) != cpu ||
		    !kp_request_covers(feed->request, cpu, unit->scope))
			continue;
		for (unsigned int box = 0; box < unit->nr_boxes; box++) {
			int leaf;

			if ((counter->event.flags & PCM_EVENT_ONE_BOX) &&
			    counter->event.box != box)
				continue;
			leaf = kp_leaf_add(feed, index, cpu, box);
			if (leaf < 0)
				return leaf;
			kp_leaf_advance(&feed->leaves[leaf],
					count_of(feed, counter, cpu->cpu + box),
					feed->request->config.period_ns, 0);
		}
	}
	return 0;
}

static bool is_level(const struct kp_feed *feed, size_t value)
{
	return feed->counters[feed->layout[value].event]->traits &
	       PCM_TRAIT_LEVEL;
}

/* A sum of levels is the highest, which the first samples get for good. */
static void set_levels(const struct kp_feed *feed, struct state *state)
{
	struct pcm_value *step = (struct pcm_value *)(state->step + 1);
	struct pcm_value *first = (struct pcm_value *)(state->samples[0] + 1);

	for (size_t i = 0; i < feed->nr_leaves; i++) {
		const struct kp_leaf *leaf = &feed->leaves[i];

		for (size_t j = 0; j < leaf->nr_slots; j++) {
			size_t at = leaf->slots[j];

			if (!is_level(feed, at))
				break;
			first[at].total =
				MAX(first[at].total, leaf->value.total);
			step[at].total = 0;
		}
	}
}

static int start(struct kp_feed *feed)
{
	struct state *state = calloc(1, sizeof(*state));
	int err = state ? 0 : kp_no_memory();

	feed->state = state;
	for (size_t i = 0; !err && i < feed->nr_counters; i++)
		err = add_leaves(feed, i);
	if (err)
		return err;
	state->step = calloc(1, kp_sample_size(feed));
	state->samples[0] = calloc(1, kp_sample_size(feed));
	state->samples[1] = calloc(1, kp_sample_size(feed));
	if (!state->step || !state->samples[0] || !state->samples[1])
		return kp_no_memory();
	kp_leaves_sum(feed, state->step);
	set_levels(feed, state);
	return 0;
}

static int next(struct kp_feed *feed, const struct pcm_sample **sample)
{
	struct state *state = feed->state;
	const struct pcm_value *step = (void *)(state->step + 1);
	const struct pcm_value *from =
		(void *)(state->samples[state->seq % 2] + 1);
	struct pcm_sample *head = state->samples[++state->seq % 2];
	struct pcm_value *to = (void *)(head + 1);

	head->seq = state->seq;
	head->time_ns = state->seq * feed->request->config.period_ns;
	for (size_t i = 0; i < feed->nr_values; i++) {
		uint64_t ns = from[i].time_ns + step[i].time_ns;

		to[i] = (struct pcm_value){ from[i].total + step[i].total,
					    ns,
					    ns,
					    ns,
					    0,
					    step[i].parts };
	}
	*sample = head;
	return state->seq % BATCH != 0;
}

static void stop(struct kp_feed *feed)
{
	struct state *state = feed->state;
	const char *path = getenv("SYNTHETIC_PEAK_FILE");
	FILE *file = path ? fopen(path, "we") : NULL;
	struct rusage usage;

	if (file) {
		getrusage(RUSAGE_SELF, &usage);
		fprintf(file, "%ld\n", usage.ru_maxrss);
		fclose(file);
	}
	if (!state)
		return;
	free(state->step);
	free(state->samples[0]);
	free(state->samples[1]);
}

static const struct kp_feed_ops ops = { .start = start,
					.next = next,
					.stop = stop };

static int add_cpus(struct kpcm_machine *machine, unsigned int count)
{
	unsigned int per_die = MIN(count / 8, 32);

	if (count < 8 || count > KPCM_MAX_CPUS)
		return kp_fail(EINVAL, "set SYNTHETIC_CPUS, from 8 to 4096");
	for (unsigned int n = 1; n < count; n++) {
		struct kpcm_cpu *cpu =
			KP_APPEND(machine->cpus, machine->nr_cpus);
		unsigned int die = n % (count / 2) / per_die;

		if (!cpu)
			return kp_no_memory();
		*cpu = (struct kpcm_cpu){ .cpu = n,
					  .socket = die / 2,
					  .die = die % 2,
					  .l3 = die,
					  .core = n % (count / 2) % per_die,
					  .online = true };
	}
	return kp_topology_index(machine);
}

/* The linker sends the tool's calls of kpcm_open() here. */
int open_synthetic(enum kpcm_source source,
		   struct kpcm_machine **machine) __asm__("__wrap_kpcm_open");

int open_synthetic(enum kpcm_source source, struct kpcm_machine **machine)
{
	int err = kpcm_open_offline(getenv("SYNTHETIC_PROCESSOR") ?: "skx",
				    machine);

	(void)source;
	if (err)
		return err;
	(*machine)->tsc_hz = TSC_HZ;
	for (size_t i = 0; i < KP_NR_FEEDS; i++)
		(*machine)->feeds[i] = &ops;
	for (size_t i = 0; i < ARRAY_SIZE(boxes); i++) {
		struct kp_unit *unit = kp_unit_find(*machine, boxes[i].unit);

		if (unit)
			unit->info.nr_boxes = boxes[i].nr_boxes;
	}
	/* Like a machine on which it is not mounted. */
	kp_unit_find(*machine, "resctrl")->lacks = UINT64_MAX;
	kp_unit_find(*machine, "resctrl_cpu")->lacks = UINT64_MAX;
	return add_cpus(*machine,
			strtoul(getenv("SYNTHETIC_CPUS") ?: "", NULL, 10));
}
