# SPDX-License-Identifier: LGPL-2.1-or-later
test-programs: $(BUILD)/tests/groups/threads

$(BUILD)/tests/groups/threads: tests/system/groups/threads.c
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(USER_CFLAGS) $(LDFLAGS) -o $@ $< -pthread
