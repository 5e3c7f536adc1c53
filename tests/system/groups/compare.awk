# SPDX-License-Identifier: LGPL-2.1-or-later
# Compares the metrics in two files of likwid-perfctr -O: LIKWID's, then ours.
# Prints each that is not within 1%, and then how many are. The runs differ in
# length, so a metric may also agree per second.
function near(a, b) {
	return (a - b) ^ 2 <= (b / 100) ^ 2 || (a - b) ^ 2 <= 0.00011 ^ 2
}

BEGIN { FS = "," }
$1 == "STRUCT" { group = "" }
$1 == "TABLE" { group = $2 ~ /Metric$/ ? $3 : "" }
!group || $1 == "TABLE" || $1 == "Metric" { next }
$1 == "Runtime (RDTSC) [s]" { seconds = $2; next }
{
	for (i = 2; i <= NF && $i != ""; i++) {
		key = group ": " $1 ", thread " (i - 2)
		if (NR == FNR) {
			value[key] = $i
			rate[key] = $i / seconds
		} else if (key in value) {
			if ($i != "-" && (near($i, value[key]) ||
			    near($i, rate[key] * seconds)))
				agreed++
			else
				print key ": " $i ", not " value[key]
		}
	}
}
END { print agreed + 0 }
