/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture tells the rest of the module. */
#ifndef KPCM_PROCESSOR_H
#define KPCM_PROCESSOR_H

#include <linux/types.h>

struct kpcm_unit_spec;
struct perf_event;

extern const char *kpcm_processor_name;

/* Adds this machine's units. */
int kpcm_processor_init(void);
void kpcm_processor_exit(void);
/* PCM_CPU_EFFICIENCY or 0, for the calling CPU. */
u32 kpcm_processor_cpu_flags(void);
u32 kpcm_processor_tsc_khz(void);
/* False for an event that perf accepts, but would not count as asked. */
bool kpcm_processor_counts(const struct kpcm_unit_spec *spec,
			   const struct perf_event *event);

/* Whether an event stands still while its CPU is halted. */
bool kpcm_processor_halts(const struct kpcm_unit_spec *spec, u64 config);
/*
 * The calling CPU's cycles while not halted, at the TSC's rate. Fails where
 * there is no such count, or where idle CPUs must not park.
 */
int kpcm_processor_read_unhalted(u64 *cycles);

#endif
