# SPDX-License-Identifier: GPL-2.0
include $(src)/kmod/objects.mk

obj-m := kpcm.o
kpcm-y := $(kpcm-objects) kmod/main.o kmod/chardev.o kmod/netlink.o \
	kmod/stream.o
