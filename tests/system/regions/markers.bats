#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# One program, linked with the real liblikwid, under LIKWID's tool and ours.
bats_require_minimum_version 1.5.0
load ../../rig/lib

setup() {
	[ -z "${KPCM_NO_RIG:-}" ] || skip "the rig is not available"
	# Another user cannot enter the folder that bats gives.
	folder=$(mktemp -d)
	chmod 755 "$folder"
}

teardown() {
	rm -rf "${folder:-}"
}

@test "likwid-perfctr -m prints LIKWID's region tables for an unchanged binary" {
	cc -O2 -D_GNU_SOURCE -Iuser -o "$folder/marked" tests/system/regions/marked.c \
		-L"$(tests/rig/path peers)/usr/lib/x86_64-linux-gnu" -llikwid -pthread
	cat >"$folder/guest" <<-'END'
		set -e
		chgrp 4242 /dev/pcm && chmod 660 /dev/pcm
		rigctl set 'cpu*/busy' real
		set -- -C 0,1,2 -g INSTR_RETIRED_ANY:FIXC0,CAS_COUNT_RD:MBOX2C0 -O -m ./marked
		setpriv --reuid 65534 --regid 65534 --groups 4242 kpcm likwid-perfctr "$@"
		echo ====
		echo 0 >/proc/sys/kernel/nmi_watchdog
		/usr/bin/likwid-perfctr -f "$@"
	END
	run -0 --separate-stderr tests/rig/run --icount -- env -C "$folder" sh guest
	echo "$output"
	# Lines agree but for their numbers; those that do not depend on the
	# tools' own work agree within 1%.
	awk -F, '
		/^====$/ { theirs = 1; line = 0; next }
		/^TABLE/ { region = $2 }
		{ sub(/^got /, "got,"); if ($1 == "got") gsub(/ /, ",") }
		!theirs { ours[++line] = $0; total++; next }
		{
			if (split(ours[++line], cell, ",") != NF)
				bad = bad "\n" $0
			exact = $1 ~ /^(got|call count|TABLE)$/ ||
				(region ~ /loop/ ? $1 ~ /^INSTR/ : $1 ~ /^(CAS|RDTSC)/)
			compared += exact
			for (i = 1; i <= NF; i++) {
				if ($i !~ /^[0-9][0-9.e+-]*$/ ? $i != cell[i] && $0 !~ /^CPU clock/ : \
				    exact && (cell[i] !~ /^[0-9]/ || (cell[i] - $i) ^ 2 > ($i / 100) ^ 2))
					bad = bad "\n" ours[line] " is not " $0
			}
		}
		END { print bad; exit bad != "" || line != total || compared < 10 }' <<<"$output"
}
