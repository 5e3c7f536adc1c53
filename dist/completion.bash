# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# Bash completion for kpcm. Options and names come from the program itself.

# _kpcm_offer WORDS: those that continue the word, or the list's last item.
# Names can come from users' files, so nothing here expands them.
_kpcm_offer() {
	local head=${cur%"${cur##*,}"} word
	local -a choices
	IFS=$' \n' read -rd '' -a choices <<<"$1"
	for word in "${choices[@]}"; do
		[[ $head$word != "$cur"* || $word == *[^[:alnum:]_.:+-]* ]] ||
			COMPREPLY+=("$head$word")
	done
}

# _kpcm_names KIND FIELDS. Through perf, since a Tab must not load the module.
_kpcm_names() {
	"${words[0]}" list --via perf --format csv "$1" 2>/dev/null |
		tail -n +2 | cut -d , -f "$2" | tr , '\n' | sort -u
}

_kpcm_options() {
	"${words[0]}" "$1" --help 2>/dev/null |
		grep -oE '(^ +|, )--?[[:alnum:]][[:alnum:]_-]*' | tr -d ' ,'
}

# _kpcm_value SUBCOMMAND: fails unless the previous word takes a value.
_kpcm_value() {
	case $1:$prev in
	pcm*) return 1 ;;
	*:-g | *:--group)
		_kpcm_offer "$(_kpcm_names groups 1)"
		[ ${#COMPREPLY[@]} -gt 0 ] || _filedir
		;;
	likwid*) return 1 ;;
	*:-m | *:--metrics) _kpcm_offer "all $(_kpcm_names metrics 1,2)" ;;
	*:-e | *:--events) _kpcm_offer "$(_kpcm_names events 1)" ;;
	*:--per) _kpcm_offer 'system socket core cpu unit' ;;
	list:--format) _kpcm_offer 'table csv' ;;
	*:--format) _kpcm_offer 'table csv json pdh' ;;
	*:--via) _kpcm_offer 'auto ioctl netlink perf' ;;
	*:--engine) _kpcm_offer 'auto shared direct' ;;
	*:--event-folder | *:--cgroup) _filedir -d ;;
	*:-o | *:--output | *:--certificate | *:--key) _filedir ;;
	stat:-p | *:--pid) _pids ;;
	*) return 1 ;;
	esac
}

_kpcm() {
	local subcommands='stat list doctor top serve @TOOLS@'
	local cur prev words cword split subcommand=stat i
	_init_completion -s || return

	for ((i = 1; i < COMP_CWORD; i++)); do
		[ "${COMP_WORDS[i]}" = -- ] || continue
		_command_offset $((i + 1))
		return
	done
	[[ $cword = 1 || " $subcommands " != *" ${words[1]} "* ]] ||
		subcommand=${words[1]}

	if _kpcm_value "$subcommand" || [ "$split" = true ]; then
		return
	elif [[ $cur == -* ]]; then
		_kpcm_offer "$(_kpcm_options "$subcommand")"
	elif [ "$cword" = 1 ]; then
		_kpcm_offer "$subcommands"
	elif [ "$subcommand" = list ]; then
		_kpcm_offer 'metrics groups events units'
	else
		compopt -o default 2>/dev/null
	fi
}

complete -F _kpcm kpcm
