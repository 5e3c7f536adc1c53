// SPDX-License-Identifier: GPL-2.0
/* Registers, whatever bus they are on, and how counters advance. */
#include <inttypes.h>
#include "model.h"

static double source_rate(struct reg *reg)
{
	struct event *event = event_named(reg->unit->kind, reg->source);

	if (!event)
		fatal("%s has no event %s", reg->unit->name, reg->source);
	if (reg->unit->is_cpu && !event->level)
		return cpu_count(reg, event, RING_BOTH);
	return unit_rate(reg->unit, event, RING_BOTH) * (reg->scale ?: 1);
}

struct reg *reg_new(struct unit *unit, struct reg like, const char *format, ...)
{
	g_autofree char *name = NULL;
	struct reg *reg = g_memdup2(&like, sizeof(like));
	va_list args;

	va_start(args, format);
	name = g_strdup_vprintf(format, args);
	va_end(args);
	reg->name = g_strdup_printf("%s/%s", unit->name, name);
	reg->unit = unit;
	reg->value = reg->initial;
	if (reg->source && !reg->rate)
		reg->rate = source_rate;
	g_ptr_array_add(unit->regs, reg);
	return reg;
}

static uint64_t retired(const struct reg *counter)
{
	int cpu = counter->unit->first_cpu;
	uint64_t sum = 0;

	if (counter->retiring & RING_KERNEL)
		sum += host->instructions(cpu, false);
	if (counter->retiring & RING_USER)
		sum += host->instructions(cpu, true);
	return sum;
}

static uint64_t largest(const struct reg *counter)
{
	return BITS(counter->width - 1, 0);
}

static void settle(struct reg *reg)
{
	uint64_t counts, total;
	bool wraps;

	if (!reg->width)
		return;
	reg->fraction += reg->per_ns * (now_ns - reg->since_ns);
	reg->since_ns = now_ns;
	counts = reg->fraction;
	reg->fraction -= counts;
	if (reg->retiring) {
		total = retired(reg);
		counts += total - reg->retired;
		reg->retired = total;
	}
	if (reg->saturates && reg->value + counts > largest(reg)) {
		reg->value = BITS(reg->width, 0);
		return;
	}
	wraps = counts > largest(reg) - reg->value;
	reg->value = (reg->value + counts) & largest(reg);
	if (wraps && reg->wrapped)
		reg->wrapped(reg);
}

/* The rate of a counter that counts an event of its CPU. */
double cpu_count(struct reg *counter, struct event *event, enum ring rings)
{
	struct unit *cpu = counter->unit;

	if (!event || (cpu->real && cpu->halted))
		return 0;
	if (cpu->real && host->icount &&
	    event_behind(event) == event_named(cpu->kind, "instructions")) {
		counter->retiring = rings;
		counter->retired = retired(counter);
		return 0;
	}
	return unit_rate(cpu, event, rings);
}

/* For real instructions, the earliest possible: each takes a nanosecond. */
static int64_t wrap_time(const struct reg *counter)
{
	double left = largest(counter) - counter->value + 1 - counter->fraction;
	double per_ns = counter->retiring ? 1 : counter->per_ns;

	if (left >= per_ns * 1e18)
		return RIG_NEVER;
	return counter->since_ns + (int64_t)(left / per_ns) + 1;
}

static void arm_timer(struct unit *cpu)
{
	int64_t first = RIG_NEVER;
	struct reg *reg;

	for (guint i = 0; i < cpu->regs->len; i++) {
		reg = cpu->regs->pdata[i];
		if (reg->interrupts && reg->interrupts(reg))
			first = MIN(first, wrap_time(reg));
	}
	/* A timer that comes too early is harmless, and cheaper than a move. */
	if (first < cpu->timer_ns || cpu->timer_ns <= now_ns) {
		cpu->timer_ns = first;
		host->arm_timer(cpu->first_cpu, first);
	}
}

void unit_settle(struct unit *unit)
{
	for (guint i = 0; i < unit->regs->len; i++)
		settle(unit->regs->pdata[i]);
}

void unit_retune(struct unit *unit)
{
	struct reg *reg;

	unit_settle(unit);
	for (guint i = 0; i < unit->regs->len; i++) {
		reg = unit->regs->pdata[i];
		if (!reg->width)
			continue;
		reg->retiring = 0;
		reg->per_ns = reg->frozen ? 0 : reg->rate(reg) * 1e-9;
	}
	if (unit->is_cpu)
		arm_timer(unit);
}

void retune_all(void)
{
	for (guint i = 0; i < units->len; i++)
		unit_retune(units->pdata[i]);
}

void unit_reset(struct unit *unit)
{
	struct reg *reg;

	unit_settle(unit);
	for (guint i = 0; i < unit->regs->len; i++) {
		reg = unit->regs->pdata[i];
		reg->value = reg->initial;
	}
}

uint64_t reg_read(struct reg *reg)
{
	settle(reg);
	return reg->read ? reg->read(reg) : reg->value;
}

/* A write with no check, and with all its effects. */
void reg_load(struct reg *reg, uint64_t value)
{
	unit_settle(reg->unit);
	if (reg->width)
		value &= largest(reg);
	if (reg->write)
		reg->write(reg, value);
	else
		reg->value = value;
	unit_retune(reg->unit);
}

/* Returns false for a write that faults. */
bool reg_write(struct reg *reg, uint64_t value)
{
	if (!reg->valid) {
		violation("write to read-only %s", reg->name);
		return reg->lenient;
	}
	if (value & ~reg->valid) {
		violation("write of reserved bits %#" PRIx64 " to %s",
			  value & ~reg->valid, reg->name);
		if (!reg->lenient)
			return false;
	}
	reg_load(reg, value & reg->valid);
	return true;
}
