// SPDX-License-Identifier: GPL-2.0
/* What the model has to say of the guest's conduct, each thing once. */
#include <stdio.h>
#include "model.h"

#define MAX_LINES 1000

static GPtrArray *notes, *violations;

static void add(GPtrArray **list, const char *format, va_list args)
{
	char *line = g_strdup_vprintf(format, args);

	if (!*list)
		*list = g_ptr_array_new_with_free_func(g_free);
	if ((*list)->len == MAX_LINES ||
	    g_ptr_array_find_with_equal_func(*list, line, g_str_equal, NULL))
		g_free(line);
	else
		g_ptr_array_add(*list, line);
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add(&notes, format, args);
	va_end(args);
}

void violation(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add(&violations, format, args);
	va_end(args);
}

static void print(GString *out, const char *label, GPtrArray *list)
{
	for (guint i = 0; list && i < list->len; i++)
		g_string_append_printf(out, "%s: %s\n", label,
				       (char *)list->pdata[i]);
}

void log_print(GString *out, bool with_notes)
{
	if (with_notes)
		print(out, "note", notes);
	print(out, "violation", violations);
}

void log_clear(void)
{
	g_clear_pointer(&notes, g_ptr_array_unref);
	g_clear_pointer(&violations, g_ptr_array_unref);
}

void fatal(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fprintf(stderr, "model: %s\n", g_strdup_vprintf(format, args));
	va_end(args);
	exit(1);
}
