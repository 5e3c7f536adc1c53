// SPDX-License-Identifier: LGPL-2.1-or-later
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "exposition.h"
#include "labels.h"

/* Each has names of its own, so that a sum never counts anything twice. */
static const struct scope {
	enum kpcm_scope scope;
	const char *name;
} scopes[] = {
	{ KPCM_SCOPE_SYSTEM, "system" }, { KPCM_SCOPE_SOCKET, "socket" },
	{ KPCM_SCOPE_BOX, "unit" },	 { KPCM_SCOPE_CORE, "core" },
	{ KPCM_SCOPE_CPU, "cpu" },
};

/* Users' names go in a label, since they may be anything. */
static const struct family event_family = {
	.help = "Counts of an event that -e names",
	.counter = true,
};

static const struct family other_family = {
	.help = "A metric of a group that -g names, or a reading that -e names",
};

static const struct family *family_of(const struct exposition *exposition,
				      size_t index)
{
	const struct kpcm_column *column =
		kpcm_column(exposition->families.monitor, index);

	if (index < exposition->families.count)
		return &exposition->families.list[index];
	return column->event && !(column->traits & KPCM_TRAIT_LEVEL) ?
		       &event_family :
		       &other_family;
}

static const char *name_label(const struct family *family)
{
	if (family == &event_family)
		return "event";
	return family == &other_family ? "metric" : NULL;
}

static unsigned int core_of(const struct kpcm_machine *machine,
			    unsigned int number)
{
	size_t i = MIN(number, kpcm_info(machine)->nr_cpus - 1);

	/* They are in order, so only gaps among them take steps. */
	while (kpcm_cpu(machine, i)->cpu != number)
		i--;
	return kpcm_cpu(machine, i)->core;
}

static void write_labels(struct exposition *exposition,
			 const struct kpcm_row *row, const char *label,
			 const char *text)
{
	const struct kpcm_machine *machine = exposition->site->choice.machine;
	const char *part = strchr(row->name, '/');
	FILE *stream = exposition->form.stream;

	if (row->scope == KPCM_SCOPE_SYSTEM && !label)
		return;
	fputc('{', stream);
	if (row->scope != KPCM_SCOPE_SYSTEM)
		fprintf(stream, "socket=\"%u\"", row->socket);
	if (row->scope == KPCM_SCOPE_BOX)
		fprintf(stream, ",unit=\"%s\"", part + 1);
	if (row->scope == KPCM_SCOPE_CORE)
		fprintf(stream, ",die=\"%u\"", row->die);
	if (row->scope == KPCM_SCOPE_CORE || row->scope == KPCM_SCOPE_CPU)
		fprintf(stream, ",core=\"%u\"", core_of(machine, row->cpu));
	if (row->scope == KPCM_SCOPE_CPU)
		fprintf(stream, ",cpu=\"%u\"", row->cpu);
	if (label && row->scope != KPCM_SCOPE_SYSTEM)
		fputc(',', stream);
	if (label)
		write_label(&exposition->form, label, text);
	fputc('}', stream);
}

/* A socket's only box of a kind would repeat the socket's series. */
static bool repeats_socket(const struct exposition *exposition,
			   const struct kpcm_row *row)
{
	unsigned int rows = exposition->site->choice.options.config.rows;

	return row->unit && row->unit->nr_boxes <= 1 &&
	       row->unit->scope != KPCM_SCOPE_L3 &&
	       !strstr(row->name, "/die") &&
	       (rows & KPCM_PER(KPCM_SCOPE_SOCKET));
}

/* The series of @family in one scope. Its head comes with the first. */
static void write_family(struct exposition *exposition,
			 const struct scope *scope, const struct family *family,
			 const char *stem)
{
	struct kpcm_monitor *monitor = exposition->families.monitor;
	const struct ledger *ledger = &exposition->ledger;
	struct form *form = &exposition->form;
	size_t nr_blanks = form->nr_blanks;
	char name[160];

	snprintf(name, sizeof(name), "%s_%s", scope->name, stem);
	for (size_t i = 0; i < ledger->nr_columns; i++) {
		const struct kpcm_column *column = kpcm_column(monitor, i);

		if (family_of(exposition, i) != family)
			continue;
		for (size_t j = 0; j < ledger->nr_rows; j++) {
			const struct kpcm_row *row = kpcm_row(monitor, j);

			if (row->scope != scope->scope ||
			    repeats_socket(exposition, row) ||
			    !can_have_value(monitor, j, i))
				continue;
			if (form->nr_blanks == nr_blanks)
				write_head(form, name,
					   family->counter ? "counter" :
							     "gauge",
					   family->help);
			ledger->used[j] = true;
			fprintf(form->stream, "kpcm_%s", name);
			write_labels(exposition, row, name_label(family),
				     column->name);
			fputc(' ', form->stream);
			form_blank(
				form,
				&exposition->values[j * ledger->nr_columns + i],
				family->whole || column->integer);
		}
	}
}

static void write_scope(struct exposition *exposition,
			const struct scope *scope)
{
	const struct families *families = &exposition->families;

	for (size_t i = 0; i < families->count; i++)
		write_family(exposition, scope, &families->list[i],
			     kpcm_column(families->monitor, i)->name);
	write_family(exposition, scope, &event_family, "events_total");
	write_family(exposition, scope, &other_family, "group_metric");
}

/* For each column: how well it is counted, or else why it is not. */
static void write_quality(struct exposition *exposition, bool counted)
{
	const char *name = counted ? "coverage_ratio" : "unavailable_info";
	struct form *form = &exposition->form;
	const struct kpcm_column *column;

	write_head(
		form, name, "gauge",
		counted ?
			"The least share of the latest period in which a series was counted" :
			"What was asked for and cannot be measured here");
	for (size_t i = 0;
	     (column = kpcm_column(exposition->families.monitor, i)); i++) {
		if (counted != !!column->rows)
			continue;
		fprintf(form->stream, "kpcm_%s{", name);
		write_label(form, "metric", column->name);
		if (counted) {
			fputs("} ", form->stream);
			form_blank(form, &exposition->coverages[i], false);
			continue;
		}
		fputc(',', form->stream);
		write_label(form, "reason", column_remark(column));
		fputs("} 1\n", form->stream);
	}
}

static void write_single(struct form *form, const char *name, const char *help,
			 const double *value)
{
	write_head(form, name, strstr(name, "_total") ? "counter" : "gauge",
		   help);
	fprintf(form->stream, "kpcm_%s ", name);
	form_blank(form, value, false);
}

static void write_samplers(struct exposition *exposition, const char *name,
			   const char *help, const double *values)
{
	struct form *form = &exposition->form;

	write_head(form, name, strstr(name, "_total") ? "counter" : "gauge",
		   help);
	for (size_t i = 0;
	     i < MAX_SAMPLERS && exposition->site->samplers[i].monitor; i++) {
		fprintf(form->stream, "kpcm_%s{sampler=\"%s\"} ", name,
			i ? "bursts" : "main");
		form_blank(form, &values[i], false);
	}
}

static void write_own(struct exposition *exposition)
{
	const struct kpcm_info *info =
		kpcm_info(exposition->site->choice.machine);
	struct form *form = &exposition->form;

	write_head(form, "build_info", "gauge",
		   "The release, the processor and the source of the counts");
	fprintf(form->stream,
		"kpcm_build_info{version=\"%s\",processor=\"%s\",source=\"%s\"} 1\n",
		kpcm_version(), info->processor,
		info->source == KPCM_SOURCE_PERF ? "perf" : "module");
	write_quality(exposition, true);
	write_quality(exposition, false);
	write_samplers(exposition, "period_seconds", "The time between samples",
		       exposition->periods);
	write_samplers(exposition, "samples_total", "Samples taken",
		       exposition->samples);
	write_samplers(
		exposition, "lost_samples_total",
		"Periods with no sample of their own; later samples have their counts",
		exposition->lost);
	write_single(form, "sampled_seconds_total",
		     "The time from the start to the latest sample",
		     &exposition->sampled_s);
	write_single(form, "process_cpu_seconds_total",
		     "The exporter's CPU time, in user and kernel mode",
		     &exposition->cpu_s);
	write_single(form, "process_resident_memory_bytes",
		     "The exporter's resident memory",
		     &exposition->resident_bytes);
}

/* A machine that has none of them still has its counters served. */
static void start_bursts(struct exposition *exposition, struct sampler *sampler)
{
	struct bursts *bursts = &exposition->bursts;
	struct kpcm_monitor *monitor = bursts->families.monitor;
	int err = bursts->families.count ? kpcm_start(monitor) : -EOPNOTSUPP;

	if (err == -EOPNOTSUPP) {
		note("no histograms: they need IPC or memory bandwidth");
		kpcm_monitor_free(monitor);
		bursts->families.monitor = NULL;
		return;
	}
	check(err);
	note_columns(monitor);
	bursts_init(bursts, &exposition->form);
	*sampler = (struct sampler){ .monitor = monitor,
				     .take = bursts_take,
				     .data = bursts };
}

void exposition_start(struct exposition *exposition, struct site *site)
{
	const struct kpcm_config *config = &site->choice.options.config;
	struct families *bursts = &exposition->bursts.families;
	bool fine = config->period_ns < NS_PER_S;
	uint64_t period_ns = fine ? NS_PER_S : config->period_ns;
	struct ledger *ledger = &exposition->ledger;
	struct kpcm_monitor *monitor =
		choice_monitor(&site->choice, period_ns, config->rows);

	*exposition = (struct exposition){
		.site = site,
		.families.monitor = monitor,
		.periods = { 1e-9 * (double)period_ns,
			     1e-9 * (double)config->period_ns },
		.statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC),
	};
	if (fine)
		bursts->monitor = choice_monitor(&site->choice,
						 config->period_ns,
						 KPCM_PER(KPCM_SCOPE_SOCKET));
	series_add(&site->choice, &exposition->families, bursts);
	start_or_die(monitor);
	site->samplers->monitor = monitor;
	ledger_init(ledger, monitor);
	exposition->values = must(
		calloc(ledger->nr_rows * ledger->nr_columns, sizeof(double)));
	exposition->latest =
		must(calloc(ledger->nr_columns, sizeof(*exposition->latest)));
	exposition->coverages =
		must(calloc(ledger->nr_columns, sizeof(double)));

	for (size_t i = 0; i < ledger->nr_rows * ledger->nr_columns; i++)
		exposition->values[i] = NAN;

	form_begin(&exposition->form, false);
	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++)
		write_scope(exposition, &scopes[i]);
	if (fine)
		start_bursts(exposition, &site->samplers[1]);
	write_own(exposition);
	form_end(&exposition->form);
}

/* These are missing through no fault of the counting. */
static bool is_excused(const struct kpcm_value *value)
{
	return isnan(value->value) && (value->status == KPCM_OFFLINE ||
				       value->status >= KPCM_UNSUPPORTED);
}

static void set_row(struct exposition *exposition, size_t row)
{
	const struct ledger *ledger = &exposition->ledger;
	size_t index = row * ledger->nr_columns;

	kpcm_values(ledger->monitor, row, exposition->latest);
	for (size_t i = 0; i < ledger->nr_columns; i++, index++) {
		const struct kpcm_value *latest = &exposition->latest[i];
		double *coverage = &exposition->coverages[i];

		exposition->values[index] =
			family_of(exposition, i)->counter ?
				ledger_total(ledger, index) :
				latest->value;
		if (!is_excused(latest) && !(*coverage <= latest->coverage))
			*coverage = latest->coverage;
	}
}

static double resident_bytes(int statm)
{
	char text[128] = "", *second;

	if (pread(statm, text, sizeof(text) - 1, 0) <= 0)
		return NAN;
	second = strchrnul(text, ' ');
	return (double)strtoull(second, NULL, 10) * getpagesize();
}

char *exposition_write(struct exposition *exposition, size_t *size)
{
	const struct sampler *samplers = exposition->site->samplers;

	if (samplers->count)
		ledger_update(&exposition->ledger);
	for (size_t i = 0; i < exposition->ledger.nr_columns; i++)
		exposition->coverages[i] = NAN;
	for (size_t row = 0; row < exposition->ledger.nr_rows; row++)
		if (samplers->count && exposition->ledger.used[row])
			set_row(exposition, row);
	if (samplers[1].monitor)
		bursts_publish(&exposition->bursts);
	for (size_t i = 0; i < MAX_SAMPLERS; i++) {
		exposition->samples[i] = (double)samplers[i].count;
		exposition->lost[i] = (double)samplers[i].sample.missed;
	}
	exposition->sampled_s = 1e-9 * (double)samplers->sample.time_ns;
	exposition->cpu_s = 1e-9 * (double)clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	exposition->resident_bytes = resident_bytes(exposition->statm);
	return form_fill(&exposition->form, size);
}
