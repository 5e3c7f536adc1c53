/* SPDX-License-Identifier: GPL-2.0 */
/* A box is a programmable unit outside the cores. */
#ifndef BOX_H
#define BOX_H

#include "model.h"

/* What the control bits mean in a generation of boxes; 0 where there is none. */
struct box_style {
	uint64_t enable, clear; /* in a counter's control */
	uint64_t inert; /* likewise, and of no effect on the count */
	uint64_t reset_controls, reset_counters, freeze; /* in the box's */
	uint64_t box_inert;
};

#define NO_REGISTER (-1)

/* Offsets are from the box's base. */
struct box_type {
	const char *kind;
	enum space space;
	int counters;
	int box_control, control, counter;
	int control_stride;
	uint64_t event_bits; /* of a control, beyond the style's */
	int fixed_control, fixed_counter; /* 0 for none */
	int status; /* 0 for none */
	int filter, filters;
	/* The part of the filter registers that an event depends on. */
	uint64_t (*event_filter)(uint64_t code, const uint64_t filters[2]);
	int counter_stride; /* unless 1 for MSRs, and 8 otherwise */
	uint64_t inert; /* more control bits of no effect */
	uint64_t required; /* control bits without which nothing is counted */
	int width; /* unless 48 */
	bool saturates;
	int id; /* in a discovery table */
};

void box_add(struct unit *unit, const struct box_type *type,
	     const struct box_style *style, uint64_t base);
struct reg *box_counter(struct unit *unit, int n);
void box_obey(int socket, struct reg *global_freeze);

#endif
