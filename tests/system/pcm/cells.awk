# SPDX-License-Identifier: LGPL-2.1-or-later
# Turns one sample of a tool into lines of "KEY VALUE", without spaces in either.
# The variable "form" is one of:
#   wide   two headers: GROUP:NAME
#   grid   one header that has the cell "head": the cells up to that, then :NAME
#   text   "NAME: VALUE" between semicolons: LEAD:NAME
# A key that repeats gets #2, #3 and so on.

function emit(key, value) {
	gsub(/[ %]/, "", value)
	gsub(/ /, "", key)
	if (value != "")
		print key (seen[key]++ ? "#" seen[key] : ""), value
}

BEGIN { FS = form == "text" ? ";" : "," }

form == "wide" && NR == 1 { split($0, group) }
form == "wide" && NR == 2 { split($0, name) }
form == "wide" && NR == 3 {
	for (i = 3; i <= NF; i++)
		emit(group[i] ":" name[i], $i)
}

form == "grid" && index("," $0, "," head ",") {
	width = split($0, name)
	for (keys = 1; name[keys] != head; keys++)
		continue
	next
}
form == "grid" && width && NF > 2 {
	lead = ""
	for (i = 1; i <= keys; i++)
		if (name[i] != "Date" && name[i] != "Time")
			lead = lead $i ":"
	for (; i <= NF && i <= width; i++)
		emit(lead name[i], $i)
}

form == "text" {
	for (i = 1; i <= NF; i++)
		if (split($i, part, ": +") == 2 && match(part[2], /^[0-9.]+/))
			emit((i > 1 ? $1 ":" : "") part[1], substr(part[2], 1, RLENGTH))
}
