/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Processor counter monitor: the interface of /dev/pcm and of the generic
 * netlink family "pcm".
 *
 * A session is a list of events, a period, a set of CPUs and a level of
 * detail. It belongs to one open file or one netlink socket and ends when that
 * closes. Once a period it yields a sample: a struct pcm_sample followed by an
 * array of struct pcm_value, whose order PCM_LIST_VALUES describes.
 *
 * Structures are the same for 32-bit and 64-bit callers. All but pcm_sample
 * and pcm_value may grow at the end: the kernel takes a structure's size from
 * the ioctl number or from the size field beside an array, and fails with
 * E2BIG if a part that it does not know is not zero. Unknown flags and
 * reserved fields that are not zero fail with EINVAL.
 */
#ifndef _UAPI_LINUX_PCM_H
#define _UAPI_LINUX_PCM_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Rises when something is added. Nothing is ever taken away. */
#define PCM_ABI_VERSION 1

#define PCM_NAME_SIZE 32
#define PCM_MESSAGE_SIZE 256

#define PCM_MIN_PERIOD_NS 50000ULL
#define PCM_MAX_PERIOD_NS 3600000000000ULL
#define PCM_MAX_CPUS 4096
#define PCM_MAX_SOCKETS 32
#define PCM_MAX_EVENTS 1024
#define PCM_MAX_CPU_SESSIONS 4096
#define PCM_MAX_USER_CPU_SESSIONS 1024
#define PCM_MAX_USER_THREAD_SESSIONS 4096
#define PCM_MAX_SESSION_BYTES (64UL << 20)
#define PCM_MAX_USER_BYTES (256UL << 20)

/**
 * enum pcm_engine - who programs a unit's registers
 * @PCM_ENGINE_AUTO: the engine that holds the unit already; else shared where
 *	perf drives the unit, and direct for an uncore unit where it does not
 * @PCM_ENGINE_SHARED: perf, which time-shares what does not fit
 * @PCM_ENGINE_DIRECT: the module, which refuses what does not fit. On the core
 *	PMU it needs CAP_SYS_ADMIN and keeps perf out
 * @PCM_ENGINE_FREE: nobody, the registers always run. Never requested: such
 *	units work beside either engine
 */
enum pcm_engine {
	PCM_ENGINE_AUTO,
	PCM_ENGINE_SHARED,
	PCM_ENGINE_DIRECT,
	PCM_ENGINE_FREE,
};

/**
 * enum pcm_scope - the part of the machine that something belongs to
 * @PCM_SCOPE_SYSTEM: all that the session covers
 * @PCM_SCOPE_SOCKET: a package
 * @PCM_SCOPE_DIE: a die of a package
 * @PCM_SCOPE_L3: the cores that share a last-level cache
 * @PCM_SCOPE_CORE: the CPUs of a core
 * @PCM_SCOPE_CPU: a logical CPU
 * @PCM_SCOPE_BOX: one instance of an uncore unit, such as a memory channel
 */
enum pcm_scope {
	PCM_SCOPE_SYSTEM,
	PCM_SCOPE_SOCKET,
	PCM_SCOPE_DIE,
	PCM_SCOPE_L3,
	PCM_SCOPE_CORE,
	PCM_SCOPE_CPU,
	PCM_SCOPE_BOX,
};

/*
 * Units have the names and the event codes of perf's PMUs, without a box's
 * number: "cpu" (on hybrid processors "cpu_core" and "cpu_atom"),
 * "uncore_imc", "amd_l3" and so on. As in perf, codes 0x00c0, 0x003c, 0x0300
 * and 0x0400 can use Intel's fixed core counters, and 0xff is a box's fixed
 * clock. The free-running units take the codes below.
 */

/* Unit "msr", one a CPU. */
enum pcm_msr_event {
	PCM_MSR_TSC,
	PCM_MSR_APERF,
	PCM_MSR_MPERF,
	PCM_MSR_PPERF,
	PCM_MSR_SMI,
};

/* Unit "power", one a die. The event's scale gives joules. */
enum pcm_power_event {
	PCM_POWER_CORES = 1,
	PCM_POWER_PACKAGE,
	PCM_POWER_DRAM,
	PCM_POWER_GRAPHICS,
	PCM_POWER_PLATFORM,
};

/* Unit "cstate_core", one a core. Residency at the rate of the TSC. */
enum pcm_cstate_core_event {
	PCM_CORE_C1,
	PCM_CORE_C3,
	PCM_CORE_C6,
	PCM_CORE_C7,
};

/* Unit "cstate_pkg", one a die. Residency at the rate of the TSC. */
enum pcm_cstate_pkg_event {
	PCM_PKG_C2,
	PCM_PKG_C3,
	PCM_PKG_C6,
	PCM_PKG_C7,
	PCM_PKG_C8,
	PCM_PKG_C9,
	PCM_PKG_C10,
};

/**
 * enum pcm_thermal_event - units "thermal_core" and "thermal_pkg"; all levels
 * @PCM_THERMAL_TEMPERATURE: degrees Celsius
 * @PCM_THERMAL_LIMIT: the temperature at which throttling starts
 * @PCM_THERMAL_THROTTLING: 1 while heat slows the processor, else 0
 */
enum pcm_thermal_event {
	PCM_THERMAL_TEMPERATURE,
	PCM_THERMAL_LIMIT,
	PCM_THERMAL_THROTTLING,
};

/* Core events only. An event may not exclude both of a pair. */
#define PCM_EVENT_EXCLUDE_USER (1U << 0)
#define PCM_EVENT_EXCLUDE_KERNEL (1U << 1)
#define PCM_EVENT_EXCLUDE_HOST (1U << 2)
#define PCM_EVENT_EXCLUDE_GUEST (1U << 3)
/* Count on the box numbered pcm_event.box of each domain, not on all. */
#define PCM_EVENT_ONE_BOX (1U << 4)

/**
 * struct pcm_event - something to count
 * @unit: the unit's name, terminated by a zero byte
 * @config: the event code, within pcm_unit_info.config_mask
 * @config1: filter or offcore response bits, within pcm_unit_info.config1_mask
 * @flags: PCM_EVENT_*
 * @box: with PCM_EVENT_ONE_BOX, the box's number; else 0
 *
 * An event that this machine lacks does not fail a request, unless all do: it
 * is reported in pcm_event_info.error and has no values.
 */
struct pcm_event {
	char unit[PCM_NAME_SIZE];
	__aligned_u64 config;
	__aligned_u64 config1;
	__u32 flags;
	__u32 box;
};

/* Every sample has system sums. These add values to it. */
#define PCM_DETAIL_SOCKET (1U << 0) /* a sum for each socket */
#define PCM_DETAIL_CPU (1U << 1) /* each counter of a CPU or a core */
#define PCM_DETAIL_BOX (1U << 2) /* each counter of any other unit */

/* No timer and no period: only PCM_IOC_READ_NOW gives samples. */
#define PCM_SESSION_ON_DEMAND (1U << 0)
/*
 * Follow the calling thread instead of CPUs. Needs PCM_SESSION_ON_DEMAND, core
 * events, no CPU set and no detail. Without CAP_PERFMON it counts user mode.
 */
#define PCM_SESSION_THREAD (1U << 1)
/* Thread sessions: add the threads and processes that it starts from now on. */
#define PCM_SESSION_CHILDREN (1U << 2)
/* Thread sessions: count a task only once it has called exec. */
#define PCM_SESSION_ON_EXEC (1U << 3)

/**
 * struct pcm_params - how to sample
 * @period_ns: PCM_MIN_PERIOD_NS to PCM_MAX_PERIOD_NS; 0 on demand
 * @batch_ns: how long samples may wait before readers are woken; 0 for 100 ms
 * @flags: PCM_SESSION_*
 * @detail: PCM_DETAIL_*
 * @engine: enum pcm_engine
 * @reserved: 0
 */
struct pcm_params {
	__aligned_u64 period_ns;
	__aligned_u64 batch_ns;
	__u32 flags;
	__u32 detail;
	__u32 engine;
	__u32 reserved;
};

/**
 * struct pcm_session_info - a running session
 * @start_ns: the baseline on CLOCK_MONOTONIC, where every value is zero. It
 *	lies up to 10 ms after the start. Tick k is at start_ns + k * period_ns
 * @period_ns: as requested
 * @nr_events: as requested
 * @nr_values: values in each sample
 * @batch: samples from one wake-up to the next; the first may come sooner
 * @depth: samples that are kept for a slow reader
 */
struct pcm_session_info {
	__aligned_u64 start_ns;
	__aligned_u64 period_ns;
	__u32 nr_events;
	__u32 nr_values;
	__u32 batch;
	__u32 depth;
};

/**
 * struct pcm_start - argument of PCM_IOC_START
 * @params: how to sample
 * @events: address of an array of struct pcm_event
 * @cpus: address of an array of __u32 CPU numbers
 * @nr_events: 1 to PCM_MAX_EVENTS
 * @event_size: sizeof(struct pcm_event)
 * @nr_cpus: 0 for all CPUs, where isolated ones show as excluded. Units above
 *	the CPU are counted in each domain that has one of the CPUs
 * @reserved: 0
 * @session: out: the session
 * @message: out: on failure, the cause and the fix in English
 */
struct pcm_start {
	struct pcm_params params;
	__aligned_u64 events;
	__aligned_u64 cpus;
	__u32 nr_events;
	__u32 event_size;
	__u32 nr_cpus;
	__u32 reserved;
	struct pcm_session_info session;
	char message[PCM_MESSAGE_SIZE];
};

/*
 * What befell any of a value's counters at its latest reading. 0 is "ok".
 * Whether a span was measured is told by covered_ns; these say why not.
 */
#define PCM_STATUS_TIME_SHARED (1U << 0) /* ran in part, and is scaled up */
#define PCM_STATUS_UNSUPPORTED (1U << 1) /* this CPU or box lacks it */
#define PCM_STATUS_EXCLUDED (1U << 2) /* isolated, or outside the session */
#define PCM_STATUS_OFFLINE (1U << 3) /* no CPU of its domain is online */
#define PCM_STATUS_LOST (1U << 4) /* taken away, reset or suspended */
#define PCM_STATUS_LATE (1U << 5) /* not read; its counts come later */

/**
 * struct pcm_value - one counter, or the sum of several
 * @total: events since the baseline; never falls. For a PCM_TRAIT_LEVEL event,
 *	the latest reading, and in a sum the highest
 * @time_ns: time from the baseline's reading to this one
 * @covered_ns: time for which the event was counted
 * @expected_ns: time for which it should have been; stands still while offline
 * @status: PCM_STATUS_*
 * @parts: counters in the sum
 *
 * The times are summed over the parts, modulo 2^64. With d() the difference
 * between any two samples:
 *
 *	missing, not zero, if	d(covered_ns) == 0
 *	events a nanosecond	d(total) * parts / d(time_ns)
 *	coverage		min(1, d(covered_ns) / d(expected_ns))
 */
struct pcm_value {
	__aligned_u64 total;
	__aligned_u64 time_ns;
	__aligned_u64 covered_ns;
	__aligned_u64 expected_ns;
	__u32 status;
	__u32 parts;
};

/* Some CPU did not answer in time: see PCM_STATUS_LATE. */
#define PCM_SAMPLE_PARTIAL (1U << 0)
/*
 * A CPU that the module had never seen is online now. The sums count it as
 * excluded; a new session includes it.
 */
#define PCM_SAMPLE_OUTGROWN (1U << 1)

/**
 * struct pcm_sample - the head of a sample; its values follow at once
 * @seq: 1 for the first sample, then without gaps; 0 from PCM_IOC_READ_NOW
 * @time_ns: the tick's deadline on CLOCK_MONOTONIC, or the time of the request
 * @skipped: ticks so far that gave no sample, through overload or suspend
 * @flags: PCM_SAMPLE_*
 * @nr_values: as in struct pcm_session_info
 */
struct pcm_sample {
	__aligned_u64 seq;
	__aligned_u64 time_ns;
	__aligned_u64 skipped;
	__u32 flags;
	__u32 nr_values;
};

/* Pass over all but the newest sample. They count as dropped. */
#define PCM_READ_LATEST (1U << 0)

/**
 * struct pcm_read - argument of PCM_IOC_READ and PCM_IOC_READ_NOW
 * @buffer: address of room for whole samples, laid end to end
 * @size: bytes of room
 * @after: the last pcm_sample.seq that the caller has; 0 at first
 * @dropped: out: samples after that one that are no longer kept
 * @count: out: samples in the buffer
 * @flags: PCM_READ_*
 */
struct pcm_read {
	__aligned_u64 buffer;
	__aligned_u64 size;
	__aligned_u64 after;
	__aligned_u64 dropped;
	__u32 count;
	__u32 flags;
};

/* The caller has CAP_PERFMON: fine-grained energy, kernel mode in threads. */
#define PCM_INFO_PERFMON (1U << 0)
/* The caller has CAP_SYS_ADMIN: the direct engine on the core PMU. */
#define PCM_INFO_ADMIN (1U << 1)

/**
 * struct pcm_info - the module
 * @abi_version: its PCM_ABI_VERSION
 * @flags: PCM_INFO_*, as of open() or of the netlink request
 * @tsc_khz: rate of the TSC; 0 where there is none
 * @nr_sessions: CPU sessions running, of all users
 * @nr_counters: counters held for them
 * @nr_timers: CPUs whose timer is armed; an idle CPU may have parked its own
 * @memory_bytes: kernel memory charged to all sessions
 * @version: its release, as text
 * @processor: name of the processor's table; "generic" for an unknown model
 */
struct pcm_info {
	__u32 abi_version;
	__u32 flags;
	__u32 tsc_khz;
	__u32 nr_sessions;
	__u32 nr_counters;
	__u32 nr_timers;
	__aligned_u64 memory_bytes;
	char version[PCM_NAME_SIZE];
	char processor[PCM_NAME_SIZE];
};

#define PCM_CPU_ONLINE (1U << 0)
#define PCM_CPU_ISOLATED (1U << 1)
/* Belongs to unit "cpu_atom". */
#define PCM_CPU_EFFICIENCY (1U << 2)

/**
 * struct pcm_cpu_info - a CPU that has been online since the module loaded
 * @cpu: its number
 * @socket: physical_package_id, as in sysfs
 * @die: die_id, as in sysfs
 * @l3: id of its last-level cache
 * @core: core_id within the socket
 * @flags: PCM_CPU_*
 */
struct pcm_cpu_info {
	__u32 cpu;
	__u32 socket;
	__u32 die;
	__u32 l3;
	__u32 core;
	__u32 flags;
};

/**
 * struct pcm_unit_info - a kind of counter that this machine has
 * @name: for pcm_event.unit
 * @config_mask: valid bits of pcm_event.config
 * @config1_mask: valid bits of pcm_event.config1
 * @codes: free-running units: bit n is set if event code n can be read
 * @scope: enum pcm_scope: there is a set of boxes for each of these
 * @nr_boxes: boxes are numbered from 0 to below this; some may be absent
 * @nr_counters: general counters in a box; 0 if unknown or free-running
 * @nr_fixed: fixed counters in a box
 * @engines: bit (1 << enum pcm_engine) for each engine that can drive it
 * @engine: the engine that holds it or, if none, that auto would choose
 * @nr_held: counters that sessions hold on it
 * @reserved: 0
 */
struct pcm_unit_info {
	char name[PCM_NAME_SIZE];
	__aligned_u64 config_mask;
	__aligned_u64 config1_mask;
	__aligned_u64 codes;
	__u32 scope;
	__u32 nr_boxes;
	__u32 nr_counters;
	__u32 nr_fixed;
	__u32 engines;
	__u32 engine;
	__u32 nr_held;
	__u32 reserved;
};

/* A reading such as a temperature, not a count. */
#define PCM_TRAIT_LEVEL (1U << 0)
/* Read only every 100 ms: between readings the value, with its time, stands. */
#define PCM_TRAIT_COARSE (1U << 1)
/* Guests were asked for, but the kernel does not count them. */
#define PCM_TRAIT_HOST_ONLY (1U << 2)
/* Kernel mode was asked for, but the caller may not count it. */
#define PCM_TRAIT_USER_ONLY (1U << 3)

/**
 * struct pcm_event_info - how a session counts one of its events
 * @event: as requested
 * @error: 0, or why it has no values: ENODEV no such unit or box here,
 *	EOPNOTSUPP the unit lacks the event, ENODATA its register stays at zero
 * @engine: enum pcm_engine
 * @scope: enum pcm_scope of its unit
 * @traits: PCM_TRAIT_*
 * @scale_mul: total * scale_mul / scale_div is in the event's natural unit
 * @scale_div: see @scale_mul
 */
struct pcm_event_info {
	struct pcm_event event;
	__u32 error;
	__u32 engine;
	__u32 scope;
	__u32 traits;
	__u32 scale_mul;
	__u32 scale_div;
};

/**
 * struct pcm_value_info - what one of a sample's values is
 * @event: index into the session's events
 * @scope: PCM_SCOPE_SYSTEM, _SOCKET, _CORE, _CPU or _BOX
 * @socket: its socket; 0 for the system
 * @cpu: below the socket: the lowest CPU of the counter's domain
 * @box: the box's number, as in the name of perf's PMU
 * @reserved: 0
 *
 * The system's values come first, one for each event without an error, in the
 * order of the request. A socket's sum has no parts if the socket lacks the
 * event.
 */
struct pcm_value_info {
	__u32 event;
	__u32 scope;
	__u32 socket;
	__u32 cpu;
	__u32 box;
	__u32 reserved;
};

/**
 * enum pcm_list_kind - what can be listed
 * @PCM_LIST_CPUS: struct pcm_cpu_info, by number
 * @PCM_LIST_UNITS: struct pcm_unit_info
 * @PCM_LIST_EVENTS: the session's struct pcm_event_info, in its order
 * @PCM_LIST_VALUES: the session's struct pcm_value_info, in a sample's order
 */
enum pcm_list_kind {
	PCM_LIST_CPUS,
	PCM_LIST_UNITS,
	PCM_LIST_EVENTS,
	PCM_LIST_VALUES,
};

/**
 * struct pcm_list - argument of PCM_IOC_LIST
 * @items: address of an array
 * @kind: enum pcm_list_kind
 * @item_size: size of one item as the caller knows it
 * @capacity: items that fit; may be 0
 * @count: out: items that exist. Those past @capacity are not copied
 */
struct pcm_list {
	__aligned_u64 items;
	__u32 kind;
	__u32 item_size;
	__u32 capacity;
	__u32 count;
};

/*
 * Opening /dev/pcm is the right to count the whole machine.
 *
 * PCM_IOC_INFO: describes the module.
 *
 * PCM_IOC_LIST: lists CPUs, units, or the session's events or values.
 *	ENXIO		that list needs a session
 *
 * PCM_IOC_START: starts this file's session. A failure changes nothing.
 *	EINVAL		a field is wrong, or a CPU does not exist
 *	ERANGE		the period is outside its limits
 *	E2BIG		too many events, or too much memory for one session
 *	EDQUOT		too many sessions, or too much memory for this user
 *	EEXIST		the file has a session already
 *	EOPNOTSUPP	none of the events, or not the engine, is possible here
 *	EBUSY		another engine or another program holds the counters
 *	ENOSPC		the direct engine has no counter left for an event
 *	EPERM		a capability is missing, or the kernel is locked down
 *
 * PCM_IOC_READ: copies the samples after pcm_read.after, oldest first. It
 * waits for one, unless the file is O_NONBLOCK. poll() reports POLLIN while
 * there is a sample newer than the last that was copied.
 *	ENXIO		there is no session, or it is on demand
 *	EMSGSIZE	the buffer does not hold one sample
 *	EAGAIN, EINTR	there is no new sample yet
 *
 * PCM_IOC_READ_NOW: reads the counters afresh, which interrupts their CPUs,
 * into one sample. pcm_read.after and .flags must be 0.
 *	ENXIO, EMSGSIZE	as above
 */
#define PCM_IOC_MAGIC 0xbc
#define PCM_IOC_INFO _IOR(PCM_IOC_MAGIC, 0x40, struct pcm_info)
#define PCM_IOC_LIST _IOWR(PCM_IOC_MAGIC, 0x41, struct pcm_list)
#define PCM_IOC_START _IOWR(PCM_IOC_MAGIC, 0x42, struct pcm_start)
#define PCM_IOC_READ _IOWR(PCM_IOC_MAGIC, 0x43, struct pcm_read)
#define PCM_IOC_READ_NOW _IOWR(PCM_IOC_MAGIC, 0x44, struct pcm_read)

/*
 * Generic netlink. A stream is a session whose samples go to the multicast
 * group. Every command, and joining the group, needs CAP_SYS_ADMIN; the family
 * exists in the initial network namespace only.
 */
#define PCM_GENL_NAME "pcm"
#define PCM_GENL_VERSION 1
#define PCM_GENL_GROUP "samples"
/* No multicast datagram is longer. One may hold several messages. */
#define PCM_GENL_DATAGRAM_SIZE 16000

/**
 * enum pcm_command - netlink commands
 * @PCM_CMD_UNSPEC: unused
 * @PCM_CMD_INFO: replies with INFO
 * @PCM_CMD_LIST: dump. Takes KIND and, for events and values, STREAM. Each
 *	reply has ITEM_SIZE and the next ITEMS. ENXIO: no such stream
 * @PCM_CMD_START: takes PARAMS (with no flags), ITEM_SIZE, ITEMS (the struct
 *	pcm_event array) and optionally CPUS. Replies with STREAM and SESSION.
 *	On failure it replies with MESSAGE, and then with an error of
 *	PCM_IOC_START. The stream ends with the socket
 * @PCM_CMD_STOP: takes STREAM. ENXIO: no such stream. EPERM: another socket
 *	started it
 * @PCM_CMD_STREAMS: dump. A reply for each live stream, with STREAM and SESSION
 * @PCM_CMD_SAMPLE: multicast. STREAM, SAMPLE, PART, PARTS, FIRST and VALUES.
 *	A subscriber that overflows (ENOBUFS) loses samples, never counts
 */
enum pcm_command {
	PCM_CMD_UNSPEC,
	PCM_CMD_INFO,
	PCM_CMD_LIST,
	PCM_CMD_START,
	PCM_CMD_STOP,
	PCM_CMD_STREAMS,
	PCM_CMD_SAMPLE,
};

/**
 * enum pcm_attribute - netlink attributes; their data is aligned to 4 bytes
 * @PCM_A_UNSPEC: unused
 * @PCM_A_INFO: struct pcm_info
 * @PCM_A_KIND: u32, enum pcm_list_kind
 * @PCM_A_ITEM_SIZE: u32, bytes in each of ITEMS
 * @PCM_A_ITEMS: an array of structures
 * @PCM_A_PARAMS: struct pcm_params
 * @PCM_A_CPUS: an array of u32 CPU numbers
 * @PCM_A_STREAM: u32, a stream's id; never 0
 * @PCM_A_SESSION: struct pcm_session_info
 * @PCM_A_MESSAGE: string, the cause of a failure and the fix
 * @PCM_A_SAMPLE: struct pcm_sample
 * @PCM_A_PART: u32, which message of the sample this is, from 0
 * @PCM_A_PARTS: u32, messages that make up the sample
 * @PCM_A_FIRST: u32, index in the sample of the first of VALUES
 * @PCM_A_VALUES: an array of struct pcm_value
 * @PCM_A_MAX: the highest attribute
 */
enum pcm_attribute {
	PCM_A_UNSPEC,
	PCM_A_INFO,
	PCM_A_KIND,
	PCM_A_ITEM_SIZE,
	PCM_A_ITEMS,
	PCM_A_PARAMS,
	PCM_A_CPUS,
	PCM_A_STREAM,
	PCM_A_SESSION,
	PCM_A_MESSAGE,
	PCM_A_SAMPLE,
	PCM_A_PART,
	PCM_A_PARTS,
	PCM_A_FIRST,
	PCM_A_VALUES,
	PCM_A_MAX = PCM_A_VALUES,
};

#endif /* _UAPI_LINUX_PCM_H */
