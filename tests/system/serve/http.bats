#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The server itself, on the host: busy time needs no PMU.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034 # shared with lib.bash
load lib

teardown() { stop_servers; }

serve() { start kpcm serve -p 0 -m busy_pct "$@"; }
clients() { python3 "$BATS_TEST_DIRNAME/clients.py" "$1" "$port"; }

# The page's replies are written to a memfd, which stays.
list_fds() { find "/proc/$server/fd" ! -lname '*memfd*'; }
same_fds() { [ "$(list_fds)" = "$fds" ]; }

# refused STATUS WORDS ARGUMENT...
refused() {
	run "-$1" timeout 60 kpcm "${@:3}"
	[[ $output == *"$2"* ]] || { echo "${*:3}: $output" && false; }
}

@test "it listens on loopback, says so, and stops cleanly" {
	serve
	[[ $url == http://127.0.0.1:* ]]
	grep -q 'loopback only' "$log"
	grep -q " 0100007F:$(printf %04X "$port") 00000000:0000 0A " /proc/net/tcp
	answers 200 /metrics -I
	answers 404 /metrics/
	answers 405 /metrics -X DELETE
	get /dashboard/prometheus | cmp - dist/grafana-dashboard.json
	refused 1 'already in use' serve -p "$port"
	kill "$server"
	wait "$server"
	# The port is free at once.
	serve -p "$port"
}

@test "new values come once a second, whatever the period" {
	serve -I 10ms
	get /metrics >/dev/null
	# Scrapes of one sample are the same to the byte.
	get '/metrics?[1-300]' | awk '
		$1 == "kpcm_sampled_seconds_total" { second = $2; scrapes++ }
		$1 == "kpcm_process_cpu_seconds_total" {
			if (second in cpu && cpu[second] != $2)
				changed = 1
			seconds += !(second in cpu)
			cpu[second] = $2
		}
		END { exit changed || scrapes != 300 || seconds > 100 }'
	[ "$(get /metrics | value 'kpcm_period_seconds{sampler="main"}')" = 1 ]
}

@test "idle, half-sent and vanishing clients do not stop a scrape" {
	serve
	clients crowd
}

@test "a request past a limit gets a 4xx" {
	serve
	clients limits
	serve
	clients full
}

@test "a client that never ends its head is dropped" {
	serve
	clients dawdle
}

@test "memory and descriptors are flat over 100,000 scrapes" {
	local before fds
	usage() {
		awk '/^RssAnon/ { print $2 }' "/proc/$server/status"
	}
	serve --per system,socket,cpu
	fds=$(list_fds)
	build/tests/serve/scraper "$port" /metrics 5000 20 0
	before=$(usage)
	build/tests/serve/scraper "$port" /metrics 100000 20 0
	# A leak of the smallest block on each connection would be 156 KiB.
	between "$(usage)" 0 "$before + 128" 'KiB of memory'
	eventually 10 same_fds
}

@test "the page's counters go when nobody looks" {
	local fds
	serve
	fds=$(list_fds)
	get /sample.json >/dev/null
	run ! same_fds
	eventually 30 same_fds
	get '/sample.json?next' | jq -es '.[-1].values.busy_pct >= 0'
}

@test "a group's names stay text in labels, JSON and CSV" {
	odd_group "$BATS_TEST_TMPDIR/odd.txt"
	printf 'caf\xe9 busy_pct\n' >>"$BATS_TEST_TMPDIR/odd.txt"
	serve -g "$BATS_TEST_TMPDIR/odd.txt"
	run -0 get /metrics
	[[ $output == *'kpcm_system_group_metric{metric="say \"hi\" \\n\\"} '* ]]
	[ -n "${KPCM_NO_RIG:-}" ] || promtool check metrics <<<"$output"
	get /sample.json | jq -es '.[-1].values | has("say \"hi\" \\n\\")'
	get /view.json | jq -e 'any(.panels[]; .title == "<img src=x onerror=alert(1)>")'
	run -0 get /sample.csv
	[[ ${lines[0]} == *',"say ""hi"" \n\",<img src=x onerror=alert(1)>,"'\''=1+1, {x}",'* ]]
}

@test "HTTPS takes TLS 1.2 and later, and nothing else" {
	cd "$BATS_TEST_TMPDIR"
	for name in a b; do
		openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \
			-subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
			-keyout $name.key -out $name.crt 2>/dev/null
	done
	serve --certificate a.crt --key a.key
	get /metrics --cacert a.crt --tls-max 1.2 | grep ^kpcm_build_info
	get /sample.json --cacert a.crt --tlsv1.3 | jq -es 'length > 0'
	run -35 get /metrics --cacert a.crt --tlsv1.0 --tls-max 1.1 \
		--ciphers DEFAULT@SECLEVEL=0
	url=${url/https/http} run ! get /metrics
	refused 2 'must be a pair' serve -p 0 -m busy_pct --certificate a.crt --key b.key
	refused 2 'needs both' serve --key a.key
	refused 5 'needs both' pcm-sensor-server -s -C a.crt
}

@test "bad usage names its cause, with Intel's statuses in its server" {
	refused 2 "not 'localhost'" serve -l localhost
	refused 2 "not '65536'" serve -p 65536
	refused 2 "'ipcc'" serve -p 0 -m ipcc
	refused 2 "'now' is no option" serve now
	refused 2 'not a PEM file' serve --key README.md
	refused 2 'needs a terminal' top
	refused 2 'at least 100 ms' top -I 10ms
	refused 2 "not '9x'" pcm-sensor-server -p 9x
	refused 2 'needs a value' pcm-sensor-server --debug
	refused 1 "IPv4 address" pcm-sensor-server -4 --listen ::1
	refused 3 'cannot read' pcm-sensor-server --certificateFile /no/such
	refused 4 'cannot read' pcm-sensor-server -P /no/such
	refused 255 'unknown option -x' pcm-sensor-server -x
}

@test "kpcm itself loads neither TLS nor curses" {
	run -0 ldd build/bin/kpcm
	[[ $output == *libc.so* && ! $output =~ gnutls|microhttpd|curses ]]
}

@test "promtool accepts the examples, and the rules fire when they should" {
	[ -z "${KPCM_NO_RIG:-}" ] || skip "it comes from the rig's cache"
	promtool check config dist/prometheus.yml
	promtool check rules --lint-fatal dist/alerts.yml
	promtool test rules "$BATS_TEST_DIRNAME/alerts.yml"
}
