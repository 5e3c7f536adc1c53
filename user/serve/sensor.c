// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-sensor-server: Intel's options, URLs and exit statuses. */
#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "compat/pcm_run.h"
#include "sensor.h"

static const char usage[] =
	"Usage: pcm-sensor-server [OPTION...]\n"
	"Serves counters over HTTP, under the names of Intel PCM's server.\n"
	"\n"
	"  -l, --listen ADDRESS        127.0.0.1 by default; 0.0.0.0 or :: for all\n"
	"  -p N                        the port; 9738 by default\n"
	"  -4, --ipv4                  take only an IPv4 address\n"
	"  -d                          run in the background\n"
	"  -s                          serve HTTPS; it needs -C and -P\n"
	"  -C, --certificateFile FILE  the certificate, in PEM\n"
	"  -P, --privateKeyFile FILE   its key, in PEM\n"
	"  -R, --real-time             run at the lowest real-time priority\n"
	"  -D, --debug N               above 0, tell each request on stderr\n"
	"  --pcie                      add pcm-pcie's columns, by time-sharing\n"
	"  -r, --reset, -silent        accepted, and do nothing\n"
	"  -h, --help                  show this\n"
	"  --version                   show the release\n";

enum {
	EXIT_BAD_NUMBER = 2,
	EXIT_BAD_CERTIFICATE,
	EXIT_BAD_KEY,
	EXIT_HALF_A_PAIR,
	EXIT_NO_REAL_TIME,
	EXIT_BAD_ARGUMENT = 255,
};

struct sensor {
	struct site site;
	struct sensor_values values;
	struct form json, text;
	bool https, pcie, debug;
};

/* False unless it is all digits, and at most @limit. */
static bool read_number(const char *text, size_t length, unsigned long limit,
			unsigned long *number)
{
	*number = strtoul(text, NULL, 10);
	return length && strspn(text, "0123456789") == length &&
	       *number <= limit;
}

/* Like pcm_take(), but a value that is not there exits with @status. */
static bool take(struct pcm_run *run, const char *names, int status,
		 char **value)
{
	if (pcm_flag(run, names) && !run->argv[1])
		die(status, "%s needs a value", *run->argv);
	return pcm_take(run, names, value);
}

static unsigned int option_number(const char *option, const char *text)
{
	unsigned long number;

	if (!read_number(text, strlen(text), UINT16_MAX, &number))
		die(EXIT_BAD_NUMBER,
		    "%s takes a number from 0 to 65535, not '%.64s'", option,
		    text);
	return number;
}

static void go_real_time(void)
{
	struct sched_param lowest = { sched_get_priority_min(SCHED_RR) };

	if (sched_setscheduler(0, SCHED_RR, &lowest))
		die(EXIT_NO_REAL_TIME,
		    "cannot run in real time: %s; it needs CAP_SYS_NICE",
		    strerror(errno));
}

static bool take_valued(struct sensor *sensor, struct pcm_run *run)
{
	struct http_options *http = &sensor->site.http;
	char *value;

	if (take(run, "p", EXIT_BAD_NUMBER, &value))
		http->port = option_number("-p", value) ?: HTTP_PORT;
	else if (take(run, "D debug", EXIT_BAD_NUMBER, &value))
		sensor->debug = option_number("-D", value);
	else if (take(run, "l listen", EXIT_FAILURE, &value))
		http->address = value;
	else if (take(run, "C certificateFile", EXIT_BAD_CERTIFICATE, &value))
		http->certificate = read_pem(value, EXIT_BAD_CERTIFICATE);
	else if (take(run, "P privateKeyFile", EXIT_BAD_KEY, &value))
		http->key = read_pem(value, EXIT_BAD_KEY);
	else
		return false;
	return true;
}

static void take_flag(struct sensor *sensor, const struct pcm_run *run)
{
	if (pcm_flag(run, "h help"))
		pcm_help(usage);
	else if (pcm_flag(run, "version"))
		pcm_version();
	else if (pcm_flag(run, "4 ipv4"))
		sensor->site.http.ipv4 = true;
	else if (pcm_flag(run, "d"))
		sensor->site.detach = true;
	else if (pcm_flag(run, "s"))
		sensor->https = true;
	else if (pcm_flag(run, "pcie"))
		sensor->pcie = true;
	else if (pcm_flag(run, "R real-time"))
		go_real_time();
	else if (pcm_flag(run, "iaa dsa qat"))
		die(EXIT_FAILURE, "kpcm does not count accelerators");
	else if (!pcm_flag(run, "r reset silent force-rtm-abort-mode"))
		die(EXIT_BAD_ARGUMENT, "unknown option %s; see --help",
		    *run->argv);
}

static void read_options(struct sensor *sensor, char **argv)
{
	struct http_options *http = &sensor->site.http;

	for (struct pcm_run run = { .argv = argv + 1 }; *run.argv; run.argv++)
		if (!take_valued(sensor, &run))
			take_flag(sensor, &run);
	if (sensor->https && (!http->certificate || !http->key))
		die(EXIT_HALF_A_PAIR, "-s needs both -C and -P");
	if (!sensor->https && (http->certificate || http->key)) {
		note("without -s, it serves plain HTTP and ignores -C and -P");
		http->certificate = NULL;
		http->key = NULL;
	}
}

/* The first item that names a format wins, whatever its weight. */
static const struct form *negotiate(const struct sensor *sensor,
				    const struct request *request)
{
	for (const char *at = http_header(request, "Accept") ?: ""; *at;) {
		char item[128], *weight;
		size_t length = 0;

		for (; *at && *at != ','; at++)
			if (!isspace((unsigned char)*at) &&
			    length < sizeof(item) - 1)
				item[length++] =
					(char)tolower((unsigned char)*at);
		item[length] = '\0';
		at += *at == ',';
		weight = strstr(item, ";q=");
		if (weight)
			*weight = '\0';
		if (!strcmp(item, "application/json"))
			return &sensor->json;
		if (!strcmp(item, "text/plain;version=0.0.4"))
			return &sensor->text;
	}
	return NULL;
}

static void reply(struct sensor *sensor, struct request *request,
		  const struct form *form, unsigned int seconds)
{
	size_t size;
	char *body;

	if (sensor->values.nr_samples < (seconds ?: 1)) {
		http_wait(request);
		return;
	}
	sensor_show(&sensor->values, seconds);
	body = form_fill(form, &size);
	http_reply(request, form->json ? TYPE_JSON : TYPE_PROMETHEUS, body,
		   size);
}

/* @rest is what follows "/persecond". */
static void reply_span(struct sensor *sensor, struct request *request,
		       const char *rest)
{
	const struct form *form = negotiate(sensor, request);
	unsigned long seconds = 1;
	size_t length;

	rest += *rest == '/';
	length = strlen(rest);
	if (length && (!read_number(rest, length - (rest[length - 1] == '/'),
				    MAX_SECONDS, &seconds) ||
		       !seconds))
		http_refuse(request, MHD_HTTP_BAD_REQUEST,
			    "/persecond/ takes seconds, from 1 to 30");
	else if (!form)
		http_refuse(
			request, MHD_HTTP_NOT_ACCEPTABLE,
			"Accept must name application/json or text/plain; version=0.0.4");
	else
		reply(sensor, request, form, seconds);
}

static void handle(void *data, struct request *request)
{
	const char *path = request->path;
	size_t stem = strlen("/persecond");
	struct sensor *sensor = data;

	if (sensor->debug)
		note("request for %.200s", path);
	if (!strcmp(path, "/metrics"))
		reply(sensor, request, &sensor->text, 0);
	else if (!strcmp(path, "/") && negotiate(sensor, request))
		reply(sensor, request, negotiate(sensor, request), 0);
	else if (!strncmp(path, "/persecond", stem) &&
		 (!path[stem] || path[stem] == '/'))
		reply_span(sensor, request, path + stem);
	else if (!strcmp(path, "/dashboard"))
		site_send_file(request, "/dashboard/influxdb");
	else
		site_handle(&sensor->site, request);
}

int sensor_main(int argc, char **argv)
{
	static struct sensor sensor = {
		.site.http = { .port = HTTP_PORT,
			       .bad_method = MHD_HTTP_NOT_IMPLEMENTED,
			       .bad_address = EXIT_FAILURE,
			       .bad_bind = EXIT_BAD_ARGUMENT,
			       .bad_certificate = EXIT_BAD_CERTIFICATE,
			       .handle = handle,
			       .data = &sensor },
	};
	struct site *site = &sensor.site;

	choice_init(&site->choice, argc);
	read_options(&sensor, argv);
	site->socket = listen_open(&site->http);
	choice_open(&site->choice);
	sensor_start(&sensor.values, &site->choice, sensor.pcie);
	sensor_lay_out_text(&sensor.values, &sensor.text);
	sensor_lay_out_json(&sensor.values, &sensor.json);
	site->samplers[0] = (struct sampler){ .monitor = sensor.values.monitor,
					      .take = sensor_take,
					      .data = &sensor.values };
	return site_run(site);
}
