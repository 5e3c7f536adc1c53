#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0

@test "clang-format" {
	tests/lint format
}

@test "shellcheck" {
	tests/lint shell
}

@test "checkpatch" {
	[ -z "${KPCM_NO_RIG:-}" ] || skip "it comes with the rig"
	tests/lint checkpatch
}

@test "clang-tidy" {
	make -s lint LINTER=tidy
}

@test "sparse" {
	[ -z "${KPCM_NO_RIG:-}" ] || skip "the kernel's headers come with the rig"
	tests/lint sparse
}
