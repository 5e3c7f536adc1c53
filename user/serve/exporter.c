// SPDX-License-Identifier: LGPL-2.1-or-later
/* "kpcm serve": its options, and /metrics. */
#include <stdlib.h>
#include <string.h>

#include "exposition.h"

static const char usage[] =
	"Usage: kpcm serve [OPTION...]\n"
	"Serves counters to Prometheus at /metrics, and to browsers at /.\n"
	"\n"
	"  -l, --listen ADDRESS 127.0.0.1 by default; 0.0.0.0 or :: for all\n"
	"  -p, --port N         9738 by default; 0 for any that is free\n"
	"      --certificate FILE, --key FILE  serve HTTPS, with these in PEM\n"
	"      --per LIST       system, socket and unit by default; core, cpu\n"
	"  -I, --interval TIME  1s by default; a shorter one adds histograms of bursts\n" CHOICE_USAGE;

enum {
	CERTIFICATE = 512,
	KEY,
};

static const struct option longs[] = {
	{ "per", required_argument, NULL, PER },
	{ "listen", required_argument, NULL, 'l' },
	{ "port", required_argument, NULL, 'p' },
	{ "certificate", required_argument, NULL, CERTIFICATE },
	{ "key", required_argument, NULL, KEY },
	{},
};

struct exporter {
	struct site site;
	struct exposition exposition;
	struct MHD_Response *response; /* all scrapes of one sample share it */
	uint64_t response_sample;
};

static void take_option(struct site *site, int option)
{
	switch (option) {
	case 'l':
		site->http.address = optarg;
		break;
	case 'p':
		site->http.port =
			strcmp(optarg, "0") ?
				parse_count("-p", optarg, UINT16_MAX) :
				0;
		break;
	case CERTIFICATE:
		site->http.certificate = read_pem(optarg, EXIT_USAGE);
		break;
	case KEY:
		site->http.key = read_pem(optarg, EXIT_USAGE);
		break;
	case 'h':
		fputs(usage, stdout);
		exit(EXIT_SUCCESS);
	default:
		take_stat_option(&site->choice.options, option);
	}
}

static void read_options(struct site *site, int argc, char **argv)
{
	struct kpcm_config *config = &site->choice.options.config;
	int option;

	choice_init(&site->choice, argc);
	while ((option = choice_next_option(argc, argv, ":l:p:" CHOICE_SHORTS,
					    longs)) != -1)
		take_option(site, option);
	if (!site->http.certificate != !site->http.key)
		die(EXIT_USAGE, "HTTPS needs both --certificate and --key");
	config->period_ns = config->period_ns ?: NS_PER_S;
	if (!config->rows)
		config->rows = KPCM_PER(KPCM_SCOPE_SYSTEM) |
			       KPCM_PER(KPCM_SCOPE_SOCKET) |
			       KPCM_PER(KPCM_SCOPE_BOX);
}

static void scrape(struct exporter *exporter, struct request *request)
{
	uint64_t sample = exporter->site.samplers->count;

	/* The first sample is worth a short wait. */
	if (!sample && exporter->exposition.periods[0] <= 2) {
		http_wait(request);
		return;
	}
	if (!exporter->response || exporter->response_sample != sample) {
		size_t size;
		char *body;

		if (exporter->response)
			MHD_destroy_response(exporter->response);
		body = exposition_write(&exporter->exposition, &size);
		exporter->response = http_response(TYPE_PROMETHEUS, body, size);
		exporter->response_sample = sample;
	}
	http_send(request, exporter->response);
}

static void handle(void *data, struct request *request)
{
	struct exporter *exporter = data;

	if (!strcmp(request->path, "/metrics"))
		scrape(exporter, request);
	else
		site_handle(&exporter->site, request);
}

int exporter_main(int argc, char **argv)
{
	static struct exporter exporter = {
		.site.http = { .port = HTTP_PORT,
			       .bad_method = MHD_HTTP_METHOD_NOT_ALLOWED,
			       .bad_address = EXIT_USAGE,
			       .bad_bind = EXIT_FAILURE,
			       .bad_certificate = EXIT_USAGE,
			       .handle = handle,
			       .data = &exporter },
	};
	struct site *site = &exporter.site;

	read_options(site, argc, argv);
	site->socket = listen_open(&site->http);
	choice_open(&site->choice);
	exposition_start(&exporter.exposition, site);
	return site_run(site);
}
