#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# CPUs 0 and 1 are P-cores, and 2 and 3 are E-cores.
# rig: --icount --machine adl
load lib

teardown() {
	rigctl defaults
}

@test "an event that the E-cores lack is unsupported there, not zero" {
	local via
	for via in ioctl perf; do
		run -0 kpcm --via $via -n 1 --per cpu,system --format json \
			-e l1d.replacement -m l1d_mpki
		jq -se '(.[0].missing == {}) and (.[4].coverage == 0.5) and
			(.[2].missing | [.[]] == ["unsupported", "unsupported"]) and
			(.[4].missing == {l1d_mpki: "unsupported"})' <<<"$output"
	done
}

@test "CPUs of one type alone have all of that type's metrics" {
	local via
	for via in ioctl perf; do
		measure --via $via -C 0-1 -m l1d_mpki,ipc
		near "$(cell system l1d_mpki)" \
			"1000 * $(rate 'cpu[01]/l1d.replacement') / $(rate 'cpu[01]/instructions')" 1
		measure --via $via -C 3 -m retiring_pct
		near "$(cell system retiring_pct)" \
			"100 * $(rate cpu3/retiring) / $(rate cpu3/slots)" 1
	done
}

@test "a command that runs on while it is read is not taken for time-shared" {
	rigctl set 'cpu*/busy' real
	run -0 kpcm --via ioctl -e instructions:u -I 5ms --format json -- \
		build/tests/system/tool/loops
	jq -se 'map(select(.scope == "command") | .coverage // empty) |
		length > 10 and min == 1' <<<"$output"
}

@test "a command that moves between the types is counted once" {
	local via
	rigctl set 'cpu*/busy' real
	for via in ioctl perf; do
		run -0 kpcm --via $via -e instructions:u --format csv -- \
			build/tests/system/tool/loops
		near "$(cell command instructions:u)" 90e6 1
		between "$(cell command coverage)" 0.99 1
	done
}
