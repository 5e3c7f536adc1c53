// SPDX-License-Identifier: LGPL-2.1-or-later
/* "kpcm doctor": what stands between this user and right numbers. */
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cli.h"

#define LOOP_INSTRUCTIONS 20000000
#define LOOP_TOLERANCE 0.01
#define MAX_NAMED 5
#define ENROL "'mokutil --import /var/lib/dkms/mok.pub'"

static const char usage[] =
	"Usage: kpcm doctor [--verify]\n"
	"Checks the machine, and gives the fix for each problem.\n"
	"\n"
	"      --verify  also compare the module's counts with perf's\n"
	"  -h, --help    show this\n";

struct doctor {
	struct kpcm_machine *machine;
	const struct kpcm_info *info;
	FILE *problems;
	int nr_problems;
};

static void heading(const char *topic)
{
	printf("%-13s", topic);
}

__attribute__((format(printf, 2, 3))) static void
problem(struct doctor *doctor, const char *format, ...)
{
	va_list args;

	fprintf(doctor->problems, "%d. ", ++doctor->nr_problems);
	va_start(args, format);
	vfprintf(doctor->problems, format, args);
	va_end(args);
	fputs(".\n", doctor->problems);
}

/* The first line of a file, or "". It lasts until the next call. */
static const char *first_line(const char *path)
{
	static char line[128];
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, sizeof(line), file))
		line[0] = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	for (char *at = line; *at; at++)
		*at = isprint((unsigned char)*at) ? *at : '?';
	return line;
}

static void show_machine(const struct kpcm_info *info)
{
	struct utsname system;

	heading("Processor");
	printf("%s (%s)%s\n", info->processor, info->id,
	       info->hypervisor ? ", under a hypervisor" : "");
	heading("");
	printf("sockets %u, cores %u, CPUs %u\n", info->nr_sockets,
	       info->nr_cores, info->nr_cpus);
	uname(&system);
	heading("Software");
	printf("kpcm %s, Linux %s\n", kpcm_version(), system.release);
}

static void show_module(struct doctor *doctor)
{
	const struct kpcm_info *info = doctor->info;
	bool loaded = !access("/sys/module/kpcm", F_OK);

	heading("Module");
	if (info->module_version)
		printf("%s, with table %s; %u sessions running\n",
		       info->module_version, info->module_table,
		       info->nr_sessions);
	else
		puts(loaded ? "loaded, but out of reach" : "not loaded");
	if (info->fallback)
		problem(doctor, "kpcm falls back on perf, since %s",
			info->fallback);
	else if (strcmp(info->module_version ?: "", kpcm_version()) != 0)
		problem(doctor,
			"The module is of another release: run 'modprobe -r kpcm; modprobe kpcm'");
}

/* The units that perf does not drive have only the direct engine. */
static void name_locked_units(struct doctor *doctor)
{
	const struct kpcm_unit *unit;
	char *names = NULL;
	size_t size;
	FILE *list = must(open_memstream(&names, &size));

	for (size_t i = 0; (unit = kpcm_unit(doctor->machine, i)); i++)
		if (unit->engine == KPCM_ENGINE_DIRECT)
			fprintf(list, "%s%s", ftell(list) ? ", " : "",
				unit->name);
	fclose(list);
	if (size)
		problem(doctor,
			"Lockdown keeps kpcm from %s, which perf does not drive here: run 'modprobe intel_uncore' or 'modprobe amd_uncore', or use a newer kernel",
			names);
	free(names);
}

static void show_security(struct doctor *doctor)
{
	bool enforced =
		*first_line("/sys/module/module/parameters/sig_enforce") == 'Y';
	const char *mode =
		strchr(first_line("/sys/kernel/security/lockdown"), '[');
	bool locked = mode && strncmp(mode, "[none]", 6) != 0;
	struct kpcm_module_file file;
	bool installed = !kpcm_module_file(&file);

	heading("Lockdown");
	if (locked)
		printf("%.*s: the direct engine is refused\n",
		       (int)strcspn(mode + 1, "]"), mode + 1);
	else
		puts(mode ? "none" : "not shown by this kernel");
	heading("Signing");
	printf("%s; ", enforced || locked ? "required" : "not required");
	if (!installed)
		puts("no module is installed for this kernel");
	else if (*file.signer)
		printf("signed by %s\n", file.signer);
	else
		puts("the installed module is not signed");
	if (locked)
		name_locked_units(doctor);
	if (!installed || !(enforced || locked))
		return;
	if (!*file.signer)
		problem(doctor,
			"The kernel loads only signed modules: let DKMS sign kpcm, and enrol its key with " ENROL);
	else if (geteuid() && access("/sys/module/kpcm", F_OK))
		problem(doctor,
			"If modprobe fails, the kernel does not trust that signer: enrol its key, which for DKMS is " ENROL);
}

static void show_permissions(const struct doctor *doctor)
{
	const char *device = "absent";

	if (!access("/dev/pcm", F_OK))
		device = doctor->info->module_version ? "open to you" :
							"closed to you";
	heading("Permissions");
	printf("user %u; /dev/pcm is %s; perf_event_paranoid is %s\n",
	       geteuid(), device,
	       first_line("/proc/sys/kernel/perf_event_paranoid"));
}

static bool has_open(const char *pid, const char *pattern)
{
	char path[300], target[64];
	struct dirent *file;
	bool found = false;
	DIR *folder;

	snprintf(path, sizeof(path), "/proc/%s/fd", pid);
	folder = opendir(path);
	if (!folder)
		return false;
	while (!found && (file = readdir(folder))) {
		ssize_t length = readlinkat(dirfd(folder), file->d_name, target,
					    sizeof(target) - 1);

		target[length < 0 ? 0 : length] = '\0';
		found = !fnmatch(pattern, target, 0);
	}
	closedir(folder);
	return found;
}

/* Names the processes that have such a file open, and counts them. */
static int show_holders(const char *what, const char *pattern)
{
	DIR *processes = opendir("/proc");
	struct dirent *process;
	int count = 0;

	if (!processes)
		return 0;
	while ((process = readdir(processes))) {
		const char *pid = process->d_name;
		char path[300];

		if (!isdigit((unsigned char)*pid) || !has_open(pid, pattern) ||
		    ++count > MAX_NAMED)
			continue;
		if (count == 1) {
			heading("");
			printf("%s:", what);
		}
		snprintf(path, sizeof(path), "/proc/%s/comm", pid);
		printf(" %s (%s)", first_line(path), pid);
	}
	closedir(processes);
	if (count > MAX_NAMED)
		printf(" and %d more", count - MAX_NAMED);
	if (count)
		putchar('\n');
	return count;
}

static void show_rivals(struct doctor *doctor)
{
	heading("Counters");
	printf("the NMI watchdog is %s%s\n",
	       *first_line("/proc/sys/kernel/nmi_watchdog") == '1' ?
		       "on, and holds one" :
		       "off",
	       geteuid() ? "; only root sees other users' programs" : "");
	show_holders("using kpcm", "/dev/pcm");
	show_holders("using perf", "anon_inode:?perf_event?");
	show_holders("virtual machines", "anon_inode:kvm-vm");
	if (show_holders("using registers", "/dev/cpu/*/msr"))
		problem(doctor,
			"A program with /dev/cpu/*/msr open can rewrite the counters unseen: stop it, or have it use perf");
}

static void show_units(const struct kpcm_machine *machine, const char *driver,
		       enum kpcm_engine engine, const char **topic)
{
	const struct kpcm_unit *unit;
	int column = 0;

	for (size_t i = 0; (unit = kpcm_unit(machine, i)); i++) {
		if (unit->engine != engine || strcmp(unit->driver, driver) != 0)
			continue;
		if (!column) {
			heading(*topic);
			*topic = "";
			column = printf("%s:", strcmp(driver, "module") ?
						       driver :
						       engine_name(engine));
		} else if (column + strlen(unit->name) > 62) {
			column = printf("\n%14s", "") - 14;
		}
		column += printf(" %s", unit->name);
		if (unit->nr_held)
			column += printf(" (%u held)", unit->nr_held);
	}
	if (column)
		putchar('\n');
}

static void show_engines(struct doctor *doctor)
{
	const struct kpcm_metric *metric;
	struct kpcm_config config = {};
	const struct kpcm_unit *unit;
	const char *topic = "Engines";
	size_t count = 0, i;

	show_units(doctor->machine, "module", KPCM_ENGINE_SHARED, &topic);
	show_units(doctor->machine, "module", KPCM_ENGINE_DIRECT, &topic);
	show_units(doctor->machine, "module", KPCM_ENGINE_FREE, &topic);
	show_units(doctor->machine, "perf", KPCM_ENGINE_SHARED, &topic);
	show_units(doctor->machine, "resctrl", KPCM_ENGINE_FREE, &topic);
	for (i = 0; (unit = kpcm_unit(doctor->machine, i)) && !unit->problem;)
		i++;
	if (unit && !doctor->info->module_version)
		problem(doctor, "Without the module, %s", unit->problem);

	for (i = 0; (metric = kpcm_metric(doctor->machine, i)); i++) {
		char *why = find_problem(doctor->machine, &config,
					 kpcm_add_metric, metric->name);

		count += !why;
		free(why);
	}
	heading("Metrics");
	printf("%zu of %zu; 'kpcm list WORD' says why one is missing\n", count,
	       i);
}

static void check_pmu(struct doctor *doctor)
{
	struct kpcm_value counted;
	double ratio;

	heading("Test loop");
	if (kpcm_check_pmu(doctor->machine, LOOP_INSTRUCTIONS, &counted)) {
		puts("not counted");
		problem(doctor, "kpcm %s", kpcm_error());
		return;
	}
	if (counted.status) {
		printf("no verdict: the PMU is busy (%s, coverage %.2f)\n",
		       kpcm_status_name(counted.status), counted.coverage);
		return;
	}
	ratio = counted.value / LOOP_INSTRUCTIONS;
	printf("%d instructions count as %.0f: %s\n", LOOP_INSTRUCTIONS,
	       counted.value,
	       fabs(ratio - 1) <= LOOP_TOLERANCE ? "right" : "wrong");
	if (fabs(ratio - 1) > LOOP_TOLERANCE)
		problem(doctor,
			"The PMU %s, so core metrics are wrong: have the hypervisor pass the real one through, or stop whatever rewrites its registers",
			ratio < LOOP_TOLERANCE ? "barely counts" : "miscounts");
	else if (doctor->info->architectural_only)
		problem(doctor,
			"The hypervisor passes on only the architectural events: for the others, use a bare-metal machine");
}

static bool take_options(int argc, char **argv)
{
	static const struct option longs[] = {
		{ "verify", no_argument, NULL, 256 },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	bool comparing = false;

	for (int option;
	     (option = next_option(argc, argv, ":h", longs)) >= 0;) {
		if (option == 'h') {
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		}
		comparing = true;
	}
	if (optind < argc)
		die(EXIT_USAGE, "doctor takes no '%s'; see --help",
		    argv[optind]);
	return comparing;
}

int doctor_main(int argc, char **argv)
{
	bool comparing = take_options(argc, argv);
	struct doctor doctor = {};
	char *problems = NULL;
	size_t size;

	doctor.machine = open_machine(KPCM_SOURCE_AUTO, "");
	doctor.info = kpcm_info(doctor.machine);
	doctor.problems = must(open_memstream(&problems, &size));
	show_machine(doctor.info);
	show_module(&doctor);
	show_security(&doctor);
	show_permissions(&doctor);
	show_rivals(&doctor);
	show_engines(&doctor);
	check_pmu(&doctor);
	if (comparing && !verify())
		problem(&doctor,
			"The comparison with perf failed or could not run: please send this report to kpcm's maintainers");
	fclose(doctor.problems);

	printf("\n%s\n%s", doctor.nr_problems ? "Problems" : "No problems.",
	       problems);
	free(problems);
	kpcm_close(doctor.machine);
	return doctor.nr_problems ? EXIT_FAILURE : EXIT_SUCCESS;
}
