#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Sapphire Rapids adds boxes in MMIO, and a table of them that is read at load.
# stress: --icount --machine spr --sockets 1 --cpus 2
load lib

# First, or it would forgive what the other test leaks.
@test "every allocation of loading fails in turn" {
	prepare_faults
	# Without perf's driver, the list of units shows what the module has found.
	rmmod intel_uncore
	# That driver never frees the tables that it builds on this processor.
	forgive_leaks
	note starve load direct
	insmod /rig/pmu/*-intel-uncore.ko
}

@test "every allocation and copy of a session fails in turn" {
	prepare_faults
	# With the watchdog off, perf would allocate too, and warns if it cannot.
	note starve session shared
	note starve thread shared
	note starve stream shared
	watchdog 0
	note starve session direct
	note starve stream direct
}
