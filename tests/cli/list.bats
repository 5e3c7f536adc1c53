#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# kpcm list and doctor, and folders of vendors' JSON.
# shellcheck disable=SC2154 # run sets stderr
bats_require_minimum_version 1.5.0

setup() {
	folder=$BATS_TEST_TMPDIR/events
	mkdir -p "$folder/SKX"
	printf '%s\n' \
		'Family-model,Version,Filename,EventType' \
		'GenuineIntel-6-5,V1,/other.json,core' \
		'GenuineIntel-6-55-[01234],V1,/SKX/core.json,core' \
		>"$folder/mapfile.csv"
	cat >"$folder/SKX/core.json" <<-'END'
		{ "Header": {}, "Events": [
		  { "EventName": "MADE_UP.ONE", "EventCode": "0x2A,0x2B",
		    "UMask": "0x01", "BriefDescription": "=1+1, \"quoted\"" } ] }
	END
}

from_folder() {
	kpcm list events made_up --processor GenuineIntel-6-55-4 --format csv \
		--event-folder "$folder"
}

@test "list says what this machine has" {
	run -0 kpcm list
	grep -E '^busy_pct +core +cpu +yes ' <<<"$output"
	grep -E '^procfs +procfs ' <<<"$output"
}

@test "a word searches metrics and events, and gives reasons" {
	run -0 kpcm list --processor zen3 Memory
	grep -E '^mem_mb_s .* yes ' <<<"$output"
	grep -EA1 '^mem_read_mb_s .* no ' <<<"$output" | grep 'no known event'
	grep -E '^dram_channel_data_controller_7 +amd_df' \
		< <(kpcm list --processor zen3 channel)
	run -1 kpcm list xyzzy
}

@test "a vendor's folder adds names, whose text stays text" {
	run -0 from_folder
	[ "${lines[1]}" = "MADE_UP.ONE,cpu,json,yes,\"'=1+1, \"\"quoted\"\"\"," ]
}

@test "a folder saved on Windows gives the same" {
	local clean
	clean=$(from_folder)
	sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' "$folder/SKX/core.json" \
		"$folder/mapfile.csv"
	[ "$(from_folder)" = "$clean" ]
}

@test "a broken, huge or foreign folder is refused" {
	sed -i 's/0x01/1h/' "$folder/SKX/core.json"
	run -2 from_folder
	[[ $output == *'core.json: '*'UMask of MADE_UP.ONE is no number' ]]
	echo '{ "Events": [ oops' >"$folder/SKX/core.json"
	run -2 from_folder
	[[ $output == *core.json:1:* ]]
	truncate -s 65M "$folder/SKX/core.json"
	run -2 from_folder
	[[ $output == *'limit of 64 MiB'* ]]
	run -2 kpcm list --processor zen4 --event-folder "$folder"
	[[ $output == *'has no events for zen4'* ]]
}

@test "doctor fits a screen, and its status tells of problems" {
	run kpcm doctor
	[[ $output == Processor*Module*Permissions*'Test loop'* ]]
	[ "${#lines[@]}" -le 30 ]
	if [[ $output == *'No problems.'* ]]; then
		[ "$status" = 0 ]
	else
		[ "$status" = 1 ]
		[[ $output == *$'Problems\n1. '* ]]
	fi
}
