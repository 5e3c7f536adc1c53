// SPDX-License-Identifier: GPL-2.0-or-later
/* Built into QEMU: loads the model named by KPCM_RIG_MODEL, and calls it. */
#include "qemu/osdep.h"
#include <dlfcn.h>
#include "qemu/error-report.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "cpu.h"
#include "exec/address-spaces.h"
#include "hw/boards.h"
#include "hw/rig-abi.h"
#include "hw/rig.h"
#include "sysemu/cpu-timers.h"
#include "sysemu/reset.h"
#include "sysemu/sysemu.h"
#include "tcg/helper-tcg.h"

#define MAX_CPUS 255 /* TCG has no x2APIC */

int rig_host_requests;

static const struct rig_model *model;
static struct rig_host host;
static QEMUTimer *timers[MAX_CPUS];
static uint64_t retired[MAX_CPUS][2];
static int64_t accounted, slice = 20000;

/* Hooks run both with and without the big lock. */
static bool lock(void)
{
	if (qemu_mutex_iothread_locked())
		return false;
	qemu_mutex_lock_iothread();
	return true;
}

static void unlock(bool taken)
{
	if (taken)
		qemu_mutex_unlock_iothread();
}

static int64_t now_ns(void)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

uint64_t rig_tsc(void)
{
	return model ? muldiv64(now_ns(), model->tsc_mhz, 1000) : 0;
}

int64_t rig_slice(void)
{
	return slice;
}

/* Called before each change of privilege, and at the end of a time slice. */
void rig_account(CPUState *cs)
{
	bool user = (X86_CPU(cs)->env.hflags & HF_CPL_MASK) == 3;
	int64_t total;

	if (!icount_enabled() || cs != current_cpu)
		return;
	total = icount_peek(cs);
	retired[cs->cpu_index][user] += total - accounted;
	accounted = total;
}

static uint64_t instructions(int cpu, bool user)
{
	if (current_cpu)
		rig_account(current_cpu);
	return retired[cpu][user];
}

static void arm_timer(int cpu, int64_t when_ns)
{
	if (when_ns == RIG_NEVER)
		timer_del(timers[cpu]);
	else
		timer_mod(timers[cpu], when_ns);
}

static void timer_fired(void *cpu)
{
	model->timer((intptr_t)cpu);
}

static void interrupt(int cpu, bool then_mask)
{
	apic_deliver_pmi(X86_CPU(qemu_get_cpu(cpu))->apic_state, then_mask);
}

static uint64_t mmio_read(void *opaque, hwaddr offset, unsigned int size)
{
	MemoryRegion *region = opaque;
	uint64_t v = 0;

	model->mmio(current_cpu->cpu_index, region->addr + offset, size, &v,
		    false);
	return v;
}

static void mmio_write(void *opaque, hwaddr offset, uint64_t v,
		       unsigned int size)
{
	MemoryRegion *region = opaque;

	model->mmio(current_cpu->cpu_index, region->addr + offset, size, &v,
		    true);
}

static void map_mmio(uint64_t base, uint64_t size)
{
	static const MemoryRegionOps ops = {
		.read = mmio_read,
		.write = mmio_write,
		.endianness = DEVICE_LITTLE_ENDIAN,
		.valid = { .min_access_size = 1, .max_access_size = 8 },
		.impl = { .min_access_size = 1, .max_access_size = 8 },
	};
	MemoryRegion *region = g_new0(MemoryRegion, 1);

	memory_region_init_io(region, NULL, &ops, region, "rig", size);
	memory_region_add_subregion_overlap(get_system_memory(), base, region,
					    1);
}

void rig_cpuid(CPUState *cs, uint32_t leaf, uint32_t subleaf, uint32_t r[4])
{
	model->cpuid(cs->cpu_index, leaf, subleaf, r);
}

bool rig_msr(CPUState *cs, uint64_t *v, bool write, uintptr_t ra)
{
	CPUX86State *env = &X86_CPU(cs)->env;
	enum rig_access result;
	bool taken = lock();

	result = model->msr(cs->cpu_index, env->regs[R_ECX], v, write);
	unlock(taken);
	if (result == RIG_FAULT)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);
	return result == RIG_DONE;
}

void rig_msr_absent(CPUState *cs, bool write, uintptr_t ra)
{
	CPUX86State *env = &X86_CPU(cs)->env;
	bool taken = lock();

	model->msr_absent(cs->cpu_index, env->regs[R_ECX], write);
	unlock(taken);
	raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);
}

void rig_rdpmc(CPUState *cs, uintptr_t ra)
{
	CPUX86State *env = &X86_CPU(cs)->env;
	enum rig_access result;
	bool taken = lock();
	uint64_t v;

	result = model->rdpmc(cs->cpu_index, env->regs[R_ECX], &v);
	unlock(taken);
	if (result != RIG_DONE)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);
	env->regs[R_EAX] = (uint32_t)v;
	env->regs[R_EDX] = v >> 32;
}

/*
 * The buffer holds a command, and gets as much of the reply as fits. RAX
 * becomes the reply's size; RDX 0, 1 if refused, or 2 if the buffer is unmapped.
 */
bool rig_call(CPUState *cs)
{
	CPUX86State *env = &X86_CPU(cs)->env;
	uint64_t buffer = env->regs[R_EBX], size = env->regs[R_EDX];
	char line[RIG_CALL_MAX + 1] = "";
	const char *reply;
	bool taken, ok;

	if ((uint32_t)env->regs[R_ECX] != RIG_CALL_INDEX)
		return false;
	taken = lock();
	env->regs[R_EDX] = 2;
	if (!cpu_memory_rw_debug(cs, buffer, line, MIN(size, RIG_CALL_MAX),
				 false)) {
		reply = model->command(line, &ok);
		env->regs[R_EAX] = strlen(reply) + 1;
		if (!cpu_memory_rw_debug(cs, buffer, (void *)reply,
					 MIN(size, env->regs[R_EAX]), true))
			env->regs[R_EDX] = !ok;
	}
	unlock(taken);
	return true;
}

bool rig_pci(uint32_t address, int size, uint64_t *v, bool write)
{
	/* The 32-bit firmware would try to move the model's fixed BARs. */
	if (!current_cpu || !(X86_CPU(current_cpu)->env.hflags & HF_LMA_MASK))
		return false;
	return model->pci(current_cpu->cpu_index, address, size, v, write) ==
	       RIG_DONE;
}

void rig_halt(CPUState *cs, bool halted)
{
	bool taken = lock();

	/* HLT ends its block, so the clock is exact. */
	cs->can_do_io = 1;
	model->halt(cs->cpu_index, halted);
	unlock(taken);
}

void rig_ipi(CPUState *cs)
{
	model->ipi(cs->cpu_index);
}

static void reset(void *unused)
{
	model->reset();
}

static void start(Notifier *notifier, void *unused)
{
	const char *path = getenv("KPCM_RIG_MODEL");
	void *library = path ? dlopen(path, RTLD_NOW) : NULL;
	typeof(rig_model_start) *entry;

	entry = library ? dlsym(library, "rig_model_start") : NULL;
	if (!entry) {
		error_report("KPCM_RIG_MODEL: %s", path ? dlerror() : "unset");
		exit(1);
	}
	if (getenv("KPCM_RIG_SLICE"))
		slice = MAX(atoll(getenv("KPCM_RIG_SLICE")), 1);
	host = (struct rig_host){
		.cpus = current_machine->smp.cpus,
		.sockets = current_machine->smp.sockets,
		.threads = current_machine->smp.threads,
		.icount = icount_enabled(),
		.now_ns = now_ns,
		.instructions = instructions,
		.arm_timer = arm_timer,
		.interrupt = interrupt,
		.map_mmio = map_mmio,
	};
	for (intptr_t cpu = 0; cpu < host.cpus; cpu++)
		timers[cpu] = timer_new_ns(QEMU_CLOCK_VIRTUAL, timer_fired,
					   (void *)cpu);
	model = entry(&host);
	qemu_register_reset(reset, NULL);
}

static void rig_register(void)
{
	static Notifier machine_done = { .notify = start };

	qemu_add_machine_init_done_notifier(&machine_done);
}
type_init(rig_register);
