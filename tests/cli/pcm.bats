#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Intel PCM's tools: what needs no counters.
# shellcheck disable=SC2030,SC2031 # each test has its own output
bats_require_minimum_version 1.5.0

@test "each tool has help, a man page entry and a link" {
	local root=$BATS_TEST_TMPDIR/root tool
	make -s install-links DESTDIR="$root" PREFIX=/usr
	[ "$(readlink "$root/usr/bin/pcm-memory")" = /usr/bin/kpcm ]
	for tool in "$root"/usr/bin/{pcm,pmu}*; do
		tool=${tool##*/}
		run -0 kpcm "$tool" --help
		[[ $output == "Usage: $tool"* ]]
		grep -qx "## $tool" user/man/kpcm-pcm.1.scd
	done
	rm "$root/usr/bin/pcm" && echo theirs >"$root/usr/bin/pcm"
	run ! make -s install-links DESTDIR="$root" PREFIX=/usr
	make -s uninstall-links DESTDIR="$root" PREFIX=/usr
	[ "$(ls "$root/usr/bin")" = pcm ]
}

refuses() {
	local words=$1
	shift
	run -1 kpcm "$@"
	[[ $output == *"$words"* ]] || { echo "$*: $output" && false; }
}

@test "bad usage exits 1 and names its cause" {
	refuses 'unknown option -nosuch' pcm -nosuch
	refuses '-i needs a value' pcm -i
	refuses "not '-3'" pcm -i=-3
	refuses 'the delay must be' pcm nan
	refuses 'the delay must be' pcm-memory 3601
	refuses 'a command must follow' pcm-power --
	refuses 'at most twice' pcm-memory -rank=1 -rank=2 -rank=3
	refuses 'from 0 to 8' pcm-power -p 9
	refuses 'unknown option -csv' pcm-latency -csv
	refuses "not '5x'" pcm-bw-histogram 5x
	refuses "does not take 'numa'" pcm-daemon -p 1 -c numa
	refuses 'no events' pcm-raw
	refuses "no PMU named 'tpmi'" pcm-raw -e tpmi/config=1
	refuses 'cannot read' pcm-raw -el "$BATS_TEST_TMPDIR/none"
	head -c 1048577 /dev/zero | tr '\0' '#' >"$BATS_TEST_TMPDIR/large"
	refuses 'limit of 1 MiB' pcm-raw -el "$BATS_TEST_TMPDIR/large"
}

@test "pmu-query finds events offline, and in a file" {
	run -0 kpcm pmu-query --processor skx <<<machine_clears.count
	[ "${lines[1]}" = cpu/umask=0x01,event=0xC3,name=MACHINE_CLEARS.COUNT,edge=1,cmask=1/ ]
	echo '[{"EventName": "MINE.ONE", "EventCode": "0x12", "UMask": "0x34",
		"BriefDescription": "Mine"}]' >"$BATS_TEST_TMPDIR/core.json"
	run -0 kpcm pmu-query --processor skx -f "$BATS_TEST_TMPDIR/core.json" -a
	[ "$output" = MINE.ONE:Mine ]
}
