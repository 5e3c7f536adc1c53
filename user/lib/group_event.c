// SPDX-License-Identifier: LGPL-2.1-or-later
/* Puts LIKWID's counters, event names and options in the resolver's terms. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "group.h"

/* In user/data/likwid.txt, names whose meaning is LIKWID's alone. */
#define OWN_MEANING "likwid."

/* The first row that fits wins. Without a unit, the event's name tells it. */
static const struct family {
	struct kpcm_likwid_family likwid;
	const char *tag;
	const char *unit;
} families[] = {
	{ { "PMC", "", false }, "all", "cpu" },
	{ { "FIXC", "", false }, "all", NULL },
	{ { "TMA", "", false }, "all", NULL },
	{ { "FIXC", "", false }, "all", "msr" },
	{ { "APERF", "", false }, "all", "msr" },
	{ { "MPERF", "", false }, "all", "msr" },
	{ { "PPERF", "", false }, "all", "msr" },
	{ { "PWR", "", false }, "all", "power" },
	{ { "TMP", "", false }, "all", "thermal_core" },
	{ { "VTG", "", false }, "all", "voltage" },
	{ { "CPMC", "", false }, "all", "amd_l3" },
	{ { "DFC", "", false }, "all", "amd_df" },
	{ { "UMC", "", true }, "all", "amd_umc" },
	{ { "MBOX", "UNC_M_", true }, "all", "uncore_imc" },
	{ { "MDEV", "", true }, "all", "uncore_imc_free_running" },
	{ { "HBM", "UNC_MCHBM_", true }, "all", "uncore_hbm" },
	{ { "CBOX", "UNC_CHA_", true }, "mesh", "uncore_cha" },
	{ { "CBOX", "UNC_C_", true }, "all", "uncore_cbox" },
	{ { "SBOX", "UNC_UPI_", true }, "skx", "uncore_upi" },
	{ { "QBOX", "UNC_UPI_", true }, "icx", "uncore_upi" },
	{ { "UPI", "UNC_UPI_", true }, "all", "uncore_upi" },
	{ { "QBOX", "UNC_Q_", true }, "all", "uncore_qpi" },
	{ { "SBOX", "UNC_M3UPI_", true }, "icx", "uncore_m3upi" },
	{ { "SBOX", "UNC_S_", true }, "all", "uncore_sbox" },
	{ { "RBOX", "UNC_M3UPI_", true }, "mesh", "uncore_m3upi" },
	{ { "RBOX", "UNC_R3_", true }, "all", "uncore_r3qpi" },
	{ { "M2M", "UNC_M2M_", true }, "all", "uncore_m2m" },
	{ { "BBOX", "UNC_M2M_", true }, "mesh", "uncore_m2m" },
	{ { "BBOX", "UNC_H_", true }, "all", "uncore_ha" },
	{ { "IBOX", "UNC_IIO_", true }, "mesh", "uncore_iio" },
	{ { "IRP", "UNC_I_", true }, "all", "uncore_irp" },
	{ { "WBOX", "UNC_P_", false }, "all", "uncore_pcu" },
	{ { "UBOX", "UNC_U_", false }, "all", "uncore_ubox" },
};

/* Each has its term for the core and for other units, where it has one. */
static const struct option {
	const char *names;
	const char *core;
	const char *uncore;
	bool has_value;
} options[] = {
	{ "EDGEDETECT", "edge", "edge", false },
	{ "INVERT", "inv", "inv", false },
	{ "THRESHOLD", "cmask", "thresh", true },
	{ "ANYTHREAD", "any", NULL, false },
	{ "IN_TRANS,IN_TRANSACTION", "in_tx", NULL, false },
	{ "IN_TRANS_ABORTED,IN_TRANSACTION_ABORTED", "in_tx_cp", NULL, false },
	{ "CONFIG", "event", "event", true },
	{ "UMASK", "umask", "umask", true },
	{ "STATE", NULL, "filter_state", true },
	{ "OPCODE", NULL, "filter_opc", true },
	{ "NID", NULL, "filter_nid", true },
	{ "TID", NULL, "tid_en,filter_tid", true },
	{ "OCCUPANCY", NULL, "occ_sel", true },
	{ "OCC_EDGEDETECT,OCCUPANCY_EDGEDETECT", NULL, "occ_edge", false },
	{ "OCC_INVERT,OCCUPANCY_INVERT", NULL, "occ_invert", false },
};

/* An event on its way to the resolver's form. */
struct draft {
	struct kpcm_machine *machine;
	const struct family *family;
	struct kpcm_code code; /* of the bare name */
	char terms[KP_EVENT_SIZE];
	uint64_t offcore;
	bool core;
	bool kernel;
};

static const struct family *find_family(const struct kpcm_machine *machine,
					const char *counter, int *box)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		const struct family *family = &families[i];
		size_t length = strlen(family->likwid.name);
		const char *number = counter + length;

		if (strncasecmp(counter, family->likwid.name, length) != 0 ||
		    !kpcm_has_tag(machine, family->tag))
			continue;
		/* A star stands for all the boxes. */
		if (!family->likwid.boxes || *number == '*')
			return family;
		/* Some groups leave out the number of box 0. */
		*box = 0;
		for (; isdigit((unsigned char)*number) && *box < 1000; number++)
			*box = *box * 10 + *number - '0';
		return family;
	}
	return NULL;
}

const struct kpcm_likwid_family *
kpcm_likwid_family(const struct kpcm_machine *machine, const char *unit)
{
	if (kp_core_type(machine, unit) >= 0)
		unit = "cpu";
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (families[i].unit && !strcmp(families[i].unit, unit) &&
		    kpcm_has_tag(machine, families[i].tag))
			return &families[i].likwid;
	return NULL;
}

static int try_name(struct draft *draft, const char *scheme, const char *prefix,
		    const char *name, bool built_in)
{
	struct kp_resolver resolver = { draft->machine, draft->machine->cores,
					.built_in = built_in };
	const char *unit = draft->family->unit;
	char text[2 * KP_EVENT_SIZE];
	struct kpcm_event event;
	int err;

	snprintf(draft->terms, sizeof(draft->terms), "%s%s%s", scheme, prefix,
		 name);
	if (unit)
		snprintf(text, sizeof(text), "%s/%s/", unit, draft->terms);
	err = kp_resolve(&resolver, unit ? text : draft->terms, &event);
	draft->code = event.codes[0];
	return err;
}

/* The tables come first in every spelling, since libpfm4 is slow to load. */
static int find_name(struct draft *draft, const char *name)
{
	const char *prefix = draft->family->likwid.prefix,
		   *unit = draft->family->unit;
	int err;

	if (strlen(name) > KP_EVENT_SIZE / 2 || strpbrk(name, "/{}:"))
		return kp_fail(EINVAL, "'%.64s' is not an event's name", name);
	if (!strcasecmp(name, "GENERIC_EVENT"))
		return try_name(draft, "", "", "event=0", true);
	if (!try_name(draft, OWN_MEANING, prefix, name, true) ||
	    !try_name(draft, "", prefix, name, true) ||
	    (*prefix && !try_name(draft, "", "", name, true)))
		return 0;
	if (unit && strcmp(unit, "cpu") != 0 &&
	    !kp_unit_find(draft->machine, unit))
		return kp_unit_missing(draft->machine, unit);
	err = try_name(draft, "", prefix, name, false);
	if (err == -EOPNOTSUPP && strstr(kpcm_error(), "lacks this event"))
		return kp_fail(EOPNOTSUPP, "this processor has no event %s",
			       name);
	/* Not in the resolver's spelling, but with its suggestions. */
	if (err == -ENOENT)
		return kp_fail(ENOENT, "unknown event '%s'%s", name,
			       strchrnul(kpcm_error(), ';'));
	return err;
}

static void add_term(struct draft *draft, const char *field, uint64_t value)
{
	size_t length = strlen(draft->terms);

	/* The resolver refuses a text that has been cut short here. */
	snprintf(draft->terms + length, sizeof(draft->terms) - length,
		 ",%s=%#" PRIx64, field, value);
}

/* Values are hexadecimal, with or without 0x. */
static int parse_value(const char *option, const char *text, uint64_t *value)
{
	char *end;

	errno = 0;
	if (text && isxdigit((unsigned char)*text)) {
		*value = strtoull(text, &end, 16);
		if (!*end && !errno)
			return 0;
	}
	return kp_fail(EINVAL, "option %s needs a hexadecimal value", option);
}

static int add_match(struct draft *draft, const char *option, uint64_t value)
{
	bool first = !strcmp(option, "MATCH0");

	if (draft->core)
		draft->offcore |= first ? value : value << 16;
	else if (first && !kpcm_has_tag(draft->machine, "skx") &&
		 !strcmp(draft->code.unit, "uncore_cha"))
		add_term(draft, "umask",
			 value << 8 | (draft->code.config >> 8 & 0xff));
	else
		return kp_fail(EINVAL, "option %s is not supported on %s",
			       option, draft->code.unit);
	return 0;
}

static int add_listed(struct draft *draft, const struct option *option,
		      const char *name, const char *text)
{
	const char *field = draft->core ? option->core : option->uncore;
	uint64_t value = 1;

	if (!field)
		return kp_fail(EINVAL, "option %s is not supported on %s", name,
			       draft->code.unit);
	if ((text || option->has_value) && parse_value(name, text, &value))
		return -EINVAL;
	if (!strcmp(field, "filter_opc") && kpcm_has_tag(draft->machine, "skx"))
		field = "filter_opc0";
	add_term(draft, field, value);
	/* An edge is that of a comparison. */
	if (!strcmp(field, "edge") && !(draft->code.config >> 24 & 0xff) &&
	    value)
		add_term(draft, draft->core ? "cmask" : "thresh", 1);
	if (kp_listed("cmask,thresh", field))
		draft->code.config |= 1U << 24;
	return 0;
}

static int add_option(struct draft *draft, char *text)
{
	char *name = strsep(&text, "=");
	uint64_t value;

	for (char *at = name; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	if (!strcmp(name, "KERNEL")) {
		draft->kernel = true;
		return 0;
	}
	if (kp_listed("MATCH0,MATCH1", name))
		return parse_value(name, text, &value) ?:
			       add_match(draft, name, value);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (kp_listed(options[i].names, name))
			return add_listed(draft, &options[i], name, text);
	return kp_fail(EINVAL, "option '%.32s' is unknown or not supported",
		       name);
}

static int add_options(struct draft *draft, const char *counter)
{
	char copy[KP_EVENT_SIZE], *rest = copy;
	int err = 0;

	if (strlen(counter) >= sizeof(copy))
		return kp_fail(E2BIG,
			       "a counter is past the limit of %zu characters",
			       sizeof(copy) - 1);
	KP_COPY(copy, counter);
	strsep(&rest, ":");
	while (!err && rest)
		err = add_option(draft, strsep(&rest, ":"));
	if (draft->offcore)
		add_term(draft, "offcore_rsp", draft->offcore);
	return err;
}

/* Checks the whole, and leaves it in the event. */
static int finish(const struct draft *draft, struct kp_group_event *event)
{
	char text[2 * KP_EVENT_SIZE], box[16] = "";
	const char *unit = draft->core ? "cpu" : draft->code.unit;
	const char *mode = draft->core && !draft->kernel ? "u" : "";
	struct kpcm_event whole;
	int err;

	event->unit = kp_unit_find(draft->machine, draft->code.unit);
	if (event->box > 0 &&
	    kp_has_spare_channels(draft->machine, event->unit))
		event->box += event->box / 2;
	if (event->box >= 0)
		snprintf(box, sizeof(box), "_%d", event->box);
	snprintf(text, sizeof(text), "%s%s/%s/%s", unit, box, draft->terms,
		 mode);
	err = kpcm_event_resolve(draft->machine, text, &whole);
	if (err)
		return err;
	/* Every use of the variable resolves it again, and a code is quickest. */
	if (whole.nr_codes == 1 && !whole.lacking)
		snprintf(text, sizeof(text),
			 "%s%s/config=%#" PRIx64 ",config1=%#" PRIx64 "/%s",
			 unit, box, whole.codes->config, whole.codes->config1,
			 mode);
	return asprintf(&event->formula, "{%s}", text) < 0 ? kp_no_memory() : 0;
}

/* Such as the top-down shares, which are no count of one event. */
static const char *find_quantity(const struct kpcm_machine *machine,
				 const char *name)
{
	for (size_t i = 0; i < machine->own.count; i++) {
		const struct kp_entry *entry = &machine->own.entries[i];

		if (entry->kind == KP_QUANTITY &&
		    !strncmp(entry->name, OWN_MEANING, strlen(OWN_MEANING)) &&
		    kp_same_name(entry->name + strlen(OWN_MEANING), name))
			return entry->name;
	}
	return NULL;
}

int kp_group_resolve(struct kpcm_group *group, struct kp_group_event *event)
{
	struct kpcm_machine *machine = group->machine;
	const char *quantity = find_quantity(machine, event->name);
	struct draft draft = { .machine = machine };
	int err;

	draft.family = find_family(machine, event->counter, &event->box);
	if (!draft.family)
		return kp_fail(ENOENT, "unknown counter '%.64s'",
			       event->counter);
	if (quantity) {
		event->derived = true;
		event->formula = strdup(quantity);
		return event->formula ? 0 : kp_no_memory();
	}
	err = find_name(&draft, event->name);
	if (err)
		return err;
	draft.core = kp_core_type(machine, draft.code.unit) >= 0;
	return add_options(&draft, event->counter) ?: finish(&draft, event);
}
