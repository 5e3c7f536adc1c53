/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A reply's fixed text, with blanks for numbers. It is laid out once, so that
 * a scrape costs only copies and digits.
 */
#ifndef FORM_H
#define FORM_H

#include <stdio.h>

#include "cli/cli.h"

struct form {
	bool json; /* a missing number is null; else its line is left out */
	FILE *stream; /* takes the fixed text, until form_end() */
	char *text;
	size_t size;
	struct blank *blanks;
	size_t nr_blanks;
};

void form_begin(struct form *form, bool json);
/* Without @value it is a fixed 0. Outside JSON, this also ends the line. */
void form_blank(struct form *form, const double *value, bool whole);
void form_end(struct form *form);

/* The text with the present values. Free it. */
char *form_fill(const struct form *form, size_t *size);

#endif /* FORM_H */
