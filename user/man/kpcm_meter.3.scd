kpcm_meter(3)

; SPDX-License-Identifier: LGPL-2.1-or-later

# NAME

kpcm_meter_open, kpcm_meter_snapshot, kpcm_meter_read - metrics between two
snapshots of the machine

# SYNOPSIS

```
#include <kpcm.h>

int kpcm_meter_open(const char *metrics, const char *events,
                    struct kpcm_meter **meter);
int kpcm_meter_snapshot(struct kpcm_meter *meter,
                        struct kpcm_snapshot **snapshot);
int kpcm_meter_read(struct kpcm_meter *meter,
                    const struct kpcm_snapshot *before,
                    const struct kpcm_snapshot *after,
                    const char *scope, const char *metric, double *value);
void kpcm_snapshot_free(struct kpcm_snapshot *snapshot);
void kpcm_meter_close(struct kpcm_meter *meter);

struct kpcm_machine *kpcm_meter_machine(const struct kpcm_meter *meter);
struct kpcm_monitor *kpcm_meter_monitor(const struct kpcm_meter *meter);
```

Link with *-lkpcm*.

# DESCRIPTION

*kpcm_meter_open*() starts to count the whole machine. The lists are as for *-m*
and *-e* of *kpcm*(1). With both NULL it measures the families *core* and
*memory*, *llc_hit_pct*, *package_w*, *dram_w*, *temp_c* and *instructions*.

*kpcm_meter_snapshot*() reads every part of the machine afresh.
*kpcm_meter_read*() gives a metric, an event or *time_s* between any two
snapshots of that meter. The _scope_ reads *system*, *socket0*, *socket0/core1*,
*cpu3* or, for a memory channel or another box, *socket0/uncore_imc_2*. Threads
may share a meter for these two calls.

*kpcm_meter_machine*() and *kpcm_meter_monitor*() lend the objects of
*libkpcm*(3), for the topology, the list of scopes, and values with their
coverage.

# RETURN VALUE

0 or a negative errno; a read that fails stores NaN. *kpcm_error*(3) has the
cause.

# ERRORS

*EINVAL*
	An argument is NULL, or _after_ is not later than _before_.

*ENOENT*
	The metric or the scope is unknown, or is not measured.

*EOPNOTSUPP*
	This machine, or this user, cannot measure the metric; on opening, any.

*ENODATA*
	The value is missing, as for the package power of one CPU.

# SEE ALSO

*kpcm*(1), *libkpcm*(3), *kpcm_region*(3), *pcm_c*(3)
