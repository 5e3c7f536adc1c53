// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * scraper PORT PATH COUNT EACH PAUSE_MS: asks 127.0.0.1 for the path COUNT times,
 * EACH times a connection. It fails unless every reply is whole and has status
 * 200. It costs far less than curl, which would hide the server's share.
 */
#include <err.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define LENGTH "\r\nContent-Length:"

static int connect_to(int port)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(port),
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct timeval patience = { .tv_sec = 30 };
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(EXIT_FAILURE, "cannot connect");
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	return fd;
}

static void read_reply(int fd)
{
	const char *end = NULL, *length;
	char head[1024];
	ssize_t got, size = 0;

	while (!end) {
		got = recv(fd, head + size, sizeof(head) - 1 - size, 0);
		if (got <= 0)
			errx(EXIT_FAILURE, "no reply");
		size += got;
		head[size] = '\0';
		end = strstr(head, "\r\n\r\n");
	}
	length = strstr(head, LENGTH);
	if (strncmp(head, "HTTP/1.1 200", 12) != 0 || !length)
		errx(EXIT_FAILURE, "the reply is %.40s", head);
	size = strtol(length + strlen(LENGTH), NULL, 10) -
	       (head + size - (end + 4));
	/* With this flag, TCP drops the bytes without a copy. */
	if (size && recv(fd, NULL, size, MSG_TRUNC | MSG_WAITALL) != size)
		errx(EXIT_FAILURE, "the reply is cut short");
}

int main(int argc, char **argv)
{
	long count, each, pause_ms;
	char request[256];
	int fd = -1, size;

	if (argc != 6)
		errx(EXIT_FAILURE, "give PORT PATH COUNT EACH PAUSE_MS");
	count = strtol(argv[3], NULL, 10);
	each = strtol(argv[4], NULL, 10) ?: 1;
	pause_ms = strtol(argv[5], NULL, 10);
	size = snprintf(
		request, sizeof(request),
		"GET %.100s HTTP/1.1\r\nHost: localhost\r\n"
		"Accept: application/json\r\nConnection: keep-alive\r\n\r\n",
		argv[2]);
	for (long i = 0; i < count; i++) {
		if (fd < 0)
			fd = connect_to((int)strtol(argv[1], NULL, 10));
		if (write(fd, request, size) != size)
			err(EXIT_FAILURE, "cannot send");
		read_reply(fd);
		if ((i + 1) % each == 0) {
			close(fd);
			fd = -1;
		}
		if (pause_ms)
			usleep(1000 * pause_ms);
	}
	return EXIT_SUCCESS;
}
