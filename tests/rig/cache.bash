# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The rig's cache. An entry is a folder made by a script in recipes/, and named
# after a hash of everything that went into it, so checkouts can share it.

rig=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
cache=${KPCM_RIG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kpcm-rig}
cache=$(realpath -m "$cache")

die() {
	echo "rig: $*" >&2
	exit 125
}

# The files that decide a recipe's result are on its "# inputs:" line.
recipe_hash() (
	cd "$rig" || exit
	LC_ALL=C
	# shellcheck disable=SC2046 # the line holds several globs
	cat "recipes/$1" $(sed -n 's/^# inputs://p' "recipes/$1") |
		sha256sum | cut -c 1-12
)

# entry RECIPE [VARIANT]: prints the entry's folder, after making it if needed.
entry() {
	local name=$1${2:+-$2} folder
	folder=$cache/$name-$(recipe_hash "$1")
	[ -d "$folder" ] || make_entry "$folder" "$name" "$@" >&2 || exit
	echo "$folder"
}

# kernel_entry KERNEL: one is built here, and the others are Debian's packages.
kernel_entry() {
	if [ "$1" = checked ]; then
		entry checked
	else
		entry kernel "$1"
	fi
}

make_entry() (
	local folder=$1 name=$2 recipe=$3 log=$cache/$2.log
	shift 3
	{ mkdir -p "$cache" && exec 9>"$cache/$name.lock" && flock 9; } ||
		die "cannot write to $cache"
	[ ! -d "$folder" ] || exit 0
	echo "rig: preparing $name"
	rm -rf "$folder.new" && mkdir "$folder.new" && cd "$folder.new" || exit
	# A calling make must not steer the builds in here.
	if ! env -u MAKEFLAGS -u MAKELEVEL -u CC -u CFLAGS -u CPPFLAGS \
		-u LDFLAGS -u ARCH -u CROSS_COMPILE RIG="$rig" \
		KPCM_RIG_CACHE="$cache" PATH="$PATH:/usr/sbin:/sbin" \
		"$rig/recipes/$recipe" "$@" >"$log" 2>&1 </dev/null; then
		tail -n 30 "$log"
		die "cannot prepare $name: see $log, and install $rig/packages"
	fi
	mv -T "$folder.new" "$folder"
)
