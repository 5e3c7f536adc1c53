/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPCM_SUITES_H
#define KPCM_SUITES_H

#include <kunit/test.h>
#include <linux/time64.h>

#define MS ((u64)NSEC_PER_MSEC)

#define EXPECT_U64(test, actual, expected) \
	KUNIT_EXPECT_EQ(test, (u64)(actual), (u64)(expected))

extern struct kunit_suite kpcm_bank_suite, kpcm_deadline_suite, kpcm_fold_suite,
	kpcm_request_suite, kpcm_rota_suite, kpcm_sharing_suite,
	kpcm_tally_suite;

#endif
