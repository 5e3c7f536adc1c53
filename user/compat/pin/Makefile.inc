# SPDX-License-Identifier: LGPL-2.1-or-later
# The library that likwid-perfctr -C preloads. The tool finds it from its own
# folder, so its place does not follow LIBDIR.

PIN := lib/kpcm/pin.so

user: $(BUILD)/$(PIN)
install-user: install-pin
uninstall-user: uninstall-pin

$(BUILD)/$(PIN): user/compat/pin/pin.c user/compat/pin/pin.h
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(USER_CPPFLAGS) $(USER_CFLAGS) $(LDFLAGS) -fPIC -shared \
		-o $@ $< -ldl -pthread

install-pin: $(BUILD)/$(PIN)
	install -Dm644 $< $(DESTDIR)$(PREFIX)/$(PIN)

uninstall-pin:
	rm -f $(DESTDIR)$(PREFIX)/$(PIN)

.PHONY: install-pin uninstall-pin
