// SPDX-License-Identifier: GPL-2.0
/* Core PMUs that software knows only from CPUID. */
#include "intel.h"

void vm_core_pmu(void)
{
	static const struct intel_core core = {
		.version = 2,
		.general = 4,
		.fixed = 3,
		.basic = true,
	};

	intel_cores_add(&core);
}

void unknown_core_pmu(void)
{
	static const struct intel_core core = {
		.version = 5,
		.general = 8,
		.fixed = 3,
	};

	intel_cores_add(&core);
}
