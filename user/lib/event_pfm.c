// SPDX-License-Identifier: LGPL-2.1-or-later
/* Event names from libpfm4, which is loaded only when a name needs it. */
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "event.h"

/* User, kernel, interrupt and enable: the engines set these. */
#define X86_CONTROL_BITS 0x530000ULL

static struct {
	typeof(pfm_initialize) *initialize;
	typeof(pfm_get_os_event_encoding) *encode;
	typeof(pfm_get_pmu_info) *pmu_info;
	typeof(pfm_get_event_info) *event_info;
	typeof(pfm_get_event_attr_info) *attr_info;
	typeof(pfm_get_event_next) *next;
	bool loaded;
} pfm;

static void load(void)
{
	const struct kp_symbol symbols[] = {
		{ "pfm_initialize", &pfm.initialize },
		{ "pfm_get_os_event_encoding", &pfm.encode },
		{ "pfm_get_pmu_info", &pfm.pmu_info },
		{ "pfm_get_event_info", &pfm.event_info },
		{ "pfm_get_event_attr_info", &pfm.attr_info },
		{ "pfm_get_event_next", &pfm.next },
	};

	pfm.loaded =
		!kp_load_library("libpfm.so.4", symbols, ARRAY_SIZE(symbols));
}

/* It knows only the processor that it runs on. */
static bool usable(const struct kpcm_machine *machine)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	bool ready;

	if (machine->info.source == KPCM_SOURCE_NONE)
		return false;
	pthread_once(&once, load);
	/* The program may have terminated it since, as PAPI_shutdown() does. */
	pthread_mutex_lock(&lock);
	ready = pfm.loaded && pfm.initialize() == PFM_SUCCESS;
	pthread_mutex_unlock(&lock);
	return ready;
}

/* Finds the unit, and the box, that perf knows by a type number. */
static bool find_unit(const struct kpcm_machine *machine, unsigned int type,
		      struct kpcm_code *code)
{
	if (type == PERF_TYPE_RAW) {
		KP_COPY(code->unit, machine->core_units[0]);
		if (kpcm_has_tag(machine, "x86"))
			code->config &= ~X86_CONTROL_BITS;
		return true;
	}
	for (size_t i = 0; i < machine->nr_units; i++) {
		const struct kp_unit *unit = &machine->units[i];

		for (size_t j = 0; j < unit->nr_pmus; j++) {
			if (kp_pmu_type(&unit->pmus[j]) != type)
				continue;
			KP_COPY(code->unit, unit->info.name);
			code->box = unit->pmus[j].box;
			return true;
		}
	}
	return false;
}

static bool encode(const struct kpcm_machine *machine, const char *name,
		   struct kpcm_code *code)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof(arg) };
	struct kpcm_code found = {};
	bool core;

	if (pfm.encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &arg))
		return false;
	found.config = attr.config;
	found.config1 = attr.config1;
	if (!find_unit(machine, attr.type, &found))
		return false;
	core = kp_core_type(machine, found.unit) >= 0;
	if (*code->unit ? strcmp(code->unit, found.unit) != 0 : core)
		return false;

	if (core)
		found.flags = (attr.exclude_user ? KPCM_EXCLUDE_USER : 0) |
			      (attr.exclude_kernel ? KPCM_EXCLUDE_KERNEL : 0);
	else if (strstr(name, "::"))
		found.flags = KPCM_ONE_BOX;
	if (!(found.flags & KPCM_ONE_BOX))
		found.box = 0;
	*code = found;
	return true;
}

/* The boxes of a unit are PMUs of their own: "skx_unc_imc0", "skx_unc_imc1". */
static bool name_unit(const struct kpcm_machine *machine,
		      const pfm_pmu_info_t *pmu, char unit[KPCM_NAME_SIZE])
{
	const char *kind = strstr(pmu->name, "_unc_");
	size_t length;

	kp_copy(unit, KPCM_NAME_SIZE, machine->core_units[0]);
	if (pmu->type == PFM_PMU_TYPE_CORE || !kind)
		return pmu->type == PFM_PMU_TYPE_CORE;
	kind += strlen("_unc_");
	length = strlen(kind);
	while (length && kind[length - 1] >= '0' && kind[length - 1] <= '9')
		length--;
	/* libpfm4 shortens "cbox", "sbox" and "ubox". */
	snprintf(unit, KPCM_NAME_SIZE, "uncore_%.*s%s", (int)length, kind,
		 length == 3 && !strncmp(kind + 1, "bo", 2) ? "x" : "");
	return !kind[length] || !strcmp(kind + length, "0");
}

/* Empty if libpfm4 does not have the unit. */
static const char *pfm_name_of(const struct kpcm_machine *machine,
			       struct kp_unit *unit)
{
	for (pfm_pmu_t id = PFM_PMU_NONE; !unit->pfm_name && id < PFM_PMU_MAX;
	     id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
		char name[KPCM_NAME_SIZE];

		if (!pfm.pmu_info(id, &pmu) && pmu.is_present &&
		    name_unit(machine, &pmu, name) &&
		    !strcmp(name, unit->info.name))
			unit->pfm_name = pmu.name;
	}
	unit->pfm_name = unit->pfm_name ?: "";
	return unit->pfm_name;
}

/* Unless it is told the unit, libpfm4 searches every box of every unit. */
static bool encode_in_unit(const struct kpcm_machine *machine, const char *name,
			   struct kpcm_code *code)
{
	struct kp_unit *unit = kp_unit_find(machine, code->unit);
	char text[2 * KP_EVENT_SIZE];

	if (!unit || unit->core || strstr(name, "::") ||
	    !*pfm_name_of(machine, unit))
		return encode(machine, name, code);
	snprintf(text, sizeof(text), "%s::%s", unit->pfm_name, name);
	return encode(machine, text, code);
}

static int find(struct kp_resolver *resolver, const char *name,
		struct kpcm_code *code)
{
	char text[KP_EVENT_SIZE];

	/* libpfm4 takes what precedes a comma, and ignores the rest. */
	if (strchr(name, ',') || !usable(resolver->machine))
		return 0;
	if (encode_in_unit(resolver->machine, name, code))
		return 1;

	/* In LIKWID's spelling, any underscore may be the vendor's dot. */
	if (strchr(name, '.'))
		return 0;
	KP_COPY(text, name);
	for (char *at = text; (at = strchr(at, '_')); *at++ = '_') {
		*at = ':';
		if (encode_in_unit(resolver->machine, text, code))
			return 1;
	}
	return 0;
}

static int each_umask(int index, const char *unit, kp_visit_fn *visit,
		      void *data)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	char text[KP_EVENT_SIZE];
	struct kpcm_event_name name = { text, unit, "libpfm4", NULL };
	bool any = false;
	int result = 0;

	if (pfm.event_info(index, PFM_OS_NONE, &event))
		return 0;
	for (int i = 0; !result && i < event.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		if (pfm.attr_info(index, i, PFM_OS_NONE, &attr) ||
		    attr.type != PFM_ATTR_UMASK)
			continue;
		snprintf(text, sizeof(text), "%s.%s", event.name, attr.name);
		name.description = attr.desc ?: "";
		result = visit(&name, data);
		any = true;
	}
	name.name = event.name;
	name.description = event.desc ?: "";
	return any ? result : visit(&name, data);
}

static int each(struct kpcm_machine *machine, kp_visit_fn *visit, void *data)
{
	int result = 0;

	if (!usable(machine))
		return 0;
	for (pfm_pmu_t id = PFM_PMU_NONE; !result && id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
		char unit[KPCM_NAME_SIZE];

		if (pfm.pmu_info(id, &pmu) || !pmu.is_present ||
		    !name_unit(machine, &pmu, unit))
			continue;
		for (int i = pmu.first_event; !result && i >= 0;
		     i = pfm.next(i))
			result = each_umask(i, unit, visit, data);
	}
	return result;
}

const struct kp_origin kp_pfm_origin = { "libpfm4", find, each };
