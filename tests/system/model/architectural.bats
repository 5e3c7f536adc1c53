#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount --machine vm
# rig: --no-module --icount --machine unknown --kernel 6.12
load agree

@test "perf reads the architectural events" {
	intel_events | perf_agrees
}

@test "any other event counts nothing, and is logged" {
	run perf stat -C 1 -x ' ' -e r20d1 sleep 0.1
	[[ $output == "0 "* ]]
	rigctl log | grep 'cpu1: unknown event 0x20d1'
}

@test "Linux offers no energy and no uncore" {
	shopt -s nullglob
	offered=(/sys/devices/power/events/* /sys/devices/uncore*)
	[ ${#offered[@]} = 0 ]
}
