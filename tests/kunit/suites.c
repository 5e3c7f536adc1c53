// SPDX-License-Identifier: GPL-2.0
/* A private copy of the module's core, with no real unit, and its tests. */
#include <linux/module.h>

#include "pipeline.h"
#include "sampler.h"
#include "session.h"
#include "suites.h"
#include "unit.h"

static struct kunit_suite *suites[] = {
	&kpcm_tally_suite,   &kpcm_deadline_suite, &kpcm_fold_suite,
	&kpcm_request_suite, &kpcm_sharing_suite,  &kpcm_bank_suite,
	&kpcm_rota_suite,
};

/* A kernel built without KUnit does not start a module's suites itself. */
static int __init suites_init(void)
{
	int err = kpcm_pacer_init();

	if (err)
		return err;
	kpcm_sampler_init();
	err = kpcm_hotplug_init();
	if (!err) {
		err = __kunit_test_suites_init(suites, ARRAY_SIZE(suites));
		__kunit_test_suites_exit(suites, ARRAY_SIZE(suites));
		kpcm_hotplug_exit();
	}
	kpcm_pacer_exit();
	kpcm_units_free();
	return err;
}

static void __exit suites_exit(void)
{
}

module_init(suites_init);
module_exit(suites_exit);

MODULE_DESCRIPTION("Tests of the processor counter monitor");
MODULE_LICENSE("GPL");
