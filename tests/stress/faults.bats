#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The machine changes under running sessions.
# rig: --icount --kernel 6.12
# shellcheck disable=SC2154 # scale and witness_ends set variables
load lib

setup_file() {
	watchdog 0
}

teardown() {
	reap
	rigctl defaults
	online 1 1
	online 2 1
	online 3 1
}

watch() {
	spawn core kpcm --via ioctl --engine "$1" -e "$CORE" -I 100ms --per cpu \
		--format csv
	spawn memory kpcm --via ioctl --engine "$1" -e "$CAS" -I 100ms \
		--per socket --format csv
	settle
}

settle() {
	more_lines core 16
	more_lines memory 4
}

# Counting has resumed by itself, on every CPU and socket.
ends_right() {
	settle
	reap
	{ head -n 1 core && tail -n 5 core; } >core.end
	{ head -n 1 memory && tail -n 3 memory; } >memory.end
	rows_match core.end 1 "${CORE_RATES[@]}"
	rows_match memory.end 1 cas_read cas_write
	holds_nothing
}

survives_hotplug() {
	watch "$1"
	# CPU 2 reads its socket's uncore.
	online 2 0
	settle
	grep ',cpu2,' core | tail -n 1 | grep -q ',cpu2,,,,,'
	online 2 1
	settle
	marked=1 rows_match memory 1 cas_read cas_write
	online 3 0
	online 2 0
	settle
	grep ',socket1,' memory | tail -n 1 | grep -q ',socket1,,,'
	online 3 1
	online 2 1
	ends_right
	grep -v ',cpu[23],' core >steady
	rows_match steady 1 "${CORE_RATES[@]}"
	# Only spans that were offline in part may show less, and none more.
	awk -F, -v most="$(rate cpu2/instructions)" \
		'$3 == "cpu2" && $4 / $2 > 1.01 * most { exit 1 }' core
}

@test "shared: a reader CPU, then a whole socket, goes offline and returns" {
	survives_hotplug shared
}

@test "direct: a reader CPU, then a whole socket, goes offline and returns" {
	survives_hotplug direct
}

@test "a session that starts with a CPU offline counts it once it is back" {
	online 1 0
	watch shared
	online 1 1
	ends_right
}

@test "a CPU that is new to the module lowers the coverage of sums" {
	rmmod kpcm
	online 3 0
	insmod "$KPCM_KO"
	spawn out kpcm --via ioctl -e instructions -I 100ms --format csv
	more_lines out 3
	online 3 1
	more_lines out 4
	near "$(tail -n 2 out | head -n 1 | cut -d , -f 5)" 0.75 1
}

@test "CPUs and sockets come and go under sampling at 1 ms" {
	local engine
	scale cycles 5 200
	for engine in shared direct; do
		witness_starts "$engine" 1000
		churn hotplug "$cycles"
		witness_ends
		((marked_fixed >= cycles && marked_memory >= cycles))
	done
	holds_nothing
}

@test "the module unloads with CPUs offline, and loads with gaps among them" {
	local engine
	rmmod kpcm
	insmod "$KPCM_KO" stream_ms=1
	online 1 0
	online 2 0
	rmmod kpcm
	insmod "$KPCM_KO"
	for engine in shared direct; do
		witness_starts "$engine" 10000
		online 2 1
		online 3 0
		online 3 1
		witness_ends
		online 2 0
	done
	holds_nothing
}

# Only a real sleep resets a register of the CPU that stays online.
really_sleep() {
	local slept=/sys/power/suspend_stats/success before
	before=$(<$slept)
	rigctl poke cpu0/offcore1 1
	sleep_machine
	(($(<$slept) == before + 1 && $(rigctl peek cpu0/offcore1) == 0))
}

@test "sleep resets every counter, and each engine marks that and resumes" {
	local engine n
	scale sleeps 1 20
	for engine in shared direct; do
		witness_starts "$engine" 10000
		for ((n = 0; n < sleeps; n++)); do
			# Just before a wrap, a reset looks most like one.
			((n % 2)) || [ "$engine" = shared ] ||
				rigctl preload 'cpu*/fixed0' -20000000000
			really_sleep
			sleep 0.1
		done
		witness_ends
		((marked_fixed >= 4 * sleeps && marked_memory >= 12 * sleeps))
	done
	holds_nothing
}

# Awake, it has 100 ticks in that time.
cpu1_is_parked() {
	local before
	before=$(rigctl meter wakeups cpu1)
	sleep 0.5
	between $(($(rigctl meter wakeups cpu1) - before)) 0 70 wakeups
}

@test "CPUs that sleep through their ticks go offline, and the machine sleeps" {
	local engine
	[ "$KPCM_RIG_KERNEL" != checked ] || skip "its ticks are too slow to park"
	scale cycles 2 20
	taskset -p 1 $BASHPID
	rigctl set 'cpu*/busy' real
	for engine in shared direct; do
		BATS_FILE_TMPDIR=$PWD witness_starts "$engine" 5000 idle
		eventually 1 cpu1_is_parked
		churn hotplug "$cycles"
		really_sleep
		witness_ends
	done
	rmmod kpcm
	insmod "$KPCM_KO"
}

@test "events that take turns on boxes and cores outlast hotplug and sleep" {
	scale cycles 3 20
	spawn out kpcm --via ioctl -I 200ms --format csv \
		-e "$CAS,branches,branch-misses,r412e,r4f2e,r20d1" \
		-e "$(printf uncore_imc/event=0x04,umask=%s/, 0x01 0x04 0x0f)"
	more_lines out 2
	churn hotplug "$cycles"
	really_sleep
	more_lines out 4
	reap
	near "$(tail -n 2 out | awk -F, 'NR == 1 { printf "%f", $4 / $2 }')" \
		"$(rate 'socket*/imc*/cas_read')" 2
	near "$(tail -n 2 out | awk -F, 'NR == 1 { printf "%f", $6 / $2 }')" \
		"$(rate 'cpu*/branches')" 2
	holds_nothing
}

@test "a counter that is reset is not taken for a wrap" {
	local engine
	for engine in shared direct; do
		witness_starts "$engine" 10000
		rigctl reset 'cpu*/fixed0'
		rigctl reset 'socket*/imc*/ctr0'
		witness_ends
		((marked_fixed >= 4 && marked_memory >= 12))
	done
}

# overwrite ENGINE VALUE REGISTER...: as a program that ends by writing zeros.
overwrite() {
	local register
	witness_starts "$1" 100000
	for register in "${@:3}"; do
		rigctl poke "$register" "$2"
	done
	sleep 0.6
	for register in "${@:3}"; do
		(($2 == 0 || $(rigctl peek "$register") == $2))
		(($2 == 0)) || rigctl poke "$register" 0
	done
	witness_ends
}

@test "registers that another program takes are marked, left alone and resumed" {
	local engine
	for engine in shared direct; do
		overwrite "$engine" 0x4000c5 cpu1/evtsel0 socket0/imc2/ctl0
		((marked_general >= 5 && marked_memory >= 5))
		overwrite "$engine" 0 cpu1/fixed_ctrl cpu2/global_ctrl
		((marked_fixed >= 2 && marked_general >= 1))
	done
}

pin_every_counter() {
	perf stat -a -x, -o perf -e '{r00c5,r412e,r4f2e,r20d1}:D' sleep 0.3
}

@test "perf pins every counter: shared waits and says so, and direct keeps its own" {
	witness_starts shared 20000
	pin_every_counter
	witness_ends
	((marked_general >= 4 * 10))
	witness_starts direct 20000
	run pin_every_counter
	witness_ends
	((status != 0 && marked_general == 0))
}

@test "perf's uncore driver unloads and loads under direct, and stays under shared" {
	local n
	scale reloads 1 10
	witness_starts shared 20000
	run ! rmmod intel_uncore
	witness_ends
	witness_starts direct 20000
	for ((n = 0; n < reloads; n++)); do
		rmmod intel_uncore
		insmod /rig/pmu/*-intel-uncore.ko
	done
	witness_ends
	((marked_memory >= 12 * reloads))
	witness_starts shared 20000
	witness_ends
}

@test "the watchdog is switched on and off" {
	local engine n
	scale switches 2 50
	for engine in shared direct; do
		witness_starts "$engine" 1000
		for ((n = 0; n < switches; n++)); do
			watchdog 1
			watchdog 0
		done
		witness_ends
	done
}

@test "counters that find no memory when they change CPUs are tried again" {
	local engine faults
	prepare_faults
	for engine in shared direct; do
		witness_starts "$engine" 10000
		# CPU 2 is to read its socket's uncore.
		online 3 0
		online 3 1
		echo 100 >"$faults/failslab/probability"
		online 2 0
		sleep 0.5
		echo 0 >"$faults/failslab/probability"
		online 2 1
		witness_ends
		((marked_memory >= 6 * 50))
	done
}
