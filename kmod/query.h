/* SPDX-License-Identifier: GPL-2.0 */
/* Answers to questions, the same by ioctl and by netlink. */
#ifndef KPCM_QUERY_H
#define KPCM_QUERY_H

#include <uapi/linux/pcm.h>

struct kpcm_session;

/* @items is the session's, or else @copy, which the caller kvfree()s. */
struct kpcm_list {
	const void *items;
	void *copy;
	u32 item_size;
	u32 count;
};

void kpcm_query_info(struct pcm_info *info, u32 rights);
int kpcm_query_list(struct kpcm_list *list, enum pcm_list_kind kind,
		    const struct kpcm_session *session);

#endif
