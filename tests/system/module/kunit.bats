#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# rig: --icount --no-module
# rig: --icount --no-module --kernel 6.12

setup_file() {
	insmod "$(dirname "$KPCM_KO")/kunit.ko" enable=1
	insmod "${KPCM_KO%.ko}_test.ko"
	rmmod kpcm_test
	dmesg -t >"$BATS_FILE_TMPDIR/log"
}

passes() {
	sed -n "/# Subtest: $1\$/,/^\\(not \\)\\?ok .* $1\$/p" "$BATS_FILE_TMPDIR/log" |
		tee /dev/stderr | grep -c "^# $1: pass:[1-9][0-9]* fail:0 skip:0"
}

@test "KUnit: widening, wraps and scaling" { passes tally; }
@test "KUnit: rotas for events that take turns" { passes rota; }
@test "KUnit: deadlines" { passes deadline; }
@test "KUnit: queues and aggregation" { passes fold; }
@test "KUnit: request validation" { passes request; }
@test "KUnit: counter sharing" { passes sharing; }
@test "KUnit: the direct engine on fake registers" { passes direct; }
