# SPDX-License-Identifier: GPL-2.0
test-programs: $(BUILD)/tests/bench/load

$(BUILD)/tests/bench/load: tests/bench/load.c
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(USER_CFLAGS) $(LDFLAGS) -o $@ $< -pthread
