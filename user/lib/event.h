/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The event resolver and the origins of its names. */
#ifndef KP_EVENT_H
#define KP_EVENT_H

#include "machine.h"

#define KP_EVENT_SIZE 256

struct kp_resolver {
	struct kpcm_machine *machine;
	unsigned int cores; /* the types to resolve for */
	bool built_in; /* the name is ours, so libpfm4 is not worth loading */
	unsigned int depth;
};

typedef int kp_visit_fn(const struct kpcm_event_name *name, void *data);

struct kp_origin {
	const char *name;
	/*
	 * Looks in the unit that code->unit names or, if that is empty, in all
	 * but the core's. Returns 1 if found, 0 if not, or an error.
	 */
	int (*find)(struct kp_resolver *resolver, const char *name,
		    struct kpcm_code *code);
	int (*each)(struct kpcm_machine *machine, kp_visit_fn *visit,
		    void *data);
};

extern const struct kp_origin kp_table_origin, kp_sysfs_origin, kp_pfm_origin,
	kp_json_origin;

int kp_resolve(struct kp_resolver *resolver, const char *text,
	       struct kpcm_event *event);

/* Applies "event=0x04,umask=0x03", up to any "/", to a code with a unit. */
int kp_apply_terms(struct kp_resolver *resolver, const char *terms,
		   struct kpcm_code *code);

/* Returns 1, or 0 if the code's unit has no such field, or an error. */
int kp_set_field(const struct kpcm_machine *machine, struct kpcm_code *code,
		 const char *field, uint64_t value);

void kp_entry_unit(const struct kp_entry *entry, char unit[KPCM_NAME_SIZE]);

/* The type whose unit it is; else -1. */
int kp_core_type(const struct kpcm_machine *machine, const char *unit);

#endif /* KP_EVENT_H */
