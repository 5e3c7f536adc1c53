# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian roots of a test's own: made, entered and booted. All of it needs root.
# shellcheck source=tests/rig/cache.bash
. "$(dirname "${BASH_SOURCE[0]}")/../rig/cache.bash"
# shellcheck source=tests/rig/machines.bash
. "$rig/machines.bash"

# new_root FOLDER
new_root() {
	local clean
	[ "$(id -u)" = 0 ] || die "making a Debian root needs root"
	clean=$(entry debian)
	cp -a "$clean/root" "$1"
	in_root "$1" apt-get -qq update
}

# in_root FOLDER COMMAND...: its mounts and processes end with the command, and
# it cannot load a module into this machine's kernel. The shell stays as process 1,
# where make would spin when it is interrupted.
in_root() {
	# shellcheck disable=SC2016 # the inner shell's arguments
	unshare --mount --pid --fork --kill-child sh -ec '
		mount -t proc proc "$1/proc"
		mount -t sysfs -o ro sysfs "$1/sys"
		setpriv --bounding-set -sys_module chroot "$@"
		exit' \
		sh "$1" env -i HOME=/root LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
		PATH=/usr/local/bin:/usr/sbin:/usr/bin \
		${http_proxy:+"http_proxy=$http_proxy"} "${@:2}"
}

# release_in FOLDER SERIES: the root's kernel of that series.
release_in() {
	basename "$1/usr/lib/modules/$2".*
}

# boot_root FOLDER SERIES SECONDS: boots a modelled Skylake-SP from the root,
# with its own initramfs and systemd. Once that is up, it runs the script on
# standard input, with the rig's helpers, and shuts down.
# shellcheck disable=SC2034 # use_modelled_x86 reads them
boot_root() {
	local machine=skx no_pmu='' slice=20000 setup='' icount='' kernel_options=''
	local root=$1 job=$1/root/job release cpu qemu
	release=$(release_in "$root" "$2")

	rm -rf "$job" && mkdir "$job"
	cat "$rig/lib.bash" <(echo 'set -euxo pipefail') - \
		<(echo 'touch /root/job/passed') >"$job/script"
	install "$(entry model)/rigctl" "$root/usr/local/bin"
	cp "$rig/../packaging/job.service" "$root/etc/systemd/system"
	describe "$machine"
	use_modelled_x86
	kernel_options+=' root=root rootfstype=9p rw systemd.wants=job.service'
	kernel_options+=' rootflags=trans=virtio,cache=loose,msize=512000'
	kernel_options+=' panic=-1 oops=panic mitigations=off cryptomgr.notests'
	timeout --foreground -k 5 "$3" "${qemu[@]}" -nodefaults -display none \
		-no-reboot -m 2048 -smp 2 -serial "file:$job/console" \
		-fsdev "local,id=root,path=$root,security_model=passthrough" \
		-device virtio-9p-pci,fsdev=root,mount_tag=root \
		-kernel "$root/boot/vmlinuz-$release" \
		-initrd "$root/boot/initrd.img-$release" \
		-append "$kernel_options" </dev/null || true
	cat "$job/log" || true
	[ -e "$job/passed" ] && ! grep -aE 'WARNING:|BUG:|Call Trace' "$job/console" &&
		return
	tail -n 30 "$job/console"
	return 1
}
