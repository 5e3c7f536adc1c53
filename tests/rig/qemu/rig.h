/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls that hooks.patch adds to QEMU. */
#ifndef HW_RIG_H
#define HW_RIG_H

/* Requests that the guest has made of the host's files, and waits for. */
extern int rig_host_requests;

uint64_t rig_tsc(void);
int64_t rig_slice(void);
void rig_cpuid(CPUState *cs, uint32_t leaf, uint32_t subleaf, uint32_t r[4]);
bool rig_msr(CPUState *cs, uint64_t *v, bool write, uintptr_t ra);
G_NORETURN void rig_msr_absent(CPUState *cs, bool write, uintptr_t ra);
bool rig_call(CPUState *cs);
void rig_rdpmc(CPUState *cs, uintptr_t ra);
bool rig_pci(uint32_t address, int size, uint64_t *v, bool write);
void rig_halt(CPUState *cs, bool halted);
void rig_ipi(CPUState *cs);
void rig_account(CPUState *cs);

/* Provided by the patch. */
int64_t icount_peek(CPUState *cpu);
void apic_deliver_pmi(DeviceState *dev, bool then_mask);

#endif
