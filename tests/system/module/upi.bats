#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --icount --machine spr --kernel 6.12
load lib

@test "UPI links are right even where perf reads them all at one address" {
	near "$(kpcm --via ioctl -e uncore_upi/config=0x0f02/ -n 1 --format csv |
		tail -n 1 | cut -d , -f 4)" "$(rate 'socket*/upi*/tx_data_flits')" 1
}
