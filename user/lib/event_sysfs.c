// SPDX-License-Identifier: LGPL-2.1-or-later
/* Event names that the kernel lists beside each PMU. */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "event.h"

struct search {
	struct kp_resolver *resolver;
	struct kpcm_code *code;
};

/* Files such as NAME.scale are no events. */
static int is_event(const struct dirent *file)
{
	return !strchr(file->d_name, '.');
}

static void list_files(struct kp_unit *unit)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), KP_PMU_FOLDER "/%s/events",
		 unit->pmus[0].name);
	unit->nr_files = scandir(path, &unit->files, is_event, NULL);
	unit->listed = true;
}

/* The description is the event's terms. With @only, others are passed over. */
static int each_in_unit(struct kp_unit *unit, const char *only,
			kp_visit_fn *visit, void *data)
{
	char terms[KP_EVENT_SIZE];
	int result = 0;

	if (unit->nr_pmus && !unit->listed)
		list_files(unit);
	for (int i = 0; !result && i < unit->nr_files; i++) {
		struct kpcm_event_name name = { unit->files[i]->d_name,
						unit->info.name, "sysfs",
						terms };

		if ((!only || kp_same_name(only, name.name)) &&
		    !kp_read_text(terms, sizeof(terms),
				  KP_PMU_FOLDER "/%s/events/%s",
				  unit->pmus[0].name, name.name))
			result = visit(&name, data);
	}
	return result;
}

static int take(const struct kpcm_event_name *name, void *data)
{
	struct search *search = data;

	KP_COPY(search->code->unit, name->unit);
	return kp_apply_terms(search->resolver, name->description, search->code) ?:
		       1;
}

static int find(struct kp_resolver *resolver, const char *name,
		struct kpcm_code *code)
{
	const struct kpcm_machine *machine = resolver->machine;
	struct search search = { resolver, code };
	int found = 0;

	for (size_t i = 0; !found && i < machine->nr_units; i++) {
		struct kp_unit *unit = &machine->units[i];

		if (*code->unit ? !strcmp(code->unit, unit->info.name) :
				  !unit->core)
			found = each_in_unit(unit, name, take, &search);
	}
	return found;
}

static int each(struct kpcm_machine *machine, kp_visit_fn *visit, void *data)
{
	int result = 0;

	for (size_t i = 0; !result && i < machine->nr_units; i++)
		result = each_in_unit(&machine->units[i], NULL, visit, data);
	return result;
}

const struct kp_origin kp_sysfs_origin = { "sysfs", find, each };
