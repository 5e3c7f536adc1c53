/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rig has LIKWID's library, and not its headers. */
#ifndef LIKWID_CALLS_H
#define LIKWID_CALLS_H

int topology_init(void);
int perfmon_init(int count, const int *cpus);
int perfmon_addEventSet(const char *events);
int perfmon_setupCounters(int group);
int perfmon_startCounters(void);
int perfmon_readCounters(void);
double perfmon_getLastResult(int group, int event, int thread);
void perfmon_finalize(void);

#endif /* LIKWID_CALLS_H */
