#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount --machine adl
# rig: --no-module --icount --machine adl --kernel 6.12
load agree

@test "the first CPUs are P-cores and the rest E-cores" {
	[ "$(</sys/devices/cpu_core/cpus) $(</sys/devices/cpu_atom/cpus)" = "0-1 2-3" ]
}

@test "perf reads both kinds of core, memory and energy" {
	perf_agrees <<-END
		cpu_core/instructions/ cpu/instructions
		cpu_atom/instructions/ cpu/instructions
		cpu_core/cpu-cycles/ cpu/cycles
		cpu_atom/cpu-cycles/ cpu/cycles
		cpu_atom/cache-misses/ cpu/llc_misses
		cpu_core/mem_load_retired.l3_miss/ cpu/mem_load_retired.l3_miss
		cpu_atom/topdown-fe-bound/ cpu/frontend_bound
		cpu_atom/ocr.demand_data_rd.l3_miss/ cpu/ocr.demand_data_rd.l3_miss
		uncore_imc_free_running_0/event=0xff,umask=0x20/ socket/imc0/cas_read
		uncore_imc_free_running_1/event=0xff,umask=0x30/ socket/imc1/cas_write
		$(boxes imc 2 event=0x22 cas_read)
		power/energy-pkg/ socket/package_w
		power/energy-cores/ socket/cores_w
		power/energy-gpu/ socket/graphics_w
		power/energy-psys/ socket/platform_w
	END
}

@test "turbostat reads clocks, sleep, heat and power" {
	turbostat_agrees 16 Avg_MHz=cpu/cycles*1e-6 Busy%=cpu/busy*100 \
		CPU%c6=core/c6*100 PkgTmp=socket/temp_c PkgWatt=socket/package_w \
		CorWatt=socket/cores_w GFXWatt=socket/graphics_w
}
