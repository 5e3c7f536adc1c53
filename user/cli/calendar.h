/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The date and time of samples, worked out once a second. */
#ifndef CALENDAR_H
#define CALENDAR_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct calendar {
	const char *date_format; /* strftime()'s */
	bool utc;
	uint64_t start_ns; /* on the monotonic clock */
	uint64_t lead_ns; /* of the wall clock over the samples' times */
	time_t second;
	char date[16];
	char time[16]; /* HH:MM:SS.mmm */
};

/* Call it when the monitor has just started. */
void calendar_start(struct calendar *calendar, const char *date_format,
		    bool utc);
/* Sets the date and time to those of a sample's @time_ns. */
void calendar_set(struct calendar *calendar, uint64_t time_ns);

uint64_t clock_ns(clockid_t clock);

#endif /* CALENDAR_H */
