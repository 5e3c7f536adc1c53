#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount
# Code regions, as a member of pcm and with the watchdog on.
# shellcheck disable=SC2154,SC2030,SC2031,SC2016 # lib.bash sets got and scenes
load lib

teardown() {
	rigctl defaults
	paranoid 3
}

# each_way FUNCTION: by rdpmc, then through the module, on real instructions.
each_way() {
	rigctl set 'cpu*/busy' real
	paranoid 2
	"$1" 2
	paranoid 3
	"$1" 3
}

@test "two functions each have their own bandwidth and power" {
	play two-functions
	# 12 channels, and 64 bytes an access.
	all_near 2 func1.mem_read_mb_s '12 * 64 * 10' func1.mem_write_mb_s '12 * 64 * 5' \
		func2.mem_read_mb_s '12 * 64 * 40' func2.mem_write_mb_s '12 * 64' \
		func1.package_w 100 func2.package_w 240 func1.time_s 16 func2.calls 2 \
		brief.mem_read_mb_s '12 * 64 * 40' middling.package_w 240
	[ "${got[func1.package_w.status]}" = ok ]
	[ "${got[brief.package_w]} ${got[brief.package_w.status]}" = "ENODATA too-short" ]
	[ "${got[middling.package_w.status]}" = too-short ]
	[ "$(</proc/sys/kernel/nmi_watchdog)" = 1 ]
}

loops() {
	KPCM_EVENTS=instructions:u play loops
	all_near 0.1 alone.instructions:u 1e6 crowded.instructions:u 40e6 \
		moved.instructions:u 1e6 inner.instructions:u 3e6 \
		outer.instructions:u 5e6 outer.calls 1 inner.calls 3 last_cpu 3
	all_near 0.5 short.instructions:u 50000
	all_near 15 short.time_s 50e-6
	((got[preemptions] > 0))
}

@test "a thread counts only itself: beside a neighbour, migrating, nested, for 50 us" {
	each_way loops
}

calls() {
	KPCM_EVENTS=instructions,cycles,branches,branch-misses play system-calls
	[ "${got[status]} ${got[system_calls]}" = "0 $(($1 == 2 ? 0 : 200))" ]
}

@test "an edge takes no system call by rdpmc, and one through the module" {
	each_way calls
}

overlap() {
	report -m mem_read_mb_s -e instructions,UNC_M_CAS_COUNT.RD -- "$scenes" overlap
	local reads
	mapfile -t reads < <(rate 'socket*/imc*/cas_read' 'socket1/imc*/cas_read')
	all_near 1 shared.total.time_s 4 shared.thread1.time_s 2 shared.total.calls 3 \
		shared.total.UNC_M_CAS_COUNT.RD "4 * ${reads[0]}" \
		shared.socket1.mem_read_mb_s "64e-6 * ${reads[1]}" \
		shared.mem_read_mb_s "64e-6 * ${reads[0]}" \
		shared.thread2.instructions 3e6 shared.total.instructions 6e6
	[ -z "${got[shared.thread0.mem_read_mb_s]}${got[shared.socket0.instructions]}" ]
}

@test "overlapping threads count memory once" {
	each_way overlap
}

family() {
	report -e instructions -- "$scenes" family
	[ "${got[child_end]} ${got[parent_end]} ${got[child_status]}" = "EINVAL 0 0" ]
	all_near 0.1 work.total.instructions 3e6 work1.total.instructions 2e6
	between "${got[open1.total.instructions]}" 1 20000
}

@test "a forked child reports its own regions, and leaves its parent's alone" {
	each_way family
}

crowd() {
	KPCM_EVENTS=instructions:u,branches,branch-misses,cache-misses,cache-references,r1c4,r2c4,r4c4,r8c4 \
		play long
	all_near 3 long.instructions:u 100e6
	[ "${got[long.instructions:u.status]}" = time-shared ]
}

@test "more events than counters are scaled and marked, though the thread sleeps" {
	each_way crowd
}

starve() {
	KPCM_EVENTS=instructions:u play starve
	all_near 0.1 fed.instructions:u 1e6 starved.calls 1 leaked 0
	[ "${got[starved.instructions:u]} ${got[starved.instructions:u.status]}" = "ENODATA lost" ]
}

@test "threads give their descriptors back, and one without any is lost, not zero" {
	each_way starve
}

@test "without the device regions use perf, and without perf the program still runs" {
	rigctl set 'cpu*/busy' real
	paranoid 2
	run -0 unprivileged "$scenes" handlers
	keep_lines
	all_near 0.1 work.instructions 1e6 handlers 0
	[ "${got[work.mem_mb_s]}" = EOPNOTSUPP ]
	paranoid 3
	run -0 unprivileged "$scenes" handlers
	keep_lines
	[ "${#lines[@]} ${got[work.instructions]} ${got[work.calls]}" = "7 EOPNOTSUPP 1" ]
}

@test "the table labels what is socket-wide and what is too short" {
	run -7 kpcm stat --regions -m ipc,package_w -- "$scenes" names
	[[ ${lines[0]} =~ ^region\ +scope\ +calls\ +time_s\ +ipc\ +package_w$ ]]
	[[ ${lines[4]} =~ ^a,\"b\"\?\ +total\ +1\ +0\.00[0-9]+\ +[0-9.]+\ +short$ ]]
	[[ $output == *socket-wide*"too short"* ]]
}

@test "a group gives its metrics, of the thread and of the sockets" {
	paranoid 2
	report -g BRANCH -g MEM -- "$scenes" overlap
	local want
	mapfile -t want < <(rate 'socket*/imc*/cas_read' 'cpu0/branches:u' 'cpu0/instructions:u')
	run -0 awk '/^shared.total.Memory read data volume|^shared.total.Branch rate/ { print $NF }' <<<"$output"
	between "${lines[0]}" "0.5 * ${want[1]} / ${want[2]}" "2 * ${want[1]} / ${want[2]}"
	near "${lines[1]}" "4 * 64e-9 * ${want[0]}" 1
}

@test "snapshots answer for the system, a socket, a CPU and a channel" {
	local want
	play snapshots
	mapfile -t want < <(rate 'socket*/imc*/cas_read' socket1/package_w cpu2/instructions \
		cpu2/cycles socket1/imc4/cas_read socket0/imc2/cas_write)
	all_near 0.5 system.mem_read_mb_s "64e-6 * ${want[0]}" system.time_s 2 \
		socket1.package_w "${want[1]}" cpu2.ipc "${want[2]} / ${want[3]}" \
		socket1/uncore_imc_4.mem_read_mb_s "64e-6 * ${want[4]}" \
		socket0/uncore_imc_2.UNC_M_CAS_COUNT.WR "2 * ${want[5]}"
	[ "${got[cpu2.package_w]} ${got[cpu99.ipc]} ${got[system.cpi]} ${got[cpu0.ipc]}" = \
		"ENODATA ENOENT ENOENT EINVAL" ]
}

@test "Intel PCM's C functions count each CPU" {
	local want
	play pcm-c
	mapfile -t want < <(rate cpu1/cycles cpu3/instructions cpu2/llc_misses cpu2/branches)
	all_near 0.5 cycles "2 * ${want[0]}" instructions "2 * ${want[1]}" \
		event0 "2 * ${want[2]}" event2 "2 * ${want[3]}"
	all_near 0 init 0 early -1 fifth -1 event1 -1 no_cpu -1 bad_init -1
}
