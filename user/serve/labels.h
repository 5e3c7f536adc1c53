/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The words of Prometheus's text format, as "kpcm serve" writes them. */
#ifndef LABELS_H
#define LABELS_H

#include "form.h"

/* "kpcm_" comes before each name. */
void write_head(struct form *form, const char *name, const char *type,
		const char *help);
/* NAME="TEXT", where the text may be anything. */
void write_label(struct form *form, const char *name, const char *text);

#endif /* LABELS_H */
