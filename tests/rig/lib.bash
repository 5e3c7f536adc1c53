# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For bats files: load ../rig/lib, with as many ../ as the folder needs.
# A process costs a guest tens of milliseconds, so each check starts only one.

# calc EXPRESSION: floating-point arithmetic.
calc() {
	awk "BEGIN { printf \"%.12g\n\", ($*) }"
}

# near ACTUAL EXPECTED PERCENT [WHAT]: EXPECTED may be an expression. Anything
# but a number, such as an empty cell, is near nothing.
near() {
	is_number "$1" "${4:-}" || return
	awk -v got="$1" -v limit="$3" -v what="${4:-value}" "BEGIN {
		want = $2
		if ((got - want) ^ 2 <= (want * limit / 100) ^ 2)
			exit 0
		printf \"%s is %s, not within %s%% of %.9g\n\", what, got, limit, want
		exit 1
	}" >&2
}

# between ACTUAL LOW HIGH [WHAT]: the bounds are included, and may be expressions.
between() {
	is_number "$1" "${4:-}" || return
	awk "BEGIN { exit !($1 >= ($2) && $1 <= ($3)) }" && return
	echo "${4:-value} is $1, not between $2 and $3" >&2
	return 1
}

is_number() {
	[[ $1 =~ ^-?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?$ ]] && return
	echo "${2:-value} is '$1', not a number" >&2
	return 1
}

# rate PATTERN...: the model's counts a second, summed over a pattern's matches.
rate() {
	rigctl get "$@"
}

# eventually SECONDS COMMAND...: waits for the command to succeed.
eventually() {
	local tries=$(($1 * 10))
	shift
	until "$@"; do
		((tries--)) || return
		sleep 0.1
	done
}

# unprivileged COMMAND...: as nobody, with no group and no capability.
unprivileged() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# watchdog 0|1
watchdog() {
	echo "$1" >/proc/sys/kernel/nmi_watchdog
}

# online CPU 0|1
online() {
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

# sleep_machine: suspends to RAM, which resets every register, until the rig
# wakes the machine a second later.
sleep_machine() {
	echo mem >/sys/power/state
}
