# SPDX-License-Identifier: GPL-2.0
# User space builds into $(BUILD). The module builds through Kbuild.

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
BUILD ?= build
PREFIX ?= /usr/local
RIG_KERNELS ?= 6.1 6.12

all: user

-include user/Makefile.inc

# The module for each of the rig's kernels, each in a tree of links to the
# source, since kbuild writes beside what it compiles.
modules: $(RIG_KERNELS:%=module-%)

module-%:
	+tests/build-module $* $(BUILD)/kmod/$*

lint:
	USER_CPPFLAGS='$(subst ','\'',$(USER_CPPFLAGS))' tests/lint

test:
	tests/all

clean:
	rm -rf $(BUILD)

.PHONY: all user modules lint test clean
