// SPDX-License-Identifier: LGPL-2.1-or-later
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/cli.h"
#include "hardware.h"
#include "pci.h"

static int open_device(const char *path, bool write, const char *if_absent)
{
	int fd = open(path, (write ? O_RDWR : O_RDONLY) | O_SYNC | O_CLOEXEC);

	if (fd < 0)
		die(EXIT_FAILURE, "cannot open %s: %s; %s", path,
		    strerror(errno),
		    errno == EACCES || errno == EPERM ?
			    "it needs root, and a kernel that is not locked down" :
			    if_absent);
	return fd;
}

static void check_aligned(uint64_t offset, unsigned int size)
{
	if (offset % size)
		die(EXIT_FAILURE, "%#" PRIx64 " is not a multiple of %u",
		    offset, size);
}

void open_msr(struct hardware_register *reg, unsigned int cpu, uint32_t address,
	      bool write)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/cpu/%u/msr", cpu);
	*reg = (struct hardware_register){
		open_device(path, write,
			    "the CPU must be online, after 'modprobe msr'"),
		address, 8, NULL
	};
}

void open_pci(struct hardware_register *reg, const char *function,
	      uint64_t offset, unsigned int size, bool write)
{
	char path[80];

	check_aligned(offset, size < 4 ? size : 4);
	snprintf(path, sizeof(path), PCI_FOLDER "/%s/config", function);
	*reg = (struct hardware_register){
		open_device(path, write, "'pcm-pcicfg -l' lists the functions"),
		offset, size, NULL
	};
}

void open_mmio(struct hardware_register *reg, uint64_t address,
	       unsigned int size, bool write)
{
	uint64_t offset = address % getpagesize();
	void *page;
	int fd;

	check_aligned(address, size);
	fd = open_device("/dev/mem", write, "the kernel needs CONFIG_DEVMEM");
	page = mmap(NULL, getpagesize(), PROT_READ | (write ? PROT_WRITE : 0),
		    MAP_SHARED, fd, (off_t)(address - offset));
	if (page == MAP_FAILED)
		die(EXIT_FAILURE,
		    "cannot map %#" PRIx64
		    ": %s; the kernel keeps RAM and its drivers' ranges to itself",
		    address, strerror(errno));
	close(fd);
	*reg = (struct hardware_register){ -1, offset, size, page };
}

void close_register(struct hardware_register *reg)
{
	if (reg->page)
		munmap(reg->page, getpagesize());
	else
		close(reg->fd);
}

/* sysfs cuts a read short at the end of what the caller may see. */
static bool is_whole(const struct hardware_register *reg, ssize_t done)
{
	if (done >= 0 && done != reg->size)
		errno = geteuid() ? EACCES : ERANGE;
	return done == reg->size;
}

bool read_register(const struct hardware_register *reg, uint64_t *value)
{
	const volatile void *at;

	*value = 0;
	if (!reg->page)
		return is_whole(reg, pread(reg->fd, value, reg->size,
					   (off_t)reg->offset));
	/* A device must see one access, of its register's size. */
	at = (char *)reg->page + reg->offset;
	if (reg->size == 8)
		*value = *(const volatile uint64_t *)at;
	else if (reg->size == 4)
		*value = *(const volatile uint32_t *)at;
	else
		*value = *(const volatile uint16_t *)at;
	return true;
}

bool write_register(const struct hardware_register *reg, uint64_t value)
{
	volatile void *at;

	if (!reg->page)
		return is_whole(reg, pwrite(reg->fd, &value, reg->size,
					    (off_t)reg->offset));
	at = (char *)reg->page + reg->offset;
	if (reg->size == 8)
		*(volatile uint64_t *)at = value;
	else if (reg->size == 4)
		*(volatile uint32_t *)at = value;
	else
		*(volatile uint16_t *)at = value;
	return true;
}
