// SPDX-License-Identifier: LGPL-2.1-or-later
#include "util.h"

int kpcm_parse_cpus(const char *list, bool listed[KPCM_MAX_CPUS])
{
	struct kp_cpuset set = {};
	int err = *list ? kp_cpuset_parse(&set, list) :
			  kp_fail(EINVAL, "the CPU list is empty");

	for (unsigned int cpu = 0; cpu < KPCM_MAX_CPUS; cpu++)
		listed[cpu] = kp_cpuset_has(&set, cpu);
	return err;
}
