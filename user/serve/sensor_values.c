// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>

#include "sensor.h"

EMBED(sensor_text, "user/serve/sensor.txt");

enum {
	PART,
	KEY,
	KIND,
	TAGS,
	FORMULAS,
};

/* The keys point into it. */
static struct line *table;

static bool fits(const struct kpcm_machine *machine, const char *tags,
		 bool pcie)
{
	char copy[128], *rest = copy;

	snprintf(copy, sizeof(copy), "%s", tags);
	for (const char *tag; (tag = strsep(&rest, " "));) {
		if (pcie && !strncmp(tag, "pcie+", strlen("pcie+")))
			tag += strlen("pcie+");
		if (kpcm_has_tag(machine, tag))
			return true;
	}
	return false;
}

static bool is_zero(const char *formula)
{
	return !strncmp(formula, "0 *", strlen("0 *"));
}

/* Keys with the same formula and reading share a column. */
static int add_column(struct sensor_values *values, enum reading reading,
		      const char *factor, const char *formula)
{
	char text[256];

	snprintf(text, sizeof(text), "%s%s", factor, formula);
	for (size_t i = 0; i < values->nr_columns; i++)
		if (values->readings[i] == reading &&
		    !strcmp(kpcm_column(values->monitor, i)->name, text))
			return (int)i;
	*APPEND(values->readings, values->nr_columns) = reading;
	return check(kpcm_add_formula(values->monitor, text, "", text));
}

static void add_formula(struct sensor_values *values, struct key *key,
			const char *formula)
{
	bool state = !strcmp(key->kind, "state");
	enum reading reading = READ_MEAN;
	int second = -1;

	if (has_word("count amount", key->kind))
		reading = READ_SUM;
	else if (!strcmp(key->kind, "ever"))
		reading = READ_EVER;
	else if (!strcmp(key->kind, "share"))
		second = add_column(values, READ_BUSY, "time * ", formula);
	else if (!strcmp(key->kind, "rest") || (state && is_zero(formula)))
		second = add_column(values, READ_EVER, "0 * ", formula);
	else if (state)
		second = add_column(values, READ_EVER, "pcm_cpu_ticks * ",
				    formula);
	key->seconds[key->nr_formulas] = second;
	key->columns[key->nr_formulas++] =
		add_column(values, reading, "", formula);
}

static void add_key(struct sensor_values *values, const struct line *line)
{
	const char *const *fields = line->fields;
	const char *other = strstr(fields[FORMULAS], " or ");
	char first[128];
	struct key *key;

	if (values->nr_keys &&
	    !strcmp(values->keys[values->nr_keys - 1].name, fields[KEY]))
		return;
	key = APPEND(values->keys, values->nr_keys);
	*key = (struct key){
		.part = fields[PART],
		.name = fields[KEY],
		.kind = fields[KIND],
		.whole = has_word("count ever level extra", fields[KIND]),
	};
	snprintf(first, sizeof(first), "%.*s",
		 other ? (int)(other - fields[FORMULAS]) :
			 (int)sizeof(first) - 1,
		 fields[FORMULAS]);
	add_formula(values, key, first);
	if (other)
		add_formula(values, key, other + strlen(" or "));
}

/* Only a start shows all that the machine lacks. */
static void choose_formulas(struct sensor_values *values)
{
	for (size_t i = 0; i < values->nr_columns; i++)
		if (kpcm_column(values->monitor, i)->traits & KPCM_TRAIT_LEVEL)
			values->readings[i] = READ_LATEST;
	for (size_t i = 0; i < values->nr_keys; i++) {
		struct key *key = &values->keys[i];

		if (key->nr_formulas > 1 &&
		    kpcm_column(values->monitor, *key->columns)->problem) {
			key->columns[0] = key->columns[1];
			key->seconds[0] = key->seconds[1];
		}
	}
}

/* Columns of time alone would start on a machine with no counters at all. */
static void require_counters(const struct sensor_values *values)
{
	const struct kpcm_column *column;

	for (size_t i = 0; (column = kpcm_column(values->monitor, i)); i++)
		if (!column->problem &&
		    has_word("pcm_instructions read_bytes pcm_joules",
			     column->name))
			return;
	die(EXIT_FAILURE, "cannot measure the cores: %s",
	    kpcm_column(values->monitor, *values->keys->columns)->problem);
}

void sensor_start(struct sensor_values *values, const struct choice *choice,
		  bool pcie)
{
	unsigned int rows =
		KPCM_PER(KPCM_SCOPE_CPU) | KPCM_PER(KPCM_SCOPE_BOX) |
		KPCM_PER(KPCM_SCOPE_SOCKET) | KPCM_PER(KPCM_SCOPE_SYSTEM);
	size_t count;

	values->machine = choice->machine;
	values->monitor = choice_monitor(choice, NS_PER_S, rows);
	table = table_read(sensor_text);
	for (const struct line *line = table; line; line = line->next)
		if (fits(choice->machine, line->fields[TAGS], pcie))
			add_key(values, line);
	values->interval = add_column(values, READ_SUM, "1e6 * ", "time");
	if (kpcm_start(values->monitor))
		die(EXIT_FAILURE, "%s", kpcm_error());
	require_counters(values);
	choose_formulas(values);

	ledger_init(&values->ledger, values->monitor);
	for (size_t i = 0; i < ARRAY_SIZE(values->history); i++)
		check(kpcm_snapshot_new(values->monitor, &values->history[i]));
	count = values->ledger.nr_rows * values->nr_columns;
	values->tallies = must(calloc(count, sizeof(*values->tallies)));
	values->wanted = must(calloc(values->ledger.nr_rows, sizeof(void *)));
	values->scratch =
		must(calloc(values->nr_columns, sizeof(*values->scratch)));
}

static struct kpcm_snapshot *ago(const struct sensor_values *values,
				 unsigned int seconds)
{
	return values->history[(values->nr_samples - seconds) %
			       ARRAY_SIZE(values->history)];
}

void sensor_take(void *data)
{
	struct sensor_values *values = data;

	values->nr_samples++;
	values->sampled_ns = clock_ns(CLOCK_MONOTONIC);
	kpcm_snapshot_take(values->monitor, ago(values, 0));
}

static const struct kpcm_value *gains_of(const struct sensor_values *values,
					 size_t row)
{
	return &values->ledger.gains[row * values->nr_columns];
}

static void book(struct sensor_values *values)
{
	struct ledger *ledger = &values->ledger;

	ledger_update(ledger);
	values->nr_booked = values->nr_samples;
	for (size_t row = 0; row < ledger->nr_rows; row++) {
		const struct kpcm_value *gains = gains_of(values, row);
		double span_us = gains[values->interval].value;

		for (struct tally *tally = values->wanted[row]; tally;
		     tally = tally->next) {
			double gain = gains[tally->column].value;

			if (values->readings[tally->column] != READ_MEAN ||
			    isnan(gain))
				continue;
			tally->sum += gain * span_us;
			tally->weight += span_us;
		}
	}
}

/*
 * Intel's server reads the counters for each request, and its dashboard takes
 * rates over two scrapes. Totals that stepped once a second could be off by
 * half there. So they run a second behind, on a line between two samples:
 * @ahead is the share of the latest gain that is still to be shown.
 */
static double since_start(const struct sensor_values *values,
			  struct tally *tally, enum reading reading,
			  double ahead)
{
	size_t index = tally - values->tallies;
	double gain = values->ledger.gains[index].value;
	double total;

	if (isnan(gain) || reading == READ_LATEST)
		return gain;
	if (reading == READ_MEAN)
		return tally->sum / tally->weight;
	total = values->ledger.sums[index] - ahead * gain;
	if (total > tally->sum)
		tally->sum = total;
	return tally->sum;
}

static void show_row(struct sensor_values *values, size_t row,
		     unsigned int seconds, double ahead_us)
{
	const struct kpcm_value *span = values->scratch;
	double ahead = ahead_us / gains_of(values, row)[values->interval].value;

	if (seconds)
		kpcm_between(values->monitor, ago(values, seconds),
			     ago(values, 0), row, values->scratch);
	for (struct tally *tally = values->wanted[row]; tally;
	     tally = tally->next) {
		enum reading reading = values->readings[tally->column];

		if (!seconds || reading == READ_EVER)
			tally->shown =
				since_start(values, tally, reading, ahead);
		else if (reading == READ_BUSY)
			tally->shown = 1e6 * span[tally->column].value /
				       span[values->interval].value;
		else
			tally->shown = span[tally->column].value;
	}
}

void sensor_show(struct sensor_values *values, unsigned int seconds)
{
	double age_us =
		1e-3 * (double)(clock_ns(CLOCK_MONOTONIC) - values->sampled_ns);

	if (values->nr_booked != values->nr_samples)
		book(values);
	for (size_t row = 0; row < values->ledger.nr_rows; row++)
		if (values->ledger.used[row])
			show_row(values, row, seconds, fmax(0, 1e6 - age_us));
}

const double *sensor_value(struct sensor_values *values, size_t row, int column)
{
	const struct kpcm_column *info = kpcm_column(values->monitor, column);
	struct tally *tally =
		&values->tallies[row * values->nr_columns + column];

	if (!info->problem && is_zero(info->name))
		return NULL;
	values->ledger.used[row] = true;
	if (!tally->wanted) {
		*tally = (struct tally){ .next = values->wanted[row],
					 .column = column,
					 .wanted = true };
		values->wanted[row] = tally;
	}
	return &tally->shown;
}
