// SPDX-License-Identifier: GPL-2.0
/* The ioctls' answers to callers that are wrong, older or newer. */
#include <errno.h>
#include <fcntl.h>
#include <linux/pcm.h>
#include <poll.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmocka.h>

static int device;
static struct pcm_event events[PCM_MAX_EVENTS];
static struct pcm_start start;

static int open_device(void **state)
{
	(void)state;
	events[0] = (struct pcm_event){ .unit = "cpu", .config = 0xc0 };
	start = (struct pcm_start){
		.params.period_ns = 10000000,
		.events = (uintptr_t)events,
		.nr_events = 1,
		.event_size = sizeof(*events),
	};
	device = open("/dev/pcm", O_RDONLY | O_NONBLOCK);
	return device < 0;
}

static int close_device(void **state)
{
	(void)state;
	return close(device);
}

static int error_of(unsigned long command, void *argument)
{
	return ioctl(device, command, argument) ? errno : 0;
}

static void refuses(int error, const char *words)
{
	assert_int_equal(error_of(PCM_IOC_START, &start), error);
	if (!strstr(start.message, words))
		fail_msg("\"%s\" lacks \"%s\"", start.message, words);
}

static void bad_requests(void **state)
{
	const uint32_t cpu = 77;

	(void)state;
	start.params.period_ns = 1;
	refuses(ERANGE, "50 us");
	start.params.period_ns = 1000000;
	events[0].config = 1ULL << 22;
	refuses(EINVAL, "outside the valid");
	events[0] = (struct pcm_event){ .unit = "nowhere" };
	refuses(EOPNOTSUPP, "no unit nowhere");
	start.cpus = (uintptr_t)&cpu;
	start.nr_cpus = 1;
	refuses(EINVAL, "no CPU 77");
	start.cpus = 1;
	refuses(EFAULT, "CPUs cannot be read");
	start.event_size = 8;
	refuses(EINVAL, "size of an event");
	start.nr_events = PCM_MAX_EVENTS + 1;
	refuses(E2BIG, "limit is 1024");
	start.reserved = 1;
	refuses(EINVAL, "reserved");
}

static void too_much_memory(void **state)
{
	(void)state;
	for (size_t i = 0; i < PCM_MAX_EVENTS; i++)
		events[i] = (struct pcm_event){ .unit = "uncore_imc" };
	start.nr_events = PCM_MAX_EVENTS;
	start.params.detail = PCM_DETAIL_BOX;
	for (int i = 0; !error_of(PCM_IOC_START, &start); i++) {
		assert_in_range(i, 0, 16);
		device = open("/dev/pcm", O_RDONLY);
	}
	refuses(EDQUOT, "256 MiB");
	closefrom(3);
	device = open("/dev/pcm", O_RDONLY);
	assert_int_equal(error_of(PCM_IOC_START, &start), 0);
}

static void structures_of_other_sizes(void **state)
{
	struct {
		struct pcm_start start;
		uint64_t newer;
	} grown = { start, 1 };

	(void)state;
	assert_int_equal(error_of(_IOWR(PCM_IOC_MAGIC, 0x42, int), &grown),
			 EINVAL);
	assert_int_equal(error_of(_IOWR(PCM_IOC_MAGIC, 0x7f, int), &grown),
			 ENOTTY);
	assert_int_equal(error_of(PCM_IOC_START, NULL), EFAULT);
	assert_int_equal(error_of(_IOWR(PCM_IOC_MAGIC, 0x42, grown), &grown),
			 E2BIG);
	grown.newer = 0;
	assert_int_equal(error_of(_IOWR(PCM_IOC_MAGIC, 0x42, grown), &grown),
			 0);
	refuses(EEXIST, "already");
}

static void reading(void **state)
{
	struct {
		struct pcm_sample head;
		struct pcm_value value;
	} samples[4] = {};
	struct pcm_read read = { .buffer = (uintptr_t)samples, .size = 8 };
	struct pollfd ready = { .fd = device, .events = POLLIN };

	(void)state;
	assert_int_equal(error_of(PCM_IOC_READ, &read), ENXIO);
	assert_int_equal(error_of(PCM_IOC_START, &start), 0);
	assert_int_equal(error_of(PCM_IOC_READ, &read), EMSGSIZE);
	read.size = sizeof(samples);
	read.after = UINT64_MAX;
	assert_int_equal(error_of(PCM_IOC_READ, &read), EAGAIN);

	assert_int_equal(poll(&ready, 1, 60000), 1);
	sleep(2);
	read.after = 0;
	assert_int_equal(error_of(PCM_IOC_READ, &read), 0);
	assert_int_equal(read.count, 4);
	assert_in_range(read.dropped, 100, UINT32_MAX);
	assert_int_equal(samples[3].head.seq, read.dropped + 4);
	assert_int_equal(samples[3].head.time_ns,
			 start.session.start_ns +
				 samples[3].head.seq * start.session.period_ns);
}

#define TEST(name) \
	cmocka_unit_test_setup_teardown(name, open_device, close_device)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(bad_requests),
		TEST(too_much_memory),
		TEST(structures_of_other_sizes),
		TEST(reading),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
