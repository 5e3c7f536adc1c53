#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# kpcm stat on the modelled Skylake-SP: rows, sources, events and statuses.
# rig: --icount
# shellcheck disable=SC2154 # run sets stderr
load lib

teardown() {
	rigctl defaults
	online 3 1
}

@test "bare kpcm shows each socket and the system, and complains of nothing" {
	run -0 --separate-stderr kpcm -n 1
	[ -z "$stderr" ]
	[ "$(xargs <<<"${lines[0]}")" = "time_s scope ipc core_ghz busy_pct \
llc_hit_pct mem_read_mb_s mem_write_mb_s package_w dram_w temp_c" ]
	[[ ${lines[1]} == *socket0* && ${lines[3]} == *system* ]]
	[ "${#lines[0]}" = "${#lines[3]}" ]
	near "$(awk '$2 == "socket1" { print $9 }' <<<"$output")" \
		"$(rate socket1/package_w)" 1
}

@test "each source gives each kind of row its own counts" {
	local via
	for via in ioctl netlink perf; do
		measure --via $via --per cpu,core,unit,socket -e branches \
			-m mem_write_mb_s
		near "$(cell cpu2 branches)" "$(rate cpu2/branches)" 1
		near "$(cell socket1/core0 branches)" "$(rate 'cpu[23]/branches')" 1
		near "$(cell socket1/uncore_imc_4 mem_write_mb_s)" \
			"64e-6 * $(rate socket1/imc4/cas_write)" 1
		near "$(cell socket0 mem_write_mb_s)" \
			"64e-6 * $(rate 'socket0/imc*/cas_write')" 1
		[ -z "$(cell cpu2 mem_write_mb_s)" ]
	done
}

@test "-C narrows CPUs, and takes their sockets whole" {
	local via
	for via in ioctl netlink perf; do
		measure --via $via -C 3 -e branches -m package_w
		near "$(cell system branches)" "$(rate cpu3/branches)" 1
		near "$(cell system package_w)" "$(rate socket1/package_w)" 1
	done
}

@test "a sample too large for one netlink message arrives whole" {
	measure --via netlink --per unit -n 3 -I 100ms \
		-e "$(printf 'uncore_imc/event=0x04,umask=%d/,' {4..63})unc_m_cas_count.rd"
	near "$(awk -F, '$3 == "socket1/uncore_imc_5" { n++ } END { print n }' \
		<<<"$output")" 3 0
	between "$(tail -n 1 <<<"$output" | awk -F, '{ print $(NF - 1) }')" \
		"0.07 * $(rate socket1/imc5/cas_read)" "0.13 * $(rate socket1/imc5/cas_read)"
}

@test "names come from the tables, sysfs, libpfm4, JSON and raw codes" {
	local folder=$BATS_TEST_TMPDIR
	echo '[{"EventName": "MY.LOADS", "EventCode": "0xd0", "UMask": "0x81"}]' \
		>"$folder/mine.json"
	measure --event-folder "$folder" -e Mem_Load_Retired.L3_Miss,r412e,my.loads \
		-e uncore_imc_2/cas_count_read/,L2_TRANS_L2_WB,instructions:k
	near "$(cell system Mem_Load_Retired.L3_Miss)" \
		"$(rate 'cpu*/mem_load_retired.l3_miss')" 1
	near "$(cell system r412e)" "$(rate 'cpu*/llc_misses')" 1
	near "$(cell system my.loads)" "$(rate 'cpu*/mem_inst_retired.all_loads')" 1
	near "$(cell system uncore_imc_2/cas_count_read/)" \
		"$(rate 'socket*/imc2/cas_read')" 1
	near "$(cell system L2_TRANS_L2_WB)" "$(rate 'cpu*/l2_trans.l2_wb')" 1
	near "$(cell system instructions:k)" "$(rate 'cpu*/instructions:k')" 1
}

@test "ten events on four counters are within 3%, and show their coverage" {
	local via event events=(mem_load_retired.l{2,3}_{hit,miss} l1d.replacement
		mem_inst_retired.all_{loads,stores} uops_issued.any
		fp_arith_inst_retired.scalar_{single,double})
	for via in ioctl perf; do
		measure --via $via "${events[@]/#/-e}"
		for event in "${events[@]}"; do
			near "$(cell system "$event")" "$(rate "cpu*/$event")" 3 "$event"
		done
		between "$(cell system coverage)" 0.3 0.45
	done
	run -0 kpcm -n 1 "${events[@]/#/-e}"
	[[ ${lines[0]} == *coverage && ${lines[1]} == *[0-9]'* '* ]]
}

@test "an offline CPU is missing, and counts again when it is back" {
	local via
	for via in ioctl perf; do
		(sleep 1.5 && online 3 0 && sleep 3 && online 3 1) 3>&- &
		run -0 kpcm --via $via -n 8 --per cpu -C 3 -e branches --format json
		wait $!
		jq -se '.[3].missing.branches == "offline"' <<<"$output"
		near "$(jq -s '.[7].values.branches' <<<"$output")" \
			"$(rate cpu3/branches)" 1
	done
}

@test "a member of the group has steady power between its coarse readings" {
	run -0 --separate-stderr as_member kpcm -m package_w -I 10ms -n 40 \
		--format csv
	awk -F, -v watts="$(rate 'socket*/package_w')" \
		'NR > 22 && ($4 / watts < 0.99 || $4 / watts > 1.01) { exit 1 }' <<<"$output"
}

@test "coarse joules that are of another span than their row's are marked" {
	run -0 --separate-stderr as_member kpcm -e energy-pkg -I 250ms -n 3 --format csv
	awk -F, -v watts="$(rate 'socket*/package_w')" 'NR > 1 {
		ratio = $4 / $2 / watts
		bad += ((ratio < 1 ? ratio : 1 / ratio) - $5) ^ 2 > 0.02 ^ 2 || $5 == 1
	} END { exit bad || NR != 4 }' <<<"$output"
}

@test "a user without access is told the fix" {
	run -1 --separate-stderr unprivileged kpcm -m ipc -n 1
	[[ $stderr == *'join the group pcm'*perf_event_paranoid* ]]
	[ -z "$output" ]
	run -1 unprivileged kpcm --via netlink -n 1
	[[ $output == *CAP_SYS_ADMIN* ]]
}

@test "the examples read instructions a second" {
	local example
	for example in ioctl netlink; do
		run -0 "build/examples/$example"
		[ "${#lines[@]}" = 3 ]
		near "${lines[2]%% *}" "$(rate 'cpu*/instructions')" 1
		[ "$(wc -l <"user/examples/$example.c")" -lt 100 ]
	done
}

@test "a memory register that stays at zero is not 0 W" {
	local via
	rigctl set 'socket*/dram_w' 0
	for via in ioctl perf; do
		measure --via $via -m dram_w,package_w
		[ -z "$(cell system dram_w)" ]
		near "$(cell system package_w)" "$(rate 'socket*/package_w')" 1
	done
}

@test "without the module kpcm says so once, and uses perf" {
	rmmod kpcm
	run -0 --separate-stderr kpcm -n 2 -m ipc,mem_read_mb_s --format csv
	insmod "$KPCM_KO"
	[[ $stderr == 'kpcm: using perf, since the kpcm module is not '* ]]
	[[ $stderr != *$'\n'* ]]
	near "$(cell system ipc)" "$(rate 'cpu*/instructions') / $(rate 'cpu*/cycles')" 1
}

@test "perf stat counts the generic events alike" {
	local event theirs list=instructions,cycles,branches,branch-misses
	theirs=$(perf stat -a -x, -I 1000 --interval-count 1 -e "$list" 2>&1)
	measure -e "$list"
	for event in ${list//,/ }; do
		near "$(cell system "$event")" "$(awk -F, -v name="^(cpu_[a-z]*/)?$event/?$" \
			'$4 ~ name { sum += $2 / $1 } END { printf "%.0f", sum }' \
			<<<"$theirs")" 1 "$event"
	done
}
