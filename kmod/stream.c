// SPDX-License-Identifier: GPL-2.0
/* Sessions whose samples go to the multicast group. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>
#include <net/sock.h>

#include "interfaces.h"
#include "unit.h"

/* All of a sample's message but its values. */
#define HEAD_SIZE                                                      \
	(NLMSG_HDRLEN + GENL_HDRLEN + 4 * (NLA_HDRLEN + sizeof(u32)) + \
	 NLA_HDRLEN + sizeof(struct pcm_sample) + NLA_HDRLEN)
#define VALUES_PER_PART \
	((u32)((PCM_GENL_DATAGRAM_SIZE - HEAD_SIZE) / sizeof(struct pcm_value)))
#define MAX_DEFAULT_EVENTS 32

DEFINE_MUTEX(kpcm_streams_lock);
DEFINE_XARRAY_ALLOC1(kpcm_streams);
static u32 next_id;
static bool closed;

/* Packs messages into datagrams. One that cannot be allocated is a gap. */
struct sender {
	struct sk_buff *skb;
	size_t left;
};

static void flush(struct sender *sender)
{
	if (sender->skb)
		genlmsg_multicast(&kpcm_family, sender->skb, 0, 0, GFP_KERNEL);
	sender->skb = NULL;
	cond_resched();
}

static void send_part(struct sender *sender, u32 id, struct pcm_sample *sample,
		      u32 part, u32 parts)
{
	u32 first = part * VALUES_PER_PART;
	size_t bytes = min(sample->nr_values - first, VALUES_PER_PART) *
		       sizeof(struct pcm_value);
	struct sk_buff *skb;
	void *head;

	if (sender->skb &&
	    sender->skb->len + HEAD_SIZE + bytes > PCM_GENL_DATAGRAM_SIZE)
		flush(sender);
	if (!sender->skb)
		sender->skb = alloc_skb(min_t(size_t, sender->left,
					      PCM_GENL_DATAGRAM_SIZE),
					GFP_KERNEL | __GFP_NOWARN);
	sender->left -= HEAD_SIZE + bytes;
	skb = sender->skb;
	head = skb ? genlmsg_put(skb, 0, 0, &kpcm_family, 0, PCM_CMD_SAMPLE) :
		     NULL;
	if (!head)
		return;

	if (nla_put_u32(skb, PCM_A_STREAM, id) ||
	    nla_put(skb, PCM_A_SAMPLE, sizeof(*sample), sample) ||
	    nla_put_u32(skb, PCM_A_PART, part) ||
	    nla_put_u32(skb, PCM_A_PARTS, parts) ||
	    nla_put_u32(skb, PCM_A_FIRST, first) ||
	    nla_put(skb, PCM_A_VALUES, bytes,
		    kpcm_sample_values(sample) + first))
		genlmsg_cancel(skb, head);
	else
		genlmsg_end(skb, head);
}

/* Under the pipeline's lock, so the history holds still. */
static void multicast(struct kpcm_session *session)
{
	const struct kpcm_history *history = &session->history;
	struct kpcm_stream *stream = session->owner;
	u32 part, nr_values = session->info.nr_values;
	u32 parts = DIV_ROUND_UP(nr_values, VALUES_PER_PART);
	u64 seq = max(stream->sent + 1,
		      kpcm_history_oldest(history, history->newest));
	struct sender sender = {
		.left = (history->newest + 1 - seq) *
			(parts * HEAD_SIZE +
			 nr_values * sizeof(struct pcm_value)),
	};

	stream->sent = history->newest;
	if (!genl_has_listeners(&kpcm_family, &init_net, 0))
		return;
	for (; seq <= history->newest; seq++)
		for (part = 0; part < parts; part++)
			send_part(&sender, stream->id,
				  kpcm_history_at(history, seq), part, parts);
	flush(&sender);
}

struct kpcm_stream *kpcm_stream_start(struct kpcm_request *request,
				      const struct netlink_skb_parms *owner)
{
	struct kpcm_session *session;
	struct kpcm_stream *stream;
	int err;

	lockdep_assert_held(&kpcm_streams_lock);
	if (closed)
		return ERR_PTR(-ENODEV);
	if (!kpcm_family.n_mcgrps)
		return ERR_PTR(kpcm_refuse(
			&request->why, -EOPNOTSUPP,
			"this kernel cannot keep a multicast group private; use /dev/pcm"));
	if (request->params.flags)
		return ERR_PTR(kpcm_refuse(&request->why, -EINVAL,
					   "a stream takes no flags"));
	stream = kzalloc(sizeof(*stream), GFP_KERNEL_ACCOUNT);
	if (!stream)
		return ERR_PTR(-ENOMEM);

	err = xa_alloc_cyclic(&kpcm_streams, &stream->id, stream, xa_limit_31b,
			      &next_id, GFP_KERNEL);
	if (err < 0)
		goto free;
	session = kpcm_session_start(request, multicast, stream);
	if (IS_ERR(session)) {
		err = PTR_ERR(session);
		goto erase;
	}
	stream->session = session;
	if (owner) {
		sock_hold(owner->sk);
		stream->socket = owner->sk;
		stream->portid = owner->portid;
	}
	return stream;

erase:
	xa_erase(&kpcm_streams, stream->id);
free:
	kfree(stream);
	return ERR_PTR(err);
}

void kpcm_stream_stop(struct kpcm_stream *stream)
{
	lockdep_assert_held(&kpcm_streams_lock);
	xa_erase(&kpcm_streams, stream->id);
	kpcm_session_end(stream->session);
	if (stream->socket)
		sock_put(stream->socket);
	kfree(stream);
}

/* The port is free before we hear of it, and may have a new socket by now. */
void kpcm_streams_stop_all_of(u32 portid)
{
	struct kpcm_stream *stream;
	unsigned long id;

	mutex_lock(&kpcm_streams_lock);
	xa_for_each(&kpcm_streams, id, stream)
		if (stream->socket && stream->portid == portid &&
		    sock_flag(stream->socket, SOCK_DEAD))
			kpcm_stream_stop(stream);
	mutex_unlock(&kpcm_streams_lock);
}

/* Stops all for good, so that none sends to a family that is gone. */
void kpcm_streams_close(void)
{
	struct kpcm_stream *stream;
	unsigned long id;

	mutex_lock(&kpcm_streams_lock);
	closed = true;
	xa_for_each(&kpcm_streams, id, stream)
		kpcm_stream_stop(stream);
	mutex_unlock(&kpcm_streams_lock);
	xa_destroy(&kpcm_streams);
}

static u32 default_events(struct pcm_event *events)
{
	const struct kpcm_unit *unit;
	u32 i, count = 0;

	list_for_each_entry(unit, &kpcm_units, node) {
		for (i = 0; i < ARRAY_SIZE(unit->spec.defaults); i++) {
			if (!unit->spec.defaults[i] ||
			    count == MAX_DEFAULT_EVENTS)
				continue;
			strscpy(events[count].unit, unit->spec.name,
				PCM_NAME_SIZE);
			events[count++].config = unit->spec.defaults[i];
		}
	}
	return count;
}

int kpcm_stream_start_default(u64 period_ns)
{
	struct kpcm_request request = {
		.params = { .period_ns = period_ns,
			    .detail = PCM_DETAIL_SOCKET },
		.rights = PCM_INFO_PERFMON,
		.user = GLOBAL_ROOT_UID,
	};
	struct pcm_event *events;
	int err;

	events = kcalloc(MAX_DEFAULT_EVENTS, sizeof(*events), GFP_KERNEL);
	if (!events)
		return -ENOMEM;
	request.events = events;
	request.nr_events = default_events(events);

	mutex_lock(&kpcm_streams_lock);
	err = kpcm_request_check_sizes(&request, sizeof(*events)) ?:
		      PTR_ERR_OR_ZERO(kpcm_stream_start(&request, NULL));
	mutex_unlock(&kpcm_streams_lock);
	if (err)
		pr_err("stream_ms: error %d: %s\n", err, request.why.text);
	kfree(events);
	return err;
}
