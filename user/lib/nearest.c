// SPDX-License-Identifier: LGPL-2.1-or-later
/* Suggestions for a misspelt name. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "util.h"

#define LONGEST sizeof(((struct kp_nearest *)0)->names[0])

/* Levenshtein's distance. Both are shorter than LONGEST. */
static unsigned int distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	unsigned int row[LONGEST];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		unsigned int diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			unsigned int swap =
				diagonal + (kp_fold(*a) != kp_fold(b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(swap, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

void kp_nearest_offer(struct kp_nearest *nearest, const char *name)
{
	size_t length = strlen(nearest->wanted), at;
	unsigned int limit = 2 + length / 4, far;

	if (length >= LONGEST || strlen(name) >= LONGEST)
		return;
	for (at = 0; at < nearest->count; at++)
		if (kp_same_name(nearest->names[at], name))
			return;
	far = distance(nearest->wanted, name);
	if (far > limit && length > 2 && strcasestr(name, nearest->wanted))
		far = limit;
	if (far > limit)
		return;

	if (nearest->count < ARRAY_SIZE(nearest->names))
		nearest->count++;
	else if (far >= nearest->distances[nearest->count - 1])
		return;
	for (at = nearest->count - 1; at && nearest->distances[at - 1] > far;
	     at--) {
		nearest->distances[at] = nearest->distances[at - 1];
		memcpy(nearest->names[at], nearest->names[at - 1], LONGEST);
	}
	nearest->distances[at] = far;
	snprintf(nearest->names[at], LONGEST, "%s", name);
}

int kp_nearest_fail(const struct kp_nearest *nearest, const char *kind)
{
	kp_set_error("unknown %s '%.96s'", kind, nearest->wanted);
	for (size_t i = 0; i < nearest->count; i++)
		kp_set_error("%s%s%s", kpcm_error(),
			     i ? ", " : "; nearest: ", nearest->names[i]);
	return kp_fail(ENOENT, "%s; see 'kpcm list %ss'", kpcm_error(), kind);
}
