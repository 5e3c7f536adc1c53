#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --icount --timeout 600 --rigctl absent,socket1/imc5
load pcm

@test "pcm-memory reads each channel, and nothing for the absent one" {
	local values=$BATS_TEST_TMPDIR/values
	pcm_values pcm-memory >"$values"
	grep -x 'SKT1:Ch5Read ' "$values"
	grep -v SKT1:Ch5 "$values" | as_rates \
		'SKT(.):Ch(.)Read' 'socket\1/imc\2/cas_read' 64e-6 \
		'SKT(.):Ch(.)Write' 'socket\1/imc\2/cas_write' 64e-6 \
		'System:Read' 'socket*/imc*/cas_read' 64e-6 | agree 23
}
