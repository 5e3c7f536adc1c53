# SPDX-License-Identifier: GPL-2.0
# All of the module but its entry points, which the KUnit module replaces.

kpcm-parts := buffers counter feed fold hotplug layout pacer parking pipeline \
	query quota request sampler session site tally thread topology unit \
	engine/bank engine/direct engine/free engine/pmus engine/rota \
	engine/shared
ifdef CONFIG_X86
kpcm-parts += engine/audit engine/direct_core engine/direct_uncore \
	engine/regs engine/turns cpu/x86 cpu/amd cpu/intel cpu/intel_core \
	cpu/intel_client cpu/intel_discovery cpu/intel_locate cpu/haswell \
	cpu/skylake cpu/icelake cpu/sapphire
else
kpcm-parts += cpu/arm
endif
kpcm-objects := $(kpcm-parts:%=kmod/%.o)

kpcm-version := $(shell sed -n 's/^PACKAGE_VERSION=//p' $(src)/dkms.conf)
ccflags-y := -I$(src)/include -I$(src)/kmod -I$(obj)/kmod \
	-DKPCM_VERSION='$(kpcm-version)'

quiet_cmd_probe = PROBE   $@
      cmd_probe = $(CONFIG_SHELL) $< $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
		  $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) >$@

$(obj)/kmod/probed.h: $(src)/kmod/probe FORCE
	$(call if_changed,probe)

targets += kmod/probed.h
$(addprefix $(obj)/,$(kpcm-objects) kmod/main.o kmod/chardev.o \
	kmod/netlink.o kmod/stream.o): $(obj)/kmod/probed.h
