// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>

#include "bursts.h"
#include "cli/histogram.h"
#include "labels.h"

#define MAX_BOUNDS 32

struct burst {
	double bounds[MAX_BOUNDS];
	struct histogram histogram;
	/* As published. */
	double buckets[MAX_BOUNDS + 1];
	double sum;
};

static void set_up(struct burst *burst, const char *bounds)
{
	size_t count = 0;

	for (char *end; *bounds && count < MAX_BOUNDS; bounds = end)
		burst->bounds[count++] = strtod(bounds, &end);
	histogram_init(&burst->histogram, burst->bounds, count);
}

static void lay_out(const struct burst *burst, struct form *form,
		    const char *name, unsigned int socket)
{
	size_t count = burst->histogram.nr_bounds;

	for (size_t i = 0; i <= count; i++) {
		char bound[32] = "+Inf";

		if (i < count)
			snprintf(bound, sizeof(bound), "%g", burst->bounds[i]);
		fprintf(form->stream,
			"kpcm_%s_bucket{socket=\"%u\",le=\"%s\"} ", name,
			socket, bound);
		form_blank(form, &burst->buckets[i], true);
	}
	fprintf(form->stream, "kpcm_%s_sum{socket=\"%u\"} ", name, socket);
	form_blank(form, &burst->sum, false);
	fprintf(form->stream, "kpcm_%s_count{socket=\"%u\"} ", name, socket);
	form_blank(form, &burst->buckets[count], true);
}

void bursts_init(struct bursts *bursts, struct form *form)
{
	const struct kpcm_monitor *monitor = bursts->families.monitor;
	size_t width = bursts->families.count, nr_rows = kpcm_nr_rows(monitor);

	bursts->list = must(calloc(nr_rows * width, sizeof(*bursts->list)));
	bursts->values = must(calloc(width, sizeof(*bursts->values)));
	for (size_t i = 0; i < width; i++) {
		const struct family *family = &bursts->families.list[i];
		const struct kpcm_column *column = kpcm_column(monitor, i);
		char name[128];

		snprintf(name, sizeof(name), "socket_%s", column->name);
		if (column->rows)
			write_head(form, name, "histogram", family->help);
		for (size_t row = 0; row < nr_rows; row++) {
			struct burst *burst = &bursts->list[row * width + i];

			set_up(burst, family->bounds);
			if (column->rows)
				lay_out(burst, form, name,
					kpcm_row(monitor, row)->socket);
		}
	}
}

void bursts_take(void *data)
{
	struct bursts *bursts = data;
	struct kpcm_monitor *monitor = bursts->families.monitor;
	struct burst *burst = bursts->list;

	for (size_t row = 0; row < kpcm_nr_rows(monitor); row++) {
		kpcm_values(monitor, row, bursts->values);
		for (size_t i = 0; i < bursts->families.count; i++, burst++)
			histogram_add(&burst->histogram,
				      bursts->values[i].value);
	}
}

void bursts_publish(struct bursts *bursts)
{
	size_t count =
		kpcm_nr_rows(bursts->families.monitor) * bursts->families.count;

	for (struct burst *burst = bursts->list; count; count--, burst++) {
		uint64_t below = 0;

		for (size_t i = 0; i <= burst->histogram.nr_bounds; i++) {
			below += burst->histogram.counts[i];
			burst->buckets[i] = (double)below;
		}
		burst->sum = burst->histogram.sum;
	}
}
