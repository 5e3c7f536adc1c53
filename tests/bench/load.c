// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps every CPU at work for a time.
 *
 * spin SECONDS: never rests, and prints the instructions that it lost to others.
 *	Under --icount a nanosecond is one instruction, on some CPU.
 * wake SECONDS: wakes 1,000 times a second on each CPU, each at its own time.
 * wake-half SECONDS: likewise on every other CPU.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define TURN_INSTRUCTIONS 250
#define NAP_NS 1000000
#define STAGGER_NS 100000
#define SECOND_NS 1000000000

static unsigned int seconds;
static volatile uint64_t turns[CPU_SETSIZE];

static void *spin(void *arg)
{
	asm volatile("1: .rept %c1 - 2; nop; .endr; incq %0; jmp 1b"
		     : "+m"(turns[sched_getcpu()])
		     : "i"(TURN_INSTRUCTIONS)
		     : "cc");
	return arg;
}

static uint64_t count_lost(long nr_cpus)
{
	struct timespec now;
	uint64_t spun = 0;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		spun += turns[cpu] * TURN_INSTRUCTIONS;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND_NS + now.tv_nsec - spun;
}

/* The lesser of two: another CPU's turn can fall between the two readings. */
static uint64_t lost(long nr_cpus)
{
	uint64_t first = count_lost(nr_cpus), second = count_lost(nr_cpus);

	return first < second ? first : second;
}

/* A fixed number of wake-ups, so that only a monitor changes the total. */
static void *wake(void *arg)
{
	struct timespec next;

	prctl(PR_SET_TIMERSLACK, 1);
	clock_gettime(CLOCK_MONOTONIC, &next);
	next.tv_nsec +=
		STAGGER_NS * (1L + sched_getcpu()) - next.tv_nsec % NAP_NS;
	for (long left = (long)seconds * (SECOND_NS / NAP_NS); left; left--) {
		next.tv_nsec += NAP_NS;
		next.tv_sec += next.tv_nsec / SECOND_NS;
		next.tv_nsec %= SECOND_NS;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
	}
	return arg;
}

static pthread_t start_on(int cpu, void *(*work)(void *arg))
{
	pthread_attr_t attr;
	pthread_t thread;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (pthread_attr_init(&attr) ||
	    pthread_attr_setaffinity_np(&attr, sizeof(cpus), &cpus) ||
	    pthread_create(&thread, &attr, work, NULL))
		errx(1, "no thread on CPU %d", cpu);
	pthread_attr_destroy(&attr);
	return thread;
}

int main(int argc, char **argv)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	pthread_t threads[CPU_SETSIZE];
	bool spins;
	int step;

	if (argc != 3)
		errx(2, "usage: load spin|wake|wake-half SECONDS");
	seconds = strtoul(argv[2], NULL, 10);
	spins = !strcmp(argv[1], "spin");
	step = strcmp(argv[1], "wake-half") ? 1 : 2;
	for (int cpu = 0; cpu < nr_cpus; cpu += step)
		threads[cpu] = start_on(cpu, spins ? spin : wake);
	if (spins) {
		uint64_t before;

		usleep(200000);
		before = lost(nr_cpus);
		sleep(seconds);
		printf("%ju\n", (uintmax_t)(lost(nr_cpus) - before));
		return 0;
	}
	for (int cpu = 0; cpu < nr_cpus; cpu += step)
		pthread_join(threads[cpu], NULL);
	return 0;
}
