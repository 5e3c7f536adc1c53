pmcarch(1)

; SPDX-License-Identifier: LGPL-2.1-or-later

# NAME

pmcarch, tlbstat, cpucache - instructions, page walks and caches, a line at a time

# SYNOPSIS

*kpcm* *pmcarch*|*tlbstat*|*cpucache* [*-C* _cpus_ | *-p* _pid_ | *-c* _command_] [_interval_ [_duration_]]

# DESCRIPTION

These are *kpcm*(1)'s versions of the pmc-cloud-tools scripts, with the same
columns and with the right events on Intel, AMD and Arm. A link to *kpcm* with a
tool's name runs that tool.

Each line has the counts of one _interval_, by default 1 second, in user and
kernel mode. _interval_ and _duration_ are seconds, and may have fractions. A
counter that the machine lacks shows *-*, and so does a ratio with nothing to
divide by. Time-sharing is told once, on standard error.

# OPTIONS

*-C* _cpus_
	Only these CPUs, such as *0* or *0,4-7*. The default is all.

*-p* _pid_
	Only this process, until it ends.

*-c* _command_
	Only this shell command, whose output goes to standard error.

# COLUMNS

A name that starts with *K\_*, and every count of *cpucache*, is in thousands.

*IPC*
	Instructions per cycle.

*BR_RETIRED*, *BR_MISPRED*, *BMR%*
	Branches, those mispredicted, and their share.

*L1DREF*, *L1DMISS*, *L1D%*, and likewise *L2* and *LLC*
	A cache's references, its misses, and its hit ratio.

*DTLB_WALKS*, *ITLB_WALKS*
	Page walks for data and for code.

*K_DTLBCYC*, *K_ITLBCYC*, *DTLB%*, *ITLB%*
	Cycles with such a walk under way, and their share of all cycles.

# EXIT STATUS

0 on success, 2 for bad usage, and 1 if nothing can be measured. With *-c*, the
command's.

# SEE ALSO

*kpcm*(1)
