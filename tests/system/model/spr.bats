#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount --machine spr
# rig: --no-module --icount --machine spr --kernel 6.12
load agree

# Linux 6.12 gives every UPI and M3UPI box the address of the first.
links=4
[ "$KPCM_RIG_KERNEL" = 6.1 ] || links=1

@test "perf reads every unit of Sapphire Rapids" {
	perf_agrees <<-END
		$(server_events)
		$(named cpu ocr.demand_data_rd.remote_dram topdown.memory_bound_slots)
		$(boxes imc 8 event=0x05,umask=0xcf cas_read)
		$(boxes imc 8 event=0x05,umask=0xf0 cas_write)
		$(boxes upi $links event=0x02,umask=0x0f tx_data_flits)
		$(boxes m3upi $links event=0x01 unc_m3upi_clockticks)
		$(boxes m2m 4 event=0x24,umask=0x304 unc_m2m_imc_reads.all)
		$(boxes irp 12 event=0x01 unc_i_clockticks)
		$(boxes iio 12 event=0x83,umask=4,ch_mask=0x80,fc_mask=7 out7 8)
		$(boxes cha 4 event=0x36,umask=0xc817fe01 unc_cha_tor_occupancy.ia_miss_drd)
		power/energy-psys/ socket/platform_w
		uncore_pcu/event=0x05/ socket/pcu0/unc_p_freq_max_power_cycles
		uncore_iio_free_running_11/event=0xff,umask=0x25/ socket/iio11/in5
		uncore_imc_free_running_3/event=0xff,umask=0x20/ socket/mc3/read_queue_cycles
	END
}

# A share is a byte, and the back end's takes up the rounding of three others.
@test "perf reads the top-down shares" {
	perf stat -C 2 -x ' ' -o "$BATS_TEST_TMPDIR/out" -e "{slots$(printf ',topdown-%s' \
		retiring bad-spec fe-bound be-bound heavy-ops br-mispredict \
		fetch-lat mem-bound)}" sleep 2
	mapfile -t counts < <(awk '/^[0-9]/ { print $1 / $3 * 1e9 }' "$BATS_TEST_TMPDIR/out")
	step=$(calc "${counts[0]} / 255")
	near "${counts[0]}" "$(rate cpu2/slots)" 1 slots
	n=0
	for share in retiring bad_speculation frontend_bound backend_bound \
		heavy_operations branch_mispredicts fetch_latency memory_bound; do
		want=$(rate "cpu2/$share")
		between "${counts[++n]}" "$want - 1.5 * $step" "$want + 1.5 * $step" $share
	done
}

@test "turbostat reads clocks, sleep, heat and power" {
	server_turbostat
}

@test "resctrl reads cache occupancy and memory traffic" {
	resctrl_agrees
}
