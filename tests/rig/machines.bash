# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # run uses the variables
# What QEMU and the kernel must be told of each machine. The registers behind
# it are in model/machines.c.

# describe MACHINE: sets cpu, pmu_modules, and the defaults that differ.
describe() {
	local server='msr intel-uncore rapl intel-cstate'

	case $1 in
	skx) cpu=Skylake-Server,-hypervisor,stepping=4 pmu_modules=$server ;;
	*) die "no machine $1: see docs/rig.md" ;;
	esac
}
