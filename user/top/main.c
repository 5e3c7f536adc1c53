// SPDX-License-Identifier: LGPL-2.1-or-later
/* "kpcm top": its options, its keys and its loop. */
#include <curses.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "screen.h"

static const char usage[] =
	"Usage: kpcm top [OPTION...]\n"
	"Shows the machine live in the terminal. The last line has the keys.\n"
	"\n"
	"  -I, --interval TIME  from 100ms to 1h; 1s by default\n"
	"  -C, --cpus LIST      only these CPUs, such as 0,4-7\n" CHOICE_USAGE;

static const struct option longs[] = {
	{ "cpus", required_argument, NULL, 'C' },
	{},
};

/* What + and - step through. */
static const unsigned int periods_ms[] = { 100,	 200,	500,   1000, 2000,
					   5000, 10000, 30000, 60000 };

struct top {
	struct choice choice;
	struct screen screen;
	struct out *out;
	bool ended;
};

static uint64_t period_at(size_t index)
{
	return periods_ms[index] * (NS_PER_S / 1000);
}

static void read_options(struct top *top, int argc, char **argv)
{
	struct stat_options *options = &top->choice.options;
	int option;

	choice_init(&top->choice, argc);
	while ((option = choice_next_option(argc, argv, ":C:" CHOICE_SHORTS,
					    longs)) != -1) {
		if (option == 'h') {
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		}
		take_stat_option(options, option);
	}
	top->screen.period_ns = options->config.period_ns ?: NS_PER_S;
	if (top->screen.period_ns < period_at(0))
		die(EXIT_USAGE,
		    "top's period is at least 100 ms; 'kpcm stat' takes shorter ones");
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		die(EXIT_USAGE,
		    "top needs a terminal; 'kpcm stat' writes to files and pipes");
}

/* The old session goes first: through perf, two would share the counters. */
static void step_period(struct top *top, bool longer)
{
	struct screen *screen = &top->screen;
	uint64_t period_ns = screen->period_ns;

	for (size_t i = 0; i < ARRAY_SIZE(periods_ms); i++) {
		uint64_t step =
			period_at(longer ? ARRAY_SIZE(periods_ms) - 1 - i : i);

		if (longer ? step > screen->period_ns :
			     step < screen->period_ns)
			period_ns = step;
	}
	if (period_ns == screen->period_ns)
		return;
	view_close(&screen->view);
	if (view_open(&screen->view, &top->choice, period_ns, top->out)) {
		endwin();
		die(EXIT_FAILURE, "%s", kpcm_error());
	}
	screen->period_ns = period_ns;
	screen->paused = false;
}

static int scroll_step(int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PPAGE:
		return 2 - LINES;
	case KEY_NPAGE:
		return LINES - 2;
	case KEY_HOME:
		return -SHRT_MAX;
	case KEY_END:
		return SHRT_MAX;
	default:
		return 0;
	}
}

static void take_key(struct top *top, int key)
{
	struct screen *screen = &top->screen;

	switch (key) {
	case 'q':
		top->ended = true;
		break;
	case '+':
	case '=':
	case '-':
		step_period(top, key != '-');
		break;
	case 's':
		screen->sort++;
		break;
	case 'r':
		screen->reversed = !screen->reversed;
		break;
	case 'c':
		screen->only_cpus = !screen->only_cpus;
		break;
	case ' ':
		screen->paused = !screen->paused;
		break;
	default:
		screen->scroll += scroll_step(key);
	}
}

static void turn(struct top *top)
{
	struct screen *screen = &top->screen;
	struct pollfd fds[] = {
		{ STDIN_FILENO, POLLIN, 0 },
		{ screen->paused ? -1 : kpcm_fd(screen->view.monitor), POLLIN,
		  0 },
	};

	screen_draw(screen);
	/* A resize interrupts this, and then reads as a key. */
	poll(fds, ARRAY_SIZE(fds), -1);
	if (fds[1].revents)
		view_update(&screen->view);
	top->ended = fds[0].revents & (POLLHUP | POLLERR);
	for (int key; !top->ended && (key = getch()) != ERR;) {
		take_key(top, key);
		screen_draw(screen);
	}
}

int main(int argc, char **argv)
{
	static struct top top = { .screen.sort = 1 };
	struct screen *screen = &top.screen;

	read_options(&top, argc, argv);
	choice_open(&top.choice);
	top.out = out_open(NULL, STDOUT_FILENO);
	screen->info = kpcm_info(top.choice.machine);
	check(view_open(&screen->view, &top.choice, screen->period_ns,
			top.out));
	note_columns(screen->view.monitor);
	screen_open();
	while (!top.ended && !stop_signal)
		turn(&top);
	return EXIT_SUCCESS;
}
