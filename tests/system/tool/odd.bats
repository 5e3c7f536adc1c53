#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# A server with sub-NUMA clusters, a channel that is not there, an isolated CPU
# and a register that faults.
# rig: --icount --machine clx --cpus 8 --nodes 2 --rigctl absent,socket0/imc2 --rigctl absent,socket*/dram_energy --append isolcpus=7
# shellcheck disable=SC2154 # run sets stderr
load lib

@test "clusters and an absent channel neither add nor lose traffic" {
	local via
	for via in '--engine shared' '--engine direct' '--via perf'; do
		# shellcheck disable=SC2086 # an option and its value
		measure $via -m mem_read_mb_s --per socket
		near "$(cell socket0 mem_read_mb_s)" \
			"64e-6 * $(rate 'socket0/imc[01345]/cas_read')" 1
		near "$(cell socket1 mem_read_mb_s)" \
			"64e-6 * $(rate 'socket1/imc*/cas_read')" 1
		[ "$(cell socket0 coverage)" = 1 ]
	done
}

@test "a register that faults removes one metric and nothing else" {
	measure
	[[ $stderr == 'kpcm: cannot measure dram_w: '* && $stderr != *$'\n'* ]]
	[[ ${lines[1]} == *,,* && ${lines[1]} != *,,*,,* ]]
	near "$(cell system package_w)" "$(rate 'socket*/package_w')" 1
}

@test "an isolated CPU is excluded unless it is named" {
	local via
	for via in ioctl perf; do
		run -0 kpcm --via $via -n 1 -e branches --per cpu,system --format json
		jq -se '.[7].missing.branches == "excluded" and
			.[8].coverage == 0.875' <<<"$output"
		measure --via $via -C 7 -e branches
		near "$(cell system branches)" "$(rate cpu7/branches)" 1
	done
}

@test "RDT adds up the groups that exist, and leaves them as they are" {
	local root=/sys/fs/resctrl
	run -1 kpcm -m rdt -n 1
	[[ $output == *'mount -t resctrl'* ]]
	mount -t resctrl none $root
	mkdir $root/mon_groups/theirs
	echo 2-5 >$root/mon_groups/theirs/cpus_list
	measure -m rdt --per unit
	near "$(cell socket1/resctrl_0 l3_local_mb_s)" \
		"1e-6 * $(rate 'cpu[4-7]/local_bytes')" 1
	near "$(cell socket0/resctrl_0 l3_occupancy_mb)" \
		"1e-6 * $(rate 'cpu[0-3]/l3_bytes')" 1
	[ "$(cat $root/mon_groups/theirs/cpus_list)" = 2-5 ]
	[ "$(echo $root/mon_groups/*)" = $root/mon_groups/theirs ]
}
