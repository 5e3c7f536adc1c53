// SPDX-License-Identifier: LGPL-2.1-or-later
/* Any text is an error or a formula, whose value is a number or says why not. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/formula.h"

static const struct kpcm_value inputs[] = {
	{ 3, 1, KPCM_OK },
	{ 0, 1, KPCM_OK },
	{ 1e300, 0.5F, KPCM_TIME_SHARED },
	{ NAN, 1, KPCM_ABSENT },
	{ NAN, 0, KPCM_LOST },
};

static int lookup(struct kp_formula *formula, const char *name, void *data)
{
	if (!strcmp(name, "self"))
		return kp_emit_text(formula, "1 + self", lookup, data);
	return kp_emit_input(formula,
			     (unsigned char)*name % ARRAY_SIZE(inputs));
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	char *text = strndup(data, size);
	struct kp_formula formula = {};
	struct kpcm_value value;

	if (!kp_emit_text(&formula, text, lookup, NULL)) {
		assert(formula.depth == 1);
		kp_formula_eval(&formula, inputs, &value);
		assert(isfinite(value.value) ||
		       (isnan(value.value) && value.status != KPCM_OK));
	}
	kp_formula_free(&formula);
	free(text);
	return 0;
}
