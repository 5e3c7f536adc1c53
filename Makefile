# SPDX-License-Identifier: GPL-2.0
# User space builds into $(BUILD). The module builds through Kbuild.

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
BUILD ?= build
PREFIX ?= /usr/local
RIG_KERNELS ?= 6.1 6.12

all: user

include user/Makefile.inc
-include tests/*/Makefile.inc

# The module, and its KUnit twin, for each of the rig's kernels.
modules: $(RIG_KERNELS:%=module-%)
kunit: $(RIG_KERNELS:%=kunit-%)

module-%:
	tests/build-module $* $(BUILD)/kmod/$*

kunit-%: module-%
	KPCM_KUNIT=1 tests/build-module $* $(BUILD)/kmod/$*

SYSTEM_PROGRAMS := $(patsubst tests/system/module/%.c,$(BUILD)/tests/system/%,\
	$(wildcard tests/system/module/*.c))
test-programs: user unit $(SYSTEM_PROGRAMS)

$(BUILD)/tests/system/%: $(BUILD)/obj/tests/system/module/%.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(LIB_LIBS) -lcmocka

DKMS_SOURCE = $(DESTDIR)/usr/src/kpcm-$(VERSION)
UDEV_RULE = $(DESTDIR)/usr/lib/udev/rules.d/60-kpcm.rules
MODULES_LOAD = $(DESTDIR)/usr/lib/modules-load.d/kpcm.conf

install: install-user install-module
uninstall: uninstall-user uninstall-module

# Only the source: DKMS builds it, for every kernel.
install-module:
	rm -rf $(DKMS_SOURCE)
	for file in dkms.conf Kbuild kmod/objects.mk kmod/probe \
		include/uapi/linux/pcm.h \
		$(filter-out kmod/probed.h,$(wildcard kmod/*.[ch] kmod/*/*.[ch])); \
		do install -Dm644 $$file $(DKMS_SOURCE)/$$file || exit; done
	install -Dm644 dist/60-kpcm.rules $(UDEV_RULE)
	install -Dm644 dist/modules-load.conf $(MODULES_LOAD)

uninstall-module:
	rm -rf $(DKMS_SOURCE) $(UDEV_RULE) $(MODULES_LOAD)

lint:
	USER_CPPFLAGS='$(subst ','\'',$(USER_CPPFLAGS))' tests/lint $(LINTER)

test:
	@tests/all

demo:
	@tests/demo

bench:
	@tests/bench/all

clean:
	rm -rf $(BUILD)

.PHONY: all modules kunit test-programs install uninstall install-module \
	uninstall-module lint test demo bench clean
