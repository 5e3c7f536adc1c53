// SPDX-License-Identifier: LGPL-2.1-or-later
/* A program with LIKWID's markers, which knows nothing of kpcm. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "loop.h"
/* The same as likwid.h, which is not installed. */
#include "markers/markers.h"

static pthread_barrier_t barrier;

static void *work(void *unused)
{
	likwid_markerThreadInit();
	likwid_markerRegisterRegion("loop");
	for (int i = 0; i < 3; i++) {
		likwid_markerStartRegion("loop");
		spin(2000000);
		likwid_markerStopRegion("loop");
		if (!i)
			likwid_markerResetRegion("loop");
	}
	pthread_barrier_wait(&barrier);
	likwid_markerStartRegion("wait");
	sleep(2);
	likwid_markerStopRegion("wait");
	return unused;
}

int main(void)
{
	int nr_events = 2, calls;
	pthread_t threads[2];
	double events[2], time;

	likwid_markerInit();
	pthread_barrier_init(&barrier, NULL, 3);
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	work(NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	likwid_markerGetRegion("loop", &nr_events, events, &time, &calls);
	printf("got %d %d %.0f\n", nr_events, calls, events[0]);
	likwid_markerClose();
	return 0;
}
