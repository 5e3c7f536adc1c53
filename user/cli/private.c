// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The files of lib/kpcm. The exporter and "top" are programs there, so that no
 * other subcommand pays for loading TLS and curses.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "compat/tools.h"

/* From the program's folder, as built and as installed. */
#define FOLDER "/../lib/kpcm/"

const char *private_path(const char *file)
{
	static char path[PATH_MAX + sizeof(FOLDER) + NAME_MAX];
	ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);

	if (length <= 0)
		return "/proc/self/exe";
	path[length] = '\0';
	stpcpy(stpcpy(strrchr(path, '/') ?: path, FOLDER), file);
	return path;
}

/* The program's messages bear @name. */
__attribute__((noreturn)) static void become(const char *file, char *name,
					     char **argv)
{
	const char *path = private_path(file);

	*argv = name;
	execv(path, argv);
	die(EXIT_FAILURE, "cannot run %s: %s", path, strerror(errno));
}

int serve_main(int argc __attribute__((unused)), char **argv)
{
	become("kpcm-serve", "kpcm", argv);
}

int pcm_sensor_server_main(int argc __attribute__((unused)), char **argv)
{
	become("kpcm-serve", "pcm-sensor-server", argv);
}

int top_main(int argc __attribute__((unused)), char **argv)
{
	become("kpcm-top", "kpcm", argv);
}
