#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --icount
# rig: --icount --kernel 6.12
load lib

gives_the_set_rates() {
	local run=(kpcm --via "$1" --engine "$2" -I 500ms -n 2 --format csv)

	watchdog 0
	"${run[@]}" -m package_w,dram_w --per socket,system >power &
	"${run[@]}" -e "$CAS" --per unit,socket,system >memory &
	"${run[@]}" -e "$CORE" --per cpu,socket,system >core
	wait
	rows_match core 1 "${CORE_RATES[@]}"
	rows_match memory 1 cas_read cas_write
	rows_match power 1 package_w dram_w
	[ "$(cat core memory power | wc -l)" = $((3 + 2 * (7 + 15 + 3))) ]
}

@test "ioctl, shared: per CPU, channel, socket and in total" {
	gives_the_set_rates ioctl shared
}

@test "ioctl, direct: per CPU, channel, socket and in total" {
	gives_the_set_rates ioctl direct
}

@test "netlink, shared: per CPU, channel, socket and in total" {
	gives_the_set_rates netlink shared
}

@test "netlink, direct: per CPU, channel, socket and in total" {
	gives_the_set_rates netlink direct
}

@test "direct writes the registers, keeps perf out, and restores them" {
	watchdog 0
	rigctl dump >before
	spawn out kpcm --engine direct -e "$CORE,$CAS" -I 100ms --format csv
	more_lines out 3
	[ "$(rigctl peek cpu3/fixed_ctrl)" = $((0x333)) ]
	[ "$(rigctl peek cpu3/evtsel0)" = $((0x4300c4)) ]
	[ "$(rigctl peek socket1/imc5/ctl1)" = $((0x400c04)) ]
	run kpcm --via ioctl --engine shared -e cycles -n 1
	[[ $status = 1 && $output = *"holds unit cpu with the direct engine"* ]]
	kpcm --via ioctl -e "$CORE" -I 100ms -n 1 --format csv >joined
	rows_match joined 1 "${CORE_RATES[@]}"
	reap
	rigctl dump | diff before -
}

@test "direct refuses the watchdog's counters, and names it and the fix" {
	watchdog 1
	rigctl dump >before
	run kpcm --engine direct -e cycles -n 1
	[[ $status = 1 && $output = *"NMI watchdog"*"nmi_watchdog=0"* ]]
	rigctl dump | diff before -
}

@test "direct refuses a box or a core that another program has programmed" {
	watchdog 0
	rigctl poke socket1/imc4/ctl2 0x400001
	rigctl poke cpu2/evtsel3 0x4300c5
	rigctl dump >before
	run kpcm --engine direct -e "$CAS" -n 1
	[[ $status = 1 && $output = *"uncore_imc_4 of socket 1 is in use"*stop* ]]
	run kpcm --engine direct -e "$CORE" -n 1
	[[ $status = 1 && $output = *"of CPU 2 are in use"*stop* ]]
	rigctl dump | diff before -
	rigctl poke socket1/imc4/ctl2 0
	rigctl poke cpu2/evtsel3 0
	holds_nothing
}

@test "direct refuses more events than counters" {
	watchdog 0
	run kpcm --engine direct -e r00c4,r00c5,r412e,r4f2e,r20d1 -n 1
	[[ $status = 1 && $output = *"no counter or filter left"* ]]
}

@test "auto programs the boxes itself when perf's driver is gone" {
	rmmod intel_uncore
	run kpcm --via ioctl -e "$CAS" -I 200ms -n 1 --per unit --format csv -o out
	modprobe intel_uncore
	[ "$status" = 0 ]
	rows_match out 1 cas_read cas_write
}

# At these rates 48 bits last 313 s, and 32 bits of energy 131 s.
@test "totals are right across wraps for a client that reads twice" {
	local engine rise coverage
	watchdog 0
	rigctl set 'cpu*/branches' 9e11 'socket*/imc*/cas_read' 9e11 \
		'socket*/package_w' 2000 'socket*/dram_w' 500
	spawn package client twice 400 direct power 2
	spawn dram client twice 400 shared power 3
	spawn core client twice 400 direct cpu 0xc4
	spawn memory client twice 400 shared uncore_imc 0x304
	wait
	spawn memory.direct client twice 400 direct uncore_imc 0x304
	client twice 400 shared cpu 0xc4 >core.shared
	wait "$!"
	for engine in package:4000 dram:1000 core:36e11 core.shared:36e11 \
		memory:108e11 memory.direct:108e11; do
		read -r rise coverage <"${engine%:*}"
		near "$rise" "${engine#*:}" 0.1 "$engine"
		near "$coverage" 1 0.001
	done
}
