// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/percpu.h>
#include <linux/topology.h>

#include "compat.h"
#include "cpu/processor.h"
#include "topology.h"

struct cpumask kpcm_seen_cpus;
struct cpumask kpcm_usable_cpus;

struct domain_name {
	u32 scope;
	u32 socket;
	u32 die;
	u32 number;
};

struct domain {
	struct hlist_node node;
	struct domain_name name;
	unsigned int leader;
};

static DEFINE_PER_CPU(struct kpcm_cpu, cpus);
/* Room for the domains that a CPU leads, by scope. */
static DEFINE_PER_CPU(struct domain[PCM_SCOPE_CPU], led_domains);
static DEFINE_HASHTABLE(domains, 10);
static unsigned int nr_sockets;

const struct kpcm_cpu *kpcm_cpu(unsigned int cpu)
{
	return per_cpu_ptr(&cpus, cpu);
}

unsigned int kpcm_nr_sockets(void)
{
	return nr_sockets;
}

/*
 * Dies as the uncore numbers them: through the whole machine. The kernel's ids
 * do not serve, since some releases count them within a socket and some not.
 */
unsigned int kpcm_die_number(unsigned int cpu)
{
	const struct pcm_cpu_info *info = &kpcm_cpu(cpu)->info;
	unsigned int other, dies = 0, before = 0;

	for_each_cpu(other, &kpcm_seen_cpus) {
		const struct kpcm_cpu *place = kpcm_cpu(other);

		if (place->leader[PCM_SCOPE_DIE] != other ||
		    place->info.socket != info->socket)
			continue;
		dies++;
		before += place->info.die < info->die;
	}
	return info->socket * dies + before;
}

/* nohz_full= clears only the first, and isolcpus= only the second. */
bool kpcm_cpu_is_isolated(unsigned int cpu)
{
	bool isolated;

	/* From Linux 7.0, a cpuset partition replaces the mask and frees it. */
	rcu_read_lock();
	isolated = !housekeeping_test_cpu(cpu, HK_TYPE_TIMER) ||
		   !housekeeping_test_cpu(cpu, HK_TYPE_DOMAIN);
	rcu_read_unlock();
	return isolated;
}

bool kpcm_any_cpu_is_isolated(void)
{
	return housekeeping_enabled(HK_TYPE_TIMER) ||
	       housekeeping_enabled(HK_TYPE_DOMAIN);
}

/* A usable CPU of a domain, if possible one that is not isolated; or -1. */
int kpcm_pick_cpu(unsigned int leader, enum pcm_scope scope)
{
	int cpu, isolated = -1;

	if (scope == PCM_SCOPE_CPU)
		return cpumask_test_cpu(leader, &kpcm_usable_cpus) ? leader :
								     -1;

	for_each_cpu_wrap(cpu, &kpcm_usable_cpus, leader) {
		if (kpcm_cpu(cpu)->leader[scope] != leader)
			continue;
		if (!kpcm_cpu_is_isolated(cpu))
			return cpu;
		isolated = cpu;
	}
	return isolated;
}

/*
 * perf reads a domain's uncore on the first of its CPUs to come online, isolated
 * or not. Returns that CPU if it is isolated, and else -1.
 */
int kpcm_isolated_perf_reader(unsigned int leader, enum pcm_scope scope)
{
	unsigned int cpu;

	for_each_cpu_wrap(cpu, &kpcm_usable_cpus, leader)
		if (kpcm_cpu(cpu)->leader[scope] == leader)
			return kpcm_cpu_is_isolated(cpu) ? cpu : -1;
	return -1;
}

static struct domain_name name_domain(const struct pcm_cpu_info *info,
				      enum pcm_scope scope)
{
	struct domain_name name = { .scope = scope };

	if (scope != PCM_SCOPE_SYSTEM)
		name.socket = info->socket;
	if (scope == PCM_SCOPE_DIE || scope == PCM_SCOPE_CORE)
		name.die = info->die;
	if (scope == PCM_SCOPE_L3)
		name.number = info->l3;
	if (scope == PCM_SCOPE_CORE)
		name.number = info->core;
	return name;
}

static u32 hash_name(const struct domain_name *name)
{
	return jhash(name, sizeof(*name), 0);
}

static struct domain *find_domain(const struct pcm_cpu_info *info,
				  enum pcm_scope scope)
{
	const struct domain_name name = name_domain(info, scope);
	struct domain *domain;

	hash_for_each_possible(domains, domain, node, hash_name(&name))
		if (!memcmp(&domain->name, &name, sizeof(name)))
			return domain;
	return NULL;
}

/* Returns the domain's leader. The CPU becomes that, if it is the first. */
static unsigned int join_domain(const struct pcm_cpu_info *info,
				enum pcm_scope scope)
{
	struct domain *domain = find_domain(info, scope);

	if (!domain) {
		domain = per_cpu_ptr(&led_domains[scope], info->cpu);
		domain->name = name_domain(info, scope);
		domain->leader = info->cpu;
		hash_add(domains, &domain->node, hash_name(&domain->name));
	}
	return domain->leader;
}

static int add_cpu_at(const struct pcm_cpu_info *info)
{
	struct kpcm_cpu *new = per_cpu_ptr(&cpus, info->cpu);
	enum pcm_scope scope;
	unsigned int leader;

	if (info->cpu >= PCM_MAX_CPUS || (nr_sockets == PCM_MAX_SOCKETS &&
					  !find_domain(info, PCM_SCOPE_SOCKET)))
		return -E2BIG;

	new->info = *info;
	for (scope = PCM_SCOPE_SYSTEM; scope < PCM_SCOPE_CPU; scope++)
		new->leader[scope] = join_domain(info, scope);
	new->leader[PCM_SCOPE_CPU] = info->cpu;

	leader = new->leader[PCM_SCOPE_SOCKET];
	new->socket_index = leader == info->cpu ?
				    nr_sockets++ :
				    kpcm_cpu(leader)->socket_index;
	cpumask_set_cpu(info->cpu, &kpcm_seen_cpus);
	return 0;
}

int kpcm_topology_add_this_cpu(unsigned int cpu)
{
	const struct pcm_cpu_info info = {
		.cpu = cpu,
		.socket = max_t(int, topology_physical_package_id(cpu), 0),
		.die = max_t(int, topology_die_id(cpu), 0),
		.l3 = kpcm_llc_id(cpu),
		.core = topology_core_id(cpu),
		.flags = kpcm_processor_cpu_flags(),
	};

	return add_cpu_at(&info);
}
