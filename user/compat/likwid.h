/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of likwid-perfctr. */
#ifndef LIKWID_H
#define LIKWID_H

#include "cli/cli.h"
#include "cli/out.h"

struct likwid_options {
	const char **groups; /* free it */
	size_t nr_groups;
	const char *cpus;
	bool pin;
	uint64_t skip; /* bit n leaves the command's nth new thread unpinned */
	uint64_t duration_ns; /* -S */
	uint64_t period_ns; /* -t */
	uint64_t turn_ns; /* -T */
	bool marker;
	bool csv;
	bool stats;
	char *output; /* free it */
	int query; /* the option that asks for a listing; else 0 */
	const char *search; /* -E */
	char **command;
};

struct likwid_cpus {
	unsigned int numbers[KPCM_MAX_CPUS];
	size_t count;
};

struct likwid_run {
	struct likwid_options options;
	struct kpcm_machine *machine;
	struct kpcm_group **groups; /* one for each in the options */
	struct likwid_cpus listed; /* in the order given, repeats included */
	struct likwid_cpus cpus; /* without repeats */
	struct out *out;
};

/* likwid_options.c */
void likwid_parse_options(int argc, char **argv,
			  struct likwid_options *options);

/* likwid_cpus.c: dies of a bad list. Without @text, all that are allowed. */
void likwid_parse_cpus(const struct kpcm_machine *machine, const char *text,
		       struct likwid_cpus *cpus);

/* likwid_command.c */
/* Free it. */
char *likwid_join_cpus(const struct likwid_cpus *cpus, char separator);
/* Adds a library of ours to LD_PRELOAD, or tells that it cannot. */
bool likwid_preload(const char *file);
/* Pins it if -C asks for that. */
pid_t likwid_start_command(const struct likwid_run *run);

/* likwid_info.c */
/* The processor's name, type and clock, between rules. */
void likwid_print_banner(const struct likwid_run *run);
/* The same in CSV, in lines of @width fields. */
void likwid_print_csv_info(const struct likwid_run *run, size_t width);
void likwid_print_rule(struct out *out);
/* Answers options.query. */
void likwid_print_query(const struct likwid_run *run);

/* likwid_table.c */

/* Its first row has the headings. */
struct likwid_table {
	size_t nr_columns;
	size_t nr_texts; /* the columns on the left that are not numbers */
	char **cells; /* by row, then by column */
	size_t nr_cells;
};

__attribute__((format(printf, 2, 3))) void
likwid_add_cell(struct likwid_table *table, const char *format, ...);
/* "-" for NaN. */
void likwid_add_number(struct likwid_table *table, double number);
/* Pads a CSV line of @fields with empty ones. */
void likwid_end_line(struct out *out, size_t fields, size_t width);
/* Framed or, with -O, as CSV in lines of @width fields. Frees the cells. */
void likwid_print_table(const struct likwid_run *run,
			struct likwid_table *table, size_t width);

/* likwid_report.c */

/* One group's values, over a whole run or in one region. */
struct likwid_result {
	size_t group;
	const unsigned int *cpus;
	size_t nr_cpus;
	/* By CPU, then as kpcm_add_group() orders events and metrics. */
	const struct kpcm_value *values;
	const double *seconds; /* by CPU */
	const char *region; /* or NULL */
	const uint64_t *calls; /* of the region, by CPU */
};

void likwid_print_result(const struct likwid_run *run,
			 const struct likwid_result *result);

/* likwid_session.c */

struct likwid_session {
	struct kpcm_monitor *monitor;
	size_t first, end; /* of the run's groups */
	size_t nr_columns; /* a timeline has events only where no metrics are */
	struct kpcm_value
		*values; /* by row, then by column: the caller fills them */
	/* Which of those each CPU shows: by column, then by CPU. */
	const struct kpcm_value **sources;
};

void likwid_session_start(const struct likwid_run *run,
			  struct likwid_session *session, size_t first,
			  size_t end);
/* Tells what is missing, and why. */
void likwid_session_explain(const struct likwid_run *run,
			    const struct likwid_session *session);
void likwid_session_stop(struct likwid_session *session);

/* A file each. They return the exit status. */
int likwid_markers(const struct likwid_run *run);
int likwid_measure(const struct likwid_run *run);
int likwid_timeline(const struct likwid_run *run);

#endif /* LIKWID_H */
