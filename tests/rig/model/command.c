// SPDX-License-Identifier: GPL-2.0
/* rigctl's commands: see docs/rig.md. */
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include "model.h"

#define say(...) g_string_append_printf(reply, __VA_ARGS__)
#define refuse(...) (g_string_printf(reply, __VA_ARGS__), false)

struct rate {
	struct unit *unit;
	const char *name;
	struct event *event;
};

static GString *reply;

static bool matches(const char *pattern, const char *name)
{
	return !pattern || !fnmatch(pattern, name, FNM_PATHNAME);
}

static bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

static void add_rates(GArray *found, struct unit *unit, const char *pattern)
{
	struct rate rate = { unit };

	for (guint i = 0; i < unit->kind->names->len; i++) {
		rate.name = unit->kind->names->pdata[i];
		if (!matches(pattern, rate.name))
			continue;
		rate.event = event_named(unit->kind, rate.name);
		g_array_append_val(found, rate);
	}
}

static GArray *find_rates(const char *pattern)
{
	g_autofree char *lower = g_ascii_strdown(pattern, -1);
	GArray *found = g_array_new(false, false, sizeof(struct rate));
	char *name = strrchr(lower, '/');
	struct unit *unit;

	if (!name)
		return found;
	*name++ = '\0';
	for (guint i = 0; i < units->len; i++) {
		unit = units->pdata[i];
		if (matches(lower, unit->name))
			add_rates(found, unit, name);
	}
	return found;
}

/* A pattern that names a unit stands for all its registers. */
static GPtrArray *find_regs(const char *pattern)
{
	GPtrArray *found = g_ptr_array_new();
	struct unit *unit;
	struct reg *reg;

	for (guint i = 0; i < units->len; i++) {
		unit = units->pdata[i];
		for (guint j = 0; j < unit->regs->len; j++) {
			reg = unit->regs->pdata[j];
			if (matches(pattern, reg->name) ||
			    matches(pattern, unit->name))
				g_ptr_array_add(found, reg);
		}
	}
	return found;
}

static enum ring strip_ring(char *pattern)
{
	enum ring rings = g_str_has_suffix(pattern, ":u") ? RING_USER :
			  g_str_has_suffix(pattern, ":k") ? RING_KERNEL :
							    RING_BOTH;

	if (rings != RING_BOTH)
		*strrchr(pattern, ':') = '\0';
	return rings;
}

static void say_number(double value)
{
	/* Large rates are whole, for the shell's arithmetic. */
	if (value >= 1e5)
		say("%.0f\n", value);
	else
		say("%.9g\n", value);
}

static bool get_one(char *pattern, bool each)
{
	g_autoptr(GArray) found = NULL;
	enum ring rings = strip_ring(pattern);
	double value, sum = 0;
	struct rate *rate;

	found = find_rates(pattern);
	if (!found->len)
		return refuse("no rate matches %s", pattern);
	for (guint i = 0; i < found->len; i++) {
		rate = &g_array_index(found, struct rate, i);
		value = unit_rate(rate->unit, rate->event, rings);
		sum += value;
		if (each) {
			say("%s/%s ", rate->unit->name, rate->name);
			say_number(value);
		}
	}
	if (!each)
		say_number(sum);
	return true;
}

static bool do_get(char **args)
{
	while (*args && get_one(*args, false))
		args++;
	return !*args;
}

static bool do_list(char **args)
{
	if (args[0])
		return get_one(args[0], true);
	for (guint i = 0; i < units->len; i++)
		say("%s\n", ((struct unit *)units->pdata[i])->name);
	return true;
}

static bool parse_rate(const char *word, double *value)
{
	char *end;

	*value = g_ascii_strtod(word, &end);
	if (end == word || *end || !(*value >= 0 && *value <= 1e15))
		return refuse("%s is not a rate", word);
	return true;
}

static bool set_one(struct rate *rate, const char *word, bool relative)
{
	struct event *event = event_behind(rate->event);
	double value, scale = unit_scale(rate->unit, event);
	bool is_busy = rate->unit->is_cpu && !strcmp(event->name, "busy");

	if (is_busy && !strcmp(word, "real")) {
		rate->unit->real = true;
		return true;
	}
	if (!parse_rate(word, &value))
		return false;
	if (relative)
		value *= unit_rate(rate->unit, event, RING_BOTH);
	if (value > 1 && (is_busy || !strcmp(event->name, "kernel")))
		return refuse("%s is a fraction", event->name);
	if (!scale)
		return refuse("%s is never busy", rate->unit->name);
	if (is_busy)
		rate->unit->real = false;
	unit_set_rate(rate->unit, event, value / scale);
	return true;
}

/* With a wildcard in the event's name, only events of their own change. */
static bool change(const char *pattern, const char *word, bool relative)
{
	g_autoptr(GArray) found = find_rates(pattern);
	struct event *event;
	struct rate *rate;

	if (!found->len)
		return refuse("no rate matches %s", pattern);
	if (!word)
		return refuse("%s needs a value", pattern);
	for (guint i = 0; i < found->len; i++) {
		rate = &g_array_index(found, struct rate, i);
		event = rate->event;
		if (is_glob(strrchr(pattern, '/'))) {
			if (event->terms || event->level ||
			    strcmp(event->name, rate->name))
				continue;
		} else if (event_behind(event)->terms) {
			return refuse("%s follows from other rates, such as %s",
				      rate->name,
				      g_array_index(event_behind(event)->terms,
						    struct term, 0)
					      .event->name);
		}
		if (!set_one(rate, word, relative))
			return false;
	}
	return true;
}

static bool do_set(char **args)
{
	while (*args && change(args[0], args[1], false))
		args += 2;
	return !*args;
}

static bool do_scale(char **args)
{
	return change(args[0], args[1], true);
}

static bool do_defaults(char **args)
{
	struct unit *unit;
	struct reg *reg;

	for (guint i = 0; i < units->len; i++) {
		unit = units->pdata[i];
		g_hash_table_remove_all(unit->rates);
		unit->real = false;
		for (guint j = 0; j < unit->regs->len; j++) {
			reg = unit->regs->pdata[j];
			reg->frozen = false;
		}
	}
	return true;
}

static void mark_units(const char *pattern, bool absent)
{
	struct unit *unit;

	for (guint i = 0; i < units->len; i++) {
		unit = units->pdata[i];
		if (matches(pattern, unit->name))
			unit->absent = absent;
	}
}

static bool reg_dump(struct reg *reg, char **args)
{
	if (reg->control)
		say("%s %#" PRIx64 "\n", reg->name, reg_read(reg));
	return true;
}

static bool reg_list(struct reg *reg, char **args)
{
	say("%s %#" PRIx64 " %" PRIu64 " %" PRIu64 "\n", reg->name,
	    reg_read(reg), reg->reads, reg->writes);
	return true;
}

static bool reg_peek(struct reg *reg, char **args)
{
	say("%" PRIu64 "\n", reg_read(reg));
	return true;
}

static bool reg_poke(struct reg *reg, char **args)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(args[1], &end, 0);
	if (errno || *end)
		return refuse("%s is not a whole number", args[1]);
	reg_load(reg, value);
	return true;
}

static bool reg_preload(struct reg *reg, char **args)
{
	return !reg->width || reg_poke(reg, args);
}

static bool reg_wrap_in(struct reg *reg, char **args)
{
	double seconds;

	if (!parse_rate(args[1], &seconds))
		return false;
	if (reg->width)
		reg_load(reg, -(uint64_t)ceil(reg->per_ns * 1e9 * seconds));
	return true;
}

static bool reg_absent(struct reg *reg, char **args)
{
	mark_units(args[0], true);
	reg->absent = true;
	return true;
}

static bool reg_present(struct reg *reg, char **args)
{
	mark_units(args[0], false);
	reg->absent = false;
	return true;
}

static bool reg_freeze(struct reg *reg, char **args)
{
	reg->frozen = true;
	return true;
}

static bool reg_thaw(struct reg *reg, char **args)
{
	reg->frozen = false;
	return true;
}

static bool reg_reset(struct reg *reg, char **args)
{
	reg_read(reg);
	reg->value = reg->initial;
	return true;
}

static uint64_t meter_sum(int meter, const char *pattern)
{
	uint64_t sum = 0;

	for (int cpu = 0; cpu < host->cpus; cpu++) {
		if (!matches(pattern, cpu_units[cpu]->name))
			continue;
		if (meter < METERS)
			sum += meters[cpu][meter];
		if (meter == METERS || meter == METERS + 1)
			sum += host->instructions(cpu, true);
		if (meter == METERS || meter == METERS + 2)
			sum += host->instructions(cpu, false);
	}
	return meter == METERS + 3 ? (uint64_t)now_ns : sum;
}

static bool do_meter(char **args)
{
	static const char *const names[] = {
		"msr_reads",	     "msr_writes",	    "rdpmc",
		"pci_accesses",	     "mmio_accesses",	    "ipis",
		"wakeups",	     "overflows",	    "instructions",
		"user_instructions", "kernel_instructions", "time_ns",
	};

	for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
		if (!args[0])
			say("%s %" PRIu64 "\n", names[i], meter_sum(i, NULL));
		else if (!strcmp(args[0], names[i]))
			say("%" PRIu64 "\n", meter_sum(i, args[1]));
	}
	return reply->len || refuse("no meter %s", args[0]);
}

static bool do_log(char **args)
{
	log_print(reply, true);
	return true;
}

static bool do_violations(char **args)
{
	log_print(reply, false);
	return true;
}

static bool do_forget(char **args)
{
	log_clear();
	return true;
}

static const struct command {
	const char *name, *usage;
	guint least, most;
	bool changes;
	bool (*run)(char **args);
	bool (*on_reg)(struct reg *reg, char **args);
} commands[] = {
	{ "get", "RATES[:u|:k]...", 1, -1, false, do_get },
	{ "set", "RATES VALUE...", 2, -1, true, do_set },
	{ "scale", "RATES FACTOR", 2, 2, true, do_scale },
	{ "list", "[RATES]", 0, 1, false, do_list },
	{ "defaults", "", 0, 0, true, do_defaults },
	{ "dump", "[REGISTERS]", 0, 1, false, NULL, reg_dump },
	{ "registers", "[REGISTERS]", 0, 1, false, NULL, reg_list },
	{ "peek", "REGISTERS", 1, 1, false, NULL, reg_peek },
	{ "poke", "REGISTERS VALUE", 2, 2, true, NULL, reg_poke },
	{ "preload", "REGISTERS VALUE", 2, 2, true, NULL, reg_preload },
	{ "wrap-in", "REGISTERS SECONDS", 2, 2, true, NULL, reg_wrap_in },
	{ "absent", "REGISTERS", 1, 1, true, NULL, reg_absent },
	{ "present", "REGISTERS", 1, 1, true, NULL, reg_present },
	{ "freeze", "REGISTERS", 1, 1, true, NULL, reg_freeze },
	{ "thaw", "REGISTERS", 1, 1, true, NULL, reg_thaw },
	{ "reset", "[REGISTERS]", 0, 1, true, NULL, reg_reset },
	{ "meter", "[NAME [CPUS]]", 0, 2, false, do_meter },
	{ "log", "", 0, 0, false, do_log },
	{ "violations", "", 0, 0, false, do_violations },
	{ "forget", "", 0, 0, false, do_forget },
	{},
};

static bool run_on_regs(const struct command *command, char **args)
{
	g_autoptr(GPtrArray) found = find_regs(args[0]);

	if (!found->len && args[0])
		return refuse("no register matches %s", args[0]);
	for (guint i = 0; i < found->len; i++)
		if (!command->on_reg(found->pdata[i], args))
			return false;
	return true;
}

static bool run(const struct command *command, char **args)
{
	guint count = g_strv_length(args);
	bool ok;

	if (count < command->least || count > command->most)
		return refuse("usage: %s %s", command->name, command->usage);
	ok = command->run ? command->run(args) : run_on_regs(command, args);
	if (command->changes)
		retune_all();
	return ok;
}

const char *command_run(const char *line, bool *ok)
{
	g_auto(GStrv) words = NULL;
	const struct command *command;

	reply = reply ? g_string_truncate(reply, 0) : g_string_new("");
	now_ns = host->now_ns();
	g_shell_parse_argv(line, NULL, &words, NULL);
	for (command = commands; words && command->name; command++) {
		if (!strcmp(words[0], command->name)) {
			*ok = run(command, words + 1);
			return reply->str;
		}
	}
	*ok = refuse("the commands are:");
	for (command = commands; command->name; command++)
		say("\n  %s %s", command->name, command->usage);
	return reply->str;
}
