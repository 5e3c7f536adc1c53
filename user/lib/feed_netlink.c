// SPDX-License-Identifier: LGPL-2.1-or-later
/* Streams of the generic netlink family. */
#include <fcntl.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "feed.h"

#define RECEIVE_BUFFER (4 << 20)
/* The header, a parameter block and the largest event and CPU lists. */
#define REQUEST_SIZE (sizeof(struct kp_session_request) + 256)

/* The socket for commands, and what its latest command was answered with. */
struct link {
	struct nl_sock *socket;
	int family;
	uint32_t stream;
	bool done;
	int error;
	char message[PCM_MESSAGE_SIZE];
	struct pcm_info info;
	struct pcm_session_info session;
	struct kp_items *list;
};

struct stream {
	struct link link;
	/* Samples have their own socket, so that replies never mix with them. */
	struct nl_sock *listener;
	struct nlmsghdr *next;
	int left; /* bytes from there on */
	/* One is being filled while the monitor has the other two. */
	struct pcm_sample *samples[3];
	unsigned int filling;
	size_t nr_filled;
	uint32_t datagram[PCM_GENL_DATAGRAM_SIZE / 4];
};

static int take_items(struct kp_items *list, struct nlattr **attrs)
{
	size_t size = nla_get_u32(attrs[PCM_A_ITEM_SIZE]);
	const char *item = nla_data(attrs[PCM_A_ITEMS]);

	for (size_t left = nla_len(attrs[PCM_A_ITEMS]); size && left >= size;
	     left -= size, item += size) {
		void *copy =
			kp_append(&list->items, &list->count, list->item_size);

		if (!copy)
			return -ENOMEM;
		memcpy(copy, item, MIN(size, list->item_size));
	}
	return 0;
}

static int on_reply(struct nl_msg *reply, void *data)
{
	struct nlattr *attrs[PCM_A_MAX + 1];
	struct link *link = data;

	if (genlmsg_parse(nlmsg_hdr(reply), 0, attrs, PCM_A_MAX, NULL))
		return NL_SKIP;
	nla_memcpy(&link->info, attrs[PCM_A_INFO], sizeof(link->info));
	nla_memcpy(&link->session, attrs[PCM_A_SESSION], sizeof(link->session));
	nla_memcpy(&link->stream, attrs[PCM_A_STREAM], sizeof(link->stream));
	if (attrs[PCM_A_MESSAGE])
		nla_strlcpy(link->message, attrs[PCM_A_MESSAGE],
			    sizeof(link->message));
	if (link->list && attrs[PCM_A_ITEM_SIZE] && attrs[PCM_A_ITEMS] &&
	    take_items(link->list, attrs))
		link->error = ENOMEM;
	return NL_OK;
}

static int on_end(struct nl_msg *reply, void *data)
{
	const struct nlmsghdr *head = nlmsg_hdr(reply);
	struct link *link = data;

	/* A dump that breaks off ends with its errno, which libnl ignores. */
	if (!link->error && nlmsg_datalen(head) >= (int)sizeof(int))
		link->error = -*(const int *)nlmsg_data(head);
	link->done = true;
	return NL_STOP;
}

/* libnl's own codes lose the errno. */
static int on_error(struct sockaddr_nl *peer, struct nlmsgerr *error,
		    void *data)
{
	(void)peer;
	((struct link *)data)->error = -error->error;
	return NL_STOP;
}

static int libnl_failed(int code)
{
	return kp_fail(code == -NLE_NOMEM ? ENOMEM : EIO, "netlink: %s",
		       nl_geterror(code));
}

static int connect_socket(struct nl_sock **socket)
{
	*socket = nl_socket_alloc();
	if (!*socket)
		return kp_no_memory();
	return genl_connect(*socket) ? kp_fail_errno("cannot use netlink") : 0;
}

static int open_link(struct link *link)
{
	int err = connect_socket(&link->socket);

	if (err)
		return err;
	link->family = genl_ctrl_resolve(link->socket, PCM_GENL_NAME);
	if (link->family < 0)
		return kp_fail(
			ENOENT,
			"there is no netlink family pcm: run 'modprobe kpcm' as root, in the initial network namespace");
	nl_socket_modify_cb(link->socket, NL_CB_VALID, NL_CB_CUSTOM, on_reply,
			    link);
	nl_socket_modify_cb(link->socket, NL_CB_ACK, NL_CB_CUSTOM, on_end,
			    link);
	nl_socket_modify_cb(link->socket, NL_CB_FINISH, NL_CB_CUSTOM, on_end,
			    link);
	nl_socket_modify_err_cb(link->socket, NL_CB_CUSTOM, on_error, link);
	return 0;
}

static struct nl_msg *new_command(const struct link *link,
				  enum pcm_command command, size_t size)
{
	struct nl_msg *message = nlmsg_alloc_size(size);

	if (message)
		genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, link->family, 0,
			    command == PCM_CMD_LIST ? NLM_F_DUMP : 0, command,
			    PCM_GENL_VERSION);
	return message;
}

static int not_permitted(void)
{
	return kp_fail(
		EPERM,
		"netlink needs CAP_SYS_ADMIN: run as root, or join the group pcm and use the device");
}

/* Sends and frees a command, and takes in all of its replies. */
static int run(struct link *link, struct nl_msg *message)
{
	int err;

	link->error = 0;
	link->message[0] = '\0';
	link->done = false;
	err = nl_send_auto(link->socket, message);
	nlmsg_free(message);
	while (err >= 0 && !link->done)
		err = nl_recvmsgs_default(link->socket);
	if (link->error && *link->message)
		return kp_fail(link->error, "%s", link->message);
	if (link->error == EPERM)
		return not_permitted();
	if (link->error)
		return kp_fail(link->error, "the module refuses: %s",
			       strerror(link->error));
	return err < 0 ? libnl_failed(err) : 0;
}

static int list(void *data, enum pcm_list_kind kind, struct kp_items *out)
{
	struct link *link = data;
	struct nl_msg *message = new_command(link, PCM_CMD_LIST, 64);
	int err;

	if (!message)
		return kp_no_memory();
	nla_put_u32(message, PCM_A_KIND, kind);
	if (link->stream)
		nla_put_u32(message, PCM_A_STREAM, link->stream);
	link->list = out;
	err = run(link, message);
	link->list = NULL;
	return err;
}

static int query(struct link *link, struct kpcm_machine *machine)
{
	struct nl_msg *message = new_command(link, PCM_CMD_INFO, 64);

	if (!message)
		return kp_no_memory();
	return run(link, message) ?:
		       kp_machine_from_uapi(machine, &link->info, list, link);
}

int kp_netlink_query(struct kpcm_machine *machine)
{
	struct link link = {};
	int err = open_link(&link) ?: query(&link, machine);

	nl_socket_free(link.socket);
	return err;
}

static int subscribe(struct kp_feed *feed, struct stream *stream)
{
	int err = connect_socket(&stream->listener);
	int size = RECEIVE_BUFFER;

	if (err)
		return err;
	err = genl_ctrl_resolve_grp(stream->listener, PCM_GENL_NAME,
				    PCM_GENL_GROUP);
	if (err == -NLE_OBJ_NOTFOUND)
		return kp_fail(
			EPROTONOSUPPORT,
			"this kernel cannot guard a multicast group, so the module has none: use the device");
	if (err >= 0)
		err = nl_socket_add_membership(stream->listener, err);
	if (err)
		return err == -NLE_PERM ? not_permitted() : libnl_failed(err);
	feed->fd =
		fcntl(nl_socket_get_fd(stream->listener), F_DUPFD_CLOEXEC, 0);
	if (feed->fd < 0)
		return kp_fail_errno("cannot listen on netlink");
	if (setsockopt(feed->fd, SOL_SOCKET, SO_RCVBUFFORCE, &size,
		       sizeof(size)))
		nl_socket_set_buffer_size(stream->listener, size, 0);
	if (feed->request->config.flags & KPCM_NONBLOCK)
		nl_socket_set_nonblocking(stream->listener);
	return 0;
}

static int start_stream(struct kp_feed *feed, struct link *link)
{
	struct nl_msg *message = new_command(link, PCM_CMD_START, REQUEST_SIZE);
	struct kp_session_request *request = kp_feed_to_uapi(feed);

	if (!message || !request) {
		nlmsg_free(message);
		free(request);
		return kp_no_memory();
	}
	nla_put(message, PCM_A_PARAMS, sizeof(request->params),
		&request->params);
	nla_put_u32(message, PCM_A_ITEM_SIZE, sizeof(struct pcm_event));
	nla_put(message, PCM_A_ITEMS,
		feed->nr_counters * sizeof(struct pcm_event), request->events);
	if (request->nr_cpus)
		nla_put(message, PCM_A_CPUS,
			request->nr_cpus * sizeof(uint32_t), request->cpus);
	free(request);
	nl_socket_set_buffer_size(link->socket, 0, REQUEST_SIZE);
	return run(link, message);
}

static int netlink_start(struct kp_feed *feed)
{
	struct stream *stream = calloc(1, sizeof(*stream));
	int err;

	if (!stream)
		return kp_no_memory();
	feed->state = stream;
	err = open_link(&stream->link) ?: subscribe(feed, stream);
	if (!err)
		err = start_stream(feed, &stream->link);
	if (!err)
		err = kp_feed_from_uapi(feed, &stream->link.session, list,
					&stream->link);
	for (size_t i = 0; !err && i < ARRAY_SIZE(stream->samples); i++) {
		stream->samples[i] = malloc(kp_sample_size(feed));
		if (!stream->samples[i])
			err = kp_no_memory();
	}
	return err;
}

/* Returns whether the message completes a sample of this stream. */
static bool take_part(const struct kp_feed *feed, struct stream *stream,
		      struct nlmsghdr *message)
{
	struct pcm_sample *sample = stream->samples[stream->filling];
	struct nlattr *attrs[PCM_A_MAX + 1];
	struct pcm_sample head = {};
	size_t first, count;

	if (genlmsg_parse(message, 0, attrs, PCM_A_MAX, NULL) ||
	    !attrs[PCM_A_STREAM] || !attrs[PCM_A_SAMPLE] ||
	    !attrs[PCM_A_FIRST] || !attrs[PCM_A_VALUES] ||
	    nla_get_u32(attrs[PCM_A_STREAM]) != stream->link.stream)
		return false;
	nla_memcpy(&head, attrs[PCM_A_SAMPLE], sizeof(head));
	first = nla_get_u32(attrs[PCM_A_FIRST]);
	count = nla_len(attrs[PCM_A_VALUES]) / sizeof(struct pcm_value);
	if (!first) {
		*sample = head;
		stream->nr_filled = 0;
	}
	/* After an overflow, parts are missing until the next first one. */
	if (first != stream->nr_filled || head.seq != sample->seq ||
	    count > feed->nr_values - first)
		return false;
	memcpy((struct pcm_value *)(sample + 1) + first,
	       nla_data(attrs[PCM_A_VALUES]), count * sizeof(struct pcm_value));
	stream->nr_filled += count;
	return stream->nr_filled == feed->nr_values;
}

/* Unlike nl_recv(), this allocates nothing. */
static int receive(const struct kp_feed *feed, struct stream *stream)
{
	struct sockaddr_nl sender = {};
	socklen_t size = sizeof(sender);
	ssize_t length = recvfrom(feed->fd, stream->datagram,
				  sizeof(stream->datagram), 0,
				  (struct sockaddr *)&sender, &size);

	if (length < 0 && errno != ENOBUFS)
		return kp_fail_errno("cannot read from netlink");
	stream->next = (struct nlmsghdr *)stream->datagram;
	stream->left = length < 0 || sender.nl_pid ? 0 : (int)length;
	return 0;
}

static int netlink_next(struct kp_feed *feed, const struct pcm_sample **sample)
{
	struct stream *stream = feed->state;
	bool whole = false;

	while (!whole) {
		if (nlmsg_ok(stream->next, stream->left)) {
			whole = take_part(feed, stream, stream->next);
			stream->next = nlmsg_next(stream->next, &stream->left);
		} else {
			int err = receive(feed, stream);

			if (err)
				return err;
		}
	}
	*sample = stream->samples[stream->filling];
	stream->filling = (stream->filling + 1) % ARRAY_SIZE(stream->samples);
	stream->nr_filled = 0;
	return nlmsg_ok(stream->next, stream->left);
}

static void netlink_stop(struct kp_feed *feed)
{
	struct stream *stream = feed->state;

	if (!stream)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(stream->samples); i++)
		free(stream->samples[i]);
	nl_socket_free(stream->listener);
	nl_socket_free(stream->link.socket);
}

const struct kp_feed_ops kp_netlink_ops = {
	.start = netlink_start,
	.next = netlink_next,
	.stop = netlink_stop,
};
