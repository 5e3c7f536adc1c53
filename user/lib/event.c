// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns the text of an event into codes. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"

static const struct kp_origin *const origins[] = {
	&kp_table_origin,
	&kp_sysfs_origin,
	&kp_pfm_origin,
	&kp_json_origin,
};

static size_t nr_origins(const struct kp_resolver *resolver)
{
	return resolver->built_in ? 2 : ARRAY_SIZE(origins);
}

int kpcm_event_each(struct kpcm_machine *machine,
		    int (*visit)(const struct kpcm_event_name *, void *),
		    void *data)
{
	int result = 0;

	machine->walks++;
	for (size_t i = 0; !result && i < ARRAY_SIZE(origins); i++)
		result = origins[i]->each(machine, visit, data);
	machine->walks--;
	return result;
}

static int offer(const struct kpcm_event_name *name, void *nearest)
{
	kp_nearest_offer(nearest, name->name);
	return 0;
}

/* @named: the user has named the unit. Otherwise it is only the core's. */
static int unknown_name(const struct kp_resolver *resolver, const char *name,
			const char *unit, bool named)
{
	struct kpcm_machine *machine = resolver->machine;
	struct kp_nearest nearest = { .wanted = name };
	const struct kp_entry *ours = NULL;
	char home[KPCM_NAME_SIZE];

	kp_for_candidates(entry, &machine->own, name)
		if (!ours && entry->kind == KP_EVENT &&
		    kp_same_name(entry->name, name))
			ours = entry;
	if (ours && !named && strncmp(ours->text, "cpu/", 4) != 0) {
		kp_entry_unit(ours, home);
		unit = home;
	}
	if (ours || resolver->built_in)
		return kp_unit_find(machine, unit) ?
			       kp_fail(EOPNOTSUPP,
				       "unit %s lacks this event here", unit) :
			       kp_unit_missing(machine, unit);
	/* A walk within each step of a walk would take minutes. */
	if (machine->walks)
		return kp_fail(ENOENT, "'%.96s' has no code in unit %s here",
			       name, unit);
	kpcm_event_each(machine, offer, &nearest);
	return kp_nearest_fail(&nearest, "event");
}

/* A name such as ref-cycles begins like a raw code, and leaves @config alone. */
static bool parse_raw(const char *text, uint64_t *config)
{
	uint64_t code;
	char *end;

	if (kp_fold(text[0]) != 'r' || !isxdigit((unsigned char)text[1]))
		return false;
	errno = 0;
	code = strtoull(text + 1, &end, 16);
	if (*end || errno)
		return false;
	*config = code;
	return true;
}

static void lower(char *text)
{
	for (; *text; text++)
		if (*text >= 'A' && *text <= 'Z')
			*text = kp_fold(*text);
}

static int apply_name(struct kp_resolver *resolver, const char *name,
		      struct kpcm_code *code)
{
	struct kpcm_code named = {};
	int found = parse_raw(name, &named.config);

	KP_COPY(named.unit, code->unit);
	for (size_t i = 0; !found && i < nr_origins(resolver); i++)
		found = origins[i]->find(resolver, name, &named);
	if (found <= 0)
		return found ?: unknown_name(resolver, name, code->unit, true);
	code->config |= named.config;
	code->config1 |= named.config1;
	return 0;
}

static int apply_term(struct kp_resolver *resolver, char *term,
		      struct kpcm_code *code)
{
	char *name = strsep(&term, "=");
	uint64_t value = 1;
	int found;

	lower(name);
	if (!*name)
		return kp_fail(EINVAL, "an event of %s has an empty term",
			       code->unit);
	if (term && !kp_parse_number(term, &value))
		return kp_fail(EINVAL, "field '%s' needs a number, not '%s'",
			       name, term);
	found = kp_set_field(resolver->machine, code, name, value);
	if (found)
		return found < 0 ? found : 0;
	if (!term)
		return apply_name(resolver, name, code);
	if (!kp_unit_find(resolver->machine, code->unit))
		return kp_unit_missing(resolver->machine, code->unit);
	return kp_fail(EINVAL, "unit %s has no field '%s'", code->unit, name);
}

int kp_apply_terms(struct kp_resolver *resolver, const char *terms,
		   struct kpcm_code *code)
{
	char text[KP_EVENT_SIZE], *rest = text;
	size_t length = strcspn(terms, "/");
	int err = 0;

	if (resolver->depth == 8 || length >= sizeof(text))
		return kp_fail(EINVAL, "'%.64s' is too long or names itself",
			       terms);
	*(char *)mempcpy(text, terms, length) = '\0';
	resolver->depth++;
	while (!err && rest)
		err = apply_term(resolver, strsep(&rest, ","), code);
	resolver->depth--;
	return err;
}

static bool unit_is_known(const struct kpcm_machine *machine, const char *name)
{
	if (kp_unit_find(machine, name) || kp_listed("cpu_core,cpu_atom", name))
		return true;
	kp_for_candidates(entry, &machine->own, "")
		if (entry->kind == KP_FORMAT && kp_listed(entry->name, name))
			return true;
	return false;
}

static struct kpcm_code *add_code(struct kpcm_event *event, const char *unit)
{
	struct kpcm_code *code = &event->codes[event->nr_codes++];

	*code = (struct kpcm_code){};
	KP_COPY(code->unit, unit);
	return code;
}

/* Each core type that has the event adds a code. */
static int resolve_core(struct kp_resolver *resolver, const char *terms,
			struct kpcm_event *event)
{
	int err = 0;

	for (int type = 0; type < KP_CORE_TYPES; type++) {
		const char *unit = resolver->machine->core_units[type];

		if (!(resolver->cores >> type & 1))
			continue;
		err = kp_apply_terms(resolver, terms, add_code(event, unit));
		if (err == -ENOENT || err == -EOPNOTSUPP) {
			event->nr_codes--;
			event->lacking = unit;
		} else if (err) {
			return err;
		}
	}
	return event->nr_codes ? 0 : err;
}

static int resolve_terms(struct kp_resolver *resolver, char *unit,
			 const char *terms, struct kpcm_event *event)
{
	const struct kpcm_machine *machine = resolver->machine;
	struct kpcm_code *code;
	unsigned int box = 0;
	bool one_box;

	lower(unit);
	if (!strcmp(unit, "cpu"))
		return resolve_core(resolver, terms, event);
	one_box = !unit_is_known(machine, unit) && kp_split_box(unit, &box);
	if (!unit_is_known(machine, unit))
		return kp_fail(ENOENT,
			       "unknown unit '%s'; see 'kpcm list units'",
			       unit);
	code = add_code(event, unit);
	code->flags = one_box ? KPCM_ONE_BOX : 0;
	code->box = box;
	return kp_apply_terms(resolver, terms, code);
}

/* Returns 1 if a unit has the name, and then has added its code. */
static int find_in(struct kp_resolver *resolver, const struct kp_origin *origin,
		   const char *unit, const char *name, struct kpcm_event *event)
{
	int found = origin->find(resolver, name, add_code(event, unit));

	if (found > 0)
		event->origin = origin->name;
	else
		event->nr_codes--;
	return found;
}

static int resolve_name(struct kp_resolver *resolver, const char *name,
			struct kpcm_event *event)
{
	const char *const *units = resolver->machine->core_units;
	unsigned int wanted = resolver->cores;
	int found;

	for (size_t i = 0; wanted && i < nr_origins(resolver); i++) {
		for (int type = 0; type < KP_CORE_TYPES; type++) {
			if (!(wanted >> type & 1))
				continue;
			found = find_in(resolver, origins[i], units[type], name,
					event);
			if (found < 0)
				return found;
			wanted &= ~((unsigned int)found << type);
		}
		if (event->nr_codes)
			continue;
		found = find_in(resolver, origins[i], "", name, event);
		if (found)
			return found < 0 ? found : 0;
	}
	if (!event->nr_codes)
		return unknown_name(resolver, name, units[wanted == 2], false);
	if (wanted)
		event->lacking = units[wanted == 2];
	return 0;
}

/* Naming one of a pair excludes the other, as in perf. */
static bool parse_modifiers(const char *text, unsigned int *flags)
{
	bool user = strchr(text, 'u'), kernel = strchr(text, 'k');
	bool host = strchr(text, 'H'), guest = strchr(text, 'G');

	if (text[strspn(text, "ukHG")])
		return false;
	if (user != kernel)
		*flags |= user ? KPCM_EXCLUDE_KERNEL : KPCM_EXCLUDE_USER;
	if (host != guest)
		*flags |= host ? KPCM_EXCLUDE_GUEST : KPCM_EXCLUDE_HOST;
	return true;
}

static int resolve_text(struct kp_resolver *resolver, char *text,
			struct kpcm_event *event, unsigned int *flags)
{
	char *terms = strchr(text, '/'), *end;
	uint64_t config;

	if (terms) {
		*terms++ = '\0';
		end = strchr(terms, '/');
		if (!end || !parse_modifiers(end + 1 + (end[1] == ':'), flags))
			return kp_fail(
				EINVAL,
				"bad event '%s/%s': write UNIT/TERM,.../ and then any of u, k, H and G",
				text, terms);
		return resolve_terms(resolver, text, terms, event);
	}
	end = strrchr(text, ':');
	if (end && parse_modifiers(end + 1, flags))
		*end = '\0';
	if (parse_raw(text, &config))
		return resolve_core(resolver, text, event);
	return resolve_name(resolver, text, event);
}

int kp_resolve(struct kp_resolver *resolver, const char *text,
	       struct kpcm_event *event)
{
	char copy[KP_EVENT_SIZE];
	unsigned int flags = 0;
	int err;

	*event = (struct kpcm_event){ .origin = "raw" };
	if (!*text)
		return kp_fail(EINVAL, "an event's name is empty");
	if (strlen(text) >= sizeof(copy))
		return kp_fail(
			E2BIG,
			"event '%.32s...' is past the limit of %zu characters",
			text, sizeof(copy) - 1);
	KP_COPY(copy, text);
	err = resolve_text(resolver, copy, event, &flags);
	for (size_t i = 0; !err && i < event->nr_codes; i++) {
		struct kpcm_code *code = &event->codes[i];

		if (flags && strncmp(code->unit, "cpu", 3) != 0 &&
		    strcmp(code->unit, "software") != 0)
			return kp_fail(
				EINVAL,
				"bad event '%s': only core events take u, k, H and G",
				text);
		code->flags |= flags;
	}
	return err;
}

int kpcm_event_resolve(struct kpcm_machine *machine, const char *name,
		       struct kpcm_event *event)
{
	struct kp_resolver resolver = { .machine = machine,
					.cores = machine->cores };

	return kp_resolve(&resolver, name, event);
}
