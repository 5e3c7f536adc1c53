/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PCI functions, as sysfs shows them to anyone. */
#ifndef PCI_H
#define PCI_H

#include <glob.h>
#include <stdbool.h>
#include <stddef.h>

#define PCI_FOLDER "/sys/bus/pci/devices"
#define PCI_INTEL 0x8086

/* The first line of a file of sysfs. False, and empty, if there is none. */
__attribute__((format(printf, 3, 4))) bool read_line(char *line, int size,
						     const char *format, ...);

/* An attribute of the function at @address, "0000:17:00.0"; or -1. */
long pci_number(const char *address, const char *attribute);

/* The addresses of all functions, or of Intel's with one id. Use globfree(). */
void pci_find(glob_t *found, long intel_device);

static inline const char *pci_address(const glob_t *found, size_t index)
{
	return found->gl_pathv[index] + sizeof(PCI_FOLDER);
}

/* "Gen3 x16 8086:2030 pcieport": its link, its ids and its driver. */
void pci_describe(const char *address, char text[128]);

#endif /* PCI_H */
