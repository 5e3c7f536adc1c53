// SPDX-License-Identifier: GPL-2.0
/*
 * punctual SAMPLES: reads each CPU's instructions every 100 us, and prints how
 * many of the readings came within 10 us of the grid, of how many, and the worst
 * lateness in ns.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/pcm.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define PERIOD_NS 100000
#define TOLERANCE_NS 10000

struct sample {
	struct pcm_sample head;
	struct pcm_value value;
};

struct watch {
	int fd;
	uint64_t base_ns; /* when the baseline was read */
	uint64_t seq;
};

static struct sample samples[4096];

static void start(struct watch *watch, uint32_t cpu)
{
	const struct pcm_event instructions = { "cpu", .config = 0xc0 };
	struct pcm_start start = { .params.period_ns = PERIOD_NS,
				   .events = (uintptr_t)&instructions,
				   .nr_events = 1,
				   .event_size = sizeof(instructions),
				   .cpus = (uintptr_t)&cpu,
				   .nr_cpus = 1 };
	struct pcm_read read = { .buffer = (uintptr_t)samples,
				 .size = sizeof(*samples) };
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	watch->fd = open("/dev/pcm", O_RDONLY);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    ioctl(watch->fd, PCM_IOC_START, &start))
		err(1, "CPU %u: %s", cpu, start.message);
	usleep(1000);
	/*
	 * On its own CPU a fresh reading follows the request at once. One that
	 * is held up only makes the baseline, and so every tick, seem earlier.
	 */
	for (int tries = 0; tries < 20; tries++) {
		if (ioctl(watch->fd, PCM_IOC_READ_NOW, &read))
			err(1, "PCM_IOC_READ_NOW");
		watch->base_ns =
			MAX(watch->base_ns,
			    samples->head.time_ns - samples->value.time_ns);
	}
}

int main(int argc, char **argv)
{
	uint64_t wanted = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
	uint64_t nr_cpus = sysconf(_SC_NPROCESSORS_ONLN), punctual = 0, all = 0;
	static struct watch watches[CPU_SETSIZE];
	int64_t worst_ns = 0;

	for (uint32_t cpu = 0; cpu < nr_cpus; cpu++)
		start(&watches[cpu], cpu);
	for (uint64_t turn = 0; all < wanted * nr_cpus; turn++) {
		struct watch *watch = &watches[turn % nr_cpus];
		struct pcm_read read = { .buffer = (uintptr_t)samples,
					 .size = sizeof(samples),
					 .after = watch->seq };

		if (ioctl(watch->fd, PCM_IOC_READ, &read) || read.dropped)
			err(1, "PCM_IOC_READ");
		for (uint32_t i = 0; i < read.count; i++, all++) {
			int64_t late_ns = (int64_t)(watch->base_ns +
						    samples[i].value.time_ns -
						    samples[i].head.time_ns);

			punctual += llabs(late_ns) <= TOLERANCE_NS;
			worst_ns = MAX(worst_ns, late_ns);
		}
		watch->seq += read.count;
	}
	printf("%ju %ju %jd\n", (uintmax_t)punctual, (uintmax_t)all,
	       (intmax_t)worst_ns);
	return 0;
}
