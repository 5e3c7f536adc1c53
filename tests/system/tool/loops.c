// SPDX-License-Identifier: LGPL-2.1-or-later
/* Two threads and a child run 30 million instructions each, across CPUs. */
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#define LEGS 3
#define INSTRUCTIONS_A_LEG 10000000

static void *work(void *unused)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);

	for (int leg = 0; leg < LEGS; leg++) {
		unsigned long turns = INSTRUCTIONS_A_LEG / 2;
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET(leg * (nr_cpus - 1) / (LEGS - 1), &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
#ifdef __aarch64__
		__asm__ volatile("1: subs %0, %0, 1; b.ne 1b"
				 : "+r"(turns)
				 :
				 : "cc");
#else
		__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
	}
	return unused;
}

int main(void)
{
	pid_t child = fork();
	pthread_t thread;

	if (!child)
		return work(NULL) != NULL;
	if (child < 0 || pthread_create(&thread, NULL, work, NULL))
		return 1;
	work(NULL);
	return pthread_join(thread, NULL) || waitpid(child, NULL, 0) != child;
}
