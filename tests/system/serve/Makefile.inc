# SPDX-License-Identifier: LGPL-2.1-or-later
test-programs: $(BUILD)/tests/serve/scraper

$(BUILD)/tests/serve/scraper: tests/system/serve/scraper.c
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(USER_CFLAGS) $(LDFLAGS) -o $@ $<
