#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount
# "kpcm top" in tmux.
load lib

tmux() { command tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@" 3>&-; }

teardown() {
	tmux kill-server || true
	online 3 1
}

# open COLUMNS LINES COMMAND
open() {
	tmux new-session -d -x "$1" -y "$2" "$3; echo ended with \$?; sleep 1000"
}

# shows PATTERN: waits until the screen matches. Sets screen.
shows() {
	for _ in {1..30}; do
		sleep 1
		screen=$(tmux capture-pane -p)
		[[ ! $screen =~ $1 ]] || return 0
	done
	echo "no '$1' in:"$'\n'"$screen"
	return 1
}

# A bar, and the spaces after it.
BAR='(■|·)+ +'

@test "it shows the set rates, sorts, changes its period and resizes" {
	open 80 40 'kpcm top -m ipc,busy_pct,memory,package_w,platform_w'
	shows "0/imc_1 $BAR([0-9]+) +([0-9]+)"
	cells=("${BASH_REMATCH[@]:2}")
	[[ $screen =~ cpu2\ $BAR([0-9.]+)\ +([0-9.]+) ]]
	cells+=("${BASH_REMATCH[@]:2}")
	near "${cells[0]}" "64e-6 * $(rate socket0/imc1/cas_read)" 1
	near "${cells[1]}" "64e-6 * $(rate socket0/imc1/cas_write)" 1
	near "${cells[2]}" "100 * $(rate cpu2/busy)" 1
	near "${cells[3]}" "$(rate cpu2/instructions) / $(rate cpu2/cycles)" 1
	[[ $screen == *platform_w*lacks* && $screen == *'q quit  +/- period'* ]]

	# In a narrow window the CPUs are one column.
	rigctl set cpu1/busy 0.99
	tmux resize-window -x 50 -y 12 \; send-keys c
	shows 'CPUs.*cpu1.*cpu3.*cpu2.*cpu0'
	tmux send-keys s
	shows 'cpu3.*cpu2.*cpu1.*cpu0'
	online 3 0
	tmux send-keys r
	shows 'cpu0.*cpu1.*cpu2.*cpu3 offline +- +-'

	tmux resize-window -x 2 -y 1
	sleep 1
	tmux resize-window -x 120 -y 40 \; send-keys c +
	shows "every 2 s.*0/imc_1 $BAR"
	tmux send-keys -- - - q
	shows 'ended with 0'
	[[ $screen != *Power* ]]
}

@test "512 CPUs fit in a map, and their list scrolls" {
	local fake=$BATS_TEST_TMPDIR/cpu
	# Busy time through perf needs only these files. No CPU is ever idle.
	mkdir -p "$fake"/cpu{256..511}/topology
	awk -v fake="$fake" 'BEGIN {
		print "0-511" >(fake "/online")
		for (n = 0; n < 512; n++)
			print "cpu" n " 1 1 1 1 1" >(fake "/stat")
		for (n = 256; n < 512; n++) {
			file = fake "/cpu" n "/topology/physical_package_id"
			print 1 >file
			close(file)
		}
	}'
	open 80 24 "unshare -m sh -c 'mount --bind $fake /sys/devices/system/cpu &&
		mount --bind $fake/stat /proc/stat && mount -t tmpfs none /sys/bus &&
		LANG=C exec kpcm top --via perf -m busy_pct'"
	shows '512 CPUs.*socket0 +#{71}.*socket1 +#{71}.*cpu0 +#+ +100'
	[ "$(grep -E '^(socket[01])? +#+$' <<<"$screen" | tr -cd '#' | wc -c)" = 512 ]
	tmux send-keys End
	shows 'cpu511 #+ +100'
}

@test "a name cannot steer the terminal" {
	printf 'METRICS\nA\033]2;owned\007B busy_pct\n' >"$BATS_TEST_TMPDIR/odd.txt"
	open 80 24 "kpcm top -g $BATS_TEST_TMPDIR/odd.txt"
	shows 'A.\]2;owned.B'
	[ "$(tmux display-message -p '#{pane_title}')" != owned ]
}
