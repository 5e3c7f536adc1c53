// SPDX-License-Identifier: GPL-2.0
/* One implementation for every box, steered by its type and style. */
#include "box.h"

#define MAX_COUNTERS 16
#define FIXED_ENABLE BIT(22)
#define FIXED_CLEAR BIT(19)

struct box {
	const struct box_type *type;
	const struct box_style *style;
	struct reg *box_control, *fixed_control, *fixed_counter, *filters[2];
	struct reg *controls[MAX_COUNTERS], *counters[MAX_COUNTERS];
};

/* While one of these is not zero, its socket's boxes stand still. */
static struct reg *global_freezes[MAX_SOCKETS];

void box_obey(int socket, struct reg *global_freeze)
{
	global_freezes[socket] = global_freeze;
}

static bool is_frozen(struct unit *unit)
{
	struct reg *global = global_freezes[unit->socket];
	struct box *box = unit->state;

	return (global && global->value) ||
	       (box->box_control &&
		box->box_control->value & box->style->freeze);
}

static double counter_rate(struct reg *counter)
{
	struct unit *unit = counter->unit;
	struct box *box = unit->state;
	uint64_t control = box->controls[counter->n]->value;
	uint64_t code = control & box->type->event_bits;
	uint64_t filters[2] = {}, filter = 0;

	if (!(control & (box->style->enable ?: code)) || is_frozen(unit))
		return 0;
	if (box->type->required & ~control) {
		note("%s: only part of the unit is selected", counter->name);
		return 0;
	}
	for (int i = 0; i < box->type->filters; i++)
		filters[i] = box->filters[i]->value;
	if (box->type->event_filter)
		filter = box->type->event_filter(code, filters);
	return unit_rate(unit, unit_event(unit, code, filter, counter->n),
			 RING_BOTH);
}

static double fixed_rate(struct reg *counter)
{
	struct box *box = counter->unit->state;

	if (!(box->fixed_control->value & FIXED_ENABLE) ||
	    is_frozen(counter->unit))
		return 0;
	return unit_get(counter->unit, "fixed_clock");
}

/* Reset bits act, and read back as zero. */
static void write_control(struct reg *control, uint64_t value)
{
	struct box *box = control->unit->state;

	if (value & box->style->clear)
		box->counters[control->n]->value = 0;
	control->value = value & ~box->style->clear;
}

static void write_fixed_control(struct reg *control, uint64_t value)
{
	struct box *box = control->unit->state;

	if (value & FIXED_CLEAR)
		box->fixed_counter->value = 0;
	control->value = value & ~FIXED_CLEAR;
}

static void write_box_control(struct reg *control, uint64_t value)
{
	struct box *box = control->unit->state;
	const struct box_style *style = box->style;

	for (int i = 0; i < box->type->counters; i++) {
		if (value & style->reset_controls)
			box->controls[i]->value = 0;
		if (value & style->reset_counters)
			box->counters[i]->value = 0;
	}
	control->value = value &
			 ~(style->reset_controls | style->reset_counters);
}

static void clear_status(struct reg *status, uint64_t value)
{
	status->value &= ~value;
}

static struct reg control_like(uint64_t valid, int n,
			       void (*write)(struct reg *, uint64_t))
{
	/* Nobody documents what reserved bits do here, so they do not fault. */
	return (struct reg){
		.n = n,
		.valid = valid,
		.control = true,
		.lenient = true,
		.write = write,
	};
}

static struct reg counter_like(const struct box_type *type, int n,
			       double (*rate)(struct reg *))
{
	int width = type->width ?: 48;

	return (struct reg){
		.n = n,
		.valid = BITS(width - 1, 0),
		.lenient = true,
		.width = width,
		.rate = rate,
		.saturates = type->saturates,
	};
}

static void add_counters(struct unit *unit, uint64_t base)
{
	struct box *box = unit->state;
	const struct box_type *type = box->type;
	const struct box_style *style = box->style;
	int stride = type->counter_stride ?: type->space == SPACE_MSR ? 1 : 8;
	uint64_t valid = type->event_bits | type->inert | type->required |
			 style->enable | style->clear | style->inert;

	for (int i = 0; i < type->counters; i++) {
		box->controls[i] =
			reg_new(unit, control_like(valid, i, write_control),
				"ctl%d", i);
		reg_map(box->controls[i], type->space,
			base + type->control + i * type->control_stride,
			type->control_stride);
		box->counters[i] = reg_new(
			unit, counter_like(type, i, counter_rate), "ctr%d", i);
		reg_map(box->counters[i], type->space,
			base + type->counter + i * stride, 8);
	}
}

static void add_fixed(struct unit *unit, uint64_t base)
{
	struct box *box = unit->state;
	uint64_t valid = FIXED_ENABLE | FIXED_CLEAR | BIT(20);

	box->fixed_control = reg_new(
		unit, control_like(valid, 0, write_fixed_control), "fixed_ctl");
	reg_map(box->fixed_control, box->type->space,
		base + box->type->fixed_control, 4);
	box->fixed_counter = reg_new(
		unit, counter_like(box->type, 0, fixed_rate), "fixed_ctr");
	reg_map(box->fixed_counter, box->type->space,
		base + box->type->fixed_counter, 8);
}

void box_add(struct unit *unit, const struct box_type *type,
	     const struct box_style *style, uint64_t base)
{
	uint64_t valid = style->reset_controls | style->reset_counters |
			 style->freeze | style->box_inert;
	struct reg status = { .valid = ALL_BITS, .write = clear_status };
	struct box *box = g_new0(struct box, 1);

	box->type = type;
	box->style = style;
	unit->state = box;
	if (type->box_control != NO_REGISTER) {
		box->box_control =
			reg_new(unit, control_like(valid, 0, write_box_control),
				"box_ctl");
		reg_map(box->box_control, type->space, base + type->box_control,
			4);
	}
	add_counters(unit, base);
	if (type->fixed_control)
		add_fixed(unit, base);
	if (type->status)
		reg_map(reg_new(unit, status, "status"), type->space,
			base + type->status, 4);
	for (int i = 0; i < type->filters; i++) {
		box->filters[i] = reg_new(unit, control_like(ALL_BITS, i, NULL),
					  "filter%d", i);
		reg_map(box->filters[i], type->space, base + type->filter + i,
			4);
	}
}

struct reg *box_counter(struct unit *unit, int n)
{
	return ((struct box *)unit->state)->counters[n];
}
