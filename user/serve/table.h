/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Files that are built into the program, and the tables among them. */
#ifndef TABLE_H
#define TABLE_H

#include "cli/cli.h"

/* Defines @name as the file's text. */
#define EMBED(name, path)                                           \
	__asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path \
		"\"\n.byte 0\n.popsection\n");                      \
	__attribute__((visibility("hidden"))) extern const char name[]

#define MAX_FIELDS 6

/* Fields that the line does not have are empty. */
struct line {
	const char *fields[MAX_FIELDS];
	struct line *next;
};

/* Splits lines at "|", and skips comments. One free() releases it all. */
struct line *table_read(const char *text);

/* Whether @words, which spaces separate, have @word. */
bool has_word(const char *words, const char *word);

/* Adds a zeroed element to an array, and gives its address. */
#define APPEND(array, count)                                         \
	((array) = grow(array, count, sizeof(__typeof__(*(array)))), \
	 &(array)[(count)++])
void *grow(void *array, size_t count, size_t size);

#endif /* TABLE_H */
