#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Clients that are many, greedy, slow or stuck.
# rig: --icount
# shellcheck disable=SC2154 # scale sets variables
load lib

setup_file() {
	watchdog 0
}

# crowd_leaves SHARE SESSIONS PERIOD_US: of each CPU, and every count is right.
crowd_leaves() {
	local engine share lowest highest
	# Under this load CPUs' spans differ, which would weight unequal rates.
	rigctl set 'cpu*/instructions' 3e9
	for engine in shared direct; do
		read -r share lowest highest <<<"$(crowd "$2" "$engine" "$3")"
		echo "# $2 $engine sessions at $3 us leave $share of a CPU" >&3
		between "$share" "$1" 1.1 "the share of a CPU"
		near "$lowest" "$(rate 'cpu*/instructions')" 1
		near "$highest" "$(rate 'cpu*/instructions')" 1
		holds_nothing
	done
}

@test "256 sessions at once are all right" {
	crowd_leaves 0.2 256 100000
}

@test "the shortest period on every CPU leaves the machine responsive" {
	scale sessions 16 64
	crowd_leaves 0.2 1 50
	crowd_leaves 0.1 "$sessions" 50
}

@test "a reader that stops for minutes loses detail, not counts" {
	local engine
	scale seconds 120 400
	for engine in shared direct; do
		spawn out kpcm --via ioctl --engine "$engine" -e "$CORE" -I 100ms \
			--format csv
		more_lines out 3
		kill -STOP "$!"
		sleep "$seconds"
		kill -CONT "$!"
		more_lines out 20
		reap
		rows_match out 1 "${CORE_RATES[@]}"
		awk -F, '$2 + 0 > 100 { long = 1 } END { exit !long }' out
	done
}

@test "a subscriber that overflows loses samples, not counts" {
	local engine
	for engine in shared direct; do
		spawn owner kpcm --via netlink --engine "$engine" -e instructions \
			-I 1ms --per cpu -o /dev/null
		spawn slow client listen -1
		more_lines slow 10
		kill -STOP "$!"
		sleep 2
		kill -CONT "$!"
		more_lines slow 1000
		reap
		grep -q overflow slow
		near "$(awk 'NF == 3 { n = $3 / $2 * 1000 } END { printf "%f", n }' \
			<(head -n -1 slow))" "$(rate 'cpu*/instructions')" 1
	done
}

@test "a client that a cpuset confines to one CPU sees them all" {
	local engine job=/sys/fs/cgroup/job
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $job
	echo 1 >$job/cpuset.cpus
	for engine in shared direct; do
		(
			echo 0 >$job/cgroup.procs
			exec kpcm --via ioctl --engine "$engine" -e "$CORE" -n 1 \
				--per cpu --format csv -o out
		)
		[ "$(wc -l <out)" = 5 ]
		rows_match out 1 "${CORE_RATES[@]}"
	done
}

@test "a full disk and a closed pipe end the tool, and its session" {
	local engine tool
	mkdir disk
	mount -t tmpfs -o size=4k none disk
	for engine in shared direct; do
		tool=(kpcm --via ioctl --engine "$engine" -e "$CORE" -I 10ms --per cpu)
		run -1 "${tool[@]}" --format csv -o disk/out
		[[ $output = *"No space left"* ]]
		"${tool[@]}" | read -r
		(
			trap '' PIPE
			"${tool[@]}" 2>said || echo "status $?" >>said
		) | read -r
		[[ $(<said) = *"Broken pipe"*"status 1" ]]
		holds_nothing
	done
	umount disk
}
