// SPDX-License-Identifier: LGPL-2.1-or-later
#include <endian.h>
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

	if (path && !strcmp(path, "-"))
		fd = STDOUT_FILENO;
	else if (path)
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
	/* A signal to stop repeats each second: a stalled reader gets three. */
	int patience = 3;

	for (const char *from = out->buffer; from < out->at;) {
		ssize_t done = write(out->fd, from, out->at - from);
		struct pollfd room = { .fd = out->fd, .events = POLLOUT };

		if (done >= 0)
			from += done;
		else if (errno == EAGAIN)
			poll(&room, 1, -1);
		else if (errno != EINTR)
			write_failed();
		if (from < out->at && stop_signal && !patience--)
			die(EXIT_FAILURE,
			    "stopped, with output that nobody reads");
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

void out_long_text(struct out *out, const char *text, size_t left)
{
	while (left) {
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

#define EIGHT_DIGITS 100000000
#define ZEROS 0x3030303030303030

static const uint32_t powers[] = { 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8 };
/* Eight decimals leave no room for a whole part in one word. */
static const double scales[] = { 1e0, 1e1, 1e2, 1e3,	 1e4,
				 1e5, 1e6, 1e7, INFINITY };

const char digit_pairs[100][2] = {
	"00", "01", "02", "03", "04", "05", "06", "07", "08", "09", "10", "11",
	"12", "13", "14", "15", "16", "17", "18", "19", "20", "21", "22", "23",
	"24", "25", "26", "27", "28", "29", "30", "31", "32", "33", "34", "35",
	"36", "37", "38", "39", "40", "41", "42", "43", "44", "45", "46", "47",
	"48", "49", "50", "51", "52", "53", "54", "55", "56", "57", "58", "59",
	"60", "61", "62", "63", "64", "65", "66", "67", "68", "69", "70", "71",
	"72", "73", "74", "75", "76", "77", "78", "79", "80", "81", "82", "83",
	"84", "85", "86", "87", "88", "89", "90", "91", "92", "93", "94", "95",
	"96", "97", "98", "99",
};

/*
 * A number's eight digits, the first in the lowest byte. Each step halves all
 * the groups at once: 10486 / 2^20 is 1/100, and 103 / 2^10 is 1/10.
 */
static inline uint64_t spread(uint32_t number)
{
	uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t high = fours * 10486 >> 20 & 0x0000007f0000007f;
	uint64_t twos = high | (fours - 100 * high) << 16;

	high = twos * 103 >> 10 & 0x000f000f000f000f;
	return high | (twos - 10 * high) << 8;
}

/* Puts the last @count of them, though it stores eight bytes. */
static inline char *put_digits(char *at, uint64_t digits, unsigned int count)
{
	digits = htole64((digits | ZEROS) >> (64 - 8 * count));
	memcpy(at, &digits, sizeof(digits));
	return at + count;
}

static inline char *put_short(char *at, uint32_t number)
{
	uint64_t digits = spread(number);

	return put_digits(at, digits,
			  8 - __builtin_ctzll(digits | 1ULL << 56) / 8);
}

__attribute__((noinline)) static char *put_long(char *at, uint64_t number)
{
	at = put_u64(at, number / EIGHT_DIGITS);
	return put_digits(at, spread(number % EIGHT_DIGITS), 8);
}

char *put_u64(char *at, uint64_t number)
{
	return number < EIGHT_DIGITS ? put_short(at, number) :
				       put_long(at, number);
}

static char *put_exponent(char *at, double number)
{
	return at + snprintf(at, NUMBER_ROOM / 2, "%.6g", number);
}

__attribute__((noinline)) static char *put_wide(char *at, double number,
						unsigned int decimals)
{
	double scaled = fabs(number) * powers[decimals] + 0.5;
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
	return put_digits(at, spread(digits % powers[decimals]), decimals);
}

char *put_decimals(char *at, double number, unsigned int decimals)
{
	double scaled = number * scales[decimals] + 0.5;
	unsigned int fraction = 8 * decimals, zeros;
	uint64_t digits;

	if (!(number >= 0 && scaled < EIGHT_DIGITS))
		return put_wide(at, number, decimals);
	/* All its digits fit in one word, which is stored twice. */
	digits = spread((int32_t)scaled);
	zeros = __builtin_ctzll(digits | 1ULL << 56 >> fraction) / 8;
	at = put_digits(at, digits, 8 - zeros) - decimals;
	if (!decimals)
		return at;
	*at = '.';
	return put_digits(at + 1, digits, decimals);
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
	return put_digits(at, spread(us % 1000000), 6);
}
