#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount --machine zen4
# On AMD, each tool works or says what is missing.
load lib

@test "cores, channels and energy are right" {
	{
		kpcm pcm -i=1 -csv | cells wide | rates \
			'Core(.).Socket..:INST' 'cpu\1/instructions' 1e-6 \
			'ProcEnergy.Joules.:SKT(.)' 'socket\1/package_w' 1
		kpcm pcm-memory -i=1 -csv | cells wide | rates \
			'SKT(.):Ch([0-9]+)Read' 'socket\1/imc\2/cas_read' 64e-6
	} | agree 30
}

@test "tools for Intel's units exit 1" {
	for tool in pcm-pcie pcm-iio pcm-latency; do
		run -1 kpcm $tool -i=1
		[[ $output == "$tool: cannot measure "* ]]
	done
}
