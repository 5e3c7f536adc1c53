#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# CPUs that are set apart, and a kernel that is locked down.
# rig: --icount --append isolcpus=3 --append nohz_full=2
# shellcheck disable=SC2154 # run sets output
load lib

setup_file() {
	watchdog 0
}

needs_lockdown() {
	grep -q securityfs /proc/filesystems || skip "this kernel has no lockdown"
	[ -e /sys/kernel/security/lockdown ] ||
		mount -t securityfs none /sys/kernel/security
}

lock_down() {
	local mode=/sys/kernel/security/lockdown
	[[ $(<$mode) = *"[integrity]"* ]] || echo integrity >$mode
}

@test "isolated and tickless CPUs get no timer and are excluded, unless named" {
	local engine tool
	for engine in shared direct; do
		tool=(kpcm --via ioctl --engine "$engine" --format csv)
		spawn out "${tool[@]}" -e instructions -I 100ms --per cpu,system
		more_lines out 11
		[[ $(client held) = "1 2 "[0-2]" "* ]]
		reap
		grep -q ',cpu2,,' out
		grep -q ',cpu3,,' out
		near "$(grep -m 1 ,system, out | cut -d , -f 5)" 0.5 1
		"${tool[@]}" -e instructions -C 2,3 -n 1 --per cpu >named
		rows_match named 1 instructions
	done
}

@test "under lockdown all that perf drives works, and doctor names the rest" {
	needs_lockdown
	kpcm doctor >open || true
	lock_down
	run -1 kpcm --engine direct -e "$CAS" -n 1
	[[ $output = *"locked down"* ]]
	kpcm --via ioctl -e "$CAS" -C 0-3 -n 1 --format csv >out
	rows_match out 1 cas_read cas_write
	run kpcm doctor
	[[ $output = *"integrity: "*"$(grep ^Metrics open)"* ]]

	rmmod intel_uncore
	run -1 kpcm doctor
	[[ $output = *"Lockdown keeps kpcm from"*uncore_imc*"modprobe intel_uncore"* ]]
}

@test "a signature that the kernel rejects is explained, with the command" {
	local folder sign enrol="mokutil --import /var/lib/dkms/mok.pub"
	needs_lockdown
	lock_down
	folder=/lib/modules/$(uname -r)
	sign=$(realpath "$folder/build/scripts/sign-file")
	mount -t tmpfs none /lib/modules
	mkdir "$folder"
	touch "$folder"/modules.{order,builtin}
	cp "$KPCM_KO" "$folder"
	depmod 2>/dev/null
	rmmod kpcm
	run -1 kpcm doctor
	[[ $output = *"is not signed"*"$enrol"* ]]

	openssl req -x509 -newkey rsa:1024 -nodes -subj /CN=Stranger -keyout key \
		-outform DER -out certificate 2>/dev/null
	"$sign" sha256 key certificate "$folder/kpcm.ko"
	run -1 unprivileged kpcm doctor
	[[ $output = *"signed by Stranger"*"does not trust"*"$enrol"* ]]
	run -1 kpcm --via ioctl -n 1
	[[ $output = *"under lockdown"*"$enrol"* ]]
	echo Y >/sys/module/module/parameters/sig_enforce
	run -1 kpcm doctor
	[[ $output = *"does not trust the kpcm module's signature"*"$enrol"* ]]
}
