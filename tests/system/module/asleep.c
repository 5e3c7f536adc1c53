// SPDX-License-Identifier: GPL-2.0
/*
 * asleep TIMERS ENGINE PERIOD_MS TICKS task|softirq
 *
 * Counts CPU 3's instructions, leaves it alone for so many ticks, and gives it
 * work just before the last of them ends. If the kernel has woken it, so that more
 * than TIMERS are armed, that waits for a later tick. Prints the timers, and for
 * each interval from that one on "USER KERNEL". Fails if any sample is not whole,
 * or an earlier one has user instructions.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/pcm.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define SLEEPER 3
#define INSTRUCTIONS 0xc0
#define SECOND_NS 1000000000
#define LEAD_NS 400000
#define WORK 2000000
#define INTERVALS_SHOWN 3
#define MAX_WAITS 50

static uint64_t start_ns, period_ns, first_tick, most_timers;
static atomic_uint_least64_t work_tick = UINT64_MAX;
static int device, sender = -1;

static void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "CPU %d", cpu);
}

static void send_packet(void)
{
	const struct sockaddr_in discard = {
		.sin_family = AF_INET,
		.sin_port = htons(9),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};

	if (sendto(sender, "", 1, 0, &discard, sizeof(discard)) < 0)
		err(1, "sendto");
}

/* Makes each packet cost the softirq that receives it WORK instructions. */
static void burden_receiving(void)
{
	static struct sock_filter code[1000];
	const struct sock_fprog filter = { 1000, code };

	for (int i = 0; i < filter.len; i++)
		code[i] = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_ADD, 1);
	code[filter.len - 1] = (struct sock_filter)BPF_STMT(BPF_RET, 0);
	for (int i = 0; i < WORK / filter.len; i++)
		if (setsockopt(socket(AF_PACKET, SOCK_RAW, htons(ETH_P_IP)),
			       SOL_SOCKET, SO_ATTACH_FILTER, &filter,
			       sizeof(filter)))
			err(1, "a packet filter");
	sender = socket(AF_INET, SOCK_DGRAM, 0);
}

static unsigned int timers_before(uint64_t tick)
{
	uint64_t when_ns = start_ns + tick * period_ns - LEAD_NS;
	const struct timespec when = { (time_t)(when_ns / SECOND_NS),
				       (long)(when_ns % SECOND_NS) };
	struct pcm_info info = {};

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL);
	if (ioctl(device, PCM_IOC_INFO, &info))
		err(1, "PCM_IOC_INFO");
	return info.nr_timers;
}

static void *disturb(void *arg)
{
	unsigned int turns = WORK / 2, timers = timers_before(first_tick);
	uint64_t tick = first_tick;

	while (timers > most_timers && tick < first_tick + MAX_WAITS)
		timers = timers_before(++tick);
	work_tick = tick;
	if (sender >= 0) {
		send_packet();
	} else {
		move_to(SLEEPER);
		asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
		move_to(0);
	}
	printf("%u\n", timers);
	return arg;
}

static uint64_t start_session(const char *engine)
{
	const struct pcm_event events[] = {
		{ "cpu", INSTRUCTIONS, .flags = PCM_EVENT_EXCLUDE_KERNEL },
		{ "cpu", INSTRUCTIONS, .flags = PCM_EVENT_EXCLUDE_USER },
	};
	const uint32_t cpu = SLEEPER;
	struct pcm_start start = {
		.params.period_ns = period_ns,
		.params.batch_ns = 45 * period_ns,
		.params.engine = strcmp(engine, "direct") ? PCM_ENGINE_SHARED :
							    PCM_ENGINE_DIRECT,
		.events = (uintptr_t)events,
		.nr_events = 2,
		.event_size = sizeof(*events),
		.cpus = (uintptr_t)&cpu,
		.nr_cpus = 1,
	};

	device = open("/dev/pcm", O_RDONLY);
	if (ioctl(device, PCM_IOC_START, &start))
		err(1, "%s", start.message);
	return start.session.start_ns;
}

struct sample {
	struct pcm_sample head;
	struct pcm_value user, kernel;
};

static void read_next(struct sample *sample)
{
	const struct sample before = *sample;
	struct pcm_read read = { .buffer = (uintptr_t)sample,
				 .size = sizeof(*sample),
				 .after = sample->head.seq };
	uint64_t covered_ns;

	if (ioctl(device, PCM_IOC_READ, &read))
		err(1, "PCM_IOC_READ");
	covered_ns = sample->user.covered_ns - before.user.covered_ns;
	if (read.dropped || sample->head.skipped || sample->head.flags ||
	    sample->user.status || covered_ns < period_ns * 9 / 10 ||
	    covered_ns > period_ns * 11 / 10 ||
	    covered_ns != sample->user.expected_ns - before.user.expected_ns)
		errx(1, "sample %llu is not whole", sample->head.seq);
}

int main(int argc, char **argv)
{
	struct sample sample = {}, before;
	pthread_t thread;

	if (argc != 6)
		errx(2, "usage: see the top of asleep.c");
	most_timers = strtoull(argv[1], NULL, 10);
	period_ns = strtoull(argv[3], NULL, 10) * 1000000;
	first_tick = strtoull(argv[4], NULL, 10);
	move_to(0);
	if (!strcmp(argv[5], "softirq"))
		burden_receiving();
	start_ns = start_session(argv[2]);
	if (pthread_create(&thread, NULL, disturb, NULL))
		errx(1, "no thread");

	do {
		before = sample;
		read_next(&sample);
	} while (sample.head.seq < work_tick);
	if (before.user.total)
		errx(1, "counts came early");
	pthread_join(thread, NULL);
	for (int i = 0; i < INTERVALS_SHOWN; i++) {
		printf("%llu %llu\n", sample.user.total - before.user.total,
		       sample.kernel.total - before.kernel.total);
		before = sample;
		read_next(&sample);
	}
	return 0;
}
