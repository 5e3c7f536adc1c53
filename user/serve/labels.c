// SPDX-License-Identifier: LGPL-2.1-or-later
#include <jansson.h>

#include "labels.h"

void write_head(struct form *form, const char *name, const char *type,
		const char *help)
{
	fprintf(form->stream, "# HELP kpcm_%s %s.\n# TYPE kpcm_%s %s\n", name,
		help, name, type);
}

void write_label(struct form *form, const char *name, const char *text)
{
	/* One byte that is not UTF-8 would fail the whole scrape. */
	json_t *valid = json_string(text);

	fprintf(form->stream, "%s=\"", name);
	for (const unsigned char *at = (const void *)text; *at; at++) {
		if (*at == '"' || *at == '\\')
			fprintf(form->stream, "\\%c", *at);
		else if (*at == '\n')
			fputs("\\n", form->stream);
		else if (*at >= 0x80 && !valid)
			fprintf(form->stream, "\\\\x%02x", *at);
		else
			fputc(*at, form->stream);
	}
	fputc('"', form->stream);
	json_decref(valid);
}
