/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Errors, small files, names and CPU sets. Internal names start with kp_. */
#ifndef KP_UTIL_H
#define KP_UTIL_H

#include <errno.h>
#include <kpcm.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define KP_MESSAGE_SIZE 512
#define KP_NS_PER_S 1000000000ULL
#define KP_NS_PER_MS 1000000ULL

/* The arguments may include kpcm_error() itself. */
__attribute__((format(printf, 1, 2))) void kp_set_error(const char *format,
							...);

/* Sets the thread's message, and is -@code. */
#define kp_fail(code, ...) (kp_set_error(__VA_ARGS__), -(code))
#define kp_no_memory() kp_fail(ENOMEM, "out of memory")

/* Fails with errno, whose text it adds to the message. */
__attribute__((format(printf, 1, 2))) int kp_fail_errno(const char *format,
							...);

/*
 * Adds a zeroed item to the array whose pointer is at @array, and returns it.
 * The array must have grown in this way alone: its room follows from @count.
 */
void *kp_append(void *array, size_t *count, size_t item_size);
#define KP_APPEND(array, count) \
	((typeof(array))kp_append(&(array), &(count), sizeof(*(array))))

/* Copies as much of the text as fits. */
void kp_copy(char *to, size_t size, const char *text);
#define KP_COPY(array, text) kp_copy(array, sizeof(array), text)

/* Read a sysfs file without its final newline. They set no message. */
__attribute__((format(printf, 3, 4))) int kp_read_text(char *text, size_t size,
						       const char *format, ...);
__attribute__((format(printf, 2, 3))) int
kp_read_number(long long *number, const char *format, ...);

/* Decimal, or hexadecimal after 0x. The whole text must be the number. */
bool kp_parse_number(const char *text, uint64_t *number);

/* Letter case aside, and with ".", "_" and "-" alike. */
char kp_fold(char c);
bool kp_same_name(const char *a, const char *b);

uint64_t kp_now_ns(void);

/* Opens a large library on first use, so that most runs never pay for it. */
struct kp_symbol {
	const char *name;
	void *pointer; /* to the function pointer that gets it */
};

int kp_load_library(const char *file, const struct kp_symbol *symbols,
		    size_t count);

struct kp_cpuset {
	uint64_t bits[KPCM_MAX_CPUS / 64];
};

static inline bool kp_cpuset_has(const struct kp_cpuset *set, unsigned int cpu)
{
	return set->bits[cpu / 64] >> (cpu % 64) & 1;
}

static inline void kp_cpuset_add(struct kp_cpuset *set, unsigned int cpu)
{
	set->bits[cpu / 64] |= 1ULL << (cpu % 64);
}

/* Takes the kernel's form, "0,4-7". An empty text is the empty set. */
int kp_cpuset_parse(struct kp_cpuset *set, const char *text);
__attribute__((format(printf, 2, 3))) int
kp_cpuset_read(struct kp_cpuset *set, const char *format, ...);

/* Keeps the names that are most like a misspelt one. */
struct kp_nearest {
	const char *wanted;
	unsigned int distances[3];
	char names[3][96];
	size_t count;
};

void kp_nearest_offer(struct kp_nearest *nearest, const char *name);
/* Fails with ENOENT. @kind is "event" or "metric". */
int kp_nearest_fail(const struct kp_nearest *nearest, const char *kind);

#endif /* KP_UTIL_H */
