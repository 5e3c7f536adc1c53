# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Compares what outside programs read with the model's rates.
load ../../rig/lib

# agree COUNT [PERCENT]: stdin has at least COUNT lines of RATES FACTOR VALUE,
# and each value is within 1% of the factor times the rate, which is not zero.
agree() {
	local lines line patterns=()
	mapfile -t lines
	if [ ${#lines[@]} -lt "$1" ]; then
		printf '%s\n' "only ${#lines[@]} of $1 values:" "${lines[@]}"
		return 1
	fi
	for line in "${lines[@]}"; do
		patterns+=("${line%% *}")
	done
	printf '%s\n' "${patterns[@]}" | xargs -s 4000 rigctl get |
		paste - <(printf '%s\n' "${lines[@]}") |
		awk -v limit="${2:-1}" '{
			want = $1 * $3
			if (NF == 4 && want > 0 && ($4 - want) ^ 2 <= (want * limit / 100) ^ 2)
				next
			print $2, "reads", $4, "for", want
			bad = 1
		} END { exit bad }'
}

# perf_agrees: stdin has lines of EVENT RATES [FACTOR]. A rate's first
# part, cpu, core or socket, gets the number of each place where perf counts.
perf_agrees() {
	local table=$BATS_TEST_TMPDIR/table out=$BATS_TEST_TMPDIR/out
	local events=() event _
	grep . >"$table"
	while read -r event _; do
		events+=(-e "$event")
	done <"$table"
	# Counters pause while perf rotates them, which all CPUs do at once.
	echo 200 | tee /sys/devices/*/perf_event_mux_interval_ms >/dev/null
	perf stat -a -A -x ';' -o "$out" "${events[@]}" -e duration_time sleep 20
	awk -v cpus="$(nproc)" -v topology="$(rigctl list | grep -v /)" \
		-v ns="$(grep -m 1 duration_time "$out" | cut -d ';' -f 2)" '
	BEGIN {
		count["core"] = gsub(/core/, "", topology)
		count["socket"] = gsub(/socket/, "", topology)
		count["cpu"] = cpus
	}
	NR == FNR { rate[$1] = $2; factor[$1] = $3 == "" ? 1 : $3; next }
	split($0, field, ";") > 5 && field[4] in rate {
		event = field[4]
		match(rate[event], /^[a-z]+/)
		scope = substr(rate[event], 1, RLENGTH)
		n = int(substr(field[1], 4) * count[scope] / cpus)
		print scope n substr(rate[event], RLENGTH + 1), factor[event], field[2] / ns * 1e9
		seen[event]
	}
	END { for (event in rate) if (!(event in seen)) print event, "is missing" }
	' "$table" "$out" | agree $((${#events[@]} / 2))
}

# turbostat_agrees COUNT COLUMN=RATE[*FACTOR]...
turbostat_agrees() {
	local count=$1
	shift
	turbostat --quiet sleep 2 2>&1 | awk -F '\t' -v wanted="$*" \
		-v cpus="$(nproc)" -v topology="$(rigctl list | grep -v /)" '
	BEGIN {
		count["core"] = gsub(/core/, "", topology)
		count["socket"] = gsub(/socket/, "", topology)
		count["cpu"] = cpus
		columns = split(wanted, column, " ")
	}
	/Avg_MHz/ { for (i = 1; i <= NF; i++) at[$i] = i }
	"CPU" in at && $at["CPU"] ~ /^[0-9]/ {
		for (i = 1; i <= columns; i++) {
			split(column[i], part, "[=/*]")
			if (part[1] in at && $at[part[1]] != "")
				print part[2] int($at["CPU"] * count[part[2]] / cpus) "/" part[3],
					4 in part ? part[4] : 1, $at[part[1]]
		}
	}' | agree "$count"
}

# What perf calls the same on every processor.
generic_events() {
	cat <<-END
		cycles cpu/cycles
		instructions cpu/instructions
		instructions:u cpu/instructions:u
		branches:k cpu/branches:k
		branch-misses cpu/branch_misses
	END
}

intel_events() {
	generic_events
	cat <<-END
		ref-cycles cpu/ref_cycles
		cache-references cpu/llc_references
		cache-misses cpu/llc_misses
	END
}

# named UNIT EVENT...: events that perf finds in its own lists.
named() {
	local unit=$1 event
	shift
	for event; do
		echo "$event $unit/$event"
	done
}

# boxes KIND COUNT TERMS RATE [FACTOR]: the event on each box of a kind.
boxes() {
	local n
	for ((n = 0; n < $2; n++)); do
		echo "uncore_$1_$n/$3/ socket/$1$n/$4 ${5:-}"
	done
}

server_events() {
	intel_events
	named cpu mem_load_retired.l3_miss l1d.replacement \
		dtlb_load_misses.walk_active dtlb_load_misses.walk_completed \
		fp_arith_inst_retired.256b_packed_double
	boxes cha 4 event=0x50,umask=0x03 unc_cha_requests.reads
	cat <<-END
		msr/aperf/ cpu/cycles
		msr/mperf/ cpu/ref_cycles
		power/energy-pkg/ socket/package_w
		power/energy-ram/ socket/dram_w
	END
}

server_turbostat() {
	turbostat_agrees 22 Avg_MHz=cpu/cycles*1e-6 Busy%=cpu/busy*100 \
		CPU%c6=core/c6*100 CoreTmp=core/temp_c PkgTmp=socket/temp_c \
		Pkg%pc2=socket/c2*100 Pkg%pc6=socket/c6*100 \
		PkgWatt=socket/package_w RAMWatt=socket/dram_w
}

# Each CPU gets its own resctrl group, whose traffic and cache are then its own.
resctrl_agrees() {
	local root=/sys/fs/resctrl cpu
	mount -t resctrl resctrl $root
	for cpu in 1 2; do
		mkdir $root/mon_groups/$cpu
		echo $cpu >$root/mon_groups/$cpu/cpus_list
	done
	for _ in 1 2; do
		rigctl meter time_ns
		grep -r . $root/mon_groups/*/mon_data
		sleep 10
	done | awk -F '[/:]' '
	NF == 1 { seconds = ($1 - start) / 1e9; start = $1; round++; next }
	{ key = "cpu" $6 "/" $9; sum[key, round] += $10; keys[key] }
	END {
		for (key in keys) {
			name = key
			sub(/mbm_/, "", name)
			if (sub(/llc_occupancy/, "l3_bytes", name))
				print name, 1, sum[key, 2]
			else
				print name, 1, (sum[key, 2] - sum[key, 1]) / seconds
		}
	}' | agree 6
	umount $root
}
