// SPDX-License-Identifier: LGPL-2.1-or-later
/* Meters: a machine and an on-demand monitor of all its parts, asked by name. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "map.h"
#include "selection.h"

#define DEFAULT_METRICS "core,llc_hit_pct,memory,package_w,dram_w,temp_c"
#define DEFAULT_EVENTS "instructions"
#define TIME_COLUMN 0

struct kpcm_meter {
	struct kpcm_machine *machine;
	struct kpcm_monitor *monitor;
	struct kpcm_value *values;
	struct kp_map rows; /* by name */
	pthread_mutex_t lock; /* a monitor serves one thread at a time */
};

/* The time alone is not worth a meter. */
static int check_any(const struct kpcm_monitor *monitor)
{
	const struct kpcm_column *first = kpcm_column(monitor, TIME_COLUMN + 1);
	const struct kpcm_column *column;

	if (!first)
		return kp_fail(EINVAL, "the lists name nothing to measure");
	for (size_t i = TIME_COLUMN + 1; (column = kpcm_column(monitor, i));
	     i++)
		if (!column->problem)
			return 0;
	return kp_value_check(first, &(struct kpcm_value){ .value = NAN });
}

static int index_rows(struct kpcm_meter *meter)
{
	const struct kpcm_row *row;

	for (size_t i = 0; (row = kpcm_row(meter->monitor, i)); i++) {
		uint32_t *index =
			kp_map_at(&meter->rows, kp_hash_name(row->name));

		if (!index)
			return kp_no_memory();
		*index = i;
	}
	return 0;
}

static int start(struct kpcm_meter *meter, const char *metrics,
		 const char *events)
{
	const struct kpcm_config config = {
		.rows = KPCM_PER(KPCM_SCOPE_SYSTEM) |
			KPCM_PER(KPCM_SCOPE_SOCKET) |
			KPCM_PER(KPCM_SCOPE_CORE) | KPCM_PER(KPCM_SCOPE_CPU) |
			KPCM_PER(KPCM_SCOPE_BOX),
	};
	int err = kpcm_open(KPCM_SOURCE_AUTO, &meter->machine);

	err = err ?: kpcm_monitor_new(meter->machine, &config, &meter->monitor);
	err = err ?: kpcm_add_formula(meter->monitor, "time_s", "s", "time");
	err = err ?: kpcm_add_lists(meter->monitor, metrics, events);
	err = err ?: kpcm_start(meter->monitor);
	err = err ?: check_any(meter->monitor);
	err = err ?: index_rows(meter);
	if (err)
		return err;
	meter->values =
		calloc(kpcm_nr_columns(meter->monitor), sizeof(*meter->values));
	return meter->values ? 0 : kp_no_memory();
}

int kpcm_meter_open(const char *metrics, const char *events,
		    struct kpcm_meter **meter)
{
	int err;

	if (!meter)
		return kp_fail(EINVAL, "the place for the meter is NULL");
	*meter = calloc(1, sizeof(**meter));
	if (!*meter)
		return kp_no_memory();
	pthread_mutex_init(&(*meter)->lock, NULL);
	err = metrics || events ?
		      start(*meter, metrics, events) :
		      start(*meter, DEFAULT_METRICS, DEFAULT_EVENTS);
	if (err) {
		kpcm_meter_close(*meter);
		*meter = NULL;
	}
	return err;
}

void kpcm_meter_close(struct kpcm_meter *meter)
{
	if (!meter)
		return;
	kpcm_monitor_free(meter->monitor);
	kpcm_close(meter->machine);
	pthread_mutex_destroy(&meter->lock);
	kp_map_free(&meter->rows);
	free(meter->values);
	free(meter);
}

struct kpcm_machine *kpcm_meter_machine(const struct kpcm_meter *meter)
{
	return meter ? meter->machine : NULL;
}

struct kpcm_monitor *kpcm_meter_monitor(const struct kpcm_meter *meter)
{
	return meter ? meter->monitor : NULL;
}

int kpcm_meter_snapshot(struct kpcm_meter *meter,
			struct kpcm_snapshot **snapshot)
{
	struct kpcm_sample sample;
	int err;

	if (snapshot)
		*snapshot = NULL;
	if (!meter || !snapshot)
		return kp_fail(EINVAL, "the meter or the snapshot is NULL");
	pthread_mutex_lock(&meter->lock);
	err = kpcm_read_now(meter->monitor, &sample) ?:
		      kpcm_snapshot_new(meter->monitor, snapshot);
	pthread_mutex_unlock(&meter->lock);
	return err;
}

static int find_row(const struct kpcm_meter *meter, const char *scope)
{
	uint32_t index = kp_map_get(&meter->rows, kp_hash_name(scope));

	if (kp_same_name(kpcm_row(meter->monitor, index)->name, scope))
		return (int)index;
	return kp_fail(
		ENOENT,
		"nothing is measured of '%.64s': scopes read system, socket0, cpu3 or socket0/uncore_imc_2",
		scope);
}

int kpcm_meter_read(struct kpcm_meter *meter,
		    const struct kpcm_snapshot *before,
		    const struct kpcm_snapshot *after, const char *scope,
		    const char *metric, double *value)
{
	int row, column, err;

	if (value)
		*value = NAN;
	if (!meter || !before || !after || !scope || !metric || !value)
		return kp_fail(EINVAL, "an argument is NULL");
	row = find_row(meter, scope);
	column = row < 0 ? row : kp_column_find(meter->monitor, metric);
	if (column < 0)
		return column;
	pthread_mutex_lock(&meter->lock);
	kpcm_between(meter->monitor, before, after, row, meter->values);
	if (meter->values[TIME_COLUMN].value > 0)
		err = kp_value_check(kpcm_column(meter->monitor, column),
				     &meter->values[column]);
	else
		err = kp_fail(
			EINVAL,
			"the second snapshot is not later than the first");
	if (!err)
		*value = meter->values[column].value;
	pthread_mutex_unlock(&meter->lock);
	return err;
}
