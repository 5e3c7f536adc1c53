// SPDX-License-Identifier: GPL-2.0
/* Sapphire Rapids, whose boxes are listed in a discovery table. */
#include "intel.h"

#define MMIO BIT(39)
#define STACKS 12
#define CHANNELS 2 /* in use; Intel PCM also writes to a third */
#define GLOBAL_CONTROL 0x2ff0

/* Intel PCM reads only a 32-bit BAR. No RAM is here. */
#define TABLE(socket) (0x90000000 + (socket)*0x100000)
#define TABLE_SLOTS 64
#define LISTED_SIZE 0x4000
#define TABLE_STRIDE 4 /* in words of eight bytes */

#define TWELVE(base)                                                 \
	{                                                            \
		(base), (base) + 0x10, (base) + 0x20, (base) + 0x30, \
			(base) + 0x40, (base) + 0x50, (base) + 0x60, \
			(base) + 0x70, (base) + 0x80, (base) + 0x90, \
			(base) + 0xa0, (base) + 0xb0                 \
	}

/* Kind, bus, counters; box control, control, counter; stride, event bits */
static const struct box_type imc = {
	"imc",
	SPACE_MMIO,
	4,
	0,
	0x40,
	0x08,
	4,
	EVENT_BITS,
	.fixed_control = 0x54,
	.fixed_counter = 0x38,
	.status = 0x5c,
	.id = 6,
};
static const struct box_type m2m = {
	"m2m",		 SPACE_PCI, 4, 0x438,
	0x468,		 0x440,	    8, EVENT_BITS | BITS(55, 32),
	.status = 0x4a8, .id = 7,
};
static const struct box_type upi = {
	"upi",		 SPACE_PCI, 4, 0x318,
	0x350,		 0x320,	    8, EVENT_BITS | BITS(55, 32),
	.status = 0x37c, .id = 8,
};
static const struct box_type m3upi = {
	"m3upi", SPACE_PCI, 4,		0xa0,		0xd8,
	0xa8,	 8,	    EVENT_BITS, .status = 0xf8, .id = 9,
};
static const struct box_type cha = {
	"cha",
	SPACE_MSR,
	4,
	0,
	2,
	8,
	1,
	EVENT_BITS | BITS(63, 32),
	.status = 1,
	.filter = 0xe,
	.filters = 1,
	.inert = BIT(16),
	.id = 0,
};
static const struct box_type iio = {
	"iio",	     SPACE_MSR, 4, 0, 2, 8, 1, EVENT_BITS | BITS(50, 32),
	.status = 1, .id = 1,
};
static const struct box_type irp = {
	"irp", SPACE_MSR, 2, 0, 2, 8, 1, EVENT_BITS, .status = 1, .id = 2,
};
static const struct box_type pcu = {
	"pcu",
	SPACE_MSR,
	4,
	0,
	2,
	8,
	1,
	EVENT_BITS,
	.status = 1,
	.filter = 0xe,
	.filters = 1,
	.id = 4,
};
static const struct box_type ubox = {
	"ubox",
	SPACE_MSR,
	2,
	0,
	2,
	8,
	1,
	EVENT_BITS,
	.fixed_control = 0xe,
	.fixed_counter = 0xf,
	.status = 1,
	.id = 5,
};
static const struct box_type mdf = {
	"mdf", SPACE_MSR, 4, 0, 2, 8, 1, EVENT_BITS, .status = 1, .id = 11,
};
static const struct box_type hbm = {
	"hbm",	    SPACE_MMIO,	    4,	      0, 0x40, 0x08, 4,
	EVENT_BITS, .status = 0x5c, .id = 14,
};
static const struct box_type cxlcm = {
	"cxlcm",    SPACE_MMIO,	    8,	      0, 0x50, 0x08, 8,
	EVENT_BITS, .status = 0x98, .id = 12,
};

static const struct box_row boxes[] = {
	{ &upi,
	  4,
	  { UNCORE(1, 1), UNCORE(2, 1), UNCORE(3, 1), UNCORE(4, 1) },
	  { 0x3241 } },
	{ &m3upi,
	  4,
	  { UNCORE(5, 1), UNCORE(6, 1), UNCORE(7, 1), UNCORE(8, 1) },
	  { 0x3246 } },
	{ &m2m,
	  CONTROLLERS,
	  { UNCORE(12, 0), UNCORE(13, 0), UNCORE(14, 0), UNCORE(15, 0) },
	  { 0x324a } },
	{ &cha, CHAS, TWELVE(0x2000) },
	{ &iio, STACKS, TWELVE(0x3000) },
	{ &irp, STACKS, TWELVE(0x3400) },
	{ &pcu, 1, { 0x2fc0 } },
	{ &ubox, 1, { 0x2fd0 } },
	{ &mdf, 1, { 0x3c00 } },
	{},
};

static void list_box(int socket, const struct box_type *type, int n,
		     uint64_t base)
{
	static int slots[MAX_SOCKETS];
	uint64_t entry = TABLE(socket) + ++slots[socket] * TABLE_STRIDE * 8;
	int origin = type->box_control;

	mmio_set(entry, type->counters | (type->control - origin) << 8 |
				48 << 16 |
				(uint64_t)(type->counter - origin) << 24 |
				(uint64_t)(type->status - origin) << 32 |
				(uint64_t)type->space << 62);
	mmio_set(entry + 8, base + origin);
	mmio_set(entry + 16, n << 16 | type->id);
}

static void add_table(int socket)
{
	uint32_t function = socket_pci(socket, UNCORE(10, 0));

	pci_add(function, 0x09a7, socket_units[socket]);
	pci_set(function + 0x10, TABLE(socket));
	/* A vendor-specific capability that says: the PMU table is at BAR 0. */
	pci_set(function + 0x100, 0x00010023);
	pci_set(function + 0x104, 0x01018086);
	pci_set(function + 0x108, 1);
	host->map_mmio(TABLE(socket), 0x80000);
	mmio_set(TABLE(socket), TABLE_SLOTS << 16 | TABLE_STRIDE << 8);
	mmio_set(TABLE(socket) + 8, GLOBAL_CONTROL);
	mmio_set(TABLE(socket) + 16, 2 << 8 | 2);
	for (const struct box_row *row = boxes; row->type; row++)
		for (int n = 0; n < row->count; n++)
			list_box(socket, row->type, n,
				 row->type->space == SPACE_PCI ?
					 socket_pci(socket, row->bases[n]) :
					 row->bases[n]);
}

static void add_controller(int socket, int n, uint64_t base)
{
	struct unit *unit;

	for (int i = 0; i < CHANNELS; i++) {
		unit = unit_new(socket, "imc", n * CHANNELS + i,
				CONTROLLERS * CHANNELS);
		box_add(unit, &imc, &spr_style, base + 0x22800 + 0x4000 * i);
		list_box(socket, &imc, n * CHANNELS + i,
			 base + 0x22800 + 0x4000 * i);
	}
	box_add(unit_new(socket, "spare", n, CONTROLLERS), &imc, &spr_style,
		base + 0x22800 + 0x4000 * CHANNELS);
	unit = unit_new(socket, "mc", n, CONTROLLERS);
	uncore_map_free(unit, base + 0x22b0, 48, "clock");
	uncore_map_free(unit, base + 0x2318, 48, "read_queue_cycles");
	uncore_map_free(unit, base + 0x2320, 48, "write_queue_cycles");
}

static void add_free_running(struct unit *stack, int n)
{
	char source[20];

	uncore_add_free(stack, 0x340e + 0x10 * n, 48, "clock");
	for (int i = 0; i < 16; i++) {
		g_snprintf(source, sizeof(source), "%s%d", i < 8 ? "in" : "out",
			   i % 8);
		uncore_add_free(stack, 0x3800 + 0x10 * n + i, 48, source);
	}
}

/* The next function of a link's device says 16 GT/s. */
static void add_link_speeds(int socket)
{
	uint32_t function;

	for (int n = 0; n < boxes[0].count; n++) {
		function = socket_pci(socket, boxes[0].bases[n]) +
			   PCI_ADDRESS(0, 0, 1);
		pci_add(function, 0x3242, unit_find(socket, "upi%d", n));
		pci_set(function + 0x2e0, 3);
	}
}

const struct intel_core golden_cove = {
	.version = 5,
	.general = 8,
	.fixed = 4,
	.metrics = 8,
	.offcore_codes = { 0x012a, 0x012b },
	.offcore_bits = 0x3fffffffff,
	.frontend_bits = 0x7fff1f,
};

void spr_core_pmu(void)
{
	intel_cores_add(&golden_cove);
}

void spr_max_core_pmu(void)
{
	intel_tsx_cores_add(&golden_cove);
}

void spr_rest(void)
{
	static const struct msr_row msrs[] = {
		/* This one counts whole joules. */
		{ "platform_energy",
		  0x64d,
		  SOCKET,
		  { .width = 32, .source = "platform_w", .initial = 1000 } },
		{ "cha_count", 0x2ffe, SOCKET, { .initial = CHAS } },
		{},
	};
	uint64_t mmio;

	intel_server_add(16384);
	intel_c1_add();
	rdt_add(24);
	msr_add_rows(msrs);
	for (int s = 0; s < host->sockets; s++) {
		uncore_add_ubox(s, UNCORE(0, 0), 0x3250);
		uncore_add_chas(s, UNCORE(30, 3), 0x325b);
		uncore_add_global(s, GLOBAL_CONTROL, &spr_style);
		uncore_add_rows(s, boxes, &spr_style);
		uncore_link_upi(s, &boxes[0]);
		add_link_speeds(s);
		add_table(s);
		mmio = uncore_add_mmio(s, 0x3251, MMIO);
		for (int n = 0; n < CONTROLLERS; n++)
			add_controller(s, n, uncore_controller(mmio, n));
		for (int n = 0; n < STACKS; n++)
			add_free_running(unit_find(s, "iio%d", n), n);
	}
}

/* Only the table says where these boxes are, so any free address serves. */
static void add_listed(int socket, const struct box_type *type, int count,
		       uint64_t base)
{
	host->map_mmio(base, count * LISTED_SIZE);
	for (int n = 0; n < count; n++, base += LISTED_SIZE) {
		box_add(unit_new(socket, type->kind, n, count), type,
			&spr_style, base);
		list_box(socket, type, n, base);
	}
}

void spr_max_rest(void)
{
	spr_rest();
	for (int s = 0; s < host->sockets; s++) {
		add_listed(s, &hbm, 4, TABLE(s) + 0x80000);
		add_listed(s, &cxlcm, 2, TABLE(s) + 0xc0000);
	}
}
