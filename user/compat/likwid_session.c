// SPDX-License-Identifier: LGPL-2.1-or-later
/* A monitor of some groups, with its values dealt out to CPUs as LIKWID does. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "likwid.h"

static const struct kpcm_value zero = { 0, 1, KPCM_OK };

static size_t find_row(const struct kpcm_monitor *monitor,
		       enum kpcm_scope scope, unsigned int number)
{
	const struct kpcm_row *row;

	for (size_t i = 0; (row = kpcm_row(monitor, i)); i++)
		if (row->scope == scope &&
		    number ==
			    (scope == KPCM_SCOPE_CPU ? row->cpu : row->socket))
			return i;
	die(EXIT_FAILURE, "CPU or socket %u has gone offline", number);
}

static const struct kpcm_value *cell(const struct likwid_session *session,
				     size_t row, size_t column)
{
	return &session->values[row * session->nr_columns + column];
}

static const struct kpcm_cpu *find_cpu(const struct kpcm_machine *machine,
				       unsigned int number)
{
	const struct kpcm_cpu *cpu;

	for (size_t i = 0; (cpu = kpcm_cpu(machine, i))->cpu != number; i++)
		continue;
	return cpu;
}

/* Where one CPU stands among those measured. */
struct seat {
	size_t row;
	size_t core_row; /* that has its core's events */
	size_t socket_row;
	bool leads; /* it is the first of its socket in the list */
};

static struct seat find_seat(const struct likwid_run *run,
			     const struct kpcm_monitor *monitor, size_t index)
{
	const struct kpcm_cpu *cpu =
		find_cpu(run->machine, run->cpus.numbers[index]);
	unsigned int lowest = cpu->cpu;
	bool leads = true;

	for (size_t i = 0; i < run->cpus.count; i++) {
		const struct kpcm_cpu *other =
			find_cpu(run->machine, run->cpus.numbers[i]);

		if (other->socket != cpu->socket)
			continue;
		leads &= i >= index;
		if (other->die == cpu->die && other->core == cpu->core &&
		    other->cpu < lowest)
			lowest = other->cpu;
	}
	return (struct seat){
		find_row(monitor, KPCM_SCOPE_CPU, cpu->cpu),
		find_row(monitor, KPCM_SCOPE_CPU, lowest),
		find_row(monitor, KPCM_SCOPE_SOCKET, cpu->socket),
		leads,
	};
}

/* A socket's value goes to its first CPU alone, so that a sum is right. */
static const struct kpcm_value *source(const struct likwid_session *session,
				       const struct seat *seat, size_t column,
				       enum kpcm_scope scope)
{
	if (scope == KPCM_SCOPE_CPU ||
	    kpcm_column(session->monitor, column)->problem)
		return cell(session, seat->row, column);
	if (scope == KPCM_SCOPE_CORE)
		return cell(session, seat->core_row, column);
	return seat->leads ? cell(session, seat->socket_row, column) : &zero;
}

static void deal(const struct likwid_run *run, struct likwid_session *session,
		 const enum kpcm_scope *scopes)
{
	size_t nr_cpus = run->cpus.count;

	session->values = must(
		calloc(kpcm_nr_rows(session->monitor) * session->nr_columns,
		       sizeof(*session->values)));
	session->sources = must(calloc(nr_cpus * session->nr_columns,
				       sizeof(const struct kpcm_value *)));
	for (size_t cpu = 0; cpu < nr_cpus; cpu++) {
		struct seat seat = find_seat(run, session->monitor, cpu);

		for (size_t i = 0; i < session->nr_columns; i++)
			session->sources[i * nr_cpus + cpu] =
				source(session, &seat, i, scopes[i]);
	}
}

/* Returns each column's scope. */
static enum kpcm_scope *add_groups(const struct likwid_run *run,
				   struct likwid_session *session)
{
	enum kpcm_scope *scopes = NULL;

	for (size_t i = session->first; i < session->end; i++) {
		const struct kpcm_group_info *info =
			kpcm_group_info(run->groups[i]);
		size_t at = check(kpcm_add_group(
			session->monitor, run->groups[i],
			run->options.period_ns ? 0 : KPCM_GROUP_EVENTS));

		session->nr_columns = kpcm_nr_columns(session->monitor);
		scopes = must(reallocarray(scopes, session->nr_columns,
					   sizeof(*scopes)));
		for (size_t j = 0; at + info->nr_metrics < session->nr_columns;)
			scopes[at++] = info->events[j++].scope;
		for (size_t j = 0; at < session->nr_columns;)
			scopes[at++] = info->metrics[j++].scope;
	}
	return scopes;
}

void likwid_session_start(const struct likwid_run *run,
			  struct likwid_session *session, size_t first,
			  size_t end)
{
	const struct likwid_options *options = &run->options;
	char *cpus = likwid_join_cpus(&run->cpus, ',');
	struct kpcm_config config = {
		.period_ns = options->period_ns,
		/* No sample may be left in a batch when the command ends. */
		.batch_ns = options->command ? options->period_ns : 0,
		.rows = KPCM_PER(KPCM_SCOPE_CPU) | KPCM_PER(KPCM_SCOPE_SOCKET),
		.cpus = cpus,
	};
	enum kpcm_scope *scopes;

	*session = (struct likwid_session){ .first = first, .end = end };
	check(kpcm_monitor_new(run->machine, &config, &session->monitor));
	scopes = add_groups(run, session);
	check(kpcm_start(session->monitor));
	deal(run, session, scopes);
	free(scopes);
	free(cpus);
}

/* Groups list every channel that a model can have. */
static const char *metric_remark(const struct kpcm_column *column)
{
	return column->event ? "" : column_remark(column);
}

void likwid_session_explain(const struct likwid_run *run,
			    const struct likwid_session *session)
{
	bool metrics = true;

	for (size_t i = session->first; i < session->end; i++)
		metrics &= kpcm_group_info(run->groups[i])->nr_metrics != 0;
	note_remarks(session->monitor, metrics ? metric_remark : column_remark);
}

void likwid_session_stop(struct likwid_session *session)
{
	kpcm_monitor_free(session->monitor);
	free(session->sources);
	free(session->values);
}
