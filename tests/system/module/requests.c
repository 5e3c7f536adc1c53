// SPDX-License-Identifier: GPL-2.0
/*
 * requests SEED COUNT: sends the module well-formed requests with a few bytes
 * changed, by both interfaces, from threads that share a few open files. The
 * kernel's log is the judge. Fails if too few were granted to prove anything.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/pcm.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define NR_THREADS 4
#define NR_FILES 3
#define NR_EVENTS 3

static const struct pcm_event choices[] = {
	{ .unit = "cpu", .config = 0xc0 },
	{ .unit = "cpu", .config = 0x412e },
	{ .unit = "uncore_imc", .config = 0x304 },
	{ .unit = "uncore_cha", .config = 0x2135, .config1 = 1ULL << 32 },
	{ .unit = "power", .config = PCM_POWER_PACKAGE },
	{ .unit = "msr", .config = PCM_MSR_APERF },
	{ .unit = "thermal_core" },
};

struct worker {
	pthread_t thread;
	unsigned int seed;
	struct nl_sock *socket;
	struct pcm_event events[NR_EVENTS];
	char room[8192];
};

static int files[NR_FILES];
static int family;
static atomic_long left, granted;

static unsigned int below(struct worker *worker, size_t limit)
{
	return (rand_r(&worker->seed) >> 4) % limit;
}

static void spoil(struct worker *worker, void *data, size_t size)
{
	while (!below(worker, 3))
		((unsigned char *)data)[below(worker, size)] ^=
			1U << below(worker, 8);
}

static struct pcm_params invent(struct worker *worker)
{
	struct pcm_params params = { .detail = below(worker, 8),
				     .engine = below(worker, 3) };

	if (below(worker, 3))
		params.period_ns = PCM_MIN_PERIOD_NS << (4 + below(worker, 8));
	else
		params.flags = PCM_SESSION_ON_DEMAND | below(worker, 4);
	if (params.flags & PCM_SESSION_THREAD)
		params.detail = 0;
	for (size_t i = 0; i < NR_EVENTS; i++)
		worker->events[i] = choices[below(
			worker, sizeof(choices) / sizeof(*choices))];
	spoil(worker, worker->events, sizeof(worker->events));
	return params;
}

static void by_ioctl(struct worker *worker, int fd)
{
	const uint32_t cpus[] = { below(worker, 5), below(worker, 4) };
	struct pcm_start start = { .params = invent(worker),
				   .events = (uintptr_t)worker->events,
				   .cpus = (uintptr_t)cpus,
				   .nr_events = 1 + below(worker, NR_EVENTS),
				   .event_size = sizeof(struct pcm_event),
				   .nr_cpus = below(worker, 3) };
	struct pcm_read read = { .buffer = (uintptr_t)worker->room,
				 .size = below(worker, sizeof(worker->room)),
				 .after = below(worker, 2) };
	struct pcm_list list = { (uintptr_t)worker->room, below(worker, 5),
				 below(worker, 128), below(worker, 64), 0 };

	/* Never where the kernel writes: that would spoil this program. */
	spoil(worker, &start, offsetof(struct pcm_start, session));
	spoil(worker, &read.after,
	      sizeof(read) - offsetof(typeof(read), after));
	switch (below(worker, 4)) {
	case 0:
		granted += !ioctl(fd, PCM_IOC_START, &start);
		break;
	case 1:
		ioctl(fd, PCM_IOC_LIST, &list);
		break;
	default:
		ioctl(fd, below(worker, 2) ? PCM_IOC_READ : PCM_IOC_READ_NOW,
		      &read);
	}
}

static void reconnect(struct worker *worker)
{
	nl_socket_free(worker->socket);
	worker->socket = nl_socket_alloc();
	if (!worker->socket || genl_connect(worker->socket))
		errx(1, "no netlink");
}

static void by_netlink(struct worker *worker)
{
	struct pcm_params params = invent(worker);
	struct nl_msg *message = nlmsg_alloc();
	struct nlmsghdr *head = nlmsg_hdr(message);

	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0,
		    below(worker, 3) ? 0 : NLM_F_DUMP,
		    below(worker, PCM_CMD_SAMPLE + 2), PCM_GENL_VERSION);
	nla_put(message, PCM_A_PARAMS, sizeof(params), &params);
	nla_put_u32(message, PCM_A_ITEM_SIZE, sizeof(struct pcm_event));
	nla_put(message, PCM_A_ITEMS, sizeof(worker->events), worker->events);
	nla_put_u32(message, PCM_A_KIND, below(worker, 4));
	nla_put_u32(message, PCM_A_STREAM, below(worker, 16));
	spoil(worker, nlmsg_data(head), nlmsg_datalen(head));
	nl_send_auto(worker->socket, message);
	nlmsg_free(message);
	while (recv(nl_socket_get_fd(worker->socket), worker->room,
		    sizeof(worker->room), MSG_DONTWAIT) > 0)
		;
	if (!below(worker, 8))
		reconnect(worker);
}

static int open_device(void)
{
	int fd = open("/dev/pcm", O_RDONLY | O_NONBLOCK);

	if (fd < 0)
		err(1, "/dev/pcm");
	return fd;
}

static void *work(void *data)
{
	struct worker *worker = data;

	while (left-- > 0) {
		int fd = files[below(worker, NR_FILES)];
		unsigned int choice = below(worker, 16);

		if (choice < 3) {
			by_netlink(worker);
		} else if (choice < 15) {
			by_ioctl(worker, fd);
		} else {
			int fresh = open_device();

			dup2(fresh, fd);
			close(fresh);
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
	for (size_t i = 0; i < NR_FILES; i++)
		files[i] = open_device();
	for (size_t i = 0; i < NR_THREADS; i++) {
		workers[i].seed = strtoul(argv[1], NULL, 10) * NR_THREADS + i;
		reconnect(&workers[i]);
	}
	family = genl_ctrl_resolve(workers[0].socket, PCM_GENL_NAME);
	for (size_t i = 0; i < NR_THREADS; i++)
		pthread_create(&workers[i].thread, NULL, work, &workers[i]);
	for (size_t i = 0; i < NR_THREADS; i++)
		pthread_join(workers[i].thread, NULL);
	printf("%ld sessions granted\n", (long)granted);
	return granted < count / 200;
}
