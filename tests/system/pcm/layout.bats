#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount --machine clx
# rig: --icount --machine clx --sockets 1
# The shape of every CSV. With two sockets, one CPU goes offline meanwhile.
load lib

raw='pcm-raw -e core/fixed,config=0x33 -e imc/config=0x400304,name==1+1 -e package_msr/config=0x611'

# sound: each paragraph of stdin is a command and its CSV.
sound() {
	awk -F, '
	/^$/ { if (NR > 1 && lines < 3) fault("too little"); title = ""; next }
	title == "" { title = $0; lines = 0; next }
	!lines++ { width = NF }
	NF != width || NF < 3 { fault("line " lines " has " NF " cells, not " width) }
	/(^|,) *(-?nan|-?inf|-1|-1\.00|-2147483648|N\/A|=[^,]*) *(,|$)/ { fault($0) }
	function fault(text) { print title ": " text; bad = 1 }
	END { exit bad }'
}

each_csv() {
	local command
	while read -ra command; do
		echo "${command[*]}"
		kpcm "${command[@]}" 0.1 -i=2 -csv -silent || echo failed
		echo
	done <<-END
		pcm
		pcm -nc -nsys
		pcm -ns -yc 1,2
		pcm-memory
		pcm-memory -partial -nc
		pcm-memory -mm
		pcm-memory -mixed
		pcm-memory -rank=0 -rank=7
		pcm-numa
		pcm-tsx -F
		pcm-pcie -B -e
		pcm-iio -root-port -human-readable
		pcm-power -m 1 -p 6
		pcm-core -e branches
		$raw
		$raw -tr -ext
		$raw -tr -ext -single-header
	END
}

@test "each row is as wide as its header, and no number stands for a gap" {
	[ ! -e /sys/devices/system/node/node1 ] || online 1 0
	each_csv | sound
	online 1 1
}

@test "a CPU that goes offline leaves empty cells, and the rest in place" {
	kpcm pcm -i=3 -csv="$BATS_TEST_TMPDIR/csv" &
	eventually 5 test -s "$BATS_TEST_TMPDIR/csv"
	online 2 0
	wait $!
	online 2 1
	sed 3,4d "$BATS_TEST_TMPDIR/csv" | cells wide >"$BATS_TEST_TMPDIR/cells"
	run -1 grep '^Core2.*:IPC' "$BATS_TEST_TMPDIR/cells"
	rates 'Core(.).Socket..:INST' 'cpu\1/instructions' 1e-6 \
		<"$BATS_TEST_TMPDIR/cells" | agree 3
}
