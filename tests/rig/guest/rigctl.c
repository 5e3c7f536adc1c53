// SPDX-License-Identifier: GPL-2.0
/* Hands its arguments to the model, and prints the reply: see docs/rig.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "rig-abi.h"

enum outcome {
	ACCEPTED,
	REFUSED,
	UNMAPPED
};

static enum outcome call(char *buffer, size_t size, size_t *needed)
{
	unsigned long rdx = size;

	asm volatile("rdpmc"
		     : "=a"(*needed), "+d"(rdx)
		     : "b"(buffer), "c"(RIG_CALL_INDEX)
		     : "memory");
	return rdx;
}

int main(int argc, char **argv)
{
	char line[RIG_CALL_MAX] = "", *buffer = NULL;
	size_t size = 0, needed = sizeof(line), used = 0;
	enum outcome outcome = UNMAPPED;

	for (int i = 1; i < argc; i++) {
		used += snprintf(line + used, sizeof(line) - used, "%s ",
				 argv[i]);
		if (used >= sizeof(line)) {
			fputs("rigctl: the command is too long\n", stderr);
			return 2;
		}
	}
	/* Only questions have long replies, so asking again changes nothing. */
	while (needed > size) {
		size = 2 * needed;
		buffer = realloc(buffer, size);
		if (!buffer)
			return 2;
		/* The model cannot fault pages in; a zero fill may be elided. */
		memset(buffer, ' ', size);
		memcpy(buffer, line, sizeof(line));
		outcome = call(buffer, size, &needed);
	}
	if (outcome == ACCEPTED)
		return fputs(buffer, stdout) < 0;
	fprintf(stderr, "rigctl: %s\n",
		outcome == REFUSED ? buffer : "the model cannot reach memory");
	return 2;
}
