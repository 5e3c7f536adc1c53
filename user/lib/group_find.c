// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds groups: the user's, then the built-in ones, then LIKWID's. */
#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "group.h"

#define SUFFIX ".txt"
#define INSTALLED "share/likwid/perfgroups"

struct strings {
	char **items;
	size_t count;
};

struct folders {
	struct strings paths;
	size_t nr_users; /* they come first */
};

const char *kpcm_likwid_arch(const struct kpcm_machine *machine)
{
	static const char *const names[][2] = {
		{ "hsw", "haswell" },	{ "hsx", "haswellEP" },
		{ "bdw", "broadwell" }, { "bdx", "broadwellEP" },
		{ "skl", "skylake" },	{ "skx", "skylakeX" },
		{ "clx", "CLX" },	{ "icl", "ICL" },
		{ "tgl", "TGL" },	{ "icx", "ICX" },
		{ "spr", "SPR" },	{ "emr", "EMR" },
		{ "gnr", "GNR" },	{ "arm", "arm8" },
	};

	if (!strcmp(machine->id, "0x00000000410fd0c0"))
		return "arm8_n1";
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(machine->table, names[i][0]))
			return names[i][1];
	return machine->table;
}

void kpcm_likwid_spelling(char *name)
{
	for (; *name; name++) {
		*name = kp_fold(*name);
		if (*name >= 'a' && *name <= 'z')
			*name = (char)(*name - 'a' + 'A');
	}
}

__attribute__((format(printf, 2, 3))) static int
add_string(struct strings *strings, const char *format, ...)
{
	char **slot = KP_APPEND(strings->items, strings->count);
	va_list args;
	int length;

	if (!slot)
		return kp_no_memory();
	va_start(args, format);
	length = vasprintf(slot, format, args);
	va_end(args);
	strings->count -= length < 0;
	return length < 0 ? kp_no_memory() : 0;
}

static void free_strings(struct strings *strings)
{
	while (strings->count)
		free(strings->items[--strings->count]);
	free(strings->items);
}

static int add_configured(struct strings *paths, const char *arch)
{
	char text[4096], folder[1024], *rest = text;

	kp_read_text(text, sizeof(text), "/etc/likwid.cfg");
	while (rest)
		if (sscanf(strsep(&rest, "\n"), " groupPath = %1023s",
			   folder) == 1)
			return add_string(paths, "%s/%s", folder, arch);
	return 0;
}

static int list_folders(const struct kpcm_machine *machine,
			struct folders *folders)
{
	const char *arch = kpcm_likwid_arch(machine);
	const char *home = secure_getenv("HOME"), *path = secure_getenv("PATH");
	struct strings *paths = &folders->paths;
	int err = 0;

	if (home)
		err = add_string(paths, "%s/.config/kpcm/groups", home) ?:
			      add_string(paths, "%s/.likwid/groups/%s", home,
					 arch);
	folders->nr_users = paths->count;
	err = err ?: add_configured(paths, arch);
	/* On a cluster, an environment module puts LIKWID on the PATH. */
	while (!err && path && *path) {
		int length = (int)strcspn(path, ":");

		if (*path == '/')
			err = add_string(paths, "%.*s/../" INSTALLED "/%s",
					 length, path, arch);
		path += length + (path[length] == ':');
	}
	err = err ?: add_string(paths, "/usr/local/" INSTALLED "/%s", arch);
	return err ?: add_string(paths, "/usr/" INSTALLED "/%s", arch);
}

/* Its length without the suffix, or 0 if it has none. */
static size_t stem(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && !strcasecmp(dot, SUFFIX) ? dot - name : 0;
}

static int read_file(struct kpcm_machine *machine, const char *path,
		     struct kpcm_group **group)
{
	const char *name = basename(path);
	FILE *file = fopen(path, "re");
	char *text;
	size_t size;
	int err = 0;

	if (!file)
		return kp_fail_errno("cannot read %s", path);
	text = malloc(KP_MAX_GROUP_SIZE + 1);
	size = text ? fread(text, 1, KP_MAX_GROUP_SIZE + 1, file) : 0;
	if (!text)
		err = kp_no_memory();
	else if (ferror(file))
		err = kp_fail_errno("cannot read %s", path);
	else if (size > KP_MAX_GROUP_SIZE)
		err = kp_fail(EFBIG, "%s is past the limit of 1 MiB", path);
	fclose(file);
	if (err) {
		free(text);
		return err;
	}
	text[size] = '\0';
	return kp_group_new(machine, strndupa(name, stem(name) ?: NAME_MAX),
			    path, text, size, group);
}

static int read_builtin(struct kpcm_machine *machine, const char *name,
			struct kpcm_group **group)
{
	char *text;
	int err = kp_builtin_group(machine, name, &text);

	if (err || !text)
		return err;
	return kp_group_new(machine, name, "built-in", text, strlen(text),
			    group);
}

/* Leaves @group NULL if no place has it. */
static int search(struct kpcm_machine *machine, const struct folders *folders,
		  const char *name, struct kpcm_group **group)
{
	char path[PATH_MAX];
	int err = 0;

	*group = NULL;
	for (size_t i = 0; !err && !*group && i < folders->paths.count; i++) {
		if (i == folders->nr_users)
			err = read_builtin(machine, name, group);
		snprintf(path, sizeof(path), "%s/%s" SUFFIX,
			 folders->paths.items[i], name);
		if (!err && !*group && !access(path, F_OK))
			err = read_file(machine, path, group);
	}
	return err;
}

static int find_named(struct kpcm_machine *machine, const char *name,
		      struct kpcm_group **group)
{
	struct folders folders = {};
	char upper[NAME_MAX + 1];
	int err = list_folders(machine, &folders);

	KP_COPY(upper, name);
	kpcm_likwid_spelling(upper);
	err = err ?: search(machine, &folders, name, group);
	if (!err && !*group)
		err = search(machine, &folders, upper, group);
	free_strings(&folders.paths);
	if (err || *group)
		return err;
	if (!access(name, F_OK))
		return read_file(machine, name, group);
	return kp_fail(
		ENOENT,
		"there is no group '%.64s' for this processor (%s); see 'kpcm list groups'",
		name, machine->info.processor);
}

int kpcm_group_load(struct kpcm_machine *machine, const char *name,
		    struct kpcm_group **group)
{
	int err;

	*group = NULL;
	if (strchr(name, '/') || stem(name))
		err = read_file(machine, name, group);
	else if (strchr(name, ':'))
		err = kp_group_new(machine, "Custom", NULL, strdup(name), 0,
				   group);
	else
		err = find_named(machine, name, group);
	err = err ?: kp_group_prepare(*group);
	if (err) {
		kpcm_group_free(*group);
		*group = NULL;
	}
	return err;
}

static int add_files(struct strings *names, const char *path)
{
	DIR *folder = opendir(path);
	struct dirent *file;
	int err = 0;

	if (!folder)
		return 0;
	while (!err && (file = readdir(folder)))
		if (stem(file->d_name))
			err = add_string(names, "%.*s", (int)stem(file->d_name),
					 file->d_name);
	closedir(folder);
	return err;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

int kpcm_group_each(struct kpcm_machine *machine,
		    int (*visit)(const struct kpcm_group_info *, void *),
		    void *data)
{
	struct folders folders = {};
	struct strings names = {};
	char name[KPCM_NAME_SIZE];
	const char *at = NULL;
	int result = list_folders(machine, &folders);

	while (!result && kp_builtin_next(&at, name))
		result = add_string(&names, "%s", name);
	for (size_t i = 0; !result && i < folders.paths.count; i++)
		result = add_files(&names, folders.paths.items[i]);
	if (names.count)
		qsort(names.items, names.count, sizeof(char *), compare_names);

	for (size_t i = 0; !result && i < names.count; i++) {
		struct kpcm_group *group;

		if ((i && !strcmp(names.items[i], names.items[i - 1])) ||
		    search(machine, &folders, names.items[i], &group) || !group)
			continue;
		result = visit(&group->info, data);
		kpcm_group_free(group);
	}
	free_strings(&names);
	free_strings(&folders.paths);
	return result;
}
