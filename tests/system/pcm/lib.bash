# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
bats_require_minimum_version 1.5.0
load ../model/agree
set -o pipefail

# Counters pause while perf rotates them, for longer on the rig's shared clock.
slow_rotation() {
	echo 20 | tee /sys/devices/uncore*/perf_event_mux_interval_ms >/dev/null
	echo 100 >/sys/devices/cpu/perf_event_mux_interval_ms
}

# cells FORM [HEAD]: see cells.awk.
cells() {
	awk -v form="$1" -v head="${2:-}" -f "$BATS_TEST_DIRNAME/cells.awk"
}

# rates FROM TO FACTOR...: renames the cells that match, for agree.
rates() {
	local script=()
	while [ $# -gt 0 ]; do
		script+=(-e "s|^$1 |$2 $3 |p")
		shift 3
	done
	sed -En "${script[@]}"
}

# Gives each CPU the monitoring group in which kpcm looks for its RDT values.
group_each_cpu() {
	local cpu group
	for ((cpu = 0; cpu < $(nproc); cpu++)); do
		group=/sys/fs/resctrl/mon_groups/cpu$cpu
		mkdir "$group" && echo "$cpu" >"$group/cpus_list" || return
	done
}
