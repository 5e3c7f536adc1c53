// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Starts a stream, subscribes to it, and prints instructions a second three
 * times. Build it with: cc netlink.c $(pkg-config --cflags --libs libnl-genl-3.0)
 */
#include <err.h>
#include <linux/pcm.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#ifdef __aarch64__
#define INSTRUCTIONS 0x08
#else
#define INSTRUCTIONS 0xc0
#endif

static uint32_t stream;
static struct pcm_value before;
static int printed;

static int receive(struct nl_msg *message, void *unused)
{
	struct nlattr *attrs[PCM_A_MAX + 1];
	struct pcm_value now = {};

	(void)unused;
	if (genlmsg_parse(nlmsg_hdr(message), 0, attrs, PCM_A_MAX, NULL))
		return NL_SKIP;
	if (attrs[PCM_A_MESSAGE])
		errx(1, "%s", nla_get_string(attrs[PCM_A_MESSAGE]));
	if (attrs[PCM_A_SESSION])
		stream = nla_get_u32(attrs[PCM_A_STREAM]);
	/* A subscriber hears everyone's streams. */
	if (!attrs[PCM_A_VALUES] || nla_get_u32(attrs[PCM_A_STREAM]) != stream)
		return NL_OK;

	nla_memcpy(&now, attrs[PCM_A_VALUES], sizeof(now));
	if (now.covered_ns == before.covered_ns)
		puts("- instructions/s");
	else
		printf("%.0f instructions/s\n",
		       1e9 * (now.total - before.total) * now.parts /
			       (now.time_ns - before.time_ns));
	before = now;
	return ++printed < 3 ? NL_OK : NL_STOP;
}

static int check(int result, const char *step)
{
	if (result < 0)
		errx(1, "cannot %s: %s", step, nl_geterror(result));
	return result;
}

int main(void)
{
	struct pcm_event event = { .unit = "cpu", .config = INSTRUCTIONS };
	struct pcm_params params = { .period_ns = 100000000 };
	struct nl_sock *sock = nl_socket_alloc();
	struct nl_msg *start = nlmsg_alloc();
	int family, group;

	if (!sock || !start)
		errx(1, "out of memory");
	check(genl_connect(sock), "connect");
	family = check(genl_ctrl_resolve(sock, PCM_GENL_NAME), "find kpcm");
	group = check(genl_ctrl_resolve_grp(sock, PCM_GENL_NAME,
					    PCM_GENL_GROUP),
		      "find the group");
	nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, receive, NULL);

	genlmsg_put(start, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0,
		    PCM_CMD_START, PCM_GENL_VERSION);
	nla_put(start, PCM_A_PARAMS, sizeof(params), &params);
	nla_put_u32(start, PCM_A_ITEM_SIZE, sizeof(event));
	nla_put(start, PCM_A_ITEMS, sizeof(event), &event);
	check(nl_send_sync(sock, start), "start a stream");

	/* Samples answer no request, so they have no sequence to check. */
	nl_socket_disable_seq_check(sock);
	check(nl_socket_add_membership(sock, group), "subscribe");
	while (printed < 3)
		check(nl_recvmsgs_default(sock), "receive");
	/* The stream ends with the socket. */
	nl_socket_free(sock);
	return 0;
}
