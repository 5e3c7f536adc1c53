// SPDX-License-Identifier: LGPL-2.1-or-later
/* LIKWID's lists of CPUs, whose order decides where threads are pinned. */
#include <ctype.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "likwid.h"

#define KINDS "NSDCM"

/* A CPU that this process may run on. */
struct place {
	const struct kpcm_cpu *cpu;
	unsigned int thread; /* its rank in its core */
};

struct chooser {
	const struct kpcm_machine *machine;
	const char *text; /* for messages */
	struct place places[KPCM_MAX_CPUS]; /* a core's threads are neighbours */
	size_t nr_places;
	bool confined; /* by a cpuset or an affinity mask */
	struct likwid_cpus domain;
	struct likwid_cpus *result;
};

__attribute__((noreturn)) static void refuse(const struct chooser *chooser,
					     const char *cause)
{
	die(EXIT_USAGE, "bad CPU list '%s': %s", chooser->text, cause);
}

static uint64_t core_key(const struct kpcm_cpu *cpu)
{
	return (uint64_t)cpu->socket << 48 | (uint64_t)cpu->die << 32 |
	       cpu->core;
}

static int compare_places(const void *a, const void *b)
{
	const struct kpcm_cpu *x = ((const struct place *)a)->cpu;
	const struct kpcm_cpu *y = ((const struct place *)b)->cpu;

	if (core_key(x) != core_key(y))
		return core_key(x) < core_key(y) ? -1 : 1;
	return (int)x->cpu - (int)y->cpu;
}

static void find_places(struct chooser *chooser)
{
	cpu_set_t allowed[KPCM_MAX_CPUS / CPU_SETSIZE];
	struct place *places = chooser->places;
	const struct kpcm_cpu *cpu;

	if (sched_getaffinity(0, sizeof(allowed), allowed))
		memset(allowed, 0xff, sizeof(allowed));
	for (size_t i = 0; (cpu = kpcm_cpu(chooser->machine, i)); i++) {
		if (!cpu->online)
			continue;
		if (CPU_ISSET_S(cpu->cpu, sizeof(allowed), allowed))
			places[chooser->nr_places++].cpu = cpu;
		else
			chooser->confined |= !cpu->isolated;
	}
	qsort(places, chooser->nr_places, sizeof(*places), compare_places);
	for (size_t i = 1; i < chooser->nr_places; i++)
		if (core_key(places[i].cpu) == core_key(places[i - 1].cpu))
			places[i].thread = places[i - 1].thread + 1;
}

static unsigned int node_of(unsigned int cpu)
{
	unsigned int node = 0;
	char pattern[64];
	glob_t found;

	snprintf(pattern, sizeof(pattern),
		 "/sys/devices/system/cpu/cpu%u/node[0-9]*", cpu);
	if (!glob(pattern, 0, NULL, &found))
		node = strtoul(strrchr(*found.gl_pathv, 'e') + 1, NULL, 10);
	globfree(&found);
	return node;
}

static uint64_t domain_key(const struct kpcm_cpu *cpu, char kind)
{
	uint64_t socket = (uint64_t)cpu->socket << 32;

	if (kind == 'M')
		return node_of(cpu->cpu);
	if (kind == 'N')
		return 0;
	return socket | (kind == 'D' ? cpu->die : kind == 'C' ? cpu->l3 : 0);
}

/* Numbers each CPU's domain over the whole machine. Returns how many exist. */
static unsigned int number_domains(const struct chooser *chooser, char kind,
				   unsigned int numbers[KPCM_MAX_CPUS])
{
	size_t count = kpcm_info(chooser->machine)->nr_cpus;
	uint64_t *keys = must(calloc(count, sizeof(*keys))), least = 0;
	unsigned int number = 0;

	for (size_t i = 0; i < count; i++)
		keys[i] = domain_key(kpcm_cpu(chooser->machine, i), kind);
	for (;; number++) {
		uint64_t next = UINT64_MAX;

		for (size_t i = 0; i < count; i++)
			if (keys[i] >= least && keys[i] < next)
				next = keys[i];
		if (next == UINT64_MAX)
			break;
		for (size_t i = 0; i < count; i++)
			if (keys[i] == next)
				numbers[kpcm_cpu(chooser->machine, i)->cpu] =
					number;
		least = next + 1;
	}
	free(keys);
	return number;
}

static void add(const struct chooser *chooser, struct likwid_cpus *cpus,
		unsigned int cpu)
{
	if (cpus->count == KPCM_MAX_CPUS)
		refuse(chooser, "it is past the limit of 4096 CPUs");
	cpus->numbers[cpus->count++] = cpu;
}

/* With @spread, every core's first thread comes before any second one. */
static void fill_domain(struct chooser *chooser, const unsigned int *numbers,
			unsigned int number, bool spread)
{
	bool more = true;

	chooser->domain.count = 0;
	for (unsigned int thread = 0; more; thread++) {
		more = false;
		for (size_t i = 0; i < chooser->nr_places; i++) {
			const struct place *place = &chooser->places[i];

			if (numbers[place->cpu->cpu] != number)
				continue;
			if (!spread || place->thread == thread)
				add(chooser, &chooser->domain, place->cpu->cpu);
			more |= spread && place->thread > thread;
		}
	}
}

static unsigned int take_number(const struct chooser *chooser, char **text)
{
	unsigned long number;

	if (!isdigit((unsigned char)**text))
		refuse(chooser,
		       "write a list such as 0,2-4, S0:0-3, E:N:8:1:2 or M:scatter");
	number = strtoul(*text, text, 10);
	if (number > KPCM_MAX_CPUS)
		refuse(chooser, "a number is past the limit of 4096");
	return number;
}

static unsigned int whole_number(const struct chooser *chooser, char *text)
{
	unsigned int number = take_number(chooser, &text);

	if (*text)
		refuse(chooser, "something follows a number");
	return number;
}

static char kind_of(const struct chooser *chooser, const char *name)
{
	if (!name || !*name || !strchr(KINDS, *name))
		refuse(chooser, "a domain is N, or S, D, C or M and a number");
	return *name;
}

static void choose_domain(struct chooser *chooser, char *name, bool spread)
{
	unsigned int numbers[KPCM_MAX_CPUS];
	char kind = kind_of(chooser, name);

	number_domains(chooser, kind, numbers);
	fill_domain(chooser, numbers,
		    strcmp(name, "N") ? whole_number(chooser, name + 1) : 0,
		    spread);
	if (!chooser->domain.count)
		refuse(chooser,
		       "the domain does not exist, or has no CPU that this process may use");
}

static bool is_online(const struct kpcm_machine *machine, unsigned int number)
{
	const struct kpcm_cpu *cpu;

	for (size_t i = 0; (cpu = kpcm_cpu(machine, i)); i++)
		if (cpu->cpu == number)
			return cpu->online;
	return false;
}

/* With @logical, the numbers are indexes into the domain. A range may fall. */
static void add_ranges(struct chooser *chooser, char *list, bool logical)
{
	const struct likwid_cpus *domain = &chooser->domain;

	while (list) {
		char *range = strsep(&list, ",");
		unsigned int at = whole_number(chooser, strsep(&range, "-"));
		unsigned int last = range ? whole_number(chooser, range) : at;

		for (;; at += at < last ? 1 : -1) {
			if (logical && at >= domain->count)
				die(EXIT_USAGE,
				    "bad CPU list '%s': index %u is past the %zu CPUs that it counts within",
				    chooser->text, at, domain->count);
			if (!logical && !is_online(chooser->machine, at))
				die(EXIT_USAGE,
				    "bad CPU list '%s': CPU %u does not exist or is offline",
				    chooser->text, at);
			add(chooser, chooser->result,
			    logical ? domain->numbers[at] : at);
			if (at == last)
				break;
		}
	}
}

/* DOMAIN:COUNT[:CHUNK:STRIDE], which starts again at the domain's end. */
static void add_expression(struct chooser *chooser, char *text)
{
	const struct likwid_cpus *domain = &chooser->domain;
	unsigned int fields[3] = { 0, 1, 1 };
	size_t start = 0;

	choose_domain(chooser, strsep(&text, ":"), false);
	for (size_t i = 0; text && i < ARRAY_SIZE(fields); i++)
		fields[i] = whole_number(chooser, strsep(&text, ":"));
	if (text || !fields[0] || !fields[1] || !fields[2])
		refuse(chooser, "write E:DOMAIN:COUNT[:CHUNK:STRIDE]");
	for (unsigned int i = 0; i < fields[0]; i++) {
		if (i && i % fields[1] == 0)
			start = start + fields[2] < domain->count ?
					start + fields[2] :
					0;
		add(chooser, chooser->result,
		    domain->numbers[(start + i % fields[1]) % domain->count]);
	}
}

/* One CPU of each domain in turn, up to a count if there is one. */
static void add_scatter(struct chooser *chooser, char kind, char *limit)
{
	size_t end = chooser->result->count +
		     (limit ? whole_number(chooser, limit) : KPCM_MAX_CPUS);
	unsigned int numbers[KPCM_MAX_CPUS];
	unsigned int count = number_domains(chooser, kind, numbers);
	bool more = true;

	for (size_t rank = 0; more; rank++) {
		more = false;
		for (unsigned int i = 0; i < count; i++) {
			fill_domain(chooser, numbers, i, true);
			if (rank >= chooser->domain.count ||
			    chooser->result->count == end)
				continue;
			add(chooser, chooser->result,
			    chooser->domain.numbers[rank]);
			more = true;
		}
	}
}

static void add_part(struct chooser *chooser, char *text)
{
	char node[] = "N", *name;

	if (!strncmp(text, "E:", 2)) {
		add_expression(chooser, text + 2);
		return;
	}
	if (!isalpha((unsigned char)*text)) {
		if (chooser->confined) {
			choose_domain(chooser, node, true);
			note("this process may use only %zu CPUs, so the numbers count within those",
			     chooser->nr_places);
		}
		add_ranges(chooser, text, chooser->confined);
		return;
	}
	if (!strncmp(text, "L:", 2))
		text += 2;
	name = isalpha((unsigned char)*text) ? strsep(&text, ":") : node;
	if (text && !name[1] &&
	    !strcmp(strndupa(text, strcspn(text, ":")), "SCATTER")) {
		strsep(&text, ":");
		add_scatter(chooser, kind_of(chooser, name), text);
		return;
	}
	choose_domain(chooser, name, true);
	if (text)
		add_ranges(chooser, text, true);
	for (size_t i = 0; !text && i < chooser->domain.count; i++)
		add(chooser, chooser->result, chooser->domain.numbers[i]);
}

void likwid_parse_cpus(const struct kpcm_machine *machine, const char *text,
		       struct likwid_cpus *cpus)
{
	struct chooser *chooser = must(calloc(1, sizeof(*chooser)));
	char *copy = must(strdup(text ?: "N")), *rest = copy;

	chooser->machine = machine;
	chooser->text = text ?: "N";
	chooser->result = cpus;
	cpus->count = 0;
	find_places(chooser);
	for (char *at = copy; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	while (rest)
		add_part(chooser, strsep(&rest, "@"));
	if (!cpus->count)
		refuse(chooser, "it has no CPU");
	free(copy);
	free(chooser);
}
