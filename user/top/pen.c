// SPDX-License-Identifier: LGPL-2.1-or-later
#include <curses.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "screen.h"

#define NR_MARKS 4
#define NR_LEVELS 8

/* The letter of a wide one's second column. */
#define SECOND_HALF ((wchar_t)-1)

struct spot {
	wchar_t letter; /* 0 where nothing is drawn */
	enum ink ink;
};

static struct page {
	int lines, columns;
	struct spot *drawn, *shown;
} page;

static bool coloured, unicode;

void pen_colours(void)
{
	static const short traces[NR_MARKS] = { COLOR_CYAN, COLOR_YELLOW,
						COLOR_GREEN, COLOR_MAGENTA };
	const char *plain = getenv("NO_COLOR");

	unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
	coloured = has_colors() && !(plain && *plain) && start_color() == OK &&
		   use_default_colors() == OK;
	for (short i = 0; coloured && i < NR_MARKS; i++)
		init_pair(INK_TRACE + i, traces[i], -1);
	if (coloured)
		init_pair(INK_WARNING, COLOR_RED, -1);
}

static attr_t attributes(enum ink ink)
{
	static const attr_t plain[INK_TRACE + NR_MARKS] = {
		[INK_TITLE] = A_BOLD,
		[INK_FAINT] = A_DIM,
		[INK_BAND] = A_REVERSE,
	};

	if (coloured && (ink == INK_WARNING || ink >= INK_TRACE))
		return COLOR_PAIR(ink);
	return plain[ink];
}

/*
 * A call of curses costs hundreds of instructions a letter, and few letters change
 * from one drawing to the next. So it hears only of those.
 */
void pen_begin(void)
{
	size_t count = (size_t)LINES * COLS;

	if (page.lines != LINES || page.columns != COLS) {
		free(page.drawn);
		free(page.shown);
		page = (struct page){
			LINES, COLS, must(calloc(count, sizeof(struct spot))),
			must(calloc(count, sizeof(struct spot)))
		};
		erase();
	}
	memset(page.drawn, 0, count * sizeof(struct spot));
}

static void show_line(int y, const struct spot *drawn, const struct spot *shown)
{
	for (int x = 0; x < page.columns; x++) {
		wchar_t letter = drawn[x].letter ?: L' ';

		if (!memcmp(&drawn[x], &shown[x], sizeof(*drawn)) ||
		    letter == SECOND_HALF)
			continue;
		attrset(attributes(drawn[x].ink));
		mvaddnwstr(y, x, &letter, 1);
	}
}

void pen_end(void)
{
	struct spot *drawn = page.drawn, *shown = page.shown;

	page.drawn = shown;
	page.shown = drawn;
	for (int y = 0; y < page.lines; y++) {
		if (memcmp(drawn, shown, page.columns * sizeof(*drawn)) != 0)
			show_line(y, drawn, shown);
		drawn += page.columns;
		shown += page.columns;
	}
	refresh();
}

static bool is_plain(wchar_t letter)
{
	return letter >= ' ' && letter <= '~';
}

static int width_of(wchar_t letter)
{
	return is_plain(letter) ? 1 : wcwidth(letter);
}

/* Names come from users' files: what a terminal would obey becomes "?". */
static wchar_t decode_letter(const char **text)
{
	wchar_t letter;
	size_t size = mbrtowc(&letter, *text, MB_CUR_MAX, &(mbstate_t){});

	if (size > MB_CUR_MAX) {
		++*text;
		return L'?';
	}
	*text += size;
	return wcwidth(letter) > 0 ? letter : L'?';
}

static inline wchar_t next_letter(const char **text)
{
	return is_plain(**text) ? *(*text)++ : decode_letter(text);
}

int text_width(const char *text)
{
	int width = 0;

	while (*text)
		width += width_of(next_letter(&text));
	return width;
}

/* Makes @count columns of a letter that takes one. */
static void repeat(struct pen *pen, struct spot spot, int count)
{
	int x = pen->x, end = MIN(x + count, pen->right);
	struct spot *line;

	pen->x += MAX(count, 0);
	if (pen->y < pen->top || pen->y >= pen->bottom)
		return;
	line = &page.drawn[(size_t)pen->y * page.columns];
	for (; x < end; x++)
		line[x] = spot;
}

static void put(struct pen *pen, enum ink ink, wchar_t letter, int width)
{
	if (pen->x + width > pen->right)
		letter = L' ';
	repeat(pen, (struct spot){ letter, ink }, 1);
	if (width > 1)
		repeat(pen, (struct spot){ SECOND_HALF, ink }, width - 1);
}

void pen_text(struct pen *pen, enum ink ink, int width, const char *text)
{
	const struct spot blank = { L' ', ink };
	int end = pen->x + abs(width);

	if (pen->y < pen->top || pen->y >= pen->bottom) {
		pen->x = end;
		return;
	}
	if (width < 0)
		repeat(pen, blank, -width - text_width(text));
	while (*text) {
		wchar_t letter = next_letter(&text);
		int columns = width_of(letter);

		if (pen->x + columns > end)
			break;
		put(pen, ink, letter, columns);
	}
	repeat(pen, blank, end - pen->x);
}

void pen_format(struct pen *pen, enum ink ink, const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pen_text(pen, ink, text_width(text), text);
}

/* Without colour, the marks alone tell the parts apart. */
static struct spot mark_of(size_t part)
{
	part %= NR_MARKS;
	return (struct spot){ unicode && coloured ? L'\u25a0' : L"#=+o"[part],
			      INK_TRACE + part };
}

void pen_mark(struct pen *pen, size_t part)
{
	repeat(pen, mark_of(part), 1);
}

void pen_bar(struct pen *pen, int width, const double *shares, size_t count)
{
	int start = pen->x;
	double sum = 0;

	for (size_t i = 0; i < count; i++) {
		sum += shares[i] > 0 ? shares[i] : 0;
		repeat(pen, mark_of(i),
		       start + (int)lround(fmin(sum, 1) * width) - pen->x);
	}
	repeat(pen, (struct spot){ unicode ? L'\u00b7' : L'.', INK_FAINT },
	       start + width - pen->x);
}

void pen_level(struct pen *pen, double share)
{
	int level = (int)fmin(fmax(share, 0) * NR_LEVELS, NR_LEVELS - 1);

	if (isnan(share))
		put(pen, INK_WARNING, L'?', 1);
	else
		put(pen, INK_TRACE + (level >= NR_LEVELS * 3 / 4),
		    unicode ? L'\u2581' + level : L"_.:-=+*#"[level], 1);
}
