// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-msr, pcm-pcicfg and pcm-mmio: read or write one register. */
#include <inttypes.h>
#include <sched.h>
#include <unistd.h>

#include "hardware.h"
#include "pci.h"
#include "pcm_run.h"

#define COMMON_OPTIONS ":w:b:dh"
#define COMMON_USAGE                                                   \
	"  -w VALUE       write it, then read it back\n"               \
	"  -b LOW:HIGH    only these bits; a write keeps the others\n" \
	"  -d             print decimal, not hexadecimal\n"            \
	"  -h, --help     show this\n"                                 \
	"  --version      show the release\n"                          \
	"Numbers are decimal, or hexadecimal after 0x. It needs root.\n"

static const char msr_usage[] =
	"Usage: pcm-msr [OPTION...] MSR\n"
	"  -c LIST        on these CPUs; 0 by default\n"
	"  -a             on all CPUs\n"
	"  -x             print CPU numbers in hexadecimal\n"
	"  -s SECONDS     repeat at that interval, until stopped\n"
	"  -o FILE        log lines of ITERATION,VALUE there\n" COMMON_USAGE;

static const char pci_usage[] =
	"Usage: pcm-pcicfg [OPTION...] GROUP BUS DEVICE FUNCTION OFFSET\n"
	"       pcm-pcicfg [OPTION...] -i ID OFFSET\n"
	"  -i ID          on all of Intel's functions with that device id\n"
	"  -n             print the NUMA node too\n"
	"  -l             list the functions; -v adds drivers, -vv nodes\n" COMMON_USAGE;

static const char mmio_usage[] =
	"Usage: pcm-mmio [OPTION...] ADDRESS\n"
	"  -q             64 bits, not 32\n"
	"  -c CPU         from that CPU\n"
	"  -n BYTES       dump up to 1024 bytes, within the page\n" COMMON_USAGE;

struct access {
	const char *usage;
	bool write, decimal, field;
	uint64_t value;
	unsigned int low, high;
	char numbers[6][24];
	unsigned int nr_numbers;
};

/* The text lasts for a few more calls, enough for one message. */
static const char *show(struct access *access, uint64_t number)
{
	char *text = access->numbers[access->nr_numbers++ %
				     ARRAY_SIZE(access->numbers)];

	snprintf(text, sizeof(access->numbers[0]),
		 access->decimal ? "%" PRIu64 : "0x%" PRIx64, number);
	return text;
}

static void take_bits(struct access *access, char *high)
{
	access->low = pcm_number("-b", strsep(&high, ":"), 63);
	access->high = high ? pcm_number("-b", high, 63) : access->low;
	access->field = true;
	if (access->low > access->high)
		die(EXIT_FAILURE, "-b takes LOW:HIGH, the lower bit first");
}

/* Returns the next of the tool's own options, or -1. */
static int next_own(struct access *access, int argc, char **argv,
		    const char *shorts)
{
	static const struct option longs[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};

	for (;;) {
		int option = next_option(argc, argv, shorts, longs);

		if (option == 'h')
			pcm_help(access->usage);
		if (option == 'V')
			pcm_version();
		if (option == 'w') {
			access->write = true;
			access->value = pcm_number("-w", optarg, UINT64_MAX);
		} else if (option == 'b') {
			take_bits(access, optarg);
		} else if (option == 'd') {
			access->decimal = true;
		} else {
			return option;
		}
	}
}

static void need_operands(int argc, int count)
{
	if (argc - optind != count)
		die(255, "it takes %d number%s after the options; see --help",
		    count, count > 1 ? "s" : "");
}

static uint64_t field_mask(const struct access *access, unsigned int size)
{
	unsigned int bits = access->field ? access->high - access->low + 1 :
					    8 * size;
	uint64_t mask = UINT64_MAX >> (64 - bits);

	if (access->field && access->high >= 8 * size)
		die(EXIT_FAILURE, "-b: the register has only %u bits",
		    8 * size);
	if (access->value > mask)
		die(EXIT_FAILURE, "-w: %#" PRIx64 " does not fit in %u bits",
		    access->value, bits);
	return mask;
}

static bool fail(const char *what, const char *place)
{
	const char *cause = strerror(errno);

	printf(" %s error!\n", what);
	note("%s error on %s: %s", what, place, cause);
	return false;
}

static bool transfer(struct access *access, const struct hardware_register *reg,
		     const char *place, uint64_t *value)
{
	uint64_t mask = field_mask(access, reg->size);

	*value = 0;
	if (access->write) {
		if (access->field && !read_register(reg, value))
			return fail("Read", place);
		*value = (*value & ~(mask << access->low)) |
			 access->value << access->low;
		printf(" Writing %s to %s\n", show(access, *value), place);
		if (!write_register(reg, *value))
			return fail("Write", place);
	}
	if (!read_register(reg, value))
		return fail("Read", place);
	*value = *value >> access->low & mask;
	if (access->field)
		printf(" Read bits %u:%u value ", access->low, access->high);
	else
		fputs(" Read value ", stdout);
	printf("%s from %s\n", show(access, *value), place);
	return true;
}

struct msr_job {
	bool cpus[KPCM_MAX_CPUS];
	uint32_t address;
	bool hex_cpus;
	FILE *log;
};

static bool visit_cpus(struct access *access, const struct msr_job *job,
		       uint64_t iteration)
{
	bool ok = true;

	for (unsigned int cpu = 0; cpu < KPCM_MAX_CPUS; cpu++) {
		struct hardware_register reg;
		char place[64];
		uint64_t value;

		if (!job->cpus[cpu])
			continue;
		snprintf(place, sizeof(place),
			 job->hex_cpus ? "MSR %s on core 0x%x" :
					 "MSR %s on core %u",
			 show(access, job->address), cpu);
		open_msr(&reg, cpu, job->address, access->write);
		if (!transfer(access, &reg, place, &value))
			ok = false;
		else if (job->log)
			fprintf(job->log, "%" PRIu64 ",%s\n", iteration,
				show(access, value));
		close_register(&reg);
	}
	if (fflush(NULL))
		die(EXIT_FAILURE, "cannot write: %s", strerror(errno));
	return ok;
}

int pcm_msr_main(int argc, char **argv)
{
	struct access access = { .usage = msr_usage };
	const char *list = "0", *log = NULL;
	struct msr_job job = {};
	uint64_t period_ns = 0, iteration = 0;
	char online[4096];
	int option;
	bool ok;

	while ((option = next_own(&access, argc, argv,
				  COMMON_OPTIONS "c:axs:o:")) != -1) {
		if (option == 'a')
			read_line(online, sizeof(online),
				  "/sys/devices/system/cpu/online");
		if (option == 'a' || option == 'c')
			list = option == 'a' ? online : optarg;
		else if (option == 's')
			period_ns = parse_period("-s", optarg);
		else if (option == 'o')
			log = optarg;
		else
			job.hex_cpus = true;
	}
	need_operands(argc, 1);
	job.address = pcm_number("the address", argv[optind], UINT32_MAX);
	pcm_check(kpcm_parse_cpus(list, job.cpus));
	job.log = log ? fopen(log, "we") : NULL;
	if (log && !job.log)
		die(EXIT_FAILURE, "cannot write %s: %s", log, strerror(errno));
	prepare_process();
	do
		ok = visit_cpus(&access, &job, iteration++);
	while (ok && period_ns && !usleep(period_ns / 1000) && !stop_signal);
	if (job.log)
		fclose(job.log);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void list_functions(int detail)
{
	char text[128];
	glob_t found;

	pci_find(&found, -1);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *address = pci_address(&found, i);

		printf("%s ", address);
		pci_describe(address, text);
		if (detail)
			fputs(text, stdout);
		else
			printf("%04lx:%04lx", pci_number(address, "vendor"),
			       pci_number(address, "device"));
		if (detail > 1 && pci_number(address, "numa_node") >= 0)
			printf(" (NUMA node %ld)",
			       pci_number(address, "numa_node"));
		putchar('\n');
	}
	globfree(&found);
}

static bool visit_function(struct access *access, const char *address,
			   uint64_t offset, bool node)
{
	struct hardware_register reg;
	const char *parts[4];
	char place[160], *at = (char *)address;
	uint64_t value;
	bool ok;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		parts[i] = show(access, strtoul(at + (i > 0), &at, 16));
	snprintf(place, sizeof(place), "%s:%s:%s:%s@%s", parts[0], parts[1],
		 parts[2], parts[3], show(access, offset));
	open_pci(&reg, address, offset, 4, access->write);
	ok = transfer(access, &reg, place, &value);
	close_register(&reg);
	if (node && pci_number(address, "numa_node") >= 0)
		printf(" NUMA node: %ld\n", pci_number(address, "numa_node"));
	else if (node)
		puts(" NUMA node: not available");
	return ok;
}

int pcm_pcicfg_main(int argc, char **argv)
{
	struct access access = { .usage = pci_usage };
	bool node = false, list = false, ok = true;
	int option, detail = 0;
	char address[32];
	uint64_t offset;
	glob_t found;
	long id = -1;

	while ((option = next_own(&access, argc, argv,
				  COMMON_OPTIONS "i:nlv")) != -1) {
		if (option == 'i')
			id = (long)pcm_number("-i", optarg, UINT16_MAX);
		node |= option == 'n';
		list |= option == 'l';
		detail += option == 'v';
	}
	if (list) {
		list_functions(detail);
		return EXIT_SUCCESS;
	}
	need_operands(argc, id < 0 ? 5 : 1);
	offset = pcm_number("the offset", argv[argc - 1], 4092);
	if (id < 0) {
		argv += optind;
		snprintf(address, sizeof(address), "%04x:%02x:%02x.%x",
			 (int)pcm_number("the group", argv[0], INT32_MAX),
			 (int)pcm_number("the bus", argv[1], 255),
			 (int)pcm_number("the device", argv[2], 31),
			 (int)pcm_number("the function", argv[3], 7));
		return !visit_function(&access, address, offset, node);
	}
	pci_find(&found, id);
	if (!found.gl_pathc)
		die(EXIT_FAILURE, "no function has the id 8086:%04lx", id);
	for (size_t i = 0; i < found.gl_pathc; i++)
		ok &= visit_function(&access, pci_address(&found, i), offset,
				     node);
	globfree(&found);
	return !ok;
}

static void dump(struct access *access, struct hardware_register *reg,
		 uint64_t address, uint64_t count)
{
	uint64_t value = 0;

	if (access->write || access->field)
		die(EXIT_FAILURE, "-n goes with neither -w nor -b");
	if (reg->offset + count > (uint64_t)getpagesize())
		die(EXIT_FAILURE, "-n: the bytes must be within one page");
	for (uint64_t i = 0; i < count; i++, value >>= 8) {
		if (!(i % reg->size)) {
			read_register(reg, &value);
			reg->offset += reg->size;
		}
		if (!(i % 16))
			printf("%s:", show(access, address + i));
		printf(access->decimal ? " %3u%s" : " %02x%s",
		       (unsigned int)(value & 0xff),
		       i % 16 == 15 || i + 1 == count ? "\n" : "");
	}
}

static void move_to(long cpu)
{
	cpu_set_t set[KPCM_MAX_CPUS / CPU_SETSIZE] = {};

	CPU_SET_S(cpu, sizeof(set), set);
	if (sched_setaffinity(0, sizeof(set), set))
		die(EXIT_FAILURE, "cannot run on CPU %ld: %s", cpu,
		    strerror(errno));
}

int pcm_mmio_main(int argc, char **argv)
{
	struct access access = { .usage = mmio_usage };
	struct hardware_register reg;
	uint64_t address, value, count = 0;
	unsigned int size = 4;
	int option, length;
	char place[96];
	bool ok = true;
	long cpu = -1;

	while ((option = next_own(&access, argc, argv,
				  COMMON_OPTIONS "qc:n:")) != -1) {
		if (option == 'c')
			cpu = (long)pcm_number("-c", optarg, KPCM_MAX_CPUS - 1);
		else if (option == 'n')
			count = pcm_number("-n", optarg, 1024);
		else
			size = 8;
	}
	need_operands(argc, 1);
	address = pcm_number("the address", argv[optind], INT64_MAX);
	length = snprintf(place, sizeof(place), "%u-bit MMIO register %s",
			  8 * size, show(&access, address));
	if (cpu >= 0) {
		move_to(cpu);
		snprintf(place + length, sizeof(place) - length, " on core %ld",
			 cpu);
	}
	open_mmio(&reg, address, size, access.write);
	if (count)
		dump(&access, &reg, address, count);
	else
		ok = transfer(&access, &reg, place, &value);
	close_register(&reg);
	return !ok;
}
