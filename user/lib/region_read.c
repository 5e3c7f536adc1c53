// SPDX-License-Identifier: LGPL-2.1-or-later
/* Runs the plan's formulas over a region's sums. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "region.h"
#include "selection.h"

/* In a counter's steps: spans below these give no value, or a marked one. */
#define FEWEST_STEPS 2
#define ENOUGH_STEPS 20

#define THREAD_ROW 0

static const struct kpcm_value elsewhere = { NAN, 0, KPCM_OTHER_SCOPE };

/* One region's rows, which last when the locks have gone. */
struct table {
	struct kpcm_region_row *rows;
	size_t nr_rows;
	struct kpcm_value *values; /* by row, then by column */
	struct kpcm_value *spare; /* a row's worth */
	struct kp_counts *one, *all;
	struct pcm_value *borrowed[KP_NR_FEEDS];
};

static void table_free(struct table *table)
{
	for (size_t kind = 0; kind < KP_NR_FEEDS; kind++)
		free(table->borrowed[kind]);
	free(table->all);
	free(table->one);
	free(table->values);
	free(table->rows);
}

static int table_init(struct table *table, size_t nr_threads)
{
	const struct kpcm_monitor *monitor = kp_plan.monitor;
	size_t nr_rows = nr_threads + monitor->nr_rows;
	bool ok = true;

	table->rows = calloc(nr_rows, sizeof(*table->rows));
	table->values = calloc((nr_rows + 1) * monitor->nr_columns,
			       sizeof(*table->values));
	table->one = kp_counts_new();
	table->all = kp_counts_new();
	for (size_t kind = 0; kind < KP_NR_FEEDS; kind++) {
		table->borrowed[kind] =
			calloc(monitor->feeds[kind].nr_values + 1,
			       sizeof(struct pcm_value));
		ok &= table->borrowed[kind] != NULL;
	}
	if (!ok || !table->rows || !table->values || !table->one || !table->all)
		return kp_no_memory();
	table->spare = table->values + nr_rows * monitor->nr_columns;
	return 0;
}

/* Puts one socket's sums where a thread's formulas look for the system's. */
static const struct pcm_value *borrow(struct pcm_value *room,
				      const struct kp_feed *feed,
				      const struct pcm_value *sums,
				      unsigned int socket)
{
	const struct pcm_value_info *layout = feed->layout;

	for (size_t to = 0; to < feed->nr_values; to++) {
		room[to] = (struct pcm_value){};
		for (size_t from = 0; layout[to].scope == PCM_SCOPE_SYSTEM &&
				      from < feed->nr_values;
		     from++)
			if (layout[from].scope == PCM_SCOPE_SOCKET &&
			    layout[from].socket == socket &&
			    layout[from].event == layout[to].event)
				room[to] = sums[from];
	}
	return room;
}

/* With @thread, its socket stands in for the system. */
static void set_frame(struct table *table, const struct kpcm_region *region,
		      const struct kp_counts *counts, uint64_t ns,
		      const struct kpcm_region_row *thread)
{
	struct kpcm_monitor *monitor = kp_plan.monitor;
	struct kp_frame *frame = &monitor->now;

	frame->time_ns = ns;
	for (size_t kind = 0; kind < KP_NR_FEEDS; kind++) {
		const struct pcm_value *sums = region->tallies[kind].sums;

		if (sums && thread)
			sums = borrow(table->borrowed[kind],
				      &monitor->feeds[kind], sums,
				      thread->socket);
		frame->values[kind] = sums;
	}
	frame->values[KP_FEED_MODULE_TASK] = counts->values;
	frame->values[KP_FEED_PERF_TASK] =
		counts->values + monitor->feeds[KP_FEED_MODULE_TASK].nr_values;
}

/* A reading may be one step old, so each span takes in that much of others. */
static void judge_length(const struct kpcm_region *region, uint64_t step_ns,
			 struct kpcm_value *value)
{
	double steps = (double)kp_ticks_ns(region->ticks) /
		       (double)MAX(region->nr_spans, 1) / (double)step_ns;

	if (steps >= ENOUGH_STEPS ||
	    (isnan(value->value) && value->status != KPCM_LATE &&
	     value->status != KPCM_LOST))
		return;
	if (steps < FEWEST_STEPS || isnan(value->value)) {
		*value = (struct kpcm_value){ NAN, 0, KPCM_TOO_SHORT };
		return;
	}
	value->coverage = fminf(value->coverage, (float)(1 - 1 / steps));
	value->status = KPCM_TOO_SHORT;
}

/* Evaluates the frame for one of the monitor's rows. */
static struct kpcm_value *add_row(struct table *table,
				  const struct kpcm_region *region,
				  struct kpcm_region_row row, size_t source)
{
	size_t nr_columns = kp_plan.monitor->nr_columns;
	struct kpcm_value *values = table->values + table->nr_rows * nr_columns;
	bool total = row.kind == KPCM_REGION_TOTAL;

	kpcm_totals(kp_plan.monitor, source, values);
	if (total)
		kpcm_totals(kp_plan.monitor, THREAD_ROW, table->spare);
	for (size_t i = 0; i < nr_columns; i++) {
		const struct kp_needs *needs = &kp_plan.needs[i];

		if (total && needs->thread)
			values[i] = table->spare[i];
		if (row.kind == KPCM_REGION_THREAD && needs->wide &&
		    !needs->thread)
			values[i] = elsewhere;
		if (needs->step_ns)
			judge_length(region, needs->step_ns, &values[i]);
	}
	row.region = region->name;
	row.process = getpid();
	row.nr_columns = nr_columns;
	row.columns = kp_plan.columns;
	row.values = values;
	table->rows[table->nr_rows++] = row;
	return values;
}

static void add_thread(struct table *table, const struct kpcm_region *region,
		       const struct kp_slot *slot)
{
	const struct kpcm_cpu *cpu = kp_cpu_find(kp_plan.machine, slot->cpu);
	struct kpcm_region_row row = { .kind = KPCM_REGION_THREAD,
				       .thread = slot->thread,
				       .cpu = slot->cpu,
				       .socket = cpu ? cpu->socket : 0,
				       .calls = table->one->calls };

	set_frame(table, region, table->one, table->one->ns, &row);
	add_row(table, region, row, THREAD_ROW);
}

static void add_totals(struct table *table, const struct kpcm_region *region,
		       bool sockets)
{
	const struct kpcm_monitor *monitor = kp_plan.monitor;
	const struct kp_counts *all = table->all;
	struct kpcm_region_row row = { .kind = KPCM_REGION_SOCKET,
				       .calls = all->calls };
	size_t last = monitor->nr_rows - 1;
	struct kpcm_value *values;

	set_frame(table, region, all,
		  kp_plan.shared ? kp_ticks_ns(region->ticks) : all->ns, NULL);
	for (size_t i = THREAD_ROW + 1; sockets && i < last; i++) {
		row.socket = monitor->rows[i].socket;
		add_row(table, region, row, i);
	}
	row.kind = KPCM_REGION_TOTAL;
	row.socket = 0;
	values = add_row(table, region, row, last);
	/* Nobody has kept track of how the threads overlap. */
	if (!kp_plan.shared && all->nr_threads > 1)
		*values = elsewhere;
}

static bool has_wide(void)
{
	for (size_t i = 0; i < kp_plan.monitor->nr_columns; i++)
		if (kp_plan.needs[i].wide)
			return true;
	return false;
}

/* The total comes last. There are no rows until a call has ended. */
static int fill(struct table *table, struct kpcm_region *region, bool detail)
{
	int err = table_init(table, detail ? region->nr_slots : 0);

	if (err)
		return err;
	pthread_mutex_lock(&region->lock);
	err = kp_wide_catch_up(region);
	for (struct kp_slot *slot = TAILQ_FIRST(&region->slots); slot;
	     slot = TAILQ_NEXT(slot, link)) {
		kp_counts_clear(table->one);
		kp_counts_add_slot(table->one, slot);
		kp_counts_add(table->all, table->one);
		if (detail && table->one->calls)
			add_thread(table, region, slot);
	}
	if (region->retired)
		kp_counts_add(table->all, region->retired);
	if (table->all->calls)
		add_totals(table, region, detail && has_wide());
	pthread_mutex_unlock(&region->lock);
	return err;
}

static int take(struct table *table, struct kpcm_region *region, bool detail)
{
	int err;

	kp_regions_enter();
	err = kp_plan_settle() ?: fill(table, region, detail);
	pthread_mutex_unlock(&kp_regions_lock);
	return err;
}

static int pick(const struct table *table, const struct kpcm_region *region,
		const char *name, struct kpcm_value *value)
{
	int index;

	if (kp_same_name(name, "calls")) {
		*value = (struct kpcm_value){ (double)table->all->calls, 1,
					      KPCM_OK };
		return 0;
	}
	index = kp_column_find(kp_plan.monitor, name);
	if (index == -ENOENT)
		kp_set_error("%s; see KPCM_METRICS", kpcm_error());
	if (index < 0)
		return index;
	if (!table->nr_rows && !kp_plan.columns[index].problem)
		return kp_fail(ENODATA, "region '%s' has not ended yet",
			       region->name);
	if (table->nr_rows)
		*value = table->values[index];
	if (!index && value->status == KPCM_OTHER_SCOPE)
		return kp_fail(
			ENODATA,
			"the time of several threads is kept only if time_s is among the metrics selected");
	return kp_value_check(&kp_plan.columns[index], value);
}

int kpcm_region_value(struct kpcm_region *region, const char *metric,
		      struct kpcm_value *value)
{
	struct table table = {};
	int err;

	if (value)
		*value = (struct kpcm_value){ NAN, 0, KPCM_UNSUPPORTED };
	if (!region || !metric || !value)
		return kp_fail(EINVAL, "the region, metric or value is NULL");
	err = take(&table, region, false) ?:
					    pick(&table, region, metric, value);
	table_free(&table);
	return err;
}

int kpcm_region_read(struct kpcm_region *region, const char *metric,
		     double *value)
{
	struct kpcm_value whole;
	int err = kpcm_region_value(region, metric, value ? &whole : NULL);

	if (value)
		*value = whole.value;
	return err;
}

static int visit_region(struct kpcm_region *region, kpcm_region_visit *visit,
			void *data)
{
	struct table table = {};
	int result = take(&table, region, true);

	for (size_t i = 0; !result && i < table.nr_rows; i++)
		result = visit(&table.rows[i], data);
	table_free(&table);
	return result;
}

int kpcm_region_each(struct kpcm_region *region, kpcm_region_visit *visit,
		     void *data)
{
	int result = 0;

	if (!visit)
		return kp_fail(EINVAL, "the function to call is NULL");
	if (region)
		return visit_region(region, visit, data);
	for (size_t i = 0; !result; i++) {
		kp_regions_enter();
		region = kp_region_at(i);
		pthread_mutex_unlock(&kp_regions_lock);
		if (!region)
			break;
		result = visit_region(region, visit, data);
	}
	return result;
}
