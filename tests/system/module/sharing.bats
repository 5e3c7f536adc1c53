#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --icount
# rig: --icount --kernel 6.12
bats_require_minimum_version 1.5.0
load lib

@test "three clients, perf and the watchdog are all right at once" {
	local period count
	for period in 3ms 7ms 1s; do
		spawn "$period" kpcm --via ioctl -e instructions,branches \
			-I "$period" --format csv
	done
	more_lines 1s 2
	[ "$(client held | cut -d ' ' -f 1-3)" = "3 8 4" ]
	perf stat -a -x, -e branch-misses -o perf sleep 2
	IFS=, read -r count _ _ period _ < <(tail -n 1 perf)
	near "$(calc "$count / $period * 4e9")" "$(rate 'cpu*/branch_misses')" 1
	more_lines 1s 1
	reap
	[ "$(cat /proc/sys/kernel/nmi_watchdog)" = 1 ]
	rows_match 1s 1 instructions branches
	# A tick that is 100 us late moves counts to the row before, so add rows up.
	for period in 3ms 7ms; do
		awk -F, 'NR == 1 { print } NR > 1 && NF == 6 {
			s += $2; i += $4; b += $5; short += $6 < 0.999
			if (NR % 30)
				next
			printf "%s,%f,%s,%.0f,%.0f,%d\n", $1, s, $3, i, b, !short
			s = i = b = short = 0
		}' "$period" >spans
		rows_match spans 1 instructions branches
	done
}

@test "subscribers hear one stream, whoever else comes and goes" {
	spawn owner kpcm --via netlink -e instructions -I 100ms --format csv
	spawn first client listen -1
	spawn second client listen -1
	more_lines second 3
	client listen 2 >third
	spawn killed client listen -1
	more_lines killed 1
	kill -KILL "$!"
	run client stop "$(cut -d ' ' -f 1 third | head -n 1)"
	[[ $output = *"not permitted"* ]]
	more_lines second 3
	reap

	grep -qxFf third first
	[ "$(head -n -1 second | tail -n +3 | grep -cvxFf first)" = 0 ]
	awk 'NR > 1 && $2 != seq + 1 { exit 1 } { seq = $2 }' first
	rows_match owner 1 instructions
}

@test "SIGKILL leaves no timer or counter, by either interface or engine" {
	local via engine
	watchdog 0
	for engine in shared direct; do
		for via in ioctl netlink; do
			spawn out kpcm --via "$via" --engine "$engine" -I 10ms
			more_lines out 5
			run ! holds_nothing
			reap
			holds_nothing
		done
	done
	watchdog 1
}

@test "the examples read the set rate" {
	local example
	for example in ioctl netlink; do
		near "$("$example" | awk 'END { print $1 }')" \
			"$(rate 'cpu*/instructions')" 1
	done
}

@test "the default stream runs for those who only listen, until unloading" {
	rmmod kpcm
	insmod "$KPCM_KO" stream_ms=100
	client listen 10 >heard
	near "$(awk 'END { printf "%f", $3 / $2 * 10 }' heard)" \
		"$(rate 'cpu*/instructions')" 1
	rmmod kpcm
	insmod "$KPCM_KO"
}

@test "a user without access gets no data, and is told the fix" {
	local via
	spawn owner kpcm --via netlink -e instructions -I 100ms
	for via in ioctl netlink; do
		run unprivileged kpcm --via "$via" -n 1
		[[ $status = 1 && $output = *"group pcm"* ]]
	done
	run unprivileged client listen 1
	[[ $status = 1 && $output = *"cannot join: Operation not permitted"* ]]
	run setpriv --bounding-set -sys_admin client listen 1
	[[ $status = 1 && $output = *"cannot join: Operation not permitted"* ]]
	run unprivileged unshare -Urn client listen 1
	[[ $status = 1 && $output = *"cannot join"* ]]
}

@test "the device is enough for counts and coarse energy, but not for direct" {
	chmod 666 /dev/pcm
	unprivileged kpcm --via ioctl -e "$CORE" -n 1 --format csv >core
	unprivileged kpcm --via ioctl -m package_w -I 10ms -n 100 --format csv >fine
	run unprivileged kpcm --via ioctl --engine direct -e cycles -n 1
	chmod 600 /dev/pcm
	[[ $status = 1 && $output = *CAP_SYS_ADMIN* ]]
	rows_match core 1 "${CORE_RATES[@]}"
	marked=1 rows_match fine 1.5 package_w
}

@test "bad structures get clear errors" {
	abi 3>&-
}
