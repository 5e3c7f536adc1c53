// SPDX-License-Identifier: LGPL-2.1-or-later
/* Chooses the subcommand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "compat/tools.h"

static const struct tool subcommands[] = {
	{ "stat", stat_main },	   { "list", list_main },
	{ "doctor", doctor_main }, { "serve", serve_main },
	{ "top", top_main },
};

static const struct tool *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		if (!strcmp(subcommands[i].name, name))
			return &subcommands[i];
	return find_tool(name);
}

int main(int argc, char **argv)
{
	/* A link may have a subcommand's name. */
	const struct tool *subcommand = find(program_invocation_short_name);
	int status;

	if (!subcommand && argc > 1) {
		subcommand = find(argv[1]);
		argc -= subcommand != NULL;
		argv += subcommand != NULL;
		/* Messages bear a replaced tool's name, as through its link. */
		if (subcommand && find_tool(*argv))
			program_invocation_short_name = *argv;
	}
	status = (subcommand ?: subcommands)->run(argc, argv);
	if (fflush(stdout) || ferror(stdout))
		die(EXIT_FAILURE, "cannot write the output: %s",
		    strerror(errno));
	return status;
}
