# SPDX-License-Identifier: LGPL-2.1-or-later
# Reads our keys and values, then Intel's. Each of Intel's must be ours too, and
# within 1% or its last digit.

NR == FNR {
	ours[$1] = $2
	next
}

# This machine has no RDT, so Intel's zeros are no measurements.
$1 ~ /L3.Cache.Occupancy|(Local|Remote).Memory.Bandwidth/ && $2 == 0 { next }

!($1 in ours) || ours[$1] == "" {
	print "we lack " $1
	failed = 1
	next
}

# Totals have their own starts.
$1 ~ /^total |^RawC/ { next }

# Intel's faults: no headroom above a core, and package states divided by the
# number of CPUs.
$2 == -2147483648 { next }
$1 ~ /(Uncore Counters_|source="uncore",index)/ && $1 ~ /CStateResidency/ {
	$2 = $1 ~ /[["]0[]"]}?$/ ? 1 - 4 * (1 - $2) : 4 * $2
	slack = 0.002
}

{
	slack += $2 ~ /\./ ? 0.001 : 0
	if ($2 ~ /^[A-Z]/ ? ours[$1] != $2 : (ours[$1] - $2) ^ 2 > (0.01 * $2 + slack) ^ 2) {
		print $1 " is " ours[$1] ", not " $2
		failed = 1
	}
	slack = 0
	compared++
}

END {
	if (compared < 600)
		print "only " compared " values are compared"
	exit failed || compared < 600
}
