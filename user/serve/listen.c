// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the server needs before it starts: its socket, and its keys. */
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "http.h"

#define MAX_PEM (1 << 20)

int listen_open(const struct http_options *options)
{
	const struct addrinfo hints = {
		.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
		.ai_family = options->ipv4 ? AF_INET : AF_UNSPEC,
		.ai_socktype = SOCK_STREAM,
	};
	const char *address = options->address ?: "127.0.0.1";
	struct addrinfo *found;
	int fd, on = 1, off = 0;
	char port[16];

	snprintf(port, sizeof(port), "%u", options->port);
	if (getaddrinfo(address, port, &hints, &found))
		die(options->bad_address,
		    "-l takes a numeric %saddress such as 127.0.0.1 or 0.0.0.0, not '%.64s'",
		    options->ipv4 ? "IPv4 " : "", address);
	fd = socket(found->ai_family,
		    SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    (found->ai_family == AF_INET6 &&
	     setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off))) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) ||
	    listen(fd, SOMAXCONN))
		die(options->bad_bind, "cannot listen on %s, port %s: %s%s",
		    address, port, strerror(errno),
		    errno == EADDRINUSE ? "; choose another with -p" : "");
	freeaddrinfo(found);
	return fd;
}

void listen_announce(const struct http_options *options, int fd)
{
	char host[NI_MAXHOST], port[NI_MAXSERV];
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);
	bool ipv6, local;

	if (getsockname(fd, (struct sockaddr *)&address, &size) ||
	    getnameinfo((struct sockaddr *)&address, size, host, sizeof(host),
			port, sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV))
		die(EXIT_FAILURE, "cannot name the socket");
	ipv6 = strchr(host, ':');
	local = !strncmp(host, "127.", 4) || !strcmp(host, "::1");
	note("listening on %s://%s%s%s:%s/ (%s)",
	     options->key ? "https" : "http", ipv6 ? "[" : "", host,
	     ipv6 ? "]" : "", port,
	     local ? "loopback only; -l ADDRESS lets other hosts in" :
		     "with no password, for any host that can reach it");
}

char *read_pem(const char *path, int status)
{
	char *text = must(calloc(1, MAX_PEM + 1));
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_PEM + 1, file) : 0;

	if (!file || ferror(file))
		die(status, "cannot read %s: %s", path, strerror(errno));
	fclose(file);
	if (size > MAX_PEM || !strstr(text, "-----BEGIN "))
		die(status, "%s is not a PEM file of at most 1 MiB", path);
	return text;
}
