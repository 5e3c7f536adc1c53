/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The listening socket, its clients and their limits. One thread runs it all. */
#ifndef HTTP_H
#define HTTP_H

#include <microhttpd.h>
#include <netinet/in.h>

#include "cli/cli.h"

#define HTTP_PORT 9738

#define TYPE_TEXT "text/plain; charset=UTF-8"
#define TYPE_JSON "application/json; charset=UTF-8"
#define TYPE_PROMETHEUS "text/plain; version=0.0.4; charset=UTF-8"

/* A GET or a HEAD, within the limits. */
struct request {
	struct MHD_Connection *connection;
	const char *path;
	uint64_t mark; /* the handler's: 0 at first, and kept over http_wait() */
	bool waiting;
};

struct http_options {
	const char *address; /* numeric; NULL for loopback */
	unsigned int port; /* 0 for any that is free */
	bool ipv4;
	char *certificate, *key; /* PEM text; NULL for plain HTTP */
	unsigned int bad_method; /* the status for one */
	/* Exit statuses, which are Intel's in pcm-sensor-server. */
	int bad_address, bad_bind, bad_certificate;
	/* It replies, or calls http_wait(). */
	void (*handle)(void *data, struct request *request);
	void *data;
};

/* listen.c */

/* Returns the socket, or dies. */
int listen_open(const struct http_options *options);
/* Says where it listens, and who can reach that. */
void listen_announce(const struct http_options *options, int fd);
/* A certificate's or key's text. Dies with @status if it cannot be read. */
char *read_pem(const char *path, int status);

/* http.c */

struct http;

/* Takes over the socket. Dies if it cannot. */
struct http *http_start(const struct http_options *options, int fd);
void http_stop(struct http *http);

/* Call http_run() once this polls readable, or after so many ms; -1 is never. */
int http_fd(const struct http *http);
int http_timeout(struct http *http);
void http_run(struct http *http);

/* The handler gets the request again after the next http_wake(). */
void http_wait(struct request *request);
void http_wake(struct http *http);

const char *http_header(const struct request *request, const char *name);
/* Whether the URL has such a word after its "?". */
bool http_flag(const struct request *request, const char *name);

/* A response can be sent many times. This one takes over the body. */
struct MHD_Response *http_response(const char *type, char *body, size_t size);
void http_send(struct request *request, struct MHD_Response *response);

/* These make a response and send it once. The first takes over the body. */
void http_reply(struct request *request, const char *type, char *body,
		size_t size);
void http_reply_fixed(struct request *request, const char *type,
		      const char *text);
void http_refuse(struct request *request, unsigned int status, const char *why);

#endif /* HTTP_H */
