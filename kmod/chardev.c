// SPDX-License-Identifier: GPL-2.0
/* /dev/pcm */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "interfaces.h"
#include "query.h"

/**
 * struct client - an open file
 * @session: set once; stays until the file is closed
 * @rights: as of open()
 * @delivered: sequence number of the last sample copied out
 * @announced: and of the last that readers were woken for
 * @readers: wait for a batch
 * @lock: guards starting, and @fresh
 * @fresh: room for PCM_IOC_READ_NOW
 */
struct client {
	struct kpcm_session *session;
	u32 rights;
	u64 delivered;
	u64 announced;
	wait_queue_head_t readers;
	struct mutex lock;
	struct pcm_sample *fresh;
};

union argument {
	struct pcm_info info;
	struct pcm_list list;
	struct pcm_start start;
	struct pcm_read read;
};

static struct kpcm_session *session_of(const struct client *client)
{
	/* Pairs with start_session(). */
	return smp_load_acquire(&client->session);
}

static void wake_readers(struct kpcm_session *session)
{
	struct client *client = session->owner;

	WRITE_ONCE(client->announced, kpcm_history_newest(&session->history));
	wake_up_interruptible_poll(&client->readers, EPOLLIN | EPOLLRDNORM);
}

/* Copies out a structure that the caller knows as shorter or longer. */
static int put_struct(void __user *to, size_t to_size, const void *from,
		      size_t size)
{
	if (copy_to_user(to, from, min(size, to_size)) ||
	    (to_size > size && clear_user(to + size, to_size - size)))
		return -EFAULT;
	return 0;
}

static int do_list(struct client *client, struct pcm_list *arg)
{
	void __user *to = u64_to_user_ptr(arg->items);
	struct kpcm_list list;
	size_t i;
	int err;

	if (arg->capacity && (!arg->item_size || arg->item_size > PAGE_SIZE))
		return -EINVAL;
	err = kpcm_query_list(&list, arg->kind, session_of(client));
	arg->count = list.count;
	for (i = 0; !err && i < min(list.count, arg->capacity); i++) {
		err = put_struct(to + i * arg->item_size, arg->item_size,
				 list.items + i * list.item_size,
				 list.item_size);
		cond_resched();
	}
	kvfree(list.copy);
	return err;
}

static int import_request(struct kpcm_request *request,
			  const struct pcm_start *arg)
{
	void *items;
	int err;

	if (arg->reserved)
		return kpcm_refuse(&request->why, -EINVAL,
				   "a reserved field is not zero");
	err = kpcm_request_check_sizes(request, arg->event_size);
	if (err)
		return err;

	items = vmemdup_user(u64_to_user_ptr(arg->events),
			     arg->nr_events * arg->event_size);
	if (IS_ERR(items))
		return kpcm_refuse(&request->why, PTR_ERR(items),
				   "the array of events cannot be read");
	err = kpcm_request_import_events(request, items, arg->event_size);
	kvfree(items);
	if (err || !arg->nr_cpus)
		return err;

	items = vmemdup_user(u64_to_user_ptr(arg->cpus),
			     arg->nr_cpus * sizeof(u32));
	if (IS_ERR(items))
		return kpcm_refuse(&request->why, PTR_ERR(items),
				   "the array of CPUs cannot be read");
	request->cpus = items;
	return 0;
}

static int start_session(struct client *client, struct kpcm_request *request)
{
	struct kpcm_session *session;

	if (client->session)
		return kpcm_refuse(
			&request->why, -EEXIST,
			"this file has a session already; open /dev/pcm again");
	session = kpcm_session_start(request, wake_readers, client);
	if (IS_ERR(session))
		return PTR_ERR(session);
	/* Pairs with session_of(). */
	smp_store_release(&client->session, session);
	return 0;
}

static int do_start(struct client *client, struct pcm_start *arg)
{
	struct kpcm_request request = {
		.params = arg->params,
		.nr_events = arg->nr_events,
		.nr_cpus = arg->nr_cpus,
		.rights = client->rights,
		.user = current_uid(),
	};
	int err;

	err = import_request(&request, arg) ?:
					      mutex_lock_killable(&client->lock);
	if (!err) {
		err = start_session(client, &request);
		mutex_unlock(&client->lock);
	}
	if (err)
		strscpy_pad(arg->message, request.why.text,
			    sizeof(arg->message));
	else
		arg->session = client->session->info;
	kvfree(request.cpus);
	kvfree(request.events);
	return err;
}

/* Copies what fits and stays intact. It may come to nothing. */
static int copy_samples(const struct kpcm_history *history,
			struct pcm_read *arg)
{
	void __user *to = u64_to_user_ptr(arg->buffer);
	u64 newest = kpcm_history_newest(history), room = arg->size;
	size_t size = history->sample_size;
	u64 seq = newest;

	if (!(arg->flags & PCM_READ_LATEST))
		seq = max(arg->after + 1, kpcm_history_oldest(history, newest));
	arg->dropped = seq - arg->after - 1;

	for (; seq <= newest && room >= size; seq++, to += size, room -= size) {
		if (copy_to_user(to, kpcm_history_at(history, seq), size))
			return -EFAULT;
		if (!kpcm_history_intact(history, seq))
			break;
		arg->count++;
	}
	return 0;
}

static int do_read(struct file *file, struct pcm_read *arg)
{
	struct client *client = file->private_data;
	const struct kpcm_session *session = session_of(client);
	const struct kpcm_history *history;
	int err = 0;

	if (arg->flags & ~PCM_READ_LATEST)
		return -EINVAL;
	if (!session || !session->info.period_ns)
		return -ENXIO;
	history = &session->history;
	if (arg->size < history->sample_size)
		return -EMSGSIZE;

	for (arg->count = 0; !err && !arg->count;) {
		if (kpcm_history_newest(history) > arg->after)
			err = copy_samples(history, arg);
		else if (file->f_flags & O_NONBLOCK)
			err = -EAGAIN;
		else
			err = wait_event_interruptible(
				client->readers,
				kpcm_history_newest(history) > arg->after);
		if (!err && !arg->count && signal_pending(current))
			err = -ERESTARTSYS;
	}
	if (!err)
		WRITE_ONCE(client->delivered,
			   arg->after + arg->dropped + arg->count);
	return err;
}

static int do_read_now(struct client *client, struct pcm_read *arg)
{
	struct kpcm_session *session = session_of(client);
	size_t size;
	int err;

	if (arg->flags || arg->after)
		return -EINVAL;
	if (!session)
		return -ENXIO;
	size = kpcm_sample_size(session->info.nr_values);
	if (arg->size < size)
		return -EMSGSIZE;

	err = mutex_lock_killable(&client->lock);
	if (err)
		return err;
	if (!client->fresh)
		client->fresh =
			kvmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (client->fresh) {
		kpcm_session_read_now(session, client->fresh);
		if (copy_to_user(u64_to_user_ptr(arg->buffer), client->fresh,
				 size))
			err = -EFAULT;
	} else {
		err = -ENOMEM;
	}
	mutex_unlock(&client->lock);
	arg->dropped = 0;
	arg->count = 1;
	return err;
}

/* A command's number, whatever size of argument the caller was built with. */
#define COMMAND(cmd) ((cmd) & ~IOCSIZE_MASK)

static size_t argument_size(unsigned int cmd)
{
	switch (COMMAND(cmd)) {
	case COMMAND(PCM_IOC_INFO):
		return sizeof(struct pcm_info);
	case COMMAND(PCM_IOC_LIST):
		return sizeof(struct pcm_list);
	case COMMAND(PCM_IOC_START):
		return sizeof(struct pcm_start);
	case COMMAND(PCM_IOC_READ):
	case COMMAND(PCM_IOC_READ_NOW):
		return sizeof(struct pcm_read);
	}
	return 0;
}

static long pcm_ioctl(struct file *file, unsigned int cmd,
		      unsigned long address)
{
	size_t size = argument_size(cmd), user_size = _IOC_SIZE(cmd);
	struct client *client = file->private_data;
	void __user *user = (void __user *)address;
	union argument arg;
	int err = 0;

	if (!size)
		return -ENOTTY;
	if (user_size < size)
		return -EINVAL;
	if (_IOC_DIR(cmd) & _IOC_WRITE)
		err = copy_struct_from_user(&arg, size, user, user_size);
	if (err)
		return err;

	switch (COMMAND(cmd)) {
	case COMMAND(PCM_IOC_INFO):
		kpcm_query_info(&arg.info, client->rights);
		break;
	case COMMAND(PCM_IOC_LIST):
		err = do_list(client, &arg.list);
		break;
	case COMMAND(PCM_IOC_START):
		/* Finds a read-only argument out before anything changes. */
		if (put_struct(user, user_size, &arg, size))
			return -EFAULT;
		err = do_start(client, &arg.start);
		return put_struct(user, user_size, &arg, size) ?: err;
	case COMMAND(PCM_IOC_READ):
		err = do_read(file, &arg.read);
		break;
	case COMMAND(PCM_IOC_READ_NOW):
		err = do_read_now(client, &arg.read);
		break;
	}
	return err ?: put_struct(user, user_size, &arg, size);
}

static __poll_t pcm_poll(struct file *file, struct poll_table_struct *table)
{
	struct client *client = file->private_data;

	poll_wait(file, &client->readers, table);
	if (READ_ONCE(client->announced) > READ_ONCE(client->delivered))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static int pcm_open(struct inode *inode, struct file *file)
{
	struct client *client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);

	if (!client)
		return -ENOMEM;
	/* Lacking a capability is no denial here, so it is not audited. */
	if (ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN))
		client->rights = PCM_INFO_ADMIN | PCM_INFO_PERFMON;
	else if (ns_capable_noaudit(&init_user_ns, CAP_PERFMON))
		client->rights = PCM_INFO_PERFMON;
	init_waitqueue_head(&client->readers);
	mutex_init(&client->lock);
	file->private_data = client;
	return nonseekable_open(inode, file);
}

static int pcm_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	if (client->session)
		kpcm_session_end(client->session);
	kvfree(client->fresh);
	mutex_destroy(&client->lock);
	kfree(client);
	return 0;
}

static const struct file_operations pcm_fops = {
	.owner = THIS_MODULE,
	.open = pcm_open,
	.release = pcm_release,
	.poll = pcm_poll,
	.unlocked_ioctl = pcm_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice pcm_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "pcm",
	.fops = &pcm_fops,
	.mode = 0600,
};

int kpcm_chardev_init(void)
{
	return misc_register(&pcm_device);
}

void kpcm_chardev_exit(void)
{
	misc_deregister(&pcm_device);
}
