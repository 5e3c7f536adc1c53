pcm_c(3)

; SPDX-License-Identifier: LGPL-2.1-or-later

# NAME

pcm_c_init, pcm_c_start, pcm_c_stop - Intel PCM's C interface, in libkpcm

# SYNOPSIS

```
#include <kpcm.h>

int pcm_c_build_core_event(uint8_t index, const char *event);
int pcm_c_init(void);
void pcm_c_start(void);
void pcm_c_stop(void);
uint64_t pcm_c_get_cycles(uint32_t cpu);
uint64_t pcm_c_get_instr(uint32_t cpu);
uint64_t pcm_c_get_core_event(uint32_t cpu, uint32_t index);
```

Link with *-lkpcm* in place of *-lpcm*.

# DESCRIPTION

*pcm_c_build_core_event*() gives counter _index_, from 0 to 3, an event such as
*cpu/event=0x2e,umask=0x41,name=Misses/*, or any name that *kpcm*(1) knows.
*pcm_c_init*() starts to count those events, cycles and instructions on every
CPU. It resets nothing, so perf and the NMI watchdog keep their counters.

*pcm_c_start*() and *pcm_c_stop*() take two snapshots. The other functions give
the counts between them, of all that ran on a CPU.

The state is global, for one thread at a time.

# RETURN VALUE

The first two return 0 or -1; a bad event shows in *pcm_c_init*(). A count that
does not exist is *UINT64_MAX*, never 0. *kpcm_error*(3) has the cause.

# SEE ALSO

*kpcm_meter*(3), *kpcm_region*(3)
