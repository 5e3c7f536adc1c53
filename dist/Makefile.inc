# SPDX-License-Identifier: GPL-2.0
# Installing what is not compiled, and the archive and packages of a release.

# Half of such a name would reach rm.
ifneq ($(word 2,$(DESTDIR)$(PREFIX)/)$(word 2,$(BUILD)),)
$(error DESTDIR, PREFIX and BUILD cannot have a space in them)
endif

# DKMS looks only in /usr/src. A private PREFIX keeps everything inside itself.
system_wide = $(filter /usr /usr/local,$(PREFIX:%/=%))
DKMS_DIR ?= $(if $(system_wide),/usr,$(PREFIX))/src
CONFIG_DIR ?= $(if $(system_wide),,$(PREFIX))/etc
# Holds udev/, systemd/ and modules-load.d/.
SYSTEM_LIBDIR ?= $(PREFIX)/lib

RELEASE = kpcm-$(VERSION)
DKMS_SOURCE = $(DESTDIR)$(DKMS_DIR)/$(RELEASE)
UDEV_RULE = $(DESTDIR)$(SYSTEM_LIBDIR)/udev/rules.d/60-kpcm.rules
MODULES_LOAD = $(DESTDIR)$(SYSTEM_LIBDIR)/modules-load.d/kpcm.conf
COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/kpcm
UNITS := kpcm.service pcm-sensor-server.service
UNIT_DIR = $(DESTDIR)$(SYSTEM_LIBDIR)/systemd/system
SETTINGS = $(CONFIG_DIR)/default/kpcm

install: install-user install-module
uninstall: uninstall-user uninstall-module
	for folder in $(addprefix $(DESTDIR)$(PREFIX)/,lib/kpcm share/kpcm); do \
		[ ! -d $$folder ] || rmdir --ignore-fail-on-non-empty $$folder; done

install-user: install-completion install-units
uninstall-user: uninstall-completion uninstall-units

# Only the source: DKMS builds it, for every kernel.
install-module:
	rm -rf $(DKMS_SOURCE)
	for file in dkms.conf Kbuild kmod/objects.mk \
		include/uapi/linux/pcm.h \
		$(filter-out kmod/probed.h,$(wildcard kmod/*.[ch] kmod/*/*.[ch])); \
		do install -Dm644 $$file $(DKMS_SOURCE)/$$file || exit; done
	install kmod/probe $(DKMS_SOURCE)/kmod
	install -Dm644 dist/60-kpcm.rules $(UDEV_RULE)
	install -Dm644 dist/modules-load.conf $(MODULES_LOAD)

uninstall-module:
	rm -rf $(DKMS_SOURCE) $(UDEV_RULE) $(MODULES_LOAD)

install-completion:
	sed 's/@TOOLS@/$(notdir $(LINKS))/' dist/completion.bash | \
		install -Dm644 /dev/stdin $(COMPLETION)

uninstall-completion:
	rm -f $(COMPLETION)

# Settings that have been edited are neither replaced nor removed.
install-units:
	for unit in $(UNITS); do \
		sed -e 's,/usr/bin/kpcm,$(PREFIX)/bin/kpcm,' \
			-e 's,/etc/default/kpcm,$(SETTINGS),' dist/$$unit | \
		install -Dm644 /dev/stdin $(UNIT_DIR)/$$unit || exit; done
	[ -e $(DESTDIR)$(SETTINGS) ] || \
		install -Dm644 dist/kpcm.default $(DESTDIR)$(SETTINGS)

uninstall-units:
	rm -f $(addprefix $(UNIT_DIR)/,$(UNITS))
	! cmp -s dist/kpcm.default $(DESTDIR)$(SETTINGS) || rm $(DESTDIR)$(SETTINGS)

# For packagers: the replaced tools, where distributions have the originals.
# likwid-perfctr's page has a name that LIKWID's own does not take.
install-package-links: install-user
	gzip -9nf $(foreach page,$(MAN_PAGES),$(call man_path,$(page)))
	install -d $(DESTDIR)$(PREFIX)/sbin
	cd $(DESTDIR)$(PREFIX) && \
	for tool in $(filter pcm% pmu-query likwid-perfctr,$(notdir $(LINKS))); do \
		folder=sbin page=pcm section=1; \
		case $$tool in \
		likwid-perfctr) folder=bin page=$$tool section=1kpcm ;; \
		pcm-client | pmu-query) folder=bin ;; \
		pcm-sensor-server) page=serve ;; \
		esac; \
		ln -sfr bin/kpcm $$folder/$$tool && \
		ln -sf kpcm-$$page.1.gz share/man/man1/$$tool.$$section.gz || exit; \
	done

ARCHIVE = $(BUILD)/$(RELEASE).tar.gz
# An unpacked archive has no repository to ask.
list_sources = $(if $(wildcard .git),git ls-files -z,\
	find . \( -path ./build -o -samefile $(BUILD) \) -prune -o ! -type d -printf '%P\0')

# The same sources give the same bytes.
dist:
	@mkdir -p $(BUILD)
	$(list_sources) >$(BUILD)/sources
	LC_ALL=C sort -z $(BUILD)/sources | tar -czf $(ARCHIVE) --null -T - \
		--transform 's,^,$(RELEASE)/,S' --owner 0 --group 0 --numeric-owner \
		--mode u+rw,go=rX \
		--mtime "$$(sed -n '/^ -- /{s/.*>  //p;q}' debian/changelog)"

# The variables of this make would override those of the packages' own.
afresh = env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u PREFIX -u DESTDIR

deb: dist
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb
	tar -xf $(ARCHIVE) -C $(BUILD)/deb
	cd $(BUILD)/deb/$(RELEASE) && $(afresh) dpkg-buildpackage -b --no-sign
	rm -rf $(BUILD)/deb/$(RELEASE)

# On Debian, rpm does not know what is installed.
RPM_FLAGS ?= $(if $(wildcard /etc/debian_version),--nodeps)

rpm: dist
	rm -rf $(BUILD)/rpm
	$(afresh) rpmbuild -tb $(RPM_FLAGS) --define '_topdir $(abspath $(BUILD))/rpm' \
		--define '_rpmdir %{_topdir}' \
		--define '_build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' \
		$(ARCHIVE)

.PHONY: install uninstall install-module uninstall-module install-completion \
	uninstall-completion install-units uninstall-units install-package-links \
	dist deb rpm
