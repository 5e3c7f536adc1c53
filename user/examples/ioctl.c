// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Prints the machine's instructions a second, three times, with nothing but
 * /dev/pcm. Build it with: cc ioctl.c
 */
#include <err.h>
#include <fcntl.h>
#include <linux/pcm.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>

#ifdef __aarch64__
#define INSTRUCTIONS 0x08
#else
#define INSTRUCTIONS 0xc0
#endif

int main(void)
{
	struct pcm_event event = { .unit = "cpu", .config = INSTRUCTIONS };
	struct pcm_start start = {
		.params.period_ns = 100000000,
		.events = (uintptr_t)&event,
		.nr_events = 1,
		.event_size = sizeof(event),
	};
	/* Without detail, a sample has one value for each event: its sum. */
	struct {
		struct pcm_sample head;
		struct pcm_value value;
	} now = {}, before = {};
	int fd = open("/dev/pcm", O_RDONLY);

	if (fd < 0)
		err(1, "/dev/pcm");
	if (ioctl(fd, PCM_IOC_START, &start))
		err(1, "cannot start: %s", start.message);

	for (int i = 0; i < 3; i++, before = now) {
		struct pcm_read request = { .buffer = (uintptr_t)&now,
					    .size = sizeof(now),
					    .after = before.head.seq };
		double count, ns;

		if (ioctl(fd, PCM_IOC_READ, &request))
			err(1, "cannot read");
		count = now.value.total - before.value.total;
		/* Each CPU in the sum adds its own time. */
		ns = now.value.time_ns - before.value.time_ns;
		if (now.value.covered_ns == before.value.covered_ns)
			puts("- instructions/s");
		else
			printf("%.0f instructions/s\n",
			       1e9 * count * now.value.parts / ns);
	}
	/* The session ends with the file. */
	return 0;
}
