#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --cpus 2 --sockets 1
# Without --icount, so that threads truly run at once.
load lib

# silent SANITIZER: on the plain path, the shared one, and the module's.
silent() {
	local way
	for way in 2:ipc 2:ipc,mem_mb_s 3:ipc,package_w; do
		paranoid "${way%:*}"
		KPCM_METRICS=${way#*:} run -0 member setarch -R "build/tests/regions/stress-$1"
		[ -z "$output" ]
	done
}

@test "ThreadSanitizer is silent" {
	silent thread
}

@test "AddressSanitizer is silent" {
	silent address
}
