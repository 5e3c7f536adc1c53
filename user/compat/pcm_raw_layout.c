// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-raw's layouts: a line for each sample, or for each event. */
#include "pcm_raw.h"

/* Events that are counted in the same places share a block of columns. */
static bool same_places(const struct raw_event *a, const struct raw_event *b)
{
	return a->text.pmu == b->text.pmu && a->nr_cells == b->nr_cells &&
	       !strcmp(a->cells->label, b->cells->label);
}

static int compare_events(const void *left, const void *right)
{
	const struct raw_event *a = left, *b = right;

	if (a->group != b->group)
		return (int)a->group - (int)b->group;
	if (a->text.pmu != b->text.pmu)
		return strcmp(a->text.pmu->name, b->text.pmu->name);
	if (a->text.fixed != b->text.fixed)
		return b->text.fixed - a->text.fixed;
	return (int)a->order - (int)b->order;
}

static void add_value(struct sheet *sheet, const struct raw_event *event,
		      const struct raw_cell *cell)
{
	if (cell->row)
		sheet_add(sheet, cell->row, "{#%d:.0}", event->column);
	else
		sheet_add_live(sheet, cell->text);
}

static void lay_out_wide(struct raw *raw)
{
	struct raw_event *first = raw->events, *end = first + raw->nr_events;
	struct sheet *sheet = &raw->run.sheet;

	sheet_date_cells(sheet);
	sheet_cell(sheet, sheet->system, "{ms:.0}", "ms");
	for (struct raw_event *last = first; first < end; first = last) {
		while (last < end && same_places(first, last))
			last++;
		for (size_t i = 0; i < first->nr_cells; i++) {
			sheet_group(sheet, "%s", first->cells[i].label);
			for (struct raw_event *e = first; e < last; e++) {
				char *name = sheet_quote(sheet, e->text.name);

				sheet_cell(sheet, NULL, "", "%s", name);
				add_value(sheet, e, &e->cells[i]);
				free(name);
			}
		}
	}
	sheet_end_cells(sheet, raw->run.out, true);
}

/* The first event of each block. */
struct blocks {
	const struct raw_event *firsts[KPCM_MAX_EVENTS];
	size_t count;
};

static void find_blocks(const struct raw *raw, struct blocks *blocks)
{
	blocks->count = 0;
	for (size_t i = 0; i < raw->nr_events; i++) {
		const struct raw_event *event = &raw->events[i];
		size_t at = 0;

		while (at < blocks->count &&
		       !same_places(blocks->firsts[at], event))
			at++;
		if (at < blocks->count)
			continue;
		for (blocks->count++;
		     at && strcmp(blocks->firsts[at - 1]->text.pmu->name,
				  event->text.pmu->name) > 0;
		     at--)
			blocks->firsts[at] = blocks->firsts[at - 1];
		blocks->firsts[at] = event;
	}
}

/* "cha_SKT0_C1". JSON's names for memory channels are Intel's own. */
static void name_key(const struct raw *raw, const struct raw_event *event,
		     const struct raw_cell *cell, char key[96])
{
	const char *label = cell->label, *pmu = event->text.pmu->name;
	int socket = (int)strspn(label, "SKT0123456789");

	if (strncmp(label, "SKT", 3) != 0 || !label[socket])
		snprintf(key, 96, "%s_%s", pmu, label);
	else if (raw->json && !strcmp(pmu, "imc"))
		snprintf(key, 96, "imc_%.*s_DRAMClocks%s", socket, label,
			 label + socket + strlen("CHAN"));
	else
		snprintf(key, 96, "%s_%.*s_%s", pmu, socket, label,
			 label + socket);
}

static void write_heading(struct raw *raw, const struct raw_event *event,
			  const struct raw_cell *cell, bool labels)
{
	const struct pcm_pmu *pmu = event->text.pmu;
	bool box = pmu->unit && !strncmp(pmu->unit, "uncore", 6);
	char key[96];

	if (raw->single_header)
		name_key(raw, event, cell, key);
	else if (labels && box && !event->text.fixed)
		snprintf(key, sizeof(key), "SKT_%s", cell->label + 3);
	else
		snprintf(key, sizeof(key), "%s",
			 labels ? cell->label : pmu->name);
	out_format(raw->run.out, "%s%s", raw->run.sheet.separator, key);
}

static void write_header(struct raw *raw, const struct blocks *blocks,
			 bool labels)
{
	static const char *const leads[] = { "Date", "Time", "Event", "ms",
					     "InvariantTSC" };

	for (size_t i = 0; i < ARRAY_SIZE(leads); i++)
		out_format(raw->run.out, "%s%s",
			   i ? raw->run.sheet.separator : "",
			   labels ? "" : leads[i]);
	for (size_t i = 0; i < blocks->count; i++)
		for (size_t j = 0; j < blocks->firsts[i]->nr_cells; j++)
			write_heading(raw, blocks->firsts[i],
				      &blocks->firsts[i]->cells[j], labels);
	out_char(raw->run.out, '\n');
}

static void add_line(struct raw *raw, const struct blocks *blocks,
		     const struct raw_event *event)
{
	struct sheet *sheet = &raw->run.sheet;
	const char *comma = sheet->separator;
	char *name = sheet_quote(sheet, event->text.name);

	sheet_add(sheet, NULL, "{date}%s{time}%s", comma, comma);
	sheet_text(sheet, name);
	sheet_add(sheet, sheet->system, "%s{ms:.0}%s{ticks:.0}", comma, comma);
	for (size_t i = 0; i < blocks->count; i++) {
		bool own = same_places(blocks->firsts[i], event);

		if (!own && raw->extended)
			sheet_repeat(sheet, comma, blocks->firsts[i]->nr_cells);
		for (size_t j = 0; own && j < event->nr_cells; j++) {
			sheet_text(sheet, comma);
			add_value(sheet, event, &event->cells[j]);
		}
	}
	sheet_text(sheet, "\n");
	free(name);
}

static void add_object(struct raw *raw, const struct raw_event *event)
{
	struct sheet *sheet = &raw->run.sheet;
	char *name = json_quote(event->text.name), key[96];

	sheet_text(sheet, "{");
	sheet_add(sheet, NULL, "\"Date\":\"{date}\",\"Time\":\"{time}\",");
	sheet_text(sheet, "\"Event\":");
	sheet_text(sheet, name);
	sheet_add(sheet, sheet->system,
		  ",\"ms\":{ms:.0},\"InvariantTSC\":{ticks:.0}");
	for (size_t i = 0; i < event->nr_cells; i++) {
		name_key(raw, event, &event->cells[i], key);
		sheet_add(sheet, NULL, ",\"%s\":", key);
		add_value(sheet, event, &event->cells[i]);
	}
	sheet_text(sheet, "}\n");
	free(name);
}

static void lay_out_tall(struct raw *raw)
{
	struct blocks blocks;

	find_blocks(raw, &blocks);
	if (raw->extended && !raw->json && !raw->single_header)
		write_header(raw, &blocks, true);
	if (raw->extended && !raw->json)
		write_header(raw, &blocks, false);
	for (size_t i = 0; i < raw->nr_events; i++) {
		const struct raw_event *event = &raw->events[i];
		bool last = i + 1 == raw->nr_events;

		if (raw->json)
			add_object(raw, event);
		else
			add_line(raw, &blocks, event);
		if (raw->separators && (last || event[1].group != event->group))
			sheet_text(&raw->run.sheet,
				   last ? "==========\n" : "----------\n");
	}
}

void raw_lay_out(struct raw *raw)
{
	qsort(raw->events, raw->nr_events, sizeof(*raw->events),
	      compare_events);
	raw->run.sheet.missing = raw->json ? "null" : NULL;
	raw->run.sheet.separator = raw->tabs ? "\t" : ",";
	if (raw->transposed || raw->json ||
	    raw->events[0].group != raw->events[raw->nr_events - 1].group)
		lay_out_tall(raw);
	else
		lay_out_wide(raw);
}
