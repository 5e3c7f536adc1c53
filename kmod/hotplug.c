// SPDX-License-Identifier: GPL-2.0
/* Follows CPUs going and coming, and the machine going to sleep. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/suspend.h>

#include "pipeline.h"
#include "session.h"
#include "site.h"
#include "topology.h"

/* Under kpcm_lock. */
bool kpcm_suspended;

static enum cpuhp_state online_state, dead_state;

static void review_sites_of(unsigned int cpu)
{
	struct kpcm_unit *unit;

	if (kpcm_suspended || !cpumask_test_cpu(cpu, &kpcm_seen_cpus))
		return;
	list_for_each_entry(unit, &kpcm_units, node) {
		struct kpcm_site *site = xa_load(
			&unit->sites, kpcm_cpu(cpu)->leader[unit->spec.scope]);

		if (site)
			kpcm_site_review(site);
	}
}

/* After perf has set the CPU up. Never fails: that would keep it offline. */
static int cpu_arrives(unsigned int cpu)
{
	mutex_lock(&kpcm_lock);
	if (!cpumask_test_cpu(cpu, &kpcm_seen_cpus)) {
		if (kpcm_topology_add_this_cpu(cpu)) {
			pr_warn_once(
				"CPU %u is past the limit of %d CPUs and %d sockets\n",
				cpu, PCM_MAX_CPUS, PCM_MAX_SOCKETS);
			goto unlock;
		}
		kpcm_pipelines_meet_stranger(cpu);
	}
	cpumask_set_cpu(cpu, &kpcm_usable_cpus);
	review_sites_of(cpu);
unlock:
	mutex_unlock(&kpcm_lock);
	return 0;
}

/* Called before perf lets go of the CPU, and again when it is dead. */
static int cpu_leaves(unsigned int cpu)
{
	mutex_lock(&kpcm_lock);
	cpumask_clear_cpu(cpu, &kpcm_usable_cpus);
	review_sites_of(cpu);
	mutex_unlock(&kpcm_lock);
	return 0;
}

/* Closes every site while the machine sleeps, and else reopens what needs it. */
static void review_all_sites(void)
{
	struct kpcm_unit *unit;
	struct kpcm_site *site;
	unsigned long leader;

	list_for_each_entry(unit, &kpcm_units, node) {
		xa_for_each(&unit->sites, leader, site) {
			if (kpcm_suspended || site->starved)
				kpcm_site_leave(site, PCM_STATUS_LOST);
			if (!kpcm_suspended)
				kpcm_site_review(site);
		}
	}
}

static void retry(struct work_struct *work)
{
	cpus_read_lock();
	mutex_lock(&kpcm_lock);
	review_all_sites();
	mutex_unlock(&kpcm_lock);
	cpus_read_unlock();
}

static DECLARE_DELAYED_WORK(retry_work, retry);

void kpcm_retry_starved_sites(void)
{
	schedule_delayed_work(&retry_work, HZ);
}

/* Sleep resets every counter, and the boot CPU gets no hotplug call. */
static int power_changes(struct notifier_block *block, unsigned long action,
			 void *unused)
{
	cpus_read_lock();
	mutex_lock(&kpcm_lock);
	kpcm_suspended = action == PM_SUSPEND_PREPARE ||
			 action == PM_HIBERNATION_PREPARE ||
			 action == PM_RESTORE_PREPARE;
	review_all_sites();
	mutex_unlock(&kpcm_lock);
	cpus_read_unlock();
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = {
	.notifier_call = power_changes,
};

int kpcm_hotplug_init(void)
{
	int ret;

	ret = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "kpcm:dead", NULL,
					cpu_leaves);
	if (ret < 0)
		return ret;
	dead_state = ret;

	ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "kpcm:online", cpu_arrives,
				cpu_leaves);
	if (ret < 0)
		goto remove_dead;
	online_state = ret;

	ret = register_pm_notifier(&power_notifier);
	if (ret)
		goto remove_online;
	return 0;

remove_online:
	cpuhp_remove_state_nocalls(online_state);
remove_dead:
	cpuhp_remove_state_nocalls(dead_state);
	return ret;
}

void kpcm_hotplug_exit(void)
{
	unregister_pm_notifier(&power_notifier);
	cpuhp_remove_state_nocalls(online_state);
	cpuhp_remove_state_nocalls(dead_state);
	cancel_delayed_work_sync(&retry_work);
}
