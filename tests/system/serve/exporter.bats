#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount --machine clx
# "kpcm serve" on counters that misbehave, and with no privilege.
# shellcheck disable=SC2154 # start sets them
load lib

# Every event gets a turn within a scrape's span, even with "-m all".
setup_file() { echo 20 >/sys/devices/cpu/perf_event_mux_interval_ms; }

teardown() {
	stop_servers
	online 3 1
	rigctl defaults
}

@test "no counter falls while CPUs come and go, and counters take turns" {
	local urls
	start kpcm serve -m default,topdown --per system,socket,cpu
	urls=$url
	start kpcm pcm-sensor-server -p 9739
	scrape() { curl -s --noproxy '*' {"$urls","$url"}/metrics; }
	{
		scrape
		rigctl scale 'cpu*/busy' 0.1
		sleep 1.3 && scrape
		online 3 0
		sleep 0.7 && scrape
		sleep 2 && scrape >/dev/null
		sleep 2 && scrape | tee "$BATS_TEST_TMPDIR/offline"
		online 3 1
		sleep 1.3 && scrape
		sleep 2 && scrape | tee "$BATS_TEST_TMPDIR/back"
	} | awk '$1 ~ /^[a-z0-9_]*_total|^(Inst|Clock|L[23]_Cache_[HM]|Inv|Raw|DRAM)/ {
			if ($1 in last && $2 < last[$1])
				bad = bad $1 " falls from " last[$1] " to " $2 "\n"
			compared += $1 in last
			last[$1] = $2
		}
		END { printf "%s", bad; exit bad || compared < 1000 }'
	cd "$BATS_TEST_TMPDIR"
	run ! grep -E 'cpu="3"|^Inst.*socket="1".*thread="1"' offline
	[ "$(grep -cE 'cycles_total.*cpu="3"|^Inst.*socket="1".*thread="1"' back)" = 2 ]
	between "$(value 'kpcm_coverage_ratio{metric="slots_total"}' <back)" 0.05 0.95
}

@test "a total goes on at the rate of the CPUs that are left" {
	local first second
	start kpcm serve -m ipc
	online 3 0
	sleep 2
	first=$(get /metrics)
	sleep 3
	second=$(get /metrics)
	gain() { calc "$(value "$1" <<<"$second") - $(value "$1" <<<"$first")"; }
	near "$(gain 'kpcm_socket_instructions_total{socket="1"}')" \
		"$(rate cpu2/instructions) * $(gain kpcm_sampled_seconds_total)" 1
}

@test "a spike of 20 ms shows in a scrape 15 s later" {
	local name=kpcm_socket_burst_memory_bytes_per_second
	above() {
		calc "$(value "${name}_count{socket=\"$1\"}" <<<"$output") - \
			$(value "${name}_bucket{socket=\"$1\",le=\"9.6e+10\"}" <<<"$output")"
	}
	start kpcm serve -I 10ms -m memory
	# The commands take some of the time themselves.
	rigctl scale 'socket0/imc*/cas_read' 10 && /rig/busybox usleep 18000 &&
		rigctl defaults
	sleep 15
	run -0 get /metrics
	between "$(above 0)" 2 4 'periods of the spike'
	[ "$(above 1)" = 0 ]
	near "$(value "${name}_sum{socket=\"1\"}" <<<"$output")" \
		"$(value "${name}_count{socket=\"1\"}" <<<"$output") * 64 * \
		($(rate 'socket1/imc*/cas_read') + $(rate 'socket1/imc*/cas_write'))" 1
}

@test "scrapes do not read the counters" {
	local before
	# The columns are the name, the value, the reads and the writes.
	reads() { rigctl registers 'socket1/imc0/ctr*' | awk '{ n += $3 } END { print n }'; }
	for command in serve pcm-sensor-server; do
		start kpcm "$command"
		before=$(reads)
		build/tests/serve/scraper "$port" /metrics 100 100 10
		# Only those of a few samples.
		between "$(reads)" "$before + 1" "$before + 50" "reads by $command"
		stop_servers
	done
}

# What a container's runtime does: its own network, processes, /sys and /dev.
contained() {
	# shellcheck disable=SC2016
	exec unshare --net --mount --pid --fork --kill-child --mount-proc sh -ec '
		/rig/busybox ip link set lo up
		umount -l /sys
		mount -t sysfs -o ro sysfs /sys
		device=$(stat -c "%Hr %Lr" /dev/pcm)
		mount -t tmpfs dev /dev
		mknod -m 660 /dev/pcm c $device
		chgrp 4242 /dev/pcm
		exec setpriv --reuid 65534 --regid 65534 --groups 4242 --no-new-privs \
			--bounding-set -all --inh-caps -all "$@"' - "$@"
}

@test "a container with only the device serves everything but RDT" {
	local command inside outside pid
	# Each family, and each counter's series. A gauge needs a turn in one second.
	names() { awk '$2 == "TYPE" { print $3 } $1 ~ /^[a-z0-9_]*_total/ { print $1 }'; }
	mount -t resctrl resctrl /sys/fs/resctrl
	start kpcm serve -m all
	sleep 3
	outside=$(get /metrics | names)
	stop_servers
	read -ra command < <(sed -n 's/^CMD //p' dist/Dockerfile | tr -d '[]",')
	start contained kpcm "${command[@]}" -m all
	grep -q 'for any host' "$log"
	sleep 3
	read -r pid _ <"/proc/$server/task/$server/children" || true
	grep -q '^CapBnd:.0*$' "/proc/$pid/status"
	inside=$(nsenter --net --target "$pid" curl -s --noproxy '*' 127.0.0.1:9738/metrics)
	kill "$pid"
	[[ $outside == *kpcm_socket_l3_occupancy_bytes* ]]
	diff <(grep -v _l3_ <<<"$outside") <(names <<<"$inside")
	near "$(value 'kpcm_socket_package_joules_total{socket="1"}' <<<"$inside")" \
		"$(rate socket1/package_w) * $(value kpcm_sampled_seconds_total <<<"$inside")" 1
}
