// SPDX-License-Identifier: LGPL-2.1-or-later
/* Prints where the main thread, and then three new ones, may run. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

static void *print_cpus(void *end)
{
	cpu_set_t set;

	sched_getaffinity(0, sizeof(set), &set);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &set))
			printf("%d", cpu);
	fputs(end, stdout);
	return NULL;
}

int main(void)
{
	print_cpus(" ");
	for (int left = 3; left; left--) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, print_cpus,
				   left > 1 ? " " : "\n"))
			return 1;
		pthread_join(thread, NULL);
	}
	return 0;
}
