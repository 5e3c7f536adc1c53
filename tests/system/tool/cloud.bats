#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Cloud guests, whose PMUs promise more than they keep, or are not there.
# rig: --icount --machine vm
# rig: --icount --machine vm-nopmu
# shellcheck disable=SC2154 # run sets stderr
load lib

teardown() {
	rigctl defaults
}

@test "bare kpcm shows how busy it is, and no power" {
	run -0 --separate-stderr kpcm -n 1
	[[ ${lines[0]} == *busy_pct* && ${lines[0]} != *package_w* ]]
	[[ $stderr == *'cannot measure'*package_w* ]]
}

@test "a command runs" {
	run -5 --separate-stderr kpcm -- sh -c 'echo ran; exit 5'
	[ "$output" = ran ]
}

@test "the model's own events are refused, not shown as zero" {
	run -1 kpcm -e mem_load_retired.l3_miss -n 1
	[[ $output == *'only the architectural events'* ||
		$KPCM_RIG_MACHINE == vm-nopmu ]]
}

@test "with a PMU that barely counts, or none, there is no IPC" {
	local via why='no core PMU'
	if [ "$KPCM_RIG_MACHINE" = vm ]; then
		rigctl scale 'cpu*/*' 1e-6
		why='barely counts'
	fi
	for via in ioctl netlink perf; do
		run -1 kpcm -m ipc -n 1 --via $via
		[[ $output == *"$why"* ]]
	done
	run -1 kpcm doctor
	[[ $output == *Problems*"$why"* ]]
}
