// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "cli/calendar.h"
#include "http.h"

#define MAX_CONNECTIONS 256
/* So many more are let in, to be told of the limit. */
#define SPARE_CONNECTIONS 32
#define MAX_HEAD (16 << 10)
/* For its list of headers, and the reply's. All is cleared for each request. */
#define HEAD_ROOM (4 << 10)
#define IDLE_S 10

struct client {
	LIST_ENTRY(client) link;
	struct request request;
	int fd;
	bool surplus;
	uint64_t head_due_ns; /* 0 while it has a request in hand */
};

struct http {
	LIST_HEAD(, client) clients;
	struct http_options options;
	struct MHD_Daemon *daemon;
	unsigned int nr_clients; /* without the surplus ones */
	uint64_t swept_ns;
	bool woken;
	bool stopping;
};

static struct MHD_Response *finish(struct MHD_Response *response,
				   const char *type)
{
	MHD_add_response_header(must(response), "Content-Type", type);
	MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
	if (!strncmp(type, "text/html", strlen("text/html")))
		MHD_add_response_header(response, "Content-Security-Policy",
					"default-src 'self'");
	return response;
}

static void send_once(struct request *request, unsigned int status,
		      struct MHD_Response *response)
{
	MHD_queue_response(request->connection, status, response);
	MHD_destroy_response(response);
}

struct MHD_Response *http_response(const char *type, char *body, size_t size)
{
	return finish(MHD_create_response_from_buffer(size, body,
						      MHD_RESPMEM_MUST_FREE),
		      type);
}

void http_send(struct request *request, struct MHD_Response *response)
{
	MHD_queue_response(request->connection, MHD_HTTP_OK, response);
}

void http_reply(struct request *request, const char *type, char *body,
		size_t size)
{
	send_once(request, MHD_HTTP_OK, http_response(type, body, size));
}

void http_reply_fixed(struct request *request, const char *type,
		      const char *text)
{
	send_once(request, MHD_HTTP_OK,
		  finish(MHD_create_response_from_buffer(
				 strlen(text), (void *)text,
				 MHD_RESPMEM_PERSISTENT),
			 type));
}

void http_refuse(struct request *request, unsigned int status, const char *why)
{
	char *body = must(malloc(strlen(why) + 2));
	size_t size = stpcpy(stpcpy(body, why), "\n") - body;
	struct MHD_Response *response = http_response(TYPE_TEXT, body, size);

	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, "Allow", "GET, HEAD");
	send_once(request, status, response);
}

const char *http_header(const struct request *request, const char *name)
{
	return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND,
					   name);
}

bool http_flag(const struct request *request, const char *name)
{
	return MHD_lookup_connection_value_n(request->connection,
					     MHD_GET_ARGUMENT_KIND, name,
					     strlen(name), NULL, NULL);
}

void http_wait(struct request *request)
{
	request->waiting = true;
	MHD_suspend_connection(request->connection);
}

void http_wake(struct http *http)
{
	for (struct client *client = LIST_FIRST(&http->clients); client;
	     client = LIST_NEXT(client, link)) {
		if (!client->request.waiting)
			continue;
		client->request.waiting = false;
		MHD_resume_connection(client->request.connection);
		http->woken = true;
	}
}

static void await_head(struct client *client)
{
	client->head_due_ns = clock_ns(CLOCK_MONOTONIC) + IDLE_S * NS_PER_S;
}

static void on_connection(void *data, struct MHD_Connection *connection,
			  void **context,
			  enum MHD_ConnectionNotificationCode code)
{
	struct client *client = *context;
	struct http *http = data;

	if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
		http->nr_clients -= !client->surplus;
		LIST_REMOVE(client, link);
		free(client);
		/* At its limit, only a later run takes up accepting again. */
		http->woken = true;
		return;
	}
	client = must(calloc(1, sizeof(*client)));
	client->request.connection = connection;
	client->fd = MHD_get_connection_info(connection,
					     MHD_CONNECTION_INFO_CONNECTION_FD)
			     ->connect_fd;
	client->surplus = http->nr_clients == MAX_CONNECTIONS;
	http->nr_clients += !client->surplus;
	await_head(client);
	LIST_INSERT_HEAD(&http->clients, client, link);
	*context = client;
}

static void on_completion(void *data, struct MHD_Connection *connection,
			  void **context, enum MHD_RequestTerminationCode code)
{
	(void)data, (void)connection, (void)code;
	if (*context)
		await_head(*context);
}

/* A reply before the request has ended also closes the connection. */
static void check_limits(const struct http *http, struct client *client,
			 const char *method)
{
	struct request *request = &client->request;
	const char *length = http_header(request, "Content-Length");
	const union MHD_ConnectionInfo *head = MHD_get_connection_info(
		request->connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);

	if (client->surplus)
		http_refuse(request, MHD_HTTP_TOO_MANY_REQUESTS,
			    "the limit is 256 connections");
	else if (head->header_size > MAX_HEAD)
		http_refuse(request, MHD_HTTP_REQUEST_HEADER_FIELDS_TOO_LARGE,
			    "the limit of a request's head is 16 KiB");
	else if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		http_refuse(request, http->options.bad_method,
			    "the methods are GET and HEAD");
	else if ((length && length[strspn(length, "0")]) ||
		 http_header(request, "Transfer-Encoding"))
		http_refuse(request, MHD_HTTP_CONTENT_TOO_LARGE,
			    "a request has no body");
}

static enum MHD_Result on_request(void *data, struct MHD_Connection *connection,
				  const char *path, const char *method,
				  const char *version, const char *body,
				  size_t *body_size, void **context)
{
	struct client *client = *context;
	struct http *http = data;

	(void)version, (void)body, (void)body_size;
	if (http->stopping)
		return MHD_NO;
	if (client) {
		client->request.path = path;
		http->options.handle(http->options.data, &client->request);
		return MHD_YES;
	}
	client = MHD_get_connection_info(connection,
					 MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			 ->socket_context;
	client->head_due_ns = 0;
	client->request.mark = 0;
	*context = client;
	check_limits(http, client, method);
	return MHD_YES;
}

struct http *http_start(const struct http_options *options, int fd)
{
	struct http *http = must(calloc(1, sizeof(*http)));
	struct MHD_OptionItem tls[] = {
		{ MHD_OPTION_HTTPS_MEM_CERT, 0, options->certificate },
		{ MHD_OPTION_HTTPS_MEM_KEY, 0, options->key },
		{ MHD_OPTION_HTTPS_PRIORITIES, 0,
		  "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2" },
		{ MHD_OPTION_END, 0, NULL },
	};

	http->options = *options;
	signal(SIGPIPE, SIG_IGN);
	/* clang-format off */
	http->daemon = MHD_start_daemon(
		MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME |
			(options->key ? MHD_USE_TLS : 0),
		0, NULL, NULL, on_request, http,
		MHD_OPTION_LISTEN_SOCKET, fd,
		MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS + SPARE_CONNECTIONS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MAX_HEAD + HEAD_ROOM,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_S,
		MHD_OPTION_STRICT_FOR_CLIENT, 1,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
		MHD_OPTION_NOTIFY_COMPLETED, on_completion, http,
		MHD_OPTION_ARRAY, options->key ? tls : &tls[ARRAY_SIZE(tls) - 1],
		MHD_OPTION_END);
	/* clang-format on */
	if (!http->daemon && options->key)
		die(options->bad_certificate,
		    "cannot use the certificate and the key: they must be a pair, with no passphrase");
	if (!http->daemon)
		die(EXIT_FAILURE, "cannot start the server: %s",
		    strerror(errno));
	return http;
}

void http_stop(struct http *http)
{
	http->stopping = true;
	http_wake(http);
	MHD_run(http->daemon);
	MHD_stop_daemon(http->daemon);
	free(http);
}

int http_fd(const struct http *http)
{
	return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)
		->epoll_fd;
}

int http_timeout(struct http *http)
{
	MHD_UNSIGNED_LONG_LONG ms;

	if (http->woken)
		return 0;
	if (LIST_EMPTY(&http->clients))
		return -1;
	return MHD_get_timeout(http->daemon, &ms) && ms < 1000 ? (int)ms : 1000;
}

/* A client that sends its head a byte at a time is never idle. */
static void drop_dawdlers(struct http *http)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	if (now - http->swept_ns < NS_PER_S / 2)
		return;
	http->swept_ns = now;
	for (struct client *client = LIST_FIRST(&http->clients); client;
	     client = LIST_NEXT(client, link))
		if (client->head_due_ns && client->head_due_ns < now)
			shutdown(client->fd, SHUT_RDWR);
}

void http_run(struct http *http)
{
	http->woken = false;
	MHD_run(http->daemon);
	drop_dawdlers(http);
}
