#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# This kernel's perf reads every UPI link at the first one's address.
# rig: --icount --machine spr --kernel 6.12
load lib

@test "the module counts each link, and the perf source declines to" {
	measure -m upi_tx_mb_s
	near "$(cell system upi_tx_mb_s)" \
		"64e-6 / 9 * $(rate 'socket*/upi*/tx_data_flits')" 1
	run -1 kpcm --via perf -m upi_tx_mb_s -n 1
	[[ $output == *'load the kpcm module'* ]]
}
