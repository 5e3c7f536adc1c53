// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>

#include "view.h"

EMBED(view_text, "user/serve/view.txt");

enum {
	TITLE,
	KIND,
	ROWS,
	METRIC,
	LABEL,
	FULL,
};

static struct panel *find_panel(struct view *view, const char *title,
				const char *kind, enum kpcm_scope scope)
{
	struct panel *panel;

	for (size_t i = 0; i < view->nr_panels; i++)
		if (!strcmp(view->panels[i].title, title) &&
		    view->panels[i].scope == scope)
			return &view->panels[i];
	panel = APPEND(view->panels, view->nr_panels);
	*panel = (struct panel){ .title = title, .kind = kind, .scope = scope };
	return panel;
}

static void add_trace(struct view *view, struct panel *panel,
		      struct trace trace)
{
	const struct kpcm_column *column =
		kpcm_column(view->monitor, trace.column);

	if (column->problem)
		panel->lacking = panel->lacking ?: column;
	else if (column->rows & KPCM_PER(panel->scope))
		*APPEND(panel->traces, panel->nr_traces) = trace;
}

static bool is_listed(const struct view *view, const char *name)
{
	for (const struct line *line = view->table; line; line = line->next)
		if (!strcmp(line->fields[METRIC], name))
			return true;
	return false;
}

static void add_listed(struct view *view, const struct line *line)
{
	const char *const *fields = line->fields;
	enum kpcm_scope scope = KPCM_SCOPE_SOCKET;

	if (!strcmp(fields[ROWS], "cpu"))
		scope = KPCM_SCOPE_CPU;
	else if (!strcmp(fields[ROWS], "unit"))
		scope = KPCM_SCOPE_BOX;
	for (size_t i = 0; i < view->report.nr_columns; i++)
		if (!strcmp(view->report.columns[i].info->name, fields[METRIC]))
			add_trace(view,
				  find_panel(view, fields[TITLE], fields[KIND],
					     scope),
				  (struct trace){ i, fields[LABEL],
						  strtod(fields[FULL], NULL) });
}

static void add_unlisted(struct view *view, size_t index, bool map)
{
	const struct kpcm_column *column = kpcm_column(view->monitor, index);
	struct trace trace = { index, column->name,
			       strcmp(column->unit, "%") ? 0 : 100 };

	if (is_listed(view, column->name))
		return;
	if (!map)
		add_trace(view,
			  find_panel(view, column->name, "lines",
				     KPCM_SCOPE_SOCKET),
			  trace);
	else if (column->rows & KPCM_PER(KPCM_SCOPE_CPU))
		add_trace(view, find_panel(view, "CPUs", "map", KPCM_SCOPE_CPU),
			  trace);
}

static void add_rows(struct view *view, struct panel *panel)
{
	for (size_t i = 0; panel->nr_traces && i < view->report.nr_rows; i++) {
		const struct report_row *row = &view->report.rows[i];

		if (row->info->scope == panel->scope &&
		    can_have_value(view->monitor, row->index,
				   panel->traces->column))
			*APPEND(panel->rows, panel->nr_rows) = i;
	}
}

/* Panels of sockets come first, since they are the small ones. */
static void add_panels(struct view *view)
{
	const struct line *line = view->table->next;

	for (; line && !strcmp(line->fields[ROWS], "socket"); line = line->next)
		add_listed(view, line);
	for (size_t i = 0; i < view->report.nr_columns; i++)
		add_unlisted(view, i, false);
	for (; line; line = line->next)
		add_listed(view, line);
	for (size_t i = 0; i < view->report.nr_columns; i++)
		add_unlisted(view, i, true);
	for (size_t i = 0; i < view->nr_panels; i++)
		add_rows(view, &view->panels[i]);
}

int view_open(struct view *view, const struct choice *choice,
	      uint64_t period_ns, struct out *out)
{
	unsigned int rows =
		KPCM_PER(KPCM_SCOPE_CPU) | KPCM_PER(KPCM_SCOPE_BOX) |
		KPCM_PER(KPCM_SCOPE_SOCKET) | KPCM_PER(KPCM_SCOPE_SYSTEM);
	bool direct = choice->options.config.engine == KPCM_ENGINE_DIRECT;
	int err;

	*view = (struct view){
		.monitor = choice_monitor(choice, period_ns, rows),
		.table = table_read(view_text),
	};
	choice_add_metrics(choice, view->monitor,
			   view->table->fields[direct ? 2 : 1]);
	choice_add_others(choice, view->monitor);
	err = kpcm_start(view->monitor);
	if (err) {
		view_close(view);
		return err;
	}
	report_init(&view->report, view->monitor, out, false);
	report_load(&view->report);
	add_panels(view);
	return 0;
}

void view_close(struct view *view)
{
	for (size_t i = 0; i < view->nr_panels; i++) {
		free(view->panels[i].traces);
		free(view->panels[i].rows);
	}
	free(view->panels);
	free(view->table);
	report_free(&view->report);
	kpcm_monitor_free(view->monitor);
	*view = (struct view){};
}

bool view_update(struct view *view)
{
	bool any = false;

	while (take_sample(view->monitor, &view->sample))
		any = true;
	if (any)
		report_load(&view->report);
	return any;
}
