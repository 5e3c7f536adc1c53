# SPDX-License-Identifier: GPL-2.0
# Too slow for "make test", and both need root.

test-install:
	tests/install-packages tests/rig/packages
	bats --timing tests/packaging/clean-root

test-flavours:
	tests/packaging/flavours

.PHONY: test-install test-flavours
