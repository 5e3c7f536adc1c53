# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2154,SC2016 # run sets output; $1 is awk's
# For the tests of regions in a guest.
bats_require_minimum_version 1.5.0
load ../../rig/lib

scenes=build/tests/regions/scenes

setup_file() {
	chown :4242 /dev/pcm && chmod g+rw /dev/pcm
}

# member COMMAND...: with no privilege but the device's group.
member() {
	setpriv --reuid 65534 --regid 65534 --groups 4242 "$@"
}

# paranoid LEVEL: at 2 a member of pcm has rdpmc, and at 3 only the module.
paranoid() {
	echo "$1" >/proc/sys/kernel/perf_event_paranoid
}

# keep_lines: $output's "name value" lines, as ${got[name]}.
keep_lines() {
	declare -gA got=()
	local line
	for line in "${lines[@]}"; do
		got[${line%% *}]=${line#* }
	done
	echo "$output"
}

# play SCENE: as a member of pcm. The library must stay silent.
play() {
	run -0 --separate-stderr member "$scenes" "$1"
	keep_lines
	[ -z "$stderr" ]
}

# report ARGUMENT...: "kpcm stat --regions" likewise. Its CSV gives
# ${got[REGION.SCOPE.COLUMN]}, with threads and processes numbered in order.
report() {
	run -0 --separate-stderr member kpcm stat --regions --format csv -o - "$@"
	run -0 awk -F, '
		NF < 5 { print; next }
		$1 == "region" { split($0, names); next }
		!($2 in pids) { pids[$2] = processes++ }
		$3 ~ /^thread/ { $3 = "thread" threads[$1, $2]++ }
		{
			for (i = 4; i <= NF; i++)
				print $1 (pids[$2] ? pids[$2] : "") "." $3 "." names[i], $i
		}' <<<"$output"
	keep_lines
}

# all_near PERCENT NAME EXPECTED...: checks entries of got, with one awk.
all_near() {
	local percent=$1 program=
	shift
	while [ $# -gt 0 ]; do
		is_number "${got[$1]:-}" "$1" || return
		program+="check(\"$1\", ${got[$1]}, $2);"
		shift 2
	done
	awk -v limit="$percent" '
		function check(name, got, want) {
			if ((got - want) ^ 2 <= (want * limit / 100) ^ 2)
				return
			printf "%s is %.9g, not within %s%% of %.9g\n", name, got, limit, want
			bad = 1
		}'"BEGIN { $program exit bad }" >&2
}
