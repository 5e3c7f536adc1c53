# SPDX-License-Identifier: LGPL-2.1-or-later
# The tool on a made-up machine of any size.

SYNTHETIC_OBJECT := $(BUILD)/obj/tests/scale/synthetic.o
unit: $(BUILD)/tests/scale/kpcm

$(BUILD)/tests/scale/kpcm: $(SYNTHETIC_OBJECT) $(TOOL_OBJECTS) $(BUILD)/lib/libkpcm.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--wrap=kpcm_open -o $@ $^ $(TOOL_LIBS)

-include $(SYNTHETIC_OBJECT:.o=.d)
