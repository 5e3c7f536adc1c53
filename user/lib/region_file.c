// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Carries a process's results to the tool that started it. At exit each process
 * appends one line of JSON, {"columns": [...], "rows": [...]} or {"error": ...}.
 */
#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "region.h"

/* Both directions use these. Texts go in as "o", and come out as "s". */
#define COLUMN(name, unit, problem) "[" name unit problem "iibb]"
#define ROW(text) "[" text "iiiiiIo]"

/* Bytes that are not UTF-8 become question marks. */
static json_t *text_of(const char *text)
{
	json_t *string = json_string(text);
	char *copy = text && !string ? strdup(text) : NULL;

	for (char *at = copy; at && *at; at++)
		*at = *at & 0x80 ? '?' : *at;
	string = string ?: json_string(copy);
	free(copy);
	return string;
}

static json_t *pack_columns(void)
{
	json_t *list = json_array();

	for (size_t i = 0; i < kp_plan.monitor->nr_columns; i++) {
		const struct kpcm_column *column = &kp_plan.columns[i];

		json_array_append_new(
			list,
			json_pack(COLUMN("o", "o", "o?"), text_of(column->name),
				  text_of(column->unit),
				  text_of(column->problem), column->traits,
				  column->decimals, column->event,
				  column->integer));
	}
	return list;
}

static int pack_row(const struct kpcm_region_row *row, void *rows)
{
	json_t *values = json_array();

	/* There is no JSON for NaN, so a missing value becomes null. */
	for (size_t i = 0; i < row->nr_columns; i++)
		json_array_append_new(values,
				      json_pack("[o?fi]",
						json_real(row->values[i].value),
						(double)row->values[i].coverage,
						row->values[i].status));
	if (json_array_append_new(rows,
				  json_pack(ROW("o"), text_of(row->region),
					    row->kind, row->process,
					    row->thread, row->cpu, row->socket,
					    (json_int_t)row->calls, values)))
		return kp_no_memory();
	return 0;
}

static json_t *pack_results(void)
{
	json_t *rows = json_array();

	if (!kpcm_region_each(NULL, pack_row, rows) && !kp_plan.error)
		return json_pack("{soso}", "columns", pack_columns(), "rows",
				 rows);
	json_decref(rows);
	return json_pack("{so}", "error", text_of(kpcm_error()));
}

/* One write, so that processes that end together do not mix their lines. */
static void append_line(const char *path, char *text)
{
	struct iovec parts[] = { { text, strlen(text) }, { "\n", 1 } };
	int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);

	if (fd < 0)
		return;
	TEMP_FAILURE_RETRY(writev(fd, parts, ARRAY_SIZE(parts)));
	close(fd);
}

void kp_regions_save(void)
{
	struct timespec deadline;
	const char *path;
	json_t *results;
	char *text;

	/* A signal handler may call exit() while this thread has the lock. */
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += 2;
	if (pthread_mutex_timedlock(&kp_regions_lock, &deadline))
		return;
	path = kp_plan.file;
	pthread_mutex_unlock(&kp_regions_lock);
	if (!path)
		return;
	results = pack_results();
	text = json_dumps(results, JSON_COMPACT);
	if (text)
		append_line(path, text);
	free(text);
	json_decref(results);
}

static int unreadable(void)
{
	return kp_fail(
		EBADMSG,
		"the regions' results are damaged, or of another release");
}

static int unpack_column(json_t *item, struct kpcm_column *column)
{
	int event, integer;
	json_t *problem;

	if (json_unpack(item, COLUMN("s", "s", "o"), &column->name,
			&column->unit, &problem, &column->traits,
			&column->decimals, &event, &integer) ||
	    column->decimals > 9)
		return unreadable();
	column->problem = json_string_value(problem);
	column->event = event;
	column->integer = integer;
	return 0;
}

static int unpack_row(json_t *item, struct kpcm_region_row *row,
		      struct kpcm_value *values)
{
	json_int_t calls;
	json_t *list;

	if (json_unpack(item, ROW("s"), &row->region, &row->kind, &row->process,
			&row->thread, &row->cpu, &row->socket, &calls, &list) ||
	    row->kind > KPCM_REGION_TOTAL)
		return unreadable();
	row->calls = calls;
	for (size_t i = 0; i < row->nr_columns; i++) {
		double coverage;
		json_t *number;

		if (json_unpack(json_array_get(list, i), "[ofi]", &number,
				&coverage, &values[i].status))
			return unreadable();
		values[i].value =
			json_is_real(number) ? json_real_value(number) : NAN;
		values[i].coverage = (float)coverage;
	}
	return 0;
}

static int visit_process(const json_t *results, kpcm_region_visit *visit,
			 void *data)
{
	const char *error =
		json_string_value(json_object_get(results, "error"));
	const json_t *heads = json_object_get(results, "columns");
	const json_t *rows = json_object_get(results, "rows");
	size_t count = json_array_size(heads);
	struct kpcm_column *columns = calloc(count + 1, sizeof(*columns));
	struct kpcm_value *values = calloc(count + 1, sizeof(*values));
	struct kpcm_region_row row = { .nr_columns = count,
				       .columns = columns,
				       .values = values };
	int result = columns && values ? 0 : kp_no_memory();

	if (!result && !count)
		result = error ? kp_fail(ECANCELED, "%s", error) : unreadable();
	for (size_t i = 0; !result && i < count; i++)
		result = unpack_column(json_array_get(heads, i), &columns[i]);
	for (size_t i = 0; !result && i < json_array_size(rows); i++)
		result = unpack_row(json_array_get(rows, i), &row, values) ?:
				 visit(&row, data);
	free(values);
	free(columns);
	return result;
}

int kpcm_regions_load(const char *path, kpcm_region_visit *visit, void *data)
{
	char *line = NULL;
	int result = 0;
	size_t room;
	FILE *file;

	if (!path || !visit)
		return kp_fail(EINVAL, "the path or the function is NULL");
	file = fopen(path, "re");
	if (!file)
		return kp_fail_errno("cannot open %s", path);
	while (!result && getline(&line, &room, file) > 0) {
		json_t *results = json_loads(line, 0, NULL);

		result = visit_process(results, visit, data);
		json_decref(results);
	}
	free(line);
	fclose(file);
	return result;
}
