# SPDX-License-Identifier: LGPL-2.1-or-later
# The library that "likwid-perfctr -m" preloads. The tool finds it from its own
# folder. It has its own copy of libkpcm, so that it needs no search path.

MARKERS := lib/kpcm/markers.so

user: $(BUILD)/$(MARKERS)
install-user: install-markers
uninstall-user: uninstall-markers

$(BUILD)/obj/user/markers/markers.o: USER_CFLAGS += -fPIC
$(BUILD)/$(MARKERS): $(BUILD)/obj/user/markers/markers.o $(BUILD)/lib/libkpcm.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs,--exclude-libs,ALL \
		-o $@.new $^ $(LIB_LIBS) && mv $@.new $@

install-markers: $(BUILD)/$(MARKERS)
	install -Dm644 $< $(DESTDIR)$(PREFIX)/$(MARKERS)

uninstall-markers:
	rm -f $(DESTDIR)$(PREFIX)/$(MARKERS)

.PHONY: install-markers uninstall-markers
