// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-sensor: a source of sensors for KSysGuard, on stdin and stdout. */
#include <ctype.h>
#include <math.h>
#include <search.h>
#include <unistd.h>

#include "pcm_run.h"

#define CPU KPCM_PER(KPCM_SCOPE_CPU)
#define SOCKET KPCM_PER(KPCM_SCOPE_SOCKET)
#define SYSTEM KPCM_PER(KPCM_SCOPE_SYSTEM)
#define LINK KPCM_PER(KPCM_SCOPE_BOX)
#define ALL (CPU | SOCKET | SYSTEM)

static const char usage[] =
	"Usage: pcm-sensor\n"
	"Speaks KSysGuard's protocol on stdin and stdout. 'monitors' lists the sensors,\n"
	"NAME gives a value over the last second, NAME? describes it, 'quit' ends.\n";

static const struct kind {
	const char *title;
	const char *name;
	unsigned int rows;
	const char *unit; /* NULL for a whole number */
} kinds[] = {
	{ "Frequency", "mhz", ALL, "MHz" },
	{ "IPC", "ipc", ALL, "" },
	{ "L2CacheHitRatio", "l2_hit", ALL, "" },
	{ "L3CacheHitRatio", "l3_hit", ALL, "" },
	{ "L2CacheMisses", "l2_misses", ALL, NULL },
	{ "L3CacheMisses", "l3_misses", ALL, NULL },
	{ "CoreC0StateResidency", "c0", ALL, "%" },
	{ "CoreC3StateResidency", "c3", ALL, "%" },
	{ "CoreC6StateResidency", "c6", ALL, "%" },
	{ "CoreC7StateResidency", "c7", ALL, "%" },
	{ "L3Occupancy", "l3_kib", CPU | SOCKET, "KiB" },
	{ "LocalMemoryBandwidth", "local_mib", CPU | SOCKET, "MiB" },
	{ "RemoteMemoryBandwidth", "remote_mib", CPU | SOCKET, "MiB" },
	{ "ThermalHeadroom", "headroom", CPU, NULL },
	{ "ThermalHeadroom", "package_headroom", SOCKET, NULL },
	{ "PackageC2StateResidency", "pc2", SOCKET | SYSTEM, "%" },
	{ "PackageC3StateResidency", "pc3", SOCKET | SYSTEM, "%" },
	{ "PackageC6StateResidency", "pc6", SOCKET | SYSTEM, "%" },
	{ "PackageC7StateResidency", "pc7", SOCKET | SYSTEM, "%" },
	{ "CPUEnergy", "joules", SOCKET | SYSTEM, "J" },
	{ "DRAMEnergy", "dram_joules", SOCKET | SYSTEM, "J" },
	{ "BytesReadFromMC", "read_gib", SOCKET, "GiB" },
	{ "BytesWrittenToMC", "write_gib", SOCKET, "GiB" },
	{ "BytesReadFromPMM", "pmm_read_gib", SOCKET, "GiB" },
	{ "BytesWrittenToPMM", "pmm_write_gib", SOCKET, "GiB" },
	{ "BytesIncomingToUPI", "link_in_gib", LINK, "GiB" },
	{ "UPI_Traffic", "link_in_gib", SYSTEM, "GiB" },
};

struct sensor {
	char name[80]; /* first, so that sensors compare as strings */
	const struct kind *kind;
	const struct kpcm_value *value;
};

struct server {
	struct pcm_run run;
	struct sensor *sensors;
	size_t nr_sensors;
	bool sampled, loaded;
};

static void add_sensor(struct server *server, struct row *row,
		       const struct kind *kind)
{
	struct sensor *sensor = &server->sensors[server->nr_sensors++];
	const struct kpcm_row *info = row->info;
	size_t size = sizeof(sensor->name);

	sensor->kind = kind;
	sensor->value = sheet_value(&server->run.sheet, row, kind->name);
	if (info->scope == KPCM_SCOPE_CPU)
		snprintf(sensor->name, size, "Socket%u/CPU%u/%s", info->socket,
			 info->cpu, kind->title);
	else if (info->scope == KPCM_SCOPE_BOX)
		snprintf(sensor->name, size, "Socket%u/%s%u", info->socket,
			 kind->title, info->box);
	else if (info->scope == KPCM_SCOPE_SOCKET)
		snprintf(sensor->name, size, "Socket%u/%s", info->socket,
			 kind->title);
	else
		snprintf(sensor->name, size, "%s", kind->title);
}

static void add_sensors(struct server *server)
{
	struct sheet *sheet = &server->run.sheet;

	server->sensors =
		must(calloc(kpcm_nr_rows(sheet->monitor),
			    ARRAY_SIZE(kinds) * sizeof(struct sensor)));
	for (struct row *row = sheet->rows; row->info; row++) {
		const struct kpcm_unit *unit = row->info->unit;

		if (unit && strcmp(unit->name, "uncore_upi") != 0)
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			if (kinds[i].rows & KPCM_PER(row->info->scope) &
			    sheet_rows(sheet, kinds[i].name))
				add_sensor(server, row, &kinds[i]);
	}
}

/* Formulas wait until somebody asks. */
static void take(void *data, const struct kpcm_sample *sample)
{
	struct server *server = data;

	(void)sample;
	server->sampled = true;
	server->loaded = false;
}

static void write_value(struct server *server, const struct sensor *sensor)
{
	struct pcm_run *run = &server->run;
	char *at;

	if (!server->sampled) {
		struct loop first = run->loop;

		first.count = 1;
		first.watch = -1;
		if (loop_run(&first))
			return;
	}
	if (!server->loaded)
		sheet_load(&run->sheet);
	server->loaded = true;
	at = out_room(run->out, NUMBER_ROOM);
	if (!isnan(sensor->value->value)) {
		pcm_heed(run, sensor->value);
		at = sensor->kind->unit ?
			     put_real(at, sensor->value->value) :
			     put_fixed(at, sensor->value->value, 0);
	}
	*at++ = '\n';
	out_done(run->out, at);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Returns false if the word ends the conversation. */
static bool answer(struct server *server, char *word, size_t length)
{
	struct out *out = server->run.out;
	bool describe = word[length - 1] == '?';
	const struct sensor *sensor;

	word[length - describe] = '\0';
	if (!strcmp(word, "quit") || !strcmp(word, "exit"))
		return false;
	for (size_t i = 0; !strcmp(word, "monitors") && i < server->nr_sensors;
	     i++)
		out_format(out, "%s\t%s\n", server->sensors[i].name,
			   server->sensors[i].kind->unit ? "float" : "integer");
	sensor = lfind(word, server->sensors, &server->nr_sensors,
		       sizeof(*sensor), compare_names);
	if (sensor && describe)
		out_format(out, "%s\t0\t\t%s\n", sensor->name,
			   sensor->kind->unit ?: "");
	else if (sensor)
		write_value(server, sensor);
	out_text(out, "ksysguardd> ");
	return true;
}

static void converse(struct server *server)
{
	char input[4096], word[128];
	size_t length = 0;
	ssize_t size = 1;

	while (size > 0 && loop_run(&server->run.loop) && !stop_signal) {
		size = read(STDIN_FILENO, input, sizeof(input));
		/* The end of the input ends a word too. */
		if (size <= 0)
			*input = '\n';
		for (ssize_t i = 0; i < size || !i; i++) {
			if (!isspace((unsigned char)input[i])) {
				word[length] = input[i];
				length += length < sizeof(word) - 1;
				continue;
			}
			if (length && !answer(server, word, length))
				return;
			length = 0;
		}
	}
}

int pcm_sensor_main(int argc, char **argv)
{
	struct server server = { .run.argv = argv };
	struct pcm_run *run = &server.run;

	if (pcm_next_option(run) && pcm_flag(run, "h help"))
		pcm_help(usage);
	if (argc > 1)
		die(EXIT_FAILURE, "it takes no options; see --help");
	pcm_open(run, ALL | LINK);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		pcm_want(run, kinds[i].name);
	pcm_start(run, "ipc", "the cores");
	add_sensors(&server);
	run->loop.watch = STDIN_FILENO;
	run->loop.take = take;
	run->loop.data = &server;
	out_format(run->out,
		   "CPU counter sensor %s\nksysguardd 1.2.0\nksysguardd> ",
		   kpcm_version());
	converse(&server);
	free(server.sensors);
	pcm_close(run);
	return EXIT_SUCCESS;
}
