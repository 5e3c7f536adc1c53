// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "cpu/processor.h"
#include "engine/shared.h"
#include "interfaces.h"
#include "pipeline.h"
#include "sampler.h"
#include "unit.h"

static unsigned int stream_ms;
module_param(stream_ms, uint, 0444);
MODULE_PARM_DESC(stream_ms,
		 "period of a netlink stream that always runs; 0 for none");

static int __init kpcm_init(void)
{
	int err;

	kpcm_sampler_init();
	err = kpcm_processor_init();
	if (err)
		goto free_units;
	err = kpcm_pmus_init();
	if (err)
		goto free_units;
	err = kpcm_pacer_init();
	if (err)
		goto exit_pmus;
	err = kpcm_hotplug_init();
	if (err)
		goto exit_pacer;
	kpcm_units_probe();
	err = kpcm_netlink_init();
	if (err)
		goto exit_hotplug;
	if (stream_ms)
		err = kpcm_stream_start_default((u64)stream_ms * NSEC_PER_MSEC);
	/* Last, since an open file cannot be taken back. */
	err = err ?: kpcm_chardev_init();
	if (err)
		goto exit_netlink;
	return 0;

exit_netlink:
	kpcm_netlink_exit();
exit_hotplug:
	kpcm_hotplug_exit();
exit_pacer:
	kpcm_pacer_exit();
exit_pmus:
	kpcm_pmus_exit();
free_units:
	kpcm_units_free();
	kpcm_processor_exit();
	return err;
}

static void __exit kpcm_exit(void)
{
	kpcm_chardev_exit();
	kpcm_netlink_exit();
	kpcm_hotplug_exit();
	kpcm_pacer_exit();
	kpcm_pmus_exit();
	kpcm_units_free();
	kpcm_processor_exit();
}

module_init(kpcm_init);
module_exit(kpcm_exit);

MODULE_DESCRIPTION("Processor counter monitor");
MODULE_VERSION(KPCM_VERSION);
MODULE_LICENSE("GPL");
