// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm's table. A value is as wide as its title. */
#include "pcm.h"

static const struct pcm_field old_speeds[] = {
	{ "EXEC", "exec", "" },
	{ "IPC ", "ipc", "" },
	{ "FREQ ", "freq", "" },
	{ "AFREQ", "afreq", "" },
	{},
};

static const struct pcm_field speeds[] = {
	{ "UTIL", "util", "" },
	{ "IPC ", "ipc", "" },
	{ "CFREQ", "ghz", "" },
	{},
};

static const struct pcm_field caches[] = {
	{ "L3MISS", "l3_misses", "K" },	  { "L2MISS", "l2_misses", "K" },
	{ "L3HIT", "l3_hit", "" },	  { "L2HIT", "l2_hit", "" },
	{ "L3MPI ", "l3_mpi", ".4" },	  { "L2MPI ", "l2_mpi", ".4" },
	{ " L3OCC", "l3_kib", ".0" },	  { "  LMB ", "local_mib", ".0" },
	{ "  RMB ", "remote_mib", ".0" }, {},
};

static const struct pcm_field memory[] = {
	{ " READ", "read_gb", "" },
	{ " WRITE", "write_gb", "" },
	{ "LOCAL", "local_pct", ".0" },
	{ "PMM RD", "pmm_read_gb", "" },
	{ "PMM WR", "pmm_write_gb", "" },
	{ "HBM READ", "hbm_read_gb", "" },
	{ "HBM WRITE", "hbm_write_gb", "" },
	{ "CPU energy", "joules", "" },
	{ "DIMM energy", "dram_joules", "" },
	{ "LLCRDMISSLAT (ns)", "miss_ns", "" },
	{ "UncFREQ (Ghz)", "uncore_ghz", "" },
	{},
};

static void add_rule(struct sheet *sheet)
{
	sheet_repeat(sheet, "-", 111);
	sheet_text(sheet, "\n");
}

static void add_titles(struct sheet *sheet, const struct pcm_field *field)
{
	for (; field->title; field++)
		if (sheet_has(sheet, field->name))
			sheet_add(sheet, NULL, " %s |", field->title);
}

static void add_values(struct sheet *sheet, struct row *row,
		       const struct pcm_field *field)
{
	for (; field->title; field++) {
		if (!sheet_has(sheet, field->name))
			continue;
		if (!strcmp(field->name, "local_pct"))
			sheet_add(sheet, row, "  {local_pct:3.0} %% ");
		else
			sheet_add(sheet, row, "  {%s:%zu%s} ", field->name,
				  strlen(field->title), field->style);
	}
}

static void add_core_line(struct sheet *sheet, const struct pcm_view *view,
			  struct row *row, const char *headroom)
{
	add_values(sheet, row, view->old_columns ? old_speeds : speeds);
	add_values(sheet, row, caches);
	sheet_add(sheet, row == sheet->system ? NULL : row, "  {%s:4.0}\n",
		  headroom);
}

static void add_cores(struct sheet *sheet, const struct pcm_view *view)
{
	sheet_text(sheet, "\n Core (SKT) |");
	add_titles(sheet, view->old_columns ? old_speeds : speeds);
	add_titles(sheet, caches);
	sheet_text(sheet, " TEMP\n\n");
	for (struct row *row = sheet->cpus; row; row = row->next) {
		sheet_add(sheet, NULL, " %3u   %2u   ", row->info->cpu,
			  row->info->socket);
		add_core_line(sheet, view, row, "headroom");
	}
	if (sheet->dies)
		add_rule(sheet);
	for (struct row *row = sheet->dies; row; row = row->next) {
		sheet_add(sheet, NULL, " SKT %2u.%-2u  ", row->info->socket,
			  row->info->die);
		add_core_line(sheet, view, row, "headroom");
	}
	if (view->sockets) {
		add_rule(sheet);
		for (struct row *row = sheet->sockets; row; row = row->next) {
			sheet_add(sheet, NULL, " SKT   %2u   ",
				  row->info->socket);
			add_core_line(sheet, view, row, "package_headroom");
		}
	}
	if (view->system) {
		add_rule(sheet);
		sheet_text(sheet, " TOTAL  *   ");
		add_core_line(sheet, view, sheet->system, "headroom");
	}
}

static void add_states(struct sheet *sheet, const struct pcm_field *state,
		       const char *part)
{
	for (; state->title; state++)
		if (sheet_has(sheet, state->name))
			sheet_add(sheet, sheet->system,
				  " %s %s residency: {%s} %%;", state->title,
				  part, state->name);
	sheet_text(sheet, "\n");
}

static void add_summary(struct sheet *sheet)
{
	struct row *system = sheet->system;

	sheet_add(
		sheet, system,
		"\n Instructions retired: {instructions:6K} ; Active cycles: {cycles:6K} ; Time (TSC): {ticks:6K}ticks ; C0 (active,non-halted) core residency: {c0} %%\n\n");
	add_states(sheet, pcm_core_states + 1, "core");
	add_states(sheet, pcm_package_states, "package");
	sheet_add(
		sheet, system,
		"\n PHYSICAL CORE IPC                 : {core_ipc} => corresponds to {core_ipc_pct} %% utilization for cores in active state\n");
	sheet_add(
		sheet, system,
		" Instructions per nominal CPU cycle: {core_exec} => corresponds to {core_exec_pct} %% core utilization over time interval\n");
	if (sheet_has(sheet, "frontend"))
		sheet_add(
			sheet, system,
			" Pipeline stalls: Frontend bound: {frontend:.0} %%, bad Speculation: {speculation:.0} %%, Backend bound: {backend:.0} %%, Retiring: {retiring:.0} %%\n");
	sheet_add(sheet, system, " SMI count: {smis:.0}\n");
}

static void add_links(struct sheet *sheet, const struct pcm_view *view,
		      const char *name)
{
	struct row *first = sheet_boxes(sheet, view->link_unit, sheet->sockets);

	sheet_text(sheet, "\n           ");
	for (struct row *link = first; link; link = link->next)
		sheet_add(sheet, NULL, "    %s%u ", view->link_name,
			  link->info->box);
	sheet_text(sheet, "   |");
	for (struct row *link = first; link; link = link->next)
		sheet_add(sheet, NULL, "  %s%u ", view->link_name,
			  link->info->box);
	sheet_text(sheet, "\n");
	add_rule(sheet);
	for (struct row *row = sheet->sockets; row; row = row->next) {
		first = sheet_boxes(sheet, view->link_unit, row);
		sheet_add(sheet, NULL, " SKT   %2u  ", row->info->socket);
		for (struct row *link = first; link; link = link->next)
			sheet_add(sheet, link, "   {%s:6K}", name);
		sheet_text(sheet, "   |");
		for (struct row *link = first; link; link = link->next)
			sheet_add(sheet, link, "  {%s_pct:4.0%%} ", name);
		sheet_text(sheet, "\n");
	}
	add_rule(sheet);
}

static void add_traffic(struct sheet *sheet, const struct pcm_view *view)
{
	const char *link = view->link_name;

	if (view->sockets) {
		sheet_add(
			sheet, NULL,
			"\nIntel(r) %s data traffic estimation in bytes (incoming):\n",
			link);
		add_links(sheet, view, "link_in");
	}
	sheet_add(
		sheet, sheet->system,
		"Total %s incoming data traffic: {link_in:6K}     %s data traffic/Memory controller traffic: {link_to_mc}\n",
		link, link);
	if (view->sockets) {
		sheet_add(
			sheet, NULL,
			"\nIntel(r) %s traffic estimation in bytes (outgoing):\n",
			link);
		add_links(sheet, view, "link_out");
	}
	sheet_add(
		sheet, sheet->system,
		"Total %s outgoing data and non-data traffic: {link_out:6K}\n",
		link);
}

static void add_memory(struct sheet *sheet)
{
	sheet_text(sheet, "MEM (GB)->|");
	add_titles(sheet, memory);
	sheet_text(sheet, "\n");
	add_rule(sheet);
	for (struct row *row = sheet->sockets; row; row = row->next) {
		sheet_add(sheet, NULL, " SKT  %2u  ", row->info->socket);
		add_values(sheet, row, memory);
		sheet_text(sheet, "\n");
	}
	add_rule(sheet);
	if (sheet->sockets->next) {
		sheet_text(sheet, "       *  ");
		add_values(sheet, sheet->system, memory);
		sheet_text(sheet, "\n");
	}
}

void pcm_lay_out_table(struct sheet *sheet, const struct pcm_view *view)
{
	add_cores(sheet, view);
	if (view->system)
		add_summary(sheet);
	if (view->system && view->links)
		add_traffic(sheet, view);
	if (view->sockets)
		add_memory(sheet);
}
