// SPDX-License-Identifier: GPL-2.0
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "quota.h"

struct kpcm_account {
	struct list_head node;
	kuid_t user;
	unsigned int nr_cpu_sessions;
	unsigned int nr_thread_sessions;
	size_t bytes;
};

static DEFINE_MUTEX(accounts_lock);
static LIST_HEAD(accounts);
static struct kpcm_account everyone;

static struct kpcm_account *account_get(kuid_t user)
{
	struct kpcm_account *account;

	list_for_each_entry(account, &accounts, node)
		if (uid_eq(account->user, user))
			return account;
	account = kzalloc(sizeof(*account), GFP_KERNEL_ACCOUNT);
	if (account) {
		account->user = user;
		list_add(&account->node, &accounts);
	}
	return account;
}

static void account_put(struct kpcm_account *account)
{
	if (account->nr_cpu_sessions || account->nr_thread_sessions)
		return;
	list_del(&account->node);
	kfree(account);
}

static void book(struct kpcm_account *account, const struct kpcm_charge *charge,
		 int sign)
{
	if (charge->thread)
		account->nr_thread_sessions += sign;
	else
		account->nr_cpu_sessions += sign;
	account->bytes += sign * charge->bytes;
}

static int check(const struct kpcm_account *account, bool thread, size_t bytes,
		 struct kpcm_why *why)
{
	if (bytes > PCM_MAX_SESSION_BYTES)
		return kpcm_refuse(
			why, -E2BIG,
			"the session needs %zu MiB of kernel memory, and the limit is %lu MiB; ask for fewer events or CPUs",
			(bytes >> 20) + 1, PCM_MAX_SESSION_BYTES >> 20);
	if (account->bytes + bytes > PCM_MAX_USER_BYTES)
		return kpcm_refuse(
			why, -EDQUOT,
			"this user's sessions would pass the limit of %lu MiB of kernel memory",
			PCM_MAX_USER_BYTES >> 20);
	if (thread) {
		if (account->nr_thread_sessions < PCM_MAX_USER_THREAD_SESSIONS)
			return 0;
		return kpcm_refuse(why, -EDQUOT,
				   "the limit is %d thread sessions a user",
				   PCM_MAX_USER_THREAD_SESSIONS);
	}
	if (account->nr_cpu_sessions >= PCM_MAX_USER_CPU_SESSIONS ||
	    everyone.nr_cpu_sessions >= PCM_MAX_CPU_SESSIONS)
		return kpcm_refuse(
			why, -EDQUOT,
			"the limit is %d sessions a user, and %d in all",
			PCM_MAX_USER_CPU_SESSIONS, PCM_MAX_CPU_SESSIONS);
	return 0;
}

int kpcm_quota_charge(struct kpcm_charge *charge, kuid_t user, bool thread,
		      size_t bytes, struct kpcm_why *why)
{
	struct kpcm_account *account;
	int err = -ENOMEM;

	mutex_lock(&accounts_lock);
	account = account_get(user);
	if (!account)
		goto unlock;
	err = check(account, thread, bytes, why);
	if (!err) {
		*charge = (struct kpcm_charge){ account, bytes, thread };
		book(account, charge, 1);
		book(&everyone, charge, 1);
	}
	account_put(account);
unlock:
	mutex_unlock(&accounts_lock);
	return err;
}

void kpcm_quota_refund(const struct kpcm_charge *charge)
{
	if (!charge->account)
		return;
	mutex_lock(&accounts_lock);
	book(charge->account, charge, -1);
	book(&everyone, charge, -1);
	account_put(charge->account);
	mutex_unlock(&accounts_lock);
}

void kpcm_quota_totals(struct pcm_info *info)
{
	mutex_lock(&accounts_lock);
	info->nr_sessions = everyone.nr_cpu_sessions;
	info->memory_bytes = everyone.bytes;
	mutex_unlock(&accounts_lock);
}
