// SPDX-License-Identifier: LGPL-2.1-or-later
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "site.h"

/* Intel's server exits so. */
#define EXIT_NO_FORK 200

EMBED(page_html, "user/serve/page/index.html");
EMBED(page_css, "user/serve/page/page.css");
EMBED(page_js, "user/serve/page/page.js");
EMBED(page_icon, "user/serve/page/icon.svg");
EMBED(prometheus_dashboard, "dist/grafana-dashboard.json");
EMBED(influxdb_dashboard, "dist/grafana-influxdb.json");
#ifdef CHART_JS
EMBED(chart_js, CHART_JS);
#else
static const char chart_js[] = "";
#endif

#define TYPE_SCRIPT "text/javascript; charset=UTF-8"

static const struct {
	const char *path, *type, *text;
} files[] = {
	{ "/", "text/html; charset=UTF-8", page_html },
	{ "/page.css", "text/css; charset=UTF-8", page_css },
	{ "/page.js", TYPE_SCRIPT, page_js },
	{ "/chart.js", TYPE_SCRIPT, chart_js },
	{ "/favicon.ico", "image/svg+xml", page_icon },
	{ "/dashboard", TYPE_JSON, prometheus_dashboard },
	{ "/dashboard/prometheus", TYPE_JSON, prometheus_dashboard },
	{ "/dashboard/prometheus/default", TYPE_JSON, prometheus_dashboard },
	{ "/dashboard/influxdb", TYPE_JSON, influxdb_dashboard },
};

bool site_send_file(struct request *request, const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (!strcmp(path, files[i].path)) {
			http_reply_fixed(request, files[i].type, files[i].text);
			return true;
		}
	}
	return false;
}

void site_handle(struct site *site, struct request *request)
{
	if (!site_send_file(request, request->path) &&
	    !page_handle(site, request))
		http_refuse(request, MHD_HTTP_NOT_FOUND,
			    "no such page; try / or /metrics");
}

/* All that can fail has been done, so the parent's status tells the truth. */
static void detach(void)
{
	pid_t pid = fork();

	if (pid < 0)
		die(EXIT_NO_FORK, "cannot fork: %s", strerror(errno));
	if (pid)
		_exit(EXIT_SUCCESS);
	setsid();
}

static void drain(struct sampler *sampler)
{
	bool outgrown = sampler->sample.outgrown;

	while (take_sample(sampler->monitor, &sampler->sample)) {
		sampler->count++;
		if (sampler->take)
			sampler->take(sampler->data);
		if (!sampler->sample.more)
			break;
	}
	if (sampler->sample.outgrown && !outgrown)
		note("a new CPU is online; start again to count it");
}

static struct pollfd watch(const struct kpcm_monitor *monitor)
{
	return (struct pollfd){ monitor ? kpcm_fd(monitor) : -1, POLLIN, 0 };
}

static void turn(struct site *site, struct http *http)
{
	struct pollfd fds[] = { watch(site->samplers[0].monitor),
				watch(site->samplers[1].monitor),
				watch(site->view.monitor),
				{ http_fd(http), POLLIN, 0 } };
	const struct pollfd *view = &fds[MAX_SAMPLERS], *clients = view + 1;
	int timeout = http_timeout(http);

	if (poll(fds, ARRAY_SIZE(fds), timeout) < 0)
		return;
	for (size_t i = 0; i < MAX_SAMPLERS; i++)
		if (fds[i].revents)
			drain(&site->samplers[i]);
	if (view->revents)
		page_update(site);
	if (fds->revents || view->revents)
		http_wake(http);
	if (clients->revents || timeout >= 0)
		http_run(http);
}

int site_run(struct site *site)
{
	struct http *http = http_start(&site->http, site->socket);

	listen_announce(&site->http, site->socket);
	if (site->detach)
		detach();
	while (!stop_signal)
		turn(site, http);
	http_stop(http);
	return EXIT_SUCCESS;
}
