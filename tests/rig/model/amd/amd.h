/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMD_H
#define AMD_H

#include "box.h"

#define CORE_COUNTERS 6
#define HWCR 0xc0010015

/* core.c */

void zen3_core_pmu(void);
void zen4_core_pmu(void);

/* zen.c */

void zen3_rest(void);
void zen4_rest(void);

#endif
