libkpcm(3)

; SPDX-License-Identifier: LGPL-2.1-or-later

# NAME

libkpcm - processor counters as metrics

# SYNOPSIS

```
#include <kpcm.h>

int kpcm_open(enum kpcm_source source, struct kpcm_machine **machine);
int kpcm_monitor_new(struct kpcm_machine *machine,
                     const struct kpcm_config *config,
                     struct kpcm_monitor **monitor);
int kpcm_add_metric(struct kpcm_monitor *monitor, const char *name);
int kpcm_add_event(struct kpcm_monitor *monitor, const char *name);
int kpcm_start(struct kpcm_monitor *monitor);
int kpcm_next(struct kpcm_monitor *monitor, struct kpcm_sample *sample);
uint64_t kpcm_values(struct kpcm_monitor *monitor, size_t row,
                     struct kpcm_value *values);
void kpcm_monitor_free(struct kpcm_monitor *monitor);
void kpcm_close(struct kpcm_machine *machine);
const char *kpcm_error(void);
```

Link with *pkg-config --cflags --libs kpcm*.

# DESCRIPTION

Open the machine, make a monitor on it, add columns and start it. The metrics
and events are those of *kpcm*(1). A *kpcm_config* of all zeros is the whole
system, read on demand with *kpcm_read_now*(); with a *period_ns*, *kpcm_next*()
waits for each sample.

*kpcm_values*() fills one value for each column, over the latest interval, and
returns that interval in ns: in a row with exact counts, as it was measured. A
value that is missing is NaN, and its *status* says why. Its *coverage* is the
share of the interval that was counted.

*kpcm_group_load*() reads a LIKWID group, and *kpcm_add_group*() adds its metrics
as columns.

A metric that this machine lacks is no error: its column has a *problem*.

A machine and its monitors are set up by one thread at a time. Started monitors
are independent of each other. The library never prints, exits or handles a
signal. The header describes every call.

# RETURN VALUE

The calls that add a column return its index, and the others 0. On failure all
return a negative errno, and *kpcm_error*() has the cause and the fix.

*ENOENT*
	An unknown name, or the module is not there.

*EINVAL*, *ERANGE*, *E2BIG*
	A bad request, or one past a limit.

*EOPNOTSUPP*
	No column can be measured here.

*EACCES*, *EPERM*
	A group or a capability is missing.

*EBUSY*, *ENOSPC*
	Another engine or program holds the counters, or they are too few.

*EINTR*, *EAGAIN*
	There is no new sample yet.

# SEE ALSO

*kpcm*(1), *kpcm_region*(3), *kpcm_meter*(3), *pcm_c*(3)
