/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* LIKWID's group files. docs/groups.md has the format. */
#ifndef KP_GROUP_H
#define KP_GROUP_H

#include "event.h"

#define KP_MAX_GROUP_SIZE (1U << 20)

/* A line of EVENTSET. */
struct kp_group_event {
	const char *counter; /* with its options */
	const char *name;
	unsigned int line;
	/* Resolving sets the rest. */
	char *formula; /* "{EVENT}" unless it is derived */
	char *problem; /* instead of a formula */
	bool derived;
	const struct kp_unit *unit; /* NULL if derived, or not here */
	int box; /* or -1 */
	/* Only in a portable group. */
	char *strings; /* holds the counter and the name */
	ptrdiff_t rank; /* in kp_fixed_events */
};

/* A line of METRICS. */
struct kp_group_metric {
	const char *name;
	const char *formula;
	unsigned int line;
	const char *problem; /* one of its events', or a mistake */
};

struct kpcm_group {
	struct kpcm_group_info info;
	struct kpcm_machine *machine;
	char *text; /* of the file, cut up in place */
	char *help;
	struct kp_group_event *events;
	size_t nr_events;
	struct kp_group_metric *metrics;
	size_t nr_metrics;
	struct kpcm_group_item *items;
	char **warnings;
	size_t nr_warnings;
	bool portable; /* it has no EVENTSET, and uses built-in names */
	bool listed; /* it is a list of events, and so has no lines */
};

/* group.c */
/*
 * Parses @text, which has @size bytes and a zero after them, and takes it over.
 * Without @path it is a list of events.
 */
int kp_group_new(struct kpcm_machine *machine, const char *name,
		 const char *path, char *text, size_t size,
		 struct kpcm_group **result);
/* Resolves the events and checks the formulas. */
int kp_group_prepare(struct kpcm_group *group);
/* Puts the file and line before the thread's message. Returns @err. */
int kp_group_blame(const struct kpcm_group *group, unsigned int line, int err);
/* Does that, and keeps the message as a warning. */
int kp_group_warn(struct kpcm_group *group, unsigned int line);
/* The line that a variable stands for, or NULL. */
const struct kp_group_event *kp_group_variable(const struct kpcm_group *group,
					       const char *name);

/* group_parse.c */
int kp_group_parse(struct kpcm_group *group, size_t size);
int kp_group_parse_list(struct kpcm_group *group);

/* group_event.c */
int kp_group_resolve(struct kpcm_group *group, struct kp_group_event *event);

/* group_columns.c */
/* The formula of a variable that every group has, or NULL. */
const char *kp_group_constant(const char *name);
/* Makes a monitor that never starts, to show what the group would count. */
int kp_group_try(const struct kpcm_group *group, unsigned int flags,
		 struct kpcm_monitor **monitor);
int kp_group_find_scopes(struct kpcm_group *group);

/* group_builtin.c */
/* Events that have a counter of their own in LIKWID, in its order. */
extern const struct kp_fixed_event {
	const char *tag; /* NULL after the last */
	const char *counter;
	const char *name;
	const char *ours; /* the code's first name in the tables */
} kp_fixed_events[];

/* Gives its text, or NULL if this processor has none of that name. */
int kp_builtin_group(const struct kpcm_machine *machine, const char *name,
		     char **text);
/* Steps through the names, some of which repeat. @at starts as NULL. */
bool kp_builtin_next(const char **at, char name[KPCM_NAME_SIZE]);
/* Lists the events that a portable group counts here. */
int kp_group_derive_events(struct kpcm_group *group);

#endif /* KP_GROUP_H */
