# SPDX-License-Identifier: GPL-2.0
# Reads the model's rates, then checks CSV rows against them: see lib.bash.

# The rates' names that a scope covers, on two sockets.
function pattern_for(scope, name, first) {
	if (name ~ /^cas_/) {
		sub(/uncore_imc_/, "imc", scope)
		if (scope !~ /imc/)
			scope = (scope == "system" ? ".*" : scope) "/imc.*"
	} else if (name ~ /_w$/) {
		scope = scope == "system" ? "socket[0-9]+" : scope
	} else if (scope ~ /^socket[0-9]+$/) {
		first = substr(scope, 7) * cpus / 2
		scope = "cpu[" first "-" (first + cpus / 2 - 1) "]"
	} else if (scope == "system") {
		scope = "cpu[0-9]+"
	}
	return "^" scope "/" name "$"
}

function expected(scope, name, key, pattern) {
	if (!((scope, name) in sums)) {
		pattern = pattern_for(scope, name)
		sums[scope, name] = 0
		for (key in rate)
			if (key ~ pattern)
				sums[scope, name] += rate[key]
	}
	return sums[scope, name]
}

function fail(what) {
	print "row " FNR ", " what ": " $0
	if (++failures == 5)
		exit 1
}

NR == FNR { rate[$1] = $2; next }
FNR == 1 { count = split(columns, names, " "); next }
# A row may be cut short where its writer was killed.
NF != count + 4 { next }
$NF == "" || $NF < 0.999 {
	if (!marked)
		fail("coverage")
	next
}
{
	for (i = 1; i <= count; i++) {
		want = expected($3, names[i])
		got = names[i] ~ /_w$/ ? $(3 + i) : $(3 + i) / $2
		if ((marked || !want) && $(3 + i) == "")
			continue
		checked++
		if ((got - want) ^ 2 > (want * percent / 100) ^ 2)
			fail(names[i] " is " got ", not " want)
	}
}
END { exit failures || !checked }
