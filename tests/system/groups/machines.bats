#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The groups and the cloud tools on each kind of processor.
# rig: --icount --machine icx --sockets 1 --cpus 2
# rig: --icount --machine spr --sockets 1 --cpus 2
# rig: --icount --machine zen3 --sockets 1 --cpus 2
# shellcheck disable=SC2154 # run sets stderr
load ../tool/lib

setup_file() {
	watchdog 0
}

@test "every group has a number for every metric" {
	local name origin arch file groups=()
	while read -r name origin arch _; do
		[ "$origin" != built-in ] || groups+=(-g "$name")
		folder=/usr/share/likwid/perfgroups/$arch
	done < <(kpcm list groups)
	for file in "$folder"/*.txt; do
		[ ! -e "$file" ] || groups+=(-g "$file")
	done
	run -0 kpcm likwid-perfctr -c 0 -O -T 200ms -S $((${#groups[@]} * 100))ms \
		"${groups[@]}"
	[ "$(grep -c '^TABLE,.*Metric,' <<<"$output")" = $((${#groups[@]} / 2)) ]
	# No counter has these energies, and two of LIKWID's groups for Zen 3 use
	# FIXC1 without counting it.
	# shellcheck disable=SC2016
	run -0 awk -F, '$1 == "TABLE" { group = $2 ~ /Metric/ ? $3 : "" }
		group && $2 == "-" && $1 !~ / (PP0|PLATFORM|Core) \[[JW]/ &&
		group " " $1 !~ /^(L2CACHE Runtime unhalted|L3CACHE CPI)/ {
			print group, $1
		}' <<<"$output"
	[ "$output" = '' ]
}

@test "BRANCH and MEM have the model's rates, in user mode" {
	measure -g BRANCH -g MEM
	near "$(cell system 'Branch rate')" \
		"$(rate 'cpu*/branches:u') / $(rate 'cpu*/instructions:u')" 0.5
	near "$(cell system 'Memory bandwidth [MBytes/s]')" \
		"64e-6 * $(rate 'socket*/imc*/cas_*')" 1
}

@test "LIKWID's MEM and UPI have all of Ice Lake's channels and links" {
	local folder=/usr/share/likwid/perfgroups/ICX
	[ "$KPCM_RIG_MACHINE" = icx ] || skip 'LIKWID has no such files for it'
	measure -g $folder/MEM.txt -g $folder/UPI.txt
	[ "$stderr" = '' ]
	near "$(cell system 'Memory bandwidth [MBytes/s]')" \
		"64e-6 * $(rate 'socket*/imc*/cas_*')" 0.5
	near "$(cell system 'Sent data bandwidth [MByte/s]')" \
		"64e-6 / 9 * $(rate 'socket*/upi*/tx_data_flits')" 0.5
}

@test "pmcarch counts this processor's branches and last-level cache" {
	local row llc='cpu*/llc_misses'
	[[ $KPCM_RIG_MACHINE != zen* ]] || llc='socket*/ccx*/llc_misses'
	read -ra row < <(kpcm pmcarch 2 2 | tail -n 1)
	near "${row[0]}" "2e-3 * $(rate 'cpu*/cycles')" 0.5
	near "${row[3]}" "2 * $(rate 'cpu*/branches')" 0.5
	near "${row[4]}" "2 * $(rate 'cpu*/branch_misses')" 0.5
	near "${row[7]}" "2 * $(rate "$llc")" 0.5
}

@test "tlbstat and cpucache have each column that the processor can count" {
	run -0 --separate-stderr kpcm cpucache 1 1
	[[ ${lines[2]} =~ ^([0-9.]*[1-9][0-9.]*\ *){12}$ ]]
	run -0 --separate-stderr kpcm tlbstat 1 1
	if [[ $KPCM_RIG_MACHINE == zen* ]]; then
		[[ ${lines[1]} =~ ^([0-9.]+\ +){5}(-\ *){4}$ ]]
		[[ $stderr == *'cannot measure K_DTLBCYC'* ]]
	else
		[[ ${lines[1]} =~ ^([0-9.]*[1-9][0-9.]*\ *){9}$ ]]
	fi
}
