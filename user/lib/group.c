// SPDX-License-Identifier: LGPL-2.1-or-later
/* A group's life, and the checks of its events and formulas. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formula.h"
#include "group.h"

#define MISTAKE "its group has a mistake"

int kp_group_blame(const struct kpcm_group *group, unsigned int line, int err)
{
	if (line)
		kp_set_error("%s:%u: %s", group->info.path, line, kpcm_error());
	else if (!group->listed)
		kp_set_error("%s: %s", group->info.path, kpcm_error());
	return err;
}

int kp_group_warn(struct kpcm_group *group, unsigned int line)
{
	char *text, **slot = NULL;

	kp_group_blame(group, line, 0);
	text = strdup(kpcm_error());
	if (text)
		slot = KP_APPEND(group->warnings, group->nr_warnings);
	if (!slot) {
		free(text);
		return kp_no_memory();
	}
	*slot = text;
	return 0;
}

/* A counter's bare name stands for it too, options and all. */
const struct kp_group_event *kp_group_variable(const struct kpcm_group *group,
					       const char *name)
{
	const struct kp_group_event *bare = NULL;
	size_t length = strlen(name);

	for (size_t i = 0; !group->portable && i < group->nr_events; i++) {
		const struct kp_group_event *event = &group->events[i];

		if (strncasecmp(event->counter, name, length) != 0)
			continue;
		if (!event->counter[length])
			return event;
		if (!bare && event->counter[length] == ':')
			bare = event;
	}
	return bare;
}

static int check_event(struct kpcm_group *group, struct kp_group_event *event)
{
	int err;

	if (kp_group_variable(group, event->counter) != event)
		return kp_fail(EINVAL, "counter %.64s is used twice",
			       event->counter);
	err = kp_group_resolve(group, event);
	if (!err || err == -ENOMEM)
		return err;
	/* The rest of a group runs without it, as in LIKWID. */
	event->problem = strdup(err == -EOPNOTSUPP ? kpcm_error() : MISTAKE);
	if (!event->problem)
		return kp_no_memory();
	return err == -EOPNOTSUPP ? 0 : kp_group_warn(group, event->line);
}

struct formula_check {
	struct kpcm_group *group;
	struct kp_group_metric *metric;
};

static int check_name(struct kp_formula *formula, const char *name, void *data)
{
	const struct formula_check *check = data;
	struct kp_group_metric *metric = check->metric;
	const struct kp_group_event *event;
	int err = 0;

	event = kp_group_variable(check->group, name);
	if (event) {
		metric->problem = metric->problem ?: event->problem;
	} else if (!check->group->portable && !kp_group_constant(name) &&
		   strcmp(metric->problem ?: "", MISTAKE) != 0) {
		metric->problem = MISTAKE;
		kp_set_error("undefined variable '%.64s'", name);
		err = kp_group_warn(check->group, metric->line);
	}
	return err ?: kp_emit_constant(formula, 0);
}

static int check_metric(struct kpcm_group *group,
			struct kp_group_metric *metric)
{
	struct formula_check check = { group, metric };
	struct kp_formula formula = {};
	int err = kp_emit_text(&formula, metric->formula, check_name, &check);

	kp_formula_free(&formula);
	return err;
}

/* One box's clock stands for all. */
static bool lists_box(const struct kpcm_group *group,
		      const struct kp_unit *unit, unsigned int box)
{
	for (size_t i = 0; i < group->nr_events; i++)
		if (group->events[i].unit == unit &&
		    group->events[i].box == (int)box &&
		    !strcasestr(group->events[i].name, "CLOCKTICKS"))
			return true;
	return false;
}

/* A sum over some of the channels looks like the whole. */
static int check_boxes(struct kpcm_group *group, const struct kp_unit *unit)
{
	size_t count = 0, listed = 0;
	unsigned int omitted = 0;

	for (size_t i = unit->nr_pmus ?: unit->info.nr_boxes; i--;) {
		unsigned int box = unit->nr_pmus ? unit->pmus[i].box : i;

		if (kp_box_is_spare(group->machine, unit, box))
			continue;
		count++;
		if (lists_box(group, unit, box))
			listed++;
		else
			omitted = box;
	}
	if (!listed || listed == count)
		return 0;
	kp_set_error(
		"the group counts only %zu of the %zu boxes of %s here, and omits %s_%u",
		listed, count, unit->info.name, unit->info.name, omitted);
	return kp_group_warn(group, 0);
}

static int list_items(struct kpcm_group *group)
{
	struct kpcm_group_item *item;

	item = calloc(group->nr_events + group->nr_metrics + 1, sizeof(*item));
	if (!item)
		return kp_no_memory();
	group->items = item;
	group->info.events = item;
	group->info.nr_events = group->nr_events;
	group->info.metrics = item + group->nr_events;
	group->info.nr_metrics = group->nr_metrics;
	group->info.warnings = (const char *const *)group->warnings;
	group->info.nr_warnings = group->nr_warnings;
	for (size_t i = 0; i < group->nr_events; i++, item++) {
		item->name = group->events[i].name;
		item->counter = group->events[i].counter;
	}
	for (size_t i = 0; i < group->nr_metrics; i++, item++)
		item->name = group->metrics[i].name;
	return 0;
}

int kp_group_prepare(struct kpcm_group *group)
{
	const struct kpcm_machine *machine = group->machine;
	int err = 0;

	for (size_t i = 0; i < group->nr_events; i++) {
		err = check_event(group, &group->events[i]);
		if (err)
			return kp_group_blame(group, group->events[i].line,
					      err);
	}
	for (size_t i = 0; i < group->nr_metrics; i++) {
		err = check_metric(group, &group->metrics[i]);
		if (err)
			return kp_group_blame(group, group->metrics[i].line,
					      err);
	}
	for (size_t i = 0; !err && i < machine->nr_units; i++)
		if (group->nr_metrics)
			err = check_boxes(group, &machine->units[i]);
	if (!err && group->portable)
		err = kp_group_derive_events(group);
	return err ?: list_items(group) ?: kp_group_find_scopes(group);
}

int kp_group_new(struct kpcm_machine *machine, const char *name,
		 const char *path, char *text, size_t size,
		 struct kpcm_group **result)
{
	struct kpcm_group *group = calloc(1, sizeof(*group));
	int err;

	*result = NULL;
	if (!group) {
		free(text);
		return kp_no_memory();
	}
	group->machine = machine;
	group->text = text;
	group->listed = !path;
	group->info = (struct kpcm_group_info){ .name = strdup(name),
						.path = strdup(path ?: ""),
						.summary = "",
						.help = "" };
	if (!text || !group->info.name || !group->info.path)
		err = kp_no_memory();
	else if (group->listed)
		err = kp_group_parse_list(group);
	else
		err = kp_group_parse(group, size);
	if (err)
		kpcm_group_free(group);
	else
		*result = group;
	return err;
}

void kpcm_group_free(struct kpcm_group *group)
{
	if (!group)
		return;
	for (size_t i = 0; i < group->nr_events; i++) {
		free(group->events[i].formula);
		free(group->events[i].problem);
		free(group->events[i].strings);
	}
	for (size_t i = 0; i < group->nr_warnings; i++)
		free(group->warnings[i]);
	free(group->warnings);
	free(group->items);
	free(group->metrics);
	free(group->events);
	free(group->help);
	free(group->text);
	free((char *)group->info.path);
	free((char *)group->info.name);
	free(group);
}

const struct kpcm_group_info *kpcm_group_info(const struct kpcm_group *group)
{
	return &group->info;
}
