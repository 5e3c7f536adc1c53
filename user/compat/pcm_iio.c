// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-iio: traffic of each port of each PCIe stack, and the devices there. */
#include <limits.h>
#include <sys/param.h>

#include "pci.h"
#include "pcm_run.h"

#define NR_FLOWS 4
#define MAX_STACKS 12

static const char usage[] =
	"Usage: pcm-iio [DELAY] [OPTION...] [-- COMMAND...]\n"
	"Shows bytes a second by PCIe stack and port. IB is started by the device, OB\n"
	"by a CPU. The default DELAY is 3.\n"
	"\n"
	"  -list              print the stacks and their devices, and exit\n"
	"  -root-port         a CSV column with each port's address\n"
	"  -csv-delimiter=X   separate CSV cells with X\n"
	"  -human-readable    short counts in CSV\n";

struct iio_event {
	const char *title;
	unsigned long long config;
};

struct iio_model {
	unsigned int nr_parts;
	unsigned int first_port; /* the PCI device of part 0 */
	bool lanes; /* the parts' names tell their lanes */
	struct iio_event
		events[13]; /* NR_FLOWS for each part, then the IOMMU's */
	const char *stacks[MAX_STACKS];
};

static const struct iio_model skylake = {
	4,
	0,
	true,
	{ { "IB write (bytes)", 0x0183 },
	  { "IB read (bytes)", 0x0483 },
	  { "OB read (bytes)", 0x04c0 },
	  { "OB write (bytes)", 0x01c0 },
	  { "IOTLB Hit", 0x0141 },
	  { "IOTLB Miss", 0x2041 },
	  { "VT-d CTXT Miss", 0x0241 },
	  { "VT-d L1 Miss", 0x0441 },
	  { "VT-d L2 Miss", 0x0841 },
	  { "VT-d L3 Miss", 0x1041 },
	  { "VT-d Mem Read", 0x710000000484 } },
	{ "CBDMA/DMI", "PCIe0", "PCIe1", "PCIe2", "MCP0", "MCP1" },
};

static const struct iio_model icelake = {
	8,
	2,
	true,
	{ { "IB write", 0x0183 },
	  { "IB read", 0x0483 },
	  { "OB read", 0x8083 },
	  { "OB write", 0x01c0 },
	  { "IOTLB Lookup", 0x0140 },
	  { "IOTLB Miss", 0x2040 },
	  { "Ctxt Cache Hit", 0x8040 },
	  { "512G Cache Hit", 0x1041 },
	  { "1G Cache Hit", 0x0841 },
	  { "2M Cache Hit", 0x0441 },
	  { "4K Cache Hit", 0x0241 },
	  { "IOMMU Mem Access", 0x4041 } },
	{ "PCIe0", "PCIe1", "MCP", "PCIe2", "PCIe3", "CBDMA/DMI" },
};

/* Its stacks' names depend on the die. */
static const struct iio_model sapphire = {
	8,
	1,
	false,
	{ { "IB write", 0x0183 },
	  { "IB read", 0x0483 },
	  { "OB read", 0x8083 },
	  { "OB write", 0x01c0 },
	  { "IOTLB Lookup", 0x0140 },
	  { "IOTLB Miss", 0x2040 },
	  { "Ctxt Cache Hit", 0x8040 },
	  { "256T Cache Hit", 0x1041 },
	  { "512G Cache Hit", 0x0841 },
	  { "1G Cache Hit", 0x0441 },
	  { "2M Cache Hit", 0x0241 },
	  { "IOMMU Mem Access", 0xc041 } },
	{},
};

static const char *const large_die[MAX_STACKS] = {
	"IDX0", "DMI",	 "PCIe0", "IDX1", "PCIe1",
	"IDX2", "PCIe2", "PCIe3", "IDX3", "PCIe4",
};

static const char *const medium_die[MAX_STACKS] = {
	"PCIe0", "PCIe1", "PCIe2", "IDX0", "PCIe3", "PCIe4", [10] = "DMI",
};

struct iio {
	struct pcm_run run;
	const struct iio_model *model;
	const char *const *stacks;
	const char *separator;
	bool root_port, short_counts, list;
};

/* Such as "0000:17". False where the kernel does not tell. */
static bool find_bus(unsigned int stack, unsigned int socket, char bus[16])
{
	return read_line(bus, 16,
			 "/sys/bus/event_source/devices/uncore_iio_%u/die%u",
			 stack, socket);
}

static bool has_first_bus(unsigned int stack)
{
	char bus[16];

	return find_bus(stack, 0, bus) && !strcmp(bus, "0000:00");
}

static void choose_model(struct iio *iio)
{
	iio->model = pcm_is(&iio->run, "skx") ? &skylake :
		     pcm_is(&iio->run, "icx") ? &icelake :
						&sapphire;
	iio->stacks = iio->model->stacks;
	if (iio->model != &sapphire)
		return;
	if (!pcm_is(&iio->run, "spr"))
		die(EXIT_FAILURE,
		    "cannot measure PCIe stacks: that needs Skylake-SP to Emerald Rapids");
	/* DMI has the first bus. */
	if (has_first_bus(1))
		iio->stacks = large_die;
	else if (has_first_bus(10))
		iio->stacks = medium_die;
}

static void add_columns(struct iio *iio)
{
	const struct iio_event *events = iio->model->events;

	for (unsigned int i = 0; i < NR_FLOWS * iio->model->nr_parts; i++)
		pcm_formula(
			&iio->run, "",
			"4 * {uncore_iio/config=%llu,ch_mask=%u,fc_mask=7/} / time",
			events[i % NR_FLOWS].config, 1U << i / NR_FLOWS);
	for (size_t i = NR_FLOWS; events[i].title; i++)
		pcm_formula(&iio->run, "", "{uncore_iio/config=%llu/} / time",
			    events[i].config);
}

/* -1 if the part has no such value: the IOMMU's stand with part 0. */
static int column_of(const struct iio *iio, unsigned int part,
		     unsigned int event)
{
	if (event < NR_FLOWS)
		return (int)(part * NR_FLOWS + event);
	return part ? -1 : (int)((iio->model->nr_parts - 1) * NR_FLOWS + event);
}

static void name_stack(const struct iio *iio, const struct row *stack,
		       char name[40])
{
	unsigned int box = stack->info->box;
	const char *kind = box < MAX_STACKS ? iio->stacks[box] : NULL;

	snprintf(name, 40, "IIO Stack %u%s%s", box, kind ? " - " : "",
		 kind ?: "");
}

static void name_part(const struct iio *iio, unsigned int part, char name[40])
{
	static const char *const lanes[] = { " (1st x16/x8/x4)", " (2nd x4)",
					     " (2nd x8/3rd x4)", " (4th x4)" };

	snprintf(name, 40, "Part%u%s", part,
		 iio->model->lanes ? lanes[part % 4] : "");
}

static void add_port(struct iio *iio, const struct row *stack,
		     unsigned int part)
{
	char bus[16], address[32];

	sheet_text(&iio->run.sheet, iio->separator);
	if (!find_bus(stack->info->box, stack->info->socket, bus))
		return;
	snprintf(address, sizeof(address), "%s:%02x.0", bus,
		 iio->model->first_port + part);
	if (pci_number(address, "class") >> 8 == 0x0604)
		sheet_text(&iio->run.sheet, strchr(address, ':') + 1);
}

static void add_csv_text(struct sheet *sheet, const char *text)
{
	char *cell = sheet_quote(sheet, text);

	sheet_text(sheet, sheet->separator);
	sheet_text(sheet, cell);
	free(cell);
}

static void add_csv_line(struct iio *iio, struct row *stack, unsigned int part)
{
	struct sheet *sheet = &iio->run.sheet;
	char name[40];

	sheet_add(sheet, NULL, "{date}");
	sheet_text(sheet, iio->separator);
	sheet_add(sheet, NULL, "{time}");
	snprintf(name, sizeof(name), "Socket%u", stack->info->socket);
	add_csv_text(sheet, name);
	if (iio->root_port)
		add_port(iio, stack, part);
	name_stack(iio, stack, name);
	add_csv_text(sheet, name);
	name_part(iio, part, name);
	add_csv_text(sheet, name);
	for (unsigned int i = 0; iio->model->events[i].title; i++) {
		sheet_text(sheet, iio->separator);
		if (column_of(iio, part, i) >= 0)
			sheet_add(sheet, stack, "{#%d:%s}",
				  column_of(iio, part, i),
				  iio->short_counts ? "K" : ".0");
	}
	sheet_text(sheet, "\n");
}

static void add_csv_header(struct iio *iio)
{
	struct sheet *sheet = &iio->run.sheet;

	sheet_text(sheet, "Date");
	add_csv_text(sheet, "Time");
	add_csv_text(sheet, "Socket");
	if (iio->root_port)
		add_csv_text(sheet, "Root Port");
	add_csv_text(sheet, "Name");
	add_csv_text(sheet, "Part");
	for (const struct iio_event *e = iio->model->events; e->title; e++)
		add_csv_text(sheet, e->title);
	sheet_text(sheet, "\n");
}

/* sysfs nests each function in the folder of its bridge. */
static void add_devices(struct sheet *sheet, const char *folder, int depth)
{
	char pattern[PATH_MAX], text[128];
	glob_t found = {};

	snprintf(pattern, sizeof(pattern), "%s/*:??:??.?", folder);
	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *address = basename(found.gl_pathv[i]);

		pci_describe(address, text);
		sheet_add(sheet, NULL, "%*s%s ", 2 * depth, "", address);
		sheet_text(sheet, text);
		sheet_text(sheet, "\n");
		add_devices(sheet, found.gl_pathv[i], depth + 1);
	}
	globfree(&found);
}

static void add_part_line(struct iio *iio, struct row *stack, unsigned int part)
{
	struct sheet *sheet = &iio->run.sheet;
	const struct iio_event *events = iio->model->events;
	char name[40];

	name_part(iio, part, name);
	sheet_add(sheet, NULL, "| %-24s |", name);
	for (unsigned int i = 0; events[i].title; i++) {
		int width = (int)strlen(events[i].title);

		if (column_of(iio, part, i) < 0)
			sheet_add(sheet, NULL, " %*s |", width, "");
		else
			sheet_add(sheet, stack, " {#%d:%dK} |",
				  column_of(iio, part, i), width);
	}
	sheet_text(sheet, "\n");
}

static void add_box(struct iio *iio, struct row *stack)
{
	struct sheet *sheet = &iio->run.sheet;
	char name[40], bus[16];

	name_stack(iio, stack, name);
	sheet_add(sheet, NULL, iio->list ? "%s" : "| %-24s |", name);
	for (const struct iio_event *e = iio->model->events;
	     !iio->list && e->title; e++)
		sheet_add(sheet, NULL, " %s |", e->title);
	sheet_text(sheet, "\n");
	for (unsigned int i = 0; !iio->list && i < iio->model->nr_parts; i++)
		add_part_line(iio, stack, i);
	if (find_bus(stack->info->box, stack->info->socket, bus)) {
		snprintf(name, sizeof(name), "/sys/devices/pci%s", bus);
		add_devices(sheet, name, 1);
	}
	sheet_text(sheet, "\n");
}

static void lay_out(struct iio *iio)
{
	struct sheet *sheet = &iio->run.sheet;
	bool csv = iio->run.csv && !iio->list;

	sheet->separator = iio->separator;
	if (csv)
		add_csv_header(iio);
	for (struct row *row = sheet->sockets; row; row = row->next) {
		struct row *stack = sheet_boxes(sheet, "uncore_iio", row);

		if (!csv)
			sheet_add(sheet, NULL, "Socket%u\n", row->info->socket);
		for (; stack; stack = stack->next) {
			for (size_t i = 0; csv && i < iio->model->nr_parts; i++)
				add_csv_line(iio, stack, i);
			if (!csv)
				add_box(iio, stack);
		}
	}
}

int pcm_iio_main(int argc __attribute__((unused)), char **argv)
{
	struct iio iio = {
		.run = { .usage = usage,
			 .takes = PCM_CSV,
			 .argv = argv,
			 .default_delay = 3 },
		.separator = ",",
	};
	struct pcm_run *run = &iio.run;

	while (pcm_next_option(run)) {
		char *value;

		if (pcm_take(run, "csv-delimiter", &value))
			iio.separator = value;
		else if (pcm_flag(run, "human-readable"))
			iio.short_counts = true;
		else if (pcm_flag(run, "root-port"))
			iio.root_port = true;
		else if (pcm_flag(run, "list"))
			iio.list = true;
		else
			pcm_common_option(run);
	}
	if (!*iio.separator || strpbrk(iio.separator, "0123456789.:-\"\r\n"))
		die(EXIT_FAILURE,
		    "-csv-delimiter must not be empty, or have a quote or a character of dates and numbers");
	pcm_open(run, KPCM_PER(KPCM_SCOPE_SOCKET) | KPCM_PER(KPCM_SCOPE_BOX));
	choose_model(&iio);
	add_columns(&iio);
	pcm_start(run, "#0", "PCIe stacks");
	lay_out(&iio);
	if (!iio.list)
		return pcm_sample(run);
	sheet_write(&run->sheet, &run->loop.sample, run->out);
	pcm_close(run);
	return EXIT_SUCCESS;
}
