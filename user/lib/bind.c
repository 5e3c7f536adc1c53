// SPDX-License-Identifier: LGPL-2.1-or-later
/* Makes columns: binds the names in a formula to this machine's counters. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"
#include "monitor.h"

#define EACH ":each"

struct binder {
	struct kpcm_monitor *monitor;
	struct kp_resolver resolver;
	char **problem; /* the column's */
};

/* All that a name which proves unsupported may have added. */
struct mark {
	struct kp_formula formula;
	size_t nr_inputs;
	size_t nr_counters;
};

static struct mark set_mark(const struct kpcm_monitor *monitor,
			    const struct kp_formula *formula)
{
	return (struct mark){ *formula, monitor->nr_inputs,
			      monitor->nr_counters };
}

static void rewind_to(struct kpcm_monitor *monitor, struct kp_formula *formula,
		      const struct mark *mark)
{
	kp_formula_rewind(formula, &mark->formula);
	monitor->nr_inputs = mark->nr_inputs;
	monitor->nr_counters = mark->nr_counters;
}

static int emit_input(struct kpcm_monitor *monitor, struct kp_formula *formula,
		      struct kp_input wanted)
{
	uint64_t key = wanted.lacking ? kp_hash_name(wanted.lacking) :
					(uint64_t)wanted.counter;
	uint32_t *known =
		kp_map_at(&monitor->input_map,
			  key << 3 | wanted.mode << 1 | wanted.borrow);
	struct kp_input *input;

	if (!known)
		return kp_no_memory();
	if (*known && *known <= monitor->nr_inputs) {
		input = &monitor->inputs[*known - 1];
		if (input->counter == wanted.counter &&
		    input->mode == wanted.mode &&
		    input->borrow == wanted.borrow &&
		    input->lacking == wanted.lacking)
			return kp_emit_input(formula, *known - 1);
	}
	input = KP_APPEND(monitor->inputs, monitor->nr_inputs);
	if (!input)
		return kp_no_memory();
	*input = wanted;
	*known = monitor->nr_inputs;
	return kp_emit_input(formula, monitor->nr_inputs - 1);
}

static int choose_feed(const struct kp_request *request,
		       const struct kp_unit *unit)
{
	enum kpcm_target target = request->config.target;
	bool own_task = target == KPCM_TARGET_THREAD ||
			target == KPCM_TARGET_COMMAND;

	if (target != KPCM_TARGET_CPUS &&
	    (unit->core || !strcmp(unit->info.name, "software")))
		return unit->feed == KP_FEED_MODULE && own_task ?
			       KP_FEED_MODULE_TASK :
			       KP_FEED_PERF_TASK;
	if (unit->info.problem)
		return kp_fail(EOPNOTSUPP, "%s", unit->info.problem);
	if (unit->feed == KP_FEED_PERF &&
	    request->machine->info.source == KPCM_SOURCE_NETLINK)
		return kp_fail(EOPNOTSUPP,
			       "only perf has unit %s, so netlink cannot",
			       unit->info.name);
	return unit->feed;
}

/* Hypervisors answer for these registers with a constant. */
static bool never_zero(const struct kpcm_code *code)
{
	if (!strcmp(code->unit, "power"))
		return code->config != PCM_POWER_GRAPHICS;
	return !strcmp(code->unit, "msr") && code->config <= PCM_MSR_MPERF;
}

/* Returns its index. */
static int add_counter(struct kpcm_monitor *monitor,
		       const struct kpcm_code *code)
{
	struct kpcm_machine *machine = monitor->request.machine;
	const struct kp_unit *unit = kp_unit_find(machine, code->unit);
	struct pcm_event event = { .config = code->config,
				   .config1 = code->config1,
				   .flags = code->flags,
				   .box = code->box };
	struct kp_counter *counter;
	uint32_t *known;
	int feed;

	if (!unit)
		return kp_unit_missing(machine, code->unit);
	if (code->config < 64 && (unit->lacks >> code->config & 1))
		return kp_fail(EOPNOTSUPP, "unit %s lacks this event here",
			       code->unit);
	if (unit->core && kp_check_core_code(machine, code->config))
		return -EOPNOTSUPP;
	feed = choose_feed(&monitor->request, unit);
	if (feed < 0)
		return feed;
	KP_COPY(event.unit, code->unit);
	if (unit->core)
		event.flags |= monitor->exclude;
	known = kp_map_at(&monitor->counter_map,
			  kp_hash_bytes(&event, sizeof(event)));
	if (!known)
		return kp_no_memory();
	if (*known && *known <= monitor->nr_counters &&
	    !memcmp(&monitor->counters[*known - 1].event, &event,
		    sizeof(event)))
		return (int)*known - 1;

	if (monitor->nr_counters == KPCM_MAX_EVENTS)
		return kp_fail(E2BIG, "that is past the limit of %d events",
			       KPCM_MAX_EVENTS);
	counter = KP_APPEND(monitor->counters, monitor->nr_counters);
	if (!counter)
		return kp_no_memory();
	*counter = (struct kp_counter){
		.event = event,
		.unit = unit,
		.feed = feed,
		.scale = 1,
		.traits = (kp_follows_task(feed) ? KP_TRAIT_TASK : 0) |
			  (never_zero(code) ? KP_TRAIT_NEVER_ZERO : 0),
	};
	*known = monitor->nr_counters;
	return (int)*known - 1;
}

static int emit_event(struct binder *binder, struct kp_formula *formula,
		      const char *name, enum kp_mode mode)
{
	struct kpcm_monitor *monitor = binder->monitor;
	struct kp_input input = { .mode = mode };
	struct kpcm_event event;
	int err = kp_resolve(&binder->resolver, name, &event);

	for (size_t i = 0; !err && i < event.nr_codes; i++) {
		input.counter = add_counter(monitor, &event.codes[i]);
		if (input.counter < 0)
			return input.counter;
		input.borrow =
			monitor->borrow &&
			monitor->counters[input.counter].unit->info.scope <
				KPCM_SCOPE_CORE;
		err = emit_input(monitor, formula, input);
		if (!err && i)
			err = kp_emit_op(formula, KP_SUM);
	}
	if (err || !event.lacking)
		return err;
	input.counter = -1;
	input.lacking = event.lacking;
	return emit_input(monitor, formula, input) ?:
						     kp_emit_op(formula, KP_SUM);
}

static int lookup(struct kp_formula *formula, const char *name, void *data);

static int emit_built_in(const struct binder *outer, struct kp_formula *formula,
			 const char *text)
{
	struct binder binder = *outer;

	binder.resolver.built_in = true;
	return kp_emit_text(formula, text, lookup, &binder);
}

static bool defines(const struct kp_entry *entry, const char *name)
{
	return entry->kind == KP_QUANTITY && !strcmp(entry->name, name);
}

/* A guest's CPUs are not the threads of a real core, whatever it is told. */
static unsigned int whole_parts(const struct kpcm_monitor *monitor)
{
	const struct kp_request *request = &monitor->request;
	const struct kpcm_config *config = &request->config;

	if (config->target != KPCM_TARGET_CPUS || monitor->exclude)
		return 0;
	if (config->cpus || (config->rows & KPCM_PER(KPCM_SCOPE_CPU)) ||
	    request->machine->info.hypervisor)
		return KP_WHOLE_CPUS;
	return KP_WHOLE_CPUS | KP_WHOLE_CORES;
}

/* The first definition that works wins. If none does, the first says why. */
static int emit_choice(const struct binder *binder, struct kp_formula *formula,
		       const char *name)
{
	struct kpcm_monitor *monitor = binder->monitor;
	const struct kp_table *table = &monitor->request.machine->own;
	unsigned int whole = whole_parts(monitor);
	struct mark mark = set_mark(monitor, formula);
	char why[KP_MESSAGE_SIZE];

	why[0] = '\0';
	kp_for_candidates(entry, table, name) {
		int err;

		if (!(entry->cores & binder->resolver.cores) ||
		    !defines(entry, name) || (entry->needs & ~whole))
			continue;
		err = emit_built_in(binder, formula, entry->text);
		if (err != -EOPNOTSUPP)
			return err;
		if (!*why)
			KP_COPY(why, kpcm_error());
		rewind_to(monitor, formula, &mark);
	}
	return kp_fail(EOPNOTSUPP, "%s",
		       *why ? why : "this processor has no known event for it");
}

/* Where the core types define a quantity differently, it is their sum. */
static int emit_hybrid(const struct binder *outer, struct kp_formula *formula,
		       const char *name)
{
	const struct kpcm_machine *machine = outer->resolver.machine;
	bool lacking = false;

	for (int type = 0; type < KP_CORE_TYPES; type++) {
		struct kp_input none = { KP_ALIGNED, -1,
					 .lacking = machine->core_units[type] };
		struct binder binder = *outer;
		int err;

		binder.resolver.cores = 1U << type;
		err = emit_choice(&binder, formula, name);
		if (err == -EOPNOTSUPP && !lacking) {
			lacking = true;
			err = emit_input(outer->monitor, formula, none);
		}
		if (err)
			return err;
	}
	return kp_emit_op(formula, KP_SUM);
}

/* These return 1 if the name is not theirs. */
static int emit_quantity(const struct binder *binder,
			 struct kp_formula *formula, const char *name)
{
	const struct kp_table *table = &binder->resolver.machine->own;
	bool known = false;

	kp_for_candidates(entry, table, name) {
		if (!defines(entry, name))
			continue;
		known = true;
		if (binder->resolver.cores == KP_ALL_CORES && entry->cores &&
		    entry->cores != KP_ALL_CORES)
			return emit_hybrid(binder, formula, name);
	}
	return known ? emit_choice(binder, formula, name) : 1;
}

static int emit_constant(const struct binder *binder,
			 struct kp_formula *formula, const char *name)
{
	struct kpcm_machine *machine = binder->resolver.machine;
	struct kp_input time = { .mode = KP_TIME, .counter = -1 };

	if (!strcmp(name, "time"))
		return emit_input(binder->monitor, formula, time);
	if (!strcmp(name, "num_sockets"))
		return kp_emit_constant(formula, machine->info.nr_sockets);
	if (strcmp(name, "tsc_hz") != 0)
		return 1;
	if (!kpcm_tsc_hz(machine))
		return kp_fail(EOPNOTSUPP, "this processor has no TSC");
	return kp_emit_constant(formula, kpcm_tsc_hz(machine));
}

static const struct kpcm_metric *find_metric(const struct kpcm_machine *machine,
					     const char *name)
{
	for (size_t i = 0; i < machine->nr_metrics; i++)
		if (kp_same_name(machine->metrics[i].name, name))
			return &machine->metrics[i];
	return NULL;
}

static int lookup(struct kp_formula *formula, const char *name, void *data)
{
	struct binder *binder = data;
	const struct kpcm_metric *metric;
	const char *suffix = strrchr(name, ':');
	int result = emit_constant(binder, formula, name);
	bool event = strchr(name, '/');

	/* Only an event has a slash, which spares a large group the searches. */
	if (result > 0 && !event)
		result = emit_quantity(binder, formula, name);
	if (result <= 0)
		return result;
	metric = event ? NULL : find_metric(binder->resolver.machine, name);
	if (metric)
		return emit_built_in(binder, formula, metric->formula);
	if (suffix && !strcmp(suffix, EACH))
		return emit_event(binder, formula,
				  strndupa(name, suffix - name), KP_EACH);
	return emit_event(binder, formula, name, KP_ALIGNED);
}

/* A definition is its name and then its formula, in one allocation. */
static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static int note_problem(char **problem)
{
	if (!*problem)
		*problem = strdup(kpcm_error());
	return *problem ? 0 : kp_no_memory();
}

/* Goes on past what is unsupported, so that later mistakes still show. */
static int lookup_for_user(struct kp_formula *formula, const char *name,
			   void *data)
{
	struct binder *binder = data;
	struct kpcm_monitor *monitor = binder->monitor;
	char **definition = tfind(name, &monitor->definitions, compare_names);
	struct mark mark = set_mark(monitor, formula);
	int err;

	if (definition)
		return kp_emit_text(formula, strchr(*definition, 0) + 1,
				    lookup_for_user, data);
	err = lookup(formula, name, data);
	if (err != -EOPNOTSUPP)
		return err;
	rewind_to(monitor, formula, &mark);
	return note_problem(binder->problem) ?: kp_emit_constant(formula, 0);
}

int kpcm_define(struct kpcm_monitor *monitor, const char *name,
		const char *formula)
{
	char *definition = malloc(strlen(name) + strlen(formula) + 2), **found;

	if (!definition)
		return kp_no_memory();
	stpcpy(stpcpy(definition, name) + 1, formula);
	found = tsearch(definition, &monitor->definitions, compare_names);
	if (found && *found == definition)
		return 0;
	free(definition);
	return found ? kp_fail(EEXIST, "'%.64s' is defined twice", name) :
		       kp_no_memory();
}

static void free_column(struct kp_column *column)
{
	free((char *)column->info.name);
	free((char *)column->info.unit);
	free((char *)column->info.problem);
	kp_formula_free(&column->formula);
}

void kp_columns_free(struct kpcm_monitor *monitor)
{
	for (size_t i = 0; i < monitor->nr_columns; i++)
		free_column(&monitor->columns[i]);
	free(monitor->columns);
	kp_map_free(&monitor->input_map);
	kp_map_free(&monitor->counter_map);
	tdestroy(monitor->definitions, free);
}

static unsigned int decimals_for(const char *unit)
{
	if (kp_listed("MB/s,C,count,1/s,MFLOP/s", unit))
		return 0;
	return kp_listed("%,W,ns,MB", unit) ? 1 : 2;
}

enum column_kind {
	EVENT,
	METRIC,
	FORMULA
};

static int compile(struct binder *binder, struct kp_formula *formula,
		   enum column_kind kind, const char *text)
{
	int err;

	if (kind == FORMULA)
		return kp_emit_text(formula, text, lookup_for_user, binder);
	err = kind == EVENT ? emit_event(binder, formula, text, KP_EXACT) :
			      emit_built_in(binder, formula, text);
	return err == -EOPNOTSUPP ? note_problem(binder->problem) : err;
}

static int add_column(struct kpcm_monitor *monitor, enum column_kind kind,
		      const char *name, const char *unit, const char *text)
{
	struct kpcm_machine *machine = monitor->request.machine;
	struct kp_column column = {}, *slot = NULL;
	struct mark mark = set_mark(monitor, &column.formula);
	char *problem = NULL;
	struct binder binder = {
		.monitor = monitor,
		.resolver = { .machine = machine,
			      .cores = monitor->request.cores },
		.problem = &problem,
	};
	int err;

	if (monitor->started)
		return kp_fail(EBUSY, "the monitor has started already");
	err = compile(&binder, &column.formula, kind, text);
	column.info = (struct kpcm_column){
		.name = strdup(name),
		.unit = strdup(unit),
		.problem = problem,
		.decimals = decimals_for(unit),
		.event = kind == EVENT,
	};
	if (!err && column.info.name && column.info.unit)
		slot = KP_APPEND(monitor->columns, monitor->nr_columns);
	if (!slot || problem)
		rewind_to(monitor, &column.formula, &mark);
	if (!slot) {
		free_column(&column);
		return err ?: kp_no_memory();
	}
	*slot = column;
	return (int)monitor->nr_columns - 1;
}

int kpcm_add_metric(struct kpcm_monitor *monitor, const char *name)
{
	const struct kpcm_machine *machine = monitor->request.machine;
	const struct kpcm_metric *metric = find_metric(machine, name);
	struct kp_nearest nearest = { .wanted = name };

	if (metric)
		return add_column(monitor, METRIC, metric->name, metric->unit,
				  metric->formula);
	for (size_t i = 0; i < machine->nr_metrics; i++)
		kp_nearest_offer(&nearest, machine->metrics[i].name);
	return kp_nearest_fail(&nearest, "metric");
}

int kpcm_add_event(struct kpcm_monitor *monitor, const char *name)
{
	return add_column(monitor, EVENT, name, "", name);
}

int kpcm_add_formula(struct kpcm_monitor *monitor, const char *name,
		     const char *unit, const char *formula)
{
	return add_column(monitor, FORMULA, name, unit ?: "", formula);
}
