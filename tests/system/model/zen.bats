#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount --machine zen3
# rig: --no-module --icount --machine zen4
# rig: --no-module --icount --machine zen4 --kernel 6.12
load agree

zen3_events() {
	local c
	named cpu fp_ret_sse_avx_ops.all l2_cache_req_stat.ic_dc_miss_in_l2
	for c in {0..7}; do
		echo "amd_df/event=$((0x07 + 0x40 * c)),umask=0x38/ socket/imc$c/cas_*"
	done
}

zen4_events() {
	local c
	echo "cpu/event=0x03,umask=0x1f/ cpu/fp_ret_sse_avx_ops.all"
	echo "cpu/event=0x1a0,umask=0x1e/ cpu/backend_bound"
	echo "cpu/event=0x120,umask=0x01/ cpu/ref_cycles"
	for c in {0..11}; do
		echo "amd_df/event=$((0x1f + 0x40 * c)),umask=0x7fe/ socket/imc$c/cas_read 0.8"
		echo "amd_df/event=$((0x1f + 0x40 * c)),umask=0xbff/ socket/imc$c/cas_write 0.3"
	done
	# Linux 6.1 has no driver for the memory controllers.
	[ "$KPCM_RIG_KERNEL" = 6.1 ] || for c in {0..23}; do
		echo "amd_umc_$c/event=0x0a,rdwrmask=1/ socket/imc$((c % 12))/cas_read"
	done
}

@test "perf reads cores, caches, memory and energy" {
	perf_agrees <<-END
		$(generic_events)
		$("${KPCM_RIG_MACHINE}_events")
		amd_l3/event=0x04,umask=0xff/ socket/ccx0/llc_references
		amd_l3/event=0x04,umask=0x01/ socket/ccx0/llc_misses
		msr/aperf/ cpu/cycles
		msr/irperf/ cpu/instructions
		power/energy-pkg/ socket/package_w
	END
}

@test "turbostat reads clocks and power" {
	turbostat_agrees 12 Avg_MHz=cpu/cycles*1e-6 Busy%=cpu/busy*100 \
		CorWatt=core/core_w PkgWatt=socket/package_w
}

@test "resctrl reads cache occupancy and memory traffic" {
	resctrl_agrees
}
