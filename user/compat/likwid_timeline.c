// SPDX-License-Identifier: LGPL-2.1-or-later
/* likwid-perfctr -t: a line for each group and period. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/loop.h"
#include "likwid.h"

struct timeline {
	const struct likwid_run *run;
	struct likwid_session session;
	struct out *out;
	char separator;
	struct kpcm_value least; /* the value with the least coverage so far */
};

static void print_headings(const struct likwid_run *run)
{
	char *cpus = likwid_join_cpus(&run->cpus, '|');
	struct out *out = run->out;

	out_format(out, "# HWThreads: %s\n", cpus);
	free(cpus);
	for (size_t i = 0; i < run->options.nr_groups; i++) {
		const struct kpcm_group_info *info =
			kpcm_group_info(run->groups[i]);
		const struct kpcm_group_item *items =
			info->nr_metrics ? info->metrics : info->events;

		out_format(out, "# GID|%s|CpuCount|Total runtime [s]",
			   info->nr_metrics ? "MetricsCount" : "EventCount");
		for (size_t j = 0; j < (info->nr_metrics ?: info->nr_events);
		     j++) {
			out_char(out, '|');
			out_plain_text(out, items[j].name);
		}
		out_char(out, '\n');
	}
	if (!run->options.output)
		likwid_print_rule(out);
	out_flush(out);
}

static void write_values(struct timeline *timeline,
			 const struct kpcm_value *const *sources, size_t count)
{
	struct out *out = timeline->out;

	for (size_t i = 0; i < count; i++) {
		const struct kpcm_value *value = sources[i];
		char *at = out_room(out, NUMBER_ROOM);

		*at++ = timeline->separator;
		if (value->status)
			keep_least_covered(&timeline->least, value);
		if (isnan(value->value))
			*at++ = '-';
		else if (value->value == 0)
			*at++ = '0';
		else
			at = put_real(at, value->value);
		out_done(out, at);
	}
	out_char(out, '\n');
}

static void take_sample(void *data, const struct kpcm_sample *sample)
{
	struct timeline *timeline = data;
	const struct likwid_run *run = timeline->run;
	const struct likwid_session *session = &timeline->session;
	const struct kpcm_value *const *sources = session->sources;
	size_t nr_rows = kpcm_nr_rows(session->monitor);

	for (size_t row = 0; row < nr_rows; row++)
		kpcm_values(session->monitor, row,
			    &session->values[row * session->nr_columns]);
	for (size_t i = 0; i < run->options.nr_groups; i++) {
		const struct kpcm_group_info *info =
			kpcm_group_info(run->groups[i]);
		size_t count = info->nr_metrics ?: info->nr_events;
		const size_t head[] = { i + 1, count, run->cpus.count };
		char *at = out_room(timeline->out, (size_t)4 * NUMBER_ROOM);

		for (size_t j = 0; j < ARRAY_SIZE(head); j++) {
			at = put_u64(at, head[j]);
			*at++ = timeline->separator;
		}
		out_done(timeline->out, put_seconds(at, sample->time_ns));
		write_values(timeline, sources, count * run->cpus.count);
		sources += count * run->cpus.count;
	}
}

int likwid_timeline(const struct likwid_run *run)
{
	const struct likwid_options *options = &run->options;
	struct timeline timeline = {
		.run = run,
		.out = options->output ? run->out :
					 out_open(NULL, STDERR_FILENO),
		.separator = options->csv ? ',' : ' ',
		.least.coverage = 1,
	};
	struct loop loop = { .out = timeline.out,
			     .watch = -1,
			     .take = take_sample,
			     .data = &timeline };
	int status = EXIT_SUCCESS;
	pid_t pid = 0;

	likwid_session_start(run, &timeline.session, 0, options->nr_groups);
	loop.monitor = timeline.session.monitor;
	likwid_session_explain(run, &timeline.session);
	print_headings(run);
	if (options->command) {
		pid = likwid_start_command(run);
		loop.watch = process_watch(pid);
	}
	loop_run(&loop);
	if (pid) {
		status = command_wait(pid, NULL);
		loop_take_rest(&loop);
		close(loop.watch);
	}
	if (!options->output)
		out_close(timeline.out);
	note_coverage("the timeline", &timeline.least);
	likwid_session_stop(&timeline.session);
	return status;
}
