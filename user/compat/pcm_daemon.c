// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-daemon: keeps counters in shared memory, for readers without root. */
#include <fcntl.h>
#include <grp.h>
#include <math.h>
#include <sys/file.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pcm_run.h"
#include "pcm_shared.h"

#define NR_EVENTS_WITH_L2 6

static const char usage[] =
	"Usage: pcm-daemon -p MS -c PART [OPTION...]\n"
	"Keeps counters in System V shared memory, for pcm-client and its kin.\n"
	"\n"
	"  -p MS        the period, in milliseconds\n"
	"  -c PART      core, memory, qpi or all; repeatable\n"
	"  -m MODE      difference, over each period; or absolute, since the start\n"
	"  -g GROUP     the group that may read the memory\n"
	"  -s FILE      where its id goes; " SHARED_ID_FILE " by default\n"
	"  -d           accepted, and does nothing\n"
	"  -h, --help   show this\n";

enum part {
	CORE = 1,
	MEMORY = 2,
	LINKS = 4,
};

enum type {
	COUNT,
	HEADROOM,
	FLOAT,
	DOUBLE,
};

/* Where a value goes in the shared memory. */
struct copy {
	const struct kpcm_value *from;
	void *to;
	enum type type;
};

struct daemon {
	struct pcm_run run;
	unsigned int parts;
	bool absolute;
	gid_t group;
	const char *path;
	struct shared_state *state;
	struct copy *copies;
	size_t nr_copies;
};

/* What must go however the daemon ends. */
static const char *published_path;

static gid_t find_group(const char *name)
{
	const struct group *group = getgrnam(name);

	if (!group)
		die(EXIT_FAILURE, "there is no group '%s'", name);
	return group->gr_gid;
}

static void read_options(struct daemon *daemon)
{
	static const unsigned int parts[] = { CORE, MEMORY, LINKS,
					      CORE | MEMORY | LINKS };
	static const char *const names[] = { "core", "memory", "qpi", "all",
					     NULL };
	static const char *const modes[] = { "difference", "absolute", NULL };
	struct pcm_run *run = &daemon->run;

	while (pcm_next_option(run)) {
		char *value;

		if (pcm_flag(run, "h help"))
			pcm_help(usage);
		else if (pcm_take(run, "p", &value))
			run->config.period_ns =
				1000000 * pcm_number("-p", value, 3600000);
		else if (pcm_take(run, "c", &value))
			daemon->parts |= parts[pcm_choice("-c", value, names)];
		else if (pcm_take(run, "m", &value))
			daemon->absolute = pcm_choice("-m", value, modes);
		else if (pcm_take(run, "g", &value))
			daemon->group = find_group(value);
		else if (pcm_take(run, "s", &value))
			daemon->path = value;
		else if (!pcm_flag(run, "d"))
			die(EXIT_FAILURE, "unknown option %s; see --help",
			    *run->argv);
	}
	if (!run->config.period_ns || !daemon->parts || run->command)
		die(EXIT_FAILURE, "give -p and -c; see --help");
	run->config.batch_ns = run->config.period_ns;
}

static void add_copy(struct daemon *daemon, struct row *row, const char *name,
		     void *to, enum type type)
{
	daemon->copies =
		must(reallocarray(daemon->copies, daemon->nr_copies + 1,
				  sizeof(*daemon->copies)));
	daemon->copies[daemon->nr_copies++] =
		(struct copy){ sheet_value(&daemon->run.sheet, row, name), to,
			       type };
}

#define COPY(daemon, row, name, to)         \
	add_copy(daemon, row, name, &(to),  \
		 _Generic((to), uint64_t    \
			  : COUNT, int32_t  \
			  : HEADROOM, float \
			  : FLOAT, double   \
			  : DOUBLE))

static void map_optional(struct daemon *daemon, struct row *row,
			 const char *name, struct shared_optional *field)
{
	field->available = sheet_rows(&daemon->run.sheet, name) &
			   KPCM_PER(KPCM_SCOPE_CPU);
	COPY(daemon, row, name, field->value);
}

/* The layout cannot mark an estimate, so extras must not cause time-sharing. */
static bool counts_l2(const struct daemon *daemon)
{
	return pcm_nr_counters(&daemon->run) >= NR_EVENTS_WITH_L2;
}

static void map_l2(struct daemon *daemon, struct row *row,
		   struct shared_cpu *cpu)
{
	cpu->l2_hit = cpu->l2_mpi = NAN;
	if (!counts_l2(daemon))
		return;
	COPY(daemon, row, "l2_misses", cpu->l2_misses);
	COPY(daemon, row, "l2_hit", cpu->l2_hit);
	COPY(daemon, row, "l2_mpi", cpu->l2_mpi);
}

static void map_cpu(struct daemon *daemon, struct row *row,
		    struct shared_cpu *cpu)
{
	cpu->cpu = row->info->cpu;
	cpu->socket = (int32_t)row->info->socket;
	COPY(daemon, row, "ipc", cpu->ipc);
	COPY(daemon, row, "cycles", cpu->cycles);
	COPY(daemon, row, "instructions", cpu->instructions);
	COPY(daemon, row, "exec", cpu->exec);
	COPY(daemon, row, "freq", cpu->freq);
	COPY(daemon, row, "afreq", cpu->afreq);
	COPY(daemon, row, "llc_misses", cpu->l3_misses);
	COPY(daemon, row, "llc_accesses", cpu->l3_references);
	COPY(daemon, row, "llc_hit", cpu->l3_hit);
	COPY(daemon, row, "llc_mpi", cpu->l3_mpi);
	map_l2(daemon, row, cpu);
	COPY(daemon, row, "local_accesses", cpu->local_accesses);
	COPY(daemon, row, "remote_accesses", cpu->remote_accesses);
	COPY(daemon, row, "headroom", cpu->headroom);
	map_optional(daemon, row, "l3_kib", &cpu->l3_occupancy);
	map_optional(daemon, row, "local_mib", &cpu->local_bandwidth);
	map_optional(daemon, row, "remote_mib", &cpu->remote_bandwidth);
}

static void map_cores(struct daemon *daemon)
{
	struct shared_cores *cores = &daemon->state->cores;
	struct sheet *sheet = &daemon->run.sheet;

	for (struct row *row = sheet->cpus; row; row = row->next)
		map_cpu(daemon, row, &cores->cpus[row - sheet->cpus]);
	cores->has_energy = sheet_has(sheet, "joules");
	for (struct row *row = sheet->sockets; row; row = row->next)
		COPY(daemon, row, "joules",
		     cores->joules[row - sheet->sockets]);
}

static void map_bandwidth(struct daemon *daemon, struct row *row,
			  struct shared_bandwidth *bandwidth)
{
	COPY(daemon, row, "read", bandwidth->read);
	COPY(daemon, row, "write", bandwidth->write);
	COPY(daemon, row, "all", bandwidth->total);
	if (daemon->state->memory.has_pmm) {
		COPY(daemon, row, "pmm_read", bandwidth->pmm_read);
		COPY(daemon, row, "pmm_write", bandwidth->pmm_write);
	}
}

static void map_channels(struct daemon *daemon, struct row *row,
			 struct shared_memory_socket *socket)
{
	struct row *box = sheet_boxes(&daemon->run.sheet,
				      pcm_channel_unit(&daemon->run), row);

	for (size_t i = 0; i < SHARED_CHANNELS; i++)
		socket->channels[i] = (struct shared_channel){ -1, -1, -1 };
	for (; box && socket->nr_channels < SHARED_CHANNELS; box = box->next) {
		struct shared_channel *channel;

		channel = &socket->channels[socket->nr_channels++];
		COPY(daemon, box, "read", channel->read);
		COPY(daemon, box, "write", channel->write);
		COPY(daemon, box, "all", channel->total);
	}
}

static void map_memory(struct daemon *daemon)
{
	struct shared_memory *memory = &daemon->state->memory;
	struct shared_memory_socket *socket = memory->sockets;
	struct sheet *sheet = &daemon->run.sheet;

	memory->has_energy = sheet_has(sheet, "dram_joules");
	memory->has_pmm = sheet_has(sheet, "pmm_read");
	map_bandwidth(daemon, sheet->system, &memory->system);
	for (struct row *row = sheet->sockets; row; row = row->next, socket++) {
		socket->socket = row->info->socket;
		map_channels(daemon, row, socket);
		map_bandwidth(daemon, row, &socket->bandwidth);
		COPY(daemon, row, "dram_share", socket->dram_share);
		COPY(daemon, row, "dram_joules", socket->joules);
	}
}

static void map_way(struct daemon *daemon, struct shared_link_socket *socket,
		    const char *bytes, const char *share)
{
	struct sheet *sheet = &daemon->run.sheet;

	for (struct row *row = sheet->sockets; row; row = row->next, socket++) {
		struct row *link = sheet_boxes(sheet, "uncore_upi", row);
		uint32_t count = 0;

		socket->socket = row->info->socket;
		COPY(daemon, row, bytes, socket->bytes);
		for (; link; link = link->next, count++) {
			COPY(daemon, link, bytes, socket->links[count].bytes);
			COPY(daemon, link, share, socket->links[count].share);
		}
		if (count > daemon->state->system.nr_links)
			daemon->state->system.nr_links = count;
	}
}

static void map_links(struct daemon *daemon)
{
	struct shared_links *links = &daemon->state->links;
	struct sheet *sheet = &daemon->run.sheet;

	links->has_in = sheet_has(sheet, "link_in");
	links->has_out = sheet_has(sheet, "link_out");
	map_way(daemon, links->in, "link_in", "link_in_share");
	map_way(daemon, links->out, "link_out", "link_out_share");
	COPY(daemon, sheet->system, "link_in", links->bytes_in);
	COPY(daemon, sheet->system, "link_out", links->bytes_out);
}

static void map_state(struct daemon *daemon)
{
	const struct kpcm_info *info = kpcm_info(daemon->run.machine);
	struct shared_state *state = daemon->state;

	memcpy(state->version, SHARED_VERSION, sizeof(SHARED_VERSION));
	state->period_ms = daemon->run.config.period_ns / 1000000;
	state->system = (struct shared_system){ info->nr_cpus, info->nr_cpus,
						info->nr_sockets,
						info->nr_sockets, 0 };
	if (daemon->parts & CORE)
		map_cores(daemon);
	if (daemon->parts & MEMORY)
		map_memory(daemon);
	if (daemon->parts & LINKS)
		map_links(daemon);
}

static void store(const struct copy *copy)
{
	double value = copy->from->value;

	switch (copy->type) {
	case COUNT:
		*(uint64_t *)copy->to = value > 0 ? (uint64_t)(value + 0.5) : 0;
		break;
	case HEADROOM:
		*(int32_t *)copy->to = isnan(value) ? SHARED_NO_HEADROOM :
						      (int32_t)value;
		break;
	case FLOAT:
		*(float *)copy->to = (float)value;
		break;
	case DOUBLE:
		*(double *)copy->to = value;
	}
}

static uint64_t read_tsc(void)
{
#if defined(__x86_64__) || defined(__i386__)
	return __builtin_ia32_rdtsc();
#else
	return clock_ns(CLOCK_MONOTONIC_RAW);
#endif
}

static void update(void *data, const struct kpcm_sample *sample)
{
	struct daemon *daemon = data;
	struct shared_state *state = daemon->state;
	uint64_t begin = read_tsc(), end;

	/* Readers want only the latest. */
	if (sample->more)
		return;
	sheet_load(&daemon->run.sheet);
	__atomic_store_n(&state->begin_tsc, begin, __ATOMIC_RELAXED);
	/* Pairs with the fence in the client. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	for (size_t i = 0; i < daemon->nr_copies; i++)
		store(&daemon->copies[i]);
	state->time_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	end = read_tsc();
	state->update_cycles = end - begin;
	__atomic_store_n(&state->end_tsc, end, __ATOMIC_RELEASE);
	for (size_t i = 0; i < daemon->nr_copies; i++)
		if (daemon->copies[i].from->status)
			pcm_heed(&daemon->run, daemon->copies[i].from);
}

/* Linux lets others attach a removed segment, until the last one leaves it. */
static int make_segment(struct daemon *daemon)
{
	int id = shmget(IPC_PRIVATE, sizeof(*daemon->state), 0660);
	struct shmid_ds status;
	bool ok;

	if (id < 0)
		die(EXIT_FAILURE, "cannot get shared memory: %s",
		    strerror(errno));
	daemon->state = shmat(id, NULL, 0);
	ok = (intptr_t)daemon->state != -1 && !shmctl(id, IPC_STAT, &status);
	status.shm_perm.gid = daemon->group;
	ok = ok && !shmctl(id, IPC_SET, &status);
	if (shmctl(id, IPC_RMID, NULL) || !ok)
		die(EXIT_FAILURE, "cannot set up shared memory: %s",
		    strerror(errno));
	return id;
}

static void withdraw(void)
{
	unlink(published_path);
}

/* The file may be in a folder that anyone can write. It stays open, and locked. */
static void publish(const char *path, int id)
{
	int fd = open(path,
		      O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
		      0644);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		die(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
	    status.st_nlink > 1)
		die(EXIT_FAILURE,
		    "%s is not a plain file of this user: remove it, or give -s",
		    path);
	if (flock(fd, LOCK_EX | LOCK_NB))
		die(EXIT_FAILURE, "another daemon has %s: give -s", path);
	published_path = path;
	atexit(withdraw);
	if (ftruncate(fd, 0) || dprintf(fd, "%d", id) < 0)
		die(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
}

static void start(struct daemon *daemon)
{
	struct pcm_run *run = &daemon->run;
	bool cores = daemon->parts & CORE;

	pcm_open(run, KPCM_PER(KPCM_SCOPE_SOCKET) | KPCM_PER(KPCM_SCOPE_BOX) |
			      (cores ? KPCM_PER(KPCM_SCOPE_CPU) : 0));
	if (cores) {
		pcm_want(run, "ipc cycles instructions exec freq afreq joules");
		pcm_want(run,
			 "llc_misses llc_accesses llc_hit llc_mpi headroom");
		if (counts_l2(daemon))
			pcm_want(run, "l2_misses l2_hit l2_mpi");
		pcm_want(run, "l3_kib local_mib remote_mib");
		pcm_want(run, "local_accesses remote_accesses");
	}
	if (daemon->parts & MEMORY)
		pcm_want(
			run,
			"all read write pmm_read pmm_write dram_share dram_joules");
	if (daemon->parts & LINKS)
		pcm_want(run, "link_in link_out link_in_share link_out_share");
	pcm_start(run, "#0",
		  cores			 ? "the cores" :
		  daemon->parts & MEMORY ? "memory channels" :
					   "UPI links");
	run->sheet.totals = daemon->absolute;
}

int pcm_daemon_main(int argc __attribute__((unused)), char **argv)
{
	struct daemon daemon = { .run.argv = argv,
				 .group = getegid(),
				 .path = SHARED_ID_FILE };
	int id;

	read_options(&daemon);
	start(&daemon);
	id = make_segment(&daemon);
	map_state(&daemon);
	publish(daemon.path, id);
	daemon.run.loop.take = update;
	daemon.run.loop.data = &daemon;
	loop_run(&daemon.run.loop);
	free(daemon.copies);
	pcm_close(&daemon.run);
	return EXIT_SUCCESS;
}
