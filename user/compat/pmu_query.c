// SPDX-License-Identifier: LGPL-2.1-or-later
/* pmu-query: finds core events, and gives them in pcm-core's syntax. */
#include <inttypes.h>

#include "pcm_run.h"

static const char usage[] =
	"Usage: pmu-query [OPTION...]\n"
	"Reads parts of names from stdin, and prints the core events that have them,\n"
	"for 'pcm-core -e'. It downloads nothing.\n"
	"\n"
	"  -f, --file LIST     the events of these perfmon JSON files instead\n"
	"  -a, --all           print every name and description, and exit\n"
	"      --processor ID  of that processor, such as skx or GenuineIntel-6-8F\n"
	"  -h, --help          show this\n";

struct query {
	struct kpcm_machine *machine;
	bool files;
	const char *part; /* NULL for all, without their codes */
};

static void print_code(const struct kpcm_code *code, const char *name)
{
	static const struct {
		const char *name;
		unsigned int shift, mask;
	} fields[] = { { "inv", 23, 1 },
		       { "any", 21, 1 },
		       { "edge", 18, 1 },
		       { "cmask", 24, 0xff } };
	uint64_t config = code->config;

	/* AMD's event numbers go on at bit 32. */
	printf("cpu/umask=0x%02" PRIX64 ",event=0x%02" PRIX64 ",name=%s",
	       config >> 8 & 0xff, (config & 0xff) | (config >> 24 & 0xf00),
	       name);
	if (code->config1)
		printf(",offcore_rsp=0x%" PRIX64, code->config1);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (config >> fields[i].shift & fields[i].mask)
			printf(",%s=%" PRIu64, fields[i].name,
			       config >> fields[i].shift & fields[i].mask);
	puts("/");
}

static int visit(const struct kpcm_event_name *name, void *data)
{
	const struct query *query = data;
	struct kpcm_event event;

	if (strncmp(name->unit, "cpu", 3) != 0 ||
	    (query->files && strcmp(name->origin, "json") != 0) ||
	    (query->part && !strcasestr(name->name, query->part)))
		return 0;
	printf("%s:%s\n", name->name, name->description);
	if (query->part &&
	    !kpcm_event_resolve(query->machine, name->name, &event))
		for (size_t i = 0; i < event.nr_codes; i++)
			print_code(&event.codes[i], name->name);
	return 0;
}

static void converse(struct query *query)
{
	char *line = NULL;
	size_t size = 0;

	for (;;) {
		fputs("Event to query (empty enter to quit):", stdout);
		fflush(stdout);
		if (getline(&line, &size, stdin) < 0)
			break;
		line[strcspn(line, "\r\n")] = '\0';
		if (!*line)
			break;
		query->part = line;
		kpcm_event_each(query->machine, visit, query);
	}
	putchar('\n');
	free(line);
}

int pmu_query_main(int argc __attribute__((unused)), char **argv)
{
	struct pcm_run run = { .argv = argv };
	char *files = NULL, *processor = NULL;
	struct query query = {};
	bool all = false;

	while (pcm_next_option(&run)) {
		if (pcm_flag(&run, "h help"))
			pcm_help(usage);
		else if (pcm_flag(&run, "a all"))
			all = true;
		else if (pcm_flag(&run, "d download"))
			note("nothing is downloaded; -f reads perfmon's files");
		else if (!pcm_take(&run, "f file", &files) &&
			 !pcm_take(&run, "processor", &processor))
			die(254, "unknown option %s; see --help", *run.argv);
	}
	if (processor)
		pcm_check(kpcm_open_offline(processor, &query.machine));
	else
		query.machine = open_machine(KPCM_SOURCE_AUTO, NULL);
	query.files = files;
	while (files)
		if (kpcm_event_folder(query.machine, strsep(&files, ",")))
			die(255, "%s", kpcm_error());
	if (all)
		kpcm_event_each(query.machine, visit, &query);
	else
		converse(&query);
	kpcm_close(query.machine);
	return EXIT_SUCCESS;
}
