// SPDX-License-Identifier: GPL-2.0
/* Skylake-SP and Cascade Lake. */
#include "intel.h"

#define STACKS 6
#define UBOX(function) PCI_ADDRESS(0, 8, function)
#define PCU(function) PCI_ADDRESS(0x17, 30, function)
#define MEMORY(device, function) PCI_ADDRESS(0x3a, device, function)
#define LINK(device, function) PCI_ADDRESS(0x5d, device, function)

#define LLC_LOOKUP 0x34
#define TOR_INSERTS 0x35
#define TOR_OCCUPANCY 0x36
#define ANY_REQUEST 0x3b

/* A filter that lets nothing through is no event's. */
static uint64_t cha_filter(uint64_t code, const uint64_t filters[2])
{
	switch (code & 0xff) {
	case LLC_LOOKUP:
		return filters[0] & BITS(26, 17) ? 0 : ALL_BITS;
	case TOR_INSERTS:
	case TOR_OCCUPANCY:
		return filters[1] == ANY_REQUEST ? 0 : filters[1] ?: ALL_BITS;
	default:
		return 0;
	}
}

/* Kind, bus, counters; box control, control, counter; stride, event bits */
static const struct box_type imc = {
	"imc",
	SPACE_PCI,
	4,
	0xf4,
	0xd8,
	0xa0,
	4,
	EVENT_BITS,
	.fixed_control = 0xf0,
	.fixed_counter = 0xd0,
	.status = 0xf8,
};
static const struct box_type m2m = {
	"m2m", SPACE_PCI, 4,	      0x258,	       0x228,
	0x200, 8,	  EVENT_BITS, .status = 0x260,
};
static const struct box_type upi = {
	"upi",		 SPACE_PCI, 4, 0x378,
	0x350,		 0x318,	    8, EVENT_BITS | BITS(55, 32),
	.status = 0x37c,
};
static const struct box_type m3upi = {
	"m3upi", SPACE_PCI, 3, 0xf4, 0xd8, 0xa0, 4, EVENT_BITS, .status = 0xf8,
};
static const struct box_type cha = {
	"cha",
	SPACE_MSR,
	4,
	0,
	1,
	8,
	1,
	EVENT_BITS,
	.filter = 5,
	.filters = 2,
	.event_filter = cha_filter,
	.inert = BIT(19),
	.status = 7,
};
static const struct box_type iio = {
	"iio", SPACE_MSR, 4, 0, 8, 1, 1, EVENT_BITS | BITS(46, 32), .status = 7,
};
static const struct box_type irp = {
	"irp", SPACE_MSR, 2, 0, 3, 1, 1, EVENT_BITS, .status = 7,
};
const struct box_type skx_pcu = {
	"pcu",	     SPACE_MSR,	   4,		0, 1, 7, 1, EVENT_BITS,
	.filter = 5, .filters = 1, .status = 6,
};
const struct box_type skx_ubox = {
	"ubox",
	SPACE_MSR,
	2,
	NO_REGISTER,
	5,
	9,
	1,
	EVENT_BITS,
	.fixed_control = 3,
	.fixed_counter = 4,
	.status = 8,
};

static const struct box_row boxes[] = {
	{ &upi, 3, { LINK(14, 0), LINK(15, 0), LINK(16, 0) }, { 0x2058 } },
	{ &m3upi,
	  3,
	  { LINK(18, 1), LINK(18, 2), LINK(18, 5) },
	  { 0x204d, 0x204e, 0x204d } },
	{ &imc,
	  6,
	  { MEMORY(10, 2), MEMORY(10, 6), MEMORY(11, 2), MEMORY(12, 2),
	    MEMORY(12, 6), MEMORY(13, 2) },
	  { 0x2042, 0x2046, 0x204a, 0x2042, 0x2046, 0x204a } },
	{ &m2m, 2, { MEMORY(8, 0), MEMORY(9, 0) }, { 0x2066 } },
	{ &cha, CHAS, { 0xe00, 0xe10, 0xe20, 0xe30 } },
	{ &iio, STACKS, { 0xa40, 0xa60, 0xa80, 0xaa0, 0xac0, 0xae0 } },
	{ &irp, STACKS, { 0xa58, 0xa78, 0xa98, 0xab8, 0xad8, 0xaf8 } },
	{ &skx_pcu, 1, { 0x710 } },
	{ &skx_ubox, 1, { 0x700 } },
	{},
};

static void add_free_running(struct unit *stack, int n)
{
	static const char *const ports[] = {
		"in0",	    "in1",	 "in2",	     "in3",
		"out0",	    "out1",	 "out2",     "out3",
		"util_in0", "util_out0", "util_in1", "util_out1",
		"util_in2", "util_out2", "util_in3", "util_out3",
	};

	uncore_add_free(stack, 0xa45 + 0x20 * n, 36, "clock");
	for (guint i = 0; i < G_N_ELEMENTS(ports); i++)
		uncore_add_free(stack, 0xb00 + 0x10 * n + i, 36, ports[i]);
}

static void add_bus_numbers(int socket)
{
	static const int offsets[STACKS] = { 0, 0x17, 0x3a, 0x5d, 0x70, 0x74 };
	uint32_t function = socket_pci(socket, UBOX(2));
	uint64_t buses = BIT(63);

	for (int i = 0; i < STACKS; i++)
		buses |= (uint64_t)socket_bus(socket, offsets[i]) << 8 * i;
	msr_map(reg_new(socket_units[socket], (struct reg){ .initial = buses },
			"bus_numbers"),
		0x300);
	pci_add(function, 0x2016, socket_units[socket]);
	pci_set(function + 0xcc, buses);
	pci_set(function + 0xd0, buses >> 32 & 0xffff);
}

static void add_cores(void (*add)(const struct intel_core *))
{
	const struct intel_core core = {
		.version = 4,
		.general = host->threads > 1 ? 4 : 8,
		.fixed = 3,
		.lbrs = 32,
		.offcore_codes = { 0x01b7, 0x01bb },
		.offcore_bits = 0x3fffff8fff,
		.frontend_bits = 0x7fff17,
	};

	add(&core);
}

void skx_core_pmu(void)
{
	add_cores(intel_cores_add);
}

void skx_tsx_core_pmu(void)
{
	add_cores(intel_tsx_cores_add);
}

void skx_rest(void)
{
	static const struct msr_row msrs[] = {
		{ "uncore_status", 0x701, SOCKET, { .valid = ALL_BITS } },
		{ "uncore_config", 0x702, SOCKET, { .initial = CHAS } },
		{},
	};

	intel_server_add(65536);
	msr_add_rows(msrs);
	for (int s = 0; s < host->sockets; s++) {
		uncore_add_ubox(s, UBOX(0), 0x2014);
		add_bus_numbers(s);
		uncore_add_chas(s, PCU(3), 0x2083);
		uncore_add_global(s, 0x700, &skx_style);
		uncore_add_rows(s, boxes, &skx_style);
		uncore_link_upi(s, &boxes[0]);
		for (int n = 0; n < STACKS; n++)
			add_free_running(unit_find(s, "iio%d", n), n);
	}
}

/* Linux does not trust RDT monitoring before Cascade Lake. */
void clx_rest(void)
{
	skx_rest();
	rdt_add(24);
}
