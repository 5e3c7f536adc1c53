#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Every metric on every modelled machine, with and without the module.
# rig: --icount --machine skx
# rig: --icount --machine icx --kernel 6.12
# rig: --icount --machine spr
# rig: --icount --machine adl
# rig: --icount --machine zen3
# rig: --icount --machine zen4 --kernel 6.12
# rig: --icount --machine vm
# rig: --icount --machine unknown
load lib

@test "through the module and through perf, each metric is right or missing" {
	local via
	if grep -qw resctrl /proc/filesystems; then
		mount -t resctrl none /sys/fs/resctrl
	fi
	# On the virtual clock, each turn of time-sharing costs counting time.
	echo 25 | tee /sys/bus/event_source/devices/*/perf_event_mux_interval_ms
	# The module's own turns grow with the period.
	for via in ioctl:32 perf:4; do
		kpcm -m all -I "${via#*:}" -n 1 --format csv --via "${via%:*}" 2>/dev/null
	done | awk -f "$BATS_TEST_DIRNAME/metrics.awk"
}
