// SPDX-License-Identifier: GPL-2.0
/*
 * Speaks to the module without the library.
 *
 * held: prints the sessions, counters, timers and bytes that it holds.
 * twice SECONDS ENGINE UNIT CODE: reads an event only before and after a
 *	sleep, and prints its rise a second and its coverage.
 * listen SAMPLES: joins the group, and prints each sample's stream, number and
 *	first total.
 * await FILE LINES: waits until a file has grown by that many lines.
 * stop STREAM: stops a stream, as a socket that did not start it.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/pcm.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int open_device(void)
{
	int fd = open("/dev/pcm", O_RDONLY);

	if (fd < 0)
		err(1, "/dev/pcm");
	return fd;
}

static void held(void)
{
	struct pcm_info info;

	if (ioctl(open_device(), PCM_IOC_INFO, &info))
		err(1, "PCM_IOC_INFO");
	printf("%u %u %u %llu\n", info.nr_sessions, info.nr_counters,
	       info.nr_timers, info.memory_bytes);
}

static struct pcm_value read_now(int fd)
{
	struct {
		struct pcm_sample head;
		struct pcm_value value;
	} sample = {};
	struct pcm_read read = { .buffer = (uintptr_t)&sample,
				 .size = sizeof(sample) };

	if (ioctl(fd, PCM_IOC_READ_NOW, &read))
		err(1, "PCM_IOC_READ_NOW");
	return sample.value;
}

static void twice(char *const *args)
{
	struct pcm_event event = { .config = strtoull(args[3], NULL, 0) };
	struct pcm_start start = {
		.params.flags = PCM_SESSION_ON_DEMAND,
		.params.engine = strcmp(args[1], "direct") ? PCM_ENGINE_SHARED :
							     PCM_ENGINE_DIRECT,
		.events = (uintptr_t)&event,
		.nr_events = 1,
		.event_size = sizeof(event),
	};
	struct pcm_event_info info = {};
	struct pcm_list list = { (uintptr_t)&info, PCM_LIST_EVENTS,
				 sizeof(info), 1, 0 };
	struct pcm_value first, last;
	int fd = open_device();

	snprintf(event.unit, sizeof(event.unit), "%s", args[2]);
	if (ioctl(fd, PCM_IOC_START, &start) || ioctl(fd, PCM_IOC_LIST, &list))
		err(1, "%s", start.message);
	first = read_now(fd);
	sleep(strtoul(args[0], NULL, 10));
	last = read_now(fd);
	printf("%.6f %.6f\n",
	       (double)(last.total - first.total) / info.scale_div * 1e9 *
		       last.parts / (double)(last.time_ns - first.time_ns),
	       (double)(last.covered_ns - first.covered_ns) /
		       (double)(last.expected_ns - first.expected_ns));
}

static struct nl_sock *connect_socket(void)
{
	struct nl_sock *socket = nl_socket_alloc();

	if (!socket || genl_connect(socket))
		errx(1, "no netlink");
	return socket;
}

static int print_sample(struct nl_msg *message, void *data)
{
	struct nlattr *attrs[PCM_A_MAX + 1];
	struct pcm_sample sample;
	struct pcm_value value;
	long *left = data;

	if (genlmsg_parse(nlmsg_hdr(message), 0, attrs, PCM_A_MAX, NULL))
		errx(1, "a message does not parse");
	if (!*left || nla_get_u32(attrs[PCM_A_PART]))
		return NL_OK;
	nla_memcpy(&sample, attrs[PCM_A_SAMPLE], sizeof(sample));
	nla_memcpy(&value, attrs[PCM_A_VALUES], sizeof(value));
	printf("%u %llu %llu\n", nla_get_u32(attrs[PCM_A_STREAM]), sample.seq,
	       value.total);
	--*left;
	return NL_OK;
}

static void listen_to(long samples)
{
	struct nl_sock *socket = connect_socket();
	int ret = genl_ctrl_resolve_grp(socket, PCM_GENL_NAME, PCM_GENL_GROUP);

	if (ret >= 0)
		ret = nl_socket_add_membership(socket, ret);
	if (ret < 0)
		errx(1, "cannot join: %s", nl_geterror(ret));
	nl_socket_disable_seq_check(socket);
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, print_sample,
			    &samples);
	while (samples) {
		if (nl_recvmsgs_default(socket) == -NLE_NOMEM)
			puts("overflow");
		fflush(stdout);
	}
}

static void stop(uint32_t stream)
{
	struct nl_sock *socket = connect_socket();
	struct nl_msg *message = nlmsg_alloc();
	int ret;

	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ,
		    genl_ctrl_resolve(socket, PCM_GENL_NAME), 0, 0,
		    PCM_CMD_STOP, PCM_GENL_VERSION);
	nla_put_u32(message, PCM_A_STREAM, stream);
	ret = nl_send_sync(socket, message);
	if (ret)
		errx(1, "refused: %s", nl_geterror(ret));
}

static void await(const char *path, long lines)
{
	FILE *file = fopen(path, "r");

	if (!file || fseek(file, 0, SEEK_END))
		err(1, "%s", path);
	for (int waits = 0; lines > 0;) {
		int next = getc(file);

		lines -= next == '\n';
		if (next != EOF)
			continue;
		if (++waits > 1200)
			errx(1, "%s does not grow", path);
		clearerr(file);
		usleep(50000);
	}
	fclose(file);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "held"))
		held();
	else if (argc == 6 && !strcmp(argv[1], "twice"))
		twice(argv + 2);
	else if (argc == 3 && !strcmp(argv[1], "listen"))
		listen_to(strtol(argv[2], NULL, 10));
	else if (argc == 4 && !strcmp(argv[1], "await"))
		await(argv[2], strtol(argv[3], NULL, 10));
	else if (argc == 3 && !strcmp(argv[1], "stop"))
		stop(strtoul(argv[2], NULL, 10));
	else
		errx(2, "usage: see the top of client.c");
	return 0;
}
