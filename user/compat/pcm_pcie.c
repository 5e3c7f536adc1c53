// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm-pcie: each socket's requests from and to PCIe devices. */
#include <sys/param.h>

#include "pcm_run.h"

static const char usage[] =
	"Usage: pcm-pcie [DELAY] [OPTION...] [-- COMMAND...]\n"
	"Counts each socket's PCIe requests in each interval.\n"
	"\n"
	"  -B                 bytes read and written in the interval too\n"
	"  -e                 rows for misses and hits of the last-level cache too\n";

static const struct request {
	const char *title;
	const char *name;
} requests[] = {
	{ "PCIRdCur", "rdcur" },
	{ "RFO", "rfo" },
	{ "CRd", "crd" },
	{ "DRd", "drd" },
	{ "ItoM", "itom" },
	{ "ItoMCacheNear", "near" },
	{ "PRd", "prd" },
	{ "UCRdF", "ucrdf" },
	{ "WiL", "wil" },
	{ "WCiL", "wcil" },
	{ "WCiLF", "wcilf" },
	/* Only -B has these. */
	{ "PCIe Rd (B)", "pcie_read" },
	{ "PCIe Wr (B)", "pcie_write" },
};

static const char *const outcomes[] = { "(Total)", "(Miss)", "(Hit)" };

struct pcie {
	struct pcm_run run;
	size_t nr_requests;
	size_t nr_outcomes; /* each request has a column for each */
};

static int width_of(const struct request *request)
{
	return MAX((int)strlen(request->title), 6);
}

static void add_line(struct pcie *pcie, struct row *row, size_t outcome)
{
	struct sheet *sheet = &pcie->run.sheet;
	bool csv = pcie->run.csv;

	if (row == sheet->system)
		sheet_text(sheet, " *  ");
	else
		sheet_add(sheet, NULL, csv ? "%u" : "%2u  ", row->info->socket);
	for (size_t i = 0; i < pcie->nr_requests; i++) {
		size_t column = i * pcie->nr_outcomes + outcome;

		if (!sheet_has(sheet, requests[i].name))
			continue;
		if (csv)
			sheet_add(sheet, row, ",{#%zu:.0}", column);
		else
			sheet_add(sheet, row, "   {#%zu:%dK}", column,
				  width_of(&requests[i]));
	}
	if (pcie->nr_outcomes > 1 && outcome < ARRAY_SIZE(outcomes))
		sheet_add(sheet, NULL, "%s%s", csv ? "," : "  ",
			  outcomes[outcome]);
	sheet_text(sheet, "\n");
}

static void lay_out(struct pcie *pcie)
{
	struct sheet *sheet = &pcie->run.sheet;
	bool csv = pcie->run.csv;
	size_t width = 4;

	sheet_text(sheet, csv ? "Skt" : "Skt ");
	for (size_t i = 0; i < pcie->nr_requests; i++) {
		if (!sheet_has(sheet, requests[i].name))
			continue;
		width += 3 + width_of(&requests[i]);
		sheet_add(sheet, NULL, csv ? ",%*s" : " | %*s",
			  csv ? 0 : width_of(&requests[i]), requests[i].title);
	}
	sheet_text(sheet, csv && pcie->nr_outcomes > 1 ? ",LLC\n" : "\n");
	for (struct row *row = sheet->sockets; row; row = row->next)
		for (size_t i = 0; i < pcie->nr_outcomes; i++)
			add_line(pcie, row, i);
	if (csv)
		return;
	sheet_repeat(sheet, "-", width);
	sheet_text(sheet, "\n");
	add_line(pcie, sheet->system, 0);
	sheet_text(sheet, "\n");
}

int pcm_pcie_main(int argc __attribute__((unused)), char **argv)
{
	struct pcie pcie = {
		.run = { .usage = usage, .takes = PCM_CSV, .argv = argv },
		.nr_requests = ARRAY_SIZE(requests) - 2,
		.nr_outcomes = 1,
	};
	struct pcm_run *run = &pcie.run;

	while (pcm_next_option(run)) {
		if (pcm_flag(run, "B"))
			pcie.nr_requests = ARRAY_SIZE(requests);
		else if (pcm_flag(run, "e"))
			pcie.nr_outcomes = ARRAY_SIZE(outcomes);
		else
			pcm_common_option(run);
	}
	pcm_open(run, KPCM_PER(KPCM_SCOPE_SOCKET));
	for (size_t i = 0; i < pcie.nr_requests; i++) {
		const char *name = requests[i].name;

		pcm_formula(run, name, "pcm_%s_miss + pcm_%s_hit", name, name);
		if (pcie.nr_outcomes > 1) {
			pcm_formula(run, "", "pcm_%s_miss", name);
			pcm_formula(run, "", "pcm_%s_hit", name);
		}
	}
	pcm_start(run, "rdcur", "PCIe requests");
	lay_out(&pcie);
	return pcm_sample(run);
}
