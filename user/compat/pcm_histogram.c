// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-bw-histogram: how often each socket's bandwidth is at each level. */
#include <inttypes.h>
#include <math.h>

#include "pcm_run.h"

#define PERIOD_NS 5000000
#define NR_BINS 1024
#define MAX_SECONDS (366 * 86400)

static const char usage[] =
	"Usage: pcm-bw-histogram DURATION\n"
	"Samples memory bandwidth every 5 ms, and prints a histogram for each socket.\n"
	"DURATION is in seconds, or ends in s, m, h or d.\n";

struct chart {
	const struct row *socket;
	const char *title;
	const struct kpcm_value *mb_s;
	unsigned int bin_gb_s;
	uint64_t total;
	uint64_t bins[NR_BINS];
};

struct histogram {
	struct pcm_run run;
	struct chart *charts;
	size_t nr_charts;
};

static uint64_t parse_duration(const char *text)
{
	static const char units[] = "smhd";
	static const double scales[] = { 1, 60, 3600, 86400, 1 };
	char *end;
	double seconds = strtod(text, &end);
	const char *unit = strchr(units, *end);

	seconds *= unit && (!*end || !end[1]) ? scales[unit - units] : 0;
	if (!(seconds > 0 && seconds <= MAX_SECONDS))
		die(EXIT_FAILURE,
		    "give a duration such as 30 or 5m, of at most 366d; not '%s'",
		    text);
	return (uint64_t)ceil(seconds * 1e9 / PERIOD_NS);
}

static void add_chart(struct histogram *histogram, struct row *socket,
		      const char *title, const char *name)
{
	struct chart *chart = &histogram->charts[histogram->nr_charts++];

	chart->socket = socket;
	chart->title = title;
	chart->mb_s = sheet_value(&histogram->run.sheet, socket, name);
	chart->bin_gb_s = strcmp(name, "all") ? 1 : 10;
}

static void tally(void *data, const struct kpcm_sample *sample)
{
	struct histogram *histogram = data;

	(void)sample;
	sheet_load(&histogram->run.sheet);
	for (size_t i = 0; i < histogram->nr_charts; i++) {
		struct chart *chart = &histogram->charts[i];
		double bin = chart->mb_s->value / 1000 / chart->bin_gb_s;

		if (!(bin < NR_BINS))
			continue;
		pcm_heed(&histogram->run, chart->mb_s);
		chart->bins[(size_t)bin]++;
		chart->total++;
	}
}

static void write_chart(struct out *out, const struct chart *chart)
{
	out_format(out, "%sbandwidth(GB/s),count,time(%%),chart\n",
		   chart->title);
	for (unsigned int i = 0; i < NR_BINS; i++) {
		double percent;

		if (!chart->bins[i])
			continue;
		percent = 100.0 * (double)chart->bins[i] / (double)chart->total;
		out_format(out, "%u-%u\t,%" PRIu64 "\t,%3.2f\t,",
			   i * chart->bin_gb_s, (i + 1) * chart->bin_gb_s,
			   chart->bins[i], percent);
		for (int marks = 0; marks < percent; marks++)
			out_char(out, '#');
		out_char(out, '\n');
	}
}

static void start(struct histogram *histogram)
{
	struct pcm_run *run = &histogram->run;
	bool pmm;

	pcm_open(run, KPCM_PER(KPCM_SCOPE_SOCKET));
	pmm = pcm_has(run, "pmm_read");
	pcm_want(run, "pmm_read pmm_write");
	pcm_formula(run, "all", "mem_mb_s%s",
		    pmm ? " + pcm_pmm_read + pcm_pmm_write" : "");
	pcm_start(run, "all", "memory channels");
	histogram->charts = must(calloc(kpcm_nr_rows(run->monitor),
					3 * sizeof(*histogram->charts)));
	for (struct row *row = run->sheet.sockets; row; row = row->next) {
		add_chart(histogram, row, pmm ? "Memory " : "", "all");
		if (pmm) {
			add_chart(histogram, row, "PMM read ", "pmm_read");
			add_chart(histogram, row, "PMM write ", "pmm_write");
		}
	}
}

int pcm_histogram_main(int argc, char **argv)
{
	struct histogram histogram = {
		.run = { .argv = argv + 1, .config.period_ns = PERIOD_NS },
	};
	struct pcm_run *run = &histogram.run;

	if (argc != 2)
		die(EXIT_FAILURE, "give one duration; see --help");
	if (pcm_flag(run, "h help"))
		pcm_help(usage);
	run->loop.count = parse_duration(argv[1]);
	start(&histogram);
	run->loop.take = tally;
	run->loop.data = &histogram;
	loop_run(&run->loop);
	for (size_t i = 0; i < histogram.nr_charts; i++) {
		const struct chart *chart = &histogram.charts[i];

		if (!i || chart->socket != chart[-1].socket)
			out_format(run->out,
				   "============ Socket %u ============\n",
				   chart->socket->info->socket);
		write_chart(run->out, chart);
	}
	free(histogram.charts);
	pcm_close(run);
	return EXIT_SUCCESS;
}
