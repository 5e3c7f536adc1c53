# SPDX-License-Identifier: LGPL-2.1-or-later
# The programs that the tests and benchmarks of code regions run.

REGION_TESTS := $(BUILD)/tests/regions
test-programs: $(addprefix $(REGION_TESTS)/,scenes cost)

$(REGION_TESTS)/%: tests/system/regions/%.c tests/system/regions/loop.h include/kpcm.h \
		| $(BUILD)/lib/libkpcm.so
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(USER_CFLAGS) $(LDFLAGS) -o $@ $< -pthread \
		-L$(BUILD)/lib -lkpcm -Wl,-z,now,-rpath,'$$ORIGIN/../../lib'

# The library's sources go in, so that the sanitizer sees all of it.
test-programs: $(addprefix $(REGION_TESTS)/stress-,thread address)
$(REGION_TESTS)/stress-%: tests/system/regions/stress.c $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) -g -fsanitize=$* -o $@ $< \
		$(wildcard user/lib/*.c) $(LIB_LIBS)
