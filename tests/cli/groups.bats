#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# What groups and the tools around them refuse, on any machine.
bats_require_minimum_version 1.5.0

# refused WORDS ARGUMENT...
refused() {
	run -2 kpcm "${@:2}"
	[[ $output == *"$1"* ]]
}

@test "a bad group is refused with its cause" {
	local file=$BATS_TEST_TMPDIR/bad.txt
	printf 'EVENTSET\nPMC0 INSTRUCTIONS\nMETRICS\nA PMC0*\n' >"$file"
	refused "$file:4: bad formula" -g "$file"
	iconv -t UTF-16 "$file" >"$file.txt"
	refused 'save it as UTF-8' -g "$file.txt"
	refused "no group 'NOPE'" -g NOPE
	refused 'cannot read /no/such.txt' -g /no/such.txt
	refused 'past the limit of 1 MiB' -g /dev/zero
}

@test "a group's names stay text in CSV" {
	local file=$BATS_TEST_TMPDIR/names.txt
	printf 'METRICS\n=HYPERLINK("x", 1) busy_pct\n' >"$file"
	run -0 --separate-stderr kpcm -g "$file" -I 100ms -n 1 --format csv
	[ "${lines[0]}" = 'time_s,interval_s,scope,"'\''=HYPERLINK(""x"", 1)",coverage' ]
}

@test "the built-in groups follow the processor" {
	run -0 kpcm list groups --processor spr
	[[ $output == *UPI*built-in* ]]
	run -0 kpcm list groups --processor zen4
	[[ $output == *TMA*built-in* && $output != *UPI* ]]
}

@test "likwid-perfctr refuses bad usage" {
	local tool=(likwid-perfctr -g instructions:PMC0)
	refused 'name a group' likwid-perfctr -c 0 true
	refused 'give a command' "${tool[@]}"
	refused 'only one of' "${tool[@]}" -S 1s -t 1s
	refused hexadecimal "${tool[@]}" -s zz true
	refused 'CPU 4095 does not exist' "${tool[@]}" -c 4095 true ||
		[[ $output == *'index 4095'* ]]
	for list in '' '0,' 0- X0 S99 E:N:0 E:N:1:1:1:1 N:4097 0@ S:scatter:x; do
		refused 'bad CPU list' "${tool[@]}" -c "$list" true
	done
}

@test "the cloud tools refuse bad usage" {
	refused 'only one of' pmcarch -C 0 -p 1
	refused 'from 50 us to 1 h' tlbstat 0
	refused 'too many' cpucache 1 2 3
	refused 'no process' pmcarch -p 2147483647
}
