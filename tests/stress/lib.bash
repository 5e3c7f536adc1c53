# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
bats_require_minimum_version 1.5.0
load ../system/module/lib

PATH=$PWD/build/tests/stress:$PATH

# scale NAME SHORT FULL: sets the variable. "make stress" has the full counts.
scale() {
	local -n scaled=$1
	scaled=$2
	# shellcheck disable=SC2034 # it is the caller's
	[ -z "${KPCM_STRESS:-}" ] || scaled=$3
}

# note COMMAND...: runs it, and puts what it prints in the test's report.
note() {
	local said
	said=$("$@" 3>&-) && echo "# $*: ${said//$'\n'/; }" >&3
}

# witness_starts ENGINE PERIOD_US [idle]: from now on every span is checked.
witness_starts() {
	list_rates
	spawn witness witness "$1" "$2" "$BATS_FILE_TMPDIR/rates" "${@:3}"
	witness=$!
	eventually 60 test -s witness -o -s witness.err
}

# witness_ends: nothing was wrong, and everything counts again. Sets the numbers
# of marked spans.
# shellcheck disable=SC2034 # they are the caller's
witness_ends() {
	kill "$witness" || true
	wait "$witness" || { cat witness.err && return 1; }
	{ read -r _ && read -r marked_fixed marked_general _ marked_memory; } <witness
}

# forgive_leaks: kmemleak is not to report what is lost by now.
forgive_leaks() {
	local leaks=/sys/kernel/debug/kmemleak
	sleep 5
	echo scan >$leaks
	echo scan >$leaks
	echo clear >$leaks
}

# prepare_faults: lets the kernel fail what modules allocate and copy, without a
# word in its log. Sets faults to the folder of its switches.
prepare_faults() {
	local kind
	[ -e /proc/self/fail-nth ] || skip "this kernel injects no faults"
	faults=/sys/kernel/debug
	[ -e $faults/failslab ] || mount -t debugfs none $faults
	for kind in $faults/{failslab,fail_page_alloc,fail_usercopy}; do
		echo 0 >"$kind/verbose"
		echo -1 >"$kind/times"
		echo 0xffffffffa0000000 >"$kind/require-start"
		echo 0xffffffffff000000 >"$kind/require-end"
	done
	for kind in "$faults"/{fail*/ignore-gfp-*,fail_page_alloc/min-order}; do
		echo 0 >"$kind"
	done
}
