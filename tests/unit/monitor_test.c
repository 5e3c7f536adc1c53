// SPDX-License-Identifier: LGPL-2.1-or-later
/* Rows and values, from a feed whose counters the tests move by hand. */
#include "unit.h"

#include "lib/monitor.h"

#define MS KP_NS_PER_MS
#define SYSTEM KPCM_PER(KPCM_SCOPE_SYSTEM)
#define NR_CHANNELS 2

static struct kpcm_machine *machine;
static struct kpcm_monitor *monitor;
static struct kp_feed *feed;
static uint64_t clock_ns;

static bool counts_on(const struct kp_counter *counter,
		      const struct kpcm_cpu *cpu)
{
	const struct kp_unit *unit = counter->unit;

	return kp_domain_first(machine, cpu, unit->info.scope) == cpu &&
	       kp_request_covers(feed->request, cpu, unit->info.scope) &&
	       (!unit->core ||
		cpu->efficiency == !strcmp(unit->info.name, "cpu_atom"));
}

static void add_leaves(size_t index, const struct kpcm_cpu *cpu)
{
	struct kp_counter *counter = feed->counters[index];
	const struct pcm_event *event = &counter->event;

	for (unsigned int box = 0; box < counter->unit->info.nr_boxes; box++)
		if (!(event->flags & PCM_EVENT_ONE_BOX) || event->box == box)
			assert_ok(kp_leaf_add(feed, index, cpu, box));
}

static int fake_start(struct kp_feed *started)
{
	feed = started;
	for (size_t i = 0; i < feed->nr_counters; i++) {
		struct kp_counter *counter = feed->counters[i];

		if (!strcmp(counter->event.unit, "power"))
			counter->traits |= PCM_TRAIT_COARSE;
		if (!strcmp(counter->event.unit, "thermal_core"))
			counter->traits |= PCM_TRAIT_LEVEL;
		counter->absent = counter->event.box >= NR_CHANNELS;
		if (counter->absent)
			assert_ok(kp_counter_fail(counter));
		for (size_t j = 0; j < machine->nr_cpus; j++)
			if (counts_on(counter, &machine->cpus[j]))
				add_leaves(i, &machine->cpus[j]);
	}
	feed->state = calloc(2, kp_sample_size(feed));
	clock_ns = 0;
	return 0;
}

static int fake_next(struct kp_feed *paced, const struct pcm_sample **sample)
{
	struct pcm_sample *head =
		(void *)((char *)paced->state +
			 monitor->nr_samples % 2 * kp_sample_size(paced));

	kp_leaves_sum(paced, head);
	head->seq = monitor->nr_samples + 1;
	head->time_ns = clock_ns;
	*sample = head;
	return 0;
}

static const struct kp_feed_ops fake_ops = { .start = fake_start,
					     .next = fake_next };

/* Two sockets of one core with two threads; a hybrid keeps its two CPUs. */
static void create(const char *processor, unsigned int rows, unsigned int flags)
{
	struct kpcm_config config = { .period_ns = 10 * MS,
				      .rows = rows,
				      .flags = flags };

	assert_ok(kpcm_open_offline(processor, &machine));
	machine->feeds[KP_FEED_MODULE] = &fake_ops;
	for (unsigned int n = 1; machine->cores == 1 && n < 4; n++)
		*KP_APPEND(machine->cpus, machine->nr_cpus) =
			(struct kpcm_cpu){ .cpu = n, .socket = n / 2 };
	assert_ok(kp_topology_index(machine));
	if (kp_unit_find(machine, "uncore_imc"))
		kp_unit_find(machine, "uncore_imc")->info.nr_boxes =
			NR_CHANNELS;
	assert_ok(kpcm_monitor_new(machine, &config, &monitor));
}

static int destroy(void **state)
{
	(void)state;
	kpcm_monitor_free(monitor);
	kpcm_close(machine);
	return 0;
}

static void sample_after(uint64_t ns)
{
	struct kpcm_sample sample;

	clock_ns += ns;
	assert_ok(kpcm_next(monitor, &sample));
	assert_int_equal(sample.interval_ns, ns);
}

/* Leaves go by event, then by CPU, then by box. */
static void count(const uint64_t *counts, size_t nr_counts, uint64_t ns)
{
	assert_int_equal(nr_counts, feed->nr_leaves);
	for (size_t i = 0; i < nr_counts; i++)
		kp_leaf_advance(&feed->leaves[i], counts[i], ns, 0);
}

#define COUNT(ns, ...)                     \
	count((uint64_t[]){ __VA_ARGS__ }, \
	      sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t), ns)

static size_t row_named(const char *name)
{
	for (size_t i = 0; i < kpcm_nr_rows(monitor); i++)
		if (!strcmp(kpcm_row(monitor, i)->name, name))
			return i;
	fail_msg("there is no row %s", name);
	return 0;
}

static struct kpcm_value get(const char *row, size_t column)
{
	struct kpcm_value values[8];

	kpcm_values(monitor, row_named(row), values);
	return values[column];
}

TEST(ratios_are_of_sums)
{
	create("skx",
	       SYSTEM | KPCM_PER(KPCM_SCOPE_SOCKET) |
		       KPCM_PER(KPCM_SCOPE_CORE) | KPCM_PER(KPCM_SCOPE_CPU),
	       0);
	assert_ok(kpcm_add_metric(monitor, "IPC"));
	assert_ok(kpcm_add_event(monitor, "instructions"));
	assert_ok(kpcm_start(monitor));
	assert_int_equal(feed->nr_counters, 2);
	COUNT(10 * MS, 100, 300, 50, 0, 100, 100, 200, 100);
	sample_after(10 * MS);

	assert_near(get("cpu1", 0).value, 3);
	assert_near(get("socket0/core0", 0).value, 2);
	assert_near(get("socket1", 0).value, 50.0 / 300);
	assert_near(get("system", 0).value, 0.9);
	assert_near(get("socket0/core0", 1).value, 400);
	assert_near(get("cpu3", 1).value, 0);
}

TEST(rates_use_measured_time)
{
	struct kpcm_value values[2];

	create("skx", SYSTEM | KPCM_PER(KPCM_SCOPE_BOX), 0);
	assert_ok(kpcm_add_metric(monitor, "mem_read_mb_s"));
	assert_ok(kpcm_add_event(monitor, "unc_m_cas_count.rd"));
	assert_ok(kpcm_start(monitor));
	COUNT(16 * MS, 1000, 2000, 3000, 4000);
	sample_after(10 * MS);

	/* The exact counts are of 16 ms, and so is their row. */
	assert_int_equal(kpcm_values(monitor, row_named("system"), values),
			 16 * MS);
	assert_near(get("socket1/uncore_imc_0", 0).value, 12);
	assert_near(get("system", 0).value, 40);
	assert_near(get("system", 1).value, 10000);
}

TEST(counts_survive_a_wrap_of_the_total)
{
	struct kpcm_snapshot *first, *second;
	struct kpcm_value value;

	create("skx", SYSTEM, 0);
	assert_ok(kpcm_add_event(monitor, "cycles"));
	assert_ok(kpcm_start(monitor));
	COUNT(10 * MS, UINT64_MAX - 5, 0, 0, 0);
	sample_after(10 * MS);
	assert_ok(kpcm_snapshot_new(monitor, &first));
	for (int i = 0; i < 3; i++) {
		COUNT(10 * MS, 1, 2, 3, 4);
		sample_after(10 * MS);
		assert_near(get("system", 0).value, 10);
	}
	assert_ok(kpcm_snapshot_new(monitor, &second));
	kpcm_between(monitor, first, second, 0, &value);
	assert_near(value.value, 30);
	kpcm_snapshot_free(first);
	kpcm_snapshot_free(second);
}

TEST(missing_is_not_zero)
{
	create("skx", SYSTEM | KPCM_PER(KPCM_SCOPE_CPU), 0);
	assert_ok(kpcm_add_event(monitor, "cycles"));
	assert_ok(kpcm_add_formula(monitor, "each", "", "cycles:each"));
	assert_ok(kpcm_add_metric(monitor, "upi_rx_mb_s"));
	assert_ok(kpcm_add_event(monitor, "ex_ret_ops"));
	assert_ok(kpcm_start(monitor));
	kp_leaf_advance(&feed->leaves[0], 70, 10 * MS, 0);
	kp_leaf_advance(&feed->leaves[1], 0, 10 * MS, PCM_STATUS_OFFLINE);
	kp_leaf_advance(&feed->leaves[2], 0, 10 * MS, PCM_STATUS_EXCLUDED);
	kp_leaf_advance(&feed->leaves[3], 30, 10 * MS, 0);
	sample_after(10 * MS);

	assert_missing(get("cpu1", 0), KPCM_OFFLINE);
	assert_missing(get("cpu2", 0), KPCM_EXCLUDED);
	assert_missing(get("cpu0", 2), KPCM_OTHER_SCOPE);
	assert_missing(get("system", 2), KPCM_LATE);
	assert_missing(get("system", 3), KPCM_UNSUPPORTED);
	assert_near(get("system", 0).value, 100);
	assert_near(get("system", 0).coverage, 2.0 / 3);
	assert_int_equal(get("system", 0).status, KPCM_EXCLUDED);
	assert_near(get("system", 1).value, 50);
}

TEST(coarse_energy_holds_its_rate)
{
	create("skx", SYSTEM, 0);
	assert_ok(kpcm_add_metric(monitor, "package_w"));
	assert_ok(kpcm_add_event(monitor, "energy-pkg"));
	assert_ok(kpcm_start(monitor));
	sample_after(10 * MS);
	assert_missing(get("system", 0), KPCM_LATE);
	COUNT(100 * MS, 8, 12);
	sample_after(10 * MS);
	assert_near(get("system", 0).value, 200);
	assert_near(get("system", 1).value, 20);
	sample_after(20 * MS);
	assert_near(get("system", 0).value, 200);
	assert_missing(get("system", 1), KPCM_LATE);
}

TEST(energy_that_stays_at_zero_is_unsupported)
{
	create("skx", SYSTEM, 0);
	assert_ok(kpcm_add_metric(monitor, "dram_w"));
	assert_ok(kpcm_start(monitor));
	COUNT(100 * MS, 0, 0);
	sample_after(100 * MS);
	assert_missing(get("system", 0), KPCM_UNSUPPORTED);
}

TEST(levels_are_not_differences)
{
	create("skx", KPCM_PER(KPCM_SCOPE_CPU), 0);
	assert_ok(kpcm_add_metric(monitor, "core_temp_c"));
	assert_ok(kpcm_start(monitor));
	COUNT(10 * MS, 60, 70);
	sample_after(10 * MS);
	COUNT(10 * MS, 0, 1);
	sample_after(10 * MS);
	assert_near(get("cpu1", 0).value, 60);
	assert_near(get("cpu2", 0).value, 71);
}

TEST(absent_channels_add_nothing)
{
	create("skx", SYSTEM | KPCM_PER(KPCM_SCOPE_CPU), KPCM_BORROW_WIDE);
	assert_ok(kpcm_define(monitor, "M1:X=1", "{uncore_imc_1/event=4/}"));
	assert_ok(kpcm_define(monitor, "M7", "{uncore_imc_7/event=4/}"));
	assert_fails(kpcm_define(monitor, "M7", "1"), EEXIST, "twice");
	assert_ok(kpcm_add_formula(monitor, "sum", "", "M1:X=1+M7"));
	assert_ok(kpcm_add_formula(monitor, "alone", "", "2*M7"));
	assert_ok(kpcm_start(monitor));
	COUNT(10 * MS, 5, 7);
	sample_after(10 * MS);

	assert_near(get("system", 0).value, 12);
	assert_int_equal(get("system", 0).status, KPCM_OK);
	assert_near(get("cpu3", 0).value, 7);
	assert_non_null(kpcm_column(monitor, 1)->problem);
}

TEST(a_core_type_that_lacks_an_event)
{
	create("adl", SYSTEM | KPCM_PER(KPCM_SCOPE_CPU), 0);
	assert_ok(kpcm_add_event(monitor, "l1d.replacement"));
	assert_ok(kpcm_add_metric(monitor, "l1d_mpki"));
	assert_ok(kpcm_start(monitor));
	COUNT(10 * MS, 30, 1000, 500);
	sample_after(10 * MS);

	assert_near(get("cpu0", 0).value, 30);
	assert_missing(get("cpu1", 0), KPCM_UNSUPPORTED);
	assert_near(get("system", 0).coverage, 0.5);
	assert_near(get("cpu0", 1).value, 30);
	assert_missing(get("cpu1", 1), KPCM_UNSUPPORTED);
	assert_missing(get("system", 1), KPCM_UNSUPPORTED);
}

TEST(core_types_add_their_own_definitions)
{
	create("adl", SYSTEM | KPCM_PER(KPCM_SCOPE_CPU), 0);
	assert_ok(kpcm_add_metric(monitor, "retiring_pct"));
	assert_ok(kpcm_start(monitor));
	/* Retired on each type; the P-core's slots; the E-core's cycles. */
	COUNT(10 * MS, 300, 100, 600, 80);
	sample_after(10 * MS);

	assert_near(get("cpu0", 0).value, 50);
	assert_near(get("cpu1", 0).value, 25);
	assert_near(get("system", 0).value, 40);
}

TEST(misuse_is_harmless)
{
	struct kpcm_sample sample;
	struct kpcm_value value;

	create("skx", SYSTEM, 0);
	assert_ok(kpcm_add_event(monitor, "cycles"));
	assert_fails(kpcm_next(monitor, &sample), ENXIO, "not running");
	kpcm_values(monitor, 0, &value);
	assert_missing(value, KPCM_OTHER_SCOPE);
	assert_ok(kpcm_start(monitor));
	assert_fails(kpcm_start(monitor), EBUSY, "already");
	assert_fails(kpcm_add_event(monitor, "tsc"), EBUSY, "already");
	kpcm_totals(monitor, 1, &value);
	assert_missing(value, KPCM_OTHER_SCOPE);
}

TEST(a_refused_column_leaves_no_counter)
{
	char name[32];

	create("skx", SYSTEM, 0);
	assert_fails(kpcm_add_formula(monitor, "x", "",
				      "cycles + ex_ret_ops +"),
		     EINVAL, "missing at its end");
	assert_fails(kpcm_add_metric(monitor, "ipcc"), ENOENT, "nearest: ipc");
	assert_int_equal(monitor->nr_counters, 0);
	for (int i = 0; i < 1024; i++) {
		snprintf(name, sizeof(name), "r%x", i);
		assert_int_equal(kpcm_add_event(monitor, name), i);
	}
	assert_fails(kpcm_add_event(monitor, "rffff"), E2BIG, "limit of 1024");
}

#define MONITOR_TEST(name) cmocka_unit_test_teardown(name, destroy)

int main(void)
{
	const struct CMUnitTest tests[] = {
		MONITOR_TEST(ratios_are_of_sums),
		MONITOR_TEST(rates_use_measured_time),
		MONITOR_TEST(counts_survive_a_wrap_of_the_total),
		MONITOR_TEST(missing_is_not_zero),
		MONITOR_TEST(coarse_energy_holds_its_rate),
		MONITOR_TEST(energy_that_stays_at_zero_is_unsupported),
		MONITOR_TEST(levels_are_not_differences),
		MONITOR_TEST(absent_channels_add_nothing),
		MONITOR_TEST(a_core_type_that_lacks_an_event),
		MONITOR_TEST(core_types_add_their_own_definitions),
		MONITOR_TEST(misuse_is_harmless),
		MONITOR_TEST(a_refused_column_leaves_no_counter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
