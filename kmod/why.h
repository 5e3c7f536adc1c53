/* SPDX-License-Identifier: GPL-2.0 */
/* The words that go with an error number. */
#ifndef KPCM_WHY_H
#define KPCM_WHY_H

#include <linux/compiler.h>
#include <uapi/linux/pcm.h>

struct kpcm_why {
	char text[PCM_MESSAGE_SIZE];
};

/* Returns @error. @why may be NULL where nobody is listening. */
__printf(3, 4) int kpcm_refuse(struct kpcm_why *why, int error,
			       const char *format, ...);

#endif
