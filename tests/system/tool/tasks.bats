#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Commands, processes, cgroups and doctor, with the guest's real instructions.
# rig: --icount
# shellcheck disable=SC2154,SC2016 # run sets stderr; shells expand later
load lib

# Two threads and a child each run 30 million instructions, and change CPUs.
setup_file() {
	export LOOPS=$BATS_FILE_TMPDIR/loops
	cp build/tests/system/tool/loops "$LOOPS"
	chmod -R a+rX "$BATS_RUN_TMPDIR"
}

setup() {
	rigctl set 'cpu*/busy' real
}

teardown() {
	rigctl defaults
	echo 3 >/proc/sys/kernel/perf_event_paranoid
}

total() {
	awk -F, -v scope="$1" '$3 == scope { sum += $4 } END { print sum }'
}

@test "a command's count follows its threads and children, by either source" {
	local via
	for via in ioctl perf; do
		run -0 kpcm --via $via -e instructions:u --format csv -- "$LOOPS"
		near "$(cell command instructions:u)" 90e6 1
	done
}

@test "intervals add up to the whole, the last partial one included" {
	run -0 kpcm -e instructions:u -I 50ms --format csv -- "$LOOPS"
	[ "${#lines[@]}" -gt 2 ]
	near "$(total command <<<"$output")" 90e6 1
}

@test "a member of the group measures a command where perf is forbidden" {
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 3 ]
	run -0 --separate-stderr as_member kpcm -e instructions --format csv -- "$LOOPS"
	[[ $stderr == *'instructions: user mode only'* ]]
	near "$(total command <<<"$stderr")" 90e6 1
}

@test "without the device, perf counts a command's user mode where it may" {
	chmod 600 /dev/pcm
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	run -0 unprivileged kpcm -e instructions --format csv -- "$LOOPS"
	near "$(total command <<<"$output")" 90e6 1
}

@test "the summary keeps the machine's values apart from the command's" {
	run -0 --separate-stderr as_member kpcm -- "$LOOPS"
	[ -z "$output" ]
	[[ $stderr == *$'\ncommand, '*ipc*retiring_pct*$'\nsystem, '*mem_read_mb_s*package_w* ]]
	[[ $stderr == *'not only the command'*'memory-bound: '* ]]
	[ "$(wc -l <<<"$stderr")" -le 24 ]
	near "$(awk '$1 == "mem_read_mb_s" { print $2 }' <<<"$stderr")" \
		"64e-6 * $(rate 'socket*/imc*/cas_read')" 1
}

@test "-p follows a process to its end, and no neighbour" {
	sh -c 'sleep 2; exec "$LOOPS"' 3>&- &
	local pid=$!
	sh -c 'sleep 2; exec "$LOOPS"' 3>&- &
	run -0 kpcm -p $pid -e instructions:u --format csv
	wait $!
	near "$(total "pid$pid" <<<"$output")" 90e6 1
}

@test "--cgroup counts its members, and no neighbour" {
	# The kernel hands perf down to new cgroups only after a first controller.
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/job
	sh -c 'echo $$ >/sys/fs/cgroup/job/cgroup.procs; sleep 2; exec "$LOOPS"' 3>&- &
	local pid=$!
	sh -c 'sleep 2; exec "$LOOPS"' 3>&- &
	sleep 1
	run -0 kpcm --cgroup job -e instructions:u -n 4 --format csv
	wait $pid $!
	rmdir /sys/fs/cgroup/job
	near "$(total cgroup <<<"$output")" 90e6 1
}

@test "doctor finds a sound machine sound, and names who holds counters" {
	kpcm --via perf -e branches -I 30 -n 1 -o /dev/null 3>&- &
	sleep 2
	run -0 kpcm doctor
	wait $!
	[[ $output == *'watchdog is on'*"using perf: kpcm ($!)"*'shared: cpu'* ]]
	[[ $output == *': right'*'No problems.' ]]
}

@test "doctor flags a PMU that barely counts" {
	rigctl defaults
	rigctl scale 'cpu*/*' 1e-6
	run -1 kpcm doctor
	[[ $output == *': wrong'*'barely counts'* ]]
}

@test "doctor --verify finds both engines in agreement with perf" {
	watchdog 0
	run -0 kpcm doctor --verify
	watchdog 1
	[[ $output == *'14 compared, 0 different'* ]]
}
