# SPDX-License-Identifier: LGPL-2.1-or-later
# Checks "kpcm -m all --format csv", through the module and then through perf,
# against the model's rates. It shares nothing with user/data.

function rate(pattern,    command) {
	if (!(pattern in rates)) {
		command = "rigctl get '" pattern "'"
		if ((command | getline rates[pattern]) != 1)
			failed = 1
		close(command)
	}
	return rates[pattern]
}

function matches(pattern, want_most,    command, count, most, line, field) {
	command = "rigctl list '" pattern "'"
	while ((command | getline line) > 0) {
		split(line, field, " ")
		if (!count++ || field[2] + 0 > most)
			most = field[2] + 0
	}
	close(command)
	return want_most ? most : count
}

function cpu(name) { return rate("cpu*/" name) }
function box(kind, name) { return rate("socket*/" kind "*/" name) }
function mean(pattern) { return rate(pattern) / matches(pattern) }
function most(pattern) { return matches(pattern, 1) }
function floored(x) { return x < 0 ? 0 : x }
function capped(x) { return x > 1 ? 1 : x }
function mpki(count) { return 1000 * count / cpu("instructions") }
function megabytes(lines) { return 64 * lines / 1e6 }

function cache(level, accesses, misses) {
	want[level "_hit_pct"] = 100 * floored(1 - misses / accesses)
	want[level "_mpki"] = mpki(misses)
}

function level_1(slots, retiring, speculation, frontend, backend) {
	want["retiring_pct"] = 100 * retiring / slots
	want["bad_speculation_pct"] = 100 * speculation / slots
	want["frontend_pct"] = 100 * frontend / slots
	want["backend_pct"] = 100 * backend / slots
}

function level_2(parent, part, rest, percent) {
	want[part] = percent
	want[rest] = floored(want[parent] - percent)
}

function heavy(p) { level_2("retiring_pct", "heavy_ops_pct", "light_ops_pct", p) }
function mispredict(p) { level_2("bad_speculation_pct", "mispredict_pct", "machine_clear_pct", p) }
function latency(p) { level_2("frontend_pct", "fetch_latency_pct", "fetch_bandwidth_pct", p) }
function memory(p) { level_2("backend_pct", "memory_bound_pct", "core_bound_pct", p) }

function bandwidth(reads, writes) {
	want["mem_read_mb_s"] = megabytes(reads)
	want["mem_write_mb_s"] = megabytes(writes)
	want["mem_mb_s"] = megabytes(reads + writes)
}

function remote_loads(local, remote) {
	want["remote_load_pct"] = 100 * remote / (local + remote)
}

function any_core() {
	want["ipc"] = cpu("instructions") / cpu("cycles")
	want["cpi"] = 1 / want["ipc"]
	want["gips"] = cpu("instructions") / 1e9
	want["busy_pct"] = 100 * mean("cpu*/busy")
	want["core_ghz"] = cpu("cycles") / cpu("busy") / 1e9
	want["branch_miss_pct"] = 100 * cpu("branch_misses") / cpu("branches")
	want["branch_mpki"] = mpki(cpu("branch_misses"))
}

function intel_package(core_states, package_states,    states, i) {
	want["package_w"] = rate("socket*/package_w")
	want["smis"] = 0
	split(core_states, states)
	for (i in states)
		want["core_" states[i] "_pct"] = 100 * mean("core*/" states[i])
	split(package_states, states)
	for (i in states)
		want["package_" states[i] "_pct"] = 100 * mean("socket*/" states[i])
}

function thermal() {
	want["temp_c"] = int(most("socket*/temp_c") + 0.5)
	want["core_temp_c"] = int(most("core*/temp_c") + 0.5)
	want["headroom_c"] = 100 - want["core_temp_c"]
	want["throttled"] = 0
}

function flops(type, lanes,    prefix) {
	prefix = "fp_arith_inst_retired."
	return (cpu(prefix "scalar_" type) + lanes * (cpu(prefix "128b_packed_" type) + \
		2 * cpu(prefix "256b_packed_" type) + 4 * cpu(prefix "512b_packed_" type))) / 1e9
}

function xeon_core(    demand) {
	demand = machine == "icx" ? \
		cpu("l2_rqsts.all_demand_data_rd") + cpu("l2_rqsts.all_rfo") + cpu("l2_rqsts.all_code_rd") : \
		cpu("l2_rqsts.all_demand_references")
	cache("l1d", cpu("mem_inst_retired.all_loads") + cpu("mem_inst_retired.all_stores"), cpu("l1d.replacement"))
	cache("l2", demand, cpu("l2_rqsts.all_demand_miss"))
	want["dtlb_mpki"] = mpki(cpu("dtlb_*_misses.walk_completed"))
	want["itlb_mpki"] = mpki(cpu("itlb_misses.walk_completed"))
	want["dtlb_walk_pct"] = 100 * cpu("dtlb_*_misses.walk_active") / cpu("cycles")
	want["itlb_walk_pct"] = 100 * cpu("itlb_misses.walk_active") / cpu("cycles")
	want["dp_gflops"] = flops("double", 2)
	want["sp_gflops"] = flops("single", 4)
	want["gflops"] = want["dp_gflops"] + want["sp_gflops"]
	remote_loads(cpu("mem_load_l3_miss_retired.local_dram"), cpu("mem_load_l3_miss_retired.remote_dram"))
}

# Before Golden Cove, stall cycles and flushes apportion the slots.
function estimate_level_2(    waiting, stalls) {
	mispredict(want["bad_speculation_pct"] * cpu("branch_misses") / (cpu("branch_misses") + cpu("machine_clears.count")))
	waiting = cpu("cycle_activity.stalls_mem_any") + cpu("exe_activity.bound_on_stores")
	stalls = cpu("cycle_activity.stalls_total") + cpu("exe_activity.bound_on_stores") + \
		cpu("exe_activity.1_ports_util") + want["retiring_pct"] / 100 * cpu("exe_activity.2_ports_util")
	memory(want["backend_pct"] * capped(waiting / stalls))
}

function skylake_topdown(    slots, retired, wasted, empty) {
	slots = 4 * cpu("core_cycles") / 2
	retired = cpu("uops_retired.retire_slots")
	wasted = cpu("uops_issued.any") - retired + 4 * cpu("int_misc.recovery_cycles_any") / 2
	empty = cpu("idq_uops_not_delivered.core")
	level_1(slots, retired, wasted, empty, slots - retired - wasted - empty)
	heavy(100 * floored(retired + cpu("uops_retired.macro_fused") - cpu("instructions")) / slots)
	latency(400 * cpu("idq_uops_not_delivered.cycles_0_uops_deliv.core") / slots)
	estimate_level_2()
}

function cove_topdown(width,    slots, retired, dropped, empty, full) {
	slots = cpu("topdown.slots_p")
	retired = cpu("uops_retired.slots")
	dropped = cpu("int_misc.uop_dropping")
	empty = cpu("idq_uops_not_delivered.core") - dropped
	full = cpu("topdown.backend_bound_slots") + (width == 5 ? 5 * cpu("int_misc.clears_count") : 0)
	level_1(slots, retired, floored(slots - retired - empty - full), empty, full)
	latency(100 * floored(width * cpu("idq_uops_not_delivered.cycles_0_uops_deliv.core") - dropped) / slots)
	if (width == 5)
		return estimate_level_2()
	heavy(100 * cpu("uops_retired.heavy") / slots)
	mispredict(100 * cpu("topdown.br_mispredict_slots") / slots)
	memory(100 * cpu("topdown.memory_bound_slots") / slots)
}

function xeon_uncore(    clock) {
	bandwidth(box("imc", "cas_read"), box("imc", "cas_write"))
	clock = mean("socket*/cha*/clock")
	want["uncore_ghz"] = clock / 1e9
	want["mem_latency_ns"] = 1e9 * box("cha", "unc_cha_tor_occupancy.ia_miss_drd") / box("cha", "unc_cha_tor_inserts.ia_miss_drd") / clock
	want["mem_local_mb_s"] = megabytes(box("cha", "unc_cha_requests.reads_local") + box("cha", "unc_cha_requests.writes_local"))
	want["mem_remote_mb_s"] = megabytes(box("cha", "unc_cha_requests.reads_remote") + box("cha", "unc_cha_requests.writes_remote"))
	want["upi_tx_mb_s"] = megabytes(box("upi", "tx_data_flits") / 9)
	want["upi_rx_mb_s"] = megabytes(box("upi", "rx_data_flits") / 9)
	want["upi_tx_pct"] = 100 * (box("upi", "tx_data_flits") + box("upi", "unc_upi_txl_flits.non_data")) / (box("upi", "clock") * 3 * 5 / 6)
	want["pcie_read_mb_s"] = 4 * box("iio", "unc_iio_data_req_of_cpu.mem_read.part?") / 1e6
	want["pcie_write_mb_s"] = 4 * box("iio", "unc_iio_data_req_of_cpu.mem_write.part?") / 1e6
	want["heat_limit_pct"] = 100 * box("pcu", "unc_p_freq_max_limit_thermal_cycles") / box("pcu", "clock")
	want["power_limit_pct"] = 100 * box("pcu", "unc_p_freq_max_power_cycles") / box("pcu", "clock")
	want["dram_w"] = rate("socket*/dram_w")
}

function rdt() {
	want["l3_occupancy_mb"] = cpu("l3_bytes") / 1e6
	want["l3_local_mb_s"] = cpu("local_bytes") / 1e6
	want["l3_remote_mb_s"] = cpu("remote_bytes") / 1e6
}

function big(name) { return rate("cpu[01]/" name) }
function small(name) { return rate("cpu[23]/" name) }

# What the E-cores lack is missing for the system.
function alder_lake(    slots, dropped, empty) {
	slots = cpu("slots")
	dropped = big("int_misc.uop_dropping")
	empty = cpu("frontend_bound") - dropped
	level_1(slots, cpu("retiring"), cpu("bad_speculation") + dropped, empty, cpu("backend_bound"))
	mispredict(100 * (big("topdown.br_mispredict_slots") + small("topdown_bad_speculation.mispredict")) / slots)
	latency(100 * (6 * big("idq_uops_not_delivered.cycles_0_uops_deliv.core") - dropped + \
		small("topdown_fe_bound.frontend_latency")) / slots)
	memory(100 * (big("topdown.memory_bound_slots") + 5 * small("ld_head.any_at_ret")) / slots)
	want["dtlb_mpki"] = mpki(cpu("dtlb_*_misses.walk_completed"))
	want["itlb_mpki"] = mpki(cpu("itlb_misses.walk_completed"))
	bandwidth(box("imc", "cas_read"), box("imc", "cas_write"))
	want["cores_w"] = rate("socket0/cores_w")
	want["graphics_w"] = rate("socket0/graphics_w")
	want["platform_w"] = rate("socket0/platform_w")
}

function zen(l1_misses, data_walks, code_walks, near, far) {
	cache("l1d", cpu("ls_dispatch.ld_dispatch") + cpu("ls_dispatch.store_dispatch") + cpu("ls_dispatch.ld_st_dispatch"), cpu(l1_misses))
	cache("l2", cpu("l2_cache_req_stat.ic_dc_*_in_l2"), cpu("l2_cache_req_stat.ic_dc_miss_in_l2"))
	cache("llc", box("ccx", "llc_references"), box("ccx", "llc_misses"))
	want["dtlb_mpki"] = mpki(cpu(data_walks))
	want["itlb_mpki"] = mpki(cpu(code_walks))
	want["gflops"] = cpu("fp_ret_sse_avx_ops.all") / 1e9
	remote_loads(cpu("ls_dmnd_fills_from_sys." near), cpu("ls_dmnd_fills_from_sys." far))
	want["package_w"] = rate("socket*/package_w")
	want["mem_mb_s"] = megabytes(box("imc", "cas_read") + box("imc", "cas_write"))
	rdt()
}

function zen_4(    slots, reads, writes) {
	slots = cpu("slots") - cpu("smt_contention")
	level_1(slots, cpu("retiring"), cpu("bad_speculation"), cpu("frontend_bound"), cpu("backend_bound"))
	heavy(100 * cpu("ex_ret_ucode_ops") / slots)
	mispredict(want["bad_speculation_pct"] * cpu("branch_misses") / (cpu("branch_misses") + cpu("resyncs_or_nc_redirects")))
	latency(100 * cpu("fetch_latency") / slots)
	memory(want["backend_pct"] * cpu("ex_no_retire.load_not_complete") / cpu("ex_no_retire.not_complete"))
	reads = box("imc", "cas_read")
	writes = box("imc", "cas_write")
	bandwidth(reads, writes)
	want["mem_local_mb_s"] = megabytes(0.8 * reads + 0.7 * writes)
	want["mem_remote_mb_s"] = megabytes(0.2 * reads + 0.3 * writes)
	want["mem_latency_ns"] = 10 * box("ccx", "l3_xi_sampled_latency.all") / box("ccx", "l3_xi_sampled_latency_requests.all")
}

BEGIN {
	machine = ENVIRON["KPCM_RIG_MACHINE"]
	any_core()
	if (machine !~ /zen/)
		cache("llc", cpu("llc_references"), cpu("llc_misses"))
	if (machine ~ /skx|icx|spr/) {
		intel_package(machine == "skx" ? "c6" : "c1 c6", "c2 c6")
		thermal()
		xeon_core()
		xeon_uncore()
	}
	if (machine == "skx")
		skylake_topdown()
	if (machine ~ /icx|spr/) {
		cove_topdown(machine == "icx" ? 5 : 6)
		rdt()
	}
	if (machine == "spr")
		want["platform_w"] = mean("socket*/platform_w")
	if (machine == "adl") {
		intel_package("c1 c6", "c2 c6 c8 c10")
		thermal()
		alder_lake()
	}
	if (machine == "zen3")
		zen("l2_cache_accesses_from_dc_misses", "l2_dtlb_misses", "l2_itlb_misses", "mem_io_local", "mem_io_remote")
	if (machine == "zen4") {
		zen("l2_request_g1.all_dc", "ls_l1_d_tlb_miss.all_l2_miss", "bp_l1_tlb_miss_l2_tlb_miss.all", "dram_io_near", "dram_io_far")
		zen_4()
	}
	if (machine == "unknown")
		thermal()
	FS = ","
}

function is_right(name, value, perf) {
	# perf has no driver for these.
	if (perf && name ~ /temp_c|headroom|throttled/)
		return value == ""
	# The module leaves out this register, which counts whole joules.
	if (!perf && machine == "spr" && name == "platform_w")
		return value == ""
	if (name in want)
		return value != "" && (value - want[name]) ^ 2 <= (want[name] / 100) ^ 2
	# What never happens in the model may read 0.
	return value == "" || (value == 0 && name ~ /_c[0-9]+_pct|smis/)
}

NR % 2 {
	split($0, names)
	next
}

{
	for (i = 4; i < NF; i++) {
		if (!is_right(names[i], $i, NR == 4)) {
			printf "%s: %s is '%s', not %s\n", NR == 4 ? "perf" : "module",
				names[i], $i, names[i] in want ? want[names[i]] : "missing"
			failed = 1
		}
		checked += names[i] in want
	}
}

END {
	for (name in want)
		checked -= 2
	exit failed || checked
}
