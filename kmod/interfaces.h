/* SPDX-License-Identifier: GPL-2.0 */
/* The two ways in: /dev/pcm, and netlink with its streams. */
#ifndef KPCM_INTERFACES_H
#define KPCM_INTERFACES_H

#include <net/genetlink.h>

#include "session.h"

/**
 * struct kpcm_stream - a session that is multicast
 * @id: its name on the wire
 * @socket: the one that started it, held; NULL for the default stream
 * @portid: that socket's port
 * @sent: sequence number of the last sample sent
 * @session: NULL while it starts
 */
struct kpcm_stream {
	u32 id;
	struct sock *socket;
	u32 portid;
	u64 sent;
	struct kpcm_session *session;
};

/* chardev.c */
int kpcm_chardev_init(void);
void kpcm_chardev_exit(void);

/* netlink.c */
extern struct genl_family kpcm_family;
int kpcm_netlink_init(void);
void kpcm_netlink_exit(void);

/* stream.c. The lock guards the streams, by id, and is outside all others. */
extern struct mutex kpcm_streams_lock;
extern struct xarray kpcm_streams;
struct kpcm_stream *kpcm_stream_start(struct kpcm_request *request,
				      const struct netlink_skb_parms *owner);
void kpcm_stream_stop(struct kpcm_stream *stream);
void kpcm_streams_stop_all_of(u32 portid);
void kpcm_streams_close(void);
int kpcm_stream_start_default(u64 period_ns);

#endif
