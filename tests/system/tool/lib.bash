# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# For the tool's tests in a guest.
bats_require_minimum_version 1.5.0
load ../../rig/lib

# cell SCOPE COLUMN: from the last such row of the CSV in $output.
# shellcheck disable=SC2154 # run sets output
cell() {
	awk -F, -v scope="$1" -v name="$2" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i }
		$3 == scope { value = column ? $column : "no such column" }
		END { print value }' <<<"$output"
}

# measure ARGUMENT...: one sample as CSV, in $output and $stderr.
measure() {
	run -0 --separate-stderr kpcm -n 1 --format csv "$@"
}

# as_member COMMAND...: with no privilege but the device's group.
as_member() {
	chgrp 4242 /dev/pcm && chmod 660 /dev/pcm &&
		setpriv --reuid 65534 --regid 65534 --groups 4242 "$@"
}
