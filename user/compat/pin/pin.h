/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What likwid-perfctr tells the library that it preloads. */
#ifndef PIN_H
#define PIN_H

#include <kpcm.h>
#include <sched.h>

/* CPU numbers with commas: the main thread's, then those of new threads. */
#define PIN_CPUS "KPCM_PIN"
/* In hexadecimal. Bit n lets the nth new thread run on all of them. */
#define PIN_SKIP "KPCM_PIN_SKIP"

/* An array of so many cpu_set_t holds every CPU. */
#define PIN_SETS (KPCM_MAX_CPUS / CPU_SETSIZE)

#endif /* PIN_H */
