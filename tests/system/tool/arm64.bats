#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# QEMU's own PMUv3, which has only cycles and instructions.
# rig: --machine arm64 --cpus 1
# shellcheck disable=SC2154 # run sets stderr
load lib

@test "bare kpcm shows IPC, and names what this core lacks" {
	run -0 --separate-stderr kpcm -n 1 -I 0.2
	[[ ${lines[0]} == *ipc*busy_pct* && ${lines[0]} != *llc_hit_pct* ]]
	[[ $stderr == *'llc_hit_pct: unit cpu lacks'*'no power unit'* ]]
}

@test "every source counts a cycle a nanosecond" {
	local via
	for via in ioctl netlink perf; do
		measure --via $via -e cycles
		near "$(cell system cycles)" "1e9 * $(cell system interval_s)" 1
	done
}

@test "a command's instructions are those that perf stat counts" {
	local via theirs work=(awk 'BEGIN { while (n++ < 300000); }')
	theirs=$(perf stat -x, -e instructions:u -- "${work[@]}" 2>&1)
	for via in ioctl perf; do
		run -0 kpcm --via $via -e instructions:u --format csv -- "${work[@]}"
		near "$(cell command instructions:u)" "${theirs%%,*}" 1
	done
}

@test "doctor's loop counts right" {
	run -0 kpcm doctor
	[[ $output == *'Arm PMUv3'*': right'* ]]
}
