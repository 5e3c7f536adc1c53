# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
module_tests=${BASH_SOURCE[0]%/*}
load "$module_tests/../../rig/lib"

PATH=$PWD/build/tests/system:$PWD/build/examples:$PATH
started=()
CORE=instructions,cycles,ref-cycles,branches
CORE_RATES=(instructions cycles ref_cycles branches)
CAS=uncore_imc/event=0x04,umask=0x03/,uncore_imc/event=0x04,umask=0x0c/
export CORE CORE_RATES CAS

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	reap
	rigctl defaults
}

# spawn FILE COMMAND...: in the background, until the test ends.
spawn() {
	local file=$1
	shift
	: >"$file"
	"$@" >"$file" 2>"$file.err" 3>&- &
	started+=("$!")
}

reap() {
	[ ${#started[@]} -gt 0 ] || return 0
	kill -KILL "${started[@]}" 2>/dev/null || true
	wait "${started[@]}" 2>/dev/null || true
	started=()
}

# more_lines FILE N: waits until the file has grown by that much.
more_lines() {
	client await "$@"
}

holds_nothing() {
	[ "$(client held)" = "0 0 0 0" ]
}

# list_rates: keeps the model's default rates in a file.
list_rates() {
	local pattern
	[ -e "$BATS_FILE_TMPDIR/rates" ] ||
		for pattern in 'cpu*/*s' 'socket*/*_w' 'socket*/imc*/cas_*'; do
			rigctl list "$pattern"
		done >"$BATS_FILE_TMPDIR/rates"
}

# rows_match FILE PERCENT RATE...: every row of a CSV file has, in its columns,
# those default rates of the model for its scope, and full coverage. With "marked" set,
# rows that admit to less coverage pass too, as do empty cells.
rows_match() {
	local file=$1 percent=$2 rates=$BATS_FILE_TMPDIR/rates
	shift 2
	list_rates
	awk -F '[ ,]+' -v percent="$percent" -v columns="$*" \
		-v marked="${marked:-}" -v cpus=4 \
		-f "$module_tests/rows.awk" "$rates" FS=, "$file"
}
