/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For programs that run in the rig, which is x86-64. */
#ifndef LOOP_H
#define LOOP_H

#include <sched.h>

static inline void spin(unsigned long instructions)
{
	unsigned long turns = instructions / 2;

	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
}

static inline void pin(int cpu)
{
	cpu_set_t set = {};

	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

#endif /* LOOP_H */
