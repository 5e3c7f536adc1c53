// SPDX-License-Identifier: LGPL-2.1-or-later
#include <curses.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "screen.h"

#define GAP 2
#define CELL_WIDTH 39 /* two of them fit in 80 columns */
#define MIN_BAR 6
#define MAX_PARTS 4
#define MOST_WITHOUT_MAP 16

static const char help[] =
	"q quit  +/- period  s sort  r reverse  c CPUs only  space pause  arrows scroll";

/* A panel, and where it is drawn. */
struct box {
	struct screen *screen;
	struct panel *panel;
	int x, y, width;
};

static void close_screen(void)
{
	endwin();
}

void screen_open(void)
{
	/* Only this part: numbers keep their point. */
	setlocale(LC_CTYPE, "");
	if (!newterm(NULL, stdout, stdin))
		die(EXIT_FAILURE, "cannot use the terminal type '%s': set TERM",
		    getenv("TERM") ?: "");
	atexit(close_screen);
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	curs_set(0);
	pen_colours();
	/* Until it has once resumed, ncurses writes each move of the cursor alone. */
	endwin();
}

static struct pen pen_at(const struct box *box, int x, int line, int width)
{
	return (struct pen){ box->x + x, box->y + line,
			     MIN(box->x + x + width, COLS), 1,
			     box->screen->measuring ? 0 : LINES - 1 };
}

static const struct kpcm_value *value_of(const struct box *box, size_t row,
					 size_t trace)
{
	return &row_values(&box->screen->view.report,
			   row)[box->panel->traces[trace].column];
}

static const struct kpcm_column *column_of(const struct box *box, size_t trace)
{
	return box->screen->view.report
		.columns[box->panel->traces[trace].column]
		.info;
}

/* "socket0/uncore_imc_3" is "0/imc_3". */
static const char *name_of(const struct box *box, size_t row)
{
	const struct kpcm_row *info = box->screen->view.report.rows[row].info;
	const char *unit = strstr(info->name, "uncore_");
	static char name[sizeof(info->name) + NUMBER_ROOM];

	if (!unit)
		return info->name;
	stpcpy(stpcpy(put_u64(name, info->socket), "/"),
	       unit + strlen("uncore_"));
	return name;
}

static int names_width(const struct box *box)
{
	int width = 0;

	for (size_t i = 0; i < box->panel->nr_rows; i++)
		width = MAX(width,
			    text_width(name_of(box, box->panel->rows[i])));
	return width + 1;
}

static bool is_split(const struct box *box)
{
	return !strcmp(box->panel->kind, "split");
}

static int number_width(const struct box *box, size_t trace)
{
	if (is_split(box))
		return 5;
	if (box->panel->scope != KPCM_SCOPE_CPU)
		return 8;
	return MAX(7, MIN(text_width(box->panel->traces[trace].label) + 2, 20));
}

static void draw_number(struct pen *pen, const struct box *box, size_t row,
			size_t trace)
{
	const struct kpcm_value *value = value_of(box, row, trace);
	int width = number_width(box, trace);
	int decimals = (int)column_of(box, trace)->decimals;
	double number = value->value;
	const char *prefix = " kMGTPE";
	char text[NUMBER_ROOM + 3], *end;

	if (isnan(number)) {
		pen_text(pen, INK_WARNING, -width, "- ");
		return;
	}
	for (; fabs(number) >= (width > 7 ? 999999.5 : 99999.5) && prefix[1];
	     prefix++)
		number /= 1000;
	if (is_split(box) || fabs(number) >= 100 || *prefix != ' ')
		decimals = fabs(number) < 1000 && !is_split(box) && decimals;
	end = put_fixed(text, number, MIN(decimals, 2));
	if (*prefix != ' ')
		*end++ = *prefix;
	stpcpy(end, value->status ? "*" : " ");
	pen_text(pen, INK_PLAIN, -width, text);
}

/* The traces that make a row's bar: of a CPU, only the one that sorts. */
static void bar_traces(const struct box *box, size_t *first, size_t *count)
{
	bool cpus = box->panel->scope == KPCM_SCOPE_CPU;

	*first = cpus && box->screen->sort ? box->screen->sort - 1 : 0;
	*count = cpus ? 1 : MIN(box->panel->nr_traces, MAX_PARTS);
}

/* A scale only grows, so that bars compare over time. */
static double rescale(const struct box *box)
{
	size_t first, count;
	double *full;

	bar_traces(box, &first, &count);
	full = &box->panel->traces[first].full;
	for (size_t i = 0; !is_split(box) && i < box->panel->nr_rows; i++) {
		double sum = 0;

		for (size_t j = first; j < first + count; j++)
			sum += fmax(
				value_of(box, box->panel->rows[i], j)->value,
				0);
		*full = fmax(*full, sum);
	}
	return *full ?: 1;
}

static int numbers_width(const struct box *box)
{
	int width = 0;

	for (size_t i = 0; i < box->panel->nr_traces; i++)
		width += number_width(box, i);
	return width;
}

/* The columns of one row: those of its name, its bar, and all. */
struct cell {
	int name, bar, width;
	double full;
};

static void draw_row(struct pen pen, const struct box *box,
		     const struct cell *cell, size_t row)
{
	double shares[MAX_PARTS];
	size_t first, count;
	const struct kpcm_value *lead;

	bar_traces(box, &first, &count);
	lead = value_of(box, row, first);
	for (size_t i = 0; i < count; i++)
		shares[i] = value_of(box, row, first + i)->value / cell->full;
	pen_text(&pen, INK_PLAIN, cell->name, name_of(box, row));
	if (!box->screen->view.sample.time_ns)
		pen_text(&pen, INK_FAINT, cell->bar, "waiting");
	else if (isnan(lead->value))
		pen_text(&pen, INK_WARNING, cell->bar,
			 kpcm_status_name(lead->status));
	else
		pen_bar(&pen, cell->bar, shares, count);
	for (size_t i = 0; i < box->panel->nr_traces; i++)
		draw_number(&pen, box, row, i);
}

static void draw_headings(struct pen pen, const struct box *box,
			  const struct cell *cell)
{
	pen.x += cell->name + cell->bar;
	for (size_t i = 0; i < box->panel->nr_traces; i++) {
		pen_text(&pen,
			 box->screen->sort == i + 1 ? INK_BAND : INK_FAINT,
			 1 - number_width(box, i), box->panel->traces[i].label);
		pen.x++;
	}
}

/* In columns, each from the top down. Returns the line after them. */
static int draw_rows(const struct box *box, const size_t *rows, int line)
{
	struct cell cell = { .name = names_width(box), .full = rescale(box) };
	int fixed = cell.name + numbers_width(box), count = box->panel->nr_rows;
	int across =
		(box->width + GAP) / (MAX(fixed + MIN_BAR, CELL_WIDTH) + GAP);
	bool headed = box->panel->scope == KPCM_SCOPE_CPU;
	int sockets = (int)box->screen->info->nr_sockets, down;

	/* A column has one socket's rows, where that is possible. */
	if (!headed && sockets && across > sockets)
		across -= across % sockets;
	across = MAX(MIN(across, count), 1);
	down = MAX((count + across - 1) / across, 1);
	cell.width = MIN((box->width + GAP) / across - GAP, 2 * CELL_WIDTH + 2);
	cell.bar = MAX(cell.width - fixed, box->width < 30 ? 0 : MIN_BAR);
	for (int i = 0; i < count; i++) {
		int x = i / down * (cell.width + GAP);
		struct pen pen =
			pen_at(box, x, line + headed + i % down, cell.width);

		if (headed && !(i % down))
			draw_headings(pen_at(box, x, line, cell.width), box,
				      &cell);
		if (pen.y >= pen.top && pen.y < pen.bottom)
			draw_row(pen, box, &cell, rows[i]);
	}
	return line + headed + down;
}

/* Missing values come last, whichever way it sorts. */
static int compare_rows(const void *first, const void *second, void *data)
{
	size_t a = *(const size_t *)first, b = *(const size_t *)second;
	const struct box *box = data;
	size_t sort = box->screen->sort;
	double x = sort ? -value_of(box, a, sort - 1)->value : (double)a;
	double y = sort ? -value_of(box, b, sort - 1)->value : (double)b;

	if (!isnan(x) != !isnan(y))
		return isnan(x) ? 1 : -1;
	if (x < y || x > y)
		return (x < y) == box->screen->reversed ? 1 : -1;
	return (a > b) - (a < b);
}

/* A column for each CPU, and a line or more for each socket. */
static int draw_map(const struct box *box, int line)
{
	const struct report *report = &box->screen->view.report;
	const int indent = sizeof("socket31");
	double full = rescale(box);
	size_t trace, count;

	bar_traces(box, &trace, &count);
	for (size_t i = 0; i < report->nr_rows; i++) {
		const struct kpcm_row *socket = report->rows[i].info;
		struct pen pen = pen_at(box, 0, line, box->width);

		if (socket->scope != KPCM_SCOPE_SOCKET)
			continue;
		pen_text(&pen, INK_PLAIN, indent, socket->name);
		for (size_t j = 0; j < box->panel->nr_rows; j++) {
			size_t row = box->panel->rows[j];

			if (report->rows[row].info->socket != socket->socket)
				continue;
			if (pen.x >= pen.right)
				pen = pen_at(box, indent, ++line,
					     box->width - indent);
			pen_level(&pen,
				  value_of(box, row, trace)->value / full);
		}
		line++;
	}
	return line;
}

static int draw_cpus(const struct box *box, int line)
{
	size_t count = box->panel->nr_rows;
	static size_t sorted[KPCM_MAX_CPUS];

	box->screen->sort %= box->panel->nr_traces + 1;
	if (count > MOST_WITHOUT_MAP)
		line = draw_map(box, line);
	else
		line--; /* The headings fit beside the title. */
	memcpy(sorted, box->panel->rows, count * sizeof(*sorted));
	if (!box->screen->measuring)
		qsort_r(sorted, count, sizeof(*sorted), compare_rows,
			(void *)box);
	return draw_rows(box, sorted, line);
}

/* Returns the line after the title and the legend. */
static int draw_title(const struct box *box)
{
	const struct panel *panel = box->panel;
	struct pen pen = pen_at(box, 0, 0, box->width);
	int line = 0;

	pen_format(&pen, INK_TITLE, "%s ", panel->title);
	if (panel->scope == KPCM_SCOPE_CPU || !panel->nr_traces)
		return 1;
	if (*column_of(box, 0)->unit)
		pen_format(&pen, INK_FAINT, "%s ", column_of(box, 0)->unit);
	for (size_t i = 0; panel->nr_traces > 1 && i < panel->nr_traces; i++) {
		const char *label = panel->traces[i].label;

		if (pen.x + 2 + text_width(label) > pen.right)
			pen = pen_at(box, 0, ++line, box->width);
		pen_mark(&pen, i);
		pen_format(&pen, INK_FAINT, " %s ", label);
	}
	return line + 1;
}

/* Returns its height. */
static int draw_panel(const struct box *box)
{
	const struct panel *panel = box->panel;
	int line = draw_title(box);

	if (panel->nr_rows && panel->scope == KPCM_SCOPE_CPU)
		return draw_cpus(box, line);
	if (panel->nr_rows)
		return draw_rows(box, panel->rows, line);
	for (const char *rest = panel->lacking->problem; *rest; line++) {
		struct pen pen = pen_at(box, 0, line, box->width);
		int size = (int)strnlen(rest, MAX(box->width, 1));

		for (int cut = size; rest[size] && cut > 0; cut--)
			if (rest[cut] == ' ' && rest[size] != ' ')
				size = cut;
		pen_format(&pen, INK_WARNING, "%.*s", size, rest);
		rest += size + (rest[size] == ' ');
	}
	return line;
}

/* Panels of sockets stand side by side. Returns the page's height. */
static int draw_panels(struct screen *screen, int spacing)
{
	int across = MAX((COLS + GAP) / (CELL_WIDTH + GAP), 1);
	int top = 1 - screen->scroll, y = top, next = top, place = 0;

	across = MIN(across, 3);
	for (size_t i = 0; i < screen->view.nr_panels; i++) {
		struct panel *panel = &screen->view.panels[i];
		bool small = panel->scope == KPCM_SCOPE_SOCKET;
		int width = small ? (COLS + GAP) / across - GAP : COLS, end;

		if ((!panel->nr_rows && !(panel->lacking && small)) ||
		    (screen->only_cpus && panel->scope != KPCM_SCOPE_CPU))
			continue;
		if (!small || !place || place == across) {
			y = next + spacing;
			place = 0;
		}
		end = y + draw_panel(&(struct box){ screen, panel,
						    place * (width + GAP), y,
						    width });
		next = MAX(next, end);
		place = small ? place + 1 : 0;
	}
	return next - top;
}

static void draw_bands(const struct screen *screen, int height)
{
	const struct kpcm_info *info = screen->info;
	struct pen pen = { 0, 0, COLS, 0, LINES };
	double period_s = 1e-9 * (double)screen->period_ns;
	int window = LINES - 2;

	pen_format(&pen, INK_BAND, " kpcm top  %s, %u socket%s, %u CPU%s  ",
		   info->processor, info->nr_sockets,
		   info->nr_sockets == 1 ? "" : "s", info->nr_cpus,
		   info->nr_cpus == 1 ? "" : "s");
	if (screen->paused)
		pen_format(&pen, INK_BAND, "paused");
	else
		pen_format(&pen, INK_BAND, "every %g s", period_s);
	if (height > window)
		pen_format(&pen, INK_BAND, "  lines %d-%d of %d",
			   screen->scroll + 1, screen->scroll + window, height);
	for (size_t i = 0; i < screen->view.report.nr_rows; i++) {
		float coverage = row_coverage(&screen->view.report, i);

		if (coverage > 0 && coverage < 1) {
			pen_format(&pen, INK_BAND, "  * partial");
			break;
		}
	}
	pen_text(&pen, INK_BAND, MAX(COLS - pen.x, 0), "");
	pen = (struct pen){ 0, LINES - 1, COLS, 1, LINES };
	pen_format(&pen, INK_BAND, " %s", help);
	pen_text(&pen, INK_BAND, MAX(COLS - pen.x, 0), "");
}

void screen_draw(struct screen *screen)
{
	int window = MAX(LINES - 2, 1), height, spacing;

	/* Blank lines go in if there is room. */
	screen->measuring = true;
	height = draw_panels(screen, 1);
	spacing = height <= window || window > 30;
	if (!spacing)
		height = draw_panels(screen, 0);
	screen->measuring = false;
	screen->scroll = MIN(screen->scroll, height - window);
	screen->scroll = MAX(screen->scroll, 0);
	pen_begin();
	draw_panels(screen, spacing);
	draw_bands(screen, height);
	pen_end();
}
