// SPDX-License-Identifier: LGPL-2.1-or-later
#include <inttypes.h>
#include <stdarg.h>
#include <unistd.h>

#include "pcm_run.h"

int pcm_check(int result)
{
	if (result < 0)
		die(EXIT_FAILURE, "%s", kpcm_error());
	return result;
}

void pcm_open(struct pcm_run *run, unsigned int rows)
{
	struct kpcm_config *config = &run->config;

	if (!config->period_ns && !run->command)
		config->period_ns = (uint64_t)(1e9 * (run->default_delay ?: 1));
	if (run->command || run->on_sample)
		config->batch_ns = config->period_ns;
	else
		fit_batch(config, run->loop.count);
	/* The library has one row for a process. */
	if (config->target == KPCM_TARGET_PROCESS)
		rows &= ~(KPCM_PER(KPCM_SCOPE_CPU) | KPCM_PER(KPCM_SCOPE_DIE));
	config->rows = rows | KPCM_PER(KPCM_SCOPE_SYSTEM);
	run->machine = run->machine ?: open_machine(KPCM_SOURCE_AUTO, NULL);
	pcm_check(kpcm_monitor_new(run->machine, config, &run->monitor));
}

int pcm_formula(struct pcm_run *run, const char *name, const char *format, ...)
{
	char formula[512];
	va_list args;

	va_start(args, format);
	vsnprintf(formula, sizeof(formula), format, args);
	va_end(args);
	return pcm_check(kpcm_add_formula(run->monitor, name, "", formula));
}

static int add_quantity(struct kpcm_monitor *monitor, const char *name)
{
	char formula[64];

	snprintf(formula, sizeof(formula), "pcm_%s", name);
	return kpcm_add_formula(monitor, name, "", formula);
}

bool pcm_has(struct pcm_run *run, const char *name)
{
	char *problem =
		find_problem(run->machine, &run->config, add_quantity, name);
	bool has = !problem;

	free(problem);
	return has;
}

void pcm_want(struct pcm_run *run, const char *names)
{
	char *copy = must(strdup(names)), *rest = copy;

	for (const char *name; (name = strsep(&rest, " "));)
		pcm_check(add_quantity(run->monitor, name));
	free(copy);
}

static void hide_cpus(struct pcm_run *run, const bool *shown)
{
	for (struct row **link = &run->sheet.cpus; *link;) {
		if (shown[(*link)->info->cpu])
			link = &(*link)->next;
		else
			*link = (*link)->next;
	}
}

void pcm_start(struct pcm_run *run, const char *needed, const char *what)
{
	const char *fallback = kpcm_info(run->machine)->fallback, *problem;
	bool shown[KPCM_MAX_CPUS];
	int err;

	if (run->shown_cpus)
		pcm_check(kpcm_parse_cpus(run->shown_cpus, shown));
	if (fallback && !run->silent)
		note("using perf, since %s", fallback);
	prepare_process();
	err = kpcm_start(run->monitor);
	sheet_init(&run->sheet, run->monitor);
	problem = kpcm_column(run->monitor, sheet_find(&run->sheet, needed))
			  ->problem;
	if (problem)
		die(EXIT_FAILURE, "cannot measure %s: %s", what, problem);
	pcm_check(err);
	if (run->shown_cpus)
		hide_cpus(run, shown);
	if (run->csv)
		run->sheet.missing = NULL;
	run->out = out_open(run->output, STDOUT_FILENO);
	run->loop.monitor = run->monitor;
	run->loop.out = run->out;
	run->loop.watch = -1;
}

/* The layouts have no place for coverage, so each doubt is told once. */
static void tell_doubts(struct pcm_run *run)
{
	unsigned int fresh = run->sheet.doubts & ~run->told;

	run->told |= fresh;
	if (fresh >> KPCM_TIME_SHARED & 1)
		note("counters are time-shared: some values are scaled up from a part of the interval");
	if (fresh >> KPCM_EXCLUDED & 1)
		note("isolated CPUs are left out of the totals");
	if (fresh >> KPCM_LOST & 1)
		note("counters were lost for a while: some values cover only a part of the interval");
}

void pcm_heed(struct pcm_run *run, const struct kpcm_value *value)
{
	run->sheet.doubts |= 1U << value->status;
	if (run->sheet.doubts != run->told)
		tell_doubts(run);
}

static void take(void *data, const struct kpcm_sample *sample)
{
	struct pcm_run *run = data;

	sheet_load(&run->sheet);
	if (run->on_sample)
		run->on_sample(run);
	sheet_write(&run->sheet, sample, run->out);
	if (run->sheet.doubts != run->told && !run->silent)
		tell_doubts(run);
}

/* As in Intel's tools. The command has started, and does not inherit this. */
static void adjust_signals(void)
{
	struct sigaction stop;

	sigaction(SIGINT, NULL, &stop);
	sigaction(SIGQUIT, &stop, NULL);
	signal(SIGHUP, SIG_IGN);
	signal(SIGUSR1, SIG_IGN);
	signal(SIGUSR2, SIG_IGN);
}

static void follow_command(struct pcm_run *run)
{
	bool rest = true;
	int status;
	pid_t pid;

	out_flush(run->out);
	pid = command_start(run->command);
	adjust_signals();
	if (run->config.period_ns) {
		run->loop.watch = process_watch(pid);
		rest = loop_run(&run->loop);
	}
	status = command_wait(pid, NULL);
	if (rest)
		loop_take_rest(&run->loop);
	if (!run->silent)
		fprintf(stderr, "Program exited with status %d\n", status);
}

int pcm_sample(struct pcm_run *run)
{
	struct loop *loop = &run->loop;

	loop->take = take;
	loop->data = run;
	if (run->command) {
		follow_command(run);
	} else {
		if (run->config.target == KPCM_TARGET_PROCESS)
			loop->watch = process_watch(run->config.pid);
		adjust_signals();
		if (loop_run(loop) && loop->watch >= 0)
			loop_take_rest(loop);
	}
	if (loop->sample.missed && !run->silent)
		note("%" PRIu64
		     " periods have no sample of their own; later samples have their counts",
		     loop->sample.missed);
	pcm_close(run);
	return EXIT_SUCCESS;
}

void pcm_close(struct pcm_run *run)
{
	out_close(run->out);
	sheet_free(&run->sheet);
	kpcm_monitor_free(run->monitor);
	kpcm_close(run->machine);
}

size_t pcm_nr_counters(const struct pcm_run *run)
{
	const struct kpcm_unit *unit;

	for (size_t i = 0; (unit = kpcm_unit(run->machine, i)); i++)
		if (!strncmp(unit->name, "cpu", 3) && unit->nr_counters)
			return unit->nr_counters;
	return 4;
}

int pcm_channel(const struct pcm_run *run, const struct row *box)
{
	int number = (int)box->info->box;

	/* AMD's boxes are numbered through all sockets. */
	if (pcm_is(run, "amd")) {
		while (box > run->sheet.rows && box[-1].next == box)
			box--;
		return number - (int)box->info->box;
	}
	/* Ice Lake-SP's controllers have three boxes and two channels. */
	if (!pcm_is(run, "icx") || !strstr(kpcm_info(run->machine)->id, "-6A"))
		return number;
	return number - number / 3;
}
