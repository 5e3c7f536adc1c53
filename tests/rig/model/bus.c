// SPDX-License-Identifier: GPL-2.0
/*
 * PCI configuration space and memory-mapped registers. Both are sparse sets of
 * dwords: part of a register, a constant, or zero.
 */
#include <inttypes.h>
#include "model.h"

#define INTEL 0x8086
#define FILLER_ID 0x0998
#define FUNCTION_BITS BITS(14, 12)
#define OFFSET_BITS BITS(11, 0)
#define HEADER_END 0x80 /* with the PCI Express capability */

struct dword {
	struct reg *reg;
	int shift; /* 32 for the upper half of a register */
	bool half;
	uint32_t constant;
};

/* PCI addresses are below all of the model's memory addresses. */
static GHashTable *dwords, *functions;

static void *find(GHashTable *table, uint64_t address)
{
	return table ? g_hash_table_lookup(table, (void *)address) : NULL;
}

static void insert(GHashTable **table, uint64_t address, void *value)
{
	if (!*table)
		*table = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(*table, (void *)address, value);
}

static void add_dword(uint64_t address, struct dword dword)
{
	struct dword *old = find(dwords, address);

	if (old && old->reg)
		fatal("%#" PRIx64 " is taken by %s", address, old->reg->name);
	insert(&dwords, address, g_memdup2(&dword, sizeof(dword)));
}

void pci_set(uint32_t address, uint32_t dword)
{
	add_dword(address, (struct dword){ .constant = dword });
}

void mmio_set(uint64_t address, uint64_t qword)
{
	add_dword(address, (struct dword){ .constant = qword });
	add_dword(address + 4, (struct dword){ .constant = qword >> 32 });
}

/* The function comes and goes with the unit. */
void pci_add(uint32_t address, uint16_t id, struct unit *unit)
{
	uint32_t first = address & ~FUNCTION_BITS;

	/* A scan skips a device that has no function 0. */
	if (first != address && !find(functions, first))
		pci_add(first, FILLER_ID, socket_units[unit->socket]);
	insert(&functions, address, unit);
	pci_set(address, id << 16 | INTEL);
	pci_set(address + 0x04, BIT(20)); /* has capabilities */
	pci_set(address + 0x08, 0x11010000); /* class: performance counters */
	pci_set(address + 0x0c, BIT(23)); /* has several functions */
	/* Without a PCI Express capability, Linux shows only 256 bytes. */
	pci_set(address + 0x34, 0x40);
	pci_set(address + 0x40, 0x00920010);
}

void reg_map(struct reg *reg, enum space space, uint64_t address, int size)
{
	if (space == SPACE_MSR) {
		msr_map(reg, address);
		return;
	}
	reg->lenient = true;
	for (int i = 0; i < size; i += 4)
		add_dword(address + i, (struct dword){ reg, i * 8, size == 8 });
}

static uint32_t read_dword(uint64_t address)
{
	struct dword *dword = find(dwords, address);

	if (!dword)
		return 0;
	if (!dword->reg)
		return dword->constant;
	if (dword->reg->absent)
		return ~0u;
	dword->reg->reads += !dword->shift;
	return reg_read(dword->reg) >> dword->shift;
}

static uint64_t bus_read(uint64_t address, int size)
{
	uint64_t value = read_dword(address & ~3ull);

	if (size == 8)
		return value | (uint64_t)read_dword(address + 4) << 32;
	return value >> address % 4 * 8 & BITS(size * 8 - 1, 0);
}

static void bus_write(uint64_t address, int size, uint64_t value)
{
	struct dword *dword = find(dwords, address);
	uint64_t kept = 0;

	if (!dword || !dword->reg || size < 4) {
		violation("write of %#" PRIx64 " to %#" PRIx64
			  ", where no register is",
			  value, address);
		return;
	}
	if (dword->reg->absent)
		return;
	dword->reg->writes++;
	if (size == 4 && dword->half)
		kept = reg_read(dword->reg) & (BITS(63, 32) >> dword->shift);
	if (size == 8 && !dword->half) {
		bus_write(address + 4, 4, value >> 32);
		value = (uint32_t)value;
	}
	reg_write(dword->reg, kept | value << dword->shift);
}

static void bus_access(uint64_t address, int size, uint64_t *v, bool write)
{
	now_ns = host->now_ns();
	if (write)
		bus_write(address, size, *v);
	else
		*v = bus_read(address, size);
}

enum rig_access pci_access(int cpu, uint32_t address, int size, uint64_t *v,
			   bool write)
{
	struct unit *unit = find(functions, address & ~OFFSET_BITS);

	/* A dword can also be set in a function of QEMU's. */
	if (unit ? unit->absent : write || !find(dwords, address & ~3u))
		return RIG_PASS;
	meters[cpu][METER_PCI]++;
	/* Linux's PCI core writes to the header, which is fixed here. */
	if (!write || (address & OFFSET_BITS) >= HEADER_END)
		bus_access(address, size, v, write);
	return RIG_DONE;
}

void mmio_access(int cpu, uint64_t address, int size, uint64_t *v, bool write)
{
	meters[cpu][METER_MMIO]++;
	bus_access(address, size, v, write);
}
