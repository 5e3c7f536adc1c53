# SPDX-License-Identifier: GPL-2.0
# The fault tests' programs. Static ones start much sooner in a guest.

STRESS_PROGRAMS := $(addprefix $(BUILD)/tests/stress/,\
	churn crowd requests requests32 starve witness)
STRESS_WIRE := tests/stress/wire.c tests/stress/wire.h include/uapi/linux/pcm.h

stress-programs: user $(BUILD)/tests/system/client $(STRESS_PROGRAMS)

define link-stress
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(USER_CFLAGS) $(1) -static -o $@ \
		$(filter %.c,$^) -pthread -lm
endef

$(BUILD)/tests/stress/%: tests/stress/%.c $(STRESS_WIRE)
	$(call link-stress)

# gcc-multilib has this folder's link, but excludes the cross compiler.
$(BUILD)/tests/stress/%32: tests/stress/%.c $(STRESS_WIRE)
	$(call link-stress,-m32 -idirafter /usr/include/x86_64-linux-gnu)

stress:
	@tests/stress/all

.PHONY: stress-programs stress
