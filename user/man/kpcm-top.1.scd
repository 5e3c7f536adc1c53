kpcm-top(1)

; SPDX-License-Identifier: LGPL-2.1-or-later

# NAME

kpcm-top - show processor counters live in a terminal

# SYNOPSIS

*kpcm top* [_option_...]

# DESCRIPTION

It shows each socket's IPC, frequency, memory bandwidth, power, temperature and
top-down split, then the memory channels, then the CPUs. Above 16 CPUs a map with
one column for each comes before their list.

A bar's scale grows to the highest value seen. A missing value is *-*, with its
reason in place of the bar. A star marks a value that was counted for only a part
of the period.

# OPTIONS

*-I*, *--interval* _time_
	From 100 ms to 1 h. The default is 1 s.

*-m*, *--metrics* _list_; *-e*, *--events* _list_; *-g*, *--group* _group_
	Show these instead. The metric *default* keeps the usual ones.

*-C*, *--cpus* _list_; *--via*, *--engine*, *--event-folder*
	As in *kpcm*(1).

# KEYS

*q*
	Quit.

*+*, *-*
	A longer or shorter period, from 100 ms to a minute.

*s*, *r*
	Sort the CPUs by the next column or by number; reverse the order.

*c*
	Show only the CPUs, or all again.

Space
	Pause, or go on.

Up, Down, *k*, *j*, Page Up, Page Down, Home, End
	Scroll.

# ENVIRONMENT

*NO_COLOR* turns colour off. Outside a UTF-8 locale the bars are ASCII.

# SEE ALSO

*kpcm*(1), *kpcm-serve*(1)
