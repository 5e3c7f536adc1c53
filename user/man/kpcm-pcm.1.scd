kpcm-pcm(1)

; SPDX-License-Identifier: LGPL-2.1-or-later

# NAME

kpcm-pcm - kpcm's replacements for Intel PCM's tools

# SYNOPSIS

*kpcm* _tool_ [_delay_] [_option_...] [*--* _command_...]++
_tool_ [_delay_] [_option_...] [*--* _command_...]

# DESCRIPTION

These tools take the options and print the layouts of Intel PCM's. Run one as
*kpcm* _tool_, or through a link to *kpcm* that has its name. Any number run at
once, beside perf and the NMI watchdog, for root and for members of the group
pcm. Where counters must be time-shared, a tool says so on standard error.

A missing value is N/A in a table, an empty cell in CSV and null in JSON.
kpcm's docs/compatibility.md lists every difference from the originals.

# COMMON OPTIONS

The samplers, *pcm* to *pcm-raw* below, take these. An option may begin with one
dash, two dashes or a slash; its value follows *=* or is the next word.

_delay_
	Seconds between samples, from 0.00005 to 3600. The default is 1.

*-i*=_n_
	Stop after _n_ samples.

*-csv*[=_file_]
	Write CSV. Not *pcm-latency*.

*--* _command_...
	Sample while the command runs; with no _delay_, once over the whole run.

*-pid* _pid_
	Count core events for one process. *pcm*, *pcm-numa*, *pcm-tsx*, *pcm-raw*.

*-silent*
	Print no notes. Errors still show.

*-r*, *-f*, *-force-rtm-abort-mode*
	Accepted; they do nothing. Neither do the PCM\_ variables.

*--help*, *--version*
	Show the options, or the release.

# TOOLS

## pcm

Cores, sockets and the system. *-nc*, *-ns* and *-nsys* leave out CPUs, sockets
and the system; *--die* adds the dies; *-yc* _list_ shows only some CPUs; *-m=1*
gives the old columns.

UTIL is the share of time not halted. EXEC is instructions per TSC tick; FREQ and
AFREQ are cycles per tick, overall and while running; CFREQ is the latter in GHz.
L3MISS and L2MISS count loads, in millions in CSV; HIT is their hit ratio and MPI
their misses per instruction. L3OCC is in KiB, LMB and RMB in MiB, READ and WRITE
in GB and energy in joules, all per interval. LOCAL is the share of a socket's
memory requests that are its own. TEMP is the degrees left before throttling.
L3OCC, LMB and RMB need resctrl mounted and, for CPUs, a monitoring group
*cpu*_n_ for each.

## pcm-memory

Bandwidth in MB/s by channel, socket and system. *-nc* leaves out the channels.
*-rank*=_n_, up to twice, shows DIMM ranks. *-partial* adds partial writes;
*-pmm*, *-mm* and *-mixed* add persistent memory. *-columns*=_n_ sets the sockets
side by side, and *-u* redraws in place. High-bandwidth memory and CXL ports show
where there are any; *--nocxl* leaves out the ports.

## pcm-bw-histogram

Takes only a duration, in seconds or with s, m, h or d. Samples every 5 ms, and
prints how often each socket's bandwidth fell in each band of 10 GB/s.

## pcm-latency

The latency of L1 misses and of the memory controllers' read queues, in ns.
*-pmm* shows persistent memory, and *-v* the counts.

## pcm-numa

Each CPU's accesses to local and remote memory. *-c*=_list_ shows only some CPUs.

## pcm-tsx

Transactional and aborted cycles, or the events that *-e* _name_ gives. *-F* runs
it without RTM.

## pcm-pcie

Each socket's PCIe requests in each interval. *-B* adds bytes, and *-e* rows for
misses and hits of the last-level cache.

## pcm-iio

Bytes a second by PCIe stack and port, every 3 seconds by default. IB is started
by the device, OB by a CPU. *-list* prints the stacks' devices. *-root-port*,
*-human-readable* and *-csv-delimiter*=_text_ change the CSV.

## pcm-power

Sleep states, throttling and energy. *-m* 0 to 3 shows the sleep of ranks 2n and
2n+1, and 4 self-refresh. *-p* 1 shows cores by sleep state, 2 PROCHOT, 3 frequency
limits, 5 frequency changes and 6 package states; on Haswell-EP and Broadwell-EP, 4
shows more limits, and 7 and 8 the changes of the uncore's frequency. -1 leaves
either out.

## pcm-core

Counts each *-e* _event_ on each CPU. An event is a name, or reads
cpu/event=0xd1,umask=0x20,name=X/ with any of cmask, inv, edge, any, in_tx,
in_tx_cp and offcore_rsp. *-txn* _n_ divides the counts, *-yc* _list_ shows only
some CPUs, and *-c* prints the processor's id.

## pcm-raw

Counts each *-e* _event_, and those of each *-el* _file_: one a line, with # before
a comment and ; after a group. An event is one of:

_pmu_/config=_n_[,config1=_n_]...[,fixed][,width=_n_][,name=_text_]
	_pmu_ is core, atom, cha, imc, upi, m3upi, m2m, ha, pcu, ubox, iio, irp, mdf,
	cxlcm or cxldp; or, for registers, thread_msr, package_msr, pcicfg or mmio.
	Most registers need root.

_name_[:_modifier_]...
	Modifiers are SUP, USER, tx and cp; c, e, i, u and amt with a number; and t,
	tid, opc, nc, state, filter0, filter1, umask_ext and ocr_msr_val with = and a
	number. *-ep* _folder_ adds Intel's perfmon lists, and *-?* lists the names.

*-tr* writes a line for each event; *-ext* and *-single-header* add headers to
that. *-json*[=_file_] writes objects. *-s* marks the ends of groups, *-tab*
separates with tabs, and *-out* _file_ writes there.

## pmu-query

Reads parts of names from standard input, and prints the core events that have
them in *pcm-core*'s syntax. *-a* prints all, *-f* _files_ reads perfmon's JSON, and
*--processor* _id_ names another processor.

## pcm-msr

Reads an MSR, as root. *-c* _list_ or *-a* chooses CPUs, *-s* _seconds_ repeats, and
*-o* _file_ logs. This and the next two take *-w* _value_ to write, *-b* _low_:_high_
for some bits, and *-d* for decimal.

## pcm-pcicfg

Reads a word of PCI configuration: _group bus device function offset_, or
*-i* _id offset_ for all of Intel's functions with that id. *-l* lists functions.

## pcm-mmio

Reads at a physical address: 32 bits, or 64 with *-q*. *-c* _cpu_ chooses the CPU,
and *-n* _bytes_ dumps.

## pcm-sensor

Speaks KSysGuard's protocol on standard input and output.

## pcm-sensor-server

Serves the counters over HTTP, on loopback unless *-l* gives another address. See
*kpcm-serve*(1).

## pcm-daemon

Keeps counters in System V shared memory. It needs *-p* _ms_, and *-c* with core,
memory, qpi or all. *-g* _group_ may read the memory, *-m absolute* counts from the
start, and *-s* _file_ gets the id in place of /tmp/opcm-daemon-shm-id.

## pcm-client

Takes a period in ms, and prints each new state of the daemon. *-s* _file_ is the
daemon's, and *-i*=_n_ stops after _n_ states.

# EXIT STATUS

0 after the last sample, the command's end, SIGINT, SIGTERM or SIGQUIT. 1 for bad
usage, missing hardware or a failed access. The register tools exit 2 for an
unknown option and 255 for a wrong number of operands.

# SEE ALSO

*kpcm*(1)
