// SPDX-License-Identifier: LGPL-2.1-or-later
/* likwid-perfctr: answers a query, or measures groups on a list of CPUs. */
#include <stdlib.h>
#include <unistd.h>

#include "likwid.h"
#include "tools.h"

static void choose_cpus(struct likwid_run *run)
{
	bool seen[KPCM_MAX_CPUS] = {};

	likwid_parse_cpus(run->machine, run->options.cpus, &run->listed);
	for (size_t i = 0; i < run->listed.count; i++) {
		unsigned int cpu = run->listed.numbers[i];

		if (!seen[cpu])
			run->cpus.numbers[run->cpus.count++] = cpu;
		seen[cpu] = true;
	}
}

static int measure(struct likwid_run *run)
{
	const char *fallback = kpcm_info(run->machine)->fallback;

	if (fallback)
		note("using perf, since %s", fallback);
	prepare_process();
	if (!run->options.output)
		likwid_print_banner(run);
	out_flush(run->out);
	if (run->options.marker)
		return likwid_markers(run);
	return run->options.period_ns ? likwid_timeline(run) :
					likwid_measure(run);
}

int likwid_perfctr_main(int argc, char **argv)
{
	struct likwid_run *run = must(calloc(1, sizeof(*run)));
	struct likwid_options *options = &run->options;
	int status = EXIT_SUCCESS;

	likwid_parse_options(argc, argv, options);
	run->machine = open_machine(KPCM_SOURCE_AUTO, NULL);
	run->groups = must(
		calloc(options->nr_groups + 1, sizeof(struct kpcm_group *)));
	for (size_t i = 0; i < options->nr_groups; i++)
		run->groups[i] = load_group(run->machine, options->groups[i]);
	if (!options->query)
		choose_cpus(run);
	run->out = out_open(options->output, STDOUT_FILENO);

	if (options->query)
		likwid_print_query(run);
	else
		status = measure(run);

	out_close(run->out);
	for (size_t i = 0; i < options->nr_groups; i++)
		kpcm_group_free(run->groups[i]);
	kpcm_close(run->machine);
	free(run->groups);
	free(options->groups);
	free(options->output);
	free(run);
	return status;
}
