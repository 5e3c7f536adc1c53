// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the page asks for: the view's layout, and its samples. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "site.h"

/* The view ends this long after its last request. */
#define LINGER_NS (5 * NS_PER_S)

/* Spelt as in the samples' keys, even if it is not UTF-8. */
static json_t *text(const char *name)
{
	char *quoted = json_quote(name);
	json_t *string = json_loads(quoted, JSON_DECODE_ANY, NULL);

	free(quoted);
	return string;
}

static json_t *describe_trace(const struct view *view,
			      const struct trace *trace)
{
	const struct kpcm_column *column =
		view->report.columns[trace->column].info;

	return json_pack("{s:o, s:o, s:o, s:i, s:f}", "name",
			 text(column->name), "label", text(trace->label),
			 "unit", text(column->unit), "decimals",
			 column->decimals, "full", trace->full);
}

static json_t *describe_panel(const struct view *view,
			      const struct panel *panel)
{
	const struct kpcm_column *lacking = panel->lacking;
	json_t *traces = json_array(), *rows = json_array();

	for (size_t i = 0; i < panel->nr_traces; i++)
		json_array_append_new(traces,
				      describe_trace(view, &panel->traces[i]));
	for (size_t i = 0; i < panel->nr_rows; i++) {
		const struct kpcm_row *row =
			view->report.rows[panel->rows[i]].info;

		json_array_append_new(rows,
				      json_pack("{s:s, s:i}", "name", row->name,
						"socket", row->socket));
	}
	return json_pack("{s:o, s:s, s:o, s:o, s:o?, s:o?}", "title",
			 text(panel->title), "kind", panel->kind, "traces",
			 traces, "rows", rows, "lacking",
			 lacking ? text(lacking->name) : NULL, "problem",
			 lacking ? text(lacking->problem) : NULL);
}

static void reply_layout(struct site *site, struct request *request)
{
	const struct kpcm_info *info = kpcm_info(site->choice.machine);
	json_t *panels = json_array(), *layout;
	char host[256] = "", *body;

	gethostname(host, sizeof(host) - 1);
	for (size_t i = 0; i < site->view.nr_panels; i++)
		json_array_append_new(panels,
				      describe_panel(&site->view,
						     &site->view.panels[i]));
	layout = json_pack("{s:o, s:s, s:i, s:i, s:o}", "host", text(host),
			   "processor", info->processor, "sockets",
			   info->nr_sockets, "cpus", info->nr_cpus, "panels",
			   panels);
	body = must(json_dumps(layout, JSON_COMPACT));
	json_decref(layout);
	http_reply(request, TYPE_JSON, body, strlen(body));
}

/* The writers of "kpcm stat" write to a file: this takes back what they wrote. */
static void reply_written(struct out *out, struct request *request,
			  const char *type)
{
	off_t size;
	char *body;

	out_flush(out);
	size = lseek(out->fd, 0, SEEK_CUR);
	body = must(malloc(size + 1));
	if (pread(out->fd, body, size, 0) != size ||
	    lseek(out->fd, 0, SEEK_SET))
		die(EXIT_FAILURE, "cannot read a reply: %s", strerror(errno));
	http_reply(request, type, body, size);
}

static void reply_sample(struct site *site, struct request *request, bool csv)
{
	struct view *view = &site->view;

	if (!request->mark)
		request->mark =
			1 +
			(http_flag(request, "next") ? view->sample.time_ns : 0);
	if (view->sample.time_ns < request->mark) {
		http_wait(request);
		return;
	}
	if (csv)
		csv_format.begin(&view->report);
	(csv ? csv_format : json_format).sample(&view->report, &view->sample);
	reply_written(site->out, request,
		      csv ? "text/csv; charset=UTF-8" : "application/x-ndjson");
}

static bool open_view(struct site *site)
{
	site->viewed_ns = clock_ns(CLOCK_MONOTONIC);
	if (site->view.monitor)
		return true;
	if (!site->out)
		site->out = out_open(NULL, memfd_create("reply", MFD_CLOEXEC));
	if (view_open(&site->view, &site->choice, NS_PER_S, site->out))
		return false;
	json_format.begin(&site->view.report);
	return true;
}

bool page_handle(struct site *site, struct request *request)
{
	bool layout = !strcmp(request->path, "/view.json");
	bool csv = !strcmp(request->path, "/sample.csv");

	if (!layout && !csv && strcmp(request->path, "/sample.json") != 0)
		return false;
	if (!site->view.monitor)
		request->mark = 0;
	if (!open_view(site))
		http_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
			    kpcm_error());
	else if (layout)
		reply_layout(site, request);
	else
		reply_sample(site, request, csv);
	return true;
}

void page_update(struct site *site)
{
	view_update(&site->view);
	if (clock_ns(CLOCK_MONOTONIC) - site->viewed_ns > LINGER_NS)
		view_close(&site->view);
}
