// SPDX-License-Identifier: LGPL-2.1-or-later
/* Event names from the built-in tables and from vendors' files. */
#include <stdio.h>
#include <string.h>

#include "event.h"

void kp_entry_unit(const struct kp_entry *entry, char unit[KPCM_NAME_SIZE])
{
	size_t length = strcspn(entry->text, "/") % KPCM_NAME_SIZE;

	*(char *)mempcpy(unit, entry->text, length) = '\0';
}

static int find(struct kp_resolver *resolver, const struct kp_table *table,
		const char *name, struct kpcm_code *code)
{
	int type = kp_core_type(resolver->machine, code->unit);
	unsigned int cores = type < 0 ? KP_ALL_CORES : 1U << type;
	const char *wanted = type < 0 ? code->unit : "cpu";

	kp_for_candidates(entry, table, name) {
		char unit[KPCM_NAME_SIZE];

		if (!(entry->cores & cores) || entry->kind != KP_EVENT ||
		    !kp_same_name(entry->name, name))
			continue;
		kp_entry_unit(entry, unit);
		if (*wanted ? strcmp(unit, wanted) != 0 : !strcmp(unit, "cpu"))
			continue;
		if (!*wanted)
			KP_COPY(code->unit, unit);
		return kp_apply_terms(resolver, strchr(entry->text, '/') + 1, code) ?:
			       1;
	}
	return 0;
}

static int each(const struct kpcm_machine *machine,
		const struct kp_table *table, const char *origin,
		kp_visit_fn *visit, void *data)
{
	int result = 0;

	for (size_t i = 0; !result && i < table->count; i++) {
		const struct kp_entry *entry = &table->entries[i];
		char unit[KPCM_NAME_SIZE];
		struct kpcm_event_name name = { entry->name, unit, origin,
						entry->description };

		if (entry->kind != KP_EVENT || !entry->cores)
			continue;
		kp_entry_unit(entry, unit);
		if (!strcmp(unit, "cpu") && entry->cores != machine->cores)
			name.unit = machine->core_units[entry->cores == 2];
		result = visit(&name, data);
	}
	return result;
}

static int find_own(struct kp_resolver *resolver, const char *name,
		    struct kpcm_code *code)
{
	return find(resolver, &resolver->machine->own, name, code);
}

static int each_own(struct kpcm_machine *machine, kp_visit_fn *visit,
		    void *data)
{
	return each(machine, &machine->own, "table", visit, data);
}

static int find_vendor(struct kp_resolver *resolver, const char *name,
		       struct kpcm_code *code)
{
	return find(resolver, &resolver->machine->vendor, name, code);
}

static int each_vendor(struct kpcm_machine *machine, kp_visit_fn *visit,
		       void *data)
{
	return each(machine, &machine->vendor, "json", visit, data);
}

const struct kp_origin kp_table_origin = { "table", find_own, each_own };
const struct kp_origin kp_json_origin = { "json", find_vendor, each_vendor };
