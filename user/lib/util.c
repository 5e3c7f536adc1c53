// SPDX-License-Identifier: LGPL-2.1-or-later
#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "util.h"

static _Thread_local char message[KP_MESSAGE_SIZE];

const char *kpcm_version(void)
{
	return KPCM_VERSION;
}

const char *kpcm_error(void)
{
	return message;
}

void kp_set_error(const char *format, ...)
{
	char text[KP_MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(message, text, strlen(text) + 1);
}

int kp_fail_errno(const char *format, ...)
{
	char text[KP_MESSAGE_SIZE];
	int code = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return kp_fail(code, "%s: %s", text, strerror(code));
}

void *kp_append(void *array, size_t *count, size_t item_size)
{
	char *items;

	memcpy(&items, array, sizeof(items));
	if (!(*count & (*count - 1))) {
		items = reallocarray(items, *count ? 2 * *count : 1, item_size);
		if (!items)
			return NULL;
		memcpy(array, &items, sizeof(items));
	}
	return memset(items + (*count)++ * item_size, 0, item_size);
}

void kp_copy(char *to, size_t size, const char *text)
{
	*(char *)mempcpy(to, text, strnlen(text, size - 1)) = '\0';
}

__attribute__((format(printf, 3, 0))) static int
read_text(char *text, size_t size, const char *format, va_list args)
{
	char path[PATH_MAX];
	ssize_t length;
	int fd;

	text[0] = '\0';
	vsnprintf(path, sizeof(path), format, args);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	length = read(fd, text, size - 1);
	if (length < 0)
		length = -errno;
	close(fd);
	if (length < 0)
		return (int)length;
	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return 0;
}

int kp_read_text(char *text, size_t size, const char *format, ...)
{
	va_list args;
	int err;

	va_start(args, format);
	err = read_text(text, size, format, args);
	va_end(args);
	return err;
}

int kp_read_number(long long *number, const char *format, ...)
{
	char text[32], *end;
	long long value;
	va_list args;
	int err;

	va_start(args, format);
	err = read_text(text, sizeof(text), format, args);
	va_end(args);
	if (err)
		return err;
	value = strtoll(text, &end, 0);
	if (end == text)
		return -ENODATA;
	*number = value;
	return 0;
}

bool kp_parse_number(const char *text, uint64_t *number)
{
	bool hex = text[0] == '0' && kp_fold(text[1]) == 'x';
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	*number = strtoull(text, &end, hex ? 16 : 10);
	return !errno && !*end;
}

char kp_fold(char c)
{
	if (c >= 'A' && c <= 'Z')
		return (char)(c - 'A' + 'a');
	if (c == '.' || c == '-')
		return '_';
	return c;
}

bool kp_same_name(const char *a, const char *b)
{
	for (; kp_fold(*a) == kp_fold(*b); a++, b++)
		if (!*a)
			return true;
	return false;
}

uint64_t kp_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * KP_NS_PER_S + now.tv_nsec;
}

int kp_load_library(const char *file, const struct kp_symbol *symbols,
		    size_t count)
{
	void *library = dlopen(file, RTLD_LAZY);

	if (!library)
		return kp_fail(ELIBACC, "%s", dlerror());
	for (size_t i = 0; i < count; i++) {
		void *address = dlsym(library, symbols[i].name);

		if (!address)
			return kp_fail(ELIBBAD, "%s", dlerror());
		memcpy(symbols[i].pointer, &address, sizeof(address));
	}
	return 0;
}

static bool parse_cpu(const char **text, unsigned long *cpu)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*cpu = strtoul(*text, &end, 10);
	*text = end;
	return true;
}

static bool parse_range(const char **text, unsigned long *first,
			unsigned long *last)
{
	if (!parse_cpu(text, first))
		return false;
	*last = *first;
	if (**text == '-') {
		++*text;
		if (!parse_cpu(text, last))
			return false;
	}
	if (**text == ',' && (*text)[1])
		++*text;
	return *first <= *last;
}

int kp_cpuset_parse(struct kp_cpuset *set, const char *text)
{
	unsigned long first, last;

	memset(set, 0, sizeof(*set));
	for (const char *at = text; *at;) {
		if (!parse_range(&at, &first, &last))
			return kp_fail(
				EINVAL,
				"bad CPU list '%.64s': write numbers and rising ranges, such as 0,4-7",
				text);
		if (last >= KPCM_MAX_CPUS)
			return kp_fail(
				EINVAL,
				"bad CPU list '%.64s': the limit is %d CPUs",
				text, KPCM_MAX_CPUS);
		while (first <= last)
			kp_cpuset_add(set, first++);
	}
	return 0;
}

int kp_cpuset_read(struct kp_cpuset *set, const char *format, ...)
{
	char text[KPCM_MAX_CPUS * 5];
	va_list args;
	int err;

	va_start(args, format);
	err = read_text(text, sizeof(text), format, args);
	va_end(args);
	return kp_cpuset_parse(set, text) ?: err;
}
