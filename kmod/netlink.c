// SPDX-License-Identifier: GPL-2.0
/* The commands of the generic netlink family. */
#include <linux/cred.h>
#include <linux/module.h>
#include <linux/netlink.h>

#include "compat.h"
#include "interfaces.h"
#include "query.h"

#define ALL_RIGHTS (PCM_INFO_ADMIN | PCM_INFO_PERFMON)

static const struct nla_policy policy[PCM_A_MAX + 1] = {
	[PCM_A_KIND] = NLA_POLICY_MAX(NLA_U32, PCM_LIST_VALUES),
	[PCM_A_ITEM_SIZE] = { .type = NLA_U32 },
	[PCM_A_ITEMS] = { .type = NLA_BINARY },
	[PCM_A_PARAMS] = NLA_POLICY_MIN_LEN(sizeof(struct pcm_params)),
	[PCM_A_CPUS] = { .type = NLA_BINARY },
	[PCM_A_STREAM] = { .type = NLA_U32 },
};

/* No flag of an operation asks for this capability. */
static int check_admin(const struct sk_buff *skb,
		       struct netlink_ext_ack *extack)
{
	if (netlink_capable(skb, CAP_SYS_ADMIN))
		return 0;
	NL_SET_ERR_MSG(
		extack,
		"needs CAP_SYS_ADMIN; members of group pcm use /dev/pcm");
	return -EPERM;
}

static int put_stream(struct sk_buff *skb, const void *data)
{
	const struct kpcm_stream *stream = data;

	return nla_put_u32(skb, PCM_A_STREAM, stream->id) ?:
		       nla_put(skb, PCM_A_SESSION,
			       sizeof(struct pcm_session_info),
			       &stream->session->info);
}

static int put_info(struct sk_buff *skb, const void *info)
{
	return nla_put(skb, PCM_A_INFO, sizeof(struct pcm_info), info);
}

static int put_message(struct sk_buff *skb, const void *text)
{
	return nla_put_string(skb, PCM_A_MESSAGE, text);
}

static int reply(struct genl_info *info,
		 int (*put)(struct sk_buff *skb, const void *data),
		 const void *data)
{
	struct sk_buff *skb = genlmsg_new(2 * PCM_MESSAGE_SIZE, GFP_KERNEL);
	void *head;

	if (!skb)
		return -ENOMEM;
	head = genlmsg_put_reply(skb, info, &kpcm_family, 0,
				 info->genlhdr->cmd);
	if (!head || put(skb, data)) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, head);
	return genlmsg_reply(skb, info);
}

static int info_doit(struct sk_buff *skb, struct genl_info *info)
{
	int err = check_admin(skb, info->extack);
	struct pcm_info answer;

	if (err)
		return err;
	kpcm_query_info(&answer, ALL_RIGHTS);
	return reply(info, put_info, &answer);
}

static int import_request(struct kpcm_request *request,
			  struct nlattr *const *attrs)
{
	const struct nlattr *params = attrs[PCM_A_PARAMS];
	const struct nlattr *items = attrs[PCM_A_ITEMS];
	const struct nlattr *cpus = attrs[PCM_A_CPUS];
	struct kpcm_why *why = &request->why;
	u32 event_size;

	if (!params || !items || !attrs[PCM_A_ITEM_SIZE])
		return kpcm_refuse(why, -EINVAL,
				   "PARAMS, ITEM_SIZE and ITEMS are needed");
	if (memchr_inv(nla_data(params) + sizeof(request->params), 0,
		       nla_len(params) - sizeof(request->params)))
		return kpcm_refuse(
			why, -E2BIG,
			"PARAMS has fields that this module does not know; upgrade it");
	nla_memcpy(&request->params, params, sizeof(request->params));

	event_size = nla_get_u32(attrs[PCM_A_ITEM_SIZE]);
	if (!event_size || nla_len(items) % event_size ||
	    (cpus && nla_len(cpus) % sizeof(u32)))
		return kpcm_refuse(
			why, -EINVAL,
			"ITEMS or CPUS is not a whole number of items");
	request->nr_events = nla_len(items) / event_size;
	if (cpus) {
		request->cpus = nla_data(cpus);
		request->nr_cpus = nla_len(cpus) / sizeof(u32);
	}
	return kpcm_request_check_sizes(request, event_size) ?:
		       kpcm_request_import_events(request, nla_data(items),
						  event_size);
}

static int start_stream(struct kpcm_request *request, struct sk_buff *skb,
			struct genl_info *info)
{
	struct kpcm_stream *stream;
	int err = mutex_lock_killable(&kpcm_streams_lock);

	if (err)
		return err;
	stream = kpcm_stream_start(request, &NETLINK_CB(skb));
	err = PTR_ERR_OR_ZERO(stream);
	if (!err) {
		err = reply(info, put_stream, stream);
		if (err)
			kpcm_stream_stop(stream);
	}
	mutex_unlock(&kpcm_streams_lock);
	return err;
}

static int start_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct kpcm_request request = {
		.rights = ALL_RIGHTS,
		.user = current_uid(),
	};
	int err = check_admin(skb, info->extack);

	if (err)
		return err;
	err = import_request(&request, info->attrs) ?:
		      start_stream(&request, skb, info);
	if (err && request.why.text[0])
		reply(info, put_message, request.why.text);
	kvfree(request.events);
	return err;
}

static int stop_doit(struct sk_buff *skb, struct genl_info *info)
{
	int err = check_admin(skb, info->extack);
	struct kpcm_stream *stream;

	if (err)
		return err;
	if (!info->attrs[PCM_A_STREAM])
		return -EINVAL;

	mutex_lock(&kpcm_streams_lock);
	stream = xa_load(&kpcm_streams, nla_get_u32(info->attrs[PCM_A_STREAM]));
	if (!stream)
		err = -ENXIO;
	else if (stream->socket != NETLINK_CB(skb).sk)
		err = -EPERM;
	else
		kpcm_stream_stop(stream);
	mutex_unlock(&kpcm_streams_lock);
	return err;
}

/* A dump's place, kept in its callback's context. */
struct dump {
	unsigned long next;
	enum pcm_list_kind kind;
	u32 stream;
};

static struct dump *dump_of(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct dump) > sizeof(cb->ctx));
	return (struct dump *)cb->ctx;
}

static void *put_dump_head(struct sk_buff *skb, struct netlink_callback *cb,
			   enum pcm_command command)
{
	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
			   &kpcm_family, NLM_F_MULTI, command);
}

static int streams_start(struct netlink_callback *cb)
{
	return check_admin(cb->skb, cb->extack);
}

static int streams_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	struct kpcm_stream *stream;
	unsigned long id;

	mutex_lock(&kpcm_streams_lock);
	xa_for_each_start(&kpcm_streams, id, stream, dump->next) {
		void *head = put_dump_head(skb, cb, PCM_CMD_STREAMS);

		if (!head || put_stream(skb, stream)) {
			genlmsg_cancel(skb, head);
			break;
		}
		genlmsg_end(skb, head);
		dump->next = id + 1;
	}
	mutex_unlock(&kpcm_streams_lock);
	return skb->len;
}

static int list_start(struct netlink_callback *cb)
{
	struct nlattr *attrs[PCM_A_MAX + 1];
	struct dump *dump = dump_of(cb);
	int err;

	err = check_admin(cb->skb, cb->extack) ?:
		      genlmsg_parse(cb->nlh, &kpcm_family, attrs, PCM_A_MAX,
				    policy, cb->extack);
	if (err)
		return err;
	if (!attrs[PCM_A_KIND])
		return -EINVAL;
	dump->kind = nla_get_u32(attrs[PCM_A_KIND]);
	if (attrs[PCM_A_STREAM])
		dump->stream = nla_get_u32(attrs[PCM_A_STREAM]);
	return 0;
}

static int put_items(struct sk_buff *skb, struct netlink_callback *cb,
		     const struct kpcm_list *list)
{
	struct dump *dump = dump_of(cb);
	size_t count;
	void *head;

	if (dump->next >= list->count)
		return 0;
	head = put_dump_head(skb, cb, PCM_CMD_LIST);
	if (!head || nla_put_u32(skb, PCM_A_ITEM_SIZE, list->item_size))
		return -EMSGSIZE;
	count = clamp(skb_tailroom(skb) - NLA_HDRLEN, 0,
		      PCM_GENL_DATAGRAM_SIZE) /
		list->item_size;
	count = min_t(size_t, count, list->count - dump->next);
	if (!count || nla_put(skb, PCM_A_ITEMS, count * list->item_size,
			      list->items + dump->next * list->item_size)) {
		genlmsg_cancel(skb, head);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, head);
	dump->next += count;
	return skb->len;
}

static int list_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct dump *dump = dump_of(cb);
	const struct kpcm_stream *stream;
	struct kpcm_list list;
	int ret;

	mutex_lock(&kpcm_streams_lock);
	stream = xa_load(&kpcm_streams, dump->stream);
	ret = kpcm_query_list(&list, dump->kind, stream ? stream->session : NULL) ?:
		      put_items(skb, cb, &list);
	mutex_unlock(&kpcm_streams_lock);
	kvfree(list.copy);
	return ret;
}

static const struct genl_ops operations[] = {
	{ .cmd = PCM_CMD_INFO, .doit = info_doit },
	{ .cmd = PCM_CMD_LIST, .start = list_start, .dumpit = list_dumpit },
	{ .cmd = PCM_CMD_START, .doit = start_doit },
	{ .cmd = PCM_CMD_STOP, .doit = stop_doit },
	{ .cmd = PCM_CMD_STREAMS,
	  .start = streams_start,
	  .dumpit = streams_dumpit },
};

#ifdef KPCM_GROUP_ADMIN_ONLY
static const struct genl_multicast_group groups[] = {
	{ .name = PCM_GENL_GROUP, KPCM_GROUP_ADMIN_ONLY },
};
#endif

/*
 * Without .netnsok: the group checks capabilities in the socket's own user
 * namespace, where anyone can be root.
 */
struct genl_family kpcm_family __ro_after_init = {
	.name = PCM_GENL_NAME,
	.version = PCM_GENL_VERSION,
	.maxattr = PCM_A_MAX,
	.policy = policy,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
#ifdef KPCM_GROUP_ADMIN_ONLY
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
#endif
};

static int socket_closes(struct notifier_block *block, unsigned long action,
			 void *data)
{
	const struct netlink_notify *notify = data;

	/* A socket's own streams were all started before it could close. */
	if (action == NETLINK_URELEASE && notify->protocol == NETLINK_GENERIC &&
	    net_eq(notify->net, &init_net) && !xa_empty(&kpcm_streams))
		kpcm_streams_stop_all_of(notify->portid);
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = {
	.notifier_call = socket_closes,
};

int __init kpcm_netlink_init(void)
{
	int err = netlink_register_notifier(&socket_notifier);

	if (err)
		return err;
	err = genl_register_family(&kpcm_family);
	if (err)
		netlink_unregister_notifier(&socket_notifier);
	return err;
}

void kpcm_netlink_exit(void)
{
	kpcm_streams_close();
	genl_unregister_family(&kpcm_family);
	netlink_unregister_notifier(&socket_notifier);
}
