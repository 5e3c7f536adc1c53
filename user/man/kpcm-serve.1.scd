kpcm-serve(1)

; SPDX-License-Identifier: LGPL-2.1-or-later

# NAME

kpcm-serve - serve processor counters to Prometheus and to browsers

# SYNOPSIS

*kpcm serve* [_option_...]++
*pcm-sensor-server* [_option_...]

# DESCRIPTION

Both listen on 127.0.0.1, port 9738, until *-l* and *-p* say otherwise. There is
no password. Members of the group *pcm* need no other privilege. They sample once
a second; a request formats the latest sample and interrupts no other CPU.

*kpcm serve* follows Prometheus's conventions. *pcm-sensor-server* has the
options, URLs, names and JSON tree of Intel PCM's server.

# OPTIONS OF KPCM SERVE

*-l*, *--listen* _address_
	Numeric. *0.0.0.0* is all of IPv4, and *::* all of both versions.

*-p*, *--port* _number_
	0 takes any that is free.

*--certificate* _file_, *--key* _file_
	Serve only HTTPS, with TLS 1.2 or later. Both are PEM.

*-m*, *--metrics* _list_
	Metrics and families of them, in place of the default ones: IPC, frequency,
	busy time, last-level cache, memory bandwidth, power and temperature. The
	word *default* keeps those. Repeatable.

*-e*, *--events* _list_; *-g*, *--group* _group_
	Events, and the metrics of a LIKWID group. Their names go in labels.

*--per* _list_
	Any of *system*, *socket*, *unit*, *core* and *cpu*; by default the
	first three. Each has names of its own, such as kpcm_socket_cycles_total.

*-I*, *--interval* _time_
	Under a second, it adds histograms of each socket's memory bandwidth and IPC
	over such periods. Other series still change once a second. Above a second,
	it is their period.

*--via*, *--engine*, *--event-folder*
	As in *kpcm*(1).

# OPTIONS OF PCM-SENSOR-SERVER

*-l*, *--listen* _address_; *-p* _number_
	As above, but port 0 is 9738.

*-4*, *--ipv4*
	Refuse an address that is not IPv4.

*-d*
	Run in the background, once all has been set up.

*-s*; *-C*, *--certificateFile* _file_; *-P*, *--privateKeyFile* _file_
	Serve only HTTPS.

*-R*, *--real-time*
	Run under SCHED_RR, at the lowest priority.

*-D*, *--debug* _level_
	Above 0, tell each request on standard error.

*--pcie*
	Add the columns of *pcm-pcie*, which share the cache's counters in turns.

*-r*, *--reset*, *-silent*, *-force-rtm-abort-mode*
	These do nothing.

# URLS

*/*
	Live charts. In *pcm-sensor-server*, totals instead if the header Accept
	names application/json or text/plain; version=0.0.4.

*/metrics*
	For Prometheus. A missing value is an absent series.

*/persecond*[*/*_seconds_]
	Only in *pcm-sensor-server*: the change over the last 1 to 30 seconds, in
	the format that Accept names.

*/sample.json*, */sample.csv*
	The page's latest second, as *kpcm stat* writes it. With *?next*, the
	coming one.

*/dashboard/prometheus*, */dashboard/influxdb*
	Dashboards for Grafana.

# LIMITS

Past 256 connections a request gets status 429, with a head past 16 KiB 431 or
414, and with a body 413. A connection ends after 10 s with no progress or no
whole request.

# FILES

/etc/default/kpcm
	The address, port and options of kpcm.service and pcm-sensor-server.service.

/usr/share/kpcm
	The dashboards, a scrape configuration and alert rules.

# EXIT STATUS

0 after SIGINT, SIGTERM or SIGHUP. *kpcm serve* exits 2 for bad usage and 1 for
any other failure. *pcm-sensor-server* exits 1 for a bad address or no counters,
2 for a bad number, 3 for the certificate, 4 for the key, 5 if *-s* lacks one of
them, 6 if *-R* is refused, and 255 for an unknown option or a port that it
cannot have.

# SEE ALSO

*kpcm*(1), *kpcm-top*(1), *kpcm-pcm*(1)
