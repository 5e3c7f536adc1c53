// SPDX-License-Identifier: LGPL-2.1-or-later
/* What regions do on any machine, with or without counters. */
#include "unit.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static double value_of(const char *name, const char *metric)
{
	double value;

	assert_ok(kpcm_region_read(kpcm_region_get(name), metric, &value));
	return value;
}

static void *call(void *name)
{
	KPCM_REGION(name);

	return NULL;
}

/* It runs first: a selection lasts as long as the process. */
TEST(a_refused_selection_leaves_the_choice_open)
{
	assert_fails(kpcm_regions_select("ipc,ipx", NULL, NULL), ENOENT, "ipx");
	assert_fails(kpcm_regions_select(NULL, "cpu/event=1", NULL), EINVAL,
		     "");
	assert_ok(kpcm_regions_select(" IPC\t, time_s,,ipc\r\n", NULL, NULL));
	assert_fails(kpcm_regions_select("cpi", NULL, NULL), EBUSY, "settled");
}

TEST(a_name_is_a_region)
{
	char name[KPCM_MAX_REGION_NAME + 2] = "same";

	assert_ptr_equal(kpcm_region_get(name), kpcm_region_get("same"));
	assert_ptr_not_equal(kpcm_region_get("Same"), kpcm_region_get("same"));
	assert_null(kpcm_region_get(NULL));
	assert_null(kpcm_region_get(""));
	memset(name, 'x', KPCM_MAX_REGION_NAME);
	assert_non_null(kpcm_region_get(name));
	name[KPCM_MAX_REGION_NAME] = 'x';
	assert_null(kpcm_region_get(name));
	assert_fails(-errno, EINVAL, "1 to 255 bytes");
}

TEST(misuse_fails_and_harms_nothing)
{
	struct kpcm_region *region = kpcm_region_get("misused");
	double value = 0;

	assert_fails(kpcm_region_end(region), EINVAL,
		     "not begun region 'misused'");
	assert_fails(kpcm_region_read(region, "time_s", &value), ENODATA,
		     "not ended");
	assert_true(isnan(value));
	assert_ok(kpcm_region_begin(region));
	assert_fails(kpcm_region_reset(region), EBUSY, "inside");
	assert_fails(kpcm_region_begin(NULL), EINVAL, "NULL");
	assert_fails(kpcm_region_end(NULL), EINVAL, "NULL");
	assert_fails(kpcm_region_reset(NULL), EINVAL, "NULL");
	assert_fails(kpcm_region_each(region, NULL, NULL), EINVAL, "NULL");
	assert_fails(kpcm_region_read(NULL, "ipc", &value), EINVAL, "NULL");
	assert_fails(kpcm_region_read(region, NULL, &value), EINVAL, "NULL");
	assert_fails(kpcm_region_read(region, "ipc", NULL), EINVAL, "NULL");
	assert_fails(kpcm_region_read(region, "speed", &value), ENOENT,
		     "measured: time_s, ipc;");
	assert_ok(kpcm_region_end(region));
	assert_fails(kpcm_region_end(region), EINVAL, "not begun");
	assert_near(value_of("misused", "calls"), 1);
}

TEST(regions_nest_and_add_up)
{
	for (int i = 0; i < 4; i++) {
		KPCM_REGION("outer");
		KPCM_REGION("outer");

		if (i == 1)
			continue;
		call("inner");
		call("inner");
	}
	assert_near(value_of("outer", "calls"), 4);
	assert_near(value_of("inner", "calls"), 6);
	assert_true(value_of("outer", "time_s") > value_of("inner", "time_s"));
	assert_ok(kpcm_region_reset(kpcm_region_get("inner")));
	assert_near(value_of("inner", "calls"), 0);
	assert_near(value_of("outer", "calls"), 4);
}

static int count_row(const struct kpcm_region_row *row, void *calls)
{
	((uint64_t *)calls)[row->kind] += row->calls;
	return 0;
}

TEST(threads_past_the_limit_count_in_the_total)
{
	uint64_t calls[KPCM_REGION_TOTAL + 1] = {};

	for (int i = 0; i < KPCM_MAX_REGION_THREADS + 10; i++) {
		pthread_t thread;

		assert_int_equal(pthread_create(&thread, NULL, call, "many"),
				 0);
		pthread_join(thread, NULL);
	}
	assert_ok(kpcm_region_each(kpcm_region_get("many"), count_row, calls));
	assert_int_equal(calls[KPCM_REGION_THREAD], KPCM_MAX_REGION_THREADS);
	assert_int_equal(calls[KPCM_REGION_TOTAL],
			 KPCM_MAX_REGION_THREADS + 10);
}

static void *call_until(void *stop)
{
	while (!__atomic_load_n((bool *)stop, __ATOMIC_RELAXED)) {
		double value;

		call("busy");
		kpcm_region_read(kpcm_region_get("busy"), "time_s", &value);
	}
	return NULL;
}

TEST(a_child_starts_from_zero_whatever_other_threads_hold)
{
	bool stop = false;
	pthread_t thread;
	int failures = 0;

	pthread_create(&thread, NULL, call_until, &stop);
	for (int i = 0; i < 30; i++) {
		double calls;
		int status;

		if (!fork()) {
			alarm(60);
			call("busy");
			kpcm_region_read(kpcm_region_get("busy"), "calls",
					 &calls);
			_exit(calls != 1);
		}
		failures += wait(&status) < 0 || status;
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	assert_int_equal(failures, 0);
}

static int load(const char *text, uint64_t *calls)
{
	char path[] = P_tmpdir "/kpcm-test-XXXXXX";
	int fd = mkstemp(path), result;

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	close(fd);
	result = kpcm_regions_load(path, count_row, calls);
	unlink(path);
	return result;
}

#define HEAD "{\"columns\":[[\"time_s\",\"s\",null,0,6,false,false]],\"rows\":"

TEST(damaged_results_are_refused)
{
	uint64_t calls[KPCM_REGION_TOTAL + 1] = {};

	assert_ok(load(HEAD "[[\"a\",2,1,0,0,0,5,[[0.5,1.0,0]]]]}\n", calls));
	assert_int_equal(calls[KPCM_REGION_TOTAL], 5);
	assert_fails(load(HEAD "[[\"a\",3,1,0,0,0,5,[[0.5,1.0,0]]]]}", calls),
		     EBADMSG, "damaged");
	assert_fails(load(HEAD "[[\"a\",2,1,0,0,0,5,[]]]}", calls), EBADMSG,
		     "damaged");
	assert_fails(load(HEAD "[[\"a\",2", calls), EBADMSG, "damaged");
	assert_fails(load("{\"error\":\"why\"}", calls), ECANCELED, "why");
}

TEST(meters_refuse_bad_arguments)
{
	struct kpcm_snapshot *snapshot;
	struct kpcm_meter *meter;
	double value;

	assert_fails(kpcm_meter_open(NULL, NULL, NULL), EINVAL, "NULL");
	assert_fails(kpcm_meter_open("ipx", NULL, &meter), ENOENT, "ipx");
	assert_null(meter);
	assert_fails(kpcm_meter_open("", NULL, &meter), EINVAL, "nothing");
	assert_fails(kpcm_meter_snapshot(NULL, &snapshot), EINVAL, "NULL");
	assert_fails(kpcm_meter_read(NULL, NULL, NULL, "system", "ipc", &value),
		     EINVAL, "NULL");
	assert_int_equal(pcm_c_build_core_event(0, NULL), -1);
}

/* It runs last: names are never given back. */
TEST(regions_have_a_limit)
{
	struct kpcm_region *first = kpcm_region_get("0");
	int made = 0;
	char name[16];

	do
		snprintf(name, sizeof(name), "%d", ++made);
	while (kpcm_region_get(name));
	assert_fails(-errno, E2BIG, "65536 regions");
	assert_in_range(made, KPCM_MAX_REGIONS - 20, KPCM_MAX_REGIONS);
	assert_ptr_equal(kpcm_region_get("0"), first);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_refused_selection_leaves_the_choice_open),
		cmocka_unit_test(a_name_is_a_region),
		cmocka_unit_test(misuse_fails_and_harms_nothing),
		cmocka_unit_test(regions_nest_and_add_up),
		cmocka_unit_test(threads_past_the_limit_count_in_the_total),
		cmocka_unit_test(
			a_child_starts_from_zero_whatever_other_threads_hold),
		cmocka_unit_test(damaged_results_are_refused),
		cmocka_unit_test(meters_refuse_bad_arguments),
		cmocka_unit_test(regions_have_a_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
