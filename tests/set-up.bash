# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What "make demo", "make test" and "make bench" do first.
unset MAKEFLAGS MAKELEVEL

build() {
	make -s -j "$(nproc)" "$@"
}

# Fails, and says why, where the rig cannot be had.
set_up_rig() {
	if [ "$(uname -m)" != x86_64 ] ||
		! grep -q ^VERSION_CODENAME=bookworm /etc/os-release; then
		echo "The rig needs Debian 12 on x86-64." >&2
		return 1
	fi
	tests/install-packages tests/rig/packages && tests/rig/prepare "$@"
}
