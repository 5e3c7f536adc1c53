/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernels. Everything else uses the newest names. */
#ifndef KPCM_COMPAT_H
#define KPCM_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/sched/isolation.h>

#include "probed.h"

#ifdef KPCM_HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#ifndef KPCM_HAVE_HRTIMER_SETUP
static inline void
hrtimer_setup(struct hrtimer *timer,
	      enum hrtimer_restart (*function)(struct hrtimer *timer),
	      clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef KPCM_HAVE_HK_TYPE
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#define HK_TYPE_TIMER HK_FLAG_TIMER
#endif

#ifndef KPCM_HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#ifndef KPCM_HAVE_RDMSRQ
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif

#ifdef KPCM_HAVE_TOPO_LLC_ID
#define kpcm_llc_id(cpu) (cpu_data(cpu).topo.llc_id)
#elif defined(CONFIG_X86)
#define kpcm_llc_id(cpu) get_llc_id(cpu)
#else
#define kpcm_llc_id(cpu) topology_physical_package_id(cpu)
#endif

/* What to add to local_clock() for a perf context's time. */
#ifdef KPCM_HAVE_PERF_TIME_CTX
#define kpcm_perf_time_offset(ctx) READ_ONCE((ctx)->time.offset)
#else
#define kpcm_perf_time_offset(ctx) READ_ONCE((ctx)->timeoffset)
#endif

/*
 * Left undefined where a group cannot be kept to CAP_SYS_ADMIN. The oldest
 * form, GENL_UNS_ADMIN_PERM, compiles everywhere and may leave the group open.
 */
#ifdef KPCM_HAVE_GENL_MCAST_CAP
#define KPCM_GROUP_ADMIN_ONLY .flags = GENL_MCAST_CAP_SYS_ADMIN
#elif defined(KPCM_HAVE_GENL_MCAST_CAP_BIT)
#define KPCM_GROUP_ADMIN_ONLY .cap_sys_admin = 1
#endif

#endif
