// SPDX-License-Identifier: LGPL-2.1-or-later
/* A monitor's life: checks the request, starts the feeds and keeps time. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "monitor.h"

#define NARROW_ROWS (KPCM_PER(KPCM_SCOPE_CORE) | KPCM_PER(KPCM_SCOPE_CPU))
#define ALL_ROWS \
	((KPCM_PER(KPCM_SCOPE_TASK + 1) - 1) & ~KPCM_PER(KPCM_SCOPE_L3))

static int check_config(const struct kpcm_info *info,
			const struct kpcm_config *config)
{
	bool task = config->target != KPCM_TARGET_CPUS;

	if ((config->rows & ~ALL_ROWS) || config->engine > KPCM_ENGINE_DIRECT ||
	    (config->flags & ~(KPCM_NONBLOCK | KPCM_BORROW_WIDE)) ||
	    config->target > KPCM_TARGET_CGROUP ||
	    (config->target == KPCM_TARGET_CGROUP && !config->cgroup))
		return kp_fail(EINVAL,
			       "a field of kpcm_config is out of range");
	if (config->period_ns && (config->period_ns < KPCM_MIN_PERIOD_NS ||
				  config->period_ns > KPCM_MAX_PERIOD_NS))
		return kp_fail(ERANGE, "the period must be from 50 us to 1 h");
	if (info->source == KPCM_SOURCE_NETLINK && (task || !config->period_ns))
		return kp_fail(
			EINVAL,
			"netlink carries only periodic samples of whole CPUs: use the device");
	if (info->source == KPCM_SOURCE_PERF &&
	    config->engine == KPCM_ENGINE_DIRECT)
		return kp_fail(EOPNOTSUPP,
			       "the direct engine needs the module%s%s",
			       info->fallback ? ", but " : ", not perf",
			       info->fallback ?: "");
	if (task && config->target != KPCM_TARGET_CGROUP && config->cpus)
		return kp_fail(
			EINVAL,
			"a process is counted on all CPUs, not on a list");
	if (config->target == KPCM_TARGET_PROCESS &&
	    (config->pid <= 0 || (kill(config->pid, 0) && errno == ESRCH)))
		return kp_fail(ESRCH, "there is no process %d", config->pid);
	return 0;
}

static int choose_cpus(struct kp_request *request, const char *list)
{
	const struct kpcm_machine *machine = request->machine;
	int err;

	if (!list) {
		for (size_t i = 0; i < machine->nr_cpus; i++)
			kp_cpuset_add(&request->cpus, machine->cpus[i].cpu);
		return 0;
	}
	if (!*list)
		return kp_fail(EINVAL, "the CPU list is empty");
	err = kp_cpuset_parse(&request->cpus, list);
	for (unsigned int cpu = 0; !err && cpu < KPCM_MAX_CPUS; cpu++)
		if (kp_cpuset_has(&request->cpus, cpu) &&
		    !kp_cpu_find(machine, cpu))
			return kp_fail(
				EINVAL,
				"CPU %u does not exist or is offline; the highest is %u",
				cpu, machine->cpus[machine->nr_cpus - 1].cpu);
	return err;
}

static void mark_domains(struct kp_request *request)
{
	const struct kpcm_machine *machine = request->machine;

	for (size_t i = 0; i < machine->nr_cpus; i++) {
		const uint16_t *first = machine->places[i].first;

		if (!kp_cpuset_has(&request->cpus, machine->cpus[i].cpu))
			continue;
		for (size_t scope = 0; scope < KPCM_SCOPE_CPU; scope++)
			kp_cpuset_add(&request->domains[scope],
				      machine->cpus[first[scope]].cpu);
	}
}

static unsigned int core_types(const struct kp_request *request)
{
	const struct kpcm_machine *machine = request->machine;
	unsigned int types = 0;

	for (size_t i = 0; i < machine->nr_cpus; i++)
		if (kp_cpuset_has(&request->cpus, machine->cpus[i].cpu))
			types |= 1U << machine->cpus[i].efficiency;
	return types & machine->cores ?: machine->cores;
}

static unsigned int detail_for(const struct kpcm_config *config)
{
	unsigned int detail = 0;

	if (config->rows & NARROW_ROWS)
		detail |= PCM_DETAIL_CPU;
	if ((config->rows & KPCM_PER(KPCM_SCOPE_SOCKET)) ||
	    (detail && (config->flags & KPCM_BORROW_WIDE)))
		detail |= PCM_DETAIL_SOCKET;
	if (config->rows & KPCM_PER(KPCM_SCOPE_BOX))
		detail |= PCM_DETAIL_BOX;
	if (config->rows & KPCM_PER(KPCM_SCOPE_DIE))
		detail |= PCM_DETAIL_CPU | PCM_DETAIL_BOX;
	return detail;
}

int kpcm_monitor_new(struct kpcm_machine *machine,
		     const struct kpcm_config *config,
		     struct kpcm_monitor **monitor)
{
	struct kp_request request = { .machine = machine, .config = *config };
	int err = check_config(&machine->info, config);
	struct kpcm_config *copy;

	*monitor = NULL;
	err = err ?: choose_cpus(&request, config->cpus);
	if (err)
		return err;
	*monitor = calloc(1, sizeof(**monitor));
	if (!*monitor)
		return kp_no_memory();
	mark_domains(&request);
	request.cores = core_types(&request);
	request.detail = detail_for(config);
	(*monitor)->request = request;
	(*monitor)->timer = -1;

	copy = &(*monitor)->request.config;
	copy->rows = config->rows ?: KPCM_PER(KPCM_SCOPE_SYSTEM);
	copy->cpus = config->cpus ? strdup(config->cpus) : NULL;
	copy->cgroup = config->cgroup ? strdup(config->cgroup) : NULL;
	if (!copy->cpus == !config->cpus && !copy->cgroup == !config->cgroup)
		return 0;
	kpcm_monitor_free(*monitor);
	*monitor = NULL;
	return kp_no_memory();
}

static void stop_feed(struct kp_feed *feed)
{
	if (feed->ops && feed->ops->stop)
		feed->ops->stop(feed);
	if (feed->ops && feed->fd >= 0)
		close(feed->fd);
	free(feed->state);
	kp_map_free(&feed->sums);
	free(feed->leaves);
	free(feed->layout);
	free(feed->counters);
	*feed = (struct kp_feed){};
}

static void stop_feeds(struct kpcm_monitor *monitor)
{
	for (size_t i = 0; i < KP_NR_FEEDS; i++)
		stop_feed(&monitor->feeds[i]);
	if (monitor->timer >= 0)
		close(monitor->timer);
	monitor->timer = -1;
	monitor->pacer = NULL;
}

void kpcm_monitor_free(struct kpcm_monitor *monitor)
{
	if (!monitor)
		return;
	stop_feeds(monitor);
	for (size_t i = 0; i < KP_NR_FEEDS; i++)
		for (size_t j = 0; j < ARRAY_SIZE(monitor->readings[i]); j++)
			free(monitor->readings[i][j]);
	for (size_t i = 0; i < monitor->nr_counters; i++)
		free(monitor->counters[i].problem);
	kp_columns_free(monitor);
	kp_recipes_free(monitor);
	free(monitor->loaded);
	free(monitor->terms);
	free(monitor->cells);
	free(monitor->rows);
	free(monitor->counters);
	free(monitor->inputs);
	free((char *)monitor->request.config.cpus);
	free((char *)monitor->request.config.cgroup);
	free(monitor);
}

/* The module keeps time unless the library must read something each period. */
static bool module_paces(const struct kpcm_monitor *monitor)
{
	for (size_t i = 0; i < monitor->nr_counters; i++)
		if (monitor->counters[i].feed == KP_FEED_PERF ||
		    kp_follows_task(monitor->counters[i].feed))
			return false;
	return monitor->request.config.period_ns;
}

/* A feed that can count nothing takes only its own columns with it. */
static int give_up(struct kp_feed *feed, int err)
{
	bool fatal = err != -EOPNOTSUPP ||
		     feed->request->config.engine != KPCM_ENGINE_AUTO;

	if (feed->kind == KP_FEED_MODULE_TASK && err == -EBUSY)
		fatal = false;
	if (fatal)
		return err;
	for (size_t i = 0; i < feed->nr_counters; i++)
		if (kp_counter_fail(feed->counters[i]))
			return -ENOMEM;
	stop_feed(feed);
	return 0;
}

static int start_feed(struct kpcm_monitor *monitor, enum kp_feed_kind kind)
{
	struct kp_feed *feed = &monitor->feeds[kind];
	int err;

	for (size_t i = 0; i < monitor->nr_counters; i++) {
		struct kp_counter **slot;

		if (monitor->counters[i].feed != kind)
			continue;
		/* NOLINTNEXTLINE(bugprone-sizeof-expression) */
		slot = KP_APPEND(feed->counters, feed->nr_counters);
		if (!slot)
			return kp_no_memory();
		*slot = &monitor->counters[i];
	}
	if (!feed->nr_counters)
		return 0;
	feed->ops = monitor->request.machine->feeds[kind];
	if (!feed->ops)
		return kp_fail(ENODEV, "an offline machine counts nothing");
	feed->request = &monitor->request;
	feed->kind = kind;
	feed->paced = kind == KP_FEED_MODULE && module_paces(monitor);
	feed->fd = -1;
	err = feed->ops->start(feed);
	if (err)
		return give_up(feed, err);

	for (size_t i = 0; i < ARRAY_SIZE(monitor->readings[kind]); i++) {
		monitor->readings[kind][i] = calloc(1, kp_sample_size(feed));
		if (!monitor->readings[kind][i])
			return kp_no_memory();
	}
	if (feed->paced)
		monitor->pacer = feed;
	else
		monitor->unpaced |= 1U << kind;
	return 0;
}

static const struct pcm_value *values_of(const struct pcm_sample *sample)
{
	return (const struct pcm_value *)(sample + 1);
}

/* Reads into buffers that the latest sample does not use. */
static int read_feeds(struct kpcm_monitor *monitor, unsigned int feeds,
		      bool origin, struct kp_frame *frame)
{
	for (size_t i = 0; feeds >> i; i++) {
		struct pcm_sample **readings = monitor->readings[i], *sample;
		int err;

		if (!(feeds >> i & 1))
			continue;
		sample = readings[0];
		if (!origin)
			sample = readings[1 + (monitor->now.values[i] ==
					       values_of(readings[1]))];
		err = monitor->feeds[i].ops->read(&monitor->feeds[i], sample);
		if (err)
			return err;
		frame->values[i] = values_of(sample);
	}
	return 0;
}

static struct timespec to_timespec(uint64_t ns)
{
	return (struct timespec){ ns / KP_NS_PER_S, ns % KP_NS_PER_S };
}

static int start_timer(struct kpcm_monitor *monitor)
{
	const struct kpcm_config *config = &monitor->request.config;
	int flags = config->flags & KPCM_NONBLOCK ? TFD_NONBLOCK : 0;
	struct itimerspec times = {
		to_timespec(config->period_ns),
		to_timespec(monitor->origin.time_ns + config->period_ns),
	};

	monitor->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | flags);
	if (monitor->timer < 0 ||
	    timerfd_settime(monitor->timer, TFD_TIMER_ABSTIME, &times, NULL))
		return kp_fail_errno("cannot start a timer");
	return 0;
}

static int take_origin(struct kpcm_monitor *monitor)
{
	struct kp_frame *origin = &monitor->origin;
	int err;

	origin->time_ns = kp_now_ns();
	err = read_feeds(monitor, monitor->unpaced, true, origin);
	if (monitor->pacer) {
		origin->time_ns = monitor->pacer->start_ns;
		origin->values[KP_FEED_MODULE] =
			values_of(monitor->readings[KP_FEED_MODULE][0]);
	} else if (!err && monitor->request.config.period_ns) {
		err = start_timer(monitor);
	}
	monitor->before = *origin;
	monitor->now = *origin;
	return err;
}

int kpcm_start(struct kpcm_monitor *monitor)
{
	int err = 0;

	if (monitor->started)
		return kp_fail(EBUSY, "the monitor has started already");
	monitor->started = true;
	for (size_t kind = 0; !err && kind < KP_NR_FEEDS; kind++)
		err = start_feed(monitor, kind);
	err = err ?: kp_rows_build(monitor);
	err = err ?: kp_cells_build(monitor);
	err = err ?: kp_columns_describe(monitor);
	err = err ?: kp_recipes_build(monitor);
	err = err ?: take_origin(monitor);
	if (err)
		stop_feeds(monitor);
	monitor->running = !err;
	return err;
}

static void advance(struct kpcm_monitor *monitor, const struct kp_frame *frame,
		    struct kpcm_sample *sample)
{
	monitor->before = monitor->now;
	monitor->now = *frame;
	sample->time_ns = frame->time_ns - monitor->origin.time_ns;
	sample->interval_ns = frame->time_ns - monitor->before.time_ns;
	sample->missed = monitor->ticks - monitor->nr_samples;
	sample->more = monitor->in_batch;
	sample->outgrown = monitor->outgrown;
}

int kpcm_read_now(struct kpcm_monitor *monitor, struct kpcm_sample *sample)
{
	struct kp_frame frame = { .time_ns = kp_now_ns() };
	unsigned int feeds = monitor->unpaced;
	int err;

	if (!monitor->running)
		return kp_fail(ENXIO, "the monitor has not started");
	if (monitor->pacer && !monitor->pacer->ops->read)
		return kp_fail(EOPNOTSUPP,
			       "netlink has no fresh readings: use the device");
	if (monitor->pacer)
		feeds |= 1U << KP_FEED_MODULE;
	/* The module's baseline may lie ahead. */
	if (frame.time_ns < monitor->now.time_ns)
		frame.time_ns = monitor->now.time_ns;
	err = read_feeds(monitor, feeds, false, &frame);
	if (!err)
		advance(monitor, &frame, sample);
	return err;
}

static int next_by_timer(struct kpcm_monitor *monitor,
			 struct kpcm_sample *sample)
{
	uint64_t ticks;

	if (monitor->timer < 0)
		return kp_fail(ENXIO,
			       "the monitor is not running with a period");
	if (read(monitor->timer, &ticks, sizeof(ticks)) < 0)
		return kp_fail_errno("cannot wait for a sample");
	monitor->ticks += ticks;
	monitor->nr_samples++;
	return kpcm_read_now(monitor, sample);
}

int kpcm_next(struct kpcm_monitor *monitor, struct kpcm_sample *sample)
{
	struct kp_feed *pacer = monitor->pacer;
	struct kp_frame frame = monitor->now;
	const struct pcm_sample *head;
	int more;

	if (!pacer)
		return next_by_timer(monitor, sample);
	/* A fresh reading may have overtaken what is queued. */
	do {
		more = pacer->ops->next(pacer, &head);
		if (more < 0)
			return more;
		monitor->nr_samples++;
	} while (head->time_ns <= frame.time_ns);

	/* The other feeds are coarse, and hold their rates through a batch. */
	if (monitor->unpaced && !monitor->in_batch) {
		int err = read_feeds(monitor, monitor->unpaced, false, &frame);

		if (err)
			return err;
	}
	frame.time_ns = head->time_ns;
	frame.values[KP_FEED_MODULE] = values_of(head);
	monitor->ticks = head->seq + head->skipped;
	monitor->in_batch = more;
	monitor->outgrown = head->flags & PCM_SAMPLE_OUTGROWN;
	advance(monitor, &frame, sample);
	return 0;
}

int kpcm_fd(const struct kpcm_monitor *monitor)
{
	return monitor->pacer ? monitor->pacer->fd : monitor->timer;
}

size_t kpcm_nr_rows(const struct kpcm_monitor *monitor)
{
	return monitor->nr_rows;
}

const struct kpcm_row *kpcm_row(const struct kpcm_monitor *monitor,
				size_t index)
{
	return index < monitor->nr_rows ? &monitor->rows[index] : NULL;
}
