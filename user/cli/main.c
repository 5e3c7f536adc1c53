// SPDX-License-Identifier: LGPL-2.1-or-later
/* Chooses the subcommand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

static const struct subcommand {
	const char *name;
	int (*run)(int argc, char **argv);
} subcommands[] = {
	{ "stat", stat_main },
};

static const struct subcommand *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		if (!strcmp(subcommands[i].name, name))
			return &subcommands[i];
	return NULL;
}

int main(int argc, char **argv)
{
	/* A link may have a subcommand's name. */
	const struct subcommand *subcommand =
		find(program_invocation_short_name);
	int status;

	if (!subcommand && argc > 1) {
		subcommand = find(argv[1]);
		argc -= subcommand != NULL;
		argv += subcommand != NULL;
	}
	status = (subcommand ?: subcommands)->run(argc, argv);
	if (fflush(stdout) || ferror(stdout))
		die(EXIT_FAILURE, "cannot write the output: %s",
		    strerror(errno));
	return status;
}
