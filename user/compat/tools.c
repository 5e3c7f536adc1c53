// SPDX-License-Identifier: LGPL-2.1-or-later
#include <string.h>

#include "tools.h"

/* "make install-links" reads the names: keep each row on one line. */
static const struct tool tools[] = {
	{ "pcm", pcm_main },
	{ "pcm-memory", pcm_memory_main },
	{ "pcm-bw-histogram", pcm_histogram_main },
	{},
};

const struct tool *find_tool(const char *name)
{
	for (const struct tool *tool = tools; tool->name; tool++)
		if (!strcmp(tool->name, name))
			return tool;
	return NULL;
}
