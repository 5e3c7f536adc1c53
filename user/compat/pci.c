// SPDX-License-Identifier: LGPL-2.1-or-later
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pci.h"

bool read_line(char *line, int size, const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	FILE *file;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	file = fopen(path, "re");
	if (!file || !fgets(line, size, file))
		*line = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return *line;
}

long pci_number(const char *address, const char *attribute)
{
	char line[32];

	if (!read_line(line, sizeof(line), PCI_FOLDER "/%s/%s", address,
		       attribute))
		return -1;
	return strtol(line, NULL, 0);
}

void pci_find(glob_t *found, long intel_device)
{
	size_t kept = 0;

	*found = (glob_t){};
	glob(PCI_FOLDER "/*", 0, NULL, found);
	if (intel_device < 0)
		return;
	for (size_t i = 0; i < found->gl_pathc; i++) {
		const char *address = pci_address(found, i);

		if (pci_number(address, "vendor") == PCI_INTEL &&
		    pci_number(address, "device") == intel_device)
			found->gl_pathv[kept++] = found->gl_pathv[i];
		else
			free(found->gl_pathv[i]);
	}
	found->gl_pathc = kept;
}

void pci_describe(const char *address, char text[128])
{
	long speed = pci_number(address, "current_link_speed");
	char path[PATH_MAX], driver[PATH_MAX] = "", link[48] = "";

	/* In whole GT/s, the generations run at 2, 5, 8, 16, 32 and 64. */
	if (speed > 0)
		snprintf(link, sizeof(link), "Gen%d x%ld ", (int)log2(speed),
			 pci_number(address, "current_link_width"));
	snprintf(path, sizeof(path), PCI_FOLDER "/%s/driver", address);
	if (readlink(path, driver, sizeof(driver) - 1) < 0)
		*driver = '\0';
	snprintf(text, 128, "%s%04lx:%04lx%s%.40s", link,
		 pci_number(address, "vendor") & 0xffff,
		 pci_number(address, "device") & 0xffff, *driver ? " " : "",
		 basename(driver));
}
