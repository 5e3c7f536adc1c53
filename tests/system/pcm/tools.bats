#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount
# shellcheck disable=SC2154 # run sets stderr
load lib

setup() { cd "$BATS_TEST_TMPDIR" || return; }
teardown() { rigctl defaults; }

as_member() {
	chgrp 4242 /dev/pcm && chmod 660 /dev/pcm &&
		setpriv --reuid 65534 --regid 65534 --groups 4242 "$@"
}

channels() {
	cells wide | rates 'SKT(.):Ch(.)Read' 'socket\1/imc\2/cas_read' 64e-6
}

@test "pcm, two pcm-memory and perf run together, without root" {
	as_member kpcm pcm 4 -i=1 -csv >cores 2>notes &
	as_member kpcm pcm-memory 2 -i=2 -csv >slow &
	as_member kpcm pcm-memory 0.5 -i=8 -csv >fast &
	perf stat -a -x, -o perf -e branches,uncore_imc/cas_count_write/ sleep 4
	wait
	{
		cells wide <cores | rates \
			'Core(.).Socket..:L2MISS' 'cpu\1/mem_load_retired.l2_miss' 4e-6 \
			'Socket(.):READ' 'socket\1/imc*/cas_read' 256e-9
		channels <slow
		sed 3,6d fast | channels
		awk -F, '$3 == "branches" { print "cpu*/branches 4", $1 }' perf
	} | agree 31 2
	# The four counters of a thread are all pcm's.
	grep -q time-shared notes
	[ "$(</proc/sys/kernel/nmi_watchdog)" = 1 ]
}

@test "a command is measured whole, with its environment, through a link" {
	ln -s "$(command -v kpcm)" pcm-memory
	# shellcheck disable=SC2016 # for the command
	WORD=kept run -0 --separate-stderr ./pcm-memory -csv=out -- \
		sh -c 'sleep 2; echo "$WORD"; exit 3'
	[ "$output" = kept ]
	[ "$stderr" = "Program exited with status 3" ]
	[ "$(wc -l <out)" = 3 ]
	channels <out | agree 12
}

@test "the tables have the labels that scripts match" {
	rigctl set 'socket1/imc*/cas_read' 1e7 'cpu0/instructions' 3.12e9 cpu0/cycles 1.56e9
	run -0 kpcm pcm-memory -i=1
	[[ $output == *'|-- Mem Ch  5: Reads (MB/s):   640.00 --|'* ]]
	[[ $output =~ '|-- SKT  1 Mem Read (MB/s) :  38'(39.99|40.0.)' --|' ]]
	run -0 kpcm pcm -i=1 -yc 0
	[[ ${lines[0]} == ' Core (SKT) | UTIL | IPC  | CFREQ | L3MISS |'* ]]
	[[ ${lines[1]} == '   0    0     0.60   2.00 '* && ${lines[2]} == ---* ]]
	run -0 kpcm pcm-bw-histogram 0.1
	[[ ${lines[4]} == bandwidth* && ${lines[5]} == $'10-20\t,20\t,100.00\t,#'* ]]
}

@test "what the machine lacks is named, with status 1" {
	run -1 kpcm pcm-memory -pmm
	[[ $output == *'persistent memory'* ]]
	run -1 kpcm pcm-tsx
	[[ $output == *RTM* ]]
	run -1 kpcm pcm-raw -e mdf/config=1
	[[ $output == *uncore_mdf* ]]
}

@test "an event list as Windows saves it gives groups, and JSON that parses" {
	printf '\xef\xbb\xbf# mine\r\n\tBranches ,\r\n\r\nimc/config=0x400304,name=a"b;\r\ninstructions' >list
	kpcm pcm-raw -i=1 -el list -json -s >out
	[ "$(grep -v '^{' out)" = $'----------\n==========' ]
	grep '^{' out | jq -r '"cpu3/branches 1 \(select(.Event == "Branches").core_SKT1_CORE3)",
		"socket1/imc2/cas_read 1 \(select(.Event == "a\"b").imc_SKT1_DRAMClocks2)"' | agree 2
	echo 'instructons' >>list
	run -1 kpcm pcm-raw -el list
	[[ $output == *'list, line 5'* ]]
}

@test "the register tools read and write, and fail aloud" {
	run -0 kpcm pcm-msr -c 1 -w 0x91 0x1a6
	run -0 kpcm pcm-msr -c 1 -b 8:11 -w 5 0x1a6
	[ "${lines[-1]}" = ' Read bits 8:11 value 0x5 from MSR 0x1a6 on core 1' ]
	(($(rigctl peek cpu1/offcore0) == 0x591))
	run -1 kpcm pcm-msr 0x12345
	[[ $output == *' Read error!'* ]]
	run -1 unprivileged kpcm pcm-msr 0x10
	[[ $output == *'needs root'* ]]
	run -0 kpcm pcm-pcicfg -d -b 16:31 -i 0x2014 0
	[ "${lines[0]}" = ' Read bits 16:31 value 8212 from 0:0:8:0@0' ]
	# The chipset's root complex has a scratch register, in what it maps.
	run -0 kpcm pcm-mmio -w 0x1234abcd 0xfed1f400
	[ "${lines[-1]}" = ' Read value 0x1234abcd from 32-bit MMIO register 0xfed1f400' ]
	kpcm pcm-raw 0.1 -i=1 -e pcicfg/config=0x2014,config1=2,width=16,name=ID >out
	[ "$(cells wide <out | grep ID)" = $'SYSTEM_0:ID 8212\nSYSTEM_1:ID 8212' ]
}

@test "pcm-sensor speaks KSysGuard's protocol" {
	kpcm pcm-sensor >out <<<$'monitors\nSocket1/CPUEnergy?\nnonsense Socket1/CPUEnergy\nquit\nIPC'
	grep -qx $'Socket0/CPU1/L3CacheMisses\tinteger' out
	grep -qx $'ksysguardd> Socket1/CPUEnergy\t0\t\tJ' out
	sed -n 's|^ksysguardd> ksysguardd> |socket1/package_w 1 |p' out | agree 1
	[ "$(tail -n 1 out)" = 'ksysguardd> ' ]
}

# first_values: the first CPU's and the last socket's, from a client.
first_values() {
	awk '/^Inst. Ret./ { a = $3 } /^DRAM Read p.Sock./ { b = $NF }
	/^QPI.UPI in. Total/ && a {
		print "cpu0/instructions 1", a
		print "socket1/imc*/cas_read 64e-6", b
		print "socket*/upi*/rx_data_flits 7.1111", $NF
		exit
	}'
}

@test "Intel's pcm-client and ours read the daemon's memory" {
	kpcm pcm-daemon -p 1000 -c all -g nogroup 3>&- &
	local daemon=$!
	eventually 5 test -s /tmp/opcm-daemon-shm-id
	run -1 kpcm pcm-daemon -p 1000 -c core
	[[ $output == *'another daemon'* ]]
	unprivileged kpcm pcm-client 200 -i=1 >ours
	unprivileged timeout 2 /usr/bin/pcm-client 200 >intel || true
	kill "$daemon"
	wait "$daemon"
	{ first_values <ours; first_values <intel; } | agree 6
	# Four counters have no room for these.
	grep -Eq '^L2 C Miss +(N/A )+$' ours
	[ ! -e /tmp/opcm-daemon-shm-id ]
	[ "$(wc -l </proc/sysvipc/shm)" = 1 ]
}

@test "stat writes Performance Monitor's log" {
	kpcm -m ipc,package_w --per cpu,socket -n 1 --format pdh >out
	local header row path="\\\\$HOSTNAME\\PCM"
	{ IFS=, read -ra header && IFS=, read -ra row; } < <(tr -d '\r' <out)
	[ "${header[0]}" = '"(PDH-CSV 4.0) (UTC)(0)"' ]
	[ "${header[1]}" = "\"$path Core Counters(cpu0)\\ipc\"" ]
	[ "${header[8]}" = "\"$path Socket Counters(socket1)\\package_w\"" ]
	[[ ${#row[@]} = 9 && ${row[0]} =~ ^\"[01][0-9]/[0-3][0-9]/20[0-9]{2}\ [0-9:]{8}\.[0-9]{3}\"$ ]]
	near "${row[8]//\"/}" "$(rate socket1/package_w)" 1
}
