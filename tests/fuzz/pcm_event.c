// SPDX-License-Identifier: LGPL-2.1-or-later
/* Any text is refused with a cause, or is an event that the library takes. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "compat/pcm_syntax.h"

static struct kpcm_machine *machine;

static void verify(bool ok, const struct pcm_event_text *parsed)
{
	struct kpcm_event event;

	assert(ok || *parsed->error);
	if (ok && *parsed->counted) {
		int err = kpcm_event_resolve(machine, parsed->counted, &event);

		assert(!err);
	}
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	struct pcm_event_text parsed;
	char *text;

	if (!machine && kpcm_open_offline("skx", &machine))
		abort();
	text = strndup(data, size);
	verify(pcm_parse_raw(machine, text, &parsed), &parsed);
	verify(pcm_parse_core(machine, text, &parsed), &parsed);
	free(text);
	return 0;
}
