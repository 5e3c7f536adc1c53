/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the subcommands share. */
#ifndef CLI_H
#define CLI_H

#include <errno.h>
#include <getopt.h>
#include <kpcm.h>
#include <signal.h>
#include <sys/resource.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define NS_PER_S 1000000000ULL

#define EXIT_USAGE 2

/* Each returns the exit status. */
int stat_main(int argc, char **argv);
int list_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int serve_main(int argc, char **argv);
int top_main(int argc, char **argv);
/* "kpcm doctor --verify". Returns whether all that was compared agrees. */
bool verify(void);

/* cli.c */

/* Messages go to stderr, after the program's name. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
__attribute__((format(printf, 2, 3), noreturn)) void
die(int status, const char *format, ...);
/* Dies of a library error: with EXIT_USAGE if the request is at fault. */
int check(int result);
/* Dies if it is NULL. */
void *must(void *allocation);

/* getopt_long(), dying of bad options. @shorts starts with "+:" or ":". */
int next_option(int argc, char **argv, const char *shorts,
		const struct option *longs);
/* These die of bad text, and name @option. @choices ends with NULL. */
size_t parse_choice(const char *option, const char *text,
		    const char *const *choices);
uint64_t parse_count(const char *option, const char *text, uint64_t limit);
uint64_t parse_period(const char *option, const char *text);
uint64_t parse_span(const char *option, const char *text);
enum kpcm_source parse_source(const char *text);

/* Takes the next item off a list. Commas between slashes do not split it. */
char *next_item(char **list);

/* Dies if it cannot. Without @folder, KPCM_EVENT_FOLDER may name one. */
struct kpcm_machine *open_machine(enum kpcm_source source, const char *folder);

/* Dies if it cannot, and tells its warnings. */
struct kpcm_group *load_group(struct kpcm_machine *machine, const char *name);

/*
 * Why a column cannot be measured, without starting to; else NULL. Free it.
 * @add is kpcm_add_metric() or kpcm_add_event().
 */
char *find_problem(struct kpcm_machine *machine,
		   const struct kpcm_config *config,
		   int (*add)(struct kpcm_monitor *, const char *),
		   const char *name);

const char *engine_name(enum kpcm_engine engine);

/* Tells which columns are missing or narrowed, and why. */
void note_columns(const struct kpcm_monitor *monitor);
/* Likewise, in other words than column_remark()'s. "" is no remark. */
void note_remarks(const struct kpcm_monitor *monitor,
		  const char *(*remark)(const struct kpcm_column *));
const char *column_remark(const struct kpcm_column *column);

/* For layouts with no place for coverage. That of @least starts as 1. */
void keep_least_covered(struct kpcm_value *least,
			const struct kpcm_value *value);
void note_coverage(const char *what, const struct kpcm_value *least);

/* private.c */

/* Where a file of lib/kpcm is. The text lasts until the next call. */
const char *private_path(const char *file);

/* process.c */

/* Set by SIGINT, SIGTERM and SIGHUP, which also interrupt kpcm_next(). */
extern volatile sig_atomic_t stop_signal;

/* Raises their limit: perf takes one for each event on each CPU. */
void prepare_descriptors(void);
/* Does that, and catches those signals. */
void prepare_process(void);

/* The command finds the process as it was before prepare_process(). */
pid_t command_start(char **argv);
/* Returns its exit status as a shell would. Passes on signals to stop. */
int command_wait(pid_t pid, struct rusage *usage);
/* A descriptor that polls readable once the process has ended. */
int process_watch(pid_t pid);

#endif /* CLI_H */
