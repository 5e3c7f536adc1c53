/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What QEMU and the register model know of each other. The model is a shared
 * object, so that changing it does not rebuild QEMU. All calls but cpuid() are
 * made under QEMU's big lock.
 */
#ifndef RIG_ABI_H
#define RIG_ABI_H

#include <stdbool.h>
#include <stdint.h>

/* RDPMC with this index, RBX = buffer and RDX = its size runs a command. */
#define RIG_CALL_INDEX 0x1f726967
#define RIG_CALL_MAX 4096 /* bytes in a command */

#define RIG_NEVER INT64_MAX

enum rig_access {
	RIG_PASS, /* not the model's: QEMU decides */
	RIG_DONE,
	RIG_FAULT,
};

struct rig_host {
	int cpus, sockets, threads;
	bool icount;
	int64_t (*now_ns)(void);
	/* Retired so far in user or in kernel mode; 0 without icount. */
	uint64_t (*instructions)(int cpu, bool user);
	void (*arm_timer)(int cpu, int64_t when_ns);
	void (*interrupt)(int cpu, bool then_mask);
	void (*map_mmio)(uint64_t base, uint64_t size);
};

struct rig_model {
	unsigned int tsc_mhz;
	void (*cpuid)(int cpu, uint32_t leaf, uint32_t subleaf, uint32_t r[4]);
	enum rig_access (*msr)(int cpu, uint32_t msr, uint64_t *v, bool write);
	void (*msr_absent)(int cpu, uint32_t msr, bool write);
	enum rig_access (*rdpmc)(int cpu, uint32_t index, uint64_t *v);
	/* The address is bus << 20 | devfn << 12 | offset. */
	enum rig_access (*pci)(int cpu, uint32_t address, int size, uint64_t *v,
			       bool write);
	void (*mmio)(int cpu, uint64_t address, int size, uint64_t *v,
		     bool write);
	void (*timer)(int cpu);
	void (*halt)(int cpu, bool halted);
	void (*ipi)(int cpu);
	void (*reset)(void);
	/* The reply lasts until the next command. */
	const char *(*command)(const char *line, bool *ok);
};

/* The shared object's one symbol. */
const struct rig_model *rig_model_start(const struct rig_host *host);

#endif
