#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-pmu
# rig: --no-pmu --kernel 6.12
load lib

@test "with no PMU, asking for IPC fails and says why" {
	run kpcm -m ipc -n 1
	[[ $status = 1 && $output = *PMU* ]]
	holds_nothing
}
