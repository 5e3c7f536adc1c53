#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What programs that are already built rely on.

@test "the uapi is the same for 64-bit, 32-bit and arm64 callers" {
	local check=(-fsyntax-only -Iinclude/uapi tests/packaging/uapi.c)
	cc "${check[@]}"
	[ "$(uname -m)" != x86_64 ] ||
		cc -m32 -idirafter /usr/include/x86_64-linux-gnu "${check[@]}"
	[ -n "${KPCM_NO_RIG:-}" ] || aarch64-linux-gnu-gcc "${check[@]}"
}

@test "the library keeps its soname and every symbol that it has promised" {
	local missing
	[[ $(readelf -d build/lib/libkpcm.so) == *'soname: [libkpcm.so.0]'* ]]
	missing=$(comm -23 <(grep -v '^#' tests/packaging/symbols | sort) \
		<(nm -Dj --defined-only build/lib/libkpcm.so | sed s/@@/@/ | sort))
	echo "missing: $missing"
	[ -z "$missing" ]
}
