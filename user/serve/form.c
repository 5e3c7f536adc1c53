// SPDX-License-Identifier: LGPL-2.1-or-later
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/out.h"
#include "form.h"
#include "table.h"

struct blank {
	const double *value;
	uint32_t offset; /* in the text */
	bool whole;
};

void form_begin(struct form *form, bool json)
{
	*form = (struct form){ .json = json };
	form->stream = must(open_memstream(&form->text, &form->size));
}

void form_blank(struct form *form, const double *value, bool whole)
{
	if (value)
		*APPEND(form->blanks, form->nr_blanks) =
			(struct blank){ value, ftell(form->stream), whole };
	else
		fputc('0', form->stream);
	if (!form->json)
		fputc('\n', form->stream);
}

void form_end(struct form *form)
{
	if (fclose(form->stream))
		must(NULL);
}

/* A total keeps all its digits, however old it is: rate() needs the last. */
static char *put_number(char *at, double value, bool whole)
{
	double size = fabs(value), rounded = value + 0.5;

	if (whole && value >= 0 && value < 9e18)
		return put_u64(at, (int64_t)rounded);
	if (size >= 9e18)
		return at + snprintf(at, NUMBER_ROOM, "%.17g", value);
	if (whole || size >= 1e12)
		return put_fixed(at, value, 0);
	if (size < 1)
		return put_real(at, value);
	for (at = put_fixed(at, value, size < 1e9 ? 6 : 3); at[-1] == '0';)
		at--;
	return at - (at[-1] == '.');
}

char *form_fill(const struct form *form, size_t *size)
{
	const struct blank *blank = form->blanks;
	char *body = must(malloc(form->size + form->nr_blanks * NUMBER_ROOM));
	char *at = body;
	size_t done = 0;

	for (size_t left = form->nr_blanks; left; left--, blank++) {
		at = mempcpy(at, form->text + done, blank->offset - done);
		done = blank->offset;
		if (!isnan(*blank->value)) {
			at = put_number(at, *blank->value, blank->whole);
		} else if (form->json) {
			at = stpcpy(at, "null");
		} else {
			while (at > body && at[-1] != '\n')
				at--;
			done++;
		}
	}
	at = mempcpy(at, form->text + done, form->size - done);
	*size = at - body;
	return body;
}
