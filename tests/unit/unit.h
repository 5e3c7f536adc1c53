/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every unit test needs. */
#ifndef UNIT_H
#define UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lib/util.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void assert_near(double got, double wanted)
{
	if (!(fabs(got - wanted) <= 1e-6 * fabs(wanted)))
		fail_msg("got %.12g, wanted %.12g", got, wanted);
}

static inline void assert_ok(int result)
{
	if (result < 0)
		fail_msg("error %d: %s", result, kpcm_error());
}

static inline void assert_fails(int result, int code, const char *words)
{
	if (result != -code || !strstr(kpcm_error(), words))
		fail_msg("got %d '%s', wanted %d '%s'", result, kpcm_error(),
			 -code, words);
}

static inline void assert_missing(struct kpcm_value value,
				  enum kpcm_status status)
{
	assert_true(isnan(value.value));
	assert_int_equal(value.status, status);
}

/* splitmix64, so that a seed gives the same cases everywhere. */
static inline uint64_t draw(uint64_t *seed)
{
	uint64_t z = *seed += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

#endif /* UNIT_H */
