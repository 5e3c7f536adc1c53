// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-latency: of L1 misses, and of the memory controllers' read queues. */
#include <search.h>

#include "pcm_run.h"

#define L1_TITLE "L1 Cache Miss Latency(ns) [Adding 5 clocks for L1 Miss]\n\n"

static const char usage[] =
	"Usage: pcm-latency [DELAY] [OPTION...] [-- COMMAND...]\n"
	"Shows the latency of L1 misses and of reads from memory, in ns.\n"
	"\n"
	"  -pmm, --PMM        persistent memory in place of DRAM\n"
	"  -v, --verbose      the counts behind the latencies too\n";

/* One thread of each core of a socket. */
struct lane {
	unsigned int socket, thread;
	struct row *at;
};

static void keep(void *cpu)
{
	(void)cpu;
}

static int compare_cores(const void *a, const void *b)
{
	const struct kpcm_cpu *one = a, *other = b;

	return (int)(one->socket - other->socket   ?:
			     one->die - other->die ?:
						     one->core - other->core);
}

/* Numbers the CPUs of each core, from 0. */
static void number_threads(const struct pcm_run *run, unsigned int *threads)
{
	const struct kpcm_cpu *cpu, **latest;
	void *cores = NULL;

	for (size_t i = 0; (cpu = kpcm_cpu(run->machine, i)); i++) {
		latest = must(tsearch(cpu, &cores, compare_cores));
		threads[cpu->cpu] =
			*latest == cpu ? 0 : threads[(*latest)->cpu] + 1;
		*latest = cpu;
	}
	tdestroy(cores, keep);
}

static struct row *next_in(const struct lane *lane, const unsigned int *threads,
			   struct row *row)
{
	while (row && (row->info->socket != lane->socket ||
		       threads[row->info->cpu] != lane->thread))
		row = row->next;
	return row;
}

static size_t find_lanes(struct pcm_run *run, const unsigned int *threads,
			 struct lane *lanes)
{
	size_t count = 0;

	for (struct row *row = run->sheet.sockets; row; row = row->next) {
		struct lane lane = { .socket = row->info->socket };

		for (; (lane.at = next_in(&lane, threads, run->sheet.cpus));
		     lane.thread++)
			lanes[count++] = lane;
	}
	return count;
}

static void add_cpus(struct pcm_run *run)
{
	struct sheet *sheet = &run->sheet;
	struct lane *lanes =
		must(calloc(kpcm_nr_rows(run->monitor), sizeof(*lanes)));
	unsigned int threads[KPCM_MAX_CPUS];
	size_t count;

	number_threads(run, threads);
	count = find_lanes(run, threads, lanes);
	sheet_text(sheet, "\n" L1_TITLE);
	for (size_t i = 0; i < count; i++)
		sheet_add(sheet, NULL, "Socket%u Thread%u     ",
			  lanes[i].socket, lanes[i].thread);
	sheet_text(sheet, "\n");
	sheet_repeat(sheet, "-", 20 * count);
	for (bool more = true; more;) {
		more = false;
		sheet_text(sheet, "\n");
		for (struct lane *lane = lanes; lane < lanes + count; lane++) {
			if (!lane->at) {
				sheet_repeat(sheet, " ", 20);
				continue;
			}
			sheet_add(sheet, lane->at, "Core%u: {l1_ns:6}       ",
				  lane->at->info->cpu);
			lane->at = next_in(lane, threads, lane->at->next);
			more |= lane->at != NULL;
		}
	}
	free(lanes);
}

static void add_sockets(struct sheet *sheet, const char *name)
{
	for (struct row *row = sheet->sockets; row; row = row->next)
		sheet_add(sheet, row, "Socket%u: {%s}\n", row->info->socket,
			  name);
}

static void add_counts(struct sheet *sheet, const char *memory)
{
	static const char *const ways[][2] = { { "Read", "read" },
					       { "Write", "write" } };

	sheet_text(sheet, "L1 Cache Latency =============================\n");
	for (struct row *row = sheet->cpus; row; row = row->next)
		sheet_add(
			sheet, row,
			"Core: %u\nL1 Occupancy read: {l1_pending}\nL1 Inserts read: {l1_loads}\n\n",
			row->info->cpu);
	if (!sheet_has(sheet, "memory_ns"))
		return;
	sheet_add(sheet, NULL, "%s Latency =================================\n",
		  memory);
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		for (struct row *row = sheet->sockets; row; row = row->next)
			sheet_add(
				sheet, row,
				"%s Inserts Socket%u: {%ss}\n%s Occupancy Socket%u: {%s_queue}\n",
				ways[i][0], row->info->socket, ways[i][1],
				ways[i][0], row->info->socket, ways[i][1]);
		sheet_text(sheet, "\n");
	}
}

int pcm_latency_main(int argc __attribute__((unused)), char **argv)
{
	static const char *const counts[] = { "reads", "read_queue", "writes",
					      "write_queue" };
	struct pcm_run run = { .usage = usage, .argv = argv };
	bool pmm = false, verbose = false;

	while (pcm_next_option(&run)) {
		if (pcm_flag(&run, "pmm PMM"))
			pmm = true;
		else if (pcm_flag(&run, "v verbose"))
			verbose = true;
		else
			pcm_common_option(&run);
	}
	pcm_open(&run, KPCM_PER(KPCM_SCOPE_SOCKET) | KPCM_PER(KPCM_SCOPE_CPU));
	pcm_want(&run, verbose ? "l1_ns l1_pending l1_loads" : "l1_ns");
	pcm_formula(&run, "memory_ns", "pcm_%s_ns", pmm ? "pmm" : "ddr");
	for (size_t i = 0; verbose && i < ARRAY_SIZE(counts); i++)
		pcm_formula(&run, counts[i], "pcm_%s_%s", pmm ? "pmm" : "ddr",
			    counts[i]);
	pcm_start(&run, pmm ? "memory_ns" : "l1_ns",
		  pmm ? "persistent memory" : "L1 misses");

	add_cpus(&run);
	sheet_text(&run.sheet, "\n\nAverage latency per socket\n\n" L1_TITLE);
	add_sockets(&run.sheet, "l1_ns");
	if (sheet_has(&run.sheet, "memory_ns")) {
		sheet_add(&run.sheet, NULL, "\n%s read Latency(ns)\n",
			  pmm ? "PMM" : "DDR");
		add_sockets(&run.sheet, "memory_ns");
	}
	if (verbose)
		add_counts(&run.sheet, pmm ? "PMM" : "DDR");
	return pcm_sample(&run);
}
