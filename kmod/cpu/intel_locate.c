// SPDX-License-Identifier: GPL-2.0
/* Finds the PCI functions of a socket's uncore. */
#include <linux/nodemask.h>
#include <linux/topology.h>

#include "intel.h"
#include "topology.h"

#define NODE_ID 0xc0
#define NODE_MAP 0xd4
#define NODE_BITS 3
#define NR_NODE_IDS 8

/* Whether a function's NUMA node lies on a CPU's die. */
bool kpcm_pci_is_near(struct pci_dev *pci, unsigned int cpu)
{
	int node = dev_to_node(&pci->dev);
	unsigned int local;

	if (node == NUMA_NO_NODE)
		return false;
	local = cpumask_first_and(cpumask_of_node(node), &kpcm_seen_cpus);
	return local < nr_cpu_ids &&
	       kpcm_die_number(local) == kpcm_die_number(cpu);
}

static bool ubox_is_near(struct pci_dev *ubox, unsigned int cpu)
{
	unsigned int die;
	u32 id, map;

	if (nr_node_ids > NR_NODE_IDS &&
	    dev_to_node(&ubox->dev) != NUMA_NO_NODE)
		return kpcm_pci_is_near(ubox, cpu);
	if (pci_read_config_dword(ubox, NODE_ID, &id) ||
	    pci_read_config_dword(ubox, NODE_MAP, &map))
		return false;
	for (die = 0; die < NR_NODE_IDS; die++, map >>= NODE_BITS)
		if (map % NR_NODE_IDS == id % NR_NODE_IDS)
			return die == kpcm_die_number(cpu);
	return false;
}

/* A bus belongs to the socket of the nearest UBOX on one side of it. */
static bool bus_is_near(const struct kpcm_pci_place *place, struct pci_bus *bus,
			unsigned int cpu)
{
	struct pci_dev *ubox = NULL;
	int nearest = INT_MAX;
	bool near = false;

	while ((ubox = pci_get_device(PCI_VENDOR_ID_INTEL, place->ubox_id,
				      ubox))) {
		int distance = bus->number - ubox->bus->number;

		if (place->ubox_is_last)
			distance = -distance;
		if (pci_domain_nr(ubox->bus) != pci_domain_nr(bus) ||
		    distance < 0 || distance >= nearest)
			continue;
		nearest = distance;
		near = ubox_is_near(ubox, cpu);
	}
	return near;
}

/* The caller puts the function. */
struct pci_dev *kpcm_pci_find(const struct kpcm_pci_place *place,
			      unsigned int box, unsigned int cpu)
{
	struct pci_dev *pci = NULL;

	while ((pci = pci_get_device(PCI_VENDOR_ID_INTEL,
				     place->functions[box].id, pci)))
		if (pci->devfn == place->functions[box].devfn &&
		    bus_is_near(place, pci->bus, cpu))
			break;
	return pci;
}

int kpcm_locate_pci(const struct kpcm_unit_spec *spec, unsigned int cpu,
		    unsigned int box, struct kpcm_regs *regs)
{
	struct pci_dev *pci = kpcm_pci_find(spec->place, box, cpu);

	if (!pci)
		return -ENODEV;
	kpcm_regs_pci(regs, pci, 0);
	return 0;
}

/* Counts the boxes in a capability register. All sockets have as many. */
unsigned int kpcm_pci_count_bits(u16 id, u32 offset, u64 mask)
{
	struct pci_dev *pci = pci_get_device(PCI_VENDOR_ID_INTEL, id, NULL);
	u32 low = 0, high = 0;

	if (pci) {
		pci_read_config_dword(pci, offset, &low);
		if (upper_32_bits(mask))
			pci_read_config_dword(pci, offset + 4, &high);
	}
	pci_dev_put(pci);
	return hweight64(((u64)high << 32 | low) & mask);
}
