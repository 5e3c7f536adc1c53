#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount --sockets 1 --cpus 2 --smt off
# rig: --no-module --icount --machine icx --sockets 4 --nodes 2 --cpus 8
load agree

@test "perf reads each socket's own memory controller" {
	local cas_read=event=0x04,umask=0x03
	[ "$KPCM_RIG_MACHINE" = skx ] || cas_read=event=0x04,umask=0x0f
	perf_agrees <<-END
		instructions cpu/instructions
		power/energy-pkg/ socket/package_w
		uncore_imc_1/$cas_read/ socket/imc1/cas_read
	END
}

@test "Linux finds eight counters, and the NUMA nodes" {
	dmesg | grep -E 'generic (registers|counters): +8$'
	[ "$KPCM_RIG_MACHINE" = skx ] || [ "$(</sys/devices/system/node/online)" = 0-7 ]
}
