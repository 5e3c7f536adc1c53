#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# rig: --icount --cpus 8
# pcm-sensor-server's URLs, and its values beside Debian's Intel PCM.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034 # shared with lib.bash
load lib

JSON='Accept: application/json'
TEXT='Accept: text/plain; version=0.0.4'

teardown() { stop_servers; }

# record NAME: a second's values in both formats, as "KEY<tab>VALUE".
record() {
	get /persecond/2 -H "$JSON" | jq -r 'paths(type != "object" and type != "array")
		as $path | [($path | join("_")), getpath($path)] | @tsv' >"$1"
	get /persecond/2 -H "$TEXT" | grep -v '^#' | tr ' ' '\t' >>"$1"
	get /metrics | awk '!/^#/ { print "total " $1 "\t" $2 }' >>"$1"
}

@test "every series and key of Intel's server is ours, with its value" {
	cd "$BATS_TEST_TMPDIR"
	start kpcm pcm-sensor-server
	record ours
	stop_servers
	watchdog 0
	PCM_NO_UNCORE_PMU_DISCOVERY=1 /usr/sbin/pcm-sensor-server -r -p 9739 \
		>log 2>&1 3>&- &
	servers+=($!)
	url=http://127.0.0.1:9739
	for _ in {1..100}; do
		sleep 1
		! get /metrics >/dev/null 2>&1 || break
	done
	sleep 4
	record theirs
	awk -F '\t' -f "$BATS_TEST_DIRNAME/same.awk" ours theirs
}

@test "its URLs negotiate and refuse as Intel's do" {
	start kpcm pcm-sensor-server -r -4 -D 1
	[ "$url" = http://127.0.0.1:9738 ]
	run -0 curl -s --noproxy '*' -w '%{http_code} %{content_type}\n' -o /dev/null "$url/" \
		--next -s -w '%{http_code} %{content_type}\n' -o /dev/null "$url/" \
		-H 'accept: text/html, application/json;q=0.1, text/plain;version=0.0.4' \
		--next -s -w '%{http_code} %{content_type}\n' -o /dev/null "$url/persecond/" \
		-H 'Accept: text/plain; version=0.0.4;q=0.5, application/json' \
		--next -s -w '%{http_code} %{content_type}\n' -o /dev/null "$url/metrics" -H "$JSON" \
		--next -s -w '%{http_code}\n' -o /dev/null "$url/persecond" -H 'Accept: text/plain' \
		--next -s -w '%{http_code}\n' -o /dev/null "$url/metrics" -X POST
	diff - <(echo "$output") <<-END
		200 text/html; charset=UTF-8
		200 application/json; charset=UTF-8
		200 text/plain; version=0.0.4; charset=UTF-8
		200 text/plain; version=0.0.4; charset=UTF-8
		406
		501
	END
	run -0 curl -s --noproxy '*' -w '%{http_code} ' -o /dev/null -H "$JSON" \
		"$url/{persecond/0,persecond/31,persecond/1x,persecond//,persecondfoo,metrics/,persecond/1/,favicon.ico,dashboard/prometheus/default}"
	[ "$output" = '400 400 400 400 404 404 200 200 200 ' ]
	get /dashboard | cmp - dist/grafana-influxdb.json
	grep -q 'request for /dashboard' "$log"
}

@test "/persecond/30 waits for its samples, and is not divided" {
	start kpcm pcm-sensor-server
	run -0 get /persecond/30 -H "$TEXT"
	near "$(value Measurement_Interval_in_us <<<"$output")" 30e6 0.1
	near "$(value 'DRAM_Reads{socket="1",source="uncore"}' <<<"$output")" \
		"30 * 64 * $(rate 'socket1/imc*/cas_read')" 1
}

@test "-d returns once it listens, -R takes effect, and --pcie adds the columns" {
	local pid seconds
	echo 20 | tee /sys/devices/uncore_cha*/perf_event_mux_interval_ms >/dev/null
	kpcm pcm-sensor-server -d -R --pcie -p 9740 2>/dev/null 3>&-
	pid=$(grep -lxs pcm-sensor-serv /proc/[0-9]*/comm | cut -d / -f 3) || true
	[[ $(chrt -p "$pid") == *SCHED_RR* ]]
	url=http://127.0.0.1:9740
	sleep 5
	run -0 get /metrics
	kill "$pid"
	seconds=$(value Measurement_Interval_in_us <<<"$output")e-6
	near "$(value 'PCIe_ItoM{aggregate="system",source="uncore"}' <<<"$output")" \
		"$seconds * $(rate 'socket*/cha*/unc_cha_tor_inserts.io_[hm]*_itom')" 5
	near "$(value 'PCIe_Write_Bytes{aggregate="system",source="uncore",socket="0"}' <<<"$output")" \
		"4 * $seconds * $(rate 'socket0/iio*/unc_iio_data_req_of_cpu.mem_write.part[0-3]')" 2
}
