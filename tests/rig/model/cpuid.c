// SPDX-License-Identifier: GPL-2.0
/* Changes to QEMU's CPUID. They are fixed at start, so need no lock. */
#include "model.h"

struct change {
	int cpu;
	uint32_t leaf;
	int subleaf, reg;
	uint32_t field, value;
};

static GArray *changes;

void cpuid_set(int cpu, uint32_t leaf, int subleaf, int reg, uint32_t field,
	       uint32_t value)
{
	struct change change = { cpu, leaf, subleaf, reg, field, value };

	if (!changes)
		changes = g_array_new(false, false, sizeof(change));
	g_array_append_val(changes, change);
}

void cpuid_flag(uint32_t leaf, int subleaf, int reg, int bit)
{
	cpuid_set(EVERY, leaf, subleaf, reg, BIT(bit), BIT(bit));
}

void cpuid_leaf(uint32_t leaf, int subleaf, const uint32_t r[4])
{
	for (int reg = EAX; reg <= EDX; reg++)
		cpuid_set(EVERY, leaf, subleaf, reg, ~0u, r[reg]);
}

/* Adds empty leaves, where QEMU would repeat its last one. */
void cpuid_extend(uint32_t first_leaf, uint32_t last_leaf)
{
	static const uint32_t empty[4];

	cpuid_set(EVERY, first_leaf & BIT(31), EVERY, EAX, ~0u, last_leaf);
	for (uint32_t leaf = first_leaf; leaf <= last_leaf; leaf++)
		cpuid_leaf(leaf, EVERY, empty);
}

void cpuid_apply(int cpu, uint32_t leaf, uint32_t subleaf, uint32_t r[4])
{
	const struct change *c;

	for (guint i = 0; changes && i < changes->len; i++) {
		c = &g_array_index(changes, struct change, i);
		if (c->leaf == leaf && (c->cpu == EVERY || c->cpu == cpu) &&
		    (c->subleaf == EVERY || c->subleaf == (int)subleaf))
			r[c->reg] = (r[c->reg] & ~c->field) | c->value;
	}
}
