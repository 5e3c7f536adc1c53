// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-memory: bandwidth by channel, socket and system, or by DIMM rank. */
#include "pcm_run.h"

#define MAX_RANKS 2

static const char usage[] =
	"Usage: pcm-memory [DELAY] [OPTION...] [-- COMMAND...]\n"
	"Shows memory bandwidth, in 10^6 bytes a second.\n"
	"\n"
	"  -nc, --nochannel   leave out the channels\n"
	"  --nocxl            leave out the CXL ports\n"
	"  -rank=N            one DIMM rank of each channel, 0 to 7; up to twice\n"
	"  -partial           partial writes; the default without persistent memory\n"
	"  -pmm, -pmem        persistent memory; the default where it is supported\n"
	"  -mm                persistent memory in Memory Mode\n"
	"  -mixed             persistent memory in both of its modes\n"
	"  -columns=N         sockets side by side in the table; 2 by default\n"
	"  -u                 redraw the table in place\n";

/* Also the bits that say which modes have a field. */
enum mode {
	PLAIN = 1,
	PARTIAL = 2,
	PMM = 4,
	MEMORY_MODE = 8,
	MIXED = 16,
	RANKS = 32,
};

#define ANY_PMM (PMM | MEMORY_MODE | MIXED)
#define TOTALS (PLAIN | PARTIAL | ANY_PMM)

struct memory {
	struct pcm_run run;
	enum mode mode; /* 0 until it is chosen */
	bool channels, cxl, redraw;
	unsigned int columns;
	unsigned int ranks[MAX_RANKS], nr_ranks;
};

struct field {
	unsigned int modes;
	const char *name;
	const char *title; /* in CSV */
	const char *label; /* in the table */
	const char *style;
};

static const struct field channel_fields[] = {
	{ TOTALS, "read", "Read", "Reads (MB/s):", "8" },
	{ TOTALS, "write", "Write", "Writes(MB/s):", "8" },
	{ PMM, "pmm_read", "PMM_Read", "PMM Reads(MB/s)   :", "8" },
	{ PMM, "pmm_write", "PMM_Write", "PMM Writes(MB/s)  :", "8" },
	{},
};

static const struct field socket_fields[] = {
	{ TOTALS, "read", "Mem Read (MB/s)", "Mem Read (MB/s) :", "8" },
	{ TOTALS, "write", "Mem Write (MB/s)", "Mem Write(MB/s) :", "8" },
	{ ANY_PMM, "pmm_read", "PMM_Read (MB/s)", "PMM Read (MB/s):", "8" },
	{ ANY_PMM, "pmm_write", " PMM_Write (MB/s)", "PMM Write(MB/s):", "8" },
	{ MEMORY_MODE, "nm_hit_rate", "NM hit rate", "NM hit rate:", "8" },
	{ MEMORY_MODE, "nm_hits", "NM hits (M/s)", "NM hits (M/s):", "8" },
	{ MEMORY_MODE, "nm_misses", "NM misses (M/s)",
	  "NM misses (M/s):", "8" },
	{ PMM, "nm_rate0", "iMC0 NM read hit rate", "iMC0 NM hit rate:", "8" },
	{ PMM, "nm_rate1", "iMC1 NM read hit rate", "iMC1 NM hit rate:", "8" },
	{ MIXED, "pmm_ad", "PMM_AD (MB/s)", "PMM AD Bw(MB/s):", "8" },
	{ MIXED, "pmm_mm", " PMM_MM (MB/s)", "PMM MM Bw(MB/s):", "8" },
	{ MIXED, "pmm_mm_share", " PMM_MM_Bw/DRAM_Bw", "PMM MM/DRAM Bw:", "8" },
	{ PARTIAL, "partial", "P. Write (T/s)", "P. Write (T/s):", "10.0" },
	{ TOTALS, "all", "Memory (MB/s)", "Memory (MB/s):", "8" },
	{},
};

static const struct field hbm_channel_fields[] = {
	{ TOTALS, "hbm_read", "Read", "Reads (MB/s):", "8" },
	{ TOTALS, "hbm_write", "Write", "Writes(MB/s):", "8" },
	{},
};

static const struct field hbm_fields[] = {
	{ TOTALS, "hbm_read", "HBM Read (MB/s)", "HBM Read (MB/s) :", "8" },
	{ TOTALS, "hbm_write", " HBM Write (MB/s)", "HBM Write(MB/s) :", "8" },
	{ TOTALS, "hbm_all", " HBM (MB/s)", "HBM (MB/s):", "8" },
	{},
};

/* For the table only: in CSV a port's number is inside its titles. */
static const struct field port_fields[] = {
	{ TOTALS, "cxl_mem", NULL, "mem Writes:", "8" },
	{ TOTALS, "cxl_cache", NULL, "cache hst->dv:", "8" },
	{},
};

static const struct field system_fields[] = {
	{ ANY_PMM, "read", "DRAMRead", "DRAM Read", "10" },
	{ ANY_PMM, "write", "DRAMWrite", "DRAM Write", "10" },
	{ ANY_PMM, "pmm_read", "PMMREAD", "PMM Read", "10" },
	{ ANY_PMM, "pmm_write", "PMMWrite", "PMM Write", "10" },
	{ TOTALS, "cxl_read", "CXLRead", "CXL Read", "10" },
	{ TOTALS, "all_read", "Read", "Read", "10" },
	{ TOTALS, "all_write", "Write", "Write", "10" },
	{ TOTALS, "system_all", "Memory", "Memory", "10" },
	{},
};

static void take_rank(struct memory *memory, const char *text)
{
	if (memory->nr_ranks == MAX_RANKS)
		die(EXIT_FAILURE, "-rank can be given at most twice");
	memory->ranks[memory->nr_ranks++] = pcm_number("-rank", text, 7);
}

static void read_options(struct memory *memory)
{
	struct pcm_run *run = &memory->run;

	while (pcm_next_option(run)) {
		char *value;

		if (pcm_take(run, "rank", &value))
			take_rank(memory, value);
		else if (pcm_take(run, "columns", &value))
			memory->columns = pcm_number("-columns", value, 32);
		else if (pcm_flag(run, "nc nochannel"))
			memory->channels = false;
		else if (pcm_flag(run, "partial"))
			memory->mode = PARTIAL;
		else if (pcm_flag(run, "pmm pmem"))
			memory->mode = PMM;
		else if (pcm_flag(run, "mm"))
			memory->mode = MEMORY_MODE;
		else if (pcm_flag(run, "mixed"))
			memory->mode = MIXED;
		else if (pcm_flag(run, "u"))
			memory->redraw = true;
		else if (pcm_flag(run, "nocxl"))
			memory->cxl = false;
		else if (!pcm_flag(run, "all"))
			pcm_common_option(run);
	}
	if (memory->nr_ranks)
		memory->mode = RANKS;
	if (memory->mode == MEMORY_MODE || memory->mode == RANKS)
		memory->channels = memory->mode == RANKS;
}

static void start_ranks(struct memory *memory)
{
	struct pcm_run *run = &memory->run;

	if (!pcm_is(run, "skx") && !pcm_is(run, "hsx") && !pcm_is(run, "bdx"))
		die(EXIT_FAILURE,
		    "-rank: only Haswell-EP to Cascade Lake count by rank");
	/* Column 2n has the reads of rank n, and the next one its writes. */
	for (unsigned int i = 0; i < 2 * memory->nr_ranks; i++)
		pcm_formula(run, "rank",
			    "64e-6 * {uncore_imc/event=%u,umask=0x10/} / time",
			    0xb0 + i % 2 * 8 + memory->ranks[i / 2]);
	pcm_start(run, "rank", "DIMM ranks");
}

static bool has_unit(const struct pcm_run *run, const char *name)
{
	const struct kpcm_unit *unit;

	for (size_t i = 0; (unit = kpcm_unit(run->machine, i)); i++)
		if (!strcmp(unit->name, name))
			return true;
	return false;
}

static void want_sums(struct memory *memory)
{
	static const char *const ways[] = { "read", "write" };
	struct pcm_run *run = &memory->run;
	/* In the other modes the channels' counters are taken. */
	const char *from = memory->mode == PMM ? "pcm_pmm" : "pcm_m2m";
	char pmm[2][32] = {}, hbm[2][32] = {}, name[16];

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		snprintf(name, sizeof(name), "pmm_%s", ways[i]);
		if (memory->mode & ANY_PMM) {
			pcm_formula(run, name, "%s_%s", from, ways[i]);
			snprintf(pmm[i], sizeof(pmm[i]), "+ %s_%s", from,
				 ways[i]);
		}
		if (has_unit(run, "uncore_hbm"))
			snprintf(hbm[i], sizeof(hbm[i]), "+ pcm_hbm_%s",
				 ways[i]);
		snprintf(name, sizeof(name), "all_%s", ways[i]);
		pcm_formula(run, name, "pcm_%s %s %s", ways[i], pmm[i], hbm[i]);
	}
	pcm_formula(run, "all", "mem_mb_s %s %s", pmm[0], pmm[1]);
	pcm_formula(run, "system_all", "mem_mb_s %s %s %s %s", pmm[0], pmm[1],
		    hbm[0], hbm[1]);
}

static void start_totals(struct memory *memory)
{
	struct pcm_run *run = &memory->run;
	bool pmm = memory->mode & ANY_PMM;

	pcm_want(run, "read write hbm_read hbm_write hbm_all");
	want_sums(memory);
	if (memory->cxl)
		pcm_want(run, "cxl_mem cxl_cache cxl_read");
	else
		pcm_formula(run, "cxl_read", "pcm_nothing");
	if (memory->mode == PARTIAL)
		pcm_want(run, "partial");
	if (memory->mode == PMM)
		pcm_want(run, "nm_rate0 nm_rate1");
	if (memory->mode == MEMORY_MODE)
		pcm_want(run, "nm_hit_rate nm_hits nm_misses");
	if (memory->mode == MIXED)
		pcm_want(run, "pmm_ad pmm_mm pmm_mm_share");
	if (memory->mode == PARTIAL)
		pcm_start(run, "partial", "memory channels");
	else
		pcm_start(run, memory->mode == MIXED ? "pmm_mm" : "all",
			  pmm ? "persistent memory" : "memory channels");
}

static bool shows(const struct memory *memory, const struct field *field)
{
	return (field->modes & memory->mode) &&
	       sheet_has(&memory->run.sheet, field->name);
}

/* A socket's channel, counted from 0; NULL past the last. */
static struct row *channel_at(struct memory *memory, struct row *socket,
			      unsigned int index)
{
	struct row *box = sheet_boxes(&memory->run.sheet,
				      pcm_channel_unit(&memory->run), socket);

	while (box && index--)
		box = box->next;
	return box;
}

static void add_cells(struct memory *memory, struct row *row,
		      const struct field *field, const char *prefix)
{
	char template[64];

	for (; field->name; field++) {
		snprintf(template, sizeof(template), "{%s:%s}", field->name,
			 field->style);
		if (shows(memory, field))
			sheet_cell(&memory->run.sheet, row, template, "%s%s",
				   prefix, field->title);
	}
}

static void add_channel_cells(struct memory *memory, struct row *box)
{
	int channel = pcm_channel(&memory->run, box);
	char text[32];

	snprintf(text, sizeof(text), "Ch%d", channel);
	add_cells(memory, box, channel_fields, text);
	for (unsigned int i = 0; i < 2 * memory->nr_ranks; i++) {
		snprintf(text, sizeof(text), "{#%u}", i);
		sheet_cell(&memory->run.sheet, box, text, "Mem_Ch%d_R%u_%s",
			   channel, memory->ranks[i / 2],
			   i % 2 ? "writes" : "reads");
	}
}

static void add_hbm_cells(struct memory *memory, struct row *socket)
{
	struct row *box = sheet_boxes(&memory->run.sheet, "uncore_hbm", socket);
	char prefix[32];

	for (; box && memory->channels; box = box->next) {
		snprintf(prefix, sizeof(prefix), "EDC_Ch%u", box->info->box);
		add_cells(memory, box, hbm_channel_fields, prefix);
	}
	add_cells(memory, socket, hbm_fields, "");
}

static void add_port_cells(struct memory *memory, struct row *socket)
{
	struct sheet *sheet = &memory->run.sheet;
	struct row *port = sheet_boxes(sheet, "uncore_cxlcm", socket);

	for (; port; port = port->next) {
		sheet_cell(sheet, port, "{cxl_mem:8}", "CXL.mem_P%uWrite",
			   port->info->box);
		sheet_cell(sheet, port, "{cxl_cache:8}", "CXL.cache_P%uhst->dv",
			   port->info->box);
	}
}

static void lay_out_csv(struct memory *memory)
{
	struct sheet *sheet = &memory->run.sheet;

	sheet_date_cells(sheet);
	for (struct row *row = sheet->sockets; row; row = row->next) {
		struct row *box;

		sheet_group(sheet, "SKT%u", row->info->socket);
		for (unsigned int i = 0;
		     memory->channels && (box = channel_at(memory, row, i));
		     i++)
			add_channel_cells(memory, box);
		add_cells(memory, row, socket_fields, "");
		add_hbm_cells(memory, row);
		add_port_cells(memory, row);
	}
	sheet_group(sheet, "System");
	add_cells(memory, sheet->system, system_fields, "");
	sheet_end_cells(sheet, memory->run.out, memory->mode == RANKS);
}

/* The sockets that stand side by side, each in a frame. */
struct band {
	struct sheet *sheet;
	struct row *sockets[32];
	unsigned int count;
	int width; /* between "|-- " and " --|" */
};

static void add_rule(const struct band *band)
{
	for (unsigned int i = 0; i < band->count; i++) {
		sheet_text(band->sheet, "|");
		sheet_repeat(band->sheet, "-", band->width + 6);
		sheet_text(band->sheet, "|");
	}
	sheet_text(band->sheet, "\n");
}

static void add_title(const struct band *band, const char *title)
{
	int left = (band->width - (int)strlen(title)) / 2;

	sheet_add(band->sheet, NULL, "|-- %*s%-*s --|", left, "",
		  band->width - left, title);
}

static void add_entry(const struct band *band, struct row *row,
		      const char *lead, const char *label, const char *name,
		      const char *style)
{
	int room = band->width - (int)strtol(style, NULL, 10) - 1;

	if (!row)
		add_title(band, "");
	else if (*lead == 'S')
		sheet_add(band->sheet, row, "|-- %s%-*s {%s:%s} --|", lead,
			  room - (int)strlen(lead), label, name, style);
	else
		sheet_add(band->sheet, row, "|-- %s%*s {%s:%s} --|", lead,
			  room - (int)strlen(lead), label, name, style);
}

/* @rank is below 0 for the whole channel. */
static void add_channel_line(struct memory *memory, const struct band *band,
			     unsigned int index, const struct field *field,
			     int rank)
{
	for (unsigned int i = 0; i < band->count; i++) {
		struct row *box = channel_at(memory, band->sockets[i], index);
		bool first = field == channel_fields;
		char lead[40] = "", name[16];

		if (box && first)
			snprintf(lead, sizeof(lead),
				 rank < 0 ? "Mem Ch %2d:" : "Mem Ch %2d R %u:",
				 pcm_channel(&memory->run, box),
				 memory->ranks[rank > 0]);
		snprintf(name, sizeof(name), "#%d", 2 * rank + !first);
		add_entry(band, box, lead, field->label,
			  rank < 0 ? field->name : name, field->style);
	}
	sheet_text(band->sheet, "\n");
}

static void add_channels(struct memory *memory, const struct band *band)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < band->count; i++) {
		while (channel_at(memory, band->sockets[i], count))
			count++;
		add_title(band, memory->nr_ranks ? "DIMM Rank Monitoring" :
						   "Memory Channel Monitoring");
	}
	sheet_text(band->sheet, "\n");
	add_rule(band);
	for (unsigned int index = 0; index < count; index++) {
		for (const struct field *f = channel_fields; f->name; f++)
			if (shows(memory, f))
				add_channel_line(memory, band, index, f, -1);
		for (unsigned int i = 0; i < 2 * memory->nr_ranks; i++)
			add_channel_line(memory, band, index,
					 &channel_fields[i % 2], (int)i / 2);
	}
}

static void add_boxes(const struct band *band, const char *unit,
		      const char *kind, const struct field *fields)
{
	struct row *boxes[ARRAY_SIZE(band->sockets)];
	bool more = false;
	char lead[32];

	for (unsigned int i = 0; i < band->count; i++) {
		boxes[i] = sheet_boxes(band->sheet, unit, band->sockets[i]);
		more |= boxes[i] != NULL;
	}
	while (more) {
		more = false;
		for (const struct field *f = fields; f->name; f++) {
			for (unsigned int i = 0; i < band->count; i++) {
				*lead = '\0';
				if (boxes[i] && f == fields)
					snprintf(lead, sizeof(lead),
						 "%s %2u:", kind,
						 boxes[i]->info->box);
				add_entry(band, boxes[i], lead, f->label,
					  f->name, f->style);
			}
			sheet_text(band->sheet, "\n");
		}
		for (unsigned int i = 0; i < band->count; i++) {
			boxes[i] = boxes[i] ? boxes[i]->next : NULL;
			more |= boxes[i] != NULL;
		}
	}
}

static void add_sums(struct memory *memory, const struct band *band,
		     const struct field *field)
{
	char text[32];

	for (; field->name; field++) {
		if (!shows(memory, field))
			continue;
		for (unsigned int i = 0; i < band->count; i++) {
			snprintf(text, sizeof(text), "SKT %2u ",
				 band->sockets[i]->info->socket);
			add_entry(band, band->sockets[i], text, field->label,
				  field->name, field->style);
		}
		sheet_text(band->sheet, "\n");
	}
}

static void add_band(struct memory *memory, const struct band *band)
{
	char text[32];

	add_rule(band);
	for (unsigned int i = 0; i < band->count; i++) {
		snprintf(text, sizeof(text), "Socket %2u",
			 band->sockets[i]->info->socket);
		add_title(band, text);
	}
	sheet_text(band->sheet, "\n");
	add_rule(band);
	if (memory->channels)
		add_channels(memory, band);
	add_sums(memory, band, socket_fields);
	if (memory->channels)
		add_boxes(band, "uncore_hbm", "HBM Ch", hbm_channel_fields);
	add_sums(memory, band, hbm_fields);
	add_boxes(band, "uncore_cxlcm", "CXL P", port_fields);
	add_rule(band);
}

static void lay_out_table(struct memory *memory)
{
	struct sheet *sheet = &memory->run.sheet;
	struct band band = { sheet, .width = memory->nr_ranks ? 37 : 33 };

	if (memory->redraw)
		sheet_text(sheet, "\033[H\033[J");
	for (struct row *row = sheet->sockets; row; row = row->next) {
		band.sockets[band.count++] = row;
		if (row->next && band.count < memory->columns)
			continue;
		add_band(memory, &band);
		band.count = 0;
	}
	if (memory->nr_ranks)
		return;
	band.count = 2;
	add_rule(&band);
	for (const struct field *field = system_fields; field->name; field++)
		if (shows(memory, field))
			sheet_add(sheet, sheet->system,
				  "|--%*s %s Throughput(MB/s):{%s:14}%16s--|\n",
				  27 - (int)strlen(field->label), "System",
				  field->label, field->name, "");
	add_rule(&band);
}

int pcm_memory_main(int argc __attribute__((unused)), char **argv)
{
	struct memory memory = {
		.run = { .usage = usage, .takes = PCM_CSV, .argv = argv },
		.channels = true,
		.cxl = true,
		.columns = 2,
	};
	struct pcm_run *run = &memory.run;

	read_options(&memory);
	run->machine = open_machine(KPCM_SOURCE_AUTO, NULL);
	memory.cxl &= has_unit(run, "uncore_cxlcm");
	pcm_open(run, KPCM_PER(KPCM_SCOPE_SOCKET) |
			      (memory.channels || memory.cxl ?
				       KPCM_PER(KPCM_SCOPE_BOX) :
				       0));
	if (!memory.mode && pcm_has(run, "pmm_read"))
		memory.mode = PMM;
	if (!memory.mode)
		memory.mode = pcm_has(run, "partial") ? PARTIAL : PLAIN;
	if (memory.mode == RANKS)
		start_ranks(&memory);
	else
		start_totals(&memory);
	if (run->csv)
		lay_out_csv(&memory);
	else
		lay_out_table(&memory);
	return pcm_sample(run);
}
