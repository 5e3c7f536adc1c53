# SPDX-License-Identifier: GPL-2.0
# PXB gives each socket a root bus, and links only with the four after it.
CONFIG_Q35=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_9P=y
CONFIG_VIRTIO_SERIAL=y
CONFIG_PXB=y
CONFIG_PCIE_PORT=y
CONFIG_CXL=y
CONFIG_MEM_DEVICE=y
CONFIG_CXL_MEM_DEVICE=y
