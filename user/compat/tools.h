/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The programs that kpcm replaces. */
#ifndef TOOLS_H
#define TOOLS_H

struct tool {
	const char *name;
	int (*run)(int argc, char **argv);
};

/* NULL if kpcm replaces no program of that name. */
const struct tool *find_tool(const char *name);

int pcm_main(int argc, char **argv);
int pcm_memory_main(int argc, char **argv);
int pcm_histogram_main(int argc, char **argv);

#endif /* TOOLS_H */
