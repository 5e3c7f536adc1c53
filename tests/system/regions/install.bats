#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# An installed copy, as a user meets it: outside the tree, and without root.
bats_require_minimum_version 1.5.0
load ../../rig/lib

# Prints the tutorial's block of that language which has the text.
block() {
	awk -v language="$1" -v text="$2" '
		/^```/ { if (inside && index(kept, text)) printf "%s", kept
			 inside = $0 == "```" language; kept = ""; next }
		{ kept = kept $0 "\n" }' "$BATS_TEST_DIRNAME/../../../docs/tutorial.md"
}

setup_file() {
	# Another user cannot enter the folder that bats gives.
	prefix=$(mktemp -d)
	chmod 755 "$prefix"
	export prefix root=$PWD PKG_CONFIG_PATH=$prefix/lib/pkgconfig \
		CPATH=$prefix/include LIBRARY_PATH=$prefix/lib
	env -u MAKEFLAGS make -s install-user PREFIX="$prefix"
}

teardown_file() {
	rm -rf "$prefix"
}

setup() {
	cd "$prefix" || return
}

@test "the library exports its API and nothing else, with a version" {
	exported=$(nm -D --defined-only lib/libkpcm.so | awk '$2 != "A" { print $3 }' | sort)
	declared=$(cc -E -P include/kpcm.h | grep -v '^static\|^typedef' |
		grep -oE '\<(kpcm|pcm_c)_[a-z0-9_]+\(' | sed 's/($/@@KPCM_0.1/' | sort -u)
	diff <(echo "$declared") <(echo "$exported")
	[[ $exported == *kpcm_region_begin@* ]]
}

@test "every call of regions and meters has a man page" {
	for call in $(nm -D --defined-only lib/libkpcm.so | grep -oE '(kpcm_(regions?|meter)|pcm_c)_\w+'); do
		grep -q "$call" share/man/man3/*
	done
	[ -s share/man/man3/kpcm_region.3 ]
}

@test "the tutorial and the examples build, and measure for a member of pcm" {
	local examples=$root/user/examples/regions shared static
	read -ra shared < <(pkg-config --cflags --libs kpcm)
	read -ra static < <(pkg-config --static --cflags --libs kpcm)
	block c 'int main' >app.c
	eval "$(block sh 'cc ')"
	cc -Wall -Wextra -Wpedantic -Werror -std=c99 -o select "$examples/select.c" \
		"${static[@]/#-lkpcm/-l:libkpcm.a}"
	[[ $(readelf -d select) != *libkpcm* ]]
	cc -O2 -Wall -Werror -o snapshots "$examples/snapshots.c" "${shared[@]}"
	cc -O2 -Wall -Werror -fopenmp -o openmp "$examples/openmp.c" "${shared[@]}"
	c++ -O2 -Wall -Wextra -Wpedantic -Werror -o scope "$examples/scope.cpp" "${shared[@]}"
	[ -z "${KPCM_NO_RIG:-}" ] || skip "built, but the rig is not available"

	cat >guest <<-'END'
		set -e
		chgrp 4242 /dev/pcm && chmod 660 /dev/pcm
		rigctl set 'socket*/imc*/cas_read' 1e7 'socket*/imc*/cas_write' 5e6
		export LD_LIBRARY_PATH=$PWD/lib OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
		setpriv --reuid 65534 --regid 65534 --groups 4242 sh -ec './app; ./select; ./snapshots
			for program in scope openmp; do
				bin/kpcm stat --regions --format csv -o - -- ./$program
			done'
	END
	cd "$root"
	run -0 tests/rig/run --icount --timeout 240 -- env -C "$prefix" sh guest
	# 12 channels, and 64 bytes an access.
	for line in 0 1; do
		[[ ${lines[line]} =~ ^func$((line + 1)):\ reads\ ([0-9]+)\ MB/s,\ writes\ ([0-9]+)\ MB/s$ ]]
		found=("${BASH_REMATCH[@]}")
		near "${found[1]}" '12 * 64 * 10' 2
		near "${found[2]}" '12 * 64 * 5' 2
	done
	[[ ${lines[3]} =~ ^columns:\ IPC\ [0-9.]+,\ [0-9]+\ cache\ misses$ ]]
	grep -qx 'socket1/uncore_imc_5 640 MB/s' <<<"$output"
	grep -qE '^median,[0-9]+,total,2,' <<<"$output"
	[ "$(grep -cE '^update,[0-9]+,thread[0-9]+,3,' <<<"$output")" = 3 ]
}
