// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>

#include "choice.h"

void choice_init(struct choice *choice, int argc)
{
	*choice = (struct choice){
		.options.lists = must(calloc(argc, sizeof(struct column_list))),
		.groups = must(calloc(argc, sizeof(void *))),
	};
}

int choice_next_option(int argc, char **argv, const char *shorts,
		       const struct option *own)
{
	int option = next_counting_option(argc, argv, shorts, own);

	if (option == -1 && optind < argc)
		die(EXIT_USAGE, "'%s' is no option; see --help", argv[optind]);
	return option;
}

void choice_open(struct choice *choice)
{
	const struct stat_options *options = &choice->options;
	const char *fallback;

	choice->machine = open_machine(options->source, options->event_folder);
	for (size_t i = 0; i < options->nr_lists; i++)
		if (options->lists[i].option == 'g')
			choice->groups[i] = load_group(choice->machine,
						       options->lists[i].text);
	fallback = kpcm_info(choice->machine)->fallback;
	if (fallback)
		note("using perf, since %s", fallback);
	prepare_process();
}

struct kpcm_monitor *choice_monitor(const struct choice *choice,
				    uint64_t period_ns, unsigned int rows)
{
	struct kpcm_config config = choice->options.config;
	struct kpcm_monitor *monitor;

	config.period_ns = period_ns;
	config.rows = rows;
	config.flags |= KPCM_NONBLOCK;
	check(kpcm_monitor_new(choice->machine, &config, &monitor));
	return monitor;
}

static bool lacks(const struct choice *choice, const char *metric)
{
	char *problem = find_problem(choice->machine, &choice->options.config,
				     kpcm_add_metric, metric);
	bool lacking = problem;

	free(problem);
	return lacking;
}

static void add_defaults(const struct choice *choice,
			 struct kpcm_monitor *monitor, const char *defaults)
{
	check(kpcm_add_lists(monitor, defaults, NULL));
	/* Some have only the sum, and that only by time-sharing. */
	if (lacks(choice, "mem_read_mb_s") && !lacks(choice, "mem_mb_s") &&
	    choice->options.config.engine != KPCM_ENGINE_DIRECT)
		check(kpcm_add_lists(monitor, "mem_mb_s", NULL));
}

void choice_add_metrics(const struct choice *choice,
			struct kpcm_monitor *monitor, const char *defaults)
{
	const struct stat_options *options = &choice->options;

	if (!options->nr_lists)
		add_defaults(choice, monitor, defaults);
	for (size_t i = 0; i < options->nr_lists; i++) {
		char *copy, *rest;

		if (options->lists[i].option != 'm')
			continue;
		copy = must(strdup(options->lists[i].text));
		rest = copy;
		for (const char *name; (name = next_item(&rest));) {
			if (!strcasecmp(name, "default"))
				add_defaults(choice, monitor, defaults);
			else
				check(kpcm_add_lists(monitor, name, NULL));
		}
		free(copy);
	}
}

void choice_add_others(const struct choice *choice,
		       struct kpcm_monitor *monitor)
{
	for (size_t i = 0; i < choice->options.nr_lists; i++) {
		const struct column_list *list = &choice->options.lists[i];

		if (list->option == 'e')
			check(kpcm_add_lists(monitor, NULL, list->text));
		if (list->option == 'g')
			check(kpcm_add_group(monitor, choice->groups[i],
					     KPCM_GROUP_MERGE));
	}
	if (!kpcm_nr_columns(monitor))
		die(EXIT_USAGE, "the list of metrics or events is empty");
}

void start_or_die(struct kpcm_monitor *monitor)
{
	check(kpcm_start(monitor));
	note_columns(monitor);
}

bool take_sample(struct kpcm_monitor *monitor, struct kpcm_sample *sample)
{
	int err = kpcm_next(monitor, sample);

	if (err && err != -EAGAIN && err != -EINTR)
		die(EXIT_FAILURE, "%s", kpcm_error());
	return !err;
}

bool can_have_value(struct kpcm_monitor *monitor, size_t row, size_t column)
{
	const struct kpcm_row *info = kpcm_row(monitor, row);
	struct kpcm_value *values;
	bool can;

	if (!(kpcm_column(monitor, column)->rows & KPCM_PER(info->scope)))
		return false;
	if (!info->unit)
		return true;
	/* Only a value tells whose box it is. */
	values = must(calloc(kpcm_nr_columns(monitor), sizeof(*values)));
	kpcm_totals(monitor, row, values);
	can = values[column].status != KPCM_OTHER_SCOPE;
	free(values);
	return can;
}
