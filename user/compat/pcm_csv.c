// SPDX-License-Identifier: LGPL-2.1-or-later
/* pcm -csv. A metric that the processor lacks has no column. */
#include "pcm.h"

static const struct pcm_field basic[] = {
	{ "EXEC", "exec", "" },
	{ "IPC", "ipc", "" },
	{ "FREQ", "freq", "" },
	{ "AFREQ", "afreq", "" },
	{ "CFREQ", "ghz", "" },
	{ "L3MISS", "l3_misses", "M" },
	{ "L2MISS", "l2_misses", "M" },
	{ "L3HIT", "l3_hit", "" },
	{ "L2HIT", "l2_hit", "" },
	{ "L3MPI", "l3_mpi", ".4" },
	{ "L2MPI", "l2_mpi", ".4" },
	{ "Frontend_bound(%)", "frontend", ".0" },
	{ "Bad_Speculation(%)", "speculation", ".0" },
	{ "Backend_Bound(%)", "backend", ".0" },
	{ "Retiring(%)", "retiring", ".0" },
	{ "Fetch_latency_bound(%)", "fetch_latency", ".0" },
	{ "Fetch_bandwidth_bound(%)", "fetch_bandwidth", ".0" },
	{ "Branch_misprediction_bound(%)", "mispredicts", ".0" },
	{ "Machine_clears_bound(%)", "clears", ".0" },
	{ "Buffer_Cache_Memory_bound(%)", "memory_bound", ".0" },
	{ "Core_bound(%)", "core_bound", ".0" },
	{ "Heavy_operations_bound(%)", "heavy", ".0" },
	{ "Light_operations_bound(%)", "light", ".0" },
	{},
};

static const struct pcm_field rdt[] = {
	{ "L3OCC", "l3_kib", ".0" },
	{ "LMB", "local_mib", ".0" },
	{ "RMB", "remote_mib", ".0" },
	{},
};

static const struct pcm_field memory[] = {
	{ "READ", "read_gb", "" },	     { "WRITE", "write_gb", "" },
	{ "LOCAL", "local_pct", ".0" },	     { "PMM_RD", "pmm_read_gb", "" },
	{ "PMM_WR", "pmm_write_gb", "" },    { "HBM_READ", "hbm_read_gb", "" },
	{ "HBM_WRITE", "hbm_write_gb", "" }, {},
};

static const struct pcm_field tail[] = {
	{ "INST", "instructions", "M" },     { "ACYC", "cycles", "M" },
	{ "TIME(ticks)", "ticks", "M" },     { "PhysIPC", "core_ipc", "" },
	{ "PhysIPC%", "core_ipc_pct", "" },  { "INSTnom", "core_exec", "" },
	{ "INSTnom%", "core_exec_pct", "" }, {},
};

static const struct pcm_field energy[] = {
	{ "Proc Energy (Joules)", "joules", "" },
	{ "Power Plane 0 Energy (Joules)", "pp0_joules", "" },
	{ "Power Plane 1 Energy (Joules)", "pp1_joules", "" },
	{ "DRAM Energy (Joules)", "dram_joules", "" },
	{ "SYSTEM Energy (Joules)", "system_joules", "" },
	{ "LLCRDMISSLAT (ns)", "miss_ns", "" },
	{ "UncFREQ (Ghz)", "uncore_ghz", "" },
	{},
};

static void add_fields(struct sheet *sheet, struct row *row,
		       const struct pcm_field *field, const char *suffix)
{
	char template[64];

	for (; field->title; field++) {
		snprintf(template, sizeof(template), "{%s:%s}", field->name,
			 field->style);
		if (sheet_has(sheet, field->name))
			sheet_cell(sheet, row, template, "%s%s", field->title,
				   suffix);
	}
}

static void add_system(struct sheet *sheet, const struct pcm_view *view)
{
	struct row *system = sheet->system;

	add_fields(sheet, system, basic, "");
	add_fields(sheet, system, memory, "");
	add_fields(sheet, system, tail, "");
	if (view->links) {
		sheet_cell(sheet, system, "{link_in:M}", "Total%sin",
			   view->link_name);
		sheet_cell(sheet, system, "{link_to_mc}", "%stoMC",
			   view->link_name);
		sheet_cell(sheet, system, "{link_out:M}", "Total%sout",
			   view->link_name);
	}
	sheet_group(sheet, "System Core C-States");
	add_fields(sheet, system, pcm_core_states, "res%");
	sheet_group(sheet, "System Pack C-States");
	add_fields(sheet, system, pcm_package_states, "res%");
	sheet_group(sheet, "System");
	add_fields(sheet, system, energy, "");
}

static void add_links(struct sheet *sheet, const struct pcm_view *view,
		      const char *title, const char *const templates[2])
{
	for (struct row *socket = sheet->sockets; socket;
	     socket = socket->next) {
		for (int share = 0; share < 2; share++) {
			struct row *link =
				sheet_boxes(sheet, view->link_unit, socket);

			sheet_group(sheet, "SKT%u%s%s", socket->info->socket,
				    title, share ? " (percent)" : "");
			for (; link; link = link->next)
				sheet_cell(sheet, link, templates[share],
					   "%s%u", view->link_name,
					   link->info->box);
		}
	}
}

static void add_socket_energy(struct sheet *sheet)
{
	char template[64];

	for (const struct pcm_field *field = energy; field->title; field++) {
		if (!sheet_has(sheet, field->name) ||
		    !strcmp(field->name, "system_joules"))
			continue;
		sheet_group(sheet, "%s", field->title);
		snprintf(template, sizeof(template), "{%s}", field->name);
		for (struct row *row = sheet->sockets; row; row = row->next)
			sheet_cell(sheet, row, template, "SKT%u",
				   row->info->socket);
	}
}

static void add_sockets(struct sheet *sheet, const struct pcm_view *view)
{
	static const char *const in[] = { "{link_in:M}", "{link_in_pct:4.0%}" };
	static const char *const out[] = { "{link_out:M}",
					   "{link_out_pct:4.0%}" };

	for (struct row *row = sheet->sockets; row; row = row->next) {
		sheet_group(sheet, "Socket %u", row->info->socket);
		add_fields(sheet, row, basic, "");
		add_fields(sheet, row, rdt, "");
		add_fields(sheet, row, memory, "");
		sheet_cell(sheet, row, "{package_headroom:.0}", "TEMP");
		add_fields(sheet, row, tail, "");
	}
	if (view->links) {
		add_links(sheet, view, "dataIn", in);
		add_links(sheet, view, "trafficOut", out);
	}
	for (struct row *row = sheet->sockets; row; row = row->next) {
		sheet_group(sheet, "SKT%u Core C-State", row->info->socket);
		add_fields(sheet, row, pcm_core_states, "res%");
		sheet_group(sheet, "SKT%u Package C-State", row->info->socket);
		add_fields(sheet, row, pcm_package_states, "res%");
	}
	add_socket_energy(sheet);
}

void pcm_lay_out_csv(struct sheet *sheet, const struct pcm_view *view)
{
	sheet_group(sheet, "System");
	sheet_date_cells(sheet);
	if (view->system)
		add_system(sheet, view);
	if (view->sockets)
		add_sockets(sheet, view);
	for (struct row *row = sheet->dies; row; row = row->next) {
		sheet_group(sheet, "SKT%u.%u", row->info->socket,
			    row->info->die);
		add_fields(sheet, row, basic, "");
		add_fields(sheet, row, rdt, "");
		sheet_cell(sheet, row, "{headroom:.0}", "TEMP");
		add_fields(sheet, row, tail, "");
	}
	for (struct row *cpu = sheet->cpus; cpu; cpu = cpu->next) {
		sheet_group(sheet, "Core%u (Socket%2u)", cpu->info->cpu,
			    cpu->info->socket);
		add_fields(sheet, cpu, basic, "");
		add_fields(sheet, cpu, rdt, "");
		add_fields(sheet, cpu, pcm_core_states, "res%");
		sheet_cell(sheet, cpu, "{headroom:.0}", "TEMP");
		add_fields(sheet, cpu, tail, "");
	}
}
