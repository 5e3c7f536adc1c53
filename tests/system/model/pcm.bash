# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
load agree

# Intel PCM programs the registers itself, so this tries more than perf does.
export PCM_NO_PERF=1
seconds=20

# pcm_values TOOL: a line of "GROUP:COLUMN VALUE" for each cell of a sample.
pcm_values() {
	local out=$BATS_TEST_TMPDIR/out
	"/usr/sbin/$1" $seconds -i=1 "-csv=$out" >&2
	awk -F, '{ gsub(/ /, "") }
	NR == 1 { for (i = 1; i <= NF; i++) group[i] = $i == "" ? group[i - 1] : $i }
	NR == 2 { split($0, column) }
	NR == 3 { for (i = 1; i <= NF; i++) print group[i] ":" column[i], $i }' "$out"
}

# as_rates FROM TO FACTOR...: renames the columns that match, for agree.
as_rates() {
	local script=()
	while [ $# -gt 0 ]; do
		script+=(-e "s|^$1 |$2 $3 |p")
		shift 3
	done
	sed -En "${script[@]}"
}
