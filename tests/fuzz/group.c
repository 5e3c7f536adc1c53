// SPDX-License-Identifier: LGPL-2.1-or-later
/* Any bytes are an error or a group, which has a column for each of its items. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "lib/group.h"

static void check_columns(const struct kpcm_group *group)
{
	struct kpcm_monitor *monitor;

	assert(!kp_group_try(group, KPCM_GROUP_EVENTS, &monitor));
	assert(kpcm_nr_columns(monitor) ==
	       group->nr_events + group->nr_metrics);
	kpcm_add_group(monitor, group, KPCM_GROUP_MERGE);
	kpcm_monitor_free(monitor);
}

static void try_text(struct kpcm_machine *machine, const char *path,
		     const char *data, size_t size)
{
	char *text = calloc(size + 1, 1);
	struct kpcm_group *group;

	memcpy(text, data, size);
	if (!kp_group_new(machine, "G", path, text, size, &group) &&
	    !kp_group_prepare(group))
		check_columns(group);
	kpcm_group_free(group);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	static const char *const processors[] = { "skx", "spr", "adl", "zen3" };
	static struct kpcm_machine *machines[ARRAY_SIZE(processors)];
	size_t pick = size % ARRAY_SIZE(processors);

	if (!machines[pick])
		assert(!kpcm_open_offline(processors[pick], &machines[pick]));
	/* One line is a list of events. */
	try_text(machines[pick], memchr(data, '\n', size) ? "G.txt" : NULL,
		 data, size);
	return 0;
}
