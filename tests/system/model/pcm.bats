#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount --timeout 600
# rig: --no-module --icount --timeout 600 --machine icx
# rig: --no-module --icount --timeout 600 --machine spr
load pcm

# shellcheck disable=SC2154 # pcm.bash sets the seconds
@test "pcm reads cores, memory, links and energy" {
	local millions=${seconds}e-6 cpu='Core([0-9]).Socket[0-9].'
	pcm_values pcm | as_rates \
		"$cpu:INST" 'cpu\1/instructions' "$millions" \
		"$cpu:ACYC" 'cpu\1/cycles' "$millions" \
		"$cpu:L2MISS" 'cpu\1/mem_load_retired.l2_miss' "$millions" \
		"$cpu:C0res%" 'cpu\1/busy' 100 \
		'Socket(.):READ' 'socket\1/imc*/cas_read' $((64 * seconds))e-9 \
		'Socket(.):WRITE' 'socket\1/imc*/cas_write' $((64 * seconds))e-9 \
		'SKT(.)dataIn:UPI(.)' 'socket\1/upi\2/rx_data_flits' "$(calc "$millions * 64 / 9")" \
		'SKT(.)PackageC-State:C6res%' 'socket\1/c6' 100 \
		'ProcEnergy.Joules.:SKT(.)' 'socket\1/package_w' "$seconds" \
		'DRAMEnergy.Joules.:SKT(.)' 'socket\1/dram_w' "$seconds" | agree 32
}
