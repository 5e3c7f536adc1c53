# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # the variables are run's
# What QEMU and the kernel must be told of each machine. The registers behind
# it are in model/machines.c.

# intel MODEL STEPPING NAME
intel() {
	cpu="Skylake-Server,-hypervisor,model=$(($1)),stepping=$2"
	cpu+=",model-id=Modelled $3"
	pmu_modules='msr intel-uncore rapl intel-cstate'
}

# amd MODEL NAME KHZ: no CPUID leaf gives the TSC's rate.
amd() {
	cpu="EPYC-Milan,-hypervisor,model=$(($1)),model-id=Modelled $2"
	pmu_modules='msr rapl' kernel_options=tsc_early_khz=$3
}

# Linux leaves the NMI watchdog off under KVM.
cloud() {
	intel 0x55 7 'Xeon in a cloud'
	cpu=${cpu/-hypervisor/+hypervisor} pmu_modules='msr rapl'
	kernel_options=nmi_watchdog=0 default_sockets=1
}

# QEMU cannot run a transaction, so the C library must not try one.
tsx() {
	kernel_options='tsx=on GLIBC_TUNABLES=glibc.cpu.hwcaps=-RTM'
}

# QEMU's own PMU, which counts instructions only under icount.
arm() {
	cpu=neoverse-n1 pmu_modules='' kernel=arm64 icount=yes smt=off
	default_sockets=1 most_sockets=1 default_cpus=2
	[ -z "$no_pmu" ] || cpu+=,pmu=off
}

# describe MACHINE: sets cpu, pmu_modules, and the defaults that differ. A root
# bus, counted back from the next socket's first, gets its socket's NUMA node.
describe() {
	case $1 in
	skx) intel 0x55 4 'Skylake-SP' ;;
	skx-tsx) describe skx && tsx ;;
	clx) intel 0x55 7 'Cascade Lake' ;;
	icx) intel 0x6a 6 'Ice Lake-SP' && root_buses=(-2) ;;
	spr) intel 0x8f 8 'Sapphire Rapids' && root_buses=(-2) ;;
	spr-max) describe spr && tsx ;;
	adl) intel 0x97 2 'Alder Lake' && default_sockets=1 most_sockets=1 smt=off ;;
	unknown) intel 0xf9 0 'processor of the future' && pmu_modules=msr ;;
	zen3) amd 0x01 'EPYC Milan' 2200000 ;;
	zen4) amd 0x11 'EPYC Genoa' 2400000 ;;
	vm | vm-nopmu) cloud ;;
	arm64) arm ;;
	*) die "no machine $1: see docs/rig.md" ;;
	esac
}

# Starts the array qemu, for the machine that was described.
use_modelled_x86() {
	local binary model events
	binary=$(entry qemu)
	model=$(entry model)
	events=$(entry events)
	qemu=(env "KPCM_RIG_MODEL=$model/model.so" "KPCM_RIG_MACHINE=$machine"
		"KPCM_RIG_NO_PMU=$no_pmu" "KPCM_RIG_SLICE=$slice"
		"KPCM_RIG_SETUP=$setup" "KPCM_RIG_EVENTS=$rig/events"
		"KPCM_RIG_VENDOR_EVENTS=$events" "$binary/qemu-system-x86_64"
		-M "q35,sata=off,smbus=off,smm=off" -cpu "$cpu,check=off"
		-L /usr/share/qemu -L /usr/share/seabios)
	[ -z "$icount" ] || qemu+=(-icount "shift=0,sleep=off")
	kernel_options+=' console=ttyS0 tsc=reliable no_timer_check lpj=8000000'
	kernel_options+=' intel_pstate=disable reboot=triple'
}
