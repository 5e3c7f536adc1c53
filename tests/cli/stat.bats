#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# kpcm stat on any host: these need no PMU, no module and no privilege.
# shellcheck disable=SC2016,SC2154 # shells expand later; run sets stderr
bats_require_minimum_version 1.5.0

# refused WORDS ARGUMENT...: bad usage, with a message and no data.
refused() {
	run -2 --separate-stderr kpcm "${@:2}"
	[[ $stderr == *"$1"* ]]
	[ -z "$output" ]
}

needs_perf() {
	kpcm -e page-faults -- true 2>&1 | grep -q '^  page-faults' ||
		skip 'perf_event_open is not permitted'
}

@test "bad periods and counts are refused" {
	refused '50 us to 1 h' -I 49us
	refused '50 us to 1 h' -I 3601
	refused '50 us to 1 h' -I nan
	refused 'such as 100us' -I 10parsecs
	refused 'whole number' -n 0
	refused 'whole number' -n -1
	refused 'needs a value' -n
}

@test "bad CPU lists, choices and options are refused" {
	refused 'such as 0,4-7' -C 3-1
	refused 'CPU 4095 does not exist' -C 4095
	refused 'limit is 4096' -C 0-99999999999999999999
	refused 'table, csv, json' --format xml
	refused 'system, socket, core' --per thread
	refused 'unknown option --colour' --colour
	refused 'put -- before it' ls
	refused 'only one of' -p 1 -- true
	refused 'leave out --via' --via netlink -- true
	refused 'no process' -p 2147483647
	refused 'no cgroup' -e page-faults --cgroup /no/such
}

@test "a misspelt name gets the nearest ones, and no command runs" {
	refused 'nearest: busy_pct' -m bussy_pct -- echo ran
	refused 'nearest: page-faults' -e page-fault
	refused 'unknown unit' -e nothing/event=1/
	refused 'is empty' -e ''
}

@test "with nothing to measure it exits 1 and says why" {
	run -1 --separate-stderr kpcm -e uncore_imc_99/event=4/ -n 1
	[[ $stderr == *'cannot measure uncore_imc_99/event=4/: '*uncore_imc* ]]
	[ -z "$output" ]
}

@test "bare kpcm shows each socket and the system, aligned" {
	run -0 --separate-stderr kpcm -n 1 -I 0.2
	[[ ${lines[0]} == *time_s*scope*busy_pct* ]]
	[[ ${lines[1]} == *socket* && ${lines[-1]} == *system* ]]
	[ "${#lines[0]}" = "${#lines[-1]}" ]
	[[ $output != *$'\e'* ]]
}

@test "a busy CPU reads as busy" {
	local cpu spinner
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	taskset -c "$cpu" timeout 20 sh -c 'while :; do :; done' 3>&- &
	spinner=$!
	run -0 --separate-stderr kpcm -m busy_pct -C "$cpu" --per cpu -n 2 \
		-I 0.3 --format json
	kill "$spinner"
	jq -e ".scope == \"cpu$cpu\" and .values.busy_pct > 80" <<<"${lines[1]}"
}

@test "CSV has one header, and an empty cell for what is missing" {
	run -0 --separate-stderr kpcm -m busy_pct -n 3 -I 0.1 --format csv \
		-e uncore_imc_99/event=4,umask=3/
	[ "${lines[0]}" = \
		'time_s,interval_s,scope,busy_pct,"uncore_imc_99/event=4,umask=3/",coverage' ]
	[ "${#lines[@]}" = 4 ]
	[[ ${lines[1]} =~ ^[0-9.]+,[0-9.]+,system,[0-9.]+,,[0-9.]+$ ]]
}

@test "JSON has null and a reason for what is missing" {
	run -0 --separate-stderr kpcm -m busy_pct,BUSY_PCT -n 1 -I 0.1 \
		--format json -e uncore_imc_99/event=4/
	[[ $output != *busy_pct*busy_pct* ]]
	jq -e '.values["uncore_imc_99/event=4/"] == null and
		.missing == {"uncore_imc_99/event=4/": "unsupported"}' <<<"$output"
}

@test "-o takes the data, and a failed write is an error" {
	run -0 --separate-stderr kpcm -m busy_pct -n 1 -I 0.1 --format csv \
		-o "$BATS_TEST_TMPDIR/out"
	[ -z "$output" ]
	[ "$(wc -l <"$BATS_TEST_TMPDIR/out")" = 2 ]
	run -1 kpcm -m busy_pct -n 1 -I 0.1 -o /dev/full
	[[ $output == *'No space left'* ]]
}

@test "a signal ends a long wait cleanly" {
	run -0 --separate-stderr timeout --preserve-status -k 20 -s INT 1 \
		kpcm -m busy_pct -I 1h --format csv
	[ "$output" = time_s,interval_s,scope,busy_pct,coverage ]
}

@test "periods that pass while it is stopped are counted, and told" {
	cd "$BATS_TEST_TMPDIR"
	kpcm -m busy_pct -I 10ms --format csv -o out 2>notes 3>&- &
	until [ -s out ]; do
		kill -0 $!
		sleep 0.05
	done
	kill -STOP $!
	sleep 0.5
	rows=$(wc -l <out)
	kill -CONT $!
	until (($(wc -l <out) > rows + 1)); do
		kill -0 $!
		sleep 0.05
	done
	kill $!
	wait $! || true
	skipped=$(grep -o '[0-9]* periods have no sample' notes | cut -d ' ' -f 1)
	((skipped >= 10))
	awk -F, -v skipped="$skipped" \
		'END { exit NR - 1 + skipped > $1 * 100 + 1 }' out
}

@test "a signal ends it even if nobody reads the output" {
	mkfifo "$BATS_TEST_TMPDIR/pipe"
	exec 7<>"$BATS_TEST_TMPDIR/pipe"
	run -1 timeout --preserve-status -k 30 1 kpcm -m busy_pct -I 100us \
		--format json -o "$BATS_TEST_TMPDIR/pipe"
	[[ $output == *'nobody reads'* ]]
}

@test "a command keeps its streams, environment, limits and status" {
	local show='cat; env | grep -v ^_= | sort; ulimit -n; ls /proc/self/fd
		grep ^Sig[IB] /proc/self/status; exit 7'
	ulimit -Sn 200
	run -7 --separate-stderr sh -c "$show" <<<hello
	local alone=$output
	run -7 --separate-stderr kpcm -m busy_pct -- sh -c "$show" <<<hello
	[ "$output" = "$alone" ]
	[[ $stderr == *'sh ran for'* ]]
}

@test "a command runs even if nothing can be measured" {
	run -3 --separate-stderr kpcm -e uncore_imc_99/event=4/ -- \
		sh -c 'echo ran; exit 3'
	[ "$output" = ran ]
}

@test "a command that is killed or missing gives a shell's status" {
	run -137 kpcm -- sh -c 'kill -9 $$'
	run -127 kpcm -- /no/such
	[[ $output == *'cannot run /no/such'* ]]
	run -143 timeout --foreground --preserve-status -k 20 1 \
		kpcm -m busy_pct -- sleep 60
}

@test "a command's count has its children's, and the last part of a period" {
	needs_perf
	local pages=$((64 * 1024 * 1024 / $(getconf PAGESIZE)))
	kpcm -e page-faults -I 1h --format json -o "$BATS_TEST_TMPDIR/out" -- \
		sh -c 'awk "BEGIN { while (i++ < 65536) a[i] = sprintf(\"%1024d\", i) }"; :'
	jq -se "length == 1 and .[0].scope == \"command\" and
		.[0].values[\"page-faults\"] > $pages" "$BATS_TEST_TMPDIR/out"
}

@test "-p follows a process until it ends; asleep, it counts zero" {
	needs_perf
	sleep 2 3>&- &
	run -0 --separate-stderr kpcm -p $! -e page-faults -I 0.2 --format json
	jq -se "all(.scope == \"pid$!\") and any(.values[\"page-faults\"] == 0)" \
		<<<"$output"
}

@test "the example in the library's manual builds and runs" {
	sed -n '/^```c$/,/^```$/{/^```/!p}' docs/library.md >"$BATS_TEST_TMPDIR/a.c"
	cc -Wall -Werror -Iinclude -o "$BATS_TEST_TMPDIR/a" "$BATS_TEST_TMPDIR/a.c" \
		-Lbuild/lib -lkpcm
	LD_LIBRARY_PATH=build/lib run -0 "$BATS_TEST_TMPDIR/a"
	[[ $output =~ ^[0-9.]+'% busy' ]]
}
