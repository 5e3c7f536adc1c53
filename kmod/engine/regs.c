// SPDX-License-Identifier: GPL-2.0
#include <linux/io.h>
#include <linux/pci.h>

#include "regs.h"

static int msr_write_reg(const struct kpcm_regs *regs, u32 offset,
			 unsigned int size, u64 value)
{
	return wrmsrq_safe(regs->base + offset, value);
}

/* MSRs answer for the CPU that asks. */
void kpcm_regs_msr(struct kpcm_regs *regs, u32 base)
{
	static const struct kpcm_regs_ops ops = {
		.write = msr_write_reg,
	};

	*regs = (struct kpcm_regs){ .ops = &ops, .base = base };
}

static int pci_read_reg(const struct kpcm_regs *regs, u32 offset,
			unsigned int size, u64 *value)
{
	u32 where = regs->base + offset, low, high = 0, high_after = 0;

	if (size == 8 && pci_read_config_dword(regs->pci, where + 4, &high))
		return -EIO;
	if (pci_read_config_dword(regs->pci, where, &low))
		return -EIO;
	if (size == 8 &&
	    pci_read_config_dword(regs->pci, where + 4, &high_after))
		return -EIO;
	/* After a carry between the reads, the next is over a second away. */
	if (high != high_after && pci_read_config_dword(regs->pci, where, &low))
		return -EIO;
	*value = (u64)high_after << 32 | low;
	/* A function that has gone reads as all ones. */
	return (size == 8 ? high_after : low) == U32_MAX ? -EIO : 0;
}

static int pci_write_reg(const struct kpcm_regs *regs, u32 offset,
			 unsigned int size, u64 value)
{
	u32 where = regs->base + offset;

	/* The low half enables the event, so it goes last. */
	if (size == 8 &&
	    pci_write_config_dword(regs->pci, where + 4, upper_32_bits(value)))
		return -EIO;
	return pci_write_config_dword(regs->pci, where, lower_32_bits(value)) ?
		       -EIO :
		       0;
}

static void pci_release_regs(struct kpcm_regs *regs)
{
	pci_dev_put(regs->pci);
}

/* Takes over the caller's reference. No driver is bound: perf's may be. */
void kpcm_regs_pci(struct kpcm_regs *regs, struct pci_dev *pci, u32 base)
{
	static const struct kpcm_regs_ops ops = {
		.read = pci_read_reg,
		.write = pci_write_reg,
		.release = pci_release_regs,
	};

	*regs = (struct kpcm_regs){ .ops = &ops, .base = base, .pci = pci };
}

static int mmio_read_reg(const struct kpcm_regs *regs, u32 offset,
			 unsigned int size, u64 *value)
{
	*value = size == 8 ? readq(regs->mmio + offset) :
			     readl(regs->mmio + offset);
	return *value == U64_MAX ? -EIO : 0;
}

static int mmio_write_reg(const struct kpcm_regs *regs, u32 offset,
			  unsigned int size, u64 value)
{
	if (size == 8)
		writeq(value, regs->mmio + offset);
	else
		writel(value, regs->mmio + offset);
	return 0;
}

static void mmio_release_regs(struct kpcm_regs *regs)
{
	iounmap(regs->mmio);
}

int kpcm_regs_mmio(struct kpcm_regs *regs, phys_addr_t address, size_t size)
{
	static const struct kpcm_regs_ops ops = {
		.read = mmio_read_reg,
		.write = mmio_write_reg,
		.release = mmio_release_regs,
	};

	*regs = (struct kpcm_regs){ .ops = &ops,
				    .mmio = ioremap(address, size) };
	return regs->mmio ? 0 : -ENOMEM;
}
