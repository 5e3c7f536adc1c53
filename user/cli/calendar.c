// SPDX-License-Identifier: LGPL-2.1-or-later
#include "calendar.h"
#include "cli.h"

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

void calendar_start(struct calendar *calendar, const char *date_format,
		    bool utc)
{
	*calendar = (struct calendar){ .date_format = date_format,
				       .utc = utc,
				       .start_ns = clock_ns(CLOCK_MONOTONIC),
				       .second = -1 };
}

static void turn_second(struct calendar *calendar, uint64_t time_ns)
{
	struct tm parts;

	/* The wall clock may have been set meanwhile. */
	calendar->lead_ns = clock_ns(CLOCK_REALTIME) -
			    clock_ns(CLOCK_MONOTONIC) + calendar->start_ns;
	calendar->second = (calendar->lead_ns + time_ns) / NS_PER_S;
	if (calendar->utc)
		gmtime_r(&calendar->second, &parts);
	else
		localtime_r(&calendar->second, &parts);
	strftime(calendar->date, sizeof(calendar->date), calendar->date_format,
		 &parts);
	strftime(calendar->time, sizeof(calendar->time), "%H:%M:%S.000",
		 &parts);
}

void calendar_set(struct calendar *calendar, uint64_t time_ns)
{
	unsigned int ms;

	if ((time_t)((calendar->lead_ns + time_ns) / NS_PER_S) !=
	    calendar->second)
		turn_second(calendar, time_ns);
	ms = (calendar->lead_ns + time_ns) % NS_PER_S / 1000000;
	for (int i = 11; i > 8; i--, ms /= 10)
		calendar->time[i] = (char)('0' + ms % 10);
}
