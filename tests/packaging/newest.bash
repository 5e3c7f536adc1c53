# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the newest kernel's guest: each path that leans on the kernel's insides.

# check OPTION...
check() {
	local instructions reads watts coverage
	IFS=, read -r _ _ _ instructions reads watts coverage < <(kpcm "$@" -n 1 -I 2 \
		-m gips,mem_read_mb_s,package_w --format csv | tail -n 1)
	near "$instructions" "1e-9 * $(rate 'cpu*/instructions')" 3
	near "$reads" "64e-6 * $(rate 'socket*/imc*/cas_read')" 3
	near "$watts" "$(rate socket0/package_w)" 3
	near "$coverage" 1 3
}

insmod /srv/kpcm/kpcm.ko
check --via ioctl
check --via netlink
watchdog 0
check --via ioctl --engine direct

# More events than counters: the scaling reads perf's private times.
events=$(printf '%s,' {instructions,branches,branch-misses,cache-{misses,references}}{,:u,:k})
IFS=, read -ra row < <(kpcm --via ioctl -n 1 -I 2 \
	-e "${events%,}" --format csv | tail -n 1)
near "$(calc "${row[6]} / ${row[1]}")" "$(rate 'cpu*/branches')" 5
between "${row[-1]}" 0.2 0.9

kpcm --via ioctl -e instructions --format csv -o - -- true | grep -E ',[1-9][0-9]+,'
rmmod kpcm
