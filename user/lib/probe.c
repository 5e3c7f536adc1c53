// SPDX-License-Identifier: LGPL-2.1-or-later
/* Tries the core PMU on a loop of known length. */
#include <math.h>

#include "machine.h"

#define QUICK_LOOP 200000

enum {
	INSTRUCTIONS,
	LOADS,
	NR_PROBES
};

/* Two instructions a turn. */
static int spin(unsigned long turns)
{
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
	return 0;
#elif defined(__aarch64__)
	__asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
	return 0;
#else
	(void)turns;
	return kp_fail(EOPNOTSUPP, "there is no test loop for this processor");
#endif
}

static int count_loop(struct kpcm_machine *machine, uint64_t instructions,
		      size_t nr_probes, struct kpcm_value *values)
{
	static const char *const events[NR_PROBES] = { "instructions:u",
						       "L1-dcache-loads:u" };
	struct kpcm_config config = { .target = KPCM_TARGET_THREAD };
	struct kpcm_monitor *monitor;
	struct kpcm_sample sample;
	int err = kpcm_monitor_new(machine, &config, &monitor);

	for (size_t i = 0; err >= 0 && i < nr_probes; i++)
		err = kpcm_add_event(monitor, events[i]);
	if (err >= 0)
		err = kpcm_start(monitor);
	err = err ?: spin(instructions / 2);
	err = err ?: kpcm_read_now(monitor, &sample);
	if (!err)
		kpcm_values(monitor, 0, values);
	kpcm_monitor_free(monitor);
	return err;
}

int kpcm_check_pmu(struct kpcm_machine *machine, uint64_t instructions,
		   struct kpcm_value *counted)
{
	if (instructions < 2)
		return kp_fail(EINVAL,
			       "the loop needs at least 2 instructions");
	return count_loop(machine, instructions, 1, counted);
}

/*
 * A hypervisor may announce a PMU that counts next to nothing, or pass on only
 * the architectural events of a known model. A busy PMU proves neither.
 */
void kp_probe_guest(struct kpcm_machine *machine)
{
	struct kpcm_value values[NR_PROBES] = { [LOADS] = { .value = NAN } };
	bool model = kpcm_has_tag(machine, "big");
	enum kpcm_source source = machine->info.source;
	int err;

	if (!kp_unit_find(machine, machine->core_units[0]))
		return;
	/* Netlink has no thread sessions, but whoever may use it has the device. */
	if (source == KPCM_SOURCE_NETLINK)
		machine->info.source = KPCM_SOURCE_IOCTL;
	err = count_loop(machine, QUICK_LOOP, model ? NR_PROBES : 1, values);
	machine->info.source = source;
	if (err)
		return;
	machine->fake_pmu = !values[INSTRUCTIONS].status &&
			    values[INSTRUCTIONS].value < QUICK_LOOP / 100.0;
	machine->info.architectural_only = !values[LOADS].status &&
					   values[LOADS].value == 0;
}

int kp_check_core_code(const struct kpcm_machine *machine, uint64_t config)
{
	static const uint64_t architectural[] = { 0x00c0, 0x003c, 0x013c,
						  0x0300, 0x4f2e, 0x412e,
						  0x00c4, 0x00c5 };

	if (machine->fake_pmu)
		return kp_fail(
			EOPNOTSUPP,
			"the virtual PMU barely counts: have the hypervisor pass the real one through, or use a bare-metal machine");
	if (!machine->info.architectural_only)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(architectural); i++)
		if (config == architectural[i])
			return 0;
	return kp_fail(
		EOPNOTSUPP,
		"the hypervisor passes on only the architectural events");
}
