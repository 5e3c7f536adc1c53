// SPDX-License-Identifier: LGPL-2.1-or-later
/* Signals, and the command that is measured. */
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"

volatile sig_atomic_t stop_signal;

/* Whoever started a command with SIGCHLD ignored must still get its status. */
static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGALRM, SIGCHLD };
static struct sigaction old_actions[ARRAY_SIZE(caught)];
static struct rlimit old_files;
static volatile sig_atomic_t to_pass_on;

static void on_signal(int number, siginfo_t *info, void *context)
{
	(void)context;
	if (number != SIGALRM || !stop_signal) {
		stop_signal = number;
		/* The terminal has signalled the command already. */
		to_pass_on = info->si_code == SI_KERNEL ? 0 : number;
	}
	/* If this came just before a wait began, the alarm ends that wait. */
	alarm(1);
}

void prepare_descriptors(void)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &old_files);
	files = (struct rlimit){ old_files.rlim_max, old_files.rlim_max };
	setrlimit(RLIMIT_NOFILE, &files);
}

void prepare_process(void)
{
	struct sigaction stop = { .sa_sigaction = on_signal,
				  .sa_flags = SA_SIGINFO };
	struct sigaction plain = { .sa_handler = SIG_DFL };

	for (size_t i = 0; i < ARRAY_SIZE(caught); i++) {
		sigaction(caught[i], NULL, &old_actions[i]);
		/* Under nohup, a hang-up is no reason to stop. */
		if (caught[i] != SIGHUP || old_actions[i].sa_handler != SIG_IGN)
			sigaction(caught[i],
				  caught[i] == SIGCHLD ? &plain : &stop, NULL);
	}
	prepare_descriptors();
}

pid_t command_start(char **argv)
{
	pid_t pid = fork();
	int status;

	if (pid < 0)
		die(EXIT_FAILURE, "cannot start %s: %s", *argv,
		    strerror(errno));
	if (pid)
		return pid;
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaction(caught[i], &old_actions[i], NULL);
	setrlimit(RLIMIT_NOFILE, &old_files);
	execvp(*argv, argv);
	status = errno == ENOENT ? 127 : 126;
	note("cannot run %s: %s", *argv, strerror(errno));
	_exit(status);
}

int command_wait(pid_t pid, struct rusage *usage)
{
	int status;

	for (;;) {
		int number = to_pass_on;

		to_pass_on = 0;
		if (number)
			kill(pid, number);
		if (wait4(pid, &status, 0, usage) == pid)
			break;
		if (errno != EINTR)
			die(EXIT_FAILURE, "cannot wait for the command: %s",
			    strerror(errno));
	}
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) :
				     WEXITSTATUS(status);
}

int process_watch(pid_t pid)
{
	int fd = (int)syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0)
		die(EXIT_FAILURE, "cannot follow process %d: %s", pid,
		    errno == EINVAL || errno == ENOENT ?
			    "it is a thread of another" :
			    strerror(errno));
	return fd;
}
