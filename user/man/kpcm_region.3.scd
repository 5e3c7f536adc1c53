kpcm_region(3)

; SPDX-License-Identifier: LGPL-2.1-or-later

# NAME

kpcm_region_get, kpcm_region_begin, kpcm_region_end, kpcm_region_read - measure
a part of a program

# SYNOPSIS

```
#include <kpcm.h>

struct kpcm_region *kpcm_region_get(const char *name);
int kpcm_region_begin(struct kpcm_region *region);
int kpcm_region_end(struct kpcm_region *region);
KPCM_REGION(name);

int kpcm_region_read(struct kpcm_region *region, const char *metric,
                     double *value);
int kpcm_region_value(struct kpcm_region *region, const char *metric,
                      struct kpcm_value *value);
int kpcm_region_reset(struct kpcm_region *region);
int kpcm_region_each(struct kpcm_region *region,
                     kpcm_region_visit *visit, void *data);

int kpcm_regions_select(const char *metrics, const char *events,
                        const char *groups);
int kpcm_regions_load(const char *path, kpcm_region_visit *visit,
                      void *data);
```

Link with *-lkpcm*.

# DESCRIPTION

*kpcm_region_get*() returns the region of that name, which lasts as long as the
process. A thread measures from *kpcm_region_begin*() to *kpcm_region_end*().
Calls add up, regions may nest or overlap, and threads may migrate. Of a region
within itself, the outermost call counts. *KPCM_REGION*() begins a region that
ends when its block is left, except by *longjmp*(3).

*kpcm_region_read*() gives a metric, an event, *time_s* or *calls*, over the
calls that have ended in all threads. Core counts are those threads' own. Memory,
energy and other socket-wide counts are of the whole machine, while any thread
was in the region. *kpcm_region_value*() adds the coverage and the status, which
tell an estimate from a count.

*kpcm_region_reset*() forgets the calling thread's calls and, once no thread has
any, the socket-wide counts.

*kpcm_region_each*() visits a row for each thread and socket, and one for the
total; with a NULL _region_, of every region. It stops at a visit that does not
return 0, and returns that result. *kpcm_regions_load*() does the same with a
file that processes have written under *KPCM_REGIONS_FILE*.

*kpcm_regions_select*() chooses what is measured, once, before the first region
begins. Each list may be NULL. With no such call and none of the variables
below, regions measure IPC, instructions, memory bandwidth and power.

All of these are thread-safe; none is async-signal-safe. After *fork*(2) the
child has the same regions, all ended and empty.

# RETURN VALUE

*kpcm_region_get*() returns NULL and sets _errno_ on failure. The others return
0 or a negative errno, and a read that fails stores NaN. *kpcm_error*(3) has the
cause. Where there is no counter, regions still have their time and calls.

# ERRORS

*EINVAL*
	An argument is NULL, a name does not have 1 to 255 bytes, or the thread has
	not begun the region that it ends.

*ENOENT*
	The metric is unknown, or was not selected.

*EOPNOTSUPP*
	This machine, or this user, cannot measure the metric.

*ENODATA*
	No call has ended, or the value is missing, as when the calls are too short
	for the counter's resolution.

*EBUSY*
	The selection is settled, or the thread is inside the region that it resets.

*E2BIG*
	There are 65,536 regions already.

# ENVIRONMENT

These are read when the first region begins, and not by set-uid programs.

*KPCM_METRICS*, *KPCM_EVENTS*
	Lists, as for *-m* and *-e* of *kpcm*(1). They add to the program's selection.

*KPCM_GROUP*
	LIKWID groups, as for *-g*, separated by bars.

*KPCM_EVENT_FOLDER*
	A folder of vendors' event names.

*KPCM_REGIONS_FILE*
	A file to which the process appends its results at *exit*(3).
	*kpcm stat --regions* sets it.

# EXAMPLE

```
struct kpcm_region *region = kpcm_region_get("solve");
double mb_s;

kpcm_region_begin(region);
solve();
kpcm_region_end(region);
if (!kpcm_region_read(region, "mem_mb_s", &mb_s))
        printf("%.0f MB/s\\n", mb_s);
```

# SEE ALSO

*kpcm*(1), *libkpcm*(3), *kpcm_meter*(3)
