#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Every writer at 64, 512 and 4,096 CPUs. synthetic.c gives the machine's rules.
bats_require_minimum_version 1.5.0
set -o pipefail

tool() {
	SYNTHETIC_CPUS=$cpus "$BATS_TEST_DIRNAME/../../build/tests/scale/kpcm" "$@"
}

stat() {
	tool -e instructions,unc_m_cas_count.rd -m ipc -I 10ms -n 2 \
		--per cpu,core,unit,socket,system "$@"
}

# right COUNT: stdin has at least COUNT lines "KIND SCOPE VALUE", all right.
right() {
	awk -v cpus="$cpus" -v count="$1" '
	function add(kind, scope, value) { wanted[kind " " scope] += value }
	function spread(kind, die, value) {
		add(kind, die, value)
		add(kind, substr(die, 1, index(die, "/") - 1), value)
		add(kind, "system", value)
	}
	BEGIN {
		cores = cpus < 256 ? cpus / 8 : 32
		for (n = 0; n < cpus; n++) {
			core = n % (cpus / 2)
			die = "socket" int(core / cores / 2) "/die" int(core / cores) % 2
			# Code 0xc0 gives a factor of 4, and 0x304 one of 3.
			add("instructions", "cpu" n, 400 * (1000 + n))
			add("instructions", die "/core" core % cores, 400 * (1000 + n))
			spread("instructions", die, 400 * (1000 + n))
			room = wanted["headroom cpu" n] = 60 - core % 50
			if (!(("headroom " die) in wanted) || room < wanted["headroom " die])
				wanted["headroom " die] = room
			for (box = 0; n == core && n % cores == 0 && box < 6; box++) {
				add("reads", die "/uncore_imc_" box, 300 * (1000 + n + box))
				spread("reads", die, 300 * (1000 + n + box))
			}
		}
	}
	{
		# A fourth word is the step to which the value is rounded.
		if (!(($1 " " $2) in wanted) || ($3 - wanted[$1 " " $2]) ^ 2 > ($4 * 0.51) ^ 2)
			if (bad++ < 5)
				print cpus " CPUs: " $0 ", not " wanted[$1 " " $2]
	}
	END { if (bad || NR < count) { print NR " of " count " values"; exit 1 } }'
}

# The values in two samples of stat.
in_stat() {
	local sockets=$((cpus < 256 ? 2 : cpus / 128))
	echo $((2 * (cpus + cpus / 2 + 14 * sockets + 2)))
}

# columns SCOPE FIRST: lines whose two counts start at that field.
columns() {
	awk -F '[, ]' -v scope="$1" -v first="$2" '$scope ~ /^(cpu|socket|system)/ {
		if ($first ~ /[0-9]/) print "instructions", $scope, $first
		if ($(first + 1) ~ /[0-9]/) print "reads", $scope, $(first + 1)
	}'
}

@test "CSV" {
	for cpus in 64 512 4096; do
		stat --format csv | columns 3 4 | right "$(in_stat)"
	done
}

@test "the table" {
	for cpus in 64 512 4096; do
		stat | tr -s ' ' | columns 3 4 | right "$(in_stat)"
	done
}

@test "JSON" {
	for cpus in 64 512 4096; do
		stat --format json |
			jq -r '"\(.scope),\(.values.instructions),\(.values["unc_m_cas_count.rd"])"' |
			columns 1 2 | right "$(in_stat)"
	done
}

@test "Performance Monitor's log" {
	for cpus in 64 512 4096; do
		stat --format pdh | tr -d '"\r' | awk -F, '
		NR == 1 { split($0, name); next }
		{
			for (i = 2; i <= NF; i++) {
				split(name[i], part, /[()]/)
				gsub("_die", "/die", part[2])
				gsub("_core", "/core", part[2])
				gsub("_uncore", "/uncore", part[2])
				if (part[3] !~ /ipc/)
					print part[3] ~ /unc/ ? "reads" : "instructions", part[2], $i
			}
		}' | right "$(in_stat)"
	done
}

@test "pcm's CSV, with dies" {
	for cpus in 64 512 4096; do
		tool pcm 0.01 -i=1 -csv --die | awk -F, '
		NR == 1 { split($0, group) }
		NR == 2 { width = split($0, name) }
		NR == 3 && NF == width {
			for (i = 1; i <= NF; i++) {
				scope = tolower(group[i])
				sub(/ \(.*/, "", scope)
				sub(/^core/, "cpu", scope)
				sub(/^skt|^socket /, "socket", scope)
				sub(/\./, "/die", scope)
				if (name[i] == "INST")
					print "instructions", scope, sprintf("%.0f", $i * 1e6), 1e4
				if (name[i] == "TEMP" && scope ~ /cpu|die/)
					print "headroom", scope, $i
			}
		}' | right $((2 * cpus + 11))
	done
}

@test "pcm's table, pcm-numa and pcm-memory" {
	for cpus in 64 512 4096; do
		{
			tool pcm 0.01 -i=1 |
				awk '$1 ~ /^[0-9]+$/ { print "headroom cpu" $1, $NF }'
			tool pcm-numa 0.01 -i=1 -csv | awk -F, 'NR > 1 {
				print "instructions", $1 == "*" ? "system" : "cpu" $1, $3 }'
			tool pcm-memory 0.01 -i=1 -csv | awk -F, '
			NR == 1 { split($0, group) }
			NR == 2 { split($0, name) }
			NR == 3 {
				for (i = 1; i <= NF; i++)
					if (name[i] == "Mem Read (MB/s)")
						printf "reads socket%s %.0f 2\n", substr(group[i], 4), $i / 64e-4
			}'
		} | right $((2 * cpus + 3))
	done
}

# The rig has no such processor. A code n counts 1 + n % 7 times the clock.
@test "pcm-power has Broadwell-EP's own profiles there, and nowhere else" {
	cpus=8
	profile() { tool pcm-power 0.01 -i=1 -m -1 -p "$1"; }
	SYNTHETIC_PROCESSOR=bdx run -0 profile 4
	[[ $output == *'; OS freq limit cycles: 700.00 %; Power freq limit cycles: 600.00 %; Clipped freq limit cycles: N/A %'* ]]
	SYNTHETIC_PROCESSOR=bdx run -0 profile 7
	[[ $output == *'IO_P_LIMIT: 700.00 %; '*'RING_TRAFFIC: 400.00 %; '*'STALL_CYCLES: 500.00 %'* ]]
	SYNTHETIC_PROCESSOR=hsx run -0 profile 8
	[[ $output == *'S1; UFS_TRANSITIONS_DOWN: 600.00 %'* ]]
	run -1 profile 7
	[[ $output == *'needs the power controller of Haswell-EP'* ]]
}
