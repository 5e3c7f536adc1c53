#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Every skylakeX group of LIKWID's, against LIKWID itself.
# rig: --icount
load ../tool/lib

folder=/usr/share/likwid/perfgroups/skylakeX
out=$BATS_FILE_TMPDIR
# These count the same events as LIKWID's of the same name.
built_in=(BRANCH CLOCK DATA ENERGY FLOPS_DP FLOPS_SP L2 L3 MEM MEM_DP TLB_DATA
	TLB_INSTR UPI)

# ours FILE GROUP...: a second for each.
ours() {
	local groups=("${@:2}")
	kpcm likwid-perfctr -O -c 0,1,2 -T 1s -S "${#groups[@]}s" \
		"${groups[@]/#/-g}" >"$out/$1"
}

# LIKWID takes long to start, so its groups take turns in one run. It comes
# last, since it leaves the uncore frozen.
setup_file() {
	local files=("$folder"/*.txt) file names=()
	watchdog 0
	ours files "${files[@]}"
	ours built-in "${built_in[@]}"
	ours branch "$folder/BRANCH.txt"
	for file in "${files[@]##*/}"; do
		names+=(-g "${file%.txt}")
	done
	/usr/bin/likwid-perfctr -f -O -c 0,1,2 -T 4s "${names[@]}" \
		sleep $((4 * ${#files[@]} + 2)) >"$out/real"
}

@test "LIKWID's files give LIKWID's metrics" {
	run -0 awk -f tests/system/groups/compare.awk "$out/real" "$out/files"
	[ "${lines[-1]}" -ge 690 ]
	# Servers have no counter of the cores' energy, for which LIKWID prints 0.
	run -1 grep -Ev '^([0-9]+|ENERGY: .* PP0 .*: -, not 0)$' <<<"$output"
}

@test "so do the built-in groups" {
	run -0 awk -f tests/system/groups/compare.awk "$out/real" "$out/built-in"
	[ "${#lines[@]}" = 1 ]
	[ "$output" -ge 320 ]
}

@test "the CSV has LIKWID's lines and fields" {
	local numbers='s/[0-9][0-9.e+-]*/N/g'
	sed -E "/^TABLE,Group 2/Q; $numbers" "$out/real" | head -n -4 |
		diff - <(sed -E "$numbers" "$out/branch")
}
