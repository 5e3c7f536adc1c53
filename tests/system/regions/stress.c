// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * For the sanitizers: threads that come and go, overlap and misuse regions,
 * while another reads them, and then a fork. Exits 0 if the calls add up.
 */
#include <errno.h>
#include <kpcm.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS 3
#define THREADS 4
#define TURNS 50

static atomic_bool stop;

static void expect(bool good, const char *what)
{
	if (good)
		return;
	fprintf(stderr, "%s: %s\n", what, kpcm_error());
	_exit(EXIT_FAILURE);
}

static void *work(void *unused)
{
	for (int turn = 0; turn < TURNS; turn++) {
		char name[16];

		KPCM_REGION("all");
		snprintf(name, sizeof(name), "part%d", turn % 20);
		expect(kpcm_region_end(kpcm_region_get(name)) == -EINVAL,
		       "end");
		expect(kpcm_region_begin(NULL) == -EINVAL, "begin");
		expect(!kpcm_region_begin(kpcm_region_get(name)), "begin");
		expect(!kpcm_region_end(kpcm_region_get(name)), "end");
	}
	expect(!kpcm_region_reset(kpcm_region_get("part0")), "reset");
	kpcm_region_begin(kpcm_region_get("never ended"));
	return unused;
}

static int look(const struct kpcm_region_row *row, void *data)
{
	(void)data;
	expect(row->calls > 0 && row->values[0].status != KPCM_LOST, "row");
	return 0;
}

static void *watch(void *unused)
{
	while (!stop) {
		expect(!kpcm_region_each(NULL, look, NULL), "each");
		usleep(1000);
	}
	return unused;
}

static double calls(void)
{
	double value;

	expect(!kpcm_region_read(kpcm_region_get("all"), "calls", &value),
	       "read");
	return value;
}

static void try_child(void)
{
	int status;

	if (!fork()) {
		work(NULL);
		_exit(calls() != TURNS);
	}
	expect(wait(&status) > 0 && !status, "child");
}

int main(void)
{
	pthread_t watcher, workers[THREADS];

	pthread_create(&watcher, NULL, watch, NULL);
	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < THREADS; i++)
			pthread_create(&workers[i], NULL, work, NULL);
		for (int i = 0; i < THREADS; i++)
			pthread_join(workers[i], NULL);
	}
	stop = true;
	pthread_join(watcher, NULL);
	/* Only now: the sanitizers do not guard their own locks at a fork. */
	try_child();
	expect(calls() == ROUNDS * THREADS * TURNS, "the calls add up");
	return EXIT_SUCCESS;
}
