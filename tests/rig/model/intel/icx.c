// SPDX-License-Identifier: GPL-2.0
/* Ice Lake-SP. */
#include "intel.h"

#define MMIO 0xa0000000 /* LIKWID 5.2 reaches only the first 4 GiB */
#define STACKS 6
#define CHANNELS 2 /* in use; a controller has registers for a third */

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
};
static const struct box_type m2m = {
	"m2m",		 SPACE_PCI, 4, 0x438,
	0x468,		 0x440,	    8, EVENT_BITS | BITS(39, 32),
	.status = 0x4a8,
};
static const struct box_type upi = {
	"upi",		 SPACE_PCI, 4, 0x318,
	0x350,		 0x320,	    8, EVENT_BITS | BITS(55, 32),
	.status = 0x37c,
};
static const struct box_type m3upi = {
	"m3upi", SPACE_PCI, 4, 0xa0, 0xd8, 0xa8, 4, EVENT_BITS, .status = 0xf8,
};
static const struct box_type cha = {
	"cha",
	SPACE_MSR,
	4,
	0,
	1,
	8,
	1,
	EVENT_BITS | BITS(57, 32),
	.status = 7,
	.filter = 5,
	.filters = 1,
	.inert = BIT(19),
};
static const struct box_type iio = {
	"iio", SPACE_MSR, 4, 0, 8, 1, 1, EVENT_BITS | BITS(50, 32), .status = 7,
};
static const struct box_type irp = {
	"irp", SPACE_MSR, 2, 0, 3, 1, 1, EVENT_BITS, .status = 5,
};
static const struct box_type m2pcie = {
	"m2pcie", SPACE_MSR, 4, 0, 6, 1, 1, EVENT_BITS, .status = 5,
};

enum {
	UPI,
	M3UPI,
	IIO
}; /* the first rows */

static const struct box_row boxes[] = {
	{ &upi, 3, { UNCORE(2, 1), UNCORE(3, 1), UNCORE(4, 1) }, { 0x3441 } },
	{ &m3upi, 3, { UNCORE(5, 1), UNCORE(6, 1), UNCORE(7, 1) }, { 0x3446 } },
	{ &iio, STACKS, { 0xa50, 0xa70, 0xa90, 0xae0, 0xb00, 0xb20 } },
	{ &irp, STACKS, { 0xa4a, 0xa6a, 0xa8a, 0xada, 0xafa, 0xb1a } },
	{ &m2pcie, STACKS, { 0xa40, 0xa60, 0xa80, 0xad0, 0xaf0, 0xb10 } },
	{ &m2m,
	  CONTROLLERS,
	  { UNCORE(12, 0), UNCORE(13, 0), UNCORE(14, 0), UNCORE(15, 0) },
	  { 0x344a } },
	{ &cha, CHAS, { 0xe00, 0xe0e, 0xe1c, 0xe2a } },
	{ &skx_pcu, 1, { 0x710 } },
	{ &skx_ubox, 1, { 0x700 } },
	{},
};

static double channels_rate(struct reg *reg)
{
	double sum = 0;

	for (int i = 0; i < CHANNELS; i++)
		sum += unit_get(unit_find(reg->unit->socket, "imc%d",
					  reg->n * CHANNELS + i),
				reg->source);
	return sum;
}

static void add_controller(int socket, int n, uint64_t base)
{
	static const char *const totals[] = { "cas_read", "cas_write",
					      "pmem_read", "pmem_write" };
	struct reg total = { .n = n, .width = 48, .rate = channels_rate };
	struct unit *unit;

	for (int i = 0; i <= CHANNELS; i++) {
		unit = i == CHANNELS ?
			       unit_new(socket, "spare", n, CONTROLLERS) :
			       unit_new(socket, "imc", n * CHANNELS + i,
					CONTROLLERS * CHANNELS);
		box_add(unit, &imc, &skx_style, base + 0x22800 + 0x4000 * i);
	}
	unit = unit_new(socket, "mc", n, CONTROLLERS);
	for (guint i = 0; i < G_N_ELEMENTS(totals); i++) {
		total.source = totals[i];
		reg_map(reg_new(unit, total, "free_%s", totals[i]), SPACE_MMIO,
			base + 0x2290 + 8 * i, 8);
	}
	uncore_map_free(unit, base + 0x22b0, 48, "clock");
}

static void add_stack(int socket, int n)
{
	static const uint32_t inbound[STACKS] = { 0xaa0, 0xab0, 0xac0,
						  0xb30, 0xb40, 0xb50 };
	static const int buses[STACKS] = { 0x16, 0x30, 0x4a, 0x64, 0x70, 0x04 };
	uint32_t root = socket_pci(socket, PCI_ADDRESS(buses[n], 0, 0));
	struct unit *stack = unit_find(socket, "iio%d", n);
	char source[20];

	pci_add(root, 0x09a2, socket_units[socket]);
	pci_set(root + 0x3f4, (n + 1) % STACKS << 4 | socket);
	uncore_add_free(stack, boxes[IIO].bases[n] + 5, 48, "clock");
	for (int port = 0; port < 8; port++) {
		g_snprintf(source, sizeof(source), "in%d", port);
		uncore_add_free(stack, inbound[n] + port, 48, source);
	}
}

/* At load, Linux resets these boxes at Skylake's offset. */
static void add_old_controls(int socket, const struct box_row *row, int offset)
{
	struct reg ignored = { .valid = BITS(1, 0) };

	for (int n = 0; n < row->count; n++)
		reg_map(reg_new(unit_find(socket, "%s%d", row->type->kind, n),
				ignored, "old_box_ctl"),
			SPACE_PCI, socket_pci(socket, row->bases[n]) + offset,
			4);
}

void icx_core_pmu(void)
{
	static const struct intel_core core = {
		.version = 5,
		.general = 8,
		.fixed = 4,
		.metrics = 4,
		.lbrs = 32,
		.offcore_codes = { 0x01b7, 0x01bb },
		.offcore_bits = 0x3fffffbfff,
		.frontend_bits = 0x7fff17,
	};

	intel_cores_add(&core);
}

void icx_rest(void)
{
	static const struct msr_row msrs[] = {
		{ "uncore_status", 0x701, SOCKET, { .valid = ALL_BITS } },
		{ "uncore_config", 0x702, SOCKET, { .initial = CHAS } },
		{},
	};
	uint64_t mmio;

	intel_server_add(65536);
	intel_c1_add();
	rdt_add(24);
	msr_add_rows(msrs);
	for (int s = 0; s < host->sockets; s++) {
		uncore_add_ubox(s, UNCORE(0, 0), 0x3450);
		uncore_add_chas(s, UNCORE(30, 3), 0x345b);
		uncore_add_global(s, 0x700, &skx_style);
		uncore_add_rows(s, boxes, &skx_style);
		uncore_link_upi(s, &boxes[UPI]);
		add_old_controls(s, &boxes[UPI], 0x378);
		add_old_controls(s, &boxes[M3UPI], 0xf4);
		mmio = uncore_add_mmio(s, 0x3451, MMIO);
		for (int n = 0; n < CONTROLLERS; n++)
			add_controller(s, n, uncore_controller(mmio, n));
		for (int n = 0; n < STACKS; n++)
			add_stack(s, n);
	}
}
