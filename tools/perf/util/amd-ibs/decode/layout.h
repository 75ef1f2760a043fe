/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lowest layer of the IBS decoder: which registers a raw sample holds, and
 * where their fields are. The fields that the kernel needs too are in
 * amd-ibs-regs.h.
 */
#ifndef __PERF_AMD_IBS_DECODE_LAYOUT_H
#define __PERF_AMD_IBS_DECODE_LAYOUT_H

#include "util/amd-ibs/event/events.h"

/* The capability word that starts each sample */
#define IBS_CAP_VALID		BIT(0)
#define IBS_CAP_FETCH		BIT(1)
#define IBS_CAP_OP		BIT(2)
#define IBS_CAP_TARGET		BIT(5)
#define IBS_CAP_RIP_INVALID	BIT(7)
#define IBS_CAP_FETCH_EXT	BIT(9)
#define IBS_CAP_LOAD_FILTER	BIT(12)
#define IBS_CAP_KNOWN		GENMASK(19, 0)

/* The positions in a raw sample of the registers that are not in enum ibs_filter_reg. */
enum {
	IBS_REG_IP		= 1,
	IBS_REG_FETCH_PHYS	= 2,
	IBS_REG_FETCH_EXT	= 3,
	IBS_REG_DATA_LINEAR	= 5,
	IBS_REG_DATA_PHYS	= 6,
	IBS_REG_TARGET		= 7,
	IBS_NR_REGS
};

#define IBS_FETCH_MAX_COUNT	GENMASK_ULL(15, 0)
#define IBS_FETCH_COUNT		GENMASK_ULL(31, 16)
#define IBS_FETCH_ENABLED	BIT_ULL(48)
#define IBS_FETCH_VALID		BIT_ULL(49)
#define IBS_FETCH_PAGE_SIZE	(IBS_FETCH_PAGE_SIZE_0 | IBS_FETCH_PAGE_SIZE_1)
#define IBS_FETCH_RANDOMIZED	BIT_ULL(57)
#define IBS_FETCH_L3_MISS_ONLY	BIT_ULL(59)

#define IBS_FETCH_EXT_REFILL	GENMASK_ULL(15, 0)

#define IBS_OP_MAX_COUNT	GENMASK_ULL(15, 0)
#define IBS_OP_L3_MISS_ONLY	BIT_ULL(16)
#define IBS_OP_ENABLED		BIT_ULL(17)
#define IBS_OP_VALID		BIT_ULL(18)
#define IBS_OP_COUNTS_OPS	BIT_ULL(19)
#define IBS_OP_MAX_COUNT_HIGH	GENMASK_ULL(26, 20)
#define IBS_OP_COUNT		GENMASK_ULL(58, 32)
#define IBS_OP_LOAD_THRESHOLD	GENMASK_ULL(62, 59)
#define IBS_OP_SLOW_LOADS_ONLY	BIT_ULL(63)

#define IBS_DATA_COMP_TO_RETIRE	GENMASK_ULL(15, 0)
#define IBS_DATA_TAG_TO_RETIRE	GENMASK_ULL(31, 16)
#define IBS_DATA_RIP_INVALID	BIT_ULL(38)

#define IBS_DATA3_PAGE_SIZE	(IBS_DATA3_L1_TLB_2M | IBS_DATA3_L1_TLB_1G)

/* The counts in the control registers are in units of 16. */
#define IBS_COUNT_SHIFT		4

enum ibs_status {
	IBS_DECODED,
	IBS_OTHER_EVENT,	/* not from IBS, so nothing is wrong with it */
	IBS_NOT_RAW,		/* the event was recorded without raw data */
	IBS_SHORT,		/* the raw data lacks some of the fixed registers */
	IBS_FOREIGN,		/* the raw data is not what this unit writes */
	IBS_ZERO_FETCH,		/* the fetch address is 0, by erratum 1197 */
	IBS_NR_STATUSES
};

struct ibs_cpu {
	unsigned int family, model;
	bool kernel_clears_tlb_bits;	/* the driver worked around erratum 718 */
};

struct ibs_regs {
	enum ibs_unit unit;
	u32 caps;
	u32 traits;		/* enum ibs_trait */
	unsigned int nr;	/* registers that the sample has; the others are 0 */
	u64 reg[IBS_NR_REGS];
};

/* Reads no more than @size bytes of @raw, which may be unaligned. */
enum ibs_status ibs_regs__read(struct ibs_regs *regs, enum ibs_unit unit,
			       const struct ibs_cpu *cpu, const void *raw, size_t size);

static inline u64 ibs_regs__get(const struct ibs_regs *regs, unsigned int reg, u64 mask)
{
	return (regs->reg[reg] & mask) >> __builtin_ctzll(mask);
}

#endif /* __PERF_AMD_IBS_DECODE_LAYOUT_H */
