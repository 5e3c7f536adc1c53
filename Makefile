# SPDX-License-Identifier: GPL-2.0
# User space builds into $(BUILD). The module builds through Kbuild.

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
BUILD ?= build
PREFIX ?= /usr/local
RIG_KERNELS ?= 6.1 6.12

all: user

include user/Makefile.inc
include dist/Makefile.inc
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

.PHONY: all modules kunit test-programs lint test demo bench clean
