#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --icount --kernel 6.12
load lib

watch() {
	watchdog 0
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

@test "direct marks a span in which its registers were taken, and resumes" {
	watch direct
	rigctl poke cpu1/evtsel0 0x4300c5
	rigctl poke socket0/imc2/ctl0 0x400001
	settle
	grep ',cpu1,' core | tail -n 1 | grep -q ',cpu1,,,,,'
	[ "$(rigctl peek cpu1/evtsel0)" = $((0x4300c5)) ]
	rigctl poke cpu1/evtsel0 0
	rigctl poke socket0/imc2/ctl0 0
	ends_right
	marked=1 rows_match core 1 "${CORE_RATES[@]}"
	marked=1 rows_match memory 1 cas_read cas_write
}

@test "direct survives perf's driver loading under it" {
	rmmod intel_uncore
	watch direct
	modprobe intel_uncore
	ends_right
	marked=1 rows_match memory 1 cas_read cas_write
}

@test "a counter that is reset is not taken for a wrap" {
	watch direct
	rigctl reset 'cpu*/fixed0'
	rigctl reset 'socket*/imc*/ctr0'
	ends_right
	marked=1 rows_match core 1 "${CORE_RATES[@]}"
	marked=1 rows_match memory 1 cas_read cas_write
}

@test "sleep resets every counter, and each engine marks that and resumes" {
	local engine
	for engine in shared direct; do
		watch "$engine"
		sleep_machine
		ends_right
		marked=1 rows_match core 1 "${CORE_RATES[@]}"
		marked=1 rows_match memory 1 cas_read cas_write
		awk -F, 'NR > 1 && $NF < 0.99 { n++ } END { exit !n }' core
	done
}

@test "a reader that stops for minutes loses detail, not counts" {
	spawn out kpcm --via ioctl -e "$CORE" -I 100ms --format csv
	more_lines out 3
	kill -STOP "$!"
	sleep 120
	kill -CONT "$!"
	more_lines out 20
	reap
	rows_match out 1 "${CORE_RATES[@]}"
	awk -F, '$2 + 0 > 100 { long = 1 } END { exit !long }' out
}
