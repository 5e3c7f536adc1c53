#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount --machine spr
# The samplers against the model's rates, where Debian's Intel PCM is too old.
load lib

setup_file() { slow_rotation; }
teardown() { rigctl defaults; }

@test "pcm" {
	local cpu='Core(.).Socket..'
	kpcm pcm 4 -i=1 -csv | cells wide | rates \
		"$cpu:INST" 'cpu\1/instructions' 4e-6 \
		"$cpu:ACYC" 'cpu\1/cycles' 4e-6 \
		"$cpu:L3MISS" 'cpu\1/mem_load_retired.l3_miss' 4e-6 \
		"$cpu:C0res%" 'cpu\1/busy' 100 \
		'Socket(.):READ' 'socket\1/imc*/cas_read' 256e-9 \
		'Socket(.):WRITE' 'socket\1/imc*/cas_write' 256e-9 \
		'SKT(.)dataIn:UPI(.)' 'socket\1/upi\2/rx_data_flits' 28.444e-6 \
		'SKT(.)PackageC-State:C6res%' 'socket\1/c6' 100 \
		'ProcEnergy.Joules.:SKT(.)' 'socket\1/package_w' 4 \
		'DRAMEnergy.Joules.:SKT(.)' 'socket\1/dram_w' 4 | agree 34
}

@test "pcm-memory, with persistent memory" {
	rigctl set 'socket1/imc3/unc_m_pmm_rpq_inserts' 5e6
	kpcm pcm-memory -i=1 -csv | cells wide | rates \
		'SKT(.):Ch(.)Read' 'socket\1/imc\2/cas_read' 64e-6 \
		'SKT(.):Ch(.)Write' 'socket\1/imc\2/cas_write' 64e-6 \
		'SKT1:Ch3PMM_Read' 'socket1/imc3/unc_m_pmm_rpq_inserts' 64e-6 \
		'System:PMMREAD' 'socket1/imc3/unc_m_pmm_rpq_inserts' 64e-6 \
		'System:DRAMRead' 'socket*/imc*/cas_read' 64e-6 | agree 35
}

@test "pcm-latency" {
	local queue=unc_m_rpq_occupancy_pch0 reads=unc_m_rpq_inserts.pch0
	rigctl set "socket1/imc*/$queue" 4.8e9 "socket1/imc*/$reads" 4e7
	near "$(kpcm pcm-latency -i=1 | awk 'END { print $2 }')" \
		"4.8e9 / 4e7 / $(rate socket1/imc0/clock) * 1e9" 1
}

@test "pcm-pcie" {
	local inserts='socket\1/cha*/unc_cha_tor_inserts'
	kpcm pcm-pcie -i=1 -csv -e -B | cells grid Skt | rates \
		'(.):PCIRdCur#2' "$inserts.io_miss_pcirdcur" 1 \
		'(.):PCIRdCur#3' "$inserts.io_hit_pcirdcur" 1 \
		'(.):ItoM#3' "$inserts.io_hit_itom" 1 \
		'(.):ItoMCacheNear#2' "$inserts.io_miss_itomcachenear" 1 \
		'(.):PCIeRd.B.#2' "$inserts.io_miss_pcirdcur" 64 | agree 10
}

@test "pcm-iio" {
	local part='Socket(.):IIOStack([0-2])(-[^:]*)?:Part(.)' stack='socket\1/iio\2/unc_iio'
	kpcm pcm-iio 2 -i=1 -csv | cells grid Part | rates \
		"$part:IBwrite" "${stack}_data_req_of_cpu.mem_write.part\4" 4 \
		"$part:IBread" "${stack}_data_req_of_cpu.mem_read.part\4" 4 \
		"$part:OBwrite" "${stack}_data_req_by_cpu.mem_write.part\4" 4 |
		agree 144
}

@test "pcm-power" {
	rigctl set 'socket*/pcu0/unc_p_freq_max_power_cycles' 2e8
	kpcm pcm-power -i=1 -csv -m 4 -p 3 | cells wide | rates \
		'S(.):Watts' 'socket\1/package_w' 1 \
		'S(.):DRAMWatts' 'socket\1/dram_w' 1 \
		'S(.)P(.):UPIClocks' 'socket\1/upi\2/clock' 1 \
		'S(.):Powerfreqlimitcycles...' 'socket\1/pcu0/unc_p_freq_max_power_cycles' 1e-7 |
		agree 14
}

@test "pcm-core and pcm-raw take names, codes and modifiers" {
	{
		kpcm pcm-core -i=1 -csv -txn 10 -e 'cpu/umask=0x20,event=0xD1,name=ipc/' |
			cells grid Core | rates \
			'([0-9]):Event0' 'cpu\1/mem_load_retired.l3_miss' 0.1 \
			'([0-9]):RefCycles' 'cpu\1/ref_cycles' 0.1
		kpcm pcm-raw -i=1 -e core/fixed,config=0x320 -e branches:SUP \
			-e UNC_M_CAS_COUNT.RD:u0xf0 -e thread_msr/config=0xe8,config1=1,name=A |
			cells wide | rates \
			'SKT.CORE(.):Cycles' 'cpu\1/cycles:u' 1 \
			'SKT.CORE(.):RefCycles' 'cpu\1/ref_cycles' 1 \
			'SKT.CORE(.):A' 'cpu\1/cycles' 1 \
			'SKT.CORE(.):branches:SUP' 'cpu\1/branches:k' 1 \
			'SKT(.)CHAN(.):UNC.*f0' 'socket\1/imc\2/cas_write' 1
	} | agree 40
}
