# SPDX-License-Identifier: GPL-2.0
Name: kpcm
Version: 0.1.0
Release: 1%{?dist}
Summary: Processor counter monitor
License: LGPL-2.1-or-later AND MIT
Source0: kpcm-%{version}.tar.gz
ExclusiveArch: x86_64 aarch64
BuildRequires: gcc make scdoc libpfm-devel
BuildRequires: pkgconfig(jansson) pkgconfig(libkmod) pkgconfig(libnl-genl-3.0)
BuildRequires: pkgconfig(libmicrohttpd) pkgconfig(ncursesw)
Requires(pre): /usr/sbin/groupadd
Recommends: kpcm-dkms

# These are opened on first use, so rpm does not see them.
%global opened libkmod.so.2()(64bit) libpfm.so.4()(64bit)
Requires: %{opened}

# Without Chart.js the exporter's page has no line charts.
%{!?chart_js: %global chart_js %(ls %{_datadir}/javascript/chart.js/chart.min.js 2>/dev/null)}
%global layout PREFIX=%{_prefix} LIBDIR=%{_libdir} WERROR= CHART_JS=%{?chart_js}
%global private %{_prefix}/lib/kpcm
%global __provides_exclude_from ^%{private}/
# The tables are included by the assembler, which link-time optimisation defers.
%global _lto_cflags %{nil}

# Not every distribution's rpm has systemd's macros.
%global booted [ -d /run/systemd/system ]
%define stop_unit() [ $1 != 0 ] || ! %{booted} || systemctl disable --now %1 || :
%define restart_unit() ! %{booted} || { systemctl daemon-reload; [ $1 = 0 ] || systemctl try-restart %1; } || :

%description
kpcm shows IPC, frequency, memory bandwidth, power and more, as a table, CSV,
JSON or Prometheus metrics, beside perf and the NMI watchdog. Members of the
group pcm need no root. Without the module in kpcm-dkms it counts through perf.

%package dkms
Summary: Processor counter monitor - kernel module
License: GPL-2.0-only
BuildArch: noarch
Requires: dkms kpcm = %{version}-%{release}

%description dkms
The module's source. DKMS builds it for each kernel whose headers are installed.

%package -n libkpcm
Summary: Processor counter monitor - library
License: LGPL-2.1-or-later
Requires: %{opened}

%description -n libkpcm
Turns processor counters into metrics, for a machine or for regions of code.

%package -n libkpcm-devel
Summary: Processor counter monitor - development files
License: LGPL-2.1-or-later AND GPL-2.0-only WITH Linux-syscall-note
Requires: libkpcm%{?_isa} = %{version}-%{release}

%description -n libkpcm-devel
Headers, the static library, man pages and examples.

%package compat-pcm
Summary: Processor counter monitor - in place of Intel PCM
BuildArch: noarch
Requires: kpcm = %{version}-%{release}
Conflicts: pcm

%description compat-pcm
Links at the paths of Intel PCM's tools, and the service pcm-sensor-server.

%package compat-likwid
Summary: Processor counter monitor - in place of likwid-perfctr
BuildArch: noarch
Requires: kpcm = %{version}-%{release}
# rpm cannot divert another package's file.
Conflicts: likwid

%description compat-likwid
A link at the path of likwid-perfctr.

%prep
%setup -q

%build
%{?set_build_flags}
%make_build %{layout} user man

%install
%make_install %{layout} install-package-links
# rpm finds dependencies and debugging information only in executable files.
chmod 755 %{buildroot}%{_libdir}/libkpcm.so.0 %{buildroot}%{private}/*.so

%pre
groupadd --force --system pcm

%post
if [ -S /run/udev/control ]; then
	udevadm control --reload || :
	udevadm trigger --subsystem-match=misc --sysname-match=pcm || :
fi

%preun
%stop_unit kpcm.service
# kpcm-dkms goes first, while the exporter still holds its module.
[ $1 != 0 ] || ! %{booted} || modinfo kpcm >/dev/null 2>&1 || rmmod kpcm 2>/dev/null || :

%postun
%restart_unit kpcm.service

%preun compat-pcm
%stop_unit pcm-sensor-server.service

%postun compat-pcm
%restart_unit pcm-sensor-server.service

# On an upgrade this runs after the old package has removed its builds.
%posttrans dkms
dkms add kpcm/%{version} || :
for headers in /lib/modules/*/build; do
	[ ! -d "$headers" ] ||
		dkms install kpcm/%{version} -k "$(basename "${headers%/build}")" || :
done
! %{booted} || modprobe --use-blacklist kpcm ||
	echo "The kpcm module is not loaded: 'kpcm doctor' says why." >&2

%preun dkms
[ $1 != 0 ] || ! %{booted} || [ ! -d /sys/module/kpcm ] || rmmod kpcm || :
dkms remove kpcm/%{version} --all || :

%post -n libkpcm -p /sbin/ldconfig
%postun -n libkpcm -p /sbin/ldconfig

%files
%license LICENSE
%doc README.md CHANGELOG.md docs
%{_bindir}/kpcm
%{private}
%{_datadir}/kpcm
%config(noreplace) %{_sysconfdir}/default/kpcm
%{_prefix}/lib/systemd/system/kpcm.service
%{_prefix}/lib/udev/rules.d/60-kpcm.rules
%{_datadir}/bash-completion/completions/kpcm
%{_mandir}/man1/kpcm*
%{_mandir}/man1/pmcarch.1*

%files dkms
%{_prefix}/src/kpcm-%{version}
%{_prefix}/lib/modules-load.d/kpcm.conf

%files -n libkpcm
%license LICENSE
%{_libdir}/libkpcm.so.*

%files -n libkpcm-devel
%doc user/examples
%{_includedir}/kpcm.h
%{_includedir}/linux/pcm.h
%{_libdir}/libkpcm.a
%{_libdir}/libkpcm.so
%{_libdir}/pkgconfig/kpcm.pc
%{_mandir}/man3/*

%files compat-pcm
%{_prefix}/lib/systemd/system/pcm-sensor-server.service
%{_prefix}/sbin/pcm*
%{_bindir}/pcm-client
%{_bindir}/pmu-query
%{_mandir}/man1/pcm*
%{_mandir}/man1/pmu-query.1*

%files compat-likwid
%{_bindir}/likwid-perfctr
%{_mandir}/man1/likwid-perfctr.1*
