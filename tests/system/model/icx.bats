#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount --machine icx
# rig: --no-module --icount --machine icx --kernel 6.12
load agree

# Linux numbers three boxes in a controller, of which two are channels.
channels() {
	local n
	for n in {0..7}; do
		echo "uncore_imc_$((n + n / 2))/$1/ socket/imc$n/$2"
	done
}

@test "perf reads every unit of Ice Lake-SP" {
	perf_agrees <<-END
		$(server_events)
		$(named cpu ocr.demand_data_rd.remote_dram topdown.backend_bound_slots)
		cstate_core/c1-residency/ core/c1 2e9
		$(channels event=0x04,umask=0x0f cas_read)
		$(channels event=0x04,umask=0x30 cas_write)
		$(boxes upi 3 event=0x03,umask=0x0f rx_data_flits)
		$(boxes m2m 4 event=0x2d,umask=0x01 unc_m2m_directory_lookup.any)
		$(boxes m3upi 3 event=0x01 unc_m3upi_clockticks)
		$(boxes m2pcie 6 event=0x01 unc_m2p_clockticks)
		$(boxes irp 6 event=0x01 unc_i_clockticks)
		$(boxes iio 6 event=0x83,umask=1,ch_mask=0x20,fc_mask=7 in5 8)
		$(boxes cha 4 event=0x36,umask=0xc817fe01 unc_cha_tor_occupancy.ia_miss_drd)
		uncore_iio_free_running_4/event=0xff,umask=0x25/ socket/iio4/in5
		uncore_imc_free_running_1/event=0xff,umask=0x20/ socket/imc[23]/cas_read
		uncore_pcu/event=0x05/ socket/pcu0/unc_p_freq_max_power_cycles
		uncore_ubox/event=0xff/ socket/ubox0/fixed_clock
	END
}

@test "turbostat reads clocks, sleep, heat and power" {
	server_turbostat
}

@test "resctrl reads cache occupancy and memory traffic" {
	resctrl_agrees
}
