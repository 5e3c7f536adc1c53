// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>

#include "table.h"

static const char *next_field(char **rest)
{
	char *field = strsep(rest, "|"), *end;

	if (!field)
		return "";
	for (end = strchr(field, '\0'); end > field && end[-1] == ' ';)
		*--end = '\0';
	return field + strspn(field, " ");
}

struct line *table_read(const char *text)
{
	size_t room = 1, count = 0;
	struct line *lines;
	char *rest;

	for (const char *at = text; (at = strchr(at, '\n')); at++)
		room++;
	lines = must(calloc(1, room * sizeof(*lines) + strlen(text) + 1));
	rest = memcpy(lines + room, text, strlen(text));
	for (char *line; (line = strsep(&rest, "\n"));) {
		if (!*line || *line == '#')
			continue;
		for (size_t i = 0; i < MAX_FIELDS; i++)
			lines[count].fields[i] = next_field(&line);
		if (count)
			lines[count - 1].next = &lines[count];
		count++;
	}
	return lines;
}

bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = words; length && (at = strstr(at, word)); at++)
		if ((at == words || at[-1] == ' ') &&
		    (!at[length] || at[length] == ' '))
			return true;
	return false;
}

void *grow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = must(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}
