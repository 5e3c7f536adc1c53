// SPDX-License-Identifier: LGPL-2.1-or-later
/* Puts a field such as "umask" into its bits of an event code. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"

int kp_core_type(const struct kpcm_machine *machine, const char *unit)
{
	for (int type = 0; machine->cores >> type; type++)
		if (!strcmp(unit, machine->core_units[type]))
			return type;
	return -1;
}

/* The tables serve where the module drives a unit that perf does not. */
static const char *own_format(const struct kpcm_machine *machine,
			      const char *unit, const char *field)
{
	int type = kp_core_type(machine, unit);
	unsigned int cores = type < 0 ? KP_ALL_CORES : 1U << type;
	size_t length = strlen(field);

	kp_for_candidates(entry, &machine->own, "") {
		if (entry->kind != KP_FORMAT || !(entry->cores & cores) ||
		    !kp_listed(entry->name, type < 0 ? unit : "cpu"))
			continue;
		for (const char *at = entry->text; *at;
		     at += strcspn(at, " ")) {
			at += strspn(at, " ");
			if (!strncmp(at, field, length) && at[length] == '=')
				return at + length + 1;
		}
	}
	return NULL;
}

/* @format reads "config1:0-7,32-35". Returns what did not fit. */
static uint64_t deposit(struct kpcm_code *code, const char *format,
			uint64_t value)
{
	uint64_t *config = &code->config;
	char *end;

	if (!strncmp(format, "config1:", 8)) {
		config = &code->config1;
		format += 8;
	} else if (!strncmp(format, "config:", 7)) {
		format += 7;
	}
	do {
		unsigned long bit = strtoul(format, &end, 10), last = bit;

		if (end == format)
			break;
		if (*end == '-')
			last = strtoul(end + 1, &end, 10);
		for (; bit <= last && bit < 64; bit++, value >>= 1)
			*config = (*config & ~(1ULL << bit)) | (value & 1)
								       << bit;
		format = end + 1;
	} while (*end == ',');
	return value;
}

int kp_set_field(const struct kpcm_machine *machine, struct kpcm_code *code,
		 const char *field, uint64_t value)
{
	const struct kp_unit *unit = kp_unit_find(machine, code->unit);
	const char *format;
	char text[64];

	if (!strcmp(field, "config"))
		format = "config:0-63";
	else if (!strcmp(field, "config1"))
		format = "config1:0-63";
	else
		format = own_format(machine, code->unit, field);
	/* A word with a dot is an event's name. */
	if (!format && unit && unit->nr_pmus && !strchr(field, '.') &&
	    !kp_read_text(text, sizeof(text), KP_PMU_FOLDER "/%s/format/%s",
			  unit->pmus[0].name, field))
		format = text;
	if (!format)
		return 0;
	if (deposit(code, format, value))
		return kp_fail(EINVAL,
			       "%#" PRIx64 " does not fit in field '%s' of %s",
			       value, field, code->unit);
	return 1;
}
