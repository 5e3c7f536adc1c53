#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --icount --smt off --kernel 6.12
load lib

setup_file() {
	sysctl -q kernel.watchdog=0
	# Nothing else is to run on the CPU that sleeps, not even kcompactd.
	echo 1 >/sys/devices/virtual/workqueue/cpumask
	for process in /proc/[0-9]*; do
		taskset -p 1 "${process#/proc/}" || true
	done >/dev/null 2>&1
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	rigctl set 'cpu*/busy' real
}

# wakeups COMMAND...: CPU 3's in two seconds, once the command has settled.
wakeups() {
	local before
	spawn out "$@" -I 10ms --format csv
	sleep 2
	before=$(rigctl meter wakeups cpu3)
	sleep 2
	echo $(($(rigctl meter wakeups cpu3) - before))
	reap
}

# straddles COLUMN WORK TIMERS ARGUMENTS...: with no more timers armed than
# that, the work falls on both sides of the tick that it spans, and none later.
straddles() {
	asleep "${@:3}" | tee /dev/stderr | awk -v column="$1" -v work="$2" -v most="$3" '
		NR == 1 { timers = $1 }
		NR > 1 { count[NR - 1] = $column }
		END {
			error = (count[1] + count[2]) / work - 1
			exit !(NR == 4 && timers <= most && error ^ 2 < 0.01 ^ 2 &&
				count[1] > 50000 && count[1] < 400000 && count[3] < 50000)
		}'
}

@test "an idle CPU sleeps through its ticks, unless only it can read a value" {
	between "$(wakeups kpcm -m ipc,busy_pct,core_ghz,package_w)" 0 20
	between "$(wakeups kpcm -e instructions,cstate_core/event=2/)" 195 240
	between "$(wakeups kpcm -e instructions,msr/event=4/)" 195 240
}

@test "a CPU that counts while idle never parks" {
	rigctl defaults
	between "$(wakeups kpcm -e "$CORE")" 195 240
	rows_match out 1 "${CORE_RATES[@]}"
}

@test "a task that wakes a parked CPU is counted in its own intervals" {
	straddles 1 2e6 0 shared 10 303 task
}

@test "so is loopback traffic that only a softirq handles" {
	ulimit -n 4096
	echo 8 >/sys/class/net/lo/queues/rx-0/rps_cpus
	echo 0 >/sys/module/kpcm/parameters/park_idle
	work=$(asleep 1 shared 10 3 softirq | awk 'NR == 2 || NR == 3 { sum += $2 } END { print sum }')
	echo 1 >/sys/module/kpcm/parameters/park_idle
	between "$work" 2e6 1e7
	straddles 2 "$work" 0 shared 10 303 softirq
	echo 0 >/sys/class/net/lo/queues/rx-0/rps_cpus
}

@test "nothing is lost after an hour asleep, with either engine" {
	local before
	before=$(rigctl meter wakeups cpu3)
	straddles 1 2e6 0 shared 1000 3600 task
	between $(($(rigctl meter wakeups cpu3) - before)) 1 1800
	# Its registers need a guard against wrapping.
	straddles 1 2e6 1 direct 1000 3600 task
}

@test "equal clients read each register once, and outlive the first of them" {
	rigctl defaults
	for client in {0..9}; do
		spawn "out$client" kpcm -e "$CORE" -I 10ms --format csv
	done
	for client in {0..9}; do
		more_lines "out$client" 5
	done
	# shellcheck disable=SC2154 # spawn lists them
	kill -KILL "${started[0]}"
	read -r reads begun <<<"$(rigctl meter rdpmc cpu3) $(rigctl meter time_ns)"
	sleep 2
	near "$(calc "($(rigctl meter rdpmc cpu3) - $reads) * 1e7 / \
		($(rigctl meter time_ns) - $begun)")" 4 5
	kpcm -e "$CORE" -I 10ms -C 0-3 --format csv -o short -- sleep 0.3
	reap
	for file in out1 out9 short; do
		rows_match "$file" 2 "${CORE_RATES[@]}"
	done
}

@test "a client that joins parked CPUs sees zeros, not missing values" {
	spawn out kpcm -e cycles,instructions -I 10ms --per cpu --format csv
	# Starting a program wakes CPUs, so this one waits for its output to open.
	mkfifo gate
	spawn said kpcm -e cycles,instructions -I 10ms --per cpu --format csv -n 50 -o gate
	sleep 3
	exec 4<gate
	cat <&4 >late
	[ "$(grep -c ',cpu3,[0-9]\+,[0-9]\+,1$' late)" = 50 ]
	between "$(grep -c ',cpu3,0,0,1$' late)" 25 49
}

@test "uncore events that do not fit take a few long turns, each in every period" {
	local events=$CAS code writes
	for code in 0x01,umask=0x01 0x02,umask=0x01 0x10,umask=0x00 0x20,umask=0x00 \
		0x80,umask=0x00 0x81,umask=0x00 0x85,umask=0x00; do
		events+=,uncore_imc/event=$code/
	done
	spawn out kpcm -e "$events" -I 500ms --format csv
	more_lines out 2
	writes=$(rigctl meter pci_accesses)
	more_lines out 4
	# perf's rotation alone would make over 100,000.
	between $(($(rigctl meter pci_accesses) - writes)) 100 30000
	# A short period hands the turns back to perf.
	kpcm -e "$CAS" -I 50ms -n 5 --format csv >short
	more_lines out 2
	reap
	awk -F, -v reads="$(rate 'socket*/imc*/cas_read')" \
		-v writes="$(rate 'socket*/imc*/cas_write')" 'FNR > 1 {
		print
		# In the rig, the rotation by perf stops the counters for up to 2%.
		limit = NR <= 6 ? 0.01 : 0.03
		bad += ($4 / $2 / reads - 1) ^ 2 > limit ^ 2 || /,,/ ||
			($5 / $2 / writes - 1) ^ 2 > limit ^ 2 || $NF < 0.1 || $NF == 1
	} END { exit bad }' out short
}

@test "core events that do not fit take turns too, and those on fixed counters none" {
	local events=(mem_load_retired.l{1,2,3}_{hit,miss} l1d.replacement
		mem_inst_retired.all_{loads,stores} uops_issued.any) before
	rigctl defaults
	spawn out kpcm -e instructions "${events[@]/#/-e}" -C 3 --format json
	more_lines out 1
	before=$(rigctl meter wakeups cpu3)
	more_lines out 2
	# perf's rotation would make 500.
	between $(($(rigctl meter wakeups cpu3) - before)) 25 100 wakeups
	reap
	for event in "${events[@]}"; do
		near "$(jq -s ".[2].values.\"$event\"" out)" "$(rate "cpu3/$event")" 1
	done
	# Eight of them can use only the first four counters.
	between "$(jq -s '.[2].coverage' out)" 0.45 0.55 coverage
	jq -se '.[2].partial | length == 10 and .instructions == null' out
}
