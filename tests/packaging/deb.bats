#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The archive and the Debian packages, without installing them: for that, see
# clean-root.
bats_require_minimum_version 1.5.0

setup_file() {
	unset MAKEFLAGS
	export out=$BATS_FILE_TMPDIR
	version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
	export version
	make -s deb BUILD="$out"
}

# holds PACKAGE PATH...: a link's path is followed by " -> " and its target.
holds() {
	local list path
	list=$(dpkg-deb -c "$out/deb/$1"_*.deb | sed 's,^[^/]*/[^/]*,,')
	for path in "${@:2}"; do
		grep -qxF "$path" <<<"$list" || { echo "$1 lacks $path" && return 1; }
	done
}

field() {
	dpkg-deb -f "$out/deb/$1"_*.deb "$2"
}

@test "the archive makes itself again, with no repository" {
	tar -xf "$out/kpcm-$version.tar.gz" -C "$BATS_TEST_TMPDIR"
	make -s -C "$BATS_TEST_TMPDIR/kpcm-$version" dist
	cmp {"$out","$BATS_TEST_TMPDIR/kpcm-$version/build"}/kpcm-"$version".tar.gz
}

@test "the packagings and the docs agree on the version and on what to build with" {
	local package
	[ "$(field kpcm Version)" = "$version" ]
	grep -qx "Version: $version" dist/kpcm.spec
	[ "$(grep -ohP 'kpcm[-/]\K[0-9]+(\.[0-9]+){2}' README.md docs/* | sort -u)" = "$version" ]
	while read -r package; do
		grep -qx " $package," debian/control
	done < <(sed '/^# Tests/,$d' user/packages | grep -vxE '#.*|gcc|make|libc6-dev')
}

@test "lintian finds no error and no warning" {
	lintian --allow-root --fail-on error,warning "$out"/deb/*.changes
}

@test "each package holds its part" {
	holds kpcm /usr/bin/kpcm /usr/lib/kpcm/{kpcm-serve,kpcm-top,markers.so,pin.so} \
		/lib/udev/rules.d/60-kpcm.rules /lib/systemd/system/kpcm.service \
		/etc/default/kpcm /usr/share/man/man1/kpcm.1.gz \
		/usr/share/bash-completion/completions/kpcm
	holds kpcm-dkms "/usr/src/kpcm-$version"/{dkms.conf,kmod/main.c} \
		/usr/lib/modules-load.d/kpcm.conf
	holds libkpcm0 "/usr/lib/$(cc -print-multiarch)/libkpcm.so.0"
	holds libkpcm-dev /usr/include/{kpcm.h,linux/pcm.h} \
		"/usr/lib/$(cc -print-multiarch)"/{libkpcm.a,pkgconfig/kpcm.pc}
	holds kpcm-compat-pcm /lib/systemd/system/pcm-sensor-server.service \
		/usr/sbin/pcm{,-memory,-sensor-server}' -> ../bin/kpcm' \
		'/usr/bin/pcm-client -> kpcm'
	holds kpcm-compat-likwid '/usr/bin/likwid-perfctr -> kpcm'
}

@test "the packages depend on every library that is opened at run time" {
	local library opened
	opened=$(grep -rhoP 'kp_load_library\("\K[^"]+' user | sed 's/\.so\.//')
	[ -n "$opened" ]
	for library in $opened; do
		field kpcm Depends | grep -w "$library"
		field libkpcm0 Depends | grep -w "$library"
	done
}

@test "only kpcm-compat packages share a path with Debian's pcm and likwid" {
	local peers
	[ -z "${KPCM_NO_RIG:-}" ] || skip "the rig is not available"
	peers=$(find "$(tests/rig/path peers)" ! -type d -printf './%P\n')
	shared() {
		dpkg-deb --fsys-tarfile "$out/deb/$1"_*.deb | tar -t | grep -xF "$peers"
	}
	run -1 shared kpcm
	[ "$(shared kpcm-compat-likwid)" = ./usr/bin/likwid-perfctr ]
	[ "$(shared kpcm-compat-pcm | grep -c /pcm)" -ge 17 ]
	[ "$(field kpcm-compat-pcm Conflicts)" = pcm ]
}
