#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Chromium and promtool on the host, with what a server said in a guest.
# shellcheck disable=SC2154 # start sets them
load lib

setup_file() {
	[ -n "${KPCM_NO_RIG:-}" ] ||
		tests/rig/run --icount -- "$BATS_TEST_DIRNAME/record" 3>&- |
		tar -xm -C "$BATS_FILE_TMPDIR"
}

teardown() { stop_servers; }

needs_rig() { [ -z "${KPCM_NO_RIG:-}" ] || skip "the rig is not available"; }
page() { python3 "$BATS_TEST_DIRNAME/page.py" "$1" "$port" "$2" 3>&-; }

@test "promtool has no complaint about any metric, in any scope" {
	needs_rig
	local metrics=$BATS_FILE_TMPDIR/metrics
	grep -q '^# TYPE kpcm_socket_burst_ipc histogram' "$metrics"
	grep -q '^kpcm_cpu_events_total{.*event="instructions"}' "$metrics"
	grep -q '^kpcm_socket_mem_latency_seconds' "$metrics"
	run -0 promtool check metrics <"$metrics"
	[ -z "$output" ]
	# No series comes twice, and all of a name's have the same labels.
	awk '!/^#/ {
		series = $0
		sub(/ [^ ]*$/, "", series)
		shape = series
		gsub(/="[^"]*"/, "", shape)
		name = shape
		sub(/\{.*/, "", name)
		if (seen[series]++ || (name in shapes && shapes[name] != shape))
			bad = bad $0 "\n"
		shapes[name] = shape
	} END { printf "%s", bad; exit bad != "" }' "$metrics"
}

@test "the page shows the set rates, and gaps with their reason" {
	needs_rig
	start kpcm serve -p 0 -m busy_pct
	page modelled "$BATS_FILE_TMPDIR"
}

@test "the page keeps names as text, and tells when the server is gone" {
	odd_group "$BATS_TEST_TMPDIR/odd.txt"
	start kpcm serve -p 0 -g "$BATS_TEST_TMPDIR/odd.txt"
	page names "$server"
}
