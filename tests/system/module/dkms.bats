#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --no-module --sockets 1 --cpus 2
# tests/build-dkms has added and built the module for both kernels.
bats_require_minimum_version 1.5.0
load lib

@test "DKMS installs for both kernels, kpcm loads it, and DKMS removes it" {
	local top kernel module
	top=$(realpath "$BATS_TEST_DIRNAME/../../../build/dkms")
	local dkms=(dkms --dkmstree "$top/tree" --sourcetree "$top/usr/src")
	module=$(basename "$top"/usr/src/kpcm-* | tr - /)

	# depmod would take minutes over the distribution's modules.
	mount -t tmpfs none /lib/modules
	for kernel in "$top/tree/$module"/6.*; do
		kernel=${kernel##*/}
		mkdir "/lib/modules/$kernel"
		touch "/lib/modules/$kernel"/modules.{order,builtin,dep}
		"${dkms[@]}" install "$module" -k "$kernel"
		[[ $(modinfo -k "$kernel" -F vermagic kpcm) = "$kernel "* ]]
	done
	[ "$(find /lib/modules -name 'kpcm.ko*' | wc -l)" = 2 ]

	modprobe kpcm
	[ "$(stat -c %a /dev/pcm)" = 600 ]
	modprobe -r kpcm
	kpcm --via ioctl -m ipc -n 1 -I 100ms
	[ "$(cat /sys/module/kpcm/version)" = "${module#*/}" ]
	modprobe -r kpcm

	"${dkms[@]}" remove "$module" --all
	run ! modprobe kpcm
}

@test "looking for the module prints nothing about modprobe.d" {
	mkdir -p /run/modprobe.d
	echo 'nonsense' >/run/modprobe.d/faulty.conf
	run -0 --separate-stderr kpcm -m ipc -n 1 -I 100ms
	# shellcheck disable=SC2154 # run sets it
	[[ $stderr == 'kpcm: using perf'* && $stderr != *libkmod* ]]
}
