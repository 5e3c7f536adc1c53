#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# "make install" and "make uninstall" in a folder, and the installed completion.
bats_require_minimum_version 1.5.0

setup() {
	unset MAKEFLAGS
	stage=$BATS_TEST_TMPDIR/stage
}

# offers LINE: what Tab gives at the line's end, sorted.
offers() {
	# shellcheck disable=SC2016 # for the inner shell
	COMP_LINE=$1 bash -c '. /usr/share/bash-completion/bash_completion && . "$1"
		read -ra COMP_WORDS <<<"${COMP_LINE/=/ = }"
		[[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_POINT=${#COMP_LINE}
		_kpcm && printf "%s\n" "${COMPREPLY[@]}"' \
		bash "$stage/share/bash-completion/completions/kpcm" | sort -u | paste -s -d ' '
}

@test "DESTDIR stages everything, and uninstall takes all of it back" {
	make -s install DESTDIR="$stage"
	"$stage/usr/local/bin/kpcm" serve --help
	grep -q '^ExecStart=/usr/local/bin/kpcm ' "$stage/usr/local/lib/systemd/system/kpcm.service"
	ls "$stage"/{etc/default/kpcm,usr/src/kpcm-*/dkms.conf}
	run -1 grep -rlF "$stage" "$stage"
	make -s uninstall DESTDIR="$stage"
	run -0 find "$stage" ! -type d -o -name '*kpcm*'
	[ "$output" = '' ]
}

@test "a private PREFIX holds everything, and edited settings survive" {
	make -s install DESTDIR="$stage" PREFIX=/opt/mine
	[ "$(cd "$stage" && echo */*)" = opt/mine ]
	grep -qx EnvironmentFile=-/opt/mine/etc/default/kpcm \
		"$stage/opt/mine/lib/systemd/system/kpcm.service"
	echo KPCM_PORT=1 >"$stage/opt/mine/etc/default/kpcm"
	make -s install DESTDIR="$stage" PREFIX=/opt/mine
	make -s uninstall DESTDIR="$stage" PREFIX=/opt/mine
	[ "$(find "$stage" ! -type d -exec cat {} +)" = KPCM_PORT=1 ]
}

@test "a folder with a space is refused before anything is removed" {
	mkdir "$stage"
	run -2 make -s uninstall DESTDIR="$stage $stage"
	[[ $output == *'cannot have a space'* ]]
	[ -d "$stage" ]
}

@test "Tab completes subcommands, options and their values" {
	make -s install-completion PREFIX="$stage"
	[ "$(offers 'kpcm s')" = 'serve stat' ]
	[ "$(offers 'kpcm pcm-me')" = pcm-memory ]
	[ "$(offers 'kpcm --en')" = --engine ]
	[ "$(offers 'kpcm doctor --v')" = --verify ]
	[ "$(offers 'kpcm serve --lis')" = --listen ]
	[ "$(offers 'kpcm pcm-memory --noch')" = --nochannel ]
	[ "$(offers 'kpcm list --format ')" = 'csv table' ]
	[ "$(offers 'kpcm --format=j')" = json ]
	[ "$(offers 'kpcm -m ipc,core_gh')" = ipc,core_ghz ]
	[ "$(offers 'kpcm stat --per socket,c')" = 'socket,core socket,cpu' ]
	[[ " $(offers 'kpcm -m ipc -- readel') " == *' readelf '* ]]
}
