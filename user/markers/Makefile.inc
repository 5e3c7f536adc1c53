# SPDX-License-Identifier: LGPL-2.1-or-later
# The library that "likwid-perfctr -m" preloads.

MARKERS := libkpcm-markers.so
user: $(BUILD)/lib/$(MARKERS)

$(BUILD)/obj/user/markers/markers.o: USER_CFLAGS += -fPIC

$(BUILD)/lib/$(MARKERS): $(BUILD)/obj/user/markers/markers.o \
		$(BUILD)/lib/$(SONAME)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs,-rpath,'$$ORIGIN' \
		-o $@ $^

install-user: install-markers
install-markers: $(BUILD)/lib/$(MARKERS)
	install -Dm644 $< $(DESTDIR)$(LIBDIR)/$(MARKERS)

uninstall-user: uninstall-markers
uninstall-markers:
	rm -f $(DESTDIR)$(LIBDIR)/$(MARKERS)

.PHONY: install-markers uninstall-markers
