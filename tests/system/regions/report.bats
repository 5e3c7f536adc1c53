#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# "kpcm stat --regions" on the host, which need have no counter.
# shellcheck disable=SC2154 # run sets stderr
bats_require_minimum_version 1.5.0

scenes=build/tests/regions/scenes

setup() {
	export TMPDIR=$BATS_TEST_TMPDIR/results
	mkdir "$TMPDIR"
}

@test "names stay text in CSV and JSON, and the status is the command's" {
	run -7 --separate-stderr kpcm stat --regions -m ipc --format json -o - -- "$scenes" names
	[ "$(jq -sc 'map(select(.scope == "total") | [.region, .calls])' <<<"$output")" = \
		'[["a,\"b\"\n",1],["=1+1",1],["caf?",1]]' ]
	run -7 --separate-stderr kpcm stat --regions -m ipc --format csv -o - -- "$scenes" names
	[ "${lines[0]}" = region,pid,scope,calls,time_s,ipc,coverage ]
	[ "${lines[1]}" = '"a,""b""' ]
	[[ ${lines[5]} == "'=1+1,"* ]]
	rmdir "$TMPDIR"
}

@test "processes that measure different things share one header" {
	run -7 --separate-stderr kpcm stat --regions --format csv -o - -- \
		sh -c "KPCM_METRICS=ipc $scenes names; KPCM_METRICS=cpi,ipc $scenes names"
	[ "${lines[0]}" = region,pid,scope,calls,time_s,ipc,cpi,coverage ]
	[ "$(grep -c ',total,' <<<"$output")" = 6 ]
}

@test "a command without regions, or with a bad selection, is explained" {
	run -0 kpcm stat --regions -- true
	[[ $output == "kpcm: true reports no region"* ]]
	KPCM_METRICS=ipx run -7 kpcm stat --regions -- "$scenes" names
	[[ $output == *"unknown metric 'ipx'"* ]]
}

@test "bad usage is refused before the command runs" {
	run -2 kpcm stat --regions
	[[ $output == *"needs a command"* ]]
	run -2 kpcm stat --regions -I 1s -- echo ran
	[[ $output == "kpcm: with --regions"*"leave out -I"* ]]
	run -2 kpcm stat --regions -m ipx -- echo ran
	[[ $output == "kpcm: unknown metric 'ipx'"* && ${#lines[@]} = 1 ]]
}
