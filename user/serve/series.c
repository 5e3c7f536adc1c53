// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "series.h"
#include "table.h"

EMBED(series_text, "user/serve/series.txt");
EMBED(units_text, "user/serve/units.txt");

enum {
	METRICS,
	NAME,
	FORMULA,
	HELP,
	BOUNDS,
};

/* The families point into it. */
static struct line *table;

/* The length of the name without the suffix, or all of it if it has none. */
static int stem(const char *name, const char *suffix)
{
	size_t length = strlen(name), tail = strlen(suffix);

	if (length > tail && !strcmp(name + length - tail, suffix))
		length -= tail;
	return (int)length;
}

static void add_family(struct families *families, const char *name,
		       const char *formula, struct family family)
{
	if (!families->monitor)
		return;
	for (size_t i = 0; i < families->count; i++)
		if (!strcmp(kpcm_column(families->monitor, i)->name, name))
			return;
	check(kpcm_add_formula(families->monitor, name, "", formula));
	family.counter = name[stem(name, "_total")];
	family.whole = family.counter && !strstr(name, "seconds") &&
		       !strstr(name, "joules");
	*APPEND(families->list, families->count) = family;
}

static const char *describe(const struct kpcm_machine *machine,
			    const char *name)
{
	const struct kpcm_metric *metric;

	for (size_t i = 0; (metric = kpcm_metric(machine, i)); i++)
		if (!strcmp(metric->name, name))
			return metric->description;
	return name;
}

static void add_gauge(struct families *plain, const char *metric,
		      const char *help)
{
	struct line *units = table_read(units_text), *unit = units;
	char name[128], formula[128];

	while (unit && !metric[stem(metric, unit->fields[0])])
		unit = unit->next;
	snprintf(name, sizeof(name), "%.*s%s",
		 stem(metric, unit ? unit->fields[0] : ""), metric,
		 unit ? unit->fields[1] : "");
	snprintf(formula, sizeof(formula), "%s * %s",
		 unit ? unit->fields[2] : "1", metric);
	add_family(plain, name, formula, (struct family){ .help = help });
	free(units);
}

/* Returns whether the table has the metric. */
static bool add_listed(struct families *plain, struct families *bursts,
		       const char *metric)
{
	bool listed = false;

	for (const struct line *line = table->next; line; line = line->next) {
		const char *const *fields = line->fields;
		const char *bounds = *fields[BOUNDS] ? fields[BOUNDS] : NULL;

		if (!has_word(fields[METRICS], metric))
			continue;
		add_family(bounds ? bursts : plain, fields[NAME],
			   fields[FORMULA],
			   (struct family){ .help = fields[HELP],
					    .bounds = bounds });
		listed = true;
	}
	return listed;
}

void series_add(const struct choice *choice, struct families *plain,
		struct families *bursts)
{
	struct kpcm_monitor *chosen = choice_monitor(choice, NS_PER_S, 0);
	const struct kpcm_column *column;

	table = table ?: table_read(series_text);
	choice_add_metrics(choice, chosen, table->fields[1]);
	for (size_t i = 0; (column = kpcm_column(chosen, i)); i++)
		if (!add_listed(plain, bursts, column->name))
			add_gauge(plain, column->name,
				  describe(choice->machine, column->name));
	kpcm_monitor_free(chosen);
	choice_add_others(choice, plain->monitor);
}
