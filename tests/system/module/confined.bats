#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --icount --append isolcpus=3
load lib

@test "an isolated CPU gets no timer and shows as excluded, unless named" {
	spawn out kpcm --via ioctl -e instructions -I 100ms --per cpu,system \
		--format csv
	more_lines out 11
	[[ $(client held) = "1 3 3 "* ]]
	reap
	grep -q ',cpu3,,' out
	near "$(grep -m 1 ,system, out | cut -d , -f 5)" 0.75 1
	kpcm --via ioctl -e instructions -C 3 -n 1 --per cpu --format csv >named
	rows_match named 1 instructions
}

@test "lockdown forbids the direct engine, and nothing that perf drives" {
	mount -t securityfs none /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	run kpcm --engine direct -e "$CAS" -n 1
	[[ $status = 1 && $output = *"locked down"* ]]
	kpcm --via ioctl -e "$CAS" -n 1 --format csv >out
	rows_match out 1 cas_read cas_write
}
