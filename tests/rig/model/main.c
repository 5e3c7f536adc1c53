// SPDX-License-Identifier: GPL-2.0
/* Builds the machine that the environment names, and takes QEMU's calls. */
#include "model.h"

const struct rig_host *host;
const struct machine *machine;
int64_t now_ns;
uint64_t meters[MAX_CPUS][METERS];

static void msr_absent(int cpu, uint32_t address, bool write)
{
	note("%s of absent MSR %#x", write ? "write" : "read", address);
}

static void overflow_due(int cpu)
{
	now_ns = host->now_ns();
	unit_retune(cpu_units[cpu]);
}

static void halt(int cpu, bool halted)
{
	struct unit *unit = cpu_units[cpu];

	meters[cpu][METER_WAKEUPS] += unit->halted && !halted;
	unit->halted = halted;
	if (unit->real) {
		now_ns = host->now_ns();
		unit_retune(unit);
	}
}

static void ipi(int cpu)
{
	meters[cpu][METER_IPIS]++;
}

/* At power-on, and on waking from suspend. */
static void reset(void)
{
	now_ns = host->now_ns();
	for (guint i = 0; i < units->len; i++)
		unit_reset(units->pdata[i]);
	retune_all();
}

static void run_setup(const char *commands)
{
	g_auto(GStrv) lines = g_strsplit(commands, ";", 0);
	const char *reply;
	bool ok;

	for (char **line = lines; *line && **line; line++) {
		reply = command_run(*line, &ok);
		if (!ok)
			fatal("%s: %s", *line, reply);
	}
}

/* QEMU has the instruction, but not the MSR. */
static uint64_t read_tsc(struct reg *reg)
{
	return (__int128)now_ns * machine->tsc_mhz / 1000;
}

static const struct msr_row tsc[] = {
	{ "tsc", 0x10, THREAD, { .read = read_tsc } },
	{},
};

static const char *setting(const char *name)
{
	return g_getenv(name) ?: "";
}

__attribute__((visibility("default"))) const struct rig_model *
rig_model_start(const struct rig_host *qemu)
{
	static struct rig_model model = {
		.cpuid = cpuid_apply,
		.msr = msr_access,
		.msr_absent = msr_absent,
		.rdpmc = pmc_read,
		.pci = pci_access,
		.mmio = mmio_access,
		.timer = overflow_due,
		.halt = halt,
		.ipi = ipi,
		.reset = reset,
		.command = command_run,
	};

	host = qemu;
	machine = machine_find(setting("KPCM_RIG_MACHINE"));
	model.tsc_mhz = machine->tsc_mhz;
	events_load(machine->events);
	topology_build(machine->cpu_kind);
	if (machine->core_pmu && !*setting("KPCM_RIG_NO_PMU"))
		machine->core_pmu();
	msr_add_rows(tsc);
	machine->rest();
	run_setup(setting("KPCM_RIG_SETUP"));
	return &model;
}
