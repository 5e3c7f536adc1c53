/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is known of the machine: its processor, CPUs, units and tables. */
#ifndef KP_MACHINE_H
#define KP_MACHINE_H

#include "util.h"

#define KP_PMU_FOLDER "/sys/bus/event_source/devices"
#define KP_CPU_FOLDER "/sys/devices/system/cpu"

/* Index 0 is "cpu" or "cpu_core"; index 1 is "cpu_atom". */
#define KP_CORE_TYPES 2
#define KP_ALL_CORES 3U

/* Where counts come from. A monitor has at most one feed of each kind. */
enum kp_feed_kind {
	KP_FEED_MODULE,
	KP_FEED_MODULE_TASK,
	KP_FEED_PERF,
	KP_FEED_PERF_TASK,
	KP_FEED_PROCFS,
	KP_FEED_RESCTRL,
	KP_NR_FEEDS,
};

/* One of perf's PMUs. */
struct kp_pmu {
	char name[64];
	unsigned int box;
	long long type; /* plus one; 0 until kp_pmu_type() has read it */
};

struct kp_unit {
	struct kpcm_unit info;
	enum kp_feed_kind feed; /* when it counts whole CPUs */
	uint64_t lacks; /* bit n is set if it has no event of code n */
	bool core;
	struct kp_pmu *pmus;
	size_t nr_pmus;
	int nr_files; /* its events in sysfs, which are listed on first use */
	struct dirent **files;
	bool listed;
	const char *pfm_name; /* its first box's in libpfm4, once known */
};

enum kp_entry_kind {
	KP_PROCESSOR,
	KP_FORMAT,
	KP_EVENT,
	KP_QUANTITY,
};

/* What a monitor must count for a quantity's definition to hold. */
#define KP_WHOLE_CPUS (1U << 0)
#define KP_WHOLE_CORES (1U << 1)

/* A line of the tables: see user/data/processors.txt. */
struct kp_entry {
	char *name;
	char *text;
	char *description;
	enum kp_entry_kind kind;
	unsigned int cores; /* the types that it is for; 0 on other processors */
	unsigned int needs; /* KP_WHOLE_* */
	uint32_t next; /* in its chain, plus one */
};

#define KP_CHAINS 256

struct kp_table {
	struct kp_entry *entries;
	size_t count;
	/* The ends of each chain, plus one. Entries of one name share a chain. */
	uint32_t firsts[KP_CHAINS], lasts[KP_CHAINS];
};

static inline const struct kp_entry *kp_entry_at(const struct kp_table *table,
						 uint32_t link)
{
	return link ? &table->entries[link - 1] : NULL;
}

/* In order, those that may have the name; for the empty name, the formats. */
#define kp_for_candidates(entry, table, name)                             \
	for (const struct kp_entry *entry =                               \
		     kp_entry_at(table, (table)->firsts[kp_chain(name)]); \
	     entry; entry = kp_entry_at(table, entry->next))

/* Where a CPU is. */
struct kp_place {
	uint16_t first[KPCM_SCOPE_CPU]; /* the index of each domain's lowest */
	/* Only a socket's lowest CPU has these two. */
	uint16_t nr_dies;
	uint16_t nr_l3s;
	/* Sources differ in their ids, so these count within the socket. */
	uint16_t die_number;
	uint16_t l3_number;
};

struct kp_feed_ops;

struct kpcm_machine {
	struct kpcm_info info;
	struct kpcm_cpu *cpus; /* by number */
	struct kp_place *places; /* one for each */
	size_t nr_cpus;
	struct kp_unit *units;
	size_t nr_units;
	const char *core_units[KP_CORE_TYPES]; /* named even without a PMU */
	unsigned int cores; /* bit n for each of those */
	bool fake_pmu;
	unsigned int walks; /* calls of kpcm_event_each() in progress */
	double tsc_hz;
	const struct kp_feed_ops *feeds[KP_NR_FEEDS];

	char *text; /* of the tables, cut up in place */
	const char *tags;
	struct kp_table own;
	struct kp_table vendor; /* an entry's strings are one allocation */
	struct kpcm_metric *metrics;
	size_t nr_metrics;

	char id[48];
	char table[KPCM_NAME_SIZE];
	char module_version[KPCM_NAME_SIZE];
	char module_table[KPCM_NAME_SIZE];
	char fallback[KP_MESSAGE_SIZE];
	char perf_problem[KP_MESSAGE_SIZE];
};

/* machine.c */
struct kp_unit *kp_unit_find(const struct kpcm_machine *machine,
			     const char *name);
bool kp_has_spare_channels(const struct kpcm_machine *machine,
			   const struct kp_unit *unit);
bool kp_box_is_spare(const struct kpcm_machine *machine,
		     const struct kp_unit *unit, unsigned int box);
struct kp_unit *kp_unit_add(struct kpcm_machine *machine, const char *name,
			    enum kp_feed_kind feed, enum kpcm_scope scope);
/* Fails with EOPNOTSUPP, and says why the unit is not here. */
int kp_unit_missing(const struct kpcm_machine *machine, const char *name);

/* topology.c */
/* Must follow any change to the list of CPUs. */
int kp_topology_index(struct kpcm_machine *machine);
const struct kpcm_cpu *kp_cpu_find(const struct kpcm_machine *machine,
				   unsigned int cpu);
/* The lowest CPU of the socket, die, L3 or core that @cpu is in. */
const struct kpcm_cpu *kp_domain_first(const struct kpcm_machine *machine,
				       const struct kpcm_cpu *cpu,
				       enum kpcm_scope scope);

static inline const struct kp_place *
kp_place_of(const struct kpcm_machine *machine, const struct kpcm_cpu *cpu)
{
	return &machine->places[cpu - machine->cpus];
}

/* processor.c */
void kp_identify(struct kpcm_machine *machine);
bool kp_id_matches(const char *id, const char *pattern);

/* sysfs.c */
int kp_sysfs_cpus(struct kpcm_machine *machine);
/* The id that resctrl uses too. The module has its own. */
unsigned int kp_sysfs_l3(unsigned int cpu);
int kp_sysfs_units(struct kpcm_machine *machine);
/* perf's number for it, or -1. */
long long kp_pmu_type(struct kp_pmu *pmu);
enum kpcm_scope kp_unit_scope(const char *name);
/* Takes "_3" off "uncore_imc_3". False if there is no such number. */
bool kp_split_box(char *name, unsigned int *box);

/* tables.c */
int kp_tables_load(struct kpcm_machine *machine);
unsigned int kp_chain(const char *name);
/* Puts the table's last entry in its chain. */
void kp_table_link(struct kp_table *table);
/* Takes the next word off a line. NULL after the last. */
char *kp_word(char **line);
/* Whether a list with commas has an item. */
bool kp_listed(const char *list, const char *item);

/* probe.c */
void kp_probe_guest(struct kpcm_machine *machine);
/* Fails with EOPNOTSUPP if that has shown the code's counts to be worthless. */
int kp_check_core_code(const struct kpcm_machine *machine, uint64_t config);

/* module.c */
int kp_module_load(void);

#endif /* KP_MACHINE_H */
