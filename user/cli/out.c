// SPDX-License-Identifier: LGPL-2.1-or-later
#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli.h"
#include "out.h"

struct out *out_open(const char *path, int fd)
{
	struct out *out = must(malloc(sizeof(*out)));

	if (path)
		fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (fd < 0)
		die(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
	out->fd = fd;
	out->terminal = isatty(fd);
	out->at = out->buffer;
	return out;
}

static void write_failed(void)
{
	die(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
}

void out_flush(struct out *out)
{
	for (const char *from = out->buffer; from < out->at;) {
		ssize_t done = write(out->fd, from, out->at - from);
		struct pollfd room = { .fd = out->fd, .events = POLLOUT };

		if (done >= 0)
			from += done;
		else if (errno == EAGAIN)
			poll(&room, 1, -1);
		else if (errno != EINTR)
			write_failed();
	}
	out->at = out->buffer;
}

void out_close(struct out *out)
{
	out_flush(out);
	if (out->fd > STDERR_FILENO && close(out->fd))
		write_failed();
	free(out);
}

void out_text(struct out *out, const char *text)
{
	for (size_t left = strlen(text); left;) {
		size_t size = MIN(left, OUT_SIZE / 2);

		out_done(out, mempcpy(out_room(out, size), text, size));
		text += size;
		left -= size;
	}
}

void out_spaces(struct out *out, ptrdiff_t count)
{
	for (; count > 0; count -= 16)
		out_done(out, (char *)memset(out_room(out, 16), ' ', 16) +
				      MIN(count, 16));
}

void out_format(struct out *out, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	out_text(out, must(text));
	free(text);
}

void out_csv_text(struct out *out, const char *text)
{
	bool quote = strpbrk(text, ",\"\r\n");

	if (quote)
		out_char(out, '"');
	/* A spreadsheet would run it as a formula. */
	if (*text && strchr("=+-@\t\r", *text))
		out_char(out, '\'');
	for (; *text; text++) {
		if (*text == '"')
			out_char(out, '"');
		out_char(out, *text);
	}
	if (quote)
		out_char(out, '"');
}

void out_plain_text(struct out *out, const char *text)
{
	for (; *text; text++)
		out_char(out, (unsigned char)*text < ' ' || *text == 0x7f ?
				      '?' :
				      *text);
}

char *json_quote(const char *text)
{
	json_t *string = json_string(text);
	char *copy;

	if (!string) {
		/* It is not UTF-8. */
		copy = must(strdup(text));
		for (char *at = copy; *at; at++)
			*at = *at & 0x80 ? '?' : *at;
		string = must(json_string(copy));
		free(copy);
	}
	copy = must(json_dumps(string, JSON_ENCODE_ANY));
	json_decref(string);
	return copy;
}

#define TEN(p) p "0" p "1" p "2" p "3" p "4" p "5" p "6" p "7" p "8" p "9"
static const char pairs[] = TEN("0") TEN("1") TEN("2") TEN("3") TEN("4")
	TEN("5") TEN("6") TEN("7") TEN("8") TEN("9");

static const uint64_t powers[20] = {
	1e0,  1e1,  1e2,  1e3,	1e4,  1e5,  1e6,  1e7,	1e8,  1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
};

/* Exactly @count digits, with zeros in front. */
static char *put_digits(char *at, uint64_t number, unsigned int count)
{
	char *end = at + count, *next = end;

	for (; next - at > 1; number /= 100) {
		next -= 2;
		memcpy(next, &pairs[number % 100 * 2], 2);
	}
	if (next > at)
		*at = (char)('0' + number);
	return end;
}

char *put_u64(char *at, uint64_t number)
{
	/* 1233 / 4096 is log10(2), so this is right or one too few. */
	unsigned int count = (64 - __builtin_clzll(number | 1)) * 1233 >> 12;

	return put_digits(at, number, count + ((number | 1) >= powers[count]));
}

static char *put_exponent(char *at, double number)
{
	return at + snprintf(at, NUMBER_ROOM / 2, "%.6g", number);
}

char *put_fixed(char *at, double number, unsigned int decimals)
{
	double scaled = fabs(number) * (double)(int64_t)powers[decimals] + 0.5;
	uint64_t digits;

	if (!(scaled < 9e18))
		return put_exponent(at, number);
	digits = (int64_t)scaled;
	if (number < 0 && digits)
		*at++ = '-';
	at = put_u64(at, digits / powers[decimals]);
	if (!decimals)
		return at;
	*at++ = '.';
	return put_digits(at, digits % powers[decimals], decimals);
}

char *put_real(char *at, double number)
{
	double size = fabs(number);

	if (size >= 1e15 || (size < 1e-4 && size > 0))
		return put_exponent(at, number);
	at = put_fixed(at, number, size >= 100 ? 2 : size >= 1 ? 4 : 8);
	while (at[-1] == '0')
		at--;
	return at - (at[-1] == '.');
}

char *put_seconds(char *at, uint64_t ns)
{
	uint64_t us = (ns + 500) / 1000;

	at = put_u64(at, us / 1000000);
	*at++ = '.';
	return put_digits(at, us % 1000000, 6);
}
