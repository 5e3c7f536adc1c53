/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libkpcm: processor counters as metrics.
 *
 * Open the machine, make a monitor on it, add columns (metrics, events or
 * formulas) and start it. Each sample is then a table with a row for each part
 * of the machine that was asked for.
 *
 * Functions that return int give a negative errno on failure, and kpcm_error()
 * then has the cause and the fix. The library never prints, exits or handles a
 * signal. Functions that free accept NULL. A machine and its monitors are set
 * up by one thread at a time; started monitors are independent of each other.
 */
#ifndef KPCM_H
#define KPCM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define KPCM_NAME_SIZE 32
#define KPCM_MAX_CPUS 4096
#define KPCM_MAX_EVENTS 1024
#define KPCM_MAX_NESTING 64
#define KPCM_MIN_PERIOD_NS 50000ULL
#define KPCM_MAX_PERIOD_NS 3600000000000ULL

/* The library's release, such as "0.1.0". */
const char *kpcm_version(void);

/* Why this thread's latest failed call failed, as one line of English. */
const char *kpcm_error(void);

/* The machine */

struct kpcm_machine;

enum kpcm_source {
	KPCM_SOURCE_AUTO, /* the module's device, else perf */
	KPCM_SOURCE_IOCTL,
	KPCM_SOURCE_NETLINK,
	KPCM_SOURCE_PERF,
	KPCM_SOURCE_NONE, /* from kpcm_open_offline() */
};

enum kpcm_engine {
	KPCM_ENGINE_AUTO,
	KPCM_ENGINE_SHARED,
	KPCM_ENGINE_DIRECT,
	KPCM_ENGINE_FREE, /* reported, never requested */
};

enum kpcm_scope {
	KPCM_SCOPE_SYSTEM,
	KPCM_SCOPE_SOCKET,
	KPCM_SCOPE_DIE,
	KPCM_SCOPE_L3,
	KPCM_SCOPE_CORE,
	KPCM_SCOPE_CPU,
	KPCM_SCOPE_BOX, /* one instance of a unit, such as a memory channel */
	KPCM_SCOPE_TASK, /* the thread, command, process or cgroup followed */
};

struct kpcm_cpu {
	unsigned int cpu;
	unsigned int socket;
	unsigned int die;
	unsigned int l3;
	unsigned int core; /* within the socket */
	bool online;
	bool isolated;
	bool efficiency; /* belongs to unit "cpu_atom" */
};

/* A kind of counter, named as perf names its PMU, without a box's number. */
struct kpcm_unit {
	char name[KPCM_NAME_SIZE];
	const char *driver; /* "module", "perf", "procfs" or "resctrl" */
	const char *problem; /* why it cannot count whole CPUs, or NULL */
	enum kpcm_scope scope; /* there is a set of boxes for each of these */
	enum kpcm_engine engine; /* that holds it, or that auto would choose */
	unsigned int nr_boxes;
	unsigned int nr_counters; /* general ones in a box; 0 if unknown */
	unsigned int nr_fixed;
	unsigned int nr_held; /* by the module's sessions */
};

struct kpcm_info {
	enum kpcm_source source; /* never KPCM_SOURCE_AUTO */
	const char *fallback; /* why auto chose perf, and the fix; or NULL */
	const char *id; /* "GenuineIntel-6-55-4", or Arm's MIDR in hex */
	const char *processor; /* its tables' title, or "unknown model" */
	const char *table; /* their short name, such as "skx" */
	const char *module_version; /* NULL without the module */
	const char *module_table; /* likewise */
	unsigned int nr_sessions; /* the module's, when it was opened */
	unsigned int nr_cpus, nr_cores, nr_sockets;
	bool hypervisor;
	bool architectural_only; /* it passes on no event of the model */
};

/* Root loads the installed module if the source needs it. */
int kpcm_open(enum kpcm_source source, struct kpcm_machine **machine);

/*
 * A processor that is not here, by id or table name. It resolves names and
 * tells which metrics it would have, but counts nothing.
 */
int kpcm_open_offline(const char *processor, struct kpcm_machine **machine);

/* Free its monitors first. */
void kpcm_close(struct kpcm_machine *machine);

/* These hold as of kpcm_open(). Past the last index they return NULL. */
const struct kpcm_info *kpcm_info(const struct kpcm_machine *machine);
const struct kpcm_cpu *kpcm_cpu(const struct kpcm_machine *machine,
				size_t index);
const struct kpcm_unit *kpcm_unit(const struct kpcm_machine *machine,
				  size_t index);

/* Marks the CPUs of a list such as "0,4-7", whether or not they exist. */
int kpcm_parse_cpus(const char *list, bool listed[KPCM_MAX_CPUS]);

/* The rate of the TSC; 0 where there is none. */
double kpcm_tsc_hz(struct kpcm_machine *machine);

/* Whether the processor's tables carry a tag, such as "intel" or "zen4". */
bool kpcm_has_tag(const struct kpcm_machine *machine, const char *tag);

/* Runs a loop of so many instructions in this thread, and counts them. */
struct kpcm_value;
int kpcm_check_pmu(struct kpcm_machine *machine, uint64_t instructions,
		   struct kpcm_value *counted);

/* The module's file, whether or not it is loaded. */
struct kpcm_module_file {
	char path[256];
	char signer[128]; /* empty if it is not signed */
};

/* -ENOENT if it is not installed for the running kernel. */
int kpcm_module_file(struct kpcm_module_file *file);

/* Events */

#define KPCM_EXCLUDE_USER (1U << 0)
#define KPCM_EXCLUDE_KERNEL (1U << 1)
#define KPCM_EXCLUDE_HOST (1U << 2)
#define KPCM_EXCLUDE_GUEST (1U << 3)
#define KPCM_ONE_BOX (1U << 4)

struct kpcm_code {
	char unit[KPCM_NAME_SIZE];
	uint64_t config;
	uint64_t config1;
	unsigned int flags; /* KPCM_EXCLUDE_*, KPCM_ONE_BOX */
	unsigned int box;
};

/* The sum of its codes: a hybrid processor has one for each core type. */
struct kpcm_event {
	struct kpcm_code codes[2];
	size_t nr_codes;
	const char *origin; /* "table", "sysfs", "libpfm4", "json" or "raw" */
	const char *lacking; /* the core unit that does not have it, or NULL */
};

/*
 * Takes NAME, rHEX or UNIT[_BOX]/TERM,.../, then optionally ":" and any of u,
 * k, H and G. A TERM is a name, FIELD or FIELD=NUMBER. Letter case does not
 * matter in names, and ".", "_" and "-" are the same.
 *
 * -ENOENT: no such name; the message has the nearest ones. -EOPNOTSUPP: a name
 * or unit of other machines. -EINVAL: bad syntax.
 */
int kpcm_event_resolve(struct kpcm_machine *machine, const char *name,
		       struct kpcm_event *event);

/* Adds a folder of Intel perfmon or Linux perf JSON to the known names. */
int kpcm_event_folder(struct kpcm_machine *machine, const char *path);

/* Its strings last until the callback returns. */
struct kpcm_event_name {
	const char *name;
	const char *unit;
	const char *origin;
	const char *description;
};

/* Visits every known name, until a visit's result is not 0; returns that. */
int kpcm_event_each(struct kpcm_machine *machine,
		    int (*visit)(const struct kpcm_event_name *, void *),
		    void *data);

/* Metrics */

struct kpcm_metric {
	const char *name;
	const char *unit;
	const char *scope; /* the finest that it has on any processor */
	const char *family;
	const char *formula;
	const char *description;
};

/* Every built-in metric, whether this machine has it or not. */
const struct kpcm_metric *kpcm_metric(const struct kpcm_machine *machine,
				      size_t index);

/* Monitors */

struct kpcm_monitor;

enum kpcm_target {
	KPCM_TARGET_CPUS,
	KPCM_TARGET_THREAD, /* the one that calls kpcm_start() */
	KPCM_TARGET_COMMAND, /* what that thread starts, from exec onwards */
	KPCM_TARGET_PROCESS, /* with its threads and its new children */
	KPCM_TARGET_CGROUP,
};

#define KPCM_PER(scope) (1U << (scope))

/* kpcm_next() fails with -EAGAIN instead of waiting. */
#define KPCM_NONBLOCK (1U << 0)
/* In a CPU's, core's or task's formulas, wider events have the wider value. */
#define KPCM_BORROW_WIDE (1U << 1)

/* All zeros is the whole system, on demand. */
struct kpcm_config {
	uint64_t period_ns; /* 0: only kpcm_read_now() and snapshots */
	uint64_t batch_ns; /* how long samples may wait; 0 for 100 ms */
	unsigned int rows; /* KPCM_PER() of any scopes but L3 */
	unsigned int flags;
	enum kpcm_engine engine;
	/*
	 * Other targets than CPUs add a first row, which alone has the core
	 * events. Memory, energy and the like stay in the machine's rows.
	 */
	enum kpcm_target target;
	pid_t pid;
	const char *cgroup; /* a folder, or a path under /sys/fs/cgroup */
	const char *cpus; /* such as "0,4-7"; NULL for all */
};

int kpcm_monitor_new(struct kpcm_machine *machine,
		     const struct kpcm_config *config,
		     struct kpcm_monitor **monitor);
void kpcm_monitor_free(struct kpcm_monitor *monitor);

/*
 * These add a column and return its index. What this machine lacks is no
 * error: the column has a problem, and its values are missing.
 *
 * An event's column has exact counts; energy is in joules. A formula is
 * arithmetic over numbers, defined names, metrics, events (in braces, if they
 * have "/" or "-") and "time", the span in seconds.
 */
int kpcm_add_metric(struct kpcm_monitor *monitor, const char *name);
int kpcm_add_event(struct kpcm_monitor *monitor, const char *name);
int kpcm_add_formula(struct kpcm_monitor *monitor, const char *name,
		     const char *unit, const char *formula);

/*
 * Adds metrics, families of them or "all", and then events; each name once.
 * Either list, which has commas between its names, may be NULL.
 */
int kpcm_add_lists(struct kpcm_monitor *monitor, const char *metrics,
		   const char *events);

/* Names a formula for later ones. It costs no counter until one uses it. */
int kpcm_define(struct kpcm_monitor *monitor, const char *name,
		const char *formula);

/* -EOPNOTSUPP if no column can be measured. */
int kpcm_start(struct kpcm_monitor *monitor);

#define KPCM_TRAIT_LEVEL (1U << 0) /* has a reading, such as a temperature */
#define KPCM_TRAIT_COARSE (1U << 1) /* has an input read only every 100 ms */
#define KPCM_TRAIT_HOST_ONLY (1U << 2) /* the kernel does not count guests */
#define KPCM_TRAIT_USER_ONLY (1U << 3) /* kernel mode is not permitted */

struct kpcm_column {
	const char *name;
	const char *unit;
	const char *problem; /* why it has no values here, or NULL */
	unsigned int rows; /* KPCM_PER() of the rows that can have a value */
	unsigned int traits;
	unsigned int decimals; /* enough for a person to read */
	bool event; /* from kpcm_add_event() */
	bool integer; /* its values are whole numbers */
};

struct kpcm_row {
	char name[64]; /* "system", "socket0", "cpu3", "socket0/uncore_imc_3" */
	enum kpcm_scope scope;
	unsigned int socket, die; /* dies count from 0 in each socket */
	unsigned int cpu; /* the lowest of a core, or of a box's domain */
	unsigned int box;
	const struct kpcm_unit *unit; /* of a box; else NULL */
};

/*
 * Rows, and all of a column but its name, unit and problem, are known once the
 * monitor has started. Rows run from the narrowest scope to the system.
 */
size_t kpcm_nr_columns(const struct kpcm_monitor *monitor);
size_t kpcm_nr_rows(const struct kpcm_monitor *monitor);
const struct kpcm_column *kpcm_column(const struct kpcm_monitor *monitor,
				      size_t index);
const struct kpcm_row *kpcm_row(const struct kpcm_monitor *monitor,
				size_t index);

/* Groups, in LIKWID's format: see docs/groups.md */

struct kpcm_group;

struct kpcm_group_item {
	const char *name;
	const char *counter; /* of an event, such as "PMC0"; else NULL */
	enum kpcm_scope scope; /* of the narrowest unit that it counts on */
};

struct kpcm_group_info {
	const char *name;
	const char *path; /* or "built-in"; empty for a list of events */
	const char *summary;
	const char *help;
	const struct kpcm_group_item *events;
	size_t nr_events;
	const struct kpcm_group_item *metrics;
	size_t nr_metrics;
	const char *const *warnings; /* each with its file, line and cause */
	size_t nr_warnings;
};

/*
 * Takes a group's name, a file, or a list EVENT:COUNTER[:OPTION],... An unknown
 * event or an undefined variable is a warning, and what depends on it is
 * missing; bad syntax is an error. Free it before the machine.
 */
int kpcm_group_load(struct kpcm_machine *machine, const char *name,
		    struct kpcm_group **group);
void kpcm_group_free(struct kpcm_group *group);
const struct kpcm_group_info *kpcm_group_info(const struct kpcm_group *group);

/* Like kpcm_event_each(), by name. The infos have no items or warnings. */
int kpcm_group_each(struct kpcm_machine *machine,
		    int (*visit)(const struct kpcm_group_info *, void *),
		    void *data);

/* The events come before the metrics. A group with no metrics implies it. */
#define KPCM_GROUP_EVENTS (1U << 0)
/* Leaves out what repeats a column, and renames what only shares its name. */
#define KPCM_GROUP_MERGE (1U << 1)

/*
 * Adds a column for each metric, and returns the first one's index. The monitor
 * does not need the group afterwards.
 */
int kpcm_add_group(struct kpcm_monitor *monitor, const struct kpcm_group *group,
		   unsigned int flags);

/* LIKWID's name for this processor's folder of groups, such as "skylakeX". */
const char *kpcm_likwid_arch(const struct kpcm_machine *machine);

/* What LIKWID calls a unit's counters. */
struct kpcm_likwid_family {
	const char *name; /* such as "MBOX" */
	const char *prefix; /* that it leaves off the vendor's event names */
	bool boxes; /* a counter is NAMEnCk, of box n; else NAMEk */
};

/* NULL if it has no name for them. */
const struct kpcm_likwid_family *
kpcm_likwid_family(const struct kpcm_machine *machine, const char *unit);

/* Rewrites a name in place: "l1d.replacement" becomes "L1D_REPLACEMENT". */
void kpcm_likwid_spelling(char *name);

/* Samples */

struct kpcm_sample {
	uint64_t time_ns; /* since the start */
	uint64_t interval_ns; /* since the sample before */
	uint64_t missed; /* periods so far that have no sample of their own */
	bool more; /* the next one is at hand: hold output back until then */
	bool outgrown; /* a CPU that is new since the start goes uncounted */
};

/* Moves on to the next period's sample. -EINTR if a signal ends the wait. */
int kpcm_next(struct kpcm_monitor *monitor, struct kpcm_sample *sample);

/* Moves on to a fresh reading, which interrupts the CPUs. Not over netlink. */
int kpcm_read_now(struct kpcm_monitor *monitor, struct kpcm_sample *sample);

/* Polls readable when kpcm_next() has a new batch. */
int kpcm_fd(const struct kpcm_monitor *monitor);

/* Why a value is missing, or why it covers only a part of its span. */
enum kpcm_status {
	KPCM_OK,
	KPCM_TIME_SHARED, /* counted in turns, and scaled up */
	KPCM_LATE, /* not read in this span; its counts come later */
	KPCM_OFFLINE,
	KPCM_EXCLUDED, /* an isolated CPU that was not named */
	KPCM_LOST,
	KPCM_UNSUPPORTED,
	KPCM_ABSENT, /* such as an empty channel: it adds nothing to a sum */
	KPCM_OTHER_SCOPE, /* it is not measured for this kind of row */
	KPCM_UNDEFINED, /* a division by zero, or the like */
	KPCM_TOO_SHORT, /* a region, beside the step of its counter */
};

struct kpcm_value {
	double value; /* NaN if it is missing */
	float coverage; /* the share of the span that was counted, 0 to 1 */
	enum kpcm_status status;
};

const char *kpcm_status_name(enum kpcm_status status);

/*
 * These fill one value for each column: over the latest sample's interval, or
 * from the start to that sample. Neither allocates or enters the kernel. In a
 * row that does not exist, or before the start, every value is missing.
 * The first returns the row's interval: with exact counts, the measured one.
 */
uint64_t kpcm_values(struct kpcm_monitor *monitor, size_t row,
		     struct kpcm_value *values);
void kpcm_totals(struct kpcm_monitor *monitor, size_t row,
		 struct kpcm_value *values);

/* A copy of the latest sample, to measure any span with. */
struct kpcm_snapshot;

int kpcm_snapshot_new(const struct kpcm_monitor *monitor,
		      struct kpcm_snapshot **snapshot);
/* Copies the latest sample over one of this monitor's snapshots. */
void kpcm_snapshot_take(const struct kpcm_monitor *monitor,
			struct kpcm_snapshot *snapshot);
/*
 * Adds all that the monitor has counted. The snapshot may be of an earlier
 * monitor with the same settings and columns: so groups can take turns.
 */
int kpcm_snapshot_extend(const struct kpcm_monitor *monitor,
			 struct kpcm_snapshot *snapshot);
void kpcm_snapshot_free(struct kpcm_snapshot *snapshot);
void kpcm_between(struct kpcm_monitor *monitor,
		  const struct kpcm_snapshot *before,
		  const struct kpcm_snapshot *after, size_t row,
		  struct kpcm_value *values);

/* Meters: snapshots with no set-up, asked by name. See kpcm_meter(3). */

struct kpcm_meter;

/*
 * Counts the whole machine. The lists are as the tool's -m and -e; with both
 * NULL it measures IPC, frequency, cache hits, memory bandwidth and power.
 */
int kpcm_meter_open(const char *metrics, const char *events,
		    struct kpcm_meter **meter);
void kpcm_meter_close(struct kpcm_meter *meter);
/* The meter owns these. They tell the topology, the rows and the columns. */
struct kpcm_machine *kpcm_meter_machine(const struct kpcm_meter *meter);
struct kpcm_monitor *kpcm_meter_monitor(const struct kpcm_meter *meter);

/* A fresh reading of all parts of the machine. */
int kpcm_meter_snapshot(struct kpcm_meter *meter,
			struct kpcm_snapshot **snapshot);
/* @scope is a row's name. It fails as kpcm_region_read() does. */
int kpcm_meter_read(struct kpcm_meter *meter,
		    const struct kpcm_snapshot *before,
		    const struct kpcm_snapshot *after, const char *scope,
		    const char *metric, double *value);

/* Intel PCM's C interface, for one thread at a time. See pcm_c(3). */

int pcm_c_build_core_event(uint8_t index, const char *event);
int pcm_c_init(void);
void pcm_c_start(void);
void pcm_c_stop(void);
/* UINT64_MAX if there is no such count; kpcm_error() then says why. */
uint64_t pcm_c_get_cycles(uint32_t cpu);
uint64_t pcm_c_get_instr(uint32_t cpu);
uint64_t pcm_c_get_core_event(uint32_t cpu, uint32_t index);

/* Code regions, for any thread and with no set-up. See kpcm_region(3). */

#define KPCM_MAX_REGIONS 65536
#define KPCM_MAX_REGION_NAME 255
/* In a region with more, threads that end count only in its total. */
#define KPCM_MAX_REGION_THREADS 4096

struct kpcm_region;

/* The same name gives the same region. NULL, with errno, for a bad name. */
struct kpcm_region *kpcm_region_get(const char *name);
/* Calls add up. Of a region within itself, the outermost call counts. */
int kpcm_region_begin(struct kpcm_region *region);
int kpcm_region_end(struct kpcm_region *region);

/*
 * A metric, an event, "time_s" or "calls", over all threads' ended calls. Core
 * counts are those threads' own. Memory and energy are the whole machine's,
 * while any thread was inside.
 *
 * On failure the value is NaN. -ENOENT: it is not selected. -EOPNOTSUPP: it
 * cannot be measured here. -ENODATA: it is missing, as in too short a region.
 */
int kpcm_region_read(struct kpcm_region *region, const char *metric,
		     double *value);
/* The same, with its coverage and status. */
int kpcm_region_value(struct kpcm_region *region, const char *metric,
		      struct kpcm_value *value);
/* Forgets this thread's calls and, once no thread has any, all the rest. */
int kpcm_region_reset(struct kpcm_region *region);

/*
 * Optional; once, before the first region begins. Any list may be NULL. These
 * and $KPCM_METRICS, $KPCM_EVENTS and $KPCM_GROUP together replace the default.
 */
int kpcm_regions_select(const char *metrics, const char *events,
			const char *groups);

static inline struct kpcm_region *kpcm_scope_begin(const char *name)
{
	struct kpcm_region *region = kpcm_region_get(name);

	kpcm_region_begin(region);
	return region;
}

static inline void kpcm_scope_end(struct kpcm_region **region)
{
	kpcm_region_end(*region);
}

#define KPCM_JOIN_(a, b) a##b
#define KPCM_JOIN(a, b) KPCM_JOIN_(a, b)
/* Begins a region that ends with the enclosing block, however that is left. */
#define KPCM_REGION(name)                                                     \
	__attribute__((cleanup(kpcm_scope_end), unused)) struct kpcm_region * \
	KPCM_JOIN(kpcm_scope_, __COUNTER__) = kpcm_scope_begin(name)

enum kpcm_region_kind {
	KPCM_REGION_THREAD, /* its own time and core counts */
	KPCM_REGION_SOCKET, /* all that ran there while any thread was inside */
	KPCM_REGION_TOTAL, /* what kpcm_region_read() gives */
};

/* It lasts until the visit returns. The first column is "time_s". */
struct kpcm_region_row {
	const char *region;
	enum kpcm_region_kind kind;
	pid_t process;
	pid_t thread;
	unsigned int cpu; /* where the thread first began the region */
	unsigned int socket;
	uint64_t calls;
	size_t nr_columns;
	const struct kpcm_column *columns;
	const struct kpcm_value *values;
};

typedef int kpcm_region_visit(const struct kpcm_region_row *row, void *data);

/*
 * Visits a region's threads, sockets and total or, with NULL, every region's,
 * until a visit's result is not 0; returns that.
 */
int kpcm_region_each(struct kpcm_region *region, kpcm_region_visit *visit,
		     void *data);

/* A process appends its rows at exit to the file that this variable names. */
#define KPCM_REGIONS_FILE "KPCM_REGIONS_FILE"
/* Visits them. -ECANCELED, with its message, if a process could not measure. */
int kpcm_regions_load(const char *path, kpcm_region_visit *visit, void *data);

/*
 * "likwid-perfctr -m" sets this to the first group's number of events. Groups
 * are then added with KPCM_GROUP_EVENTS, not KPCM_GROUP_MERGE.
 */
#define KPCM_MARKER_EVENTS "KPCM_MARKER_EVENTS"

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif /* KPCM_H */
