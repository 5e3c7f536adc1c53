// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-bw-histogram: how often each socket's bandwidth is at each level. */
#include <inttypes.h>
#include <math.h>

#include "cli/histogram.h"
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
	double bounds[NR_BINS]; /* in GB/s */
	struct histogram histogram;
};

struct survey {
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

static void add_chart(struct survey *survey, struct row *socket,
		      const char *title, const char *name)
{
	struct chart *chart = &survey->charts[survey->nr_charts++];
	double step = strcmp(name, "all") ? 1 : 10;

	chart->socket = socket;
	chart->title = title;
	chart->mb_s = sheet_value(&survey->run.sheet, socket, name);
	for (int i = 0; i < NR_BINS; i++)
		chart->bounds[i] = step * (i + 1);
	histogram_init(&chart->histogram, chart->bounds, NR_BINS);
}

static void tally(void *data, const struct kpcm_sample *sample)
{
	struct survey *survey = data;

	(void)sample;
	sheet_load(&survey->run.sheet);
	for (size_t i = 0; i < survey->nr_charts; i++) {
		struct chart *chart = &survey->charts[i];

		if (histogram_add(&chart->histogram, chart->mb_s->value / 1000))
			pcm_heed(&survey->run, chart->mb_s);
	}
}

static void write_chart(struct out *out, const struct chart *chart)
{
	out_format(out, "%sbandwidth(GB/s),count,time(%%),chart\n",
		   chart->title);
	for (unsigned int i = 0; i < NR_BINS; i++) {
		uint64_t count = chart->histogram.counts[i];
		double percent;

		if (!count)
			continue;
		percent =
			100.0 * (double)count / (double)chart->histogram.total;
		out_format(out, "%.0f-%.0f\t,%" PRIu64 "\t,%3.2f\t,",
			   i ? chart->bounds[i - 1] : 0, chart->bounds[i],
			   count, percent);
		for (int marks = 0; marks < percent; marks++)
			out_char(out, '#');
		out_char(out, '\n');
	}
}

static void start(struct survey *survey)
{
	struct pcm_run *run = &survey->run;
	bool pmm;

	pcm_open(run, KPCM_PER(KPCM_SCOPE_SOCKET));
	pmm = pcm_has(run, "pmm_read");
	pcm_want(run, "pmm_read pmm_write");
	pcm_formula(run, "all", "mem_mb_s%s",
		    pmm ? " + pcm_pmm_read + pcm_pmm_write" : "");
	pcm_start(run, "all", "memory channels");
	survey->charts = must(calloc(kpcm_nr_rows(run->monitor),
				     3 * sizeof(*survey->charts)));
	for (struct row *row = run->sheet.sockets; row; row = row->next) {
		add_chart(survey, row, pmm ? "Memory " : "", "all");
		if (pmm) {
			add_chart(survey, row, "PMM read ", "pmm_read");
			add_chart(survey, row, "PMM write ", "pmm_write");
		}
	}
}

int pcm_histogram_main(int argc, char **argv)
{
	struct survey survey = {
		.run = { .argv = argv + 1, .config.period_ns = PERIOD_NS },
	};
	struct pcm_run *run = &survey.run;

	if (argc != 2)
		die(EXIT_FAILURE, "give one duration; see --help");
	if (pcm_flag(run, "h help"))
		pcm_help(usage);
	run->loop.count = parse_duration(argv[1]);
	start(&survey);
	run->loop.take = tally;
	run->loop.data = &survey;
	loop_run(&run->loop);
	for (size_t i = 0; i < survey.nr_charts; i++) {
		const struct chart *chart = &survey.charts[i];

		if (!i || chart->socket != chart[-1].socket)
			out_format(run->out,
				   "============ Socket %u ============\n",
				   chart->socket->info->socket);
		write_chart(run->out, chart);
		free(chart->histogram.counts);
	}
	free(survey.charts);
	pcm_close(run);
	return EXIT_SUCCESS;
}
