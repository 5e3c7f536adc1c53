#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# CPU 2 is the one on which perf reads the second socket's uncore.
# rig: --icount --smt off --append isolcpus=2
load lib

# undisturbed COMMAND...: from start to exit, it never wakes CPU 2. The kernel's
# own timers do now and then, so it has three tries.
undisturbed() {
	local before
	for _ in 1 2 3; do
		before=$(rigctl meter wakeups cpu2)
		"$@" >out
		[ "$(rigctl meter wakeups cpu2)" != "$before" ] || return 0
	done
	return 1
}

setup_file() {
	sysctl -q kernel.watchdog_cpumask=0,1,3 vm.stat_interval=1000
	rigctl set 'cpu*/busy' real
	sleep 3
}

teardown() { :; }

@test "an isolated CPU gets no interrupt, though its socket's memory is counted" {
	undisturbed kpcm -I 10ms -n 120
	undisturbed kpcm -e "$CAS" -I 100ms -n 3 --per socket --format csv
	rows_match out 1 cas_read cas_write
}

@test "through perf that socket is excluded, unless the CPU is named" {
	undisturbed kpcm --engine shared -e "$CAS" -I 100ms -n 1 --per socket --format csv
	grep -q ',socket0,[0-9]' out
	grep -q ',socket1,,,' out
	kpcm --engine shared -e "$CAS" -C 0-3 -I 100ms -n 1 --per socket --format csv >out
	rows_match out 1 cas_read cas_write
}
