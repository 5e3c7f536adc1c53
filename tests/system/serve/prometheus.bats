#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount --machine icx
# Debian's Prometheus scrapes both servers, which run at once.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034 # shared with lib.bash
load lib

setup_file() {
	local BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR
	# Counters pause while perf rotates them, for longer on the rig's clock.
	echo 50 >/sys/devices/cpu/perf_event_mux_interval_ms
	rigctl scale 'socket1/imc*/cas_read' 1.5
	start kpcm serve -p 9738 -m default,topdown,upi -I 10ms
	start kpcm pcm-sensor-server -p 9739
	cat >"$BATS_FILE_TMPDIR/config.yml" <<-END
		scrape_configs:
		  - job_name: kpcm
		    scrape_interval: 3s
		    static_configs:
		      - {targets: ['127.0.0.1:9738'], labels: {instance: kpcm}}
		      - {targets: ['127.0.0.1:9739'], labels: {instance: sensor}}
	END
	GOMAXPROCS=1 "$(tests/rig/path prometheus)/prometheus" \
		--config.file "$BATS_FILE_TMPDIR/config.yml" --log.level warn \
		--storage.tsdb.path "$BATS_FILE_TMPDIR/data" \
		--web.listen-address 127.0.0.1:9090 >"$BATS_FILE_TMPDIR/log" 2>&1 3>&- &
	servers+=($!)
	url=http://127.0.0.1:9090
	for _ in {1..60}; do
		sleep 2
		! get /-/ready >/dev/null 2>&1 || break
	done
	sleep 80
}

teardown_file() { stop_servers; }

@test "every query of the dashboard gives the set rates, from either server" {
	python3 "$BATS_TEST_DIRNAME/queries.py" ours 9090
}

@test "every query of Intel's dashboard gives the set rates" {
	python3 "$BATS_TEST_DIRNAME/queries.py" intel 9090
}

@test "no scrape has failed, and no counter has fallen while they took turns" {
	local url=http://127.0.0.1:9090 query
	query='min(min_over_time(up[5m])) + sum(resets(kpcm_socket_slots_total[5m]))'
	query+=' + sum(resets(L2_Cache_Hits[5m]))'
	get /api/v1/query --data-urlencode "query=$query" |
		grep -F ',"1"]'
}
