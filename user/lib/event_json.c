// SPDX-License-Identifier: LGPL-2.1-or-later
/* Loads a folder of Intel perfmon or Linux perf JSON as a table of events. */
#include <ctype.h>
#include <dirent.h>
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "event.h"

#define MAX_FILE_MIB 64

static const struct {
	const char *key;
	const char *field;
} plain_fields[] = {
	{ "CounterMask", "cmask" },	{ "Invert", "inv" },
	{ "EdgeDetect", "edge" },	{ "AnyThread", "any" },
	{ "PortMask", "ch_mask" },	{ "FCMask", "fc_mask" },
	{ "RdWrMask", "rdwrmask" },	{ "EnAllCores", "enallcores" },
	{ "SliceId", "sliceid" },	{ "EnAllSlices", "enallslices" },
	{ "ThreadMask", "threadmask" },
};

static const struct {
	const char *vendor;
	const char *unit;
} unit_names[] = {
	{ "", "cpu" },
	{ "cpu_core", "cpu" },
	{ "cpu_atom", "cpu" },
	{ "L3PMC", "amd_l3" },
	{ "DFPMC", "amd_df" },
	{ "UMCPMC", "amd_umc" },
	{ "CBO", "uncore_cbox" },
	{ "SBO", "uncore_sbox" },
	{ "MCHBM", "uncore_hbm" },
	{ "UPI LL", "uncore_upi" },
	{ "QPI LL", "uncore_qpi" },
};

static const char *text_of(const json_t *event, const char *key)
{
	return json_string_value(json_object_get(event, key)) ?: "";
}

/* Of a list, such as "0x2A,0x2B", the first serves. */
static uint64_t number_of(const json_t *event, const char *key)
{
	const json_t *value = json_object_get(event, key);

	return json_is_integer(value) ? (uint64_t)json_integer_value(value) :
					strtoull(text_of(event, key), NULL, 0);
}

static bool is_garbled(const json_t *event, const char *key)
{
	char *end;

	strtoull(text_of(event, key), &end, 0);
	return !strchr(",", end[strspn(end, " ")]);
}

/* Returns whether it is the core. */
static bool write_unit(FILE *out, const char *vendor)
{
	for (size_t i = 0; i < ARRAY_SIZE(unit_names); i++) {
		if (!strcasecmp(vendor, unit_names[i].vendor)) {
			fputs(unit_names[i].unit, out);
			return !strcmp(unit_names[i].unit, "cpu");
		}
	}
	fputs("uncore_", out);
	for (; *vendor; vendor++)
		fputc(*vendor == '/' ? '_' : kp_fold(*vendor), out);
	return false;
}

static void write_field(FILE *out, const char *field, uint64_t value)
{
	if (value)
		fprintf(out, ",%s=%#" PRIx64, field, value);
}

static void write_terms(FILE *out, const json_t *event)
{
	uint64_t code = number_of(event, "EventCode") |
			number_of(event, "ExtSel") << 8;
	uint64_t umask = number_of(event, "UMask");
	bool core = write_unit(out, text_of(event, "Unit"));
	const char *filter = text_of(event, "Filter");

	/* Some files repeat the port and class masks above the umask. */
	if (number_of(event, "PortMask") || number_of(event, "FCMask"))
		umask &= 0xff;
	else
		umask |= number_of(event, "UMaskExt") << 8;
	/* The first two fixed counters have placeholder codes. */
	if (core && !code && (umask == 1 || umask == 2) &&
	    !strncasecmp(text_of(event, "Counter"), "fixed", 5)) {
		code = umask == 1 ? 0xc0 : 0x3c;
		umask = 0;
	} else if (!core && !strcasecmp(text_of(event, "Counter"), "fixed")) {
		code = 0xff;
		umask = 0;
	}
	fprintf(out, "/event=%#" PRIx64, code);
	write_field(out, "umask", umask);
	for (size_t i = 0; i < ARRAY_SIZE(plain_fields); i++) {
		const char *field = plain_fields[i].field;

		write_field(out,
			    !core && !strcmp(field, "cmask") ? "thresh" : field,
			    number_of(event, plain_fields[i].key));
	}
	write_field(out, "config1", number_of(event, "MSRValue"));
	if (!strcasecmp(filter, "Filter1"))
		write_field(out, "config1",
			    number_of(event, "FILTER_VALUE") << 32);
	else if (strchr(filter, '='))
		fprintf(out, ",%s", filter);
	fputc('/', out);
}

static unsigned int cores_of(const struct kpcm_machine *machine,
			     const char *role)
{
	if (strcasestr(role, "atom"))
		return machine->cores & 2;
	return !strcasecmp(role, "core") || !strcmp(role, "cpu_core") ?
		       1 :
		       machine->cores;
}

static int add_event(struct kpcm_machine *machine, const json_t *event,
		     const char *role)
{
	const char *name = text_of(event, "EventName");
	struct kp_entry *entry;
	char *strings = NULL;
	size_t size;
	FILE *out;

	/* Metrics share the files. Free-running counters have no true code. */
	if (!*name || !strcasecmp(text_of(event, "CounterType"), "freerun"))
		return 0;
	if (is_garbled(event, "EventCode") || is_garbled(event, "UMask"))
		return kp_fail(EINVAL,
			       "the EventCode or UMask of %.96s is no number",
			       name);
	out = open_memstream(&strings, &size);
	if (!out)
		return kp_no_memory();
	fprintf(out, "%s%c%s%c", name, 0, text_of(event, "BriefDescription"),
		0);
	write_terms(out, event);
	entry = fclose(out) ? NULL :
			      KP_APPEND(machine->vendor.entries,
					machine->vendor.count);
	if (!entry) {
		free(strings);
		return kp_no_memory();
	}
	entry->kind = KP_EVENT;
	entry->name = strings;
	entry->description = strchr(strings, 0) + 1;
	entry->text = strchr(entry->description, 0) + 1;
	entry->cores = cores_of(machine, role) &
		       cores_of(machine, text_of(event, "Unit"));
	kp_table_link(&machine->vendor);
	return 0;
}

/* Opens a text file, past any byte order mark. */
static int open_text(const char *path, FILE **file)
{
	struct stat status;
	char mark[3];

	if (stat(path, &status))
		return kp_fail_errno("cannot read %s", path);
	if (!S_ISREG(status.st_mode))
		return kp_fail(EINVAL, "%s is not a plain file", path);
	if (status.st_size > MAX_FILE_MIB << 20)
		return kp_fail(EFBIG, "%s is past the limit of %d MiB", path,
			       MAX_FILE_MIB);
	*file = fopen(path, "re");
	if (!*file)
		return kp_fail_errno("cannot read %s", path);
	if (!fread(mark, sizeof(mark), 1, *file) ||
	    memcmp(mark, "\xef\xbb\xbf", sizeof(mark)) != 0)
		rewind(*file);
	return 0;
}

static int load_file(struct kpcm_machine *machine, const char *path,
		     const char *role)
{
	json_t *root, *events;
	json_error_t error;
	FILE *file = NULL;
	int err = open_text(path, &file);

	if (err)
		return err;
	root = json_loadf(file, 0, &error);
	fclose(file);
	if (!root)
		return kp_fail(EINVAL, "%s:%d: %s", path, error.line,
			       error.text);
	events = json_is_array(root) ? root : json_object_get(root, "Events");
	for (size_t i = 0; !err && i < json_array_size(events); i++)
		err = add_event(machine, json_array_get(events, i), role);
	json_decref(root);
	return err ? kp_fail(-err, "%s: %s", path, kpcm_error()) : 0;
}

static int is_json(const struct dirent *file)
{
	const char *dot = strrchr(file->d_name, '.');

	return file->d_name[0] != '.' && dot && !strcasecmp(dot, ".json");
}

static int load_path(struct kpcm_machine *machine, const char *path,
		     const char *role)
{
	struct dirent **files;
	int count = scandir(path, &files, is_json, alphasort), err = 0;

	if (count < 0)
		return load_file(machine, path, role);
	for (int i = 0; i < count; i++) {
		char file[PATH_MAX + NAME_MAX + 2];

		snprintf(file, sizeof(file), "%s/%s", path, files[i]->d_name);
		if (!err)
			err = load_file(machine, file, role);
		free(files[i]);
	}
	free(files);
	return err;
}

/* The pattern must match the whole id, or all of it but the stepping. */
static bool map_matches(const char *pattern, const char *id)
{
	const char *stepping = strrchr(id, '-');
	regmatch_t match;
	regex_t regex;
	bool found;

	if (regcomp(&regex, pattern, REG_EXTENDED))
		return false;
	found = !regexec(&regex, id, 1, &match, 0) && !match.rm_so &&
		(!id[match.rm_eo] || id + match.rm_eo == stepping);
	regfree(&regex);
	return found;
}

/* Linux's first match names a folder; all of perfmon's name a file each. */
static int load_mapped(struct kpcm_machine *machine, const char *folder,
		       FILE *map)
{
	char line[512], path[PATH_MAX];
	int err = 0;

	while (!err && fgets(line, sizeof(line), map)) {
		char *rest = line, *fields[7];

		line[strcspn(line, "\r\n")] = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			fields[i] = strsep(&rest, ",") ?: "";
		if (!*fields[2] || !map_matches(fields[0], machine->id) ||
		    strstr(fields[3], "metrics"))
			continue;
		snprintf(path, sizeof(path), "%s/%s", folder, fields[2]);
		err = load_path(machine, path, fields[6]);
		/* Arm's architectural events lie beside the map. */
		if (!strstr(fields[2], ".json"))
			return err ?: load_path(machine, folder, "");
	}
	return err;
}

int kpcm_event_folder(struct kpcm_machine *machine, const char *path)
{
	size_t before = machine->vendor.count;
	char map_path[PATH_MAX];
	FILE *map = NULL;
	int err;

	snprintf(map_path, sizeof(map_path), "%s/mapfile.csv", path);
	if (open_text(map_path, &map)) {
		err = load_path(machine, path, "");
	} else {
		err = load_mapped(machine, path, map);
		fclose(map);
	}
	if (!err && machine->vendor.count == before)
		return kp_fail(
			ENOENT,
			"%s has no events for %s: name the folder that has mapfile.csv, or this processor's JSON files",
			path, machine->id);
	return err;
}
