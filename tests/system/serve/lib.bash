# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
bats_require_minimum_version 1.5.0
load ../../rig/lib
set -o pipefail
export PYTHONDONTWRITEBYTECODE=1

servers=()

# start COMMAND...: runs a server until the test ends. Sets server, url and port.
start() {
	log=$BATS_TEST_TMPDIR/log${#servers[@]}
	"$@" 2>"$log" 3>&- &
	server=$!
	servers+=("$server")
	eventually 30 grep -qs 'listening on' "$log" || { cat "$log" && false; }
	[[ $(<"$log") =~ listening\ on\ ([^ ]*:([0-9]+))/ ]]
	# shellcheck disable=SC2034 # for the tests
	url=${BASH_REMATCH[1]} port=${BASH_REMATCH[2]}
}

stop_servers() {
	[ ${#servers[@]} = 0 ] || kill "${servers[@]}" 2>/dev/null || true
	[ ${#servers[@]} = 0 ] || wait "${servers[@]}" || true
	servers=()
}

# get PATH [OPTION...]
get() {
	curl -sS --noproxy '*' --max-time 60 --fail-with-body "${@:2}" "$url$1"
}

# answers STATUS PATH [OPTION...]
answers() {
	local got
	got=$(curl -s --noproxy '*' --max-time 60 -o /dev/null -w '%{http_code}' \
		"${@:3}" "$url$2")
	[ "$got" = "$1" ] || { echo "${2:0:60} gives $got, not $1" && false; }
}

# value SERIES: its value, in the exposition on stdin.
value() {
	awk -v series="$1" '$1 == series { print $2 }'
}

# A group whose names would be obeyed, if they were not kept as text.
odd_group() {
	cat >"$1" <<-'END'
		METRICS
		say "hi" \n\ 1*busy_pct
		<img src=x onerror=alert(1)> 2*busy_pct
		=1+1, {x} 3*busy_pct
	END
}

promtool() {
	"$(tests/rig/path prometheus)/promtool" "$@"
}
