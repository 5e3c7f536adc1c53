/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws a view on the terminal. */
#ifndef SCREEN_H
#define SCREEN_H

#include "serve/view.h"

struct screen {
	const struct kpcm_info *info;
	struct view view;
	uint64_t period_ns;
	size_t sort; /* 0 by number; else that trace of the CPUs, from 1 */
	bool reversed;
	bool only_cpus;
	bool paused;
	bool measuring; /* a pass that draws nothing */
	int scroll; /* lines that are above the window */
};

void screen_open(void);
/* Also brings the scroll and the sort into their ranges. */
void screen_draw(struct screen *screen);

/* pen.c: text that stays inside a window onto a longer page. */

enum ink {
	INK_PLAIN,
	INK_TITLE,
	INK_FAINT,
	INK_WARNING,
	INK_BAND,
	INK_TRACE, /* and one for each later trace */
};

struct pen {
	int x, y; /* on the terminal, though y may be outside the window */
	int right; /* the first column that it must not reach */
	int top, bottom; /* the window's first line, and the one after it */
};

void pen_colours(void);
/* Around each drawing of the whole screen, which starts out blank. */
void pen_begin(void);
void pen_end(void);
/* Cuts the text to @width columns, or pads it; below 0, on the left. */
void pen_text(struct pen *pen, enum ink ink, int width, const char *text);
__attribute__((format(printf, 3, 4))) void
pen_format(struct pen *pen, enum ink ink, const char *format, ...);
/* The columns that the text takes. */
int text_width(const char *text);
/* One bar, of @count parts that are each a share of @width columns. */
void pen_bar(struct pen *pen, int width, const double *shares, size_t count);
/* The mark of a bar's part, for a legend. */
void pen_mark(struct pen *pen, size_t part);
/* One column, as high as the share. */
void pen_level(struct pen *pen, double share);

#endif /* SCREEN_H */
