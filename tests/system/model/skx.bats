#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount
# rig: --no-module --icount --kernel 6.12
load agree

@test "perf reads every unit of Skylake-SP" {
	perf_agrees <<-END
		$(server_events)
		$(named cpu offcore_response.demand_data_rd.l3_miss.any_snoop)
		cstate_core/c6-residency/ core/c6 2.1e9
		$(boxes imc 6 event=0x04,umask=0x03 cas_read)
		$(boxes imc 6 event=0x04,umask=0x0c cas_write)
		$(boxes upi 3 event=0x02,umask=0x0f tx_data_flits)
		$(boxes m2m 2 event=0x37,umask=0x04 unc_m2m_imc_reads.all)
		$(boxes m3upi 1 event=0x01 unc_m3upi_clockticks)
		$(boxes irp 6 event=0x01 unc_i_clockticks)
		$(boxes iio 6 event=0x83,umask=1,ch_mask=2,fc_mask=7 in1)
		$(boxes cha 4 event=0x36,umask=0x21,config1=0x4043300000000 \
			unc_cha_tor_occupancy.ia_miss_drd)
		uncore_iio_free_running_2/event=0xff,umask=0x21/ socket/iio2/in1
		uncore_imc_1/event=0xff/ socket/imc1/clock
		uncore_pcu/event=0x05/ socket/pcu0/unc_p_freq_max_power_cycles
		uncore_ubox/event=0xff/ socket/ubox0/fixed_clock
	END
}

@test "turbostat reads clocks, sleep, heat and power" {
	server_turbostat
}
