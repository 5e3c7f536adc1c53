// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decides, once for the process, what its regions measure and by which means. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perf.h"
#include "region.h"
#include "selection.h"

#define DEFAULT_METRICS \
	"ipc,mem_read_mb_s,mem_write_mb_s,mem_mb_s,package_w,dram_w"
#define DEFAULT_EVENTS "instructions"
#define TIME_COLUMN "time_s"

/* How far a reading may be from its edge. */
#define COARSE_STEP_NS (100 * KP_NS_PER_MS)
#define ENERGY_STEP_NS KP_NS_PER_MS
#define REMOTE_READ_NS 5000

struct kp_plan kp_plan;

struct choice {
	const char *metrics;
	const char *events;
	const char *groups;
};

/* A set-uid program must not write, or read, where its caller says. */
static const char *setting(const char *name)
{
	const char *text = secure_getenv(name);

	return text && *text ? text : NULL;
}

static bool is_empty(const struct choice *choice)
{
	return !choice->metrics && !choice->events && !choice->groups;
}

/* Bars separate groups, since one may be a list of events with commas. */
static int add_groups(struct kp_plan *plan, const char *list)
{
	unsigned int flags = setting(KPCM_MARKER_EVENTS) ? KPCM_GROUP_EVENTS :
							   KPCM_GROUP_MERGE;
	char *copy = strdup(list ?: ""), *rest = copy;
	int result = copy ? 0 : kp_no_memory();

	for (const char *name; result >= 0 && (name = strsep(&rest, "|"));) {
		struct kpcm_group *group = NULL;

		if (*name)
			result = kpcm_group_load(plan->machine, name, &group) ?:
					 kpcm_add_group(plan->monitor, group,
							flags);
		kpcm_group_free(group);
	}
	free(copy);
	return MIN(result, 0);
}

static int add_choice(struct kp_plan *plan, const struct choice *choice)
{
	/* To name the time is to ask for that of all threads together. */
	plan->shared |= choice->metrics &&
			strcasestr(choice->metrics, TIME_COLUMN);
	return kpcm_add_lists(plan->monitor, choice->metrics, choice->events) ?:
		       add_groups(plan, choice->groups);
}

static int add_columns(struct kp_plan *plan, const struct choice *called)
{
	const struct choice usual = { DEFAULT_METRICS, DEFAULT_EVENTS, NULL };
	const struct choice set = { setting("KPCM_METRICS"),
				    setting("KPCM_EVENTS"),
				    setting("KPCM_GROUP") };
	const char *folder = setting("KPCM_EVENT_FOLDER");
	int err = folder ? kpcm_event_folder(plan->machine, folder) : 0;

	err = err ?: kpcm_add_formula(plan->monitor, TIME_COLUMN, "s", "time");
	if (!err && is_empty(&set) && is_empty(called))
		return add_choice(plan, &usual);
	err = err ?: add_choice(plan, &set);
	return err ?: add_choice(plan, called);
}

/*
 * Where rdpmc is not to be had, the module reads all events in one call and
 * perf does not. Nor can rdpmc read the other core type's events on a hybrid,
 * which has no unit "cpu". Only root may read sysfs's setting, so this tries.
 */
static bool rdpmc_works(const struct kpcm_machine *machine)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_HW_INSTRUCTIONS,
					.disabled = 1,
					.exclude_kernel = 1 };
	const struct kp_unit *unit = kp_unit_find(machine, "cpu");
	const struct perf_event_mmap_page *page;
	int fd;

	if (!unit || !unit->nr_pmus)
		return false;
	fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1,
			  PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return false;
	page = kp_page_map(fd);
	kp_page_unmap(page);
	close(fd);
	return page;
}

static void prefer_rdpmc(struct kpcm_monitor *monitor)
{
	if (!rdpmc_works(monitor->request.machine))
		return;
	for (size_t i = 0; i < monitor->nr_counters; i++)
		if (monitor->counters[i].feed == KP_FEED_MODULE_TASK)
			monitor->counters[i].feed = KP_FEED_PERF_TASK;
}

/* They have shown what works. Each thread opens its own. */
static void release_thread_counters(struct kp_plan *plan)
{
	struct kp_feed *session = &plan->monitor->feeds[KP_FEED_MODULE_TASK];
	struct kp_perf *perf = plan->monitor->feeds[KP_FEED_PERF_TASK].state;

	if (session->ops) {
		close(session->fd);
		session->fd = -1;
	}
	plan->nr_pmcs = perf ? perf->nr_groups : 0;
	for (size_t i = 0; i < plan->nr_pmcs; i++)
		kp_group_close(&perf->groups[i]);
}

static uint64_t step_ns(const struct kp_counter *counter)
{
	if (counter->traits & PCM_TRAIT_LEVEL)
		return 0;
	if (counter->traits & PCM_TRAIT_COARSE)
		return COARSE_STEP_NS;
	return strncmp(counter->event.unit, "power", 5) ? REMOTE_READ_NS :
							  ENERGY_STEP_NS;
}

static void survey(struct kp_plan *plan, size_t index)
{
	const struct kpcm_monitor *monitor = plan->monitor;
	const struct kp_column *column = &monitor->columns[index];
	struct kp_needs *needs = &plan->needs[index];

	plan->columns[index] = column->info;
	for (size_t i = 0; i < column->formula.nr_steps; i++) {
		const struct kp_step *step = &column->formula.steps[i];
		const struct kp_counter *counter;
		const struct kp_input *input;

		if (step->operand != KP_INPUT || column->info.problem)
			continue;
		input = &monitor->inputs[step->index];
		plan->shared |= index && input->mode == KP_TIME;
		if (input->counter < 0)
			continue;
		counter = &monitor->counters[input->counter];
		if (kp_follows_task(counter->feed)) {
			needs->thread = true;
		} else {
			needs->wide = true;
			needs->step_ns = MAX(needs->step_ns, step_ns(counter));
		}
	}
	plan->shared |= needs->wide;
}

/* The kernel keeps time by the TSC only if all CPUs agree on it. */
static void choose_clock(struct kp_plan *plan)
{
	plan->ns_per_tick = 1;
#ifdef __x86_64__
	char name[32];

	kp_read_text(
		name, sizeof(name),
		"/sys/devices/system/clocksource/clocksource0/current_clocksource");
	plan->tsc = !strcmp(name, "tsc") && kpcm_tsc_hz(plan->machine) > 0;
	if (plan->tsc)
		plan->ns_per_tick = 1e9 / kpcm_tsc_hz(plan->machine);
#endif
}

static int start(struct kp_plan *plan)
{
	struct kpcm_monitor *monitor = plan->monitor;
	int err;

	prefer_rdpmc(monitor);
	err = kpcm_start(monitor);
	if (err)
		return err;
	release_thread_counters(plan);
	/* Sums count from zero. */
	for (size_t kind = 0; kind < KP_NR_FEEDS; kind++)
		if (monitor->feeds[kind].ops)
			memset(monitor->readings[kind][0], 0,
			       kp_sample_size(&monitor->feeds[kind]));
	monitor->origin.time_ns = 0;

	plan->columns = calloc(monitor->nr_columns, sizeof(*plan->columns));
	plan->needs = calloc(monitor->nr_columns, sizeof(*plan->needs));
	plan->scratch = kp_counts_new();
	if (!plan->columns || !plan->needs || !plan->scratch)
		return kp_no_memory();
	for (size_t i = 0; i < monitor->nr_columns; i++)
		survey(plan, i);
	plan->columns->decimals = 6;
	choose_clock(plan);
	return 0;
}

/* A failure leaves no trace. */
static int make(struct kp_plan *plan, const struct choice *called)
{
	const struct kpcm_config config = {
		.target = KPCM_TARGET_THREAD,
		.rows = KPCM_PER(KPCM_SCOPE_SOCKET) |
			KPCM_PER(KPCM_SCOPE_SYSTEM),
		.flags = KPCM_BORROW_WIDE,
	};
	int err = kpcm_open(KPCM_SOURCE_AUTO, &plan->machine);

	err = err ?: kpcm_monitor_new(plan->machine, &config, &plan->monitor);
	err = err ?: add_columns(plan, called);
	err = err ?: start(plan);
	if (!err)
		return 0;
	free(plan->scratch);
	free(plan->needs);
	free(plan->columns);
	kpcm_monitor_free(plan->monitor);
	kpcm_close(plan->machine);
	*plan = (struct kp_plan){};
	return err;
}

static void note_file(void)
{
	const char *file = setting(KPCM_REGIONS_FILE);

	kp_plan.file = file ? strdup(file) : NULL;
}

int kp_plan_settle(void)
{
	if (!kp_plan.monitor && !kp_plan.error) {
		kp_plan.error = make(&kp_plan, &(struct choice){});
		KP_COPY(kp_plan.message, kpcm_error());
		note_file();
	}
	return kp_plan.error ? kp_fail(-kp_plan.error, "%s", kp_plan.message) :
			       0;
}

int kpcm_regions_select(const char *metrics, const char *events,
			const char *groups)
{
	int err;

	kp_regions_enter();
	if (kp_plan.monitor || kp_plan.error)
		err = kp_fail(
			EBUSY,
			"what regions measure is settled: select once, before the first begins");
	else
		err = make(&kp_plan,
			   &(struct choice){ metrics, events, groups });
	if (!err)
		note_file();
	pthread_mutex_unlock(&kp_regions_lock);
	return err;
}
