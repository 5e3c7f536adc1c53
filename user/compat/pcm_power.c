// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-power: sleep states of links, DRAM and cores; throttling; energy. */
#include "pcm_run.h"

#define OMITTED (-1)
#define SELF_REFRESH 4

static const char usage[] =
	"Usage: pcm-power [DELAY] [OPTION...] [-- COMMAND...]\n"
	"Shows sleep states, throttling and energy.\n"
	"\n"
	"  -m N               memory: 0 to 3, ranks 2N and 2N+1 asleep; 4, self-refresh\n"
	"  -p N               power controller: 0, clocks; 1, cores by sleep state;\n"
	"                     2, PROCHOT; 3, frequency limits; 5, frequency changes;\n"
	"                     6, package states; to Broadwell-EP, 4, more limits, and\n"
	"                     7 and 8, the uncore's frequency changes.\n"
	"                     For both, 0 by default and -1 for none\n";

/* A line's list ends with a NULL title. Titles may have a rank's number. */
struct field {
	const char *title;
	const char *unit;
	const char *name;
	const char *style;
};

#define COUNT(title, name)            \
	{                             \
		title, "", name, ".0" \
	}
#define SHARE(title, name)           \
	{                            \
		title, "%", name, "" \
	}
#define PCU_CLOCKS COUNT("PCUClocks", "pcu_clocks")

static const struct field licenses[] = {
	{ "Uncore Freq", "Ghz", "uncore_ghz", "" },
	{ "Core Freq", "Ghz", "ghz", "" },
	SHARE("Core Power License 0", "license0_pct"),
	SHARE("Core Power License 1", "license1_pct"),
	SHARE("Core Power License 2", "license2_pct"),
	{},
};

static const struct field links[] = {
	COUNT("UPI Clocks", "link_clocks"),
	SHARE("L0p Tx Cycles", "l0p_pct"),
	SHARE("L1 Cycles", "l1_pct"),
	{},
};

static const struct field ranks[2][5] = {
	{ COUNT("DRAMClocks", "dram_clocks"),
	  SHARE("CKE Off Residency", "off_pct0"),
	  COUNT("CKE Off Average Cycles", "off_cycles0"),
	  COUNT("Cycles per transition", "cycles0") },
	{ COUNT("DRAMClocks", "dram_clocks"),
	  SHARE("CKE Off Residency", "off_pct1"),
	  COUNT("CKE Off Average Cycles", "off_cycles1"),
	  COUNT("Cycles per transition", "cycles1") },
};

static const struct field self_refresh[] = {
	COUNT("DRAMClocks", "dram_clocks"),
	COUNT("Self-refresh cycles", "refresh_cycles"),
	COUNT("Self-refresh transitions", "refreshes"),
	COUNT("PPD cycles", "ppd_cycles"),
	{},
};

static const struct field profiles[9][6] = {
	[0] = { PCU_CLOCKS, SHARE("Freq band 0 cycles", "nothing"),
		SHARE("Freq band 1 cycles", "nothing"),
		SHARE("Freq band 2 cycles", "nothing") },
	[1] = { PCU_CLOCKS,
		{ "C0-state residency", "", "cores_c0", "" },
		{ "C3-state residency", "", "cores_c3", "" },
		{ "C6-state residency", "", "cores_c6", "" } },
	[2] = { PCU_CLOCKS, SHARE("Internal prochot cycles", "inner_hot_pct"),
		SHARE("External prochot cycles", "outer_hot_pct"),
		SHARE("Thermal freq limit cycles", "heat_limit_pct") },
	[3] = { PCU_CLOCKS,
		SHARE("Thermal freq limit cycles", "heat_limit_pct"),
		SHARE("Power freq limit cycles", "power_limit_pct") },
	[4] = { PCU_CLOCKS, SHARE("OS freq limit cycles", "os_limit_pct"),
		SHARE("Power freq limit cycles", "power_limit_pct"),
		SHARE("Clipped freq limit cycles", "nothing") },
	[5] = { PCU_CLOCKS, COUNT("Frequency transition count", "shifts"),
		SHARE("Cycles spent changing frequency", "shifting_pct") },
	[6] = { SHARE("PC2 residency", "pc2"),
		COUNT("PC2 transitions", "pc2_entries"),
		SHARE("PC3 residency", "pc3"), SHARE("PC6 residency", "pc6"),
		COUNT("PC6 transitions", "pc6_entries") },
	[7] = { SHARE("UFS_TRANSITIONS_PERF_P_LIMIT", "nothing"),
		SHARE("UFS_TRANSITIONS_IO_P_LIMIT", "ufs_io_pct"),
		SHARE("UFS_TRANSITIONS_UP_RING_TRAFFIC", "ufs_ring_pct"),
		SHARE("UFS_TRANSITIONS_UP_STALL_CYCLES", "ufs_stall_pct") },
	[8] = { SHARE("UFS_TRANSITIONS_DOWN", "ufs_down_pct") },
};

static const struct field skylake_states[] = {
	PCU_CLOCKS,
	{ "C0_1-state residency", "", "cores_c0", "" },
	{ "C3-state residency", "", "cores_c3", "" },
	{ "C6_7-state residency", "", "cores_c6", "" },
	{},
};

/* The library gives joules, and not the register's own units. */
static const struct field energy[] = {
	COUNT("Consumed energy units", "nothing"),
	{ "Consumed Joules", "", "joules", "" },
	{ "Watts", "", "watts", "" },
	{ "Thermal headroom below TjMax", "°C", "package_headroom", ".0" },
	{},
};

static const struct field dram_energy[] = {
	COUNT("Consumed DRAM energy units", "nothing"),
	{ "Consumed DRAM Joules", "", "dram_joules", "" },
	{ "DRAM Watts", "", "dram_watts", "" },
	{},
};

struct power {
	struct pcm_run run;
	int memory_profile;
	const struct field *profile; /* of the power controller, or NULL */
};

static int parse_profile(const char *option, const char *text, int last)
{
	return strcmp(text, "-1") ? (int)pcm_number(option, text, last) :
				    OMITTED;
}

static int read_options(struct power *power)
{
	struct pcm_run *run = &power->run;
	int profile = 0;

	while (pcm_next_option(run)) {
		char *value;

		if (pcm_take(run, "m", &value))
			power->memory_profile =
				parse_profile("-m", value, SELF_REFRESH);
		else if (pcm_take(run, "p", &value))
			profile = parse_profile("-p", value, 8);
		else if (pcm_take(run, "a b c", &value))
			pcm_number("a frequency band", value, 255);
		else
			pcm_common_option(run);
	}
	return profile;
}

static void want_fields(struct pcm_run *run, const struct field *field)
{
	for (; field && field->title; field++)
		pcm_want(run, field->name);
}

/* CKE, the clock enable of a rank, is off while the rank sleeps. */
static void want_rank(struct power *power, int index)
{
	struct pcm_run *run = &power->run;
	const struct field *fields = ranks[index];
	char on[80];

	snprintf(on, sizeof(on), "uncore_imc/event=%d,umask=%d,thresh=1",
		 pcm_is(run, "icx") || pcm_is(run, "spr") ? 0x47 : 0x83,
		 1 << (2 * power->memory_profile + index));
	pcm_formula(run, fields[1].name, "100 * {%s,inv/} / pcm_dram_clocks",
		    on);
	pcm_formula(run, fields[2].name, "{%s,inv/} / {%s,edge/}", on, on);
	pcm_formula(run, fields[3].name, "pcm_dram_clocks / {%s,edge/}", on);
}

static void want_columns(struct power *power)
{
	struct pcm_run *run = &power->run;

	pcm_want(run, "ms dram_clocks");
	want_fields(run, licenses);
	want_fields(run, links);
	want_fields(run, power->profile);
	want_fields(run, energy);
	want_fields(run, dram_energy);
	if (power->memory_profile == SELF_REFRESH) {
		want_fields(run, self_refresh);
	} else if (power->memory_profile != OMITTED &&
		   pcm_has(run, "dram_clocks")) {
		want_rank(power, 0);
		want_rank(power, 1);
	}
}

/* The sheet has the group. @rank is below 0 unless the line is about one. */
static void add_line(struct pcm_run *run, struct row *row,
		     const struct field *fields, int rank)
{
	struct sheet *sheet = &run->sheet;

	if (!run->csv)
		sheet_text(sheet, sheet->group);
	for (const struct field *field = fields; field->title; field++) {
		char template[64], prefix[24] = "";
		bool unit = *field->unit;

		if (rank >= 0 && field != fields)
			snprintf(prefix, sizeof(prefix), "Rank%d ", rank);
		snprintf(template, sizeof(template), "{%s:%s}", field->name,
			 field->style);
		if (run->csv)
			sheet_cell(sheet, row, template, "%s%s%s%s%s", prefix,
				   field->title, unit ? "(" : "", field->unit,
				   unit ? ")" : "");
		else
			sheet_add(sheet, row, "; %s%s: %s%s%s", prefix,
				  field->title, template, unit ? " " : "",
				  field->unit);
	}
	if (!run->csv)
		sheet_text(sheet, "\n");
}

static void add_channels(struct power *power, const struct row *socket)
{
	struct pcm_run *run = &power->run;
	struct row *box = sheet_boxes(&run->sheet, "uncore_imc", socket);

	for (; box; box = box->next) {
		sheet_group(&run->sheet, "S%uCH%d", socket->info->socket,
			    pcm_channel(run, box));
		if (power->memory_profile == SELF_REFRESH)
			add_line(run, box, self_refresh, -1);
		else
			for (int i = 0; i < 2; i++)
				add_line(run, box, ranks[i],
					 2 * power->memory_profile + i);
	}
}

static bool has_any(const struct sheet *sheet, const struct field *field)
{
	while (field->title && !sheet_has(sheet, field->name))
		field++;
	return field->title;
}

static void add_socket(struct power *power, struct row *socket)
{
	struct pcm_run *run = &power->run;
	struct sheet *sheet = &run->sheet;
	struct row *link = sheet_boxes(sheet, "uncore_upi", socket);
	unsigned int number = socket->info->socket;

	sheet_group(sheet, "S%u", number);
	if (sheet_has(sheet, "license0_pct"))
		add_line(run, socket, licenses, -1);
	for (; link; link = link->next) {
		sheet_group(sheet, "S%uP%u", number, link->info->box);
		add_line(run, link, links, -1);
	}
	if (power->memory_profile != OMITTED)
		add_channels(power, socket);
	sheet_group(sheet, "S%u", number);
	if (power->profile && has_any(sheet, power->profile))
		add_line(run, socket, power->profile, -1);
	add_line(run, socket, energy, -1);
	if (sheet_has(sheet, "dram_joules"))
		add_line(run, socket, dram_energy, -1);
}

int pcm_power_main(int argc __attribute__((unused)), char **argv)
{
	struct power power = {
		.run = { .usage = usage, .takes = PCM_CSV, .argv = argv },
	};
	struct pcm_run *run = &power.run;
	struct sheet *sheet = &run->sheet;
	int profile = read_options(&power);

	pcm_open(run, KPCM_PER(KPCM_SCOPE_SOCKET) | KPCM_PER(KPCM_SCOPE_BOX));
	if ((profile == 4 || profile > 6) && !pcm_has(run, "os_limit_pct"))
		die(EXIT_FAILURE,
		    "-p %d needs the power controller of Haswell-EP or Broadwell-EP",
		    profile);
	if (pcm_is(run, "skx") && profile <= 1)
		power.profile = profile == 1 ? skylake_states : NULL;
	else if (profile != OMITTED)
		power.profile = profiles[profile];
	want_columns(&power);
	pcm_start(run, "joules", "energy");

	if (run->csv) {
		sheet_date_cells(sheet);
	} else {
		sheet_repeat(sheet, "-", 94);
		sheet_add(
			sheet, sheet->system,
			"\nTime elapsed: {ms:.0} ms\nCalled sleep function for {ms:.0} ms\n");
	}
	for (struct row *row = sheet->sockets; row; row = row->next)
		add_socket(&power, row);
	if (run->csv)
		sheet_end_cells(sheet, run->out, true);
	return pcm_sample(run);
}
