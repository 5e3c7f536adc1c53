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

/* Names come from users' files: what a terminal would obey becomes "?". */
static wchar_t next_letter(const char **text)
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

int text_width(const char *text)
{
	int width = 0;

	while (*text)
		width += wcwidth(next_letter(&text));
	return width;
}

static void put(struct pen *pen, enum ink ink, wchar_t letter)
{
	int x = pen->x;

	pen->x += wcwidth(letter);
	if (pen->y < pen->top || pen->y >= pen->bottom || pen->x > pen->right)
		return;
	attrset(attributes(ink));
	mvaddnwstr(pen->y, x, &letter, 1);
}

void pen_text(struct pen *pen, enum ink ink, int width, const char *text)
{
	int end = pen->x + abs(width);

	for (int gap = width < 0 ? -width - text_width(text) : 0; gap > 0;
	     gap--)
		put(pen, ink, L' ');
	while (*text) {
		wchar_t letter = next_letter(&text);

		if (pen->x + wcwidth(letter) > end)
			break;
		put(pen, ink, letter);
	}
	while (pen->x < end)
		put(pen, ink, L' ');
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
void pen_mark(struct pen *pen, size_t part)
{
	part %= NR_MARKS;
	put(pen, INK_TRACE + part,
	    unicode && coloured ? L'\u25a0' : L"#=+o"[part]);
}

void pen_bar(struct pen *pen, int width, const double *shares, size_t count)
{
	int start = pen->x;
	double sum = 0;

	for (size_t i = 0; i < count; i++) {
		sum += shares[i] > 0 ? shares[i] : 0;
		while (pen->x < start + lround(fmin(sum, 1) * width))
			pen_mark(pen, i);
	}
	while (pen->x < start + width)
		put(pen, INK_FAINT, unicode ? L'\u00b7' : L'.');
}

void pen_level(struct pen *pen, double share)
{
	int level = (int)fmin(fmax(share, 0) * NR_LEVELS, NR_LEVELS - 1);

	if (isnan(share))
		put(pen, INK_WARNING, L'?');
	else
		put(pen, INK_TRACE + (level >= NR_LEVELS * 3 / 4),
		    unicode ? L'\u2581' + level : L"_.:-=+*#"[level]);
}
