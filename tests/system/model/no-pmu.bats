#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --machine vm-nopmu
# rig: --no-module --no-pmu

@test "perf finds no core PMU" {
	run perf stat -a -x ' ' -e instructions true
	[[ $output == "<not supported>"* ]]
}
