#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --machine arm64 --cpus 1
load ../../rig/lib

count() {
	perf stat -x ' ' -e "$1" -- "${@:2}" 2>&1 | awk '/^[0-9]/ { print $1 }'
}

@test "QEMU's PMU counts a cycle each nanosecond" {
	perf stat -a -x ' ' -e cycles sleep 0.5 2>"$BATS_TEST_TMPDIR/out"
	read -r cycles _ ns _ <"$BATS_TEST_TMPDIR/out"
	near "$cycles" "$ns" 1
}

@test "twice the work is twice the instructions" {
	once=$(count instructions:u awk 'BEGIN { while (n++ < 1000000); }')
	twice=$(count instructions:u awk 'BEGIN { while (n++ < 2000000); }')
	between "$once" 1e7 1e9
	near "$twice" "2 * $once" 1
}
