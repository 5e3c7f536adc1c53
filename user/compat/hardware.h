/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Any register, through the kernel's own devices. The module has no part. */
#ifndef HARDWARE_H
#define HARDWARE_H

#include <stdbool.h>
#include <stdint.h>

struct hardware_register {
	int fd; /* -1 if it is mapped */
	uint64_t offset;
	unsigned int size; /* 2, 4 or 8 bytes */
	void *page;
};

/* These die if the device cannot be opened. */
void open_msr(struct hardware_register *reg, unsigned int cpu, uint32_t address,
	      bool write);
void open_pci(struct hardware_register *reg, const char *function,
	      uint64_t offset, unsigned int size, bool write);
void open_mmio(struct hardware_register *reg, uint64_t address,
	       unsigned int size, bool write);
void close_register(struct hardware_register *reg);

/* False, with errno, if that fails. */
bool read_register(const struct hardware_register *reg, uint64_t *value);
bool write_register(const struct hardware_register *reg, uint64_t value);

#endif /* HARDWARE_H */
