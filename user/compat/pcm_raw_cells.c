// SPDX-License-Identifier: LGPL-2.1-or-later
/* Where pcm-raw finds each event: on CPUs, boxes or devices. */
#include <stdarg.h>

#include "pci.h"
#include "pcm_raw.h"

__attribute__((format(printf, 3, 4))) static struct raw_cell *
add_cell(struct raw_event *event, struct row *row, const char *label, ...)
{
	struct raw_cell *cell;
	va_list args;

	event->cells = must(
		reallocarray(event->cells, event->nr_cells + 1, sizeof(*cell)));
	cell = &event->cells[event->nr_cells++];
	*cell = (struct raw_cell){ .row = event->column < 0 ? NULL : row };
	va_start(args, label);
	vsnprintf(cell->label, sizeof(cell->label), label, args);
	va_end(args);
	if (event->column < 0 && row)
		open_msr(&cell->reg, row->info->cpu, event->text.configs[0],
			 false);
	return cell;
}

static void find_boxes(struct raw *raw, struct raw_event *event,
		       const struct row *socket)
{
	const char *text = event->text.counted;
	char *unit = strndupa(text, strcspn(text, "/"));
	struct row *box = sheet_boxes(&raw->run.sheet, unit, socket);

	for (; box; box = box->next) {
		int number = strcmp(unit, "uncore_imc") ?
				     (int)box->info->box :
				     pcm_channel(&raw->run, box);

		add_cell(event, box, "SKT%u%s%d", socket->info->socket,
			 event->text.pmu->label, number);
	}
}

/* A part of an address: bits of a word of the function's configuration. */
static uint64_t address_part(const char *function, uint64_t config)
{
	unsigned int from = config >> 16 & 0xff, bits = config >> 24 & 0xff;
	unsigned int to = config >> 32 & 0xff;
	struct hardware_register reg;
	uint64_t word;

	if (!bits)
		return 0;
	if (from + bits > 32 || to + bits > 64)
		die(EXIT_FAILURE,
		    "mmio: config3 or config4 names bits past 31");
	open_pci(&reg, function, config & 0xffff, 4, false);
	if (!read_register(&reg, &word))
		die(EXIT_FAILURE, "cannot read %s: %s", function,
		    strerror(errno));
	close_register(&reg);
	return (word >> from & ((1ULL << bits) - 1)) << to;
}

static void find_devices(struct raw_event *event)
{
	const uint64_t *configs = event->text.configs;
	unsigned int size = event->text.width / 8;
	glob_t found;

	pci_find(&found, (long)configs[0]);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct raw_cell *cell = add_cell(event, NULL, "SYSTEM_%zu", i);
		const char *function = pci_address(&found, i);
		uint64_t base;

		if (event->text.pmu->reach == PCM_PCI) {
			open_pci(&cell->reg, function, configs[1], size, false);
			continue;
		}
		base = address_part(function, configs[3]) |
		       address_part(function, configs[4]);
		if (!base)
			die(EXIT_FAILURE,
			    "mmio: config3 and config4 give no address for %s",
			    function);
		open_mmio(&cell->reg, base + configs[1], size, false);
	}
	globfree(&found);
}

static void find_rows(struct raw *raw, struct raw_event *event)
{
	const struct pcm_pmu *pmu = event->text.pmu;
	struct sheet *sheet = &raw->run.sheet;

	if (strcmp(pmu->label, "CORE") != 0) {
		for (struct row *row = sheet->sockets; row; row = row->next)
			if (pmu->reach == PCM_PACKAGE_MSR ||
			    (event->text.fixed && !strcmp(pmu->name, "ubox")))
				add_cell(event, row, "SKT%u",
					 row->info->socket);
			else
				find_boxes(raw, event, row);
	} else if (sheet->task && pmu->reach == PCM_COUNTER) {
		add_cell(event, sheet->task, "PID%d", raw->run.config.pid);
	} else {
		for (struct row *row = sheet->cpus; row; row = row->next)
			add_cell(event, row, "SKT%uCORE%u", row->info->socket,
				 row->info->cpu);
	}
}

void raw_find_cells(struct raw *raw, struct raw_event *event)
{
	enum pcm_reach reach = event->text.pmu->reach;
	const char *problem =
		event->column < 0 ?
			NULL :
			kpcm_column(raw->run.monitor, event->column)->problem;

	if (problem)
		die(EXIT_FAILURE, "cannot count %s: %s", event->text.name,
		    problem);
	if (reach == PCM_PCI || reach == PCM_MMIO)
		find_devices(event);
	else
		find_rows(raw, event);
	if (!event->nr_cells)
		die(EXIT_FAILURE, "cannot count %s: nothing here has it",
		    event->text.name);
	for (size_t i = 0; event->column < 0 && i < event->nr_cells; i++) {
		struct raw_cell *cell = &event->cells[i];

		cell->has_last = read_register(&cell->reg, &cell->last);
		if (!cell->has_last)
			die(EXIT_FAILURE, "cannot read %s on %s: %s",
			    event->text.name, cell->label, strerror(errno));
	}
}

static void read_cell(const struct raw *raw, const struct raw_event *event,
		      struct raw_cell *cell)
{
	uint64_t value, mask = UINT64_MAX >> (64 - event->text.width);
	bool readable = read_register(&cell->reg, &value);

	if (!readable || (event->text.difference && !cell->has_last))
		stpcpy(cell->text, raw->run.sheet.missing ?: "");
	else if (event->text.difference)
		*put_u64(cell->text, (value - cell->last) & mask) = '\0';
	else
		*put_u64(cell->text, value) = '\0';
	cell->last = value;
	cell->has_last = readable;
}

void raw_read_registers(struct pcm_run *run)
{
	struct raw *raw = (struct raw *)run;

	for (size_t i = 0; i < raw->nr_events; i++) {
		struct raw_event *event = &raw->events[i];

		for (size_t j = 0; event->column < 0 && j < event->nr_cells;
		     j++)
			read_cell(raw, event, &event->cells[j]);
	}
}

void raw_free_cells(struct raw_event *event)
{
	for (size_t i = 0; event->column < 0 && i < event->nr_cells; i++)
		close_register(&event->cells[i].reg);
	free(event->cells);
}
