/* SPDX-License-Identifier: GPL-2.0 */
/* The limits on sessions and their memory. */
#ifndef KPCM_QUOTA_H
#define KPCM_QUOTA_H

#include <linux/uidgid.h>

#include "why.h"

struct kpcm_account;

/* What one session has been granted. */
struct kpcm_charge {
	struct kpcm_account *account;
	size_t bytes;
	bool thread;
};

int kpcm_quota_charge(struct kpcm_charge *charge, kuid_t user, bool thread,
		      size_t bytes, struct kpcm_why *why);
void kpcm_quota_refund(const struct kpcm_charge *charge);
void kpcm_quota_totals(struct pcm_info *info);

#endif
