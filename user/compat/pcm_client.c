// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-client: prints what pcm-daemon shares, each time that it changes. */
#include <inttypes.h>
#include <math.h>
#include <sys/param.h>
#include <sys/shm.h>
#include <unistd.h>

#include "pci.h"
#include "pcm_run.h"
#include "pcm_shared.h"

static const char usage[] =
	"Usage: pcm-client MS [-s FILE] [-i=N]\n"
	"Looks at pcm-daemon's memory every MS milliseconds, and prints each new state.\n"
	"\n"
	"  -s FILE      where the daemon's id is; " SHARED_ID_FILE
	" by default\n"
	"  -i=N         stop after N states\n"
	"  -h, --help   show this\n";

static void print_real(FILE *out, double value)
{
	if (isnan(value))
		fputs("N/A ", out);
	else
		fprintf(out, "%.2f ", value);
}

static void print_count(FILE *out, uint64_t value)
{
	fprintf(out, "%" PRIu64 " ", value);
}

static void print_signed(FILE *out, int32_t value)
{
	if (value == SHARED_NO_HEADROOM)
		fputs("N/A ", out);
	else
		fprintf(out, "%d ", value);
}

/* A line with a value for each i below @count. */
#define LIST(out, title, count, value)                       \
	do {                                                 \
		fprintf(out, "%-24s ", title);               \
		for (uint32_t i = 0; i < (count); i++)       \
			_Generic((value), float              \
				 : print_real, double        \
				 : print_real, int32_t       \
				 : print_signed, default     \
				 : print_count)(out, value); \
		fputc('\n', out);                            \
	} while (0)

static void print_cpus(FILE *out, const struct shared_cpu *cpus, uint32_t count)
{
	LIST(out, "Core ID", count, cpus[i].cpu);
	LIST(out, "Socket ID", count, cpus[i].socket);
	LIST(out, "IPC", count, cpus[i].ipc);
	LIST(out, "Cycles", count, cpus[i].cycles);
	LIST(out, "Inst. Ret.", count, cpus[i].instructions);
	LIST(out, "Exec usg.", count, cpus[i].exec);
	LIST(out, "Rela. Freq.", count, cpus[i].freq);
	LIST(out, "Active Rela. Freq", count, cpus[i].afreq);
	LIST(out, "L3 C Miss", count, cpus[i].l3_misses);
	LIST(out, "L3 C Reference", count, cpus[i].l3_references);
	if (isnan(cpus->l2_mpi))
		LIST(out, "L2 C Miss", count, NAN);
	else
		LIST(out, "L2 C Miss", count, cpus[i].l2_misses);
	LIST(out, "L3 Hit Ratio", count, cpus[i].l3_hit);
	LIST(out, "L2 Hit Ratio", count, cpus[i].l2_hit);
	LIST(out, "L3 C MPI", count, cpus[i].l3_mpi);
	LIST(out, "L2 C MPI", count, cpus[i].l2_mpi);
	LIST(out, "L3 Occu. Avail.", count, cpus[i].l3_occupancy.available);
	LIST(out, "L3 Occu.", count, cpus[i].l3_occupancy.value);
	LIST(out, "L. Mem. BW Avail.", count,
	     cpus[i].local_bandwidth.available);
	LIST(out, "L. Mem. BW", count, cpus[i].local_bandwidth.value);
	LIST(out, "R. Mem. BW Avail.", count,
	     cpus[i].remote_bandwidth.available);
	LIST(out, "R. Mem. BW", count, cpus[i].remote_bandwidth.value);
	LIST(out, "L. Mem. Accesses", count, cpus[i].local_accesses);
	LIST(out, "R. Mem. Accesses", count, cpus[i].remote_accesses);
	LIST(out, "Thermal headroom", count, cpus[i].headroom);
}

static void print_memory(FILE *out, const struct shared_memory *memory,
			 uint32_t count)
{
	const struct shared_memory_socket *sockets = memory->sockets;

	LIST(out, "PMM Metrics Avail.", 1, memory->has_pmm);
	LIST(out, "DRAM Read p/Sock.", count, sockets[i].bandwidth.read);
	LIST(out, "DRAM Write p/Sock.", count, sockets[i].bandwidth.write);
	LIST(out, "PMM Read p/Sock.", count, sockets[i].bandwidth.pmm_read);
	LIST(out, "PMM Write p/Sock.", count, sockets[i].bandwidth.pmm_write);
	LIST(out, "PMM Memory Mode hit rate p/Sock.", count,
	     sockets[i].dram_share);
	LIST(out, "Mem Total p/Sock.", count, sockets[i].bandwidth.total);
	LIST(out, "DRAM Read Sys.", 1, memory->system.read);
	LIST(out, "DRAM Write Sys.", 1, memory->system.write);
	LIST(out, "PMM Read Sys.", 1, memory->system.pmm_read);
	LIST(out, "PMM Write Sys.", 1, memory->system.pmm_write);
	LIST(out, "Mem Total Sys.", 1, memory->system.total);
	LIST(out, "Mem Energy Avail.", 1, memory->has_energy);
	LIST(out, "Mem Energy p/Sock", count, sockets[i].joules);
}

static void print_way(FILE *out, const struct shared_state *state, bool in)
{
	const struct shared_links *links = &state->links;
	const struct shared_link_socket *sockets = in ? links->in : links->out;
	uint32_t count = MIN(state->system.nr_online_sockets, SHARED_SOCKETS);
	uint32_t nr_links = MIN(state->system.nr_links, SHARED_LINKS);

	LIST(out, in ? "QPI/UPI in. p/Sock" : "QPI/UPI out. p/Sock", count,
	     sockets[i].bytes);
	fprintf(out, "QPI/UPI %s. p/Link/Sock\n", in ? "in" : "out");
	for (uint32_t s = 0; s < count; s++) {
		fprintf(out, "Socket: %" PRIu64, sockets[s].socket);
		LIST(out, " (bytes)", nr_links, sockets[s].links[i].bytes);
		fprintf(out, "Socket: %" PRIu64, sockets[s].socket);
		LIST(out, " (utilization)", nr_links,
		     sockets[s].links[i].share);
	}
	LIST(out, in ? "QPI/UPI in. Total" : "QPI/UPI out. Total", 1,
	     in ? links->bytes_in : links->bytes_out);
}

/* The group can write the memory, so its counts are not trusted. */
static void print_state(FILE *out, const struct shared_state *state)
{
	const struct shared_system *system = &state->system;

	fputs("\n----- Something changed -----\n\n", out);
	LIST(out, "Last updated TSC", 1, state->end_tsc);
	LIST(out, "Timestamp", 1, state->time_ns);
	LIST(out, "Cycles to get counters", 1, state->update_cycles);
	LIST(out, "Poll interval (ms)", 1, state->period_ms);
	LIST(out, "Num. of cores", 1, system->nr_cpus);
	LIST(out, "Num. of online cores", 1, system->nr_online_cpus);
	LIST(out, "Num. of sockets", 1, system->nr_sockets);
	LIST(out, "Num. of online sockets", 1, system->nr_online_sockets);
	LIST(out, "QPI/UPI links per socket", 1, system->nr_links);
	print_cpus(out, state->cores.cpus,
		   MIN(system->nr_online_cpus, SHARED_CPUS));
	print_memory(out, &state->memory,
		     MIN(system->nr_online_sockets, SHARED_SOCKETS));
	LIST(out, "QPI/UPI in. Avail.", 1, state->links.has_in);
	LIST(out, "QPI/UPI out. Avail.", 1, state->links.has_out);
	LIST(out, "QPI/UPI No. of Links", 1, system->nr_links);
	print_way(out, state, true);
	print_way(out, state, false);
}

/* Prints a state that is new, unless the daemon changes it meanwhile. */
static bool print_if_whole(const struct shared_state *state, uint64_t *last)
{
	uint64_t end = __atomic_load_n(&state->end_tsc, __ATOMIC_ACQUIRE);
	char *text = NULL;
	FILE *draft;
	size_t size;
	bool whole;

	if (end == *last)
		return false;
	draft = must(open_memstream(&text, &size));
	print_state(draft, state);
	fclose(draft);
	/* Pairs with the fence in the daemon. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	whole = __atomic_load_n(&state->begin_tsc, __ATOMIC_RELAXED) <= end;
	if (whole && (fputs(text, stdout) < 0 || fflush(stdout)))
		die(EXIT_FAILURE, "cannot write the output: %s",
		    strerror(errno));
	*last = whole ? end : *last;
	free(text);
	return whole;
}

static const struct shared_state *open_state(const char *path)
{
	const struct shared_state *state;
	struct shmid_ds status;
	char line[32];
	int id;

	if (!read_line(line, sizeof(line), "%s", path))
		die(EXIT_FAILURE, "cannot read %s: start pcm-daemon first",
		    path);
	id = (int)pcm_number(path, line, INT32_MAX);
	state = shmat(id, NULL, SHM_RDONLY);
	if ((intptr_t)state == -1 || shmctl(id, IPC_STAT, &status))
		die(EXIT_FAILURE, "cannot attach the daemon's memory: %s; %s",
		    strerror(errno),
		    errno == EACCES ? "join the group that its -g names" :
				      "start pcm-daemon first");
	if (status.shm_segsz < sizeof(*state) ||
	    memcmp(state->version, SHARED_VERSION, sizeof(SHARED_VERSION)) != 0)
		die(EXIT_FAILURE,
		    "the daemon's layout is not version " SHARED_VERSION);
	return state;
}

int pcm_client_main(int argc __attribute__((unused)), char **argv)
{
	struct pcm_run run = { .argv = argv };
	uint64_t period_ms = 0, left = UINT64_MAX, last = 0;
	const struct shared_state *state;
	char *path = SHARED_ID_FILE, *value;

	while (pcm_next_option(&run)) {
		if (pcm_flag(&run, "h help"))
			pcm_help(usage);
		else if (pcm_take(&run, "i", &value))
			left = pcm_number("-i", value, INT64_MAX) ?: UINT64_MAX;
		else if (!pcm_take(&run, "s", &path))
			period_ms = pcm_number("MS", *run.argv, 3600000);
	}
	if (!period_ms)
		die(EXIT_FAILURE, "give a period in milliseconds; see --help");
	state = open_state(path);
	prepare_process();
	while (!stop_signal) {
		left -= print_if_whole(state, &last);
		if (!left)
			break;
		if (access(path, F_OK))
			die(EXIT_FAILURE, "the daemon has ended");
		usleep(1000 * period_ms);
	}
	return EXIT_SUCCESS;
}
