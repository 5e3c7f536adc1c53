#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount --machine spr-max --kernel 6.12
# What only some servers have. perf reads each unit before kpcm does.
load lib

setup_file() { slow_rotation; }
setup() { cd "$BATS_TEST_TMPDIR" || return; }
teardown() { rigctl defaults; }

@test "perf reads transactions, HBM and CXL" {
	perf_agrees <<-END
		cpu/cycles-t/ cpu/tx_cycles
		cpu/tx-start/ cpu/rtm_retired.start
		$(boxes hbm 4 event=0x05,umask=0xcf cas_read)
		$(boxes hbm 4 event=0x05,umask=0xf0 cas_write)
		$(boxes cxlcm 2 event=0x02,umask=0x10 unc_cxlcm_txc_pack_buf_inserts.mem_data)
		$(boxes cxlcm 2 event=0x02,umask=0x04 unc_cxlcm_txc_pack_buf_inserts.cache_data)
	END
	slow_rotation
}

@test "pcm-tsx" {
	kpcm pcm-tsx -i=1 -csv | cells grid Core >out
	rates '([0-9]):TransactionalCycles' 'cpu\1/tx_cycles' 1 \
		'([0-9]):AbortedCycles' 'cpu\1/aborted_cycles' 1 \
		'([0-9]):#RTM' 'cpu\1/rtm_retired.start' 1 <out | agree 12
	near "$(sed -n 's|^2:Cycles/Transaction ||p' out)" \
		"$(rate cpu2/tx_cycles) / $(rate cpu2/rtm_retired.start)" 1
}

@test "pcm-memory has HBM and CXL, and the system's sums have HBM" {
	local port='socket\1/cxlcm\2/unc_cxlcm_txc_pack_buf_inserts'
	local miss='socket*/cha*/unc_cha_tor_inserts.ia_miss'
	rigctl set 'socket*/imc*/cas_write' 0 "${miss}_*cxl_acc" 0 \
		"${miss}_drd_cxl_acc" 2e6 "${miss}_llcpref*_cxl_acc" 1e6
	kpcm pcm-memory -i=1 -csv | cells wide | rates \
		'SKT(.):EDC_Ch(.)Read' 'socket\1/hbm\2/cas_read' 32e-6 \
		'SKT(.):HBMWrite.MB/s.' 'socket\1/hbm*/cas_write' 32e-6 \
		'SKT(.):CXL.mem_P(.)Write' "$port.mem_data" 32e-6 \
		'SKT(.):CXL.cache_P(.)hst->dv' "$port.cache_data" 32e-6 \
		'System:CXLRead' "${miss}_*cxl_acc" 64e-6 \
		'System:Write' 'socket*/hbm*/cas_write' 32e-6 | agree 20
	rigctl set socket1/hbm3/cas_read 1e7
	run -0 kpcm pcm-memory -i=1 --nocxl
	[[ $output == *'|-- HBM Ch  3: Reads (MB/s):   320.00 --|'* && $output != *CXL* ]]
}

@test "pcm has HBM, dies, and RDT's values for CPUs that have their own groups" {
	local groups=/sys/fs/resctrl/mon_groups
	mount -t resctrl none /sys/fs/resctrl
	group_each_cpu
	kpcm pcm 2 -i=1 -csv --die | cells wide | rates \
		'Socket(.):HBM_READ' 'socket\1/hbm*/cas_read' 64e-9 \
		'Core(.).Socket..:L3OCC' 'cpu\1/l3_bytes' 9.766e-4 \
		'Core(.).Socket..:LMB' 'cpu\1/local_bytes' 1.907e-6 \
		'Core(.).Socket..:RMB' 'cpu\1/remote_bytes' 1.907e-6 \
		'SKT1.0:L3OCC' 'cpu[23]/l3_bytes' 9.766e-4 \
		'SKT1.0:INST' 'cpu[23]/instructions' 2e-6 | agree 16 2
	# Its tasks would be missing from the CPUs' groups.
	mkdir $groups/other
	kpcm pcm 0.2 -i=1 -csv | cells wide | grep L3OCC >out
	[ "$(cut -d : -f 1 out | xargs)" = 'Socket0 Socket1' ]
	umount /sys/fs/resctrl
}

@test "pcm-latency -pmm" {
	rigctl set 'socket*/imc*/unc_m_pmm_rpq_occupancy.all_sch0' 3e9 \
		'socket*/imc*/unc_m_pmm_rpq_inserts' 4e6
	run -0 kpcm pcm-latency -i=1 -pmm
	[ "${lines[-3]}" = 'PMM read Latency(ns)' ]
	near "${lines[-1]#* }" "3e9 / 4e6 / $(rate socket1/imc0/clock) * 1e9" 1
}

@test "-pid counts one process, and ends with it" {
	rigctl set 'cpu*/busy' real
	mkfifo go
	# shellcheck disable=SC2016 # for the child
	sh -c 'read -r _ <go; exec "$0"' \
		"$BATS_TEST_DIRNAME/../../../build/tests/system/tool/loops" 3>&- &
	kpcm pcm-numa 100 -csv -pid $! >out 3>&- &
	sleep 1
	echo >go
	wait $!
	# Its loops are 90 million, and the rest is starting it.
	between "$(cells grid Core <out | sed -n 's/^\*:Instructions //p')" 9e7 1e8
}

# The first word of the discovery table, whose address is in a BAR.
@test "pcm-raw reads a register in memory" {
	kpcm pcm-raw 0.1 -i=1 -e \
		mmio/config=0x9a7,config1=0,config3=0xc140c0010,width=32,name=HEAD >out
	[ "$(cells wide <out | sed -n 's/.*:HEAD //p' | xargs)" = \
		"$((0x400400)) $((0x400400))" ]
}
