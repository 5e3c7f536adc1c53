// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "wire.h"

const struct pcm_event usual_events[NR_USUAL_EVENTS] = {
	[INSTRUCTIONS] = { .unit = "cpu", .config = 0xc0 },
	[BRANCHES] = { .unit = "cpu", .config = 0xc4 },
	[APERF] = { .unit = "msr", .config = PCM_MSR_APERF },
	[CAS_READS] = { .unit = "uncore_imc", .config = 0x304 },
};

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

void pause_ns(uint64_t ns)
{
	const struct timespec span = { ns / (1000 * MS), ns % (1000 * MS) };

	nanosleep(&span, NULL);
}

uint32_t below(unsigned int *seed, uint32_t limit)
{
	return (rand_r(seed) >> 4) % limit;
}

enum pcm_engine engine_named(const char *name)
{
	if (!strcmp(name, "direct"))
		return PCM_ENGINE_DIRECT;
	if (strcmp(name, "shared") != 0)
		errx(2, "no engine %s", name);
	return PCM_ENGINE_SHARED;
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "%s", path);
	close(fd);
}

int open_device(int flags)
{
	int fd = open("/dev/pcm", O_RDONLY | flags);

	if (fd < 0)
		err(1, "/dev/pcm");
	return fd;
}

int call(int fd, unsigned long command, void *argument)
{
	return ioctl(fd, command, argument) ? errno : 0;
}

struct pcm_start usual_start(struct pcm_params params)
{
	return (struct pcm_start){
		.params = params,
		.events = (uintptr_t)usual_events,
		.nr_events = params.flags & PCM_SESSION_THREAD ?
				     NR_CORE_EVENTS :
				     NR_USUAL_EVENTS,
		.event_size = sizeof(*usual_events),
	};
}

int list_items(int fd, enum pcm_list_kind kind, void *items, size_t item_size,
	       uint32_t *count)
{
	struct pcm_list list = { (uintptr_t)items, kind, item_size, *count, 0 };
	int error = call(fd, PCM_IOC_LIST, &list);

	if (list.count > *count)
		errx(1, "a list of %u is too long for this test", list.count);
	*count = list.count;
	return error;
}

void message_begin(struct message *message, uint16_t family, uint8_t command,
		   uint16_t flags)
{
	*message = (struct message){
		.head = { .nlmsg_len = offsetof(struct message, attributes),
			  .nlmsg_type = family,
			  .nlmsg_flags = NLM_F_REQUEST | flags },
		.command = { .cmd = command, .version = PCM_GENL_VERSION },
	};
}

void message_put(struct message *message, uint16_t type, const void *data,
		 size_t size)
{
	const struct nlattr head = { NLA_HDRLEN + size, type };
	char *end = (char *)message + message->head.nlmsg_len;

	memcpy(end, &head, sizeof(head));
	memcpy(end + NLA_HDRLEN, data, size);
	message->head.nlmsg_len += NLA_ALIGN(head.nla_len);
}

void message_put_u32(struct message *message, uint16_t type, uint32_t value)
{
	message_put(message, type, &value, sizeof(value));
}

/* The data of an attribute, and in @size its length. */
static const char *find(const char *at, size_t *size, uint16_t type)
{
	for (const char *end = at + *size; at < end;) {
		const struct nlattr *attribute = (const void *)at;

		*size = attribute->nla_len - NLA_HDRLEN;
		if ((attribute->nla_type & NLA_TYPE_MASK) == type)
			return at + NLA_HDRLEN;
		at += NLA_ALIGN(attribute->nla_len);
	}
	errx(1, "the family's description lacks attribute %u", type);
}

static int look_up(struct link *link)
{
	struct message message;
	const char *at;
	size_t size;

	message_begin(&message, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	message_put(&message, CTRL_ATTR_FAMILY_NAME, PCM_GENL_NAME,
		    sizeof(PCM_GENL_NAME));
	if (send(link->fd, &message, message.head.nlmsg_len, 0) < 0 ||
	    recv(link->fd, &message, sizeof(message), 0) < 0)
		return errno;
	if (message.head.nlmsg_type == NLMSG_ERROR)
		return -*(const int *)NLMSG_DATA(&message.head);

	size = message.head.nlmsg_len - offsetof(struct message, attributes);
	at = find(message.attributes, &(size_t){ size }, CTRL_ATTR_FAMILY_ID);
	memcpy(&link->family, at, sizeof(link->family));
	at = find(message.attributes, &size, CTRL_ATTR_MCAST_GROUPS);
	at = find(at, &size, 1);
	at = find(at, &size, CTRL_ATTR_MCAST_GRP_ID);
	memcpy(&link->group, at, sizeof(link->group));
	return 0;
}

int link_open(struct link *link)
{
	int error;

	link->fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	if (link->fd < 0)
		return errno;
	error = link->family ? 0 : look_up(link);
	if (error)
		close(link->fd);
	return error;
}

int link_join(const struct link *link)
{
	return setsockopt(link->fd, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP,
			  &link->group, sizeof(link->group)) ?
		       errno :
		       0;
}

int link_ask(const struct link *link, struct message *message)
{
	struct nlmsghdr replies[1024];
	int error = 0, left;

	if (send(link->fd, message, message->head.nlmsg_len, 0) < 0)
		return errno;
	while ((left = recv(link->fd, replies, sizeof(replies), MSG_DONTWAIT)) >
	       0)
		for (const struct nlmsghdr *head = replies;
		     NLMSG_OK(head, (unsigned int)left);
		     head = NLMSG_NEXT(head, left))
			if (head->nlmsg_type == NLMSG_ERROR ||
			    head->nlmsg_type == NLMSG_DONE)
				error = -*(const int *)NLMSG_DATA(head);
	return errno == EAGAIN ? error : errno;
}

int link_start(const struct link *link, struct pcm_params params)
{
	struct message message;

	message_begin(&message, link->family, PCM_CMD_START, 0);
	message_put(&message, PCM_A_PARAMS, &params, sizeof(params));
	message_put_u32(&message, PCM_A_ITEM_SIZE, sizeof(*usual_events));
	message_put(&message, PCM_A_ITEMS, usual_events, sizeof(usual_events));
	return link_ask(link, &message);
}

int load_module(const char *parameters)
{
	int fd = open(getenv("KPCM_KO") ?: "", O_RDONLY), error;

	if (fd < 0)
		err(1, "KPCM_KO");
	error = syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;
	close(fd);
	return error;
}

int unload_module(void)
{
	return syscall(SYS_delete_module, "kpcm", O_NONBLOCK) ? errno : 0;
}
