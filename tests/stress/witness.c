// SPDX-License-Identifier: GPL-2.0
/*
 * witness ENGINE PERIOD_US RATES [idle]: samples every CPU and memory channel, and
 * fails at the first span that claims what the model did not count. RATES is a
 * file from "rigctl list". It prints a line once it is counting. After SIGTERM
 * it waits until all counters count again, and prints for each event the number
 * of spans that were marked. With "idle", the CPUs' rates are only upper bounds.
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wire.h"

#define MAX_VALUES 128
#define TOLERANCE 0.01
#define WHOLE_NS (200 * MS)
#define PATIENCE_NS (10000 * MS)

/* @lag is how far the total has fallen behind, which must not build up. */
struct watched {
	char name[64];
	double per_ns;
	double lag;
	struct pcm_value last;
	struct pcm_value whole_from;
};

static struct pcm_value_info infos[MAX_VALUES];
static struct watched watched[MAX_VALUES];
static uint32_t nr_values = MAX_VALUES;
static unsigned long marked[NR_USUAL_EVENTS];
/* The other CPUs may have their turns between a time stamp and its reading. */
static double skew_ns = 400 * US;
static bool idle;
static volatile sig_atomic_t ending;

static void end(int number)
{
	ending = number;
}

static void find_rate(struct watched *value, const struct pcm_value_info *info,
		      FILE *rates)
{
	static const char *const names[] = { [INSTRUCTIONS] = "instructions",
					     [BRANCHES] = "branches",
					     [APERF] = "cycles" };
	size_t length;
	char line[128];

	if (info->event == CAS_READS)
		length = sprintf(value->name, "socket%u/imc%u/cas_read ",
				 info->socket, info->box);
	else
		length = sprintf(value->name, "cpu%u/%s ", info->cpu,
				 names[info->event]);
	rewind(rates);
	while (fgets(line, sizeof(line), rates))
		if (!strncmp(line, value->name, length))
			value->per_ns = strtod(line + length, NULL) / 1e9;
	if (!value->per_ns)
		errx(1, "%shas no rate", value->name);
}

/* Says whether the counter has counted without a gap for long enough. */
static bool check_value(struct watched *value, const struct pcm_value *now,
			enum usual_event event)
{
	const struct pcm_value *last = &value->last;
	int64_t count = now->total - last->total;
	int64_t time_ns = now->time_ns - last->time_ns;
	int64_t covered_ns = now->covered_ns - last->covered_ns;
	int64_t expected_ns = now->expected_ns - last->expected_ns;
	double slack = value->per_ns * skew_ns;

	value->lag += value->per_ns * covered_ns * (1 - TOLERANCE) - count;
	if (value->lag < 0 || !covered_ns || (idle && event != CAS_READS))
		value->lag = 0;
	if (count < 0 || covered_ns < 0 || value->lag > slack ||
	    count > value->per_ns * time_ns * (1 + TOLERANCE) + slack)
		errx(1,
		     "%srose by %lld, at %g a ns, in %lld ns: covered %lld, expected %lld, status %#x after %#x",
		     value->name, (long long)count, value->per_ns,
		     (long long)time_ns, (long long)covered_ns,
		     (long long)expected_ns, now->status, last->status);

	if ((time_ns && !covered_ns) ||
	    covered_ns < time_ns * (1 - TOLERANCE) - skew_ns) {
		if (covered_ns >= expected_ns * (1 - TOLERANCE) &&
		    !((now->status | last->status) & PCM_STATUS_OFFLINE) &&
		    time_ns < (int64_t)WHOLE_NS && covered_ns)
			errx(1, "%scovers %lld of %lld ns, and is not marked",
			     value->name, (long long)covered_ns,
			     (long long)time_ns);
		marked[event]++;
		value->whole_from = *now;
	}
	value->last = *now;
	return now->covered_ns - value->whole_from.covered_ns >= WHOLE_NS;
}

static bool check_sample(const struct pcm_sample *sample)
{
	const struct pcm_value *values = (const void *)(sample + 1);
	uint64_t sums[NR_USUAL_EVENTS] = {};
	bool whole = true;

	for (uint32_t i = NR_USUAL_EVENTS; i < nr_values; i++) {
		whole &= check_value(&watched[i], &values[i], infos[i].event);
		sums[infos[i].event] += values[i].total;
	}
	for (uint32_t i = 0; i < NR_USUAL_EVENTS; i++)
		if (values[i].total != sums[i])
			errx(1, "sum %u is not that of its parts", i);
	return whole;
}

static bool check_batch(int fd)
{
	static struct pcm_value room[64 * MAX_VALUES];
	static uint64_t seq;
	struct pcm_read read = { .buffer = (uintptr_t)room,
				 .size = sizeof(room),
				 .after = seq };
	size_t size = sizeof(struct pcm_sample) + nr_values * sizeof(*room);
	bool whole = false;

	errno = call(fd, PCM_IOC_READ, &read);
	if (errno)
		err(1, "PCM_IOC_READ");
	seq += read.dropped;
	for (uint32_t i = 0; i < read.count; i++) {
		const struct pcm_sample *sample =
			(const void *)((const char *)room + i * size);

		if (sample->seq != ++seq)
			errx(1, "sample %llu is out of order", sample->seq);
		whole = check_sample(sample);
	}
	return whole;
}

static int begin(char *const *args)
{
	struct pcm_start request = usual_start((struct pcm_params){
		.engine = engine_named(args[0]),
		.period_ns = strtoull(args[1], NULL, 10) * US,
		.detail = PCM_DETAIL_CPU | PCM_DETAIL_BOX,
	});
	FILE *rates = fopen(args[2], "r");
	int fd = open_device(0);

	if (!rates || call(fd, PCM_IOC_START, &request) ||
	    list_items(fd, PCM_LIST_VALUES, infos, sizeof(*infos), &nr_values))
		err(1, "cannot start: %s", request.message);
	for (uint32_t i = 0; i < nr_values; i++) {
		if ((infos[i].scope == PCM_SCOPE_SYSTEM) !=
		    (i < NR_USUAL_EVENTS))
			errx(1, "an event is not counted");
		if (i >= NR_USUAL_EVENTS)
			find_rate(&watched[i], &infos[i], rates);
	}
	fclose(rates);
	return fd;
}

int main(int argc, char **argv)
{
	uint64_t limit_ns;
	int fd;

	idle = argc == 5;
	if (argc != 4 && !idle)
		errx(2, "usage: witness ENGINE PERIOD_US RATES [idle]");
	if (!strcmp(getenv("KPCM_RIG_KERNEL") ?: "", "checked"))
		skew_ns *= 4;
	signal(SIGTERM, end);
	fd = begin(argv + 1);
	check_batch(fd);
	puts("counting");
	fflush(stdout);
	while (!ending)
		check_batch(fd);

	for (uint32_t i = 0; i < nr_values; i++)
		watched[i].whole_from = watched[i].last;
	for (limit_ns = now_ns() + PATIENCE_NS; !check_batch(fd);)
		if (now_ns() > limit_ns)
			errx(1, "counting does not resume");
	for (uint32_t i = 0; i < NR_USUAL_EVENTS; i++)
		printf("%lu%c", marked[i],
		       i + 1 < NR_USUAL_EVENTS ? ' ' : '\n');
	return 0;
}
