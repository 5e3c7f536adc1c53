// SPDX-License-Identifier: GPL-2.0
/*
 * Pulls things away from under the module, many times.
 *
 * hotplug COUNT: takes CPUs offline and back, on two sockets of two CPUs.
 * kills COUNT ENGINE: kills clients at random moments of their lives.
 * loads COUNT ENGINE: loads and unloads the module under busy clients.
 * reuse COUNT ENGINE: starts a stream on the port of a socket that is closing.
 * clients SECONDS ENGINE: runs those clients alone, until SIGKILL at the most.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wire.h"

enum client {
	BY_DEVICE,
	BY_NETLINK,
	BY_THREAD,
	NR_CLIENTS
};
enum phase {
	STARTING,
	READING,
	ENDING,
	NR_PHASES
};

static enum pcm_engine engine;
static long count;
static atomic_long served[NR_CLIENTS];
static atomic_bool resting;

static void set_online(const char *cpus, const char *state)
{
	char path[64];

	for (; *cpus; cpus++) {
		sprintf(path, "/sys/devices/system/cpu/cpu%c/online", *cpus);
		write_file(path, state);
	}
	pause_ns(5 * MS);
}

/* CPU 2 reads its socket's uncore at first, and CPU 3 once that has gone. */
static void hotplug(void)
{
	static const char *const turns[] = { "2", "3", "23", "1", "32" };

	for (long i = 0; i < count; i++) {
		set_online(turns[i % ARRAY_SIZE(turns)], "0");
		set_online(turns[i % ARRAY_SIZE(turns)], "1");
	}
}

static struct pcm_params params_of(enum client client)
{
	if (client == BY_THREAD)
		return (struct pcm_params){ .flags = PCM_SESSION_ON_DEMAND |
						     PCM_SESSION_THREAD |
						     PCM_SESSION_CHILDREN };
	return (struct pcm_params){ .period_ns = 5 * MS,
				    .batch_ns = 5 * MS,
				    .detail = PCM_DETAIL_SOCKET,
				    .engine = engine };
}

static bool use_device(enum client client, atomic_int *phase)
{
	struct pcm_start start = usual_start(params_of(client));
	struct pcm_value room[64];
	struct pcm_read read = { .buffer = (uintptr_t)room,
				 .size = sizeof(room) };
	int fd = open("/dev/pcm", O_RDONLY);
	bool read_one;

	if (fd < 0)
		return false;
	call(fd, PCM_IOC_START, &start);
	*phase = READING;
	read_one = !call(fd, PCM_IOC_READ_NOW, &read) &&
		   (client == BY_THREAD || !call(fd, PCM_IOC_READ, &read));
	*phase = ENDING;
	close(fd);
	return read_one;
}

/* Neither the stream nor the subscription keeps the module loaded. */
static bool use_netlink(atomic_int *phase)
{
	struct link link = {};
	struct message message;
	bool heard;

	if (link_open(&link))
		return false;
	message_begin(&message, link.family, PCM_CMD_LIST, NLM_F_DUMP);
	message_put_u32(&message, PCM_A_KIND, PCM_LIST_UNITS);
	heard = !link_ask(&link, &message) &&
		!link_start(&link, params_of(BY_NETLINK)) && !link_join(&link);
	*phase = READING;
	heard = heard &&
		poll(&(struct pollfd){ link.fd, POLLIN, 0 }, 1, 500) == 1;
	*phase = ENDING;
	close(link.fd);
	return heard;
}

/* One life of a client. Says whether it got a sample. */
static bool live(enum client client, atomic_int *phase)
{
	*phase = STARTING;
	return client == BY_NETLINK ? use_netlink(phase) :
				      use_device(client, phase);
}

/* The direct engine keeps perf, and so thread sessions, off the core. */
static size_t nr_clients(void)
{
	return engine == PCM_ENGINE_DIRECT ? BY_THREAD : NR_CLIENTS;
}

static void kill_one(enum client client, enum phase when, unsigned int *seed,
		     atomic_int *phase, long *hits)
{
	pid_t victim;
	int status;

	*phase = NR_PHASES;
	victim = fork();
	if (victim < 0)
		err(1, "fork");
	if (!victim)
		for (;;)
			live(client, phase);
	/* The phases differ in length, so a blind shot would miss the short. */
	for (int i = 0; i < 200 && *phase != (int)when; i++)
		pause_ns(100 * US);
	pause_ns(below(seed, 100 * US << below(seed, 8)));
	kill(victim, SIGKILL);
	if (waitpid(victim, &status, 0) < 0 || status != SIGKILL)
		errx(1, "a client ended with status %#x", status);
	hits[*phase]++;
}

static void kills(void)
{
	atomic_int *phase = mmap(NULL, sizeof(*phase), PROT_READ | PROT_WRITE,
				 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	long hits[NR_PHASES + 1] = {};
	unsigned int seed = 1;

	if (phase == MAP_FAILED)
		err(1, "mmap");
	for (size_t i = 0; i < nr_clients(); i++)
		for (int tries = 0; !live(i, phase); tries++)
			if (tries == 20)
				errx(1, "client %zu gets no sample", i);
	for (long i = 0; i < count; i++)
		kill_one(i % nr_clients(), below(&seed, NR_PHASES), &seed,
			 phase, hits);
	printf("killed %ld starting, %ld reading, %ld ending\n", hits[STARTING],
	       hits[READING], hits[ENDING]);
}

static void *keep_living(void *data)
{
	enum client client = (atomic_long *)data - served;
	unsigned int seed = client;
	atomic_int phase;

	for (;;) {
		if (!resting || client == BY_NETLINK)
			served[client] += live(client, &phase);
		pause_ns(below(&seed, 10 * MS));
	}
	return NULL;
}

static void start_clients(void)
{
	pthread_t thread;

	for (size_t i = 0; i < nr_clients(); i++)
		if (pthread_create(&thread, NULL, keep_living, &served[i]))
			errx(1, "no thread");
}

static void await_samples(void)
{
	for (size_t i = 0; i < nr_clients(); i++)
		for (int waits = 0; !served[i]; pause_ns(10 * MS))
			if (++waits > 6000)
				errx(1, "client %zu gets no sample", i);
}

/* Clients that always had the device open would never let an unload through. */
static void unload_under_clients(void)
{
	for (int tries = 0; (errno = unload_module()); tries++) {
		if (errno != EWOULDBLOCK || tries > 60000)
			err(1, "cannot unload");
		resting = tries > 20;
		pause_ns(MS);
	}
	resting = false;
}

static void loads(void)
{
	unsigned int seed = 1;

	start_clients();
	await_samples();
	for (long i = 0; i < count; i++) {
		unload_under_clients();
		errno = load_module("");
		if (errno)
			err(1, "cannot load");
		pause_ns(below(&seed, MS << below(&seed, 8)));
	}
	for (size_t i = 0; i < nr_clients(); i++)
		printf("client %zu got %ld samples\n", i,
		       atomic_exchange(&served[i], 0));
	await_samples();
}

static void clients(void)
{
	start_clients();
	await_samples();
	puts("serving");
	fflush(stdout);
	pause_ns(count * 1000 * MS);
}

static void *close_link(void *link)
{
	close(((struct link *)link)->fd);
	return NULL;
}

/* The kernel frees a port first, and tells the module afterwards. */
static void take_port(struct link *link)
{
	const struct sockaddr_nl port = { .nl_family = AF_NETLINK,
					  .nl_pid = 1 << 30 };

	while (bind(link->fd, (const void *)&port, sizeof(port)))
		if (errno != EADDRINUSE)
			err(1, "bind");
	errno = link_start(link, params_of(BY_NETLINK));
	if (errno)
		err(1, "cannot start a stream");
}

static void reuse(void)
{
	struct link old = {}, new;
	struct pcm_info info;
	int fd = open_device(0);
	pthread_t closer;

	if (link_open(&old))
		errx(1, "no netlink");
	new = old;
	close(old.fd);
	for (long i = 0; i < count; i++) {
		if (link_open(&old) || link_open(&new))
			errx(1, "no netlink");
		take_port(&old);
		if (pthread_create(&closer, NULL, close_link, &old))
			errx(1, "no thread");
		take_port(&new);
		pthread_join(closer, NULL);
		if (call(fd, PCM_IOC_INFO, &info) || info.nr_sessions != 1)
			errx(1, "%u streams are left", info.nr_sessions);
		close(new.fd);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} commands[] = { { "hotplug", hotplug },
			 { "kills", kills },
			 { "loads", loads },
			 { "reuse", reuse },
			 { "clients", clients } };

	for (size_t i = 0; argc > 2 && i < ARRAY_SIZE(commands); i++) {
		if (strcmp(argv[1], commands[i].name) != 0)
			continue;
		count = strtol(argv[2], NULL, 10);
		engine = argc > 3 ? engine_named(argv[3]) : PCM_ENGINE_AUTO;
		commands[i].run();
		return 0;
	}
	errx(2, "usage: see the top of churn.c");
}
