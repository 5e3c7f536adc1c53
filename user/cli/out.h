/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Buffered output for the sample path, where printf() would cost more than all
 * the rest. Take room, fill it with the put functions, each of which returns
 * the end of what it wrote, and hand that end back.
 */
#ifndef OUT_H
#define OUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define OUT_SIZE (256 << 10)
/* What a put function may overwrite, and a few characters more. */
#define NUMBER_ROOM 40

struct out {
	int fd;
	bool terminal;
	char *at;
	char buffer[OUT_SIZE];
};

/* Writes to the file @path or, if that is NULL, to @fd. "-" is stdout. */
struct out *out_open(const char *path, int fd);
/* These die if a write fails. */
void out_flush(struct out *out);
void out_close(struct out *out);

static inline char *out_room(struct out *out, size_t size)
{
	if (out->at + size > out->buffer + OUT_SIZE)
		out_flush(out);
	return out->at;
}

static inline void out_done(struct out *out, char *end)
{
	out->at = end;
}

static inline void out_char(struct out *out, char c)
{
	*out_room(out, 1) = c;
	out->at++;
}

void out_long_text(struct out *out, const char *text, size_t left);

static inline void out_bytes(struct out *out, const char *text, size_t size)
{
	if (size > OUT_SIZE)
		out_long_text(out, text, size);
	else
		out_done(out, mempcpy(out_room(out, size), text, size));
}

/* Inline, so that a literal costs only a few moves. */
static inline void out_text(struct out *out, const char *text)
{
	out_bytes(out, text, strlen(text));
}

void out_spaces(struct out *out, ptrdiff_t count);
/* Not for the sample path. */
__attribute__((format(printf, 2, 3))) void out_format(struct out *out,
						      const char *format, ...);

/* Users' text, which must stay text: in a CSV cell, or on a terminal. */
void out_csv_text(struct out *out, const char *text);
void out_plain_text(struct out *out, const char *text);
/* As a JSON string, with its quotes. Free it. */
char *json_quote(const char *text);

char *put_u64(char *at, uint64_t number);
/* With up to 8 decimals, or an exponent if that would pass 19 digits. */
char *put_decimals(char *at, double number, unsigned int decimals);

extern const char digit_pairs[100][2];

/* The same, but quicker for ratios and shares, which most values are. */
static inline char *put_fixed(char *at, double number, unsigned int decimals)
{
	size_t hundredths, whole;

	if (decimals != 2 || !(number >= 0 && number < 99.99))
		return put_decimals(at, number, decimals);
	hundredths = (uint32_t)(number * 100 + 0.5);
	whole = (uint32_t)hundredths / 100;
	if (whole < 10)
		*at++ = (char)('0' + whole);
	else
		at = mempcpy(at, digit_pairs[whole], 2);
	*at = '.';
	return mempcpy(at + 1, digit_pairs[hundredths - 100 * whole], 2);
}

/* For programs: at least 5 significant digits, and no trailing zeros. */
char *put_real(char *at, double number);
/* To the microsecond. */
char *put_seconds(char *at, uint64_t ns);

#endif /* OUT_H */
