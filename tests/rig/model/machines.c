// SPDX-License-Identifier: GPL-2.0
/* The machines. What QEMU must know of each is in ../machines.bash. */
#include "amd/amd.h"
#include "intel/intel.h"

static const struct machine machines[] = {
	{ "skx", "skx", 2100, skx_core_pmu, skx_rest },
	{ "skx-tsx", "skx-tsx", 2100, skx_tsx_core_pmu, skx_rest },
	{ "clx", "skx", 2100, skx_core_pmu, clx_rest },
	{ "icx", "icx", 2000, icx_core_pmu, icx_rest },
	{ "spr", "spr", 2000, spr_core_pmu, spr_rest },
	{ "spr-max", "spr-max", 2000, spr_max_core_pmu, spr_max_rest },
	{ "adl", "adl", 2400, adl_core_pmu, adl_rest, adl_cpu_kind },
	{ "zen3", "zen3", 2200, zen3_core_pmu, zen3_rest },
	{ "zen4", "zen4", 2400, zen4_core_pmu, zen4_rest },
	{ "vm", "vm", 2500, vm_core_pmu, intel_guest_add },
	{ "vm-nopmu", "vm", 2500, NULL, intel_guest_add },
	{ "unknown", "unknown", 2300, unknown_core_pmu, intel_platform_add },
};

const struct machine *machine_find(const char *name)
{
	for (guint i = 0; i < G_N_ELEMENTS(machines); i++)
		if (!strcmp(machines[i].name, name))
			return &machines[i];
	fatal("no machine %s", name);
}
