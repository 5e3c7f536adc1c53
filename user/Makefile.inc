# SPDX-License-Identifier: LGPL-2.1-or-later
# The library, the tool, the examples, their man pages and their unit tests.

CFLAGS ?= -O2 -g
WERROR ?= -Werror
PKG_CONFIG ?= pkg-config
LIBDIR ?= $(PREFIX)/lib
SONAME := libkpcm.so.0

# libkmod and libpfm4 are opened on first use, so they are not linked.
LIB_PACKAGES := libnl-genl-3.0 jansson
LIB_LIBS = $(shell $(PKG_CONFIG) --libs $(LIB_PACKAGES)) -lm -ldl -pthread
TOOL_LIBS = $(LIB_LIBS)

USER_CPPFLAGS := -D_GNU_SOURCE -DKPCM_VERSION='"$(VERSION)"' -Iinclude \
	-Iinclude/uapi -Iuser $(patsubst -I%,-isystem %,\
	$(shell $(PKG_CONFIG) --silence-errors --cflags $(LIB_PACKAGES)))
USER_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes $(WERROR) $(CFLAGS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
LIB_OBJECTS := $(call objects,user/lib/*.c)
TOOL_OBJECTS := $(call objects,user/cli/*.c user/compat/*.c)
EXAMPLES := $(patsubst user/%.c,$(BUILD)/%,$(wildcard user/examples/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_HELPERS := $(filter-out %_test.o,$(call objects,tests/unit/*.c))
MAN_PAGES := $(patsubst user/%.scd,$(BUILD)/%,$(wildcard user/man/*.scd))

user: $(if $(TOOL_OBJECTS),$(BUILD)/bin/kpcm) $(BUILD)/lib/libkpcm.so \
	$(BUILD)/lib/libkpcm.a $(BUILD)/lib/kpcm.pc $(EXAMPLES)
man: $(MAN_PAGES)
unit: $(UNIT_TESTS) $(BUILD)/tests/system/tool/loops

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(USER_CPPFLAGS) $(USER_CFLAGS) -MMD -MP -c -o $@ $<

$(LIB_OBJECTS): USER_CFLAGS += -fPIC -fvisibility=hidden \
	-fno-semantic-interposition
$(BUILD)/obj/user/lib/tables.o: $(wildcard user/data/*.txt)
$(BUILD)/obj/user/lib/tables.o: user/data/groups/events.txt
$(BUILD)/obj/user/lib/group_builtin.o: user/data/groups/builtin.txt

$(BUILD)/lib/libkpcm.a: $(LIB_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/lib/$(SONAME): $(LIB_OBJECTS) user/lib/libkpcm.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,defs \
		-Wl,-z,nodelete \
		-Wl,--version-script=user/lib/libkpcm.map -o $@ \
		$(LIB_OBJECTS) $(LIB_LIBS)

$(BUILD)/lib/libkpcm.so: $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) $@

pkg_config_file = sed -e '/^\# /d' -e 's|@PREFIX@|$(PREFIX)|' \
	-e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(VERSION)|' \
	user/lib/kpcm.pc.in

$(BUILD)/lib/kpcm.pc: user/lib/kpcm.pc.in dkms.conf
	@mkdir -p $(@D)
	$(pkg_config_file) >$@

# The rename spares whoever is running the old one.
$(BUILD)/bin/kpcm: $(TOOL_OBJECTS) $(BUILD)/lib/libkpcm.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@.new $^ $(TOOL_LIBS) && mv $@.new $@

$(BUILD)/examples/netlink: EXAMPLE_LIBS = \
	$(shell $(PKG_CONFIG) --libs libnl-genl-3.0)
$(BUILD)/examples/%: $(BUILD)/obj/user/examples/%.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(EXAMPLE_LIBS)

$(BUILD)/tests/unit/%_test: $(BUILD)/obj/tests/unit/%_test.o $(UNIT_HELPERS) \
		$(filter-out %/main.o,$(TOOL_OBJECTS)) $(BUILD)/lib/libkpcm.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS) -lcmocka

$(BUILD)/tests/system/tool/loops: $(BUILD)/obj/tests/system/tool/loops.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -pthread

$(BUILD)/man/%: user/man/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@.new && mv $@.new $@

man_path = $(DESTDIR)$(PREFIX)/share/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))

install-user: user man
	install -D $(BUILD)/bin/kpcm $(DESTDIR)$(PREFIX)/bin/kpcm
	install -Dm644 include/kpcm.h $(DESTDIR)$(PREFIX)/include/kpcm.h
	install -Dm644 include/uapi/linux/pcm.h \
		$(DESTDIR)$(PREFIX)/include/linux/pcm.h
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	install -m644 $(BUILD)/lib/$(SONAME) $(BUILD)/lib/libkpcm.a \
		$(DESTDIR)$(LIBDIR)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libkpcm.so
	$(pkg_config_file) >$(DESTDIR)$(LIBDIR)/pkgconfig/kpcm.pc
	$(foreach page,$(MAN_PAGES),\
		install -Dm644 $(page) $(call man_path,$(page)) &&) true

uninstall-user:
	rm -f $(addprefix $(DESTDIR)$(PREFIX)/,bin/kpcm include/kpcm.h \
		include/linux/pcm.h) $(addprefix $(DESTDIR)$(LIBDIR)/,$(SONAME) \
		libkpcm.so libkpcm.a pkgconfig/kpcm.pc) \
		$(foreach page,$(MAN_PAGES),$(call man_path,$(page)))

# Links with the replaced tools' names. They install separately, so that kpcm
# can stand beside the originals. A file that is not such a link is left alone.
LINK_DIR ?= $(PREFIX)/bin
LINK_TARGET ?= $(PREFIX)/bin/kpcm
LINKS = $(addprefix $(DESTDIR)$(LINK_DIR)/,\
	$(shell sed -n 's/^\t{ "\([^"]*\)".*/\1/p' user/compat/tools.c))
is_our_link = [ "$$(readlink $$link)" = $(LINK_TARGET) ]

install-links:
	install -d $(DESTDIR)$(LINK_DIR)
	for link in $(LINKS); do \
		$(is_our_link) || ln -sT $(LINK_TARGET) $$link || exit; done

uninstall-links:
	for link in $(LINKS); do ! $(is_our_link) || rm $$link || exit; done

include user/markers/Makefile.inc

include user/compat/pin/Makefile.inc

include user/serve/Makefile.inc

USER_OBJECTS := $(call objects,user/*/*.c tests/unit/*.c)
.SECONDARY: $(USER_OBJECTS)
-include $(USER_OBJECTS:.o=.d)

.PHONY: user man unit install-user uninstall-user install-links uninstall-links
