/* SPDX-License-Identifier: GPL-2.0 */
/* perf's kernel counters, for the shared engine and for thread sessions. */
#ifndef KPCM_SHARED_H
#define KPCM_SHARED_H

#include "why.h"

struct cred;
struct kpcm_code;
struct kpcm_counter;
struct kpcm_unit;
struct perf_event;
struct perf_event_attr;

/* shared.c */
struct perf_event *kpcm_perf_create(const struct kpcm_unit *unit,
				    const struct kpcm_code *code,
				    struct perf_event_attr *attr, int cpu,
				    struct kpcm_why *why);
void kpcm_shared_switch(struct kpcm_counter *counter, bool on);
u32 kpcm_perf_traits(const struct perf_event *event,
		     const struct kpcm_code *code);

/* pmus.c */
extern const struct cred *kpcm_kernel_cred;
int kpcm_pmu_box(const struct kpcm_unit *unit, const char *pmu_name);
int kpcm_pmus_init(void);
void kpcm_pmus_exit(void);

#endif
