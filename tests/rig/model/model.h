/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A machine is units (a CPU, a memory channel). A unit has a rate for each
 * event of its kind, and registers. A counter is a register that runs at the
 * rate that its controls select, and is brought up to date only when touched.
 */
#ifndef MODEL_H
#define MODEL_H

#include <glib.h>
#include "rig-abi.h"

#define BIT(n) (1ull << (n))
#define BITS(high, low) (~0ull >> (63 - (high)) & ~0ull << (low))
#define ALL_BITS (~0ull)
#define MAX_CPUS 255
#define MAX_SOCKETS 4

/* main.c */

extern const struct rig_host *host;
extern int64_t now_ns;

enum meter {
	METER_MSR_READS,
	METER_MSR_WRITES,
	METER_RDPMC,
	METER_PCI,
	METER_MMIO,
	METER_IPIS,
	METER_WAKEUPS,
	METER_OVERFLOWS,
	METERS,
};

extern uint64_t meters[MAX_CPUS][METERS];

/* log.c: a note is for information, a violation fails the run. */

void note(const char *format, ...) G_GNUC_PRINTF(1, 2);
void violation(const char *format, ...) G_GNUC_PRINTF(1, 2);
void log_print(GString *out, bool with_notes);
void log_clear(void);
_Noreturn void fatal(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* event.c */

struct term {
	double factor;
	struct event *event;
	const char *sibling; /* the unit of the socket that has it, if another */
};

struct event {
	const char *name;
	double rate; /* of the first unit, unless there are terms */
	double spread; /* the last unit's is nearly 1 + spread times that */
	bool level; /* does not follow a CPU's busy fraction */
	GArray *terms; /* for an event that is a sum of others */
	bool resolved; /* terms are final */
	uint64_t code, filter;
	uint32_t counters; /* those that can count it */
};

struct kind {
	GPtrArray *names;
	GHashTable *by_name, *by_code;
	uint64_t added_umask, added_ports; /* fields whose bits add up */
};

void events_load(const char *file);
struct kind *kind_find(const char *name);
struct event *event_named(struct kind *kind, const char *name);
struct event *event_coded(struct kind *kind, uint64_t code, uint64_t filter);
struct event *event_behind(struct event *alias);

/* unit.c */

enum ring {
	RING_KERNEL = 1,
	RING_USER = 2,
	RING_BOTH = 3
};

struct unit {
	char *name;
	struct kind *kind;
	double position; /* among its like, from 0 to below 1 */
	int first_cpu, cpus; /* those that reach its MSRs */
	int socket;
	bool absent;
	GHashTable *rates; /* those that were set */
	GPtrArray *regs;
	void *state; /* its builder's */

	bool is_cpu, real, halted;
	int64_t timer_ns; /* for the next overflow interrupt */
	GHashTable *msrs, *pmcs; /* by address, and by RDPMC index */
};

extern GPtrArray *units;
extern int cpus_per_l3;
extern struct unit *cpu_units[MAX_CPUS], *core_units[MAX_CPUS];
extern struct unit *socket_units[MAX_SOCKETS];

void topology_build(const char *(*cpu_kind)(int cpu));
struct unit *unit_new(int socket, const char *kind, int n, int count);
struct unit *unit_find(int socket, const char *format, ...) G_GNUC_PRINTF(2, 3);
void unit_set_rate(struct unit *unit, struct event *event, double rate);
double unit_rate(struct unit *unit, struct event *event, enum ring rings);
double unit_get(struct unit *unit, const char *event);
double unit_scale(struct unit *unit, struct event *event);
struct event *unit_event(struct unit *unit, uint64_t code, uint64_t filter,
			 int counter);

/* reg.c */

struct reg {
	char *name;
	struct unit *unit;
	int n; /* its number in a row of registers */
	uint64_t value, initial;
	uint64_t valid; /* the bits that a write may set; none if read-only */
	bool control; /* part of a dump */
	bool lenient; /* drops a bad write's bits, where others raise #GP */
	bool absent, frozen;
	uint64_t reads, writes;
	uint64_t (*read)(struct reg *reg);
	void (*write)(struct reg *reg, uint64_t value);

	/* Counters only */
	int width;
	double (*rate)(struct reg *reg); /* by default, source times scale */
	const char *source;
	double scale;
	void (*wrapped)(struct reg *reg);
	bool (*interrupts)(struct reg *reg); /* when it wraps */
	bool saturates; /* stops at its top, and sets the bit above */
	uint32_t narrow_msr; /* takes 32 bits, and extends their sign */
	double per_ns, fraction;
	int64_t since_ns;
	enum ring retiring; /* counts the guest's real instructions */
	uint64_t retired;
};

struct reg *reg_new(struct unit *unit, struct reg like, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
uint64_t reg_read(struct reg *reg);
bool reg_write(struct reg *reg, uint64_t value);
void reg_load(struct reg *reg, uint64_t value);
double cpu_count(struct reg *counter, struct event *event, enum ring rings);
void unit_settle(struct unit *unit);
void unit_retune(struct unit *unit);
void unit_reset(struct unit *unit);
void retune_all(void);

/* msr.c */

enum scope {
	THREAD,
	CORE,
	SOCKET
};

/* A register that only holds its value, or a free-running counter. */
struct msr_row {
	const char *name;
	uint32_t address;
	enum scope scope;
	struct reg like;
	int count; /* of consecutive ones, if more than one */
};

void msr_map(struct reg *reg, uint32_t address);
void pmc_map(struct reg *reg, uint32_t index);
void msr_add_rows(const struct msr_row *rows);
struct reg *msr_find(int cpu, uint32_t address);
enum rig_access msr_access(int cpu, uint32_t address, uint64_t *v, bool write);
enum rig_access pmc_read(int cpu, uint32_t index, uint64_t *v);

/* bus.c */

/* Numbered as in a discovery table. */
enum space {
	SPACE_MSR,
	SPACE_MMIO,
	SPACE_PCI
};

#define PCI_ADDRESS(bus, device, function) \
	((bus) << 20 | (device) << 15 | (function) << 12)

void pci_add(uint32_t address, uint16_t id, struct unit *unit);
void pci_set(uint32_t address, uint32_t dword);
void reg_map(struct reg *reg, enum space space, uint64_t address, int size);
void mmio_set(uint64_t address, uint64_t qword);
enum rig_access pci_access(int cpu, uint32_t address, int size, uint64_t *v,
			   bool write);
void mmio_access(int cpu, uint64_t address, int size, uint64_t *v, bool write);

/* cpuid.c */

enum {
	EAX,
	EBX,
	ECX,
	EDX
};
#define EVERY (-1)

/* Sets a field of a register, for one or EVERY CPU and subleaf. */
void cpuid_set(int cpu, uint32_t leaf, int subleaf, int reg, uint32_t field,
	       uint32_t value);
void cpuid_flag(uint32_t leaf, int subleaf, int reg, int bit);
void cpuid_leaf(uint32_t leaf, int subleaf, const uint32_t r[4]);
void cpuid_extend(uint32_t first_leaf, uint32_t last_leaf);
void cpuid_apply(int cpu, uint32_t leaf, uint32_t subleaf, uint32_t r[4]);

/* rdt.c */

void rdt_add(int width);

/* machines.c */

struct machine {
	const char *name, *events;
	unsigned int tsc_mhz;
	void (*core_pmu)(void);
	void (*rest)(void);
	const char *(*cpu_kind)(int cpu); /* on a hybrid machine */
};

extern const struct machine *machine;

const struct machine *machine_find(const char *name);

/* command.c */

const char *command_run(const char *line, bool *ok);

#endif
