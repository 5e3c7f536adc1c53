// SPDX-License-Identifier: LGPL-2.1-or-later
/* lib/kpcm/kpcm-serve, which kpcm runs under the name of the server wanted. */
#include <string.h>
#include <sys/prctl.h>

#include "site.h"

int main(int argc, char **argv)
{
	const char *name = program_invocation_short_name;

	if (strcmp(name, "pcm-sensor-server") != 0)
		return exporter_main(argc, argv);
	/* Scripts look for the process by that name. */
	prctl(PR_SET_NAME, name);
	return sensor_main(argc, argv);
}
