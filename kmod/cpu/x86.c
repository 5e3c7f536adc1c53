// SPDX-License-Identifier: GPL-2.0
/* What x86 processors of any make and model have. */
#include <asm/cpufeature.h>
#include <asm/msr-index.h>
#include <asm/msr.h>
#include <asm/tsc.h>
#include <linux/perf_event.h>

#include "compat.h"
#include "x86.h"

#define HYBRID_LEAF 0x1a
#define CORE_TYPE_ATOM 0x20

const char *kpcm_processor_name = "generic";

static const struct kpcm_free_register thread_registers[] = {
	{ PCM_MSR_TSC, MSR_IA32_TSC, 64, .kind = KPCM_FREE_TSC },
	{ PCM_MSR_APERF, MSR_IA32_APERF, 64, .never_zero = true },
	{ PCM_MSR_MPERF, MSR_IA32_MPERF, 64, .never_zero = true },
	{ PCM_MSR_PPERF, MSR_PPERF, 64, .never_zero = true },
	{ PCM_MSR_SMI, MSR_SMI_COUNT, 32, .rate_order = 1 },
	{}
};

/* For whatever a model's own table leaves out, perf may have a driver. */
static const struct kpcm_unit_spec generic_units[] = {
	{ .name = "cpu",
	  .scope = PCM_SCOPE_CPU,
	  .flags = KPCM_UNIT_CORE,
	  .config_mask = KPCM_EVENT_BITS },
	{ KPCM_PERF_BOXES("power", 0xff),
	  .flags = KPCM_UNIT_PASSIVE | KPCM_UNIT_ENERGY,
	  .defaults = { PCM_POWER_PACKAGE, PCM_POWER_DRAM } },
	{ KPCM_PERF_BOXES("uncore_imc", KPCM_EVENT_BITS), .any_code = 1 },
	{ KPCM_FREE_RUNNING_BOXES("uncore_imc_free_running") },
	{}
};

int kpcm_locate_msrs(const struct kpcm_unit_spec *spec, unsigned int cpu,
		     unsigned int box, struct kpcm_regs *regs)
{
	const struct kpcm_msr_place *place = spec->place;

	if (!place)
		kpcm_regs_msr(regs, 0);
	else if (place->count && box >= place->count())
		return -ENODEV;
	else if (place->bases)
		kpcm_regs_msr(regs, place->bases[box]);
	else
		kpcm_regs_msr(regs, place->base + box * place->stride);
	return 0;
}

int kpcm_add_msr_unit(u64 absent_codes)
{
	struct kpcm_unit_spec spec = {
		KPCM_FREE_MSRS("msr", PCM_SCOPE_CPU, thread_registers),
		.defaults = { PCM_MSR_APERF, PCM_MSR_MPERF },
		.absent_codes = absent_codes,
	};

	if (!boot_cpu_has(X86_FEATURE_APERFMPERF))
		spec.absent_codes |= BIT(PCM_MSR_APERF) | BIT(PCM_MSR_MPERF) |
				     BIT(PCM_MSR_PPERF);
	return kpcm_unit_add(&spec);
}

int kpcm_processor_init(void)
{
	int err = 0;

	if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
		err = kpcm_intel_init();
	else if (boot_cpu_data.x86_vendor == X86_VENDOR_AMD)
		err = kpcm_amd_init();
	if (!err)
		err = kpcm_add_msr_unit(BIT(PCM_MSR_PPERF) | BIT(PCM_MSR_SMI));
	return err ?: kpcm_units_add(generic_units);
}

void kpcm_processor_exit(void)
{
	kpcm_discovery_exit();
}

u32 kpcm_processor_cpu_flags(void)
{
	if (boot_cpu_has(X86_FEATURE_HYBRID_CPU) &&
	    cpuid_eax(HYBRID_LEAF) >> 24 == CORE_TYPE_ATOM)
		return PCM_CPU_EFFICIENCY;
	return 0;
}

u32 kpcm_processor_tsc_khz(void)
{
	return tsc_khz;
}

/* Uncore drivers drop the bits that they do not know, and count the rest. */
bool kpcm_processor_counts(const struct kpcm_unit_spec *spec,
			   const struct perf_event *event)
{
	u64 config = event->attr.config;

	if (config & spec->perf_drops)
		return false;
	return spec->flags & (KPCM_UNIT_CORE | KPCM_UNIT_PASSIVE) ||
	       config <= KPCM_FIXED_CLOCK || !(config & ~event->hw.config);
}

bool kpcm_processor_halts(const struct kpcm_unit_spec *spec, u64 config)
{
	if (spec->registers == thread_registers)
		return config != PCM_MSR_TSC && config != PCM_MSR_SMI;
	return spec->flags & KPCM_UNIT_CORE &&
	       !(config & ARCH_PERFMON_EVENTSEL_ANY);
}

/* Without ARAT, idle has taken the local timer away before it is traced. */
int kpcm_processor_read_unhalted(u64 *cycles)
{
	if (!boot_cpu_has(X86_FEATURE_APERFMPERF) ||
	    !boot_cpu_has(X86_FEATURE_ARAT) ||
	    rdmsrq_safe(MSR_IA32_MPERF, cycles))
		return -EOPNOTSUPP;
	/* Hypervisors answer 0 for what they do not pass through. */
	return *cycles ? 0 : -ENODATA;
}
