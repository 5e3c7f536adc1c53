/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The programs that kpcm replaces. */
#ifndef TOOLS_H
#define TOOLS_H

struct tool {
	const char *name;
	int (*run)(int argc, char **argv);
};

/* NULL if kpcm replaces no program of that name. */
const struct tool *find_tool(const char *name);

int likwid_perfctr_main(int argc, char **argv);
int pmcarch_main(int argc, char **argv);
int tlbstat_main(int argc, char **argv);
int cpucache_main(int argc, char **argv);
int pcm_main(int argc, char **argv);
int pcm_memory_main(int argc, char **argv);
int pcm_histogram_main(int argc, char **argv);
int pcm_latency_main(int argc, char **argv);
int pcm_numa_main(int argc, char **argv);
int pcm_tsx_main(int argc, char **argv);
int pcm_pcie_main(int argc, char **argv);
int pcm_iio_main(int argc, char **argv);
int pcm_power_main(int argc, char **argv);
int pcm_core_main(int argc, char **argv);
int pmu_query_main(int argc, char **argv);
int pcm_raw_main(int argc, char **argv);
int pcm_msr_main(int argc, char **argv);
int pcm_pcicfg_main(int argc, char **argv);
int pcm_mmio_main(int argc, char **argv);
int pcm_sensor_main(int argc, char **argv);
int pcm_sensor_server_main(int argc, char **argv);
int pcm_daemon_main(int argc, char **argv);
int pcm_client_main(int argc, char **argv);

#endif /* TOOLS_H */
