# SPDX-License-Identifier: GPL-2.0
BENCH_PROGRAMS := $(addprefix $(BUILD)/tests/bench/,load punctual)
test-programs: $(BENCH_PROGRAMS)

$(BENCH_PROGRAMS): $(BUILD)/tests/bench/%: tests/bench/%.c
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(USER_CFLAGS) $(LDFLAGS) -o $@ $< -pthread
