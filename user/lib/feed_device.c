// SPDX-License-Identifier: LGPL-2.1-or-later
/* Sessions on /dev/pcm. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "feed.h"

#define DEVICE "/dev/pcm"

/* Batches take turns in two halves, so the last sample need not be copied. */
struct device {
	const char *next;
	size_t left; /* samples from there on */
	uint64_t seq;
	size_t half_size;
	bool second;
	uint64_t halves[];
};

static int open_device(int flags)
{
	int fd = open(DEVICE, O_RDONLY | O_CLOEXEC | flags);

	if (fd >= 0)
		return fd;
	if (errno == EACCES || errno == EPERM)
		return kp_fail(
			EACCES,
			"no permission to open %s: join the group pcm ('usermod -aG pcm USER', then log in again) or run as root",
			DEVICE);
	if (errno != ENOENT && errno != ENODEV && errno != ENXIO)
		return kp_fail_errno("cannot open %s", DEVICE);
	if (!access("/sys/module/kpcm", F_OK))
		return kp_fail(
			ENODEV,
			"the kpcm module is loaded, but %s is not here: pass it to the container",
			DEVICE);
	return kp_fail(
		ENOENT,
		"the kpcm module is not loaded: run 'modprobe kpcm' as root");
}

static int list(void *fd, enum pcm_list_kind kind, struct kp_items *out)
{
	struct pcm_list request = { .kind = kind, .item_size = out->item_size };

	/* A list can grow between two calls. */
	while (!ioctl(*(int *)fd, PCM_IOC_LIST, &request)) {
		if (request.count <= request.capacity) {
			out->count = request.count;
			return 0;
		}
		free(out->items);
		out->items = calloc(request.count, out->item_size);
		if (!out->items)
			return kp_no_memory();
		request.items = (uintptr_t)out->items;
		request.capacity = request.count;
	}
	return kp_fail_errno("cannot query %s", DEVICE);
}

int kp_device_query(struct kpcm_machine *machine)
{
	int fd = open_device(0), err;
	struct pcm_info info = {};

	if (fd < 0)
		return fd;
	if (ioctl(fd, PCM_IOC_INFO, &info))
		err = kp_fail_errno("cannot query %s", DEVICE);
	else
		err = kp_machine_from_uapi(machine, &info, list, &fd);
	close(fd);
	return err;
}

static int start_session(struct kp_feed *feed, struct pcm_start *start)
{
	struct kp_session_request *request = kp_feed_to_uapi(feed);
	int err = 0;

	if (!request)
		return kp_no_memory();
	start->params = request->params;
	start->events = (uintptr_t)request->events;
	start->nr_events = feed->nr_counters;
	start->event_size = sizeof(struct pcm_event);
	start->cpus = request->nr_cpus ? (uintptr_t)request->cpus : 0;
	start->nr_cpus = request->nr_cpus;
	if (ioctl(feed->fd, PCM_IOC_START, start)) {
		err = kp_fail_errno("cannot start counting");
		if (*start->message)
			kp_set_error("%s", start->message);
	}
	free(request);
	return err;
}

static int device_start(struct kp_feed *feed)
{
	bool nonblock = feed->request->config.flags & KPCM_NONBLOCK;
	struct pcm_start start = {};
	struct device *device;
	size_t size;
	int err;

	feed->fd = open_device(nonblock ? O_NONBLOCK : 0);
	if (feed->fd < 0)
		return feed->fd;
	err = start_session(feed, &start);
	if (!err)
		err = kp_feed_from_uapi(feed, &start.session, list, &feed->fd);
	if (err || !feed->paced)
		return err;

	/* With a little to spare, a reader that is behind catches up. */
	size = kp_sample_size(feed) * (start.session.batch * 5 / 4 + 1);
	device = malloc(sizeof(*device) + 2 * size);
	if (!device)
		return kp_no_memory();
	*device = (struct device){ .half_size = size };
	feed->state = device;
	return 0;
}

static int device_next(struct kp_feed *feed, const struct pcm_sample **sample)
{
	struct device *device = feed->state;

	if (!device->left) {
		const char *half = (char *)device->halves +
				   (device->second ? device->half_size : 0);
		struct pcm_read request = { .buffer = (uintptr_t)half,
					    .size = device->half_size,
					    .after = device->seq };

		if (ioctl(feed->fd, PCM_IOC_READ, &request))
			return kp_fail_errno("cannot read %s", DEVICE);
		device->second = !device->second;
		device->next = half;
		device->left = request.count;
	}
	*sample = (const struct pcm_sample *)device->next;
	device->seq = (*sample)->seq;
	device->next += kp_sample_size(feed);
	return --device->left > 0;
}

static int device_read(struct kp_feed *feed, struct pcm_sample *sample)
{
	struct pcm_read request = { .buffer = (uintptr_t)sample,
				    .size = kp_sample_size(feed) };

	if (ioctl(feed->fd, PCM_IOC_READ_NOW, &request))
		return kp_fail_errno("cannot read %s", DEVICE);
	return 0;
}

const struct kp_feed_ops kp_device_ops = {
	.start = device_start,
	.next = device_next,
	.read = device_read,
};
