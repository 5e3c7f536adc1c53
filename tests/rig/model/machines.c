// SPDX-License-Identifier: GPL-2.0
/* The machines. What QEMU must know of each is in ../machines.bash. */
#include "intel/intel.h"

static const struct machine machines[] = {
	{ "skx", "skx", 2100, skx_core_pmu, skx_rest },
};

const struct machine *machine_find(const char *name)
{
	for (guint i = 0; i < G_N_ELEMENTS(machines); i++)
		if (!strcmp(machines[i].name, name))
			return &machines[i];
	fatal("no machine %s", name);
}
