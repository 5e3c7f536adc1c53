// SPDX-License-Identifier: GPL-2.0
/* The table in which each die, from Sapphire Rapids on, lists its boxes. */
#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/slab.h>

#include "intel.h"
#include "topology.h"

#define TABLE_FUNCTION_ID 0x09a7
#define DVSEC_KIND 0x8
#define DVSEC_KIND_PMU 1
#define DVSEC_BAR 0xc

#define TABLE_STRIDE GENMASK_ULL(15, 8)
#define TABLE_SLOTS GENMASK_ULL(25, 16)
#define BOX_COUNTERS GENMASK_ULL(7, 0)
#define BOX_SELECT GENMASK_ULL(15, 8)
#define BOX_WIDTH GENMASK_ULL(23, 16)
#define BOX_COUNTER GENMASK_ULL(31, 24)
#define BOX_ACCESS GENMASK_ULL(63, 62)
#define BOX_TYPE GENMASK_ULL(15, 0)
#define BOX_ID GENMASK_ULL(31, 16)
#define PCI_OFFSET GENMASK_ULL(11, 0)
#define PCI_FUNCTION GENMASK_ULL(19, 12)
#define PCI_BUS GENMASK_ULL(27, 20)
#define PCI_DOMAIN GENMASK_ULL(30, 28)

#define MAX_TYPES 32
#define TYPE_CHA 0
/* Some firmware lists more CHAs than there are. This knows, unless it is 0. */
#define MSR_CHA_COUNT 0x2ffe
#define MMIO_BOX_SIZE 0x200

enum access {
	ACCESS_MSR,
	ACCESS_MMIO,
	ACCESS_PCI,
};

struct entry {
	u64 shape;
	u64 address;
	u64 identity;
};

struct table {
	struct list_head node;
	struct pci_dev *pci;
	unsigned int ordinal;
	unsigned int nr_entries;
	struct entry entries[];
};

static LIST_HEAD(tables);
static bool scanned;
static struct kpcm_box_layout layouts[MAX_TYPES];

/* From config space: the PCI core has no resource for a BAR that is fixed. */
static phys_addr_t read_bar(struct pci_dev *pci, unsigned int index)
{
	u32 where = PCI_BASE_ADDRESS_0 + 4 * index, low, high = 0;

	if (index >= PCI_STD_NUM_BARS ||
	    pci_read_config_dword(pci, where, &low) ||
	    low & PCI_BASE_ADDRESS_SPACE_IO)
		return 0;
	if (low & PCI_BASE_ADDRESS_MEM_TYPE_64 &&
	    pci_read_config_dword(pci, where + 4, &high))
		return 0;
	return (u64)high << 32 | (low & PCI_BASE_ADDRESS_MEM_MASK);
}

static phys_addr_t find_table(struct pci_dev *pci)
{
	u16 at = 0;
	u32 value;

	while ((at = pci_find_next_ext_capability(pci, at,
						  PCI_EXT_CAP_ID_DVSEC)))
		if (!pci_read_config_dword(pci, at + DVSEC_KIND, &value) &&
		    (u16)value == DVSEC_KIND_PMU &&
		    !pci_read_config_dword(pci, at + DVSEC_BAR, &value))
			return read_bar(pci, value);
	return 0;
}

static bool is_usable(const struct entry *entry)
{
	return entry->address && entry->address != U64_MAX &&
	       entry->identity != U64_MAX &&
	       FIELD_GET(BOX_WIDTH, entry->shape) == 48 &&
	       FIELD_GET(BOX_SELECT, entry->shape) &&
	       FIELD_GET(BOX_COUNTER, entry->shape) &&
	       FIELD_GET(BOX_ACCESS, entry->shape) <= ACCESS_PCI &&
	       FIELD_GET(BOX_ID, entry->identity) < KPCM_MAX_BOXES;
}

static struct table *copy_table(phys_addr_t address, size_t stride,
				size_t slots)
{
	void __iomem *base = ioremap(address + stride, stride * slots);
	struct table *table;
	size_t at;

	if (!base)
		return NULL;
	table = kzalloc(struct_size(table, entries, slots), GFP_KERNEL);
	for (at = 0; table && at < stride * slots; at += stride) {
		struct entry entry = { readq(base + at), readq(base + at + 8),
				       readq(base + at + 16) };

		if (is_usable(&entry))
			table->entries[table->nr_entries++] = entry;
	}
	iounmap(base);
	return table;
}

static int read_table(struct pci_dev *pci, unsigned int ordinal)
{
	phys_addr_t address = find_table(pci);
	struct kpcm_regs regs;
	struct table *table;
	size_t stride;
	u64 head;
	int err;

	err = address ? kpcm_regs_mmio(&regs, address, sizeof(head)) : -ENODEV;
	if (err)
		return err;
	err = kpcm_regs_read(&regs, 0, sizeof(head), &head);
	kpcm_regs_release(&regs);
	stride = FIELD_GET(TABLE_STRIDE, head) * sizeof(u64);
	if (err || stride < sizeof(struct entry) ||
	    !FIELD_GET(TABLE_SLOTS, head))
		return -ENODEV;

	table = copy_table(address, stride, FIELD_GET(TABLE_SLOTS, head));
	if (!table)
		return -ENOMEM;
	table->pci = pci_dev_get(pci);
	table->ordinal = ordinal;
	list_add_tail(&table->node, &tables);
	return 0;
}

static int scan(void)
{
	struct pci_dev *pci = NULL;
	unsigned int count = 0;

	scanned = true;
	while ((pci = pci_get_device(PCI_VENDOR_ID_INTEL, TABLE_FUNCTION_ID,
				     pci))) {
		int err = read_table(pci, count);

		if (err == -ENOMEM) {
			pci_dev_put(pci);
			return err;
		}
		count += !err;
	}
	return 0;
}

void kpcm_discovery_exit(void)
{
	struct table *table, *next;

	list_for_each_entry_safe(table, next, &tables, node) {
		pci_dev_put(table->pci);
		kfree(table);
	}
}

static void take_shape(struct kpcm_unit_spec *spec, u16 type, u64 shape)
{
	static const u8 select_strides[] = {
		[ACCESS_MSR] = 1, [ACCESS_MMIO] = 4, [ACCESS_PCI] = 8
	};
	enum access access = FIELD_GET(BOX_ACCESS, shape);
	struct kpcm_box_layout *layout = &layouts[type];

	*layout = *(const struct kpcm_box_layout *)spec->layout;
	layout->select = FIELD_GET(BOX_SELECT, shape);
	layout->select_stride = select_strides[access];
	layout->select_size = access == ACCESS_MMIO ? 4 : 8;
	layout->counter = FIELD_GET(BOX_COUNTER, shape);
	layout->counter_stride = access == ACCESS_MSR ? 1 : 8;
	spec->layout = layout;
	spec->nr_counters =
		min_t(u32, FIELD_GET(BOX_COUNTERS, shape), KPCM_MAX_GENERAL);
}

/* Fills in what a table row leaves to the hardware. */
int kpcm_discovery_complete(struct kpcm_unit_spec *spec)
{
	u16 type = *(const u16 *)spec->place;
	int err = scanned ? 0 : scan();
	const struct entry *entry;
	const struct table *table;

	list_for_each_entry(table, &tables, node) {
		for (entry = table->entries;
		     entry < table->entries + table->nr_entries; entry++) {
			if (FIELD_GET(BOX_TYPE, entry->identity) != type)
				continue;
			if (!spec->nr_boxes)
				take_shape(spec, type, entry->shape);
			spec->nr_boxes =
				max_t(u32, spec->nr_boxes,
				      FIELD_GET(BOX_ID, entry->identity) + 1);
		}
	}
	return err;
}

static int map_entry(const struct entry *entry, struct kpcm_regs *regs)
{
	u64 address = entry->address;
	struct pci_dev *pci;

	switch (FIELD_GET(BOX_ACCESS, entry->shape)) {
	case ACCESS_MSR:
		kpcm_regs_msr(regs, address);
		return 0;
	case ACCESS_MMIO:
		return kpcm_regs_mmio(regs, address, MMIO_BOX_SIZE);
	}
	pci = pci_get_domain_bus_and_slot(FIELD_GET(PCI_DOMAIN, address),
					  FIELD_GET(PCI_BUS, address),
					  FIELD_GET(PCI_FUNCTION, address));
	if (!pci)
		return -ENODEV;
	kpcm_regs_pci(regs, pci, FIELD_GET(PCI_OFFSET, address));
	return 0;
}

static bool is_phantom_cha(unsigned int box)
{
	struct kpcm_regs regs;
	u64 count;

	kpcm_regs_msr(&regs, 0);
	return !kpcm_regs_read(&regs, MSR_CHA_COUNT, 8, &count) && count &&
	       box >= count;
}

int kpcm_locate_discovered(const struct kpcm_unit_spec *spec, unsigned int cpu,
			   unsigned int box, struct kpcm_regs *regs)
{
	u16 type = *(const u16 *)spec->place;
	u32 identity = FIELD_PREP(BOX_TYPE, type) | FIELD_PREP(BOX_ID, box);
	const struct table *table;
	unsigned int i;

	if (type == TYPE_CHA && is_phantom_cha(box))
		return -ENODEV;
	list_for_each_entry(table, &tables, node) {
		if (dev_to_node(&table->pci->dev) == NUMA_NO_NODE ?
			    table->ordinal != kpcm_die_number(cpu) :
			    !kpcm_pci_is_near(table->pci, cpu))
			continue;
		for (i = 0; i < table->nr_entries; i++)
			if ((u32)table->entries[i].identity == identity)
				return map_entry(&table->entries[i], regs);
	}
	return -ENODEV;
}
