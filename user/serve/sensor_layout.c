// SPDX-License-Identifier: LGPL-2.1-or-later
/* Intel's JSON tree and its Prometheus lines. Their order is a part of both. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "sensor.h"

struct layout {
	struct sensor_values *values;
	struct form *form;
	int depth;
	bool empty; /* the JSON object or array that is open */
	char labels[128];
};

static const struct kpcm_row *row_at(const struct layout *layout, size_t row)
{
	return kpcm_row(layout->values->monitor, row);
}

#define for_each_row(layout, row, kind)                                   \
	for (size_t row = next_row(layout, 0, kind); row_at(layout, row); \
	     (row) = next_row(layout, (row) + 1, kind))

static size_t next_row(const struct layout *layout, size_t row,
		       enum kpcm_scope scope)
{
	while (row_at(layout, row) && row_at(layout, row)->scope != scope)
		row++;
	return row;
}

static size_t system_row(const struct layout *layout)
{
	return next_row(layout, 0, KPCM_SCOPE_SYSTEM);
}

/* The rows of CPUs come first, in the machine's order. */
static const struct kpcm_cpu *cpu_at(const struct layout *layout, size_t row)
{
	return kpcm_cpu(layout->values->machine, row);
}

static bool are_siblings(const struct kpcm_cpu *a, const struct kpcm_cpu *b)
{
	return a->socket == b->socket && a->die == b->die && a->core == b->core;
}

/* The siblings of a CPU among the first @rows. */
static unsigned int count_threads(const struct layout *layout, size_t cpu,
				  size_t rows)
{
	unsigned int count = 0;

	for (size_t i = 0; i < rows && cpu_at(layout, i); i++)
		count += are_siblings(cpu_at(layout, i), cpu_at(layout, cpu));
	return count;
}

static bool leads_core(const struct layout *layout, size_t cpu, size_t socket)
{
	return cpu_at(layout, cpu)->socket == row_at(layout, socket)->socket &&
	       !count_threads(layout, cpu, cpu);
}

static bool is_link(const struct layout *layout, size_t box, size_t socket)
{
	const struct kpcm_row *row = row_at(layout, box);

	return row->socket == row_at(layout, socket)->socket &&
	       !strcmp(row->unit->name, "uncore_upi");
}

static void add_blank(struct layout *layout, size_t row, int column, bool whole)
{
	form_blank(layout->form, sensor_value(layout->values, row, column),
		   whole);
}

/* JSON */

static void new_item(struct layout *layout)
{
	fprintf(layout->form->stream, "%s\r\n%*s", layout->empty ? "" : ",",
		2 * layout->depth, "");
	layout->empty = false;
}

__attribute__((format(printf, 2, 3))) static void
json_item(struct layout *layout, const char *format, ...)
{
	va_list args;

	new_item(layout);
	va_start(args, format);
	vfprintf(layout->form->stream, format, args);
	va_end(args);
	layout->empty = strchr("{[", format[strlen(format) - 1]);
	layout->depth += layout->empty;
}

static void json_close(struct layout *layout, char bracket)
{
	fprintf(layout->form->stream, "\r\n%*s%c", 2 * --layout->depth, "",
		bracket);
	layout->empty = false;
}

static void json_keys(struct layout *layout, const char *part, size_t row,
		      const char *suffix)
{
	for (size_t i = 0; i < layout->values->nr_keys; i++) {
		const struct key *key = &layout->values->keys[i];

		if (strcmp(key->part, part) != 0)
			continue;
		json_item(layout, "\"%s%s\" : ", key->name, suffix);
		add_blank(layout, row, *key->columns, key->whole);
	}
}

static void json_part(struct layout *layout, const char *title,
		      const char *part, size_t row)
{
	json_item(layout, "\"%s\" : {", title);
	json_keys(layout, part, row, "");
	json_close(layout, '}');
}

/* Ends the object that is open. */
static void json_cpus(struct layout *layout, size_t row)
{
	json_part(layout, "Core Counters", "core", row);
	json_part(layout, "Energy Counters", "energy", row);
	json_part(layout, "Core Memory Bandwidth Counters", "bandwidth", row);
	json_close(layout, '}');
}

/* Intel's tile is the cores that share an L2. */
static void json_tile(struct layout *layout, const struct kpcm_cpu *cpu)
{
	char path[80], id[16] = "";
	FILE *file;

	snprintf(path, sizeof(path),
		 "/sys/devices/system/cpu/cpu%u/cache/index2/id", cpu->cpu);
	file = fopen(path, "re");
	if (file && fscanf(file, "%15[0-9]", id) != 1)
		*id = '\0';
	if (file)
		fclose(file);
	json_item(layout, "\"Tile ID\" : %s", *id ? id : "null");
}

static void json_core(struct layout *layout, size_t first)
{
	const struct kpcm_cpu *core = cpu_at(layout, first);

	json_item(layout, "{");
	json_item(layout, "\"Object\" : \"Core\"");
	json_item(layout, "\"Number of threads\" : %u",
		  count_threads(layout, first, SIZE_MAX));
	json_item(layout, "\"Threads\" : [");
	for_each_row(layout, cpu, KPCM_SCOPE_CPU) {
		if (!are_siblings(cpu_at(layout, cpu), core))
			continue;
		json_item(layout, "{");
		json_item(layout, "\"Object\" : \"HyperThread\"");
		json_item(layout, "\"Thread ID\" : %u",
			  count_threads(layout, cpu, cpu));
		json_item(layout, "\"OS ID\" : %u", cpu_at(layout, cpu)->cpu);
		json_cpus(layout, cpu);
	}
	json_close(layout, ']');
	json_item(layout, "\"Core ID\" : %u", core->core);
	json_item(layout, "\"HW Core ID\" : %u", core->core);
	json_item(layout, "\"Module ID\" : null");
	json_tile(layout, core);
	json_item(layout, "\"Die ID\" : %u", core->die);
	json_item(layout, "\"Die Group ID\" : null");
	json_item(layout, "\"Socket ID\" : %u", core->socket);
	json_close(layout, '}');
}

static void json_socket(struct layout *layout, size_t socket)
{
	bool client = kpcm_has_tag(layout->values->machine, "client");
	unsigned int nr_cores = 0;

	for_each_row(layout, cpu, KPCM_SCOPE_CPU)
		nr_cores += leads_core(layout, cpu, socket);
	json_item(layout, "{");
	json_item(layout, "\"Object\" : \"Socket\"");
	json_item(layout, "\"Socket ID\" : %u", row_at(layout, socket)->socket);
	json_item(layout, "\"Number of cores\" : %u", nr_cores);
	json_item(layout, "\"Cores\" : [");
	for_each_row(layout, cpu, KPCM_SCOPE_CPU)
		if (leads_core(layout, cpu, socket))
			json_core(layout, cpu);
	json_close(layout, ']');
	json_item(layout, "\"Uncore\" : {");
	json_item(layout, "\"Object\" : \"%sUncore\"",
		  client ? "Client" : "Server");
	json_part(layout, "Uncore Counters", "uncore", socket);
	json_close(layout, '}');
	json_item(layout, "\"Core Aggregate\" : {");
	json_cpus(layout, socket);
	json_close(layout, '}');
}

static void link_keys(struct layout *layout, size_t socket,
		      void (*write)(struct layout *, const char *, size_t,
				    const char *))
{
	write(layout, "cxl", socket, "");
	for_each_row(layout, box, KPCM_SCOPE_BOX) {
		char suffix[32];

		snprintf(suffix, sizeof(suffix), " On Link %u",
			 row_at(layout, box)->box);
		if (is_link(layout, box, socket))
			write(layout, "link", box, suffix);
	}
}

static void json_links(struct layout *layout)
{
	json_item(layout, "\"QPI/UPI Links\" : {");
	for_each_row(layout, socket, KPCM_SCOPE_SOCKET) {
		json_item(layout, "\"QPI Counters Socket %u\" : {",
			  row_at(layout, socket)->socket);
		link_keys(layout, socket, json_keys);
		json_close(layout, '}');
	}
	json_close(layout, '}');
}

static void json_pcie(struct layout *layout)
{
	const struct sensor_values *values = layout->values;

	json_item(layout, "\"PCIe Bandwidth\" : {");
	if (!strcmp(values->keys[values->nr_keys - 1].part, "pcie")) {
		for_each_row(layout, socket, KPCM_SCOPE_SOCKET) {
			char title[64];

			snprintf(title, sizeof(title),
				 "PCIe Counters Socket %u",
				 row_at(layout, socket)->socket);
			json_part(layout, title, "pcie", socket);
		}
		json_part(layout, "PCIe Counters Aggregate", "pcie",
			  system_row(layout));
	}
	json_close(layout, '}');
}

void sensor_lay_out_json(struct sensor_values *values, struct form *form)
{
	struct layout *layout = &(struct layout){ values, form, 1, true, "" };
	size_t system = system_row(layout);

	form_begin(form, true);
	fputc('{', form->stream);
	json_item(layout, "\"Interval us\" : ");
	add_blank(layout, system, values->interval, true);
	json_item(layout, "\"Object\" : \"SystemRoot\"");
	json_item(layout, "\"Number of sockets\" : %u",
		  kpcm_info(values->machine)->nr_sockets);
	json_item(layout, "\"Sockets\" : [");
	for_each_row(layout, socket, KPCM_SCOPE_SOCKET)
		json_socket(layout, socket);
	json_close(layout, ']');
	json_links(layout);
	json_item(layout, "\"Core Aggregate\" : {");
	json_cpus(layout, system);
	json_item(layout, "\"Uncore Aggregate\" : {");
	json_part(layout, "Uncore Counters", "uncore", system);
	json_close(layout, '}');
	json_pcie(layout);
	json_close(layout, '}');
	fputs("\r\n", form->stream);
	form_end(form);
}

/* Prometheus */

static void text_name(struct layout *layout, const char *words)
{
	for (; *words && *words != '['; words++)
		fputc(*words == ' ' || *words == '-' ? '_' : *words,
		      layout->form->stream);
}

static void text_line(struct layout *layout, const struct key *key, size_t row,
		      const char *suffix, bool second)
{
	const char *index = strchr(key->name, '[');
	int column = second ? *key->seconds : *key->columns;
	FILE *stream = layout->form->stream;

	if (!(kpcm_column(layout->values->monitor, column)->rows &
	      KPCM_PER(row_at(layout, row)->scope)))
		return;
	text_name(layout, index && second ? "Raw" : "");
	text_name(layout, key->name);
	text_name(layout, suffix);
	fprintf(stream, "{%s", layout->labels);
	if (index)
		fprintf(stream, ",index=\"%lu\"", strtoul(index + 1, NULL, 10));
	fputs("} ", stream);
	add_blank(layout, row, column, key->whole || (index && second));
}

static void text_keys(struct layout *layout, const char *parts, size_t row,
		      const char *suffix)
{
	for (size_t i = 0; i < layout->values->nr_keys; i++) {
		const struct key *key = &layout->values->keys[i];

		if (!has_word(parts, key->part) || !strcmp(key->kind, "extra"))
			continue;
		if (strcmp(key->kind, "share") != 0)
			text_line(layout, key, row, suffix, false);
		if (*key->seconds >= 0)
			text_line(layout, key, row, suffix, true);
	}
}

#define set_labels(layout, ...) \
	snprintf((layout)->labels, sizeof((layout)->labels), __VA_ARGS__)
#define CORE_PARTS "core energy bandwidth"
#define SYSTEM_UNCORE "aggregate=\"system\",source=\"uncore\""

static void text_core(struct layout *layout, size_t first)
{
	for_each_row(layout, row, KPCM_SCOPE_CPU) {
		const struct kpcm_cpu *cpu = cpu_at(layout, row);
		char thread[64];

		if (!are_siblings(cpu, cpu_at(layout, first)))
			continue;
		snprintf(thread, sizeof(thread),
			 "socket=\"%u\",core=\"%u\",thread=\"%u\"", cpu->socket,
			 cpu->core, count_threads(layout, row, row));
		fprintf(layout->form->stream, "OS_ID{%s} %u\n", thread,
			cpu->cpu);
		set_labels(layout, "%s,source=\"core\"", thread);
		text_keys(layout, CORE_PARTS, row, "");
	}
}

static void text_socket(struct layout *layout, size_t socket)
{
	unsigned int number = row_at(layout, socket)->socket;

	for_each_row(layout, cpu, KPCM_SCOPE_CPU)
		if (leads_core(layout, cpu, socket))
			text_core(layout, cpu);
	set_labels(layout, "socket=\"%u\",source=\"uncore\"", number);
	text_keys(layout, "uncore", socket, "");
	set_labels(layout, "socket=\"%u\",aggregate=\"socket\",source=\"core\"",
		   number);
	text_keys(layout, CORE_PARTS, socket, "");
}

static void set_link_labels(struct layout *layout, size_t socket)
{
	set_labels(layout, SYSTEM_UNCORE ",socket=\"%u\"",
		   row_at(layout, socket)->socket);
}

void sensor_lay_out_text(struct sensor_values *values, struct form *form)
{
	struct layout *layout = &(struct layout){ values, form, 0, false, "" };
	unsigned int nr_sockets = kpcm_info(values->machine)->nr_sockets;
	size_t system = system_row(layout);

	form_begin(form, false);
	fputs("Measurement_Interval_in_us ", form->stream);
	add_blank(layout, system, values->interval, true);
	fprintf(form->stream, "Number_of_sockets %u\n", nr_sockets);
	for_each_row(layout, socket, KPCM_SCOPE_SOCKET)
		text_socket(layout, socket);
	for_each_row(layout, socket, KPCM_SCOPE_SOCKET) {
		set_link_labels(layout, socket);
		if (nr_sockets > 1)
			link_keys(layout, socket, text_keys);
	}
	set_labels(layout, "aggregate=\"system\",source=\"core\"");
	text_keys(layout, CORE_PARTS, system, "");
	set_labels(layout, SYSTEM_UNCORE);
	text_keys(layout, "uncore", system, "");
	for_each_row(layout, socket, KPCM_SCOPE_SOCKET) {
		set_link_labels(layout, socket);
		text_keys(layout, "pcie", socket, "");
	}
	set_labels(layout, SYSTEM_UNCORE);
	text_keys(layout, "pcie", system, "");
	form_end(form);
}
