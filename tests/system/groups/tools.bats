#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# kpcm stat -g, likwid-perfctr and the cloud tools, as their users run them.
# rig: --icount --cpus 8
# shellcheck disable=SC2154 # run sets stderr
load ../tool/lib

setup_file() {
	watchdog 0
}

perfctr() {
	kpcm likwid-perfctr "$@"
}

# group LINE...: writes the file $file.
group() {
	file=$BATS_TEST_TMPDIR/MINE.txt
	printf '%s\n' "$@" >"$file"
}

# chosen LIST: the CPUs that it names, in order.
chosen() {
	local line
	while read -r line; do
		[[ $line != Event,Counter,HW* ]] || echo "${line//[^0-9]/}"
	done < <("${@:2}" kpcm likwid-perfctr -O -S 1ms -g DATA -c "$1")
}

@test "a file counts user mode unless it asks for the kernel too" {
	group EVENTSET 'PMC0 BR_INST_RETIRED_ALL_BRANCHES' \
		'PMC1:KERNEL BR_INST_RETIRED_ALL_BRANCHES' METRICS 'User PMC0/time' \
		'All PMC1:KERNEL/time' 'Never PMC0/(PMC0-PMC0)' 'Typo 8/FIXC2' \
		'Nodes num_numadomains+10*num_sockets' 'Hz 1/inverseClock'
	for via in ioctl netlink perf; do
		measure -g "$file" --via $via
		near "$(cell system User)" "$(rate 'cpu*/branches:u')" 0.5
		near "$(cell system All)" "$(rate 'cpu*/branches')" 0.5
	done
	near "$(cell system Hz)" 2.1e9 0.5
	[ "$(cell system Never)$(cell system Typo)$(cell system Nodes)" = 22 ]
	[[ $stderr == *"$file:8: undefined variable 'FIXC2'"* ]]
}

@test "absent channels add nothing, and omitted ones draw a warning" {
	group EVENTSET 'MBOX1C0 CAS_COUNT_RD' 'MBOX9C0 CAS_COUNT_RD' METRICS \
		'Lines (MBOX1C0+MBOX9C0)/time'
	measure -g "$file"
	near "$(cell system Lines)" "$(rate 'socket*/imc1/cas_read')" 0.5
	[[ $stderr == *'only 1 of the 6 boxes of uncore_imc'* ]]
}

@test "eight events on four counters are time-shared, and marked" {
	local ports=cpu0/uops_dispatched_port.port_
	measure -g PORT_USAGE -C 0 -I 4s
	near "$(cell system 'Port5 usage ratio')" \
		"$(rate ${ports}5:u) / $(rate "$ports?:u")" 1
	between "$(cell system coverage)" 0.2 0.7
	run -0 perfctr -g PORT_USAGE -c 0 -S 1s
	[[ $output == *time-shared* ]]
}

@test "a command's operations are set against the machine's bytes" {
	run -0 kpcm -g MEM_DP --format csv -- sleep 0.2
	between "$(cell command 'Operational intensity [FLOP/Byte]')" 1e-9 1
	[ "$(cell command 'Memory bandwidth [MBytes/s]')" = '' ]
}

@test "the user's group hides ours, and ours hides LIKWID's" {
	local home=$BATS_TEST_TMPDIR
	mkdir -p "$home/.likwid/groups/skylakeX"
	printf 'SHORT Mine\nMETRICS\nA ipc\nLONG\nMy words\n' \
		>"$home/.likwid/groups/skylakeX/DATA.txt"
	HOME=$home run -0 perfctr -a
	[[ $output == *$' DATA\tMine'* && $output == *$' MEM\tMain memory bandwidth\n'* ]]
	[[ $output == *$' CYCLE_STALLS\t'* ]]
	HOME=$home run -0 perfctr -g data -H
	[ "$output" = $'Group DATA:\nMy words' ]
}

@test "CPU lists have LIKWID's meaning" {
	[ "$(chosen 5,3-1)" = 5321 ]
	[ "$(chosen S0:0-2@S1:1)" = 0216 ]
	[ "$(chosen M1)" = 4657 ]
	[ "$(chosen E:N:4:2:4)" = 0145 ]
	[ "$(chosen S:scatter)" = 04261537 ]
	[ "$(chosen 0,1 taskset -c 3,6)" = 36 ]
	run -2 perfctr -g DATA -c S0:4 true
	[[ $output == *'index 4 is past the 4 CPUs'* ]]
}

@test "-C pins each thread, and -s skips some" {
	local threads=build/tests/groups/threads
	run -0 perfctr -g DATA -C 6,1,3 -o /dev/null "$threads"
	[ "$output" = '6 1 3 6' ]
	run -3 perfctr -g DATA -C 6,1,3 -s 0x1 -o /dev/null \
		sh -c "$threads; printenv OMP_NUM_THREADS; exit 3"
	[ "$output" = $'6 136 1 3\n3' ]
}

@test "a table is framed, and a socket's count shows once" {
	SLURM_JOB_ID=7 PMI_RANK=2 perfctr -g CAS_COUNT_WR:MBOX2C1 -c 5,4 -S 2s \
		-o "$BATS_TEST_TMPDIR/%h_%j_%r.txt"
	run -0 cat "$BATS_TEST_TMPDIR/${HOSTNAME}_7_2.txt"
	[ "${lines[5]}" = 'Group 1: Custom' ]
	[ "${lines[6]}" = '+-----------------------+---------+------------+------------+' ]
	[ "${lines[7]}" = '|         Event         | Counter | HWThread 5 | HWThread 4 |' ]
	[[ ${lines[10]} =~ ^'|      CAS_COUNT_WR     | MBOX2C1 |   '([0-9]+)' |          0 |'$ ]]
	near "${BASH_REMATCH[1]}" "2 * $(rate socket1/imc2/cas_write)" 0.5
}

@test "a timeline has its headings on stdout and its rows on stderr" {
	local row
	run -0 --separate-stderr perfctr -g BRANCH -g MEM -c 0,4 -O -t 500ms sleep 1.2
	[ "${lines[5]}" = '# HWThreads: 0|4' ]
	[[ ${lines[6]} == '# GID|MetricsCount|CpuCount|Total runtime [s]|Runtime (RDTSC) [s]|'* ]]
	[ "${#stderr_lines[@]}" = 6 ]
	IFS=, read -ra row <<<"${stderr_lines[3]}"
	[ "${row[*]:0:4} ${#row[@]}" = '2 10 2 1.000000 24' ]
	near "${row[13]}" "64e-6 * $(rate 'socket1/imc*/cas_read')" 0.5
}

@test "-e, -E and -i describe the processor" {
	run -0 perfctr -E l1d_m_ev
	[ "${lines[1]}" = 'L1D_M_EVICT, 0x51, 0x4, PMC' ]
	run -0 perfctr -E cas_count_wr
	[[ $output == *$'\nCAS_COUNT_WR, 0x4, 0xC, MBOX\n'*$'\nMBOX5C3, '* ]]
	run -0 perfctr -i
	[[ $output == *$'CPU model:\t85\nCPU short:\tskylakeX\n'* ]]
}

@test "the cloud tools follow a CPU, a process or a command" {
	local row
	run -0 --separate-stderr kpcm tlbstat -C 3 0.5 2
	[ "${#lines[@]}" = 5 ]
	read -ra row <<<"${lines[4]}"
	near "${row[1]}" "0.5e-3 * $(rate cpu3/instructions)" 0.5
	near "${row[4]}" "0.5 * $(rate cpu3/itlb_misses.miss_causes_a_walk)" 1

	run -4 --separate-stderr kpcm pmcarch -c 'echo noise; exit 4'
	[[ $stderr == noise && ${lines[-1]} =~ ^[1-9] ]]
	sleep 3 &
	run -0 --separate-stderr kpcm pmcarch -p $!
	[[ ${lines[2]} =~ ^0\ +0\ +-\  ]]
}
