#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount --smt off --machine skx-tsx
# rig: --icount --smt off --machine icx
# Each tool beside Debian's Intel PCM, cell by cell.
load lib

# Neither model has the table that it would search every bus for.
export PCM_NO_UNCORE_PMU_DISCOVERY=1

setup_file() { slow_rotation; }

# Intel's tools spin for long as they start, so one machine has them all.
setup() {
	[[ $KPCM_RIG_MACHINE = icx || $BATS_TEST_NUMBER -le 2 || -n ${KPCM_SLOW_TESTS:-} ]] ||
		skip "set KPCM_SLOW_TESTS=1"
}

# compare COUNT IGNORED "FORM..." TOOL ARGUMENT...: every number of Intel's whose
# key does not match IGNORED is ours too, within 1% or one in its last digit.
compare() {
	local count=$1 ignored=$2 form tool=$4 dir=$BATS_TEST_TMPDIR
	read -ra form <<<"$3"
	shift 4
	kpcm "$tool" "$@" | cells "${form[@]}" >"$dir/ours"
	# Intel's makes its own.
	[ ! -e /sys/fs/resctrl/mon_groups/cpu0 ] || rmdir /sys/fs/resctrl/mon_groups/cpu*
	"/usr/sbin/$tool" "$@" 2>"$dir/notes" </dev/null >"$dir/raw" ||
		{ tail -n 5 "$dir/notes" && false; }
	cells "${form[@]}" <"$dir/raw" |
		awk -v count="$count" -v ignored="$ignored" '
		NR == FNR { ours[$1] = $2; next }
		$1 ~ ignored || $2 !~ /^[0-9.]+$/ { next }
		{
			digit = 10 ^ -(index($2, ".") ? length($2) - index($2, ".") : 0)
			gap = (ours[$1] - $2) ^ 2
			if (ours[$1] == "" || (gap > ($2 / 100) ^ 2 && gap > digit ^ 2 * 1.01)) {
				if (bad++ < 30)
					print "# " $1 ": ours " ours[$1] ", Intel " $2
			}
			compared++
		}
		END {
			print "# " compared + 0 " compared, " bad + 0 " differ"
			exit bad || compared < count
		}' "$dir/ours" - >&3
}

@test "pcm" {
	if [ "$KPCM_RIG_MACHINE" = icx ]; then
		mount -t resctrl none /sys/fs/resctrl
		group_each_cpu
	fi
	compare 200 '^$' wide pcm 5 -i=1 -csv
}

@test "pcm-memory" {
	compare 30 '^$' wide pcm-memory 5 -i=1 -csv
}

@test "pcm-latency" {
	# Intel's has several CPUs on a line. On Ice Lake it programs memory
	# events that the vendor's list does not have: see rates.bats.
	local ignored='^Core'
	[ "$KPCM_RIG_MACHINE" != icx ] || ignored+='|^Socket.#2|^Write|^ReadOcc'
	compare 12 "$ignored" text pcm-latency -i=1 -v
}

@test "pcm-numa" {
	compare 25 '^$' "grid Core" pcm-numa 5 -i=1 -csv
}

@test "pcm-tsx" {
	[ "$KPCM_RIG_MACHINE" != icx ] || skip "this model has no TSX"
	compare 45 '^$' "grid Core" pcm-tsx 5 -i=1 -csv
}

@test "pcm-pcie" {
	compare 14 '^$' "grid Skt" pcm-pcie 14 -i=1 -csv -B
}

@test "pcm-power" {
	compare 90 'energyunits' text pcm-power 5 -i=1 -m 4 -p 3
}

@test "pcm-core" {
	compare 25 'Event[1-7]' "grid Core" pcm-core 5 -i=1 -csv \
		-e cpu/event=0xd1,umask=0x20,name=MISSES/
}

@test "pcm-raw" {
	compare 40 '^$' wide pcm-raw 5 -i=1 -e core/fixed,config=0x333 \
		-e core/config=0x4300c5,name=MISSES -e upi/config=0x400f02 \
		-e imc/fixed -e cha/config=0x400150,name=READS \
		-e package_msr/config=0x611,config1=1,name=ENERGY
}

@test "pcm-iio" {
	# Its IOMMU events have port masks, which the vendor's list does not.
	# On Ice Lake, it puts OB read on a counter that cannot count it.
	compare 200 'IOTLB|VT-d(CTXT|L.)|Cache|IOMMU|OBread$' "grid Part" pcm-iio 4 -i=1 -csv
}
