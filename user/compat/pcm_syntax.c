// SPDX-License-Identifier: LGPL-2.1-or-later
#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "pcm_syntax.h"

#define USER_BIT (1ULL << 16)
#define KERNEL_BIT (1ULL << 17)
/* Modes, pin control, interrupt and enable: the driver sets these. */
#define CORE_CONTROLS 0x5b0000ULL
/* Reset, overflow and enable. */
#define BOX_CONTROLS 0x520000ULL

/* An event's name finds the first row that has its unit. */
static const struct pcm_pmu pmus[] = {
	{ "core", "cpu", "CORE", "core", PCM_COUNTER },
	{ "atom", "cpu_atom", "CORE", "atom", PCM_COUNTER },
	{ "cha", "uncore_cha", "C", "CBO", PCM_COUNTER },
	{ "cbo", "uncore_cha", "C", "CBO", PCM_COUNTER },
	{ "imc", "uncore_imc", "CHAN", "IMC", PCM_COUNTER },
	{ "upi", "uncore_upi", "LINK", "XPI", PCM_COUNTER },
	{ "xpi", "uncore_upi", "LINK", "XPI", PCM_COUNTER },
	{ "qpi", "uncore_upi", "LINK", "XPI", PCM_COUNTER },
	{ "m3upi", "uncore_m3upi", "LINK", "M3UPI", PCM_COUNTER },
	{ "m2m", "uncore_m2m", "MC", "M2M", PCM_COUNTER },
	{ "ha", "uncore_ha", "HA", "HA", PCM_COUNTER },
	{ "pcu", "uncore_pcu", "P", "PCU", PCM_COUNTER },
	{ "ubox", "uncore_ubox", "U", "UBOX", PCM_COUNTER },
	{ "iio", "uncore_iio", "IIO", "IIO", PCM_COUNTER },
	{ "irp", "uncore_irp", "IRP", "IRP", PCM_COUNTER },
	{ "mdf", "uncore_mdf", "MDF", "MDF", PCM_COUNTER },
	{ "cxlcm", "uncore_cxlcm", "CXLCM", "CXLCM", PCM_COUNTER },
	{ "cxldp", "uncore_cxldp", "CXLDP", "CXLDP", PCM_COUNTER },
	{ "thread_msr", NULL, "CORE", "", PCM_THREAD_MSR },
	{ "package_msr", NULL, "", "", PCM_PACKAGE_MSR },
	{ "pcicfg", NULL, "", "", PCM_PCI },
	{ "mmio", NULL, "", "", PCM_MMIO },
};

/* The free-running registers that need no root. */
static const struct {
	enum pcm_reach reach;
	uint64_t address;
	const char *event;
} known_msrs[] = {
	{ PCM_THREAD_MSR, 0x10, "tsc" },
	{ PCM_THREAD_MSR, 0x34, "smi" },
	{ PCM_THREAD_MSR, 0xe7, "mperf" },
	{ PCM_THREAD_MSR, 0xe8, "aperf" },
	{ PCM_THREAD_MSR, 0x3fd, "cstate_core/c6-residency/" },
	{ PCM_PACKAGE_MSR, 0x60d, "cstate_pkg/c2-residency/" },
	{ PCM_PACKAGE_MSR, 0x3f9, "cstate_pkg/c6-residency/" },
};

__attribute__((format(printf, 2, 3))) static bool
refuse(struct pcm_event_text *event, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(event->error, sizeof(event->error), format, args);
	va_end(args);
	return false;
}

__attribute__((format(printf, 2, 3))) static bool
append(struct pcm_event_text *event, const char *format, ...)
{
	size_t length = strlen(event->counted);
	size_t room = sizeof(event->counted) - length;
	va_list args;
	int size;

	va_start(args, format);
	size = vsnprintf(event->counted + length, room, format, args);
	va_end(args);
	return (size_t)size < room || refuse(event, "it has too many terms");
}

bool pcm_read_number(const char *text, uint64_t *number)
{
	char *end;

	if (!text || !isdigit((unsigned char)*text))
		return false;
	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return !*end && !errno;
}

static bool need_number(struct pcm_event_text *event, const char *term,
			const char *text, uint64_t *number)
{
	return pcm_read_number(text, number) ||
	       refuse(event, "%s needs a number, in decimal or after 0x", term);
}

static bool begin(const char *text, char copy[PCM_TEXT_SIZE],
		  struct pcm_event_text *event)
{
	*event = (struct pcm_event_text){ .pmu = pmus, .width = 32 };
	if (strlen(text) >= PCM_TEXT_SIZE)
		return refuse(event, "it is past the limit of %d characters",
			      PCM_TEXT_SIZE - 1);
	for (const char *at = text; *at; at++)
		if (iscntrl((unsigned char)*at) && *at != '\t')
			return refuse(event, "it has a control character");
	memcpy(copy, text, strlen(text) + 1);
	return true;
}

static void set_name(struct pcm_event_text *event, const char *name)
{
	snprintf(event->name, sizeof(event->name), "%s", name);
}

/* The library has the last word on what was put together. */
static bool finish(struct kpcm_machine *machine, struct pcm_event_text *event)
{
	struct kpcm_event codes;

	if (strpbrk(event->counted, "{}"))
		return refuse(event, "it has a brace");
	return !kpcm_event_resolve(machine, event->counted, &codes) ||
	       refuse(event, "%s", kpcm_error());
}

/* Cuts "PMU/TERMS/" in two. Returns the terms, or NULL for a name. */
static char *cut_terms(char *text)
{
	char *terms = strchr(text, '/');
	size_t length;

	if (!terms)
		return NULL;
	*terms++ = '\0';
	length = strlen(terms);
	if (length && terms[length - 1] == '/')
		terms[length - 1] = '\0';
	return terms;
}

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && isblank((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t");
}

bool pcm_parse_core(struct kpcm_machine *machine, const char *text,
		    struct pcm_event_text *event)
{
	char copy[PCM_TEXT_SIZE], *terms;
	bool ok = begin(text, copy, event);
	const char *comma = "";

	if (!ok)
		return false;
	set_name(event, text);
	terms = cut_terms(copy);
	if (!terms)
		return append(event, "%s", copy) && finish(machine, event);
	if (strcasecmp(copy, "cpu") != 0)
		return refuse(event, "it must start with cpu/");
	ok = append(event, "cpu/");
	while (ok && terms) {
		char *term = trim(strsep(&terms, ","));

		if (!strncasecmp(term, "name=", 5)) {
			set_name(event, term + 5);
		} else if (strncasecmp(term, "pc=", 3) != 0) {
			/* That one is hexadecimal, with or without its 0x. */
			if (!strncasecmp(term, "offcore_rsp=", 12) &&
			    strncasecmp(term + 12, "0x", 2) != 0)
				ok = append(event, "%soffcore_rsp=0x%s", comma,
					    term + 12);
			else
				ok = append(event, "%s%s", comma, term);
			comma = ",";
		}
	}
	return ok && append(event, "/") && finish(machine, event);
}

static const struct pcm_pmu *find_pmu(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++)
		if (!strcasecmp(pmus[i].name, name))
			return &pmus[i];
	return NULL;
}

static bool take_term(struct pcm_event_text *event, char *value,
		      bool *configured)
{
	const char *term = trim(strsep(&value, "="));
	uint64_t width;

	value = value ? trim(value) : NULL;
	if (!strcasecmp(term, "fixed") && !value) {
		event->fixed = true;
		return true;
	}
	if (!strcasecmp(term, "name") && value) {
		set_name(event, value);
		return true;
	}
	if (!strcasecmp(term, "width")) {
		if (!pcm_read_number(value, &width) ||
		    (width != 16 && width != 32 && width != 64))
			return refuse(event, "width is 16, 32 or 64");
		event->width = width;
		return true;
	}
	if (!strcasecmp(term, "config")) {
		*configured = true;
		return need_number(event, term, value, &event->configs[0]);
	}
	if (!strncasecmp(term, "config", 6) && term[6] >= '1' &&
	    term[6] <= '5' && !term[7])
		return need_number(event, term, value,
				   &event->configs[term[6] - '0']);
	return refuse(event, "unknown term '%s'", term);
}

static bool finish_register(struct pcm_event_text *event)
{
	enum pcm_reach reach = event->pmu->reach;
	bool msr = reach == PCM_THREAD_MSR || reach == PCM_PACKAGE_MSR;
	const uint64_t *configs = event->configs;
	const char *kind;

	if (configs[msr ? 1 : 2] > 1)
		return refuse(event, "the kind is 0 (value) or 1 (difference)");
	if (configs[0] > (msr ? UINT32_MAX : UINT16_MAX))
		return refuse(event, "config is too large");
	if (!msr &&
	    (configs[1] > UINT32_MAX || configs[1] % (event->width / 8)))
		return refuse(event, "the offset is too large, or not aligned");
	event->difference = configs[msr ? 1 : 2];
	event->width = msr ? 64 : event->width;
	kind = event->difference ? "freerun" : "static";
	if (!*event->name && msr)
		snprintf(event->name, sizeof(event->name),
			 "%s/MSR 0x%" PRIx64 "/%s", event->pmu->name,
			 configs[0], kind);
	else if (!*event->name)
		snprintf(event->name, sizeof(event->name),
			 "%s/deviceID 0x%" PRIx64 "/offset 0x%" PRIx64 "/%s",
			 event->pmu->name, configs[0], configs[1], kind);
	for (size_t i = 0; event->difference && i < ARRAY_SIZE(known_msrs); i++)
		if (known_msrs[i].reach == reach &&
		    known_msrs[i].address == configs[0])
			return append(event, "%s", known_msrs[i].event);
	return true;
}

/* The event says which of the extra registers it uses. */
static uint64_t core_filter(const uint64_t *configs)
{
	switch (configs[0] & 0xff) {
	case 0xb7:
	case 0x2a:
		return configs[1];
	case 0xbb:
	case 0x2b:
		return configs[2] ?: configs[1];
	case 0xcd:
		return configs[3];
	case 0xc6:
		return configs[4];
	default:
		return 0;
	}
}

static bool finish_core(struct kpcm_machine *machine,
			struct pcm_event_text *event)
{
	uint64_t config = event->configs[0];

	if (event->fixed)
		return true;
	if (!(config & (USER_BIT | KERNEL_BIT)))
		return refuse(
			event,
			"it counts in no mode: config needs bit 16 or 17, as in 0x4300c5");
	return append(event, "%s/config=%#" PRIx64 ",config1=%#" PRIx64 "/%s%s",
		      event->pmu->unit, (uint64_t)(config & ~CORE_CONTROLS),
		      core_filter(event->configs), config & USER_BIT ? "u" : "",
		      config & KERNEL_BIT ? "k" : "") &&
	       finish(machine, event);
}

static bool finish_box(struct kpcm_machine *machine,
		       struct pcm_event_text *event)
{
	const char *unit = event->pmu->unit;
	const uint64_t *configs = event->configs;

	if (configs[1] > UINT32_MAX || configs[2] > UINT32_MAX)
		return refuse(event, "a filter has 32 bits");
	if (event->fixed && !strcmp(unit, "uncore_imc"))
		set_name(event, "DRAMClocks");
	else if (event->fixed && !strcmp(unit, "uncore_ubox"))
		set_name(event, "UncoreClocks");
	else if (event->fixed)
		return refuse(event, "only core, imc and ubox have 'fixed'");
	if (!kpcm_has_tag(machine, "mesh") && !strcmp(unit, "uncore_cha"))
		unit = "uncore_cbox";
	if (!kpcm_has_tag(machine, "mesh") && !strcmp(unit, "uncore_upi"))
		unit = "uncore_qpi";
	return append(event, "%s/config=%#" PRIx64 ",config1=%#" PRIx64 "/",
		      unit,
		      event->fixed ? 0xff :
				     (uint64_t)(configs[0] & ~BOX_CONTROLS),
		      configs[1] | configs[2] << 32) &&
	       finish(machine, event);
}

static bool parse_terms(struct kpcm_machine *machine, const char *pmu,
			char *terms, struct pcm_event_text *event)
{
	bool configured = false;

	event->pmu = *pmu ? find_pmu(pmu) : pmus;
	if (!event->pmu)
		return refuse(event, "kpcm has no PMU named '%s'", pmu);
	while (terms)
		if (!take_term(event, strsep(&terms, ","), &configured))
			return false;
	if (!configured && (!event->fixed || event->pmu <= &pmus[1]))
		return refuse(event, "it has no config");
	if (event->pmu->reach != PCM_COUNTER)
		return finish_register(event);
	return event->pmu <= &pmus[1] ? finish_core(machine, event) :
					finish_box(machine, event);
}

static bool parse_msr_event(char *terms, struct pcm_event_text *event)
{
	bool addressed = false;

	event->pmu = find_pmu("package_msr");
	while (terms) {
		const char *term = strsep(&terms, ":");

		if (!strncasecmp(term, "msr=", 4))
			addressed = pcm_read_number(term + 4, event->configs);
		else if (!strcasecmp(term, "scope=thread"))
			event->pmu = find_pmu("thread_msr");
		else if (!strcasecmp(term, "type=freerun"))
			event->configs[1] = 1;
		else if (strcasecmp(term, "type=static") != 0 &&
			 strcasecmp(term, "scope=package") != 0)
			return refuse(event, "unknown modifier '%s'", term);
	}
	return addressed ? finish_register(event) :
			   refuse(event, "it needs msr=NUMBER");
}

/* A modifier and the library's field for it: on a core, and on a box. */
static const struct {
	const char *prefix, *core, *box;
} modifiers[] = {
	{ "ocr_msr_val=", "offcore_rsp", NULL },
	{ "tid=", NULL, "tid_en,filter_tid" },
	{ "opc=", NULL, "filter_opc0" },
	{ "nc=", NULL, "filter_nc" },
	{ "isoc=", NULL, "filter_isoc" },
	{ "state=", NULL, "filter_state" },
	{ "t=", "cmask", "thresh" },
	{ "amt", "any", NULL },
	{ "c", "cmask", "thresh" },
	{ "e", "edge", "edge" },
	{ "i", "inv", "inv" },
	{ "u", "umask", "umask" },
};

/* Returns whether it is one that replaces half of a register. */
static bool set_half(const char *term, struct kpcm_code *code)
{
	const char *equals = strchrnul(term, '=');
	uint64_t value;

	if (!*equals || !pcm_read_number(equals + 1, &value) ||
	    value > UINT32_MAX)
		return false;
	if (!strncasecmp(term, "filter0=", 8))
		code->config1 = code->config1 >> 32 << 32 | value;
	else if (!strncasecmp(term, "filter1=", 8))
		code->config1 = (uint32_t)code->config1 | value << 32;
	else if (!strncasecmp(term, "umask_ext=", 10))
		code->config = (uint32_t)code->config | value << 32;
	else
		return false;
	return true;
}

static bool append_modifier(struct pcm_event_text *event, const char *term,
			    bool core)
{
	if (core && !strcasecmp(term, "tx"))
		return append(event, ",in_tx");
	if (core && !strcasecmp(term, "cp"))
		return append(event, ",in_tx_cp");
	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++) {
		const char *field = core ? modifiers[i].core : modifiers[i].box;
		size_t length = strlen(modifiers[i].prefix);
		uint64_t value;

		if (field && !strncasecmp(term, modifiers[i].prefix, length) &&
		    pcm_read_number(term + length, &value))
			return append(event, ",%s=%" PRIu64, field, value);
	}
	return refuse(event, "unknown modifier '%s'", term);
}

static bool parse_named(struct kpcm_machine *machine, char *terms,
			struct pcm_event_text *event)
{
	const char *name = strsep(&terms, ":");
	bool user = false, kernel = false, core;
	char fields[PCM_TEXT_SIZE];
	struct kpcm_event named;
	struct kpcm_code *code = named.codes;

	if (!strcasecmp(name, "MSR_EVENT"))
		return parse_msr_event(terms, event);
	if (kpcm_event_resolve(machine, name, &named))
		return refuse(event, "%s", kpcm_error());
	core = !strncmp(code->unit, "cpu", 3);
	for (; !core || event->pmu != pmus; event->pmu++) {
		if (!event->pmu->unit)
			return refuse(event,
				      "pcm-raw has no layout for unit %s",
				      code->unit);
		if (!strcmp(event->pmu->unit, code->unit))
			break;
	}
	while (terms) {
		const char *term = strsep(&terms, ":");

		if (core && !strcasecmp(term, "USER"))
			user = true;
		else if (core && !strcasecmp(term, "SUP"))
			kernel = true;
		else if ((core || !set_half(term, code)) &&
			 !append_modifier(event, term, core))
			return false;
	}
	memcpy(fields, event->counted, sizeof(fields));
	*event->counted = '\0';
	/* On a hybrid processor the name has a code for each core type. */
	if (core)
		return append(event, "cpu/%s%s/%s%s", name, fields,
			      user ? "u" : "", kernel ? "k" : "") &&
		       finish(machine, event);
	return append(event, "%s/config=%#" PRIx64 ",config1=%#" PRIx64 "%s/",
		      code->unit, code->config, code->config1, fields) &&
	       finish(machine, event);
}

bool pcm_parse_raw(struct kpcm_machine *machine, const char *text,
		   struct pcm_event_text *event)
{
	char copy[PCM_TEXT_SIZE], *terms;

	if (!begin(text, copy, event))
		return false;
	terms = cut_terms(copy);
	if (terms)
		return parse_terms(machine, trim(copy), terms, event);
	set_name(event, text);
	return parse_named(machine, copy, event);
}
