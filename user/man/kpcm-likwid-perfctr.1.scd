kpcm-likwid-perfctr(1)

; SPDX-License-Identifier: LGPL-2.1-or-later

# NAME

kpcm-likwid-perfctr - measure LIKWID's groups on a list of CPUs

# SYNOPSIS

*kpcm likwid-perfctr* *-g* _group_ [_option_...] [_command_...]++
*kpcm likwid-perfctr* *-a* | *-e* | *-E* _text_ | *-i* | *-g* _group_ *-H*

# DESCRIPTION

This is *kpcm*(1)'s version of LIKWID's tool, with the same options and layouts.
A link to *kpcm* with this name runs it. It counts whole CPUs while the command
runs, in user mode unless an event has the option *KERNEL*.

A value that is missing is *-*. A socket's value goes to its first CPU in the
list, and the others show 0. Time-sharing is told on standard error.

# OPTIONS

*-g*, *--group* _group_
	A group's name, its file, or a list _event_*:*_counter_[*:*_option_]*,*...
	Repeatable.

*-c* _list_
	The CPUs to measure. The default is all that the process may use.

*-C* _list_
	Also pins the command: its main thread to the first CPU and each new thread
	to the next. Sets *OMP_NUM_THREADS* unless it is set. The threads of a
	statically linked program share the CPUs.

*-s*, *--skip* _mask_
	Hexadecimal. Bit 0 lets the first new thread run on all of the CPUs, bit 1
	the second, and so on.

*-S* _time_
	Measures for that long, such as *2s*, *200ms* or *500us*.

*-t* _time_
	Writes a timeline to standard error. Each period has a line for each group:
	its number, the counts of values and of CPUs, the seconds since the start,
	and then each value for every CPU. Without a command, a signal ends it.

*-T* _time_
	The groups take turns of that length, and each shows what it counted in its
	own. Without this, and in a timeline, they all count at once.

*-m*, *--marker*
	Measures the regions that the command marks with LIKWID's marker calls.
	The binary needs no rebuild, but must be linked dynamically. Core counts are
	the threads' own, and all groups count in all regions; see *kpcm_region*(3).

*-O*
	CSV.

*-o*, *--output* _file_
	Writes there: tables if the name ends with *.txt* or has no suffix, else CSV.
	*%h* stands for the host, *%p* for the process, *%j* for the batch job and
	*%r* for the MPI rank.

*--stats*
	Shows the statistics even for one CPU.

*-a*
	Lists the groups.

*-H*
	Describes the groups given with *-g*.

*-e*, *-E* _text_
	Lists the counters and the events, or those with the text in their names.

*-i*, *--info*
	Describes the processor.

*-f*, *--force*, *-M* _mode_, *-V*, *--verbose* _level_
	Accepted, and without effect.

# CPU LISTS

A domain is *N*, the machine, or a letter and a number: *S* for a socket, *D* a
die, *C* a last-level cache and *M* a NUMA node. It has only the CPUs that the
process may use. *@* joins lists.

*0,2-4*
	These CPUs. In a cpuset, such as a batch job's, indexes into its CPUs.

*S0:0-3*, *L:S0:0-3*, *S1*
	Indexes into a domain, or all of it. Every core's first thread comes before
	any second one.

*E:N:8*, *E:N:8:1:2*
	A count of CPUs from a domain, optionally with a chunk and a stride. Here a
	core's threads are neighbours.

*M:scatter*, *M:scatter:8*
	A CPU from each domain of that kind in turn.

# FILES

_~/.config/kpcm/groups_, _~/.likwid/groups/ARCH_
	The user's groups. The built-in ones come next, then an installed LIKWID's.

# EXIT STATUS

The command's. Otherwise 0 on success, 2 for bad usage, and 1 if nothing can be
measured.

# EXAMPLES

	likwid-perfctr -C S0:0-3 -g MEM_DP ./solver

	likwid-perfctr -c N -g ENERGY -S 10s -o energy-%h.csv

# SEE ALSO

*kpcm*(1)
