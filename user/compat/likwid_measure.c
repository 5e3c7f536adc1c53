// SPDX-License-Identifier: LGPL-2.1-or-later
/* Measures for a command's run or for a time, and prints the groups' tables. */
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "likwid.h"

/* What one group has counted so far. */
struct account {
	struct kpcm_value *values; /* as in likwid_result */
	size_t nr_items;
	uint64_t ns;
	struct kpcm_snapshot *origin, *sum; /* over all its turns */
};

struct measurement {
	const struct likwid_run *run;
	struct account *accounts;
	pid_t pid;
	int watch;
	uint64_t left_ns;
};

static void open_accounts(struct measurement *measurement)
{
	const struct likwid_run *run = measurement->run;

	measurement->accounts =
		must(calloc(run->options.nr_groups, sizeof(struct account)));
	for (size_t i = 0; i < run->options.nr_groups; i++) {
		const struct kpcm_group_info *info =
			kpcm_group_info(run->groups[i]);
		struct account *account = &measurement->accounts[i];
		size_t count;

		account->nr_items = info->nr_events + info->nr_metrics;
		count = account->nr_items * run->cpus.count;
		account->values = must(calloc(count, sizeof(*account->values)));
		while (count)
			account->values[--count] =
				(struct kpcm_value){ NAN, 0, KPCM_LATE };
	}
}

/* Returns the time that the session has run for. */
static uint64_t settle(const struct measurement *measurement,
		       const struct likwid_session *session)
{
	struct account *account = &measurement->accounts[session->first];
	const struct kpcm_value *const *source = session->sources;
	size_t nr_cpus = measurement->run->cpus.count;
	struct kpcm_monitor *monitor = session->monitor;
	struct kpcm_sample sample;

	if (!account->origin) {
		check(kpcm_snapshot_new(monitor, &account->origin));
		check(kpcm_snapshot_new(monitor, &account->sum));
	}
	check(kpcm_read_now(monitor, &sample));
	check(kpcm_snapshot_extend(monitor, account->sum));
	for (size_t row = 0; row < kpcm_nr_rows(monitor); row++)
		kpcm_between(monitor, account->origin, account->sum, row,
			     &session->values[row * session->nr_columns]);

	for (size_t left = session->end - session->first; left;
	     left--, account++) {
		account->ns += sample.time_ns;
		for (size_t item = 0; item < account->nr_items; item++)
			for (size_t cpu = 0; cpu < nr_cpus; cpu++)
				account->values[cpu * account->nr_items + item] =
					**source++;
	}
	return sample.time_ns;
}

/* Returns whether the measurement goes on. */
static bool take_turn(struct measurement *measurement, size_t first, size_t end,
		      uint64_t ns)
{
	const struct likwid_run *run = measurement->run;
	struct pollfd watch = { .events = POLLIN };
	struct likwid_session session;
	struct timespec time;
	bool timed_out;

	ns = MIN(ns, measurement->left_ns);
	time = (struct timespec){ ns / NS_PER_S, ns % NS_PER_S };
	likwid_session_start(run, &session, first, end);
	if (!measurement->accounts[first].ns)
		likwid_session_explain(run, &session);
	if (run->options.command && !measurement->pid) {
		measurement->pid = likwid_start_command(run);
		measurement->watch = process_watch(measurement->pid);
	}
	watch.fd = measurement->watch;
	timed_out = !stop_signal && !ppoll(&watch, 1, &time, NULL);
	ns = settle(measurement, &session);
	likwid_session_stop(&session);
	measurement->left_ns -= MIN(ns, measurement->left_ns);
	return timed_out && measurement->left_ns;
}

static void print_account(const struct likwid_run *run, size_t group,
			  struct account *account)
{
	double *seconds = must(calloc(run->cpus.count, sizeof(*seconds)));
	struct likwid_result result = { .group = group,
					.cpus = run->cpus.numbers,
					.nr_cpus = run->cpus.count,
					.values = account->values,
					.seconds = seconds };
	struct kpcm_value least = { .coverage = 1 };

	for (size_t i = 0; i < run->cpus.count; i++)
		seconds[i] = (double)account->ns / 1e9;
	likwid_print_result(run, &result);
	out_flush(run->out);
	for (size_t i = 0; i < account->nr_items * run->cpus.count; i++)
		keep_least_covered(&least, &account->values[i]);
	note_coverage(kpcm_group_info(run->groups[group])->name, &least);
	if (!account->ns)
		note("the run ended before group %zu had a turn", group + 1);
	kpcm_snapshot_free(account->origin);
	kpcm_snapshot_free(account->sum);
	free(account->values);
	free(seconds);
}

int likwid_measure(const struct likwid_run *run)
{
	const struct likwid_options *options = &run->options;
	size_t count = options->nr_groups;
	struct measurement measurement = {
		.run = run,
		.watch = -1,
		.left_ns = options->duration_ns ?: INT64_MAX,
	};
	int status = EXIT_SUCCESS;

	open_accounts(&measurement);
	if (options->turn_ns && count > 1)
		for (size_t i = 0;
		     take_turn(&measurement, i, i + 1, options->turn_ns);)
			i = (i + 1) % count;
	else
		take_turn(&measurement, 0, count, INT64_MAX);
	if (measurement.pid) {
		status = command_wait(measurement.pid, NULL);
		close(measurement.watch);
	}
	if (!options->output)
		likwid_print_rule(run->out);
	for (size_t i = 0; i < count; i++)
		print_account(run, i, &measurement.accounts[i]);
	free(measurement.accounts);
	return status;
}
