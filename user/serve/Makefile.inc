# SPDX-License-Identifier: LGPL-2.1-or-later
# The exporter and "top": programs that kpcm finds from its own folder.

# Chart.js 3, which goes into the exporter. Without it the page has no charts.
CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js

LIVE_PROGRAMS := lib/kpcm/kpcm-serve lib/kpcm/kpcm-top
FLEET_FILES := grafana-dashboard.json grafana-influxdb.json prometheus.yml \
	alerts.yml
VIEW_OBJECTS := $(addprefix $(BUILD)/obj/user/serve/,choice.o table.o view.o)

user: $(addprefix $(BUILD)/,$(LIVE_PROGRAMS))
install-user: install-live
uninstall-user: uninstall-live

$(BUILD)/obj/user/serve/site.o: USER_CFLAGS += \
	$(if $(CHART_JS),-DCHART_JS='"$(CHART_JS)"')
$(BUILD)/obj/user/serve/site.o: $(CHART_JS) $(wildcard user/serve/page/*) \
	$(wildcard dist/grafana-*.json)
$(BUILD)/obj/user/serve/view.o: user/serve/view.txt
$(BUILD)/obj/user/serve/series.o: user/serve/series.txt user/serve/units.txt
$(BUILD)/obj/user/serve/sensor_values.o: user/serve/sensor.txt

# From an archive, each program takes only the parts of the tool that it uses.
$(BUILD)/obj/tool.a: $(filter-out %/main.o,$(TOOL_OBJECTS))
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/lib/kpcm/kpcm-serve: PACKAGE := libmicrohttpd
$(BUILD)/lib/kpcm/kpcm-serve: $(call objects,user/serve/*.c)
$(BUILD)/lib/kpcm/kpcm-top: PACKAGE := ncursesw
$(BUILD)/lib/kpcm/kpcm-top: $(call objects,user/top/*.c) $(VIEW_OBJECTS)

$(addprefix $(BUILD)/,$(LIVE_PROGRAMS)): $(BUILD)/obj/tool.a \
		$(BUILD)/lib/libkpcm.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@.new $(filter %.o,$^) $(filter %.a,$^) \
		$(shell $(PKG_CONFIG) --libs $(PACKAGE)) $(TOOL_LIBS) && mv $@.new $@

install-live: $(addprefix $(BUILD)/,$(LIVE_PROGRAMS))
	install -Dt $(DESTDIR)$(PREFIX)/lib/kpcm $^
	install -Dm644 -t $(DESTDIR)$(PREFIX)/share/kpcm \
		$(addprefix dist/,$(FLEET_FILES))

uninstall-live:
	rm -f $(addprefix $(DESTDIR)$(PREFIX)/,$(LIVE_PROGRAMS) \
		$(addprefix share/kpcm/,$(FLEET_FILES)))

.PHONY: install-live uninstall-live
