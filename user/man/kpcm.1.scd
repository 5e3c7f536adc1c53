kpcm(1)

; SPDX-License-Identifier: LGPL-2.1-or-later

# NAME

kpcm - processor counter monitor

# SYNOPSIS

*kpcm* [*stat*] [_option_...] [*--* _command_...]++
*kpcm list* [_option_...] [*metrics*|*groups*|*events*|*units*] [_word_]++
*kpcm doctor* [*--verify*]++
*kpcm top* [_option_...] (see *kpcm-top*(1))++
*kpcm serve* [_option_...] (see *kpcm-serve*(1))

# DESCRIPTION

With no option, *kpcm* shows IPC, frequency, memory bandwidth, power and
temperature once a second, for each socket and for the system.

It counts through the kernel module kpcm, which root loads on first use. Members
of the group *pcm* need no other privilege. Without the module it uses
*perf_event_open*(2), and says so. Any number of copies run at once, beside perf
and the NMI watchdog.

Data goes to standard output and all else to standard error. A value that is
missing is never shown as zero: it is *-* in a table, an empty cell in CSV, and
*null* with a reason in JSON. _Coverage_ is the share of the interval that was
counted; a table marks a value with less than all of it with a star.

# OPTIONS OF STAT

*-m*, *--metrics* _list_
	Metrics, families of them such as *topdown*, or *all*. Repeatable.

*-e*, *--events* _list_
	Events, counted per interval. Repeatable. See *EVENTS*.

*-g*, *--group* _group_
	A LIKWID group, in user mode: a name from *kpcm list groups*, a file, or a
	list _event_*:*_counter_*,*... Repeatable.

*-I*, *--interval* _time_
	Such as *100us*, *10ms*, *1s*, *5m* or plain seconds; from 50 us to 1 h.
	The default is 1 s. Output is written up to 100 ms late, in batches.

*-n*, *--count* _n_
	Stop after _n_ samples.

*-C*, *--cpus* _list_
	Count only these CPUs, such as *0,4-7*, and the units of their sockets.
	Isolated CPUs are counted only if they are named.

*--per* _list_
	The rows: any of *system*, *socket*, *core*, *cpu* and *unit*. A unit's
	row is one box, such as a memory channel. A table always has the system.

*--format* *table*|*csv*|*json*|*pdh*
	CSV has one header: time_s, interval_s, scope, the columns, and coverage.
	time_s is when the sample was due. In a row with events, interval_s is the
	time between their readings, so a count over it is the true rate.
	JSON has one object a line. Both have a line for each row of a sample.
	*pdh* is the CSV log of Windows Performance Monitor, with a line for each
	sample; it is untried on Windows.

*-o*, *--output* _file_
	Write there; *-* is standard output.

*--* _command_...
	Run the command and follow it, with its threads and children. The report
	goes to standard error or to *-o*. Without *-I* it is one summary, which
	says whether the command is memory-bound. Memory and power are the whole
	machine's, and are in the system's row. With *-C*, or with *--per* core or
	cpu, whole CPUs are counted while the command runs.

*-p*, *--pid* _pid_
	Follow a process until it ends. This needs perf's permissions.

*--cgroup* _path_
	Follow a cgroup: a folder, or a path under /sys/fs/cgroup. This needs
	perf's permissions.

*--regions*
	Report the code regions that the command marks, for each thread and socket.
	See *kpcm_region*(3).

*--via* *auto*|*ioctl*|*netlink*|*perf*
	The source. *auto* is /dev/pcm if it opens, and else perf. *netlink* needs
	CAP_SYS_ADMIN, and cannot follow a process.

*--engine* *auto*|*shared*|*direct*
	Who programs the counters. *shared* has perf do it, and time-shares what
	does not fit. *direct* has the module do it: that is cheapest, but refuses
	busy counters, and on the cores needs CAP_SYS_ADMIN and keeps perf out.
	*auto* is shared wherever perf drives the unit.

*--event-folder* _dir_
	Take more event names from a folder of Intel perfmon or Linux perf JSON.

*-h*, *--help*; *-V*, *--version*
	Show the options; show the release.

# EVENTS

An event is a name, a raw code such as *r412e*, or a unit with terms, such as
*uncore_imc/event=0x04,umask=0x03/*. A unit with a number, such as
*uncore_imc_3*, is that box alone. A core event may end in a colon and any of
*u* (user), *k* (kernel), *H* (host) and *G* (guest).

Names come from kpcm's tables, sysfs, libpfm4 and *--event-folder*, in that
order. Letter case does not matter, and dots, underscores and hyphens are alike.

# LIST

*kpcm list* shows metrics, groups and units, and whether this machine has each. With a
_word_ it searches events too, and says why what is missing is missing. It takes
*--via*, *--event-folder*, *--format* *table*|*csv*, and *--processor* _name_
for a processor that is not here, such as *spr* or *zen4*.

# DOCTOR

*kpcm doctor* shows the processor, the module, each unit's engine, who else
holds counters, permissions, lockdown and signing, with the fix for each
problem. It counts a loop of known length, which exposes a fake virtual PMU.

*--verify* also runs a load for some seconds, and compares the module's counts
with perf's. Run it as root on a quiet machine, and send in what it prints.

# EXIT STATUS

0 on success; 2 for bad usage; 1 if nothing asked for can be measured, if
*list* finds nothing, or if *doctor* finds a problem. After *--*, the command's
own status: 128 plus the signal that ended it, or 126 or 127 if it cannot run.

# ENVIRONMENT

*KPCM_EVENT_FOLDER*
	The default for *--event-folder*.

*NO_COLOR*
	No bold headings on a terminal.

# EXAMPLES

Is it memory-bound?

	kpcm -- ./app

Each memory channel, 100 times a second:

	kpcm -m memory --per unit -I 10ms --format csv -o channels.csv

# SEE ALSO

*libkpcm*(3), *kpcm_region*(3), *kpcm-likwid-perfctr*(1), *pmcarch*(1), *perf-stat*(1)
