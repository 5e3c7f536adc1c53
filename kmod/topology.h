/* SPDX-License-Identifier: GPL-2.0 */
/* Where each CPU is. The kernel forgets that of offline CPUs; this does not. */
#ifndef KPCM_TOPOLOGY_H
#define KPCM_TOPOLOGY_H

#include <linux/cpumask.h>
#include <uapi/linux/pcm.h>

/**
 * struct kpcm_cpu - a CPU that has been online
 * @info: its place; of the flags, only PCM_CPU_EFFICIENCY
 * @socket_index: counts sockets from 0, in the order seen
 * @leader: for each enum pcm_scope, the first CPU seen of its domain, which
 *	names the domain
 */
struct kpcm_cpu {
	struct pcm_cpu_info info;
	unsigned int socket_index;
	unsigned int leader[PCM_SCOPE_CPU + 1];
};

/* All under kpcm_lock. */
extern struct cpumask kpcm_seen_cpus;
/* Online, and not on the way down. */
extern struct cpumask kpcm_usable_cpus;

const struct kpcm_cpu *kpcm_cpu(unsigned int cpu);
unsigned int kpcm_nr_sockets(void);
unsigned int kpcm_die_number(unsigned int cpu);
bool kpcm_cpu_is_isolated(unsigned int cpu);
bool kpcm_any_cpu_is_isolated(void);
int kpcm_pick_cpu(unsigned int leader, enum pcm_scope scope);
int kpcm_isolated_perf_reader(unsigned int leader, enum pcm_scope scope);
int kpcm_topology_add_this_cpu(unsigned int cpu);

#endif
