#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Without --icount the CPUs really run at once. The kernel's log is the judge.
# rig: --kernel 6.12
# shellcheck disable=SC2154 # scale sets variables
load lib

setup_file() {
	watchdog 0
}

# with_each_engine COMMAND...: it takes the engine last, and leaves no trace.
with_each_engine() {
	note "$@" shared
	eventually 10 holds_nothing
	# perf leaves its events' codes behind.
	rigctl dump >before
	note "$@" direct
	eventually 10 holds_nothing
	rigctl dump | diff before -
}

@test "clients are killed at random moments" {
	scale kills 12 1000
	with_each_engine churn kills "$kills"
}

@test "the module loads and unloads under opens, reads and subscribers" {
	scale loads 2 200
	with_each_engine churn loads "$loads"
}

@test "sessions start and end while CPUs come and go, and the machine sleeps" {
	local engine
	scale cycles 2 50
	for engine in shared direct; do
		spawn clients churn clients 3600 "$engine"
		eventually 60 test -s clients
		churn hotplug "$cycles"
		online 2 0
		sleep_machine
		online 2 1
		reap
		eventually 10 holds_nothing
	done
}

@test "a socket that closes does not end the stream of its port's next owner" {
	scale rounds 10 200
	churn reuse "$rounds" shared
}

@test "malformed and racing requests, of root, a user and 32-bit callers" {
	local seed=${KPCM_SEED:-1} program
	scale each 1000 250000
	chmod 666 /dev/pcm
	for program in requests requests32; do
		note "$program" $((seed++)) "$each"
		note unprivileged "$program" $((seed++)) "$each"
	done
	chmod 600 /dev/pcm
	eventually 10 holds_nothing
}
