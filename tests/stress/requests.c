// SPDX-License-Identifier: GPL-2.0
/*
 * requests SEED COUNT: sends the module well-formed requests with a few bits
 * changed, by both interfaces, from threads that share a few files and sockets.
 * The kernel's log is the main judge. Fails if a user gets what only root may
 * have, or if too few requests were granted to prove anything.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "wire.h"

#define NR_THREADS 4
#define NR_FILES 3
#define NR_LINKS 2
#define NR_EVENTS 3
#define ROOM 8192
/* Requests in the life of a file or a socket, on average, in a short run. */
#define LIFE 128
#define SHORT_RUN 32768
#define ABSENT_CPU 4

static const struct pcm_event choices[] = {
	{ .unit = "cpu", .config = 0xc0 },
	{ .unit = "cpu", .config = 0x412e },
	{ .unit = "cpu", .config = 0x1b7, .config1 = 0x10001 },
	{ .unit = "uncore_imc", .config = 0x304, .flags = PCM_EVENT_ONE_BOX },
	{ .unit = "uncore_cha", .config = 0x2135, .config1 = 1ULL << 32 },
	{ .unit = "uncore_pcu" },
	{ .unit = "power", .config = PCM_POWER_PACKAGE },
	{ .unit = "msr", .config = PCM_MSR_APERF },
	{ .unit = "thermal_core" },
};

/* The page after @room faults, so the kernel may be given any size for it. */
struct worker {
	pthread_t thread;
	char *room;
	struct pcm_event events[NR_EVENTS];
	unsigned int seed;
	uint32_t cpus[2];
	uint32_t nr_cpus;
};

static int files[NR_FILES];
static struct link links[NR_LINKS];
static bool privileged;
/* A session costs as much as a thousand refusals, so long runs grant fewer. */
static int rarity;
static atomic_long left, granted;

static uint32_t pick(struct worker *worker, uint32_t limit)
{
	return below(&worker->seed, limit);
}

static void spoil(struct worker *worker, void *data, size_t size)
{
	while (!pick(worker, 3))
		((unsigned char *)data)[pick(worker, size)] ^=
			1U << pick(worker, 8);
}

static uint64_t address(struct worker *worker, const void *right)
{
	const uint64_t wrong[] = { 0, (uintptr_t)worker->room + ROOM - 7,
				   UINT64_MAX - 7, 1ULL << 63 };

	return pick(worker, 16) ? (uintptr_t)right :
				  wrong[pick(worker, ARRAY_SIZE(wrong))];
}

static struct pcm_params invent(struct worker *worker)
{
	struct pcm_params params = { .detail = pick(worker, 8),
				     .engine = pick(worker, 3) };

	if (pick(worker, 3))
		params.period_ns = PCM_MIN_PERIOD_NS << (4 + pick(worker, 12));
	else
		params.flags = PCM_SESSION_ON_DEMAND | pick(worker, 4) |
			       (pick(worker, 2) ? pick(worker, 16) : 0);
	if (params.flags & PCM_SESSION_THREAD)
		params.detail = 0;
	for (size_t i = 0; i < NR_EVENTS; i++)
		worker->events[i] = choices[pick(worker, ARRAY_SIZE(choices))];
	worker->nr_cpus = pick(worker, 3);
	for (size_t i = 0; i < ARRAY_SIZE(worker->cpus); i++)
		worker->cpus[i] = pick(worker, ABSENT_CPU + 1);
	/* This fails the last of the checks, so it passes through all others. */
	if (pick(worker, rarity)) {
		worker->nr_cpus = 2;
		worker->cpus[1] = ABSENT_CPU;
	}
	spoil(worker, worker->events, sizeof(worker->events));
	spoil(worker, worker->cpus, sizeof(worker->cpus));
	return params;
}

/* Now and then with another number, size or direction; never another magic. */
static int send_ioctl(struct worker *worker, int fd, uint32_t command,
		      const void *argument)
{
	char *place =
		worker->room + ROOM - _IOC_SIZE(command) - 8 * pick(worker, 2);

	memset(worker->room + ROOM - 8, 0, 8);
	memcpy(place, argument, _IOC_SIZE(command));
	if (!pick(worker, 16))
		command ^= 1U << pick(worker, 16) << _IOC_SIZESHIFT;
	else if (!pick(worker, 32))
		command ^= 8U << pick(worker, 5);
	return call(fd, command, pick(worker, 64) ? place : NULL);
}

static void start_by_ioctl(struct worker *worker, int fd)
{
	struct pcm_start start = { .params = invent(worker),
				   .nr_events = 1 + pick(worker, NR_EVENTS),
				   .event_size = sizeof(struct pcm_event) };

	start.nr_cpus = worker->nr_cpus;
	start.events = address(worker, worker->events);
	start.cpus = address(worker, worker->cpus);
	spoil(worker, &start, offsetof(struct pcm_start, session));
	if (send_ioctl(worker, fd, PCM_IOC_START, &start))
		return;
	granted++;
	if (!privileged && start.params.engine == PCM_ENGINE_DIRECT &&
	    start.events == (uintptr_t)worker->events &&
	    !strcmp(worker->events[0].unit, "cpu"))
		errx(1, "a user got the core's direct engine");
}

static void by_ioctl(struct worker *worker, int fd)
{
	struct pcm_read read = { .size = pick(worker, ROOM),
				 .after = pick(worker, 2) };
	struct pcm_list list = { .kind = pick(worker, 5),
				 .item_size = pick(worker, 128),
				 .capacity = pick(worker, 8) };

	spoil(worker, &read, sizeof(read));
	spoil(worker, &list, sizeof(list));
	read.buffer = list.items = address(worker, worker->room);
	switch (pick(worker, 8)) {
	case 0 ... 2:
		start_by_ioctl(worker, fd);
		break;
	case 3:
		send_ioctl(worker, fd, PCM_IOC_LIST, &list);
		break;
	case 4:
		send_ioctl(worker, fd, PCM_IOC_INFO, &(struct pcm_info){});
		poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, 0);
		break;
	default:
		send_ioctl(worker, fd,
			   pick(worker, 3) ? PCM_IOC_READ : PCM_IOC_READ_NOW,
			   &read);
	}
}

static void by_netlink(struct worker *worker, const struct link *link)
{
	struct pcm_params params = invent(worker);
	struct message message;

	message_begin(&message, link->family, pick(worker, PCM_CMD_SAMPLE + 2),
		      pick(worker, 3) ? 0 : NLM_F_DUMP);
	if (pick(worker, 16))
		message_put(&message, PCM_A_PARAMS, &params,
			    sizeof(params) - !pick(worker, 16));
	if (pick(worker, 16))
		message_put_u32(&message, PCM_A_ITEM_SIZE,
				sizeof(struct pcm_event));
	message_put(&message, PCM_A_ITEMS, worker->events,
		    pick(worker, 8) ? sizeof(struct pcm_event) :
				      pick(worker, sizeof(worker->events)));
	if (worker->nr_cpus)
		message_put(&message, PCM_A_CPUS, worker->cpus,
			    worker->nr_cpus * sizeof(*worker->cpus) -
				    !pick(worker, 16));
	message_put_u32(&message, PCM_A_KIND, pick(worker, 4));
	message_put_u32(&message, PCM_A_STREAM,
			pick(worker, 16 << pick(worker, 8)));
	spoil(worker, &message.command, message.head.nlmsg_len - NLMSG_HDRLEN);
	if (!pick(worker, 16))
		message.head.nlmsg_len -= pick(worker, 32);
	link_ask(link, &message);
}

/* Closes the old one under whichever thread is using it. */
static void replace(int fd, int fresh)
{
	if (dup2(fresh, fd) < 0)
		err(1, "dup2");
	close(fresh);
}

static void reconnect(struct worker *worker, const struct link *link)
{
	struct link fresh = *link;
	struct message message;

	if (link_open(&fresh))
		errx(1, "no netlink");
	message_begin(&message, link->family, PCM_CMD_INFO, 0);
	if (link_ask(&fresh, &message) != (privileged ? 0 : EPERM) ||
	    (pick(worker, 2) && link_join(&fresh) != (privileged ? 0 : EPERM)))
		errx(1, "netlink mistakes this user's rights");
	replace(link->fd, fresh.fd);
}

static void *work(void *data)
{
	struct worker *worker = data;

	worker->room = mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (worker->room == MAP_FAILED ||
	    mprotect(worker->room + ROOM, ROOM, PROT_NONE))
		err(1, "mmap");
	while (left-- > 0) {
		const struct link *link = &links[pick(worker, NR_LINKS)];
		int fd = files[pick(worker, NR_FILES)];
		bool renew = !pick(worker, LIFE * rarity);

		if (pick(worker, 5)) {
			by_ioctl(worker, fd);
			if (renew)
				replace(fd, open_device(O_NONBLOCK));
		} else {
			by_netlink(worker, link);
			if (renew)
				reconnect(worker, link);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static struct worker workers[NR_THREADS];
	long count;

	if (argc != 3)
		errx(2, "usage: requests SEED COUNT");
	count = strtol(argv[2], NULL, 10);
	left = count;
	rarity = 1 + count / SHORT_RUN;
	privileged = !geteuid();
	for (size_t i = 0; i < NR_FILES; i++)
		files[i] = open_device(O_NONBLOCK);
	for (size_t i = 0; i < NR_LINKS; i++)
		if (link_open(&links[i]))
			errx(1, "no netlink");
	for (size_t i = 0; i < NR_THREADS; i++) {
		workers[i].seed = strtoul(argv[1], NULL, 10) * NR_THREADS + i;
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
			errx(1, "no thread");
	}
	for (size_t i = 0; i < NR_THREADS; i++)
		pthread_join(workers[i].thread, NULL);
	printf("%ld requests from %zu bits, %ld sessions granted\n", count,
	       8 * sizeof(long), (long)granted);
	return granted <= count / (8L * LIFE * rarity);
}
