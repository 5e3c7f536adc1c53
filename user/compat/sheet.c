// SPDX-License-Identifier: LGPL-2.1-or-later
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sheet.h"

#define MAX_WIDTH 32
#define SHORT_LEAD 16
#define LONG_LEAD 64
#define PLACE_ROOM (LONG_LEAD + MAX_WIDTH + 2 * NUMBER_ROOM)

struct place {
	size_t offset; /* in the body */
	const char *text; /* since the place before */
	size_t lead; /* its length */
	const struct kpcm_value *value;
	const char *live; /* in place of a value */
	double scale;
	unsigned char width;
	unsigned char decimals;
	bool shortened;
	bool percent;
	bool plain; /* a number and no more, after no more than LONG_LEAD */
};

static const struct kpcm_value nothing = { NAN, 0, KPCM_UNSUPPORTED };

static void open_text(struct text *text)
{
	text->stream = must(open_memstream(&text->data, &text->size));
}

static void close_text(struct text *text)
{
	fclose(text->stream);
	free(text->data);
}

static bool are_kin(const struct kpcm_row *a, const struct kpcm_row *b)
{
	return a->scope == b->scope && a->unit == b->unit &&
	       (!a->unit || a->socket == b->socket);
}

void sheet_init(struct sheet *sheet, struct kpcm_monitor *monitor)
{
	size_t count = kpcm_nr_rows(monitor);

	*sheet = (struct sheet){
		.monitor = monitor,
		.missing = "N/A",
		.separator = ",",
		.rows = must(calloc(count + 1, sizeof(*sheet->rows))),
	};
	calendar_start(&sheet->calendar, "%Y-%m-%d", false);
	open_text(&sheet->body);
	open_text(&sheet->groups);
	open_text(&sheet->names);
	for (struct row *row = sheet->rows + count; row-- > sheet->rows;) {
		row->info = kpcm_row(monitor, row - sheet->rows);
		row->values = must(
			calloc(kpcm_nr_columns(monitor), sizeof(*row->values)));
		if (row[1].info && are_kin(row->info, row[1].info))
			row->next = row + 1;
		if (row->info->scope == KPCM_SCOPE_CPU)
			sheet->cpus = row;
		else if (row->info->scope == KPCM_SCOPE_DIE)
			sheet->dies = row;
		else if (row->info->scope == KPCM_SCOPE_SOCKET)
			sheet->sockets = row;
		else if (row->info->scope == KPCM_SCOPE_SYSTEM)
			sheet->system = row;
		else if (row->info->scope == KPCM_SCOPE_TASK)
			sheet->task = row;
	}
}

void sheet_free(struct sheet *sheet)
{
	for (struct row *row = sheet->rows; row->info; row++)
		free(row->values);
	free(sheet->rows);
	free(sheet->places);
	close_text(&sheet->body);
	close_text(&sheet->groups);
	close_text(&sheet->names);
}

struct row *sheet_boxes(struct sheet *sheet, const char *unit,
			const struct row *socket)
{
	for (struct row *row = sheet->rows; row->info; row++)
		if (row->info->unit && !strcmp(row->info->unit->name, unit) &&
		    row->info->socket == socket->info->socket)
			return row;
	return NULL;
}

size_t sheet_find(const struct sheet *sheet, const char *name)
{
	const struct kpcm_column *column;

	if (*name == '#')
		return strtoul(name + 1, NULL, 10);
	for (size_t i = 0; (column = kpcm_column(sheet->monitor, i)); i++)
		if (!strcmp(column->name, name))
			return i;
	die(EXIT_FAILURE, "the layout has no column '%s'", name);
}

bool sheet_has(const struct sheet *sheet, const char *name)
{
	return !kpcm_column(sheet->monitor, sheet_find(sheet, name))->problem;
}

unsigned int sheet_rows(const struct sheet *sheet, const char *name)
{
	return kpcm_column(sheet->monitor, sheet_find(sheet, name))->rows;
}

const struct kpcm_value *sheet_value(struct sheet *sheet, struct row *row,
				     const char *name)
{
	size_t index = sheet_find(sheet, name);
	unsigned int rows = kpcm_column(sheet->monitor, index)->rows;

	/* What is counted for a process stands in the totals. */
	if (row == sheet->system && (rows & KPCM_PER(KPCM_SCOPE_TASK)))
		row = sheet->task;
	if (!row)
		return &nothing;
	row->used = true;
	return &row->values[index];
}

void sheet_text(struct sheet *sheet, const char *text)
{
	fputs(text, sheet->body.stream);
}

void sheet_repeat(struct sheet *sheet, const char *text, size_t count)
{
	while (count--)
		sheet_text(sheet, text);
}

static struct place *add_place(struct sheet *sheet)
{
	size_t count = sheet->nr_places++;

	if (!(count & (count - 1)))
		sheet->places = must(reallocarray(sheet->places, 2 * count + 1,
						  sizeof(*sheet->places)));
	sheet->places[count] = (struct place){
		.offset = ftell(sheet->body.stream),
		.decimals = 2,
	};
	return &sheet->places[count];
}

void sheet_add_live(struct sheet *sheet, const char *text)
{
	add_place(sheet)->live = text;
}

static void add_value(struct sheet *sheet, struct row *row, char *style)
{
	const char *name = strsep(&style, ":");
	struct place *place = add_place(sheet);

	place->scale = 1;
	if (!strcmp(name, "date"))
		place->live = sheet->calendar.date;
	else if (!strcmp(name, "time"))
		place->live = sheet->calendar.time;
	else
		place->value = sheet_value(sheet, row, name);
	if (!style)
		return;
	place->width = strtoul(style, &style, 10) % MAX_WIDTH;
	if (*style == '.')
		place->decimals = strtoul(style + 1, &style, 10);
	place->shortened = strchr(style, 'K');
	place->percent = strchr(style, '%');
	place->scale = strchr(style, 'M') ? 1e-6 : 1;
}

void sheet_add(struct sheet *sheet, struct row *row, const char *format, ...)
{
	char *template, *rest;
	va_list args;

	va_start(args, format);
	if (vasprintf(&template, format, args) < 0)
		template = NULL;
	va_end(args);
	for (rest = must(template); rest;) {
		sheet_text(sheet, strsep(&rest, "{"));
		if (rest)
			add_value(sheet, row, strsep(&rest, "}"));
	}
	free(template);
}

void sheet_group(struct sheet *sheet, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(sheet->group, sizeof(sheet->group), format, args);
	va_end(args);
}

void sheet_cell(struct sheet *sheet, struct row *row, const char *template,
		const char *name, ...)
{
	const char *separator = sheet->nr_cells++ ? sheet->separator : "";
	va_list args;

	fprintf(sheet->groups.stream, "%s%s", separator, sheet->group);
	fputs(separator, sheet->names.stream);
	va_start(args, name);
	vfprintf(sheet->names.stream, name, args);
	va_end(args);
	sheet_text(sheet, separator);
	sheet_add(sheet, row, "%s", template);
}

void sheet_date_cells(struct sheet *sheet)
{
	sheet_cell(sheet, NULL, "{date}", "Date");
	sheet_cell(sheet, NULL, "{time}", "Time");
}

void sheet_end_cells(struct sheet *sheet, struct out *out, bool open)
{
	const char *end = open ? sheet->separator : "";

	fflush(sheet->groups.stream);
	fflush(sheet->names.stream);
	out_format(out, "%s%s\n%s%s\n", sheet->groups.data, end,
		   sheet->names.data, end);
	sheet_text(sheet, end);
	sheet_text(sheet, "\n");
}

char *sheet_quote(const struct sheet *sheet, const char *text)
{
	struct out *scratch = out_open(NULL, STDOUT_FILENO);
	char *cell;

	out_csv_text(scratch, text);
	out_char(scratch, '\0');
	/* It knows of commas only. */
	if (asprintf(&cell,
		     *scratch->buffer != '"' && strstr(text, sheet->separator) ?
			     "\"%s\"" :
			     "%s",
		     scratch->buffer) < 0)
		cell = NULL;
	free(scratch);
	return must(cell);
}

void sheet_load(struct sheet *sheet)
{
	for (struct row *row = sheet->rows; row->info; row++)
		if (row->used && sheet->totals)
			kpcm_totals(sheet->monitor, row - sheet->rows,
				    row->values);
		else if (row->used)
			kpcm_values(sheet->monitor, row - sheet->rows,
				    row->values);
}

/* At most four digits, cut off rather than rounded. */
static char *put_short(char *at, double value, bool aligned)
{
	const char *prefix = " KMGTP";
	uint64_t count = (uint64_t)fmin(value + 0.5, 1e19 - 2048);

	for (; count > 9999; count /= 1000)
		prefix++;
	at = put_u64(at, count);
	if (aligned || *prefix != ' ') {
		*at++ = ' ';
		*at++ = *prefix;
	}
	return at;
}

static char *put_number(const struct sheet *sheet, const struct place *place,
			double value, char *at)
{
	if (isnan(value))
		return stpcpy(at, sheet->missing);
	at = place->shortened ? put_short(at, value, place->width) :
				put_fixed(at, value, place->decimals);
	*at = '%';
	return at + place->percent;
}

static char *put_place(const struct sheet *sheet, const struct place *place,
		       char *at)
{
	double value = place->value->value * place->scale;
	char digits[NUMBER_ROOM + 8], *end;
	ptrdiff_t gap;

	if (isnan(value) && !sheet->missing)
		return at;
	end = put_number(sheet, place, value, place->width ? digits : at);
	if (!place->width)
		return end;

	/* Copies of constant size are a few moves. */
	gap = place->width - (end - digits);
	memset(at, ' ', MAX_WIDTH);
	at += gap > 0 ? gap : 0;
	memcpy(at, digits, sizeof(digits));
	return at + (end - digits);
}

static void write_place(struct sheet *sheet, const struct place *place,
			struct out *out)
{
	const struct kpcm_value *value = place->value;

	out_bytes(out, place->text, place->lead);
	if (place->live) {
		out_text(out, place->live);
		return;
	}
	if (value->coverage > 0 || value->status == KPCM_TIME_SHARED)
		sheet->doubts |= 1U << value->status;
	out_done(out, put_place(sheet, place, out_room(out, PLACE_ROOM)));
}

/* Most of a sheet is runs of plain places. Returns the one that ends the run. */
static const struct place *write_run(struct sheet *sheet,
				     const struct place *place, struct out *out)
{
	const char *last = out->buffer + OUT_SIZE - PLACE_ROOM;
	char *at = out->at;

	for (; place->plain && at <= last; place++) {
		const struct kpcm_value *value = place->value;

		if (value->status) {
			if (isnan(value->value))
				break;
			sheet->doubts |= 1U << value->status;
		}
		memcpy(at, place->text, SHORT_LEAD);
		if (place->lead > SHORT_LEAD)
			memcpy(at, place->text, LONG_LEAD);
		at = put_fixed(at + place->lead, value->value * place->scale,
			       place->decimals);
	}
	out_done(out, at);
	return place;
}

/* The last place is an empty one, so that all text is some place's lead. */
static void seal(struct sheet *sheet)
{
	size_t done = 0;

	sheet_add_live(sheet, "");
	/* Copies of constant size read past a lead. */
	sheet_repeat(sheet, " ", LONG_LEAD);
	fflush(sheet->body.stream);
	for (size_t i = 0; i < sheet->nr_places; i++) {
		struct place *place = &sheet->places[i];

		place->lead = place->offset - done;
		place->plain = place->value && !place->width &&
			       !place->shortened && !place->percent &&
			       place->lead <= LONG_LEAD;
		place->text = sheet->body.data + done;
		done = place->offset;
	}
	sheet->sealed = true;
}

void sheet_write(struct sheet *sheet, const struct kpcm_sample *sample,
		 struct out *out)
{
	const struct place *place, *end;

	if (!sheet->sealed)
		seal(sheet);
	calendar_set(&sheet->calendar, sample->time_ns);
	end = sheet->places + sheet->nr_places;
	for (place = sheet->places; place < end; place++) {
		if (place->plain)
			place = write_run(sheet, place, out);
		write_place(sheet, place, out);
	}
}
