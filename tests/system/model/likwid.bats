#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount
# rig: --no-module --icount --machine icx
# rig: --no-module --icount --machine zen3
load agree

# Lines of EVENT:COUNTER RATES [FACTOR]. LIKWID counts user mode only.
intel_counters() {
	local n links=SBOX channels=6
	[ "$KPCM_RIG_MACHINE" = skx ] || links=QBOX channels=8
	cat <<-END
		INSTR_RETIRED_ANY:FIXC0 cpu/instructions:u
		CPU_CLK_UNHALTED_CORE:FIXC1 cpu/cycles:u
		BR_MISP_RETIRED_ALL_BRANCHES:PMC0 cpu/branch_misses:u
		L1D_REPLACEMENT:PMC1 cpu/l1d.replacement:u
		PWR_PKG_ENERGY:PWR0 socket/package_w
		PWR_DRAM_ENERGY:PWR3 socket/dram_w
		TXL_FLITS_ALL_DATA:${links}1C0 socket/upi1/tx_data_flits
		REQUESTS_READS:CBOX3C0 socket/cha3/unc_cha_requests.reads
	END
	for ((n = 0; n < channels; n++)); do
		echo "CAS_COUNT_RD:MBOX${n}C0 socket/imc$n/cas_read"
		echo "CAS_COUNT_WR:MBOX${n}C1 socket/imc$n/cas_write"
	done
}

amd_counters() {
	cat <<-END
		ACTUAL_CPU_CLOCK:FIXC1 cpu/cycles
		RETIRED_INSTRUCTIONS:PMC0 cpu/instructions:u
		RETIRED_MISP_BRANCH_INSTR:PMC1 cpu/branch_misses:u
		RETIRED_SSE_AVX_FLOPS_ALL:PMC2 cpu/fp_ret_sse_avx_ops.all:u
		MERGE:PMC3 -
		RAPL_PKG_ENERGY:PWR1 socket/package_w
		DRAM_CHANNEL_1:DFC0 socket/imc1/cas_*
		DRAM_CHANNEL_6:DFC1 socket/imc6/cas_*
	END
}

@test "likwid-perfctr reads cores, memory and energy on both sockets" {
	local table=$BATS_TEST_TMPDIR/table vendor=intel seconds=20
	[ "$KPCM_RIG_MACHINE" != zen3 ] || vendor=amd
	"${vendor}_counters" >"$table"
	/usr/bin/likwid-perfctr -f -O -c 0,2 -S ${seconds}s \
		-g "$(cut -d ' ' -f 1 "$table" | paste -s -d ,)" |
		awk -v seconds=$seconds '
		NR == FNR { if ($2 != "-") rate[$1] = $2; next }
		split($0, cell, ",") && (key = cell[1] ":" cell[2]) in rate {
			for (socket = 0; socket < 2; socket++) {
				name = rate[key]
				sub(/^socket/, "&" socket, name)
				sub(/^cpu/, "&" 2 * socket, name)
				print name, seconds, cell[3 + socket]
			}
		}' "$table" - | agree $((2 * $(grep -cv ' -$' "$table")))
}
