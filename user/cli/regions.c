// SPDX-License-Identifier: LGPL-2.1-or-later
/* Runs a command that measures its own regions, and gathers its results. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "regions.h"

void regions_ask_nothing(void)
{
	unsetenv("KPCM_METRICS");
	unsetenv("KPCM_EVENTS");
	unsetenv("KPCM_GROUP");
}

void regions_ask(const char *variable, const char *separator, const char *item)
{
	const char *old = getenv(variable);
	char *list;

	if (asprintf(&list, "%s%s%s", old ?: "", old ? separator : "", item) <
		    0 ||
	    setenv(variable, list, 1))
		must(NULL);
	free(list);
}

void regions_open(struct regions *regions)
{
	const char *folder = getenv("TMPDIR");
	int fd;

	*regions = (struct regions){};
	/* The command may change its folder. */
	if (!folder || *folder != '/')
		folder = P_tmpdir;
	if (asprintf(&regions->path, "%s/kpcm-regions-XXXXXX", folder) < 0)
		must(NULL);
	fd = mkstemp(regions->path);
	if (fd < 0)
		die(EXIT_FAILURE, "cannot make a file in %s: %s; set TMPDIR",
		    folder, strerror(errno));
	close(fd);
	if (setenv(KPCM_REGIONS_FILE, regions->path, 1))
		must(NULL);
}

/* Processes mostly agree, so it tries @hint first. Groups may repeat a name. */
static size_t find_column(const struct regions *regions,
			  const struct kpcm_region_row *row, size_t hint)
{
	const char *name = row->columns[hint].name;
	size_t i = 0;

	if (hint < regions->nr_columns &&
	    !strcmp(regions->columns[hint].name, name))
		return hint;
	for (size_t earlier = 0; earlier <= hint; earlier++) {
		if (strcmp(row->columns[earlier].name, name) != 0)
			continue;
		while (i < regions->nr_columns &&
		       strcmp(regions->columns[i].name, name) != 0)
			i++;
		i += earlier < hint && i < regions->nr_columns;
	}
	return i;
}

static int survey_row(const struct kpcm_region_row *row, void *data)
{
	struct regions *regions = data;

	regions->nr_rows++;
	for (size_t i = 0; i < row->nr_columns; i++) {
		struct kpcm_column column = row->columns[i];

		if (find_column(regions, row, i) < regions->nr_columns)
			continue;
		column.name = must(strdup(column.name));
		column.unit = must(strdup(column.unit));
		if (column.problem)
			column.problem = must(strdup(column.problem));
		regions->columns = must(reallocarray(regions->columns,
						     regions->nr_columns + 1,
						     sizeof(column)));
		regions->columns[regions->nr_columns++] = column;
	}
	return 0;
}

struct filling {
	struct regions *regions;
	size_t next;
};

/* Stops where the survey did: a child that is left may still append. */
static int keep_row(const struct kpcm_region_row *row, void *data)
{
	struct filling *filling = data;
	struct regions *regions = filling->regions;
	struct kpcm_region_row *kept = &regions->rows[filling->next];
	struct kpcm_value *values =
		&regions->values[filling->next * regions->nr_columns];

	for (size_t i = 0; i < regions->nr_columns; i++)
		values[i] = (struct kpcm_value){ NAN, 0, KPCM_OTHER_SCOPE };
	for (size_t i = 0; i < row->nr_columns; i++) {
		size_t column = find_column(regions, row, i);

		if (column < regions->nr_columns)
			values[column] = row->values[i];
	}
	*kept = *row;
	kept->region = must(strdup(row->region));
	kept->nr_columns = regions->nr_columns;
	kept->columns = regions->columns;
	kept->values = values;
	return ++filling->next == regions->nr_rows;
}

bool regions_collect(struct regions *regions, const char *command)
{
	struct filling filling = { regions, 0 };

	if (kpcm_regions_load(regions->path, survey_row, regions))
		note("%s: %s", command, kpcm_error());
	else if (!regions->nr_rows)
		note("%s reports no region: it must begin and end one, then return from main() or call exit(), all as this user",
		     command);
	if (regions->nr_rows) {
		regions->rows =
			must(calloc(regions->nr_rows, sizeof(*regions->rows)));
		regions->values =
			must(calloc(regions->nr_rows * regions->nr_columns,
				    sizeof(*regions->values)));
		kpcm_regions_load(regions->path, keep_row, &filling);
	}
	regions->nr_rows = filling.next;
	unlink(regions->path);
	return regions->nr_rows;
}

void regions_free(struct regions *regions)
{
	for (size_t i = 0; i < regions->nr_columns; i++) {
		free((char *)regions->columns[i].name);
		free((char *)regions->columns[i].unit);
		free((char *)regions->columns[i].problem);
	}
	for (size_t i = 0; i < regions->nr_rows; i++)
		free((char *)regions->rows[i].region);
	free(regions->values);
	free(regions->rows);
	free(regions->columns);
	free(regions->path);
}

void regions_prepare(const struct stat_options *options)
{
	const struct kpcm_config *config = &options->config;

	if (!options->command)
		die(EXIT_USAGE, "--regions needs a command, after --");
	if (config->period_ns || config->cpus || config->engine ||
	    options->source || (config->rows & ~KPCM_PER(KPCM_SCOPE_SYSTEM)))
		die(EXIT_USAGE,
		    "with --regions the command measures itself: leave out -I, -C, --per, --via and --engine");
	if (options->nr_lists)
		regions_ask_nothing();
	for (size_t i = 0; i < options->nr_lists; i++) {
		const struct column_list *list = &options->lists[i];

		if (list->option == 'g')
			regions_ask("KPCM_GROUP", "|", list->text);
		else
			regions_ask(list->option == 'm' ? "KPCM_METRICS" :
							  "KPCM_EVENTS",
				    ",", list->text);
	}
	if (options->event_folder)
		setenv("KPCM_EVENT_FOLDER", options->event_folder, 1);
}

int regions_measure(const struct stat_options *options, struct out *out)
{
	struct regions regions;
	int status;

	regions_open(&regions);
	status = command_wait(command_start(options->command), NULL);
	if (regions_collect(&regions, *options->command))
		regions_write(&regions, options->format, out);
	regions_free(&regions);
	return status;
}
