// SPDX-License-Identifier: LGPL-2.1-or-later
#include <string.h>

#include "tools.h"

/* "make install-links" reads the names: keep each row on one line. */
static const struct tool tools[] = {
	{ "pcm", pcm_main },
	{ "pcm-memory", pcm_memory_main },
	{ "pcm-bw-histogram", pcm_histogram_main },
	{ "pcm-latency", pcm_latency_main },
	{ "pcm-numa", pcm_numa_main },
	{ "pcm-tsx", pcm_tsx_main },
	{ "pcm-pcie", pcm_pcie_main },
	{ "pcm-iio", pcm_iio_main },
	{ "pcm-power", pcm_power_main },
	{ "pcm-core", pcm_core_main },
	{ "pmu-query", pmu_query_main },
	{ "pcm-raw", pcm_raw_main },
	{ "pcm-msr", pcm_msr_main },
	{ "pcm-pcicfg", pcm_pcicfg_main },
	{ "pcm-mmio", pcm_mmio_main },
	{ "likwid-perfctr", likwid_perfctr_main },
	{ "pmcarch", pmcarch_main },
	{ "tlbstat", tlbstat_main },
	{ "cpucache", cpucache_main },
	{ "pcm-sensor", pcm_sensor_main },
	{ "pcm-sensor-server", pcm_sensor_server_main },
	{ "pcm-daemon", pcm_daemon_main },
	{ "pcm-client", pcm_client_main },
	{},
};

const struct tool *find_tool(const char *name)
{
	for (const struct tool *tool = tools; tool->name; tool++)
		if (!strcmp(tool->name, name))
			return tool;
	return NULL;
}
