// SPDX-License-Identifier: GPL-2.0
/* What Intel's server uncores have in common. */
#include "intel.h"

#define FREEZE_ALL BIT(63)
#define THAW_ALL BIT(61)

const struct box_style skx_style = {
	.enable = BIT(22),
	.clear = BIT(17),
	.inert = BIT(20),
	.reset_controls = BIT(0),
	.reset_counters = BIT(1),
	.freeze = BIT(8),
	.box_inert = BITS(17, 16),
};

const struct box_style spr_style = {
	.clear = BIT(17),
	.inert = BIT(20) | BIT(22),
	.reset_controls = BIT(8),
	.reset_counters = BIT(9),
	.freeze = BIT(0),
};

/* Offsets are in 128ths of a socket's buses; run gives QEMU the same ones. */
int socket_bus(int socket, int offset)
{
	if (host->sockets <= 2)
		return socket * 128 + offset;
	return socket * 64 + (offset >= 126 ? offset - 64 : offset / 2);
}

uint32_t socket_pci(int socket, uint32_t address)
{
	return socket_bus(socket, address >> 20) << 20 |
	       (address & BITS(19, 0));
}

void uncore_add_rows(int socket, const struct box_row *rows,
		     const struct box_style *style)
{
	struct unit *unit;
	uint32_t base;

	for (; rows->type; rows++) {
		for (int n = 0; n < rows->count; n++) {
			unit = unit_new(socket, rows->type->kind, n,
					rows->count);
			base = rows->bases[n];
			if (rows->type->space == SPACE_PCI) {
				base = socket_pci(socket, base);
				pci_add(base, rows->ids[n] ?: rows->ids[0],
					unit);
			}
			box_add(unit, rows->type, style, base);
		}
	}
}

/* The function that tells which socket a bus belongs to. */
void uncore_add_ubox(int socket, uint32_t address, uint16_t id)
{
	address = socket_pci(socket, address);
	pci_add(address, id, socket_units[socket]);
	pci_set(address + 0xc0, socket);
	pci_set(address + 0xd4, 076543210);
}

/* Before Sapphire Rapids one bit freezes, another thaws, and 0 does nothing. */
static void write_global(struct reg *reg, uint64_t value)
{
	if (reg->valid == 1)
		reg->value = value;
	else if (value & (FREEZE_ALL | THAW_ALL))
		reg->value = value & FREEZE_ALL;
	retune_all();
}

void uncore_add_global(int socket, uint32_t msr, const struct box_style *style)
{
	struct reg like = {
		.valid = style == &spr_style ? 1 : ALL_BITS,
		.control = true,
		.lenient = true,
		.write = write_global,
	};
	struct reg *reg = reg_new(socket_units[socket], like, "uncore_ctl");

	msr_map(reg, msr);
	box_obey(socket, reg);
}

static struct reg *free_running(struct unit *unit, int width,
				const char *source)
{
	struct reg like = { .width = width, .source = g_strdup(source) };

	return reg_new(unit, like, "free_%s", source);
}

void uncore_add_free(struct unit *unit, uint32_t msr, int width,
		     const char *source)
{
	msr_map(free_running(unit, width, source), msr);
}

void uncore_map_free(struct unit *unit, uint64_t address, int width,
		     const char *source)
{
	reg_map(free_running(unit, width, source), SPACE_MMIO, address, 8);
}

/* The function with a bit for each CHA. */
void uncore_add_chas(int socket, uint32_t address, uint16_t id)
{
	address = socket_pci(socket, address);
	pci_add(address, id, socket_units[socket]);
	pci_set(address + 0x9c, BITS(CHAS - 1, 0));
}

uint64_t uncore_controller(uint64_t mmio, int n)
{
	return mmio + n * 0x80000;
}

/* The memory controllers' window, and the function that says where it is. */
uint64_t uncore_add_mmio(int socket, uint16_t id, uint64_t first)
{
	uint32_t function = socket_pci(socket, UNCORE(0, 1));
	uint64_t mmio = first + ((uint64_t)socket << 23);

	pci_add(function, id, socket_units[socket]);
	pci_set(function + 0xd0, mmio >> 23);
	for (int n = 0; n < CONTROLLERS; n++)
		pci_set(function + 0xd8 + 4 * n, uncore_controller(0, n) >> 12);
	host->map_mmio(mmio, uncore_controller(0, CONTROLLERS));
	return mmio;
}

/* Each link is up, and leads to the same port of another socket. */
void uncore_link_upi(int socket, const struct box_row *links)
{
	uint32_t function;
	int peer;

	for (int n = 0; host->sockets > 1 && n < links->count; n++) {
		function = socket_pci(socket, links->bases[n]);
		peer = (socket + 1 + n % (host->sockets - 1)) % host->sockets;
		pci_set(function + 0x94, peer << 16 | n << 8);
		pci_set(function + 0x120, BIT(4));
	}
}
