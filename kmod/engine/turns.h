/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPCM_TURNS_H
#define KPCM_TURNS_H

struct kpcm_site;

/* Under kpcm_lock. Nothing of a site that has no CPU or no feed is left queued. */
#ifdef CONFIG_X86
void kpcm_turns_pause(struct kpcm_site *site);
void kpcm_turns_review(struct kpcm_site *site);
#else
static inline void kpcm_turns_pause(struct kpcm_site *site)
{
}

static inline void kpcm_turns_review(struct kpcm_site *site)
{
}
#endif

#endif
