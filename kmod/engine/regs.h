/* SPDX-License-Identifier: GPL-2.0 */
/* Access to a box's registers, wherever they are. */
#ifndef KPCM_REGS_H
#define KPCM_REGS_H

#include <linux/types.h>
#ifdef CONFIG_X86
#include <asm/msr.h>
#endif

#include "compat.h"

struct kpcm_regs;
struct pci_dev;

/* @size is 4 or 8 bytes. All but @release work with interrupts off. */
struct kpcm_regs_ops {
	int (*read)(const struct kpcm_regs *regs, u32 offset, unsigned int size,
		    u64 *value);
	int (*write)(const struct kpcm_regs *regs, u32 offset,
		     unsigned int size, u64 value);
	void (*release)(struct kpcm_regs *regs);
};

/**
 * struct kpcm_regs - where a box is
 * @ops: how to get there
 * @base: the MSR or the place in config space that offsets count from
 * @pci: held by reference
 * @mmio: mapped
 */
struct kpcm_regs {
	const struct kpcm_regs_ops *ops;
	u32 base;
	union {
		struct pci_dev *pci;
		void __iomem *mmio;
	};
};

void kpcm_regs_msr(struct kpcm_regs *regs, u32 base);
void kpcm_regs_pci(struct kpcm_regs *regs, struct pci_dev *pci, u32 base);
int kpcm_regs_mmio(struct kpcm_regs *regs, phys_addr_t address, size_t size);

/* MSRs have no operation of their own: a tick reads a dozen of them. */
static __always_inline int kpcm_regs_read(const struct kpcm_regs *regs,
					  u32 offset, unsigned int size,
					  u64 *value)
{
	u64 read = 0;
	int err;

#ifdef CONFIG_X86
	if (likely(!regs->ops->read))
		return rdmsrq_safe(regs->base + offset, value);
#endif
	err = regs->ops->read(regs, offset, size, &read);
	*value = read;
	return err;
}

static inline void kpcm_regs_release(struct kpcm_regs *regs)
{
	if (regs->ops->release)
		regs->ops->release(regs);
}

#endif
