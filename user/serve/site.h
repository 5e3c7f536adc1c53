/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What both servers are: a loop, the page and the dashboards. */
#ifndef SITE_H
#define SITE_H

#include "http.h"
#include "view.h"

#define MAX_SAMPLERS 2

struct sampler {
	struct kpcm_monitor *monitor;
	struct kpcm_sample sample; /* the latest */
	uint64_t count;
	void (*take)(void *data); /* may be NULL */
	void *data;
};

struct site {
	struct choice choice;
	struct http_options http;
	int socket;
	bool detach;
	/* Those in use come first. A sample of the first ends http_wait(). */
	struct sampler samplers[MAX_SAMPLERS];
	/* The page counts only while somebody looks at it. */
	struct view view;
	struct out *out;
	uint64_t viewed_ns;
};

/* Serves until a signal comes. */
int site_run(struct site *site);
/* False if no file that is built in has that path. */
bool site_send_file(struct request *request, const char *path);
/* Answers any request that the caller has no answer for. */
void site_handle(struct site *site, struct request *request);

/* page.c */

/* False if the path is none of the page's live ones. */
bool page_handle(struct site *site, struct request *request);
/* Call it when the view's descriptor polls readable. */
void page_update(struct site *site);

/* exporter.c and sensor.c */

int exporter_main(int argc, char **argv);
int sensor_main(int argc, char **argv);

#endif /* SITE_H */
