// SPDX-License-Identifier: GPL-2.0
/*
 * starve session|thread|stream|load ENGINE: does that again and again, while the
 * kernel fails the first of its allocations and copies, then the second, and so
 * on. Each time it must fail and hold nothing, or else give the whole result.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wire.h"

#define MAX_ITEMS 64

/* What an attempt that succeeded has found. */
struct result {
	struct pcm_unit_info units[MAX_ITEMS];
	struct pcm_event_info events[NR_USUAL_EVENTS];
	struct pcm_value_info values[MAX_ITEMS];
	uint32_t statuses[MAX_ITEMS];
};

static enum pcm_engine engine;
static int switch_fd;
static bool struck;

static void arm(unsigned int nth)
{
	if (dprintf(switch_fd, "%u", nth) < 0)
		err(1, "fail-nth");
}

static void disarm(void)
{
	char left[16] = "";

	if (pread(switch_fd, left, sizeof(left) - 1, 0) < 0)
		err(1, "fail-nth");
	struck = left[0] == '0';
	arm(0);
}

static int use_session(int fd, struct pcm_params params, struct result *result)
{
	struct pcm_start start = usual_start(params);
	struct {
		struct pcm_sample head;
		struct pcm_value values[MAX_ITEMS];
	} sample = {};
	struct pcm_read read = { .buffer = (uintptr_t)&sample,
				 .size = sizeof(sample) };
	int error = call(fd, PCM_IOC_START, &start);

	if (error)
		return error;
	pause_ns(20 * MS);
	error = list_items(fd, PCM_LIST_EVENTS, result->events,
			   sizeof(*result->events),
			   &(uint32_t){ NR_USUAL_EVENTS });
	error = error ?:
			list_items(fd, PCM_LIST_VALUES, result->values,
				   sizeof(*result->values),
				   &(uint32_t){ MAX_ITEMS });
	error = error ?: call(fd, PCM_IOC_READ_NOW, &read);
	for (size_t i = 0; i < MAX_ITEMS; i++)
		result->statuses[i] = sample.values[i].status;
	return error;
}

static int by_device(unsigned int nth, struct pcm_params params,
		     struct result *result)
{
	int fd, error;

	arm(nth);
	fd = open("/dev/pcm", O_RDONLY);
	error = fd < 0 ? errno : use_session(fd, params, result);
	if (fd >= 0)
		close(fd);
	disarm();
	return error;
}

static struct pcm_params periodic(void)
{
	return (struct pcm_params){ .period_ns = 10 * MS,
				    .detail = PCM_DETAIL_CPU | PCM_DETAIL_BOX,
				    .engine = engine };
}

static int session(unsigned int nth, struct result *result)
{
	return by_device(nth, periodic(), result);
}

static int thread(unsigned int nth, struct result *result)
{
	const struct pcm_params params = { .flags = PCM_SESSION_ON_DEMAND |
						    PCM_SESSION_THREAD };

	return by_device(nth, params, result);
}

static int stream(unsigned int nth, struct result *result)
{
	struct link link = {};
	struct message info, list;
	int error;

	(void)result;
	if (link_open(&link))
		errx(1, "no netlink");
	message_begin(&info, link.family, PCM_CMD_INFO, 0);
	message_begin(&list, link.family, PCM_CMD_LIST, NLM_F_DUMP);
	message_put_u32(&list, PCM_A_KIND, PCM_LIST_UNITS);
	arm(nth);
	error = link_ask(&link, &info);
	error = error ?: link_ask(&link, &list);
	error = error ?: link_start(&link, periodic());
	close(link.fd);
	disarm();
	return error;
}

static int loading(unsigned int nth, struct result *result)
{
	int fd, error;

	if (unload_module())
		err(1, "cannot unload");
	arm(nth);
	error = load_module("");
	disarm();
	if (error && load_module(""))
		err(1, "cannot load after a failure");
	fd = open_device(0);
	error = error ?:
			list_items(fd, PCM_LIST_UNITS, result->units,
				   sizeof(*result->units),
				   &(uint32_t){ MAX_ITEMS });
	close(fd);
	return error;
}

static bool holds_nothing(void)
{
	struct pcm_info info;
	int fd = open_device(0);

	if (call(fd, PCM_IOC_INFO, &info))
		err(1, "PCM_IOC_INFO");
	close(fd);
	return !info.nr_sessions && !info.nr_counters && !info.nr_timers &&
	       !info.memory_bytes;
}

static void starve(int (*attempt)(unsigned int nth, struct result *result))
{
	static struct result whole, result;
	unsigned int nth = 0, refused = 0;

	errno = attempt(0, &whole);
	if (errno)
		err(1, "it fails without a fault");
	do {
		int error;

		memset(&result, 0, sizeof(result));
		error = attempt(++nth, &result);
		if (error && (!struck || (error != ENOMEM && error != EFAULT)))
			errx(1, "fault %u: %s", nth, strerror(error));
		if (!error && memcmp(&result, &whole, sizeof(whole)) != 0)
			errx(1, "fault %u changes the result", nth);
		if (!holds_nothing())
			errx(1, "fault %u leaves something held", nth);
		refused += !!error;
	} while (struck);
	if (!refused)
		errx(1, "no fault was injected");
	printf("%u faults, %u refusals\n", nth - 1, refused);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*attempt)(unsigned int nth, struct result *result);
	} kinds[] = { { "session", session },
		      { "thread", thread },
		      { "stream", stream },
		      { "load", loading } };

	switch_fd = open("/proc/thread-self/fail-nth", O_RDWR);
	if (switch_fd < 0)
		err(1, "fail-nth");
	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(argv[1], kinds[i].name) != 0)
			continue;
		engine = engine_named(argv[2]);
		starve(kinds[i].attempt);
		return 0;
	}
	errx(2, "usage: starve session|thread|stream|load ENGINE");
}
