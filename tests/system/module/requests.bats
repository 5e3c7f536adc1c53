#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --kernel 6.12
load lib

@test "random requests, from several threads at once, harm nothing" {
	watchdog 0
	requests 1 "${KPCM_REQUESTS:-1500}"
	holds_nothing
}
