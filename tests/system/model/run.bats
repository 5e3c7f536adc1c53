#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What tests/rig/run promises its caller.
# shellcheck disable=SC2016,SC2154 # the guest expands; run sets stderr
bats_require_minimum_version 1.5.0

setup() {
	[ -z "${KPCM_NO_RIG:-}" ] || skip "the rig is not available"
	tests/rig/prepare 6.1
}

guest() {
	tests/rig/run --no-module --sockets 1 --cpus 1 "$@"
}

@test "arguments, streams and the status pass, and writes stay in the guest" {
	run -3 --separate-stderr guest -- bash -c '
		modprobe dummy && touch "$1" && printf "%s|" "$PWD" "${@:2}"
		echo "$KPCM_RIG_KERNEL" >/dev/stderr
		sleep 1000 &
		exit 3' - "$BATS_TEST_TMPDIR/new" "it's" '' '$two words'
	[ "$output" = "$PWD|it's||\$two words|" ]
	[ "$stderr" = 6.1 ]
	[ ! -e "$BATS_TEST_TMPDIR/new" ]
}

@test "a kernel warning fails the run" {
	run -125 guest --rigctl absent,cpu0/capabilities -- true
	[[ $output == *"unchecked MSR"*"rig: the kernel warned" ]]
}

@test "a violation fails the run" {
	run -125 guest -- sh -c 'dd if=/dev/zero of=/dev/cpu/0/msr bs=8 count=1 \
		oflag=seek_bytes seek=910; true'
	[[ $output == *"write to read-only cpu0/global_status" ]]
}

@test "a hang fails the run" {
	run -125 guest --timeout 1 -- sleep 1000
	[[ $output == *"no end after 1 s" ]]
}

@test "a bad option is refused" {
	run -125 guest --machine z80 -- true
	run -125 guest --cpus 3 --sockets 2 -- true
	run -125 guest --kernel 2.6 -- true
	run -125 guest --rigctl set,cpu0/nothing,1 -- true
	run -125 guest
}
