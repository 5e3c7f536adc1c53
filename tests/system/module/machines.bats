#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --icount --machine skx
# rig: --icount --machine icx --kernel 6.12
# rig: --icount --machine spr
# rig: --icount --machine adl --kernel 6.12
# rig: --icount --machine zen3
# rig: --icount --machine zen4 --kernel 6.12
# rig: --icount --machine vm
# rig: --icount --machine unknown
load lib

@test "both engines read every unit at its set rate, and direct restores it" {
	local machines event pattern events=() patterns=() engine
	while read -r machines event pattern; do
		[[ ,$machines, = *",$KPCM_RIG_MACHINE,"* ]] || continue
		events+=(-e "$event")
		patterns+=("$pattern")
	done <"$BATS_TEST_DIRNAME/machines.txt"
	rate "${patterns[@]}" >want
	watchdog 0 || [ "$KPCM_RIG_MACHINE" = vm ]

	for engine in shared direct; do
		rigctl dump >before
		kpcm --via ioctl --engine "$engine" "${events[@]}" -I 500ms -n 1 \
			--format csv | tail -n 1 >got
		awk -F, -v engine="$engine" 'NR == FNR { want[n = NR] = $1; next }
		{
			for (i = 1; i <= n; i++)
				if (!want[i] || ($(3 + i) / $2 / want[i] - 1) ^ 2 > 1e-4) {
					print engine, "event " i, $(3 + i) / $2, want[i]
					bad = 1
				}
			rows++
		} END { exit bad || rows != 1 }' want got
	done
	# In a guest kpcm first tries the PMU through perf, which leaves its codes.
	[ "$KPCM_RIG_MACHINE" = vm ] || rigctl dump | diff before -
}

@test "a box that perf numbers and the processor lacks is no channel" {
	local via
	[ "$KPCM_RIG_MACHINE" = icx ] || skip "only Ice Lake has such boxes"
	for via in ioctl perf; do
		kpcm --via "$via" -m mem_read_mb_s --per unit -I 10ms -n 1 --format csv >out
		[ "$(sed -n 's|.*socket0/uncore_imc_\([0-9]*\),.*|\1|p' out | xargs)" = \
			"0 1 3 4 6 7 9 10" ]
	done
}

@test "an event that perf would cut short is unsupported, not zero" {
	local via
	[ "$KPCM_RIG_MACHINE" = icx ] || skip "only Ice Lake's driver does that"
	for via in ioctl perf; do
		run kpcm --via "$via" -e uncore_m2m/config=0x700000437/ -n 1
		[[ $status = 1 && $output = *"not supported"* ]]
	done
}
