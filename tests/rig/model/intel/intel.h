/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INTEL_H
#define INTEL_H

#include "box.h"

/* core.c */

struct intel_core {
	int version, general, fixed;
	int metrics; /* bytes in PERF_METRICS */
	int lbrs; /* branch records, which Linux clears on bare metal */
	uint64_t offcore_codes[2], offcore_bits;
	uint64_t frontend_bits;
	bool tsx; /* its counters, though QEMU lacks its instructions */
	bool basic; /* a hypervisor's: nothing that is not architectural */
};

void intel_core_add(int cpu, const struct intel_core *core);
void intel_core_announce(const struct intel_core *core);
void intel_cores_add(const struct intel_core *core);
void intel_tsx_cores_add(const struct intel_core *core);

/* platform.c */

void intel_platform_add(void);
void intel_server_add(double dram_counts_per_joule);
void intel_c1_add(void);
void intel_client_add(void);
void intel_guest_add(void);

/* uncore.c */

extern const struct box_style skx_style, spr_style;

#define EVENT_BITS (BITS(15, 0) | BIT(18) | BITS(31, 23))

#define CHAS 4
#define CONTROLLERS 4 /* from Ice Lake on */
#define UNCORE(device, function) PCI_ADDRESS(126, device, function)

/* The boxes of one type in a socket, by base address. */
struct box_row {
	const struct box_type *type;
	int count;
	uint32_t bases[12]; /* for PCI, with the bus relative to the socket */
	uint16_t ids[12]; /* the first serves for all that are left out */
};

int socket_bus(int socket, int offset);
uint32_t socket_pci(int socket, uint32_t address);
void uncore_add_rows(int socket, const struct box_row *rows,
		     const struct box_style *style);
void uncore_add_ubox(int socket, uint32_t address, uint16_t id);
void uncore_add_global(int socket, uint32_t msr, const struct box_style *style);
void uncore_add_free(struct unit *unit, uint32_t msr, int width,
		     const char *source);
void uncore_add_chas(int socket, uint32_t address, uint16_t id);
uint64_t uncore_add_mmio(int socket, uint16_t id, uint64_t first);
uint64_t uncore_controller(uint64_t mmio, int n);
void uncore_map_free(struct unit *unit, uint64_t address, int width,
		     const char *source);
void uncore_link_upi(int socket, const struct box_row *links);

/* A file per processor */

extern const struct box_type skx_pcu, skx_ubox;
extern const struct intel_core golden_cove;

void skx_core_pmu(void);
void skx_tsx_core_pmu(void);
void skx_rest(void);
void clx_rest(void);
void icx_core_pmu(void);
void icx_rest(void);
void spr_core_pmu(void);
void spr_rest(void);
void spr_max_core_pmu(void);
void spr_max_rest(void);
void adl_core_pmu(void);
void adl_rest(void);
const char *adl_cpu_kind(int cpu);
void vm_core_pmu(void);
void unknown_core_pmu(void);

#endif
