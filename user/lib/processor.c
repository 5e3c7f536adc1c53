// SPDX-License-Identifier: LGPL-2.1-or-later
/* Asks the processor what it is. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "machine.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

void kp_identify(struct kpcm_machine *machine)
{
	unsigned int eax, ebx, ecx, edx, family, model, vendor[4] = {};

	__cpuid(0, eax, vendor[0], vendor[2], vendor[1]);
	__cpuid(1, eax, ebx, ecx, edx);
	family = eax >> 8 & 0xf;
	model = eax >> 4 & 0xf;
	if (family >= 6)
		model |= eax >> 12 & 0xf0;
	if (family == 0xf)
		family += eax >> 20 & 0xff;
	snprintf(machine->id, sizeof(machine->id), "%s-%u-%X-%X",
		 (char *)vendor, family, model, eax & 0xf);
	machine->info.hypervisor = ecx >> 31;
}

/* Reads both clocks at one moment, as nearly as a few tries allow. */
static uint64_t read_clocks(uint64_t *ns)
{
	uint64_t least = UINT64_MAX, tsc = 0;

	for (int i = 0; i < 5; i++) {
		uint64_t before = __builtin_ia32_rdtsc();
		uint64_t now = kp_now_ns();
		uint64_t took = __builtin_ia32_rdtsc() - before;

		if (took < least) {
			least = took;
			tsc = before + took / 2;
			*ns = now;
		}
	}
	return tsc;
}

static double measure_tsc_hz(void)
{
	const struct timespec pause = { 0, 5 * KP_NS_PER_MS };
	uint64_t start_ns = 0, end_ns = 0, ticks = read_clocks(&start_ns);

	nanosleep(&pause, NULL);
	ticks = read_clocks(&end_ns) - ticks;
	return 1e9 * (double)ticks / (double)(end_ns - start_ns);
}
#else
void kp_identify(struct kpcm_machine *machine)
{
	long long midr = 0;

	if (kp_read_number(&midr,
			   KP_CPU_FOLDER "/cpu0/regs/identification/midr_el1"))
		KP_COPY(machine->id, "unknown");
	else /* Vendors' files leave out the variant and the revision. */
		snprintf(machine->id, sizeof(machine->id), "0x%016llx",
			 midr & ~0xf0000fLL);
}

static double measure_tsc_hz(void)
{
	return 0;
}
#endif

double kpcm_tsc_hz(struct kpcm_machine *machine)
{
	if (!machine->tsc_hz)
		machine->tsc_hz = measure_tsc_hz();
	return machine->tsc_hz;
}

bool kp_id_matches(const char *id, const char *pattern)
{
	return !fnmatch(pattern, id, FNM_CASEFOLD | FNM_EXTMATCH);
}
