// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * cost [REGIONS [THREADS]]: prints the nanoseconds that an empty region takes,
 * which under --icount are instructions, of all CPUs and both modes. It is
 * built on kpcm, on PAPI and on LIKWID's markers.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define BATCHES 9
#define TURNS 20

static pthread_barrier_t ready;

#if defined(LIKWID_PERFMON)
#include "markers/markers.h"

#define START() likwid_markerInit()
#define FIND(name) (name)
#define EDGES(name) \
	(likwid_markerStartRegion(name) || likwid_markerStopRegion(name))
#define FINISH() likwid_markerClose()
#elif defined(PAPI_REGIONS)
#include <papi.h>

#define START()
#define FIND(name) (name)
#define EDGES(name) (PAPI_hl_region_begin(name) || PAPI_hl_region_end(name))
#define FINISH()
#elif defined(PAPI_READS)
#include <papi.h>
#include <string.h>

static int set = PAPI_NULL;
static long long counts[4];

static void start_papi(void)
{
	char *events = strdup(getenv("PAPI_EVENTS"));

	PAPI_library_init(PAPI_VER_CURRENT);
	PAPI_create_eventset(&set);
	for (char *event; (event = strsep(&events, ","));)
		if (PAPI_add_named_event(set, event))
			exit(EXIT_FAILURE);
	if (PAPI_start(set))
		exit(EXIT_FAILURE);
}

#define START() start_papi()
#define FIND(name) (name)
#define EDGES(name) \
	((void)(name), PAPI_read(set, counts) || PAPI_read(set, counts))
#define FINISH()
#else
#include <kpcm.h>

#define START()
#define FIND(name) kpcm_region_get(name)
#define EDGES(region) (kpcm_region_begin(region) || kpcm_region_end(region))
#define FINISH()
#endif

static void enter(const char *name)
{
	if (EDGES(FIND(name)))
		exit(EXIT_FAILURE);
}

static void *bystander(void *name)
{
	enter(name);
	pthread_barrier_wait(&ready);
	pause();
	return NULL;
}

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* The loop's own few instructions are in it. The least batch had no tick. */
static long long measure(const char *name)
{
	__typeof__(FIND(name)) region = FIND(name);
	long long least = 0;

	for (int batch = 0; batch < BATCHES; batch++) {
		long long start = now_ns(), ns;

		for (int turn = 0; turn < TURNS; turn++)
			if (EDGES(region))
				exit(EXIT_FAILURE);
		ns = now_ns() - start;
		least = batch && least < ns ? least : ns;
	}
	return least / TURNS;
}

int main(int argc, char **argv)
{
	long nr_regions = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	long nr_threads = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
	char name[32] = "";

	START();
	for (long i = 0; i < nr_regions; i++) {
		snprintf(name, sizeof(name), "region%ld", i);
		enter(name);
	}
	pthread_barrier_init(&ready, NULL, nr_threads);
	for (long i = 1; i < nr_threads; i++)
		pthread_create(&(pthread_t){ 0 }, NULL, bystander, name);
	pthread_barrier_wait(&ready);
	usleep(100000);
	printf("cost %lld\n", measure(name));
	FINISH();
	return EXIT_SUCCESS;
}
