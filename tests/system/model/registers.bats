#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount
# The model's widths, strictness and faults, seen through the msr device.
bats_require_minimum_version 1.5.0
load ../../rig/lib

setup() {
	watchdog 0
	rigctl forget
}

teardown() {
	rigctl defaults
	rigctl forget
}

# rdmsr CPU ADDRESS
rdmsr() {
	local value
	value=$(od -An -td8 -N 8 < <(dd if="/dev/cpu/$1/msr" bs=8 count=1 \
		iflag=skip_bytes skip=$(($2)) status=none))
	[ -n "$value" ] && echo $((value))
}

# wrmsr CPU ADDRESS VALUE
wrmsr() {
	local bytes='' n
	for n in {0..7}; do
		printf -v bytes '%s\\x%02x' "$bytes" $(($3 >> 8 * n & 255))
	done
	printf %b "$bytes" | dd of="/dev/cpu/$1/msr" bs=8 iflag=fullblock \
		oflag=seek_bytes seek=$(($2)) conv=notrunc status=none
}

@test "absent registers fault, and bad writes are violations too" {
	run ! rdmsr 1 0x18a
	[ -z "$(rigctl violations)" ]
	run ! wrmsr 1 0x186 '1 << 40'
	run ! wrmsr 1 0x38e 0
	run ! wrmsr 1 0x4c1 '1 << 48'
	[ "$(rigctl violations)" = "\
violation: write of reserved bits 0x10000000000 to cpu1/evtsel0
violation: write to read-only cpu1/global_status
violation: write of reserved bits 0x1000000000000 to cpu1/pmc0" ]
}

@test "the TSC's MSR runs at the nominal rate" {
	before=$(rdmsr 1 0x10)
	sleep 10
	near $(($(rdmsr 1 0x10) - before)) '10 * 2.1e9' 1
}

@test "a counter needs both enables, and wraps at 48 bits" {
	wrmsr 1 0xc1 0xfffffff0
	wrmsr 1 0x38f 0
	wrmsr 1 0x186 0x4300c0
	[ "$(rdmsr 1 0xc1)" = $(((1 << 48) - 16)) ]
	wrmsr 1 0x38f 1
	sleep 10
	wrmsr 1 0x186 0
	near "$(rdmsr 1 0xc1)" "10 * $(rate cpu1/instructions)" 1
	[ "$(rdmsr 1 0x38e)" = 1 ]
	wrmsr 1 0x390 1
	[ "$(rdmsr 1 0x38e)" = 0 ]
}

@test "an event on a counter that cannot take it counts nothing" {
	wrmsr 0 0xe01 0x400111
	wrmsr 0 0xe02 0x400111
	[ "$(rdmsr 0 0xe08)" != 0 ]
	[ "$(rdmsr 0 0xe09)" = 0 ]
	rigctl log | grep 'socket0/cha0: counter 1 cannot count'
	wrmsr 0 0xe00 3
	[ "$(rigctl peek 'socket0/cha0/ct[lr]0' | xargs)" = "0 0" ]
}

@test "energy wraps at 32 bits, and can freeze, reset and vanish" {
	rigctl set socket1/package_w 100
	rigctl wrap-in socket1/package_energy 5
	sleep 15
	rigctl freeze socket1/package_energy
	frozen=$(rdmsr 2 0x611)
	near "$frozen" '10 * 100 * 16384' 1
	sleep 1
	[ "$(rdmsr 3 0x611)" = "$frozen" ]
	rigctl reset socket1/package_energy
	between "$(rdmsr 2 0x611)" 1 16384
	rigctl absent socket1/package_energy
	run ! rdmsr 2 0x611
	rdmsr 0 0x611
	rigctl present socket1/package_energy
	rdmsr 2 0x611
}

@test "a dump shows a changed control, and no running counter" {
	before=$(rigctl dump)
	[ "$(rigctl dump)" = "$before" ]
	wrmsr 3 0x1a6 0x10001
	[ "$(diff <(echo "$before") <(rigctl dump) | grep '^>')" = "> cpu3/offcore0 0x10001" ]
}

@test "overflow interrupts drive the watchdog" {
	rigctl set 'cpu*/busy' 1 'cpu*/cycles' 4.2e9
	watchdog 1
	before=$(awk '/^ *PMI/ { print $3 }' /proc/interrupts)
	# Its period is ten seconds of the TSC, which runs at half that rate.
	sleep 52
	[ "$(awk '/^ *PMI/ { print $3 }' /proc/interrupts)" = $((before + 10)) ]
}

@test "real CPUs count the guest's instructions, and stop while halted" {
	taskset -pc 0-2 $BASHPID
	rigctl set 'cpu*/busy' real
	wrmsr 3 0x38f '3 << 32'
	wrmsr 3 0x38d 0x32
	rigctl preload 'cpu3/fixed[01]' 0
	before=$(rigctl meter user_instructions cpu3)
	taskset -c 3 awk 'BEGIN { while (n++ < 100000); }'
	sleep 10
	wrmsr 3 0x38d 0
	between "$(rdmsr 3 0x309)" 1e6 1e9
	[ "$(rdmsr 3 0x309)" = $(($(rigctl meter user_instructions cpu3) - before)) ]
	between "$(rdmsr 3 0x30a)" 1 "$(rate cpu3/cycles) / 2"
}

@test "the meter counts each access and IPI" {
	read -r _ _ reads _ < <(rigctl registers cpu2/pperf)
	before=$(rigctl meter ipis)
	taskset -c 0 dd if=/dev/cpu/2/msr of=/dev/null bs=8 count=1000 \
		iflag=skip_bytes skip=$((0x64e))
	between $(($(rigctl meter ipis) - before)) 1000 2500
	read -r _ _ after _ < <(rigctl registers cpu2/pperf)
	[ $((after - reads)) = 1000 ]
}

@test "every suspend resets the registers" {
	for _ in 1 2; do
		wrmsr 0 0x1a7 0x10001
		sleep_machine
		[ "$(rdmsr 0 0x1a7)" = 0 ]
	done
	# The host's files and extended configuration space still answer.
	[ "$(od -An -tx4 -j $((0x120)) -N 4 /sys/bus/pci/devices/*:5d:0e.0/config)" = " 00000010" ]
	echo 3 >/proc/sys/vm/drop_caches
	grep -q SPDX tests/rig/run
}

@test "rates follow busy, and differ between units" {
	before=$(rate cpu1/branches)
	rigctl scale cpu1/busy 0.5
	near "$(rate cpu1/branches)" "$before / 2" 0.001
	rigctl set cpu1/branches 1e6
	[ "$(rate cpu1/br_inst_retired.all_branches)" = 1000000 ]
	rigctl list 'socket*/imc*/cas_read' |
		awk 'NR > 1 && $2 < 1.025 * last { exit 1 } { last = $2 } END { if (NR != 12) exit 1 }'
}

@test "rigctl refuses what it cannot do" {
	run -2 rigctl get cpu9/cycles
	run -2 rigctl set cpu0/cycles fast
	run -2 rigctl set cpu0/busy 2
	run -2 rigctl set socket0/imc0/unc_m_cas_count.all 1
	run -2 rigctl poke cpu0/nothing 1
	run -2 rigctl
	[[ $output == *"wrap-in REGISTERS SECONDS"* ]]
}
