// SPDX-License-Identifier: LGPL-2.1-or-later
/* Programs with regions, for the rig. Each prints lines of "name value". */
#include <dirent.h>
#include <kpcm.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loop.h"

#define MILLION 1000000

static void pause_ms(unsigned int ms)
{
	usleep(1000 * ms);
}

static void tell_model(const char *command)
{
	char line[256];

	snprintf(line, sizeof(line), "rigctl %s", command);
	if (system(line))
		exit(EXIT_FAILURE);
}

/* A missing value prints as its status. */
static void show(const char *region, const char *metric)
{
	struct kpcm_value value;
	int err = kpcm_region_value(kpcm_region_get(region), metric, &value);

	printf("%s.%s ", region, metric);
	if (err)
		printf("%s\n", strerrorname_np(-err));
	else
		printf("%.9g\n", value.value);
	printf("%s.%s.status %s\n", region, metric,
	       kpcm_status_name(value.status));
}

static void count(const char *name, unsigned long instructions)
{
	struct kpcm_region *region = kpcm_region_get(name);

	kpcm_region_begin(region);
	spin(instructions);
	kpcm_region_end(region);
}

/* The first call of each region faults its code and its slot in. */
static void warm(const char *name)
{
	count(name, 2);
	kpcm_region_reset(kpcm_region_get(name));
}

static void rest(const char *name, unsigned int ms)
{
	KPCM_REGION(name);

	pause_ms(ms);
}

static void set_memory(unsigned int reads, unsigned int writes, int watts)
{
	char command[128];

	snprintf(
		command, sizeof(command),
		"set 'socket*/imc*/cas_read' %u 'socket*/imc*/cas_write' %u 'socket*/package_w' %d",
		reads, writes, watts);
	tell_model(command);
}

static void two_functions(void)
{
	for (int turn = 0; turn < 2; turn++) {
		set_memory(10 * MILLION, 5 * MILLION, 50);
		rest("func1", 8000);
		set_memory(40 * MILLION, MILLION, 120);
		rest("func2", 8000);
	}
	rest("brief", 1);
	rest("middling", 500);
	for (const char *const *name =
		     (const char *const[]){ "func1", "func2", "brief",
					    "middling", NULL };
	     *name; name++) {
		show(*name, "mem_read_mb_s");
		show(*name, "mem_write_mb_s");
		show(*name, "package_w");
		show(*name, "time_s");
		show(*name, "calls");
	}
}

static void *neighbour(void *stop)
{
	while (!__atomic_load_n((bool *)stop, __ATOMIC_RELAXED))
		spin(1000);
	return NULL;
}

static void wander(void)
{
	struct kpcm_region *region = kpcm_region_get("moved");

	kpcm_region_begin(region);
	for (int cpu = 0; cpu < 4; cpu++) {
		pin(cpu);
		spin(MILLION / 4);
	}
	kpcm_region_end(region);
	printf("last_cpu %d\n", sched_getcpu());
}

static void nest(int depth)
{
	KPCM_REGION("outer");

	count("inner", MILLION);
	if (!depth)
		return;
	spin(MILLION);
	nest(depth - 1);
}

static void loops(void)
{
	static const char *const names[] = { "alone", "short", "crowded",
					     "moved", "outer", "inner" };
	pthread_t other;
	struct rusage before, after;
	bool stop = false;

	pin(0);
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		warm(names[i]);
	count("alone", MILLION);
	count("short", 50000);

	pthread_create(&other, NULL, neighbour, &stop);
	getrusage(RUSAGE_THREAD, &before);
	for (int i = 0; i < 40; i++)
		count("crowded", MILLION);
	getrusage(RUSAGE_THREAD, &after);
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	pthread_join(other, NULL);
	printf("preemptions %ld\n", after.ru_nivcsw - before.ru_nivcsw);

	wander();
	nest(2);
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		show(names[i], "instructions:u");
		show(names[i], "calls");
		show(names[i], "time_s");
	}
}

/* Thread n is inside from second n to second n + 2. */
static void *overlap_one(void *number)
{
	pause_ms(1000 * (uintptr_t)number);
	{
		KPCM_REGION("shared");

		spin(MILLION * ((uintptr_t)number + 1));
		pause_ms(2000);
	}
	return NULL;
}

static void overlap(void)
{
	pthread_t threads[3];

	warm("shared");
	for (uintptr_t i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, overlap_one, (void *)i);
	pause_ms(2500);
	show("shared", "mem_read_mb_s");
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}

static void family(void)
{
	struct kpcm_region *open = kpcm_region_get("open");
	int status;

	warm("work");
	count("work", MILLION);
	kpcm_region_begin(open);
	if (!fork()) {
		printf("child_end %s\n",
		       strerrorname_np(-kpcm_region_end(open)));
		warm("work");
		count("work", 3 * MILLION);
		exit(EXIT_SUCCESS);
	}
	wait(&status);
	printf("parent_end %d\nchild_status %d\n", kpcm_region_end(open),
	       status);
	count("work", MILLION);
}

static void long_and_sleepy(void)
{
	{
		KPCM_REGION("long");

		spin(100 * MILLION);
		pause_ms(1000);
	}
	show("long", "instructions:u");
}

static int count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static void *work(void *name)
{
	count(name, MILLION);
	return NULL;
}

static void in_thread(const char *name)
{
	pthread_t thread;

	pthread_create(&thread, NULL, work, (void *)name);
	pthread_join(thread, NULL);
}

static void starve(void)
{
	int before;

	warm("fed");
	before = count_descriptors();
	in_thread("fed");
	printf("leaked %d\n", count_descriptors() - before);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3, 3 });
	in_thread("starved");
	show("fed", "instructions:u");
	show("starved", "instructions:u");
	show("starved", "calls");
}

/* A tracer sees each call twice. Leaving takes one, which never returns. */
static void trace_edges(void)
{
	pid_t child = fork();
	int status, stops = 0;

	if (!child) {
		warm("empty");
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		kill(getpid(), SIGSTOP);
		for (int i = 0; i < 100; i++)
			count("empty", 2);
		_exit(EXIT_SUCCESS);
	}
	for (wait(&status); WIFSTOPPED(status); wait(&status)) {
		stops += WSTOPSIG(status) == SIGTRAP;
		ptrace(PTRACE_SYSCALL, child, NULL, NULL);
	}
	printf("system_calls %d\nstatus %d\n", stops / 2, status);
}

static void stay_quiet(void)
{
	int caught = 0;

	count("work", MILLION);
	for (int number = 1; number <= SIGSYS; number++) {
		struct sigaction action;

		sigaction(number, NULL, &action);
		caught += action.sa_handler != SIG_DFL &&
			  action.sa_handler != SIG_IGN;
	}
	printf("handlers %d\n", caught);
	show("work", "instructions");
	show("work", "mem_mb_s");
	show("work", "calls");
}

static void names(void)
{
	count("a,\"b\"\n", MILLION);
	count("=1+1", MILLION);
	count("caf\xe9", MILLION);
	exit(7);
}

static void show_between(struct kpcm_meter *meter,
			 struct kpcm_snapshot *const *pair, const char *scope,
			 const char *metric)
{
	double value;
	int err =
		kpcm_meter_read(meter, pair[0], pair[1], scope, metric, &value);

	if (err)
		printf("%s.%s %s\n", scope, metric, strerrorname_np(-err));
	else
		printf("%s.%s %.9g\n", scope, metric, value);
}

static void snapshots(void)
{
	struct kpcm_snapshot *shots[3];
	struct kpcm_meter *meter;

	if (kpcm_meter_open("ipc,memory,package_w", "UNC_M_CAS_COUNT.WR",
			    &meter)) {
		printf("error %s\n", kpcm_error());
		return;
	}
	pause_ms(300);
	kpcm_meter_snapshot(meter, &shots[0]);
	pause_ms(2000);
	kpcm_meter_snapshot(meter, &shots[1]);
	/* So that the next pair runs backwards. */
	shots[2] = shots[0];
	show_between(meter, shots, "system", "mem_read_mb_s");
	show_between(meter, shots, "system", "time_s");
	show_between(meter, shots, "socket1", "package_w");
	show_between(meter, shots, "cpu2", "ipc");
	show_between(meter, shots, "socket1/uncore_imc_4", "mem_read_mb_s");
	show_between(meter, shots, "socket0/uncore_imc_2",
		     "UNC_M_CAS_COUNT.WR");
	show_between(meter, shots, "cpu2", "package_w");
	show_between(meter, shots, "cpu99", "ipc");
	show_between(meter, shots, "system", "cpi");
	show_between(meter, shots + 1, "cpu0", "ipc");
	kpcm_snapshot_free(shots[0]);
	kpcm_snapshot_free(shots[1]);
	kpcm_meter_close(meter);
}

static void intel_c(void)
{
	printf("early %lld\n", (long long)pcm_c_get_instr(0));
	printf("fifth %d\n", pcm_c_build_core_event(4, "cpu/event=0xc4/"));
	pcm_c_build_core_event(0, "cpu/event=0x2e,umask=0x41,name=Misses/");
	pcm_c_build_core_event(2, "cpu/umask=0x00,name=BR.ALL,event=196");
	printf("init %d\n", pcm_c_init());
	pcm_c_start();
	pause_ms(2000);
	pcm_c_stop();
	printf("cycles %lld\n", (long long)pcm_c_get_cycles(1));
	printf("instructions %lld\n", (long long)pcm_c_get_instr(3));
	for (int i = 0; i < 3; i++)
		printf("event%d %lld\n", i,
		       (long long)pcm_c_get_core_event(2, i));
	printf("no_cpu %lld\n", (long long)pcm_c_get_instr(99));
	pcm_c_build_core_event(1, "cpu/colour=1/");
	printf("bad_init %d\n", pcm_c_init());
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "two-functions", two_functions },
		{ "loops", loops },
		{ "overlap", overlap },
		{ "family", family },
		{ "long", long_and_sleepy },
		{ "starve", starve },
		{ "system-calls", trace_edges },
		{ "handlers", stay_quiet },
		{ "names", names },
		{ "snapshots", snapshots },
		{ "pcm-c", intel_c },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(scenes) / sizeof(*scenes);
	     i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
