/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The result fields of the AMD IBS registers: which processors have each, and
 * when it is valid. A field that is not valid may hold anything, such as what
 * an earlier op left there. The kernel and the perf tool share this file.
 */
#ifndef _ASM_X86_AMD_IBS_REGS_H
#define _ASM_X86_AMD_IBS_REGS_H

#include <linux/bits.h>
#include <linux/types.h>

#define IBS_FETCH_LATENCY_SHIFT	32
#define IBS_FETCH_LATENCY	GENMASK_ULL(47, IBS_FETCH_LATENCY_SHIFT)
#define IBS_FETCH_COMPLETED	BIT_ULL(50)
#define IBS_FETCH_IC_MISS	BIT_ULL(51)
#define IBS_FETCH_PHYS_VALID	BIT_ULL(52)
#define IBS_FETCH_PAGE_SIZE_0	BIT_ULL(53)
#define IBS_FETCH_PAGE_SIZE_1	BIT_ULL(54)
#define IBS_FETCH_L1_TLB_MISS	BIT_ULL(55)
#define IBS_FETCH_L2_TLB_MISS	BIT_ULL(56)
#define IBS_FETCH_L2_MISS	BIT_ULL(58)
#define IBS_FETCH_OC_MISS	BIT_ULL(60)
#define IBS_FETCH_L3_MISS	BIT_ULL(61)

/* What a fetch met on its way: all of the above but whether it completed and has an address. */
#define IBS_FETCH_STATUS \
	(IBS_FETCH_LATENCY | IBS_FETCH_IC_MISS | IBS_FETCH_PAGE_SIZE_0 | IBS_FETCH_PAGE_SIZE_1 | \
	 IBS_FETCH_L1_TLB_MISS | IBS_FETCH_L2_TLB_MISS | IBS_FETCH_L2_MISS | IBS_FETCH_OC_MISS | \
	 IBS_FETCH_L3_MISS)

#define IBS_DATA_RESYNC		BIT_ULL(32)
#define IBS_DATA_RETURN		BIT_ULL(34)
#define IBS_DATA_TAKEN		BIT_ULL(35)
#define IBS_DATA_MISPREDICTED	BIT_ULL(36)
#define IBS_DATA_BRANCH		BIT_ULL(37)
#define IBS_DATA_FUSED		BIT_ULL(39)
#define IBS_DATA_MICROCODE	BIT_ULL(40)

#define IBS_DATA2_SOURCE_LO	GENMASK_ULL(2, 0)
#define IBS_DATA2_REMOTE_NODE	BIT_ULL(4)
#define IBS_DATA2_OWNED		BIT_ULL(5)
#define IBS_DATA2_SOURCE_HI	GENMASK_ULL(7, 6)
#define IBS_DATA2_STREAMING	BIT_ULL(8)
#define IBS_DATA2_REMOTE_SOCKET	BIT_ULL(9)

#define IBS_DATA3_LOAD		BIT_ULL(0)
#define IBS_DATA3_STORE		BIT_ULL(1)
#define IBS_DATA3_L1_TLB_MISS	BIT_ULL(2)
#define IBS_DATA3_L2_TLB_MISS	BIT_ULL(3)
#define IBS_DATA3_L1_TLB_2M	BIT_ULL(4)
#define IBS_DATA3_L1_TLB_1G	BIT_ULL(5)
#define IBS_DATA3_L2_TLB_2M	BIT_ULL(6)
#define IBS_DATA3_DC_MISS	BIT_ULL(7)
#define IBS_DATA3_MISALIGNED	BIT_ULL(8)
#define IBS_DATA3_LOAD_BANK	BIT_ULL(9)
#define IBS_DATA3_STORE_BANK	BIT_ULL(10)
#define IBS_DATA3_FORWARDED	BIT_ULL(11)
#define IBS_DATA3_CANCELLED	BIT_ULL(12)
#define IBS_DATA3_WC		BIT_ULL(13)
#define IBS_DATA3_UC		BIT_ULL(14)
#define IBS_DATA3_LOCKED	BIT_ULL(15)
#define IBS_DATA3_MAB_HIT	BIT_ULL(16)
#define IBS_DATA3_LIN_VALID	BIT_ULL(17)
#define IBS_DATA3_PHYS_VALID	BIT_ULL(18)
#define IBS_DATA3_L2_TLB_1G	BIT_ULL(19)
#define IBS_DATA3_L2_MISS	BIT_ULL(20)
#define IBS_DATA3_PREFETCH	BIT_ULL(21)
#define IBS_DATA3_WIDTH		GENMASK_ULL(25, 22)
#define IBS_DATA3_OPEN_MISSES	GENMASK_ULL(31, 26)
#define IBS_DATA3_LATENCY_SHIFT	32
#define IBS_DATA3_LATENCY	GENMASK_ULL(47, IBS_DATA3_LATENCY_SHIFT)
#define IBS_DATA3_REFILL	GENMASK_ULL(63, 48)

/* On Milan, IbsOpData2 and the L2 miss bit are wrong if either of these is set. */
#define IBS_DATA3_ERRATUM_1293	(IBS_DATA3_MAB_HIT | IBS_DATA3_PREFETCH)

/* The data source codes of IbsOpData2. */
enum ibs_source_code {
	IBS_SOURCE_NONE			= 0,
	IBS_SOURCE_L3			= 1,	/* from Zen 4 on, any cache of this CCX */
	IBS_SOURCE_CACHE		= 2,	/* another core's; on Zen 1 to 3 the L3 too */
	IBS_SOURCE_DRAM			= 3,
	IBS_SOURCE_ZEN_FAR_CACHE	= 4,	/* up to Zen 3 */
	IBS_SOURCE_ZEN4_FAR_CACHE	= 5,
	IBS_SOURCE_NVDIMM		= 6,
	IBS_SOURCE_IO			= 7,
	IBS_SOURCE_EXTENSION		= 8,
	IBS_SOURCE_PEER_AGENT		= 12,
};

/* The ways in which the IBS of one processor differs from that of another. */
enum ibs_trait {
	IBS_CPU_FAM14H		= BIT(0),	/* has erratum 484, and no 1 GiB dTLB bits */
	IBS_CPU_FAM15H_16H	= BIT(1),
	IBS_CPU_ZEN		= BIT(2),
	IBS_CPU_MILAN		= BIT(3),	/* has errata 1197, 1238, 1293 and 1347 */
	IBS_CPU_ZEN4		= BIT(4),	/* or later */

	/* Fields that only some processors have. */
	IBS_CPU_RESYNC		= BIT(5),
	IBS_CPU_FORWARD		= BIT(6),
	IBS_CPU_LOAD_BANK	= BIT(7),	/* and the bit for cancelled forwarding */
	IBS_CPU_STORE_BANK	= BIT(8),
	IBS_CPU_FUSE		= BIT(9),
	IBS_CPU_FETCH_16K	= BIT(10),	/* a fetch's page size 3 means 16 KiB */
	IBS_CPU_STREAMING	= BIT(11),	/* and the remote socket bit */
	IBS_CPU_PAGE_SIZE	= BIT(12),	/* one field for both dTLB levels */

	/* Fields that some processors lack. */
	IBS_CPU_NO_L2_MISS	= BIT(13),	/* nor prefetch, width, open misses or refill */
	IBS_CPU_NO_MICROCODE	= BIT(14),	/* nor the L2 miss bit of a fetch */
	IBS_CPU_NO_L3_SOURCE	= BIT(15),
	IBS_CPU_NO_REMOTE	= BIT(16),
	IBS_CPU_NO_HIT_STATE	= BIT(17),

	/* The status of a fetch is valid only with its physical address. */
	IBS_CPU_FETCH_PHYS	= BIT(18),
	/* The MAB hit bit may be set without a miss, and the branch target may be wrong. */
	IBS_CPU_ERRATUM_717	= BIT(19),
	/* The L2 dTLB bits are set but never cleared, so the driver has to clear them. */
	IBS_CPU_ERRATUM_718	= BIT(20),
	/* The perf tool adds this if the driver that took the samples did not do so. */
	IBS_CPU_STALE_L2_TLB	= BIT(21),
};

/* CPUID has no flags for what these families differ in. */
static inline u32 ibs_traits_before_zen(unsigned int family, unsigned int model)
{
	const u32 first_fields = IBS_CPU_RESYNC | IBS_CPU_FORWARD | IBS_CPU_LOAD_BANK;
	const u32 one_node = IBS_CPU_NO_L3_SOURCE | IBS_CPU_NO_REMOTE | IBS_CPU_NO_HIT_STATE;
	const u32 no_later_fields = IBS_CPU_NO_L2_MISS | IBS_CPU_NO_MICROCODE;

	switch (family) {
	case 0x12:
		return first_fields | IBS_CPU_STORE_BANK | no_later_fields | one_node;
	case 0x14:
		return IBS_CPU_FAM14H | IBS_CPU_RESYNC | IBS_CPU_FORWARD | no_later_fields |
		       one_node;
	case 0x15:
		return IBS_CPU_FAM15H_16H |
		       (model <= 0x01 ? IBS_CPU_ERRATUM_717 : 0) |
		       (model <= 0x0f ? first_fields : IBS_CPU_NO_L3_SOURCE) |
		       (model <= 0x1f ? IBS_CPU_ERRATUM_718 : 0) |
		       (model <= 0x2f ? IBS_CPU_NO_L2_MISS : 0) |
		       (model <= 0x5f ? IBS_CPU_NO_MICROCODE : 0);
	case 0x16:
		return IBS_CPU_FAM15H_16H | IBS_CPU_FORWARD | IBS_CPU_NO_MICROCODE | one_node;
	default:
		return first_fields | IBS_CPU_STORE_BANK | no_later_fields;
	}
}

static inline u32 ibs_traits_of_zen(unsigned int family, unsigned int model, u32 caps)
{
	bool milan = family == 0x19 && model <= 0x0f;
	bool zen3 = milan || (family == 0x19 && model >= 0x20 && model <= 0x5f);
	bool zen6 = family == 0x1a && ((model >= 0x50 && model <= 0x5f) ||
				       (model >= 0x80 && model <= 0xaf) ||
				       (model >= 0xc0 && model <= 0xcf) ||
				       (model >= 0xd8 && model <= 0xef));
	/* The filter for slow fetches came with Zen 6, and tells it where the model is unknown. */
	bool from_zen6 = zen6 || family > 0x1a || caps & BIT(14);

	return IBS_CPU_ZEN |
	       (family == 0x17 ? IBS_CPU_FETCH_16K : 0) |
	       (milan ? IBS_CPU_MILAN : 0) |
	       (zen3 ? IBS_CPU_NO_HIT_STATE : 0) |
	       (from_zen6 ? IBS_CPU_FETCH_PHYS : 0) |
	       (caps & BIT(11) ? IBS_CPU_ZEN4 : IBS_CPU_NO_L3_SOURCE) |
	       (caps & BIT(16) ? IBS_CPU_STREAMING : 0) |
	       (caps & BIT(19) ? IBS_CPU_PAGE_SIZE : 0);
}

/* @caps is CPUID Fn8000_001B_EAX, which is also the first word of each raw sample. */
static inline u32 ibs_cpu_traits(unsigned int family, unsigned int model, u32 caps)
{
	return (family >= 0x17 ? ibs_traits_of_zen(family, model, caps) :
				 ibs_traits_before_zen(family, model)) |
	       (caps & BIT(8) ? IBS_CPU_FUSE : 0);
}

static inline bool ibs_has_fetch_status(u32 traits, u64 ctl)
{
	return ctl & IBS_FETCH_PHYS_VALID || !(traits & IBS_CPU_FETCH_PHYS);
}

static inline bool ibs_has_target(u32 traits, u64 data)
{
	return data & IBS_DATA_BRANCH && !(traits & IBS_CPU_ERRATUM_717);
}

/* From Zen 4 on, the physical address needs the valid bit of the linear one as well. */
static inline bool ibs_has_phys_addr(u32 traits, u64 data3)
{
	return data3 & IBS_DATA3_PHYS_VALID &&
	       (data3 & IBS_DATA3_LIN_VALID || !(traits & IBS_CPU_ZEN4));
}

/* From Zen 5 on, the dTLB bits need the valid bit of the physical address as well. */
static inline bool ibs_has_tlb_status(u32 traits, u64 data3)
{
	return data3 & IBS_DATA3_LIN_VALID &&
	       (data3 & IBS_DATA3_PHYS_VALID || !(traits & IBS_CPU_PAGE_SIZE));
}

static inline bool ibs_is_prefetch(u32 traits, u64 data3)
{
	return data3 & IBS_DATA3_PREFETCH && !(traits & IBS_CPU_NO_L2_MISS);
}

/* The miss bits and the latency mean nothing for an access to uncacheable memory. */
static inline bool ibs_missed_l1(u64 data3)
{
	return (data3 & (IBS_DATA3_DC_MISS | IBS_DATA3_UC)) == IBS_DATA3_DC_MISS;
}

static inline bool ibs_has_load_latency(u32 traits, u64 data3)
{
	return data3 & IBS_DATA3_LOAD && ibs_missed_l1(data3) && !ibs_is_prefetch(traits, data3);
}

static inline bool ibs_erratum_1293(u32 traits, u64 data3)
{
	return traits & IBS_CPU_MILAN && data3 & IBS_DATA3_ERRATUM_1293;
}

/* Whether an erratum makes IbsOpData2 wrong for this op. On family 14h that is 484. */
static inline bool ibs_data2_erratum(u32 traits, u64 data3)
{
	return ibs_erratum_1293(traits, data3) ||
	       (traits & IBS_CPU_FAM14H && data3 & IBS_DATA3_WC);
}

/* Only a load that went beyond the L2 fills in the data source of IbsOpData2. */
static inline bool ibs_may_have_source(u32 traits, u64 data3)
{
	if (!(data3 & IBS_DATA3_LOAD) || !(data3 & (IBS_DATA3_DC_MISS | IBS_DATA3_UC)))
		return false;
	if (!(data3 & (IBS_DATA3_L2_MISS | IBS_DATA3_UC)) && !(traits & IBS_CPU_NO_L2_MISS))
		return false;
	return !ibs_data2_erratum(traits, data3);
}

/* The data source field as the register has it, whether it is valid or not. */
static inline unsigned int ibs_source_code(u32 traits, u64 data2)
{
	return (data2 & IBS_DATA2_SOURCE_LO) |
	       (traits & IBS_CPU_ZEN4 ? (data2 & IBS_DATA2_SOURCE_HI) >> 3 : 0);
}

/* Where beyond the L2 a load got its data, or IBS_SOURCE_NONE if the op does not tell. */
static inline unsigned int ibs_data_source(u32 traits, u64 data2, u64 data3)
{
	unsigned int source = ibs_source_code(traits, data2);

	if (!ibs_may_have_source(traits, data3) ||
	    (data3 & IBS_DATA3_UC && source != IBS_SOURCE_IO))
		return IBS_SOURCE_NONE;
	return source;
}

/* Whether an access that missed the L1 is known to have hit the L2. */
static inline bool ibs_hit_l2(u32 traits, u64 data2, u64 data3)
{
	if (!(traits & IBS_CPU_NO_L2_MISS))
		return !(data3 & IBS_DATA3_L2_MISS) && !ibs_erratum_1293(traits, data3);

	/* Without that bit, it shows in a load that never reached the northbridge. */
	return ibs_may_have_source(traits, data3) && !ibs_source_code(traits, data2) &&
	       !(data3 & IBS_DATA3_MAB_HIT);
}

/*
 * Whether the data came from another node. Some codes say that by themselves,
 * and then the remote node bit does not apply. Up to Zen 1 there is no code for
 * a remote cache, which is therefore IBS_SOURCE_CACHE with that bit.
 */
static inline bool ibs_source_is_remote(u32 traits, unsigned int source, u64 data2)
{
	bool zen4 = traits & IBS_CPU_ZEN4;

	if (traits & IBS_CPU_NO_REMOTE || source == IBS_SOURCE_L3 ||
	    (zen4 && source == IBS_SOURCE_CACHE))
		return false;
	if (traits & IBS_CPU_ZEN &&
	    source == (zen4 ? IBS_SOURCE_ZEN4_FAR_CACHE : IBS_SOURCE_ZEN_FAR_CACHE))
		return true;
	return data2 & IBS_DATA2_REMOTE_NODE;
}

/* Whether IBS_DATA2_OWNED tells in which state @source held the line. */
static inline bool ibs_has_hit_state(u32 traits, unsigned int source)
{
	if (traits & IBS_CPU_ZEN4)
		return source == IBS_SOURCE_L3 || source == IBS_SOURCE_CACHE ||
		       source == IBS_SOURCE_ZEN4_FAR_CACHE;
	return source == IBS_SOURCE_CACHE && !(traits & IBS_CPU_NO_HIT_STATE);
}

/* IbsOpData2 with 0 in every field that is not valid for this op. */
static inline u64 ibs_valid_data2(u32 traits, u64 data2, u64 data3)
{
	unsigned int source = ibs_data_source(traits, data2, data3);
	bool streaming = traits & IBS_CPU_STREAMING;
	u64 valid = streaming && data3 & IBS_DATA3_STORE ? IBS_DATA2_STREAMING : 0;

	if (source) {
		valid |= IBS_DATA2_SOURCE_LO |
			 (traits & IBS_CPU_ZEN4 ? IBS_DATA2_SOURCE_HI : 0) |
			 (traits & IBS_CPU_NO_REMOTE ? 0 : IBS_DATA2_REMOTE_NODE) |
			 (ibs_has_hit_state(traits, source) ? IBS_DATA2_OWNED : 0) |
			 (streaming ? IBS_DATA2_REMOTE_SOCKET : 0);
	}
	return data2 & valid;
}

static inline u64 ibs_data3_valid_tlb_bits(u32 traits, u64 data3)
{
	u64 valid = 0;

	if (!(traits & IBS_CPU_NO_L2_MISS) &&
	    data3 & (traits & IBS_CPU_ZEN4 ? IBS_DATA3_PHYS_VALID : IBS_DATA3_LIN_VALID))
		valid |= IBS_DATA3_REFILL;
	if (!ibs_has_tlb_status(traits, data3))
		return valid;

	valid |= IBS_DATA3_L1_TLB_MISS | IBS_DATA3_L1_TLB_2M | IBS_DATA3_L1_TLB_1G;
	if (!(traits & IBS_CPU_STALE_L2_TLB))
		valid |= IBS_DATA3_L2_TLB_MISS;
	if (!(traits & (IBS_CPU_STALE_L2_TLB | IBS_CPU_PAGE_SIZE)))
		valid |= IBS_DATA3_L2_TLB_2M | IBS_DATA3_L2_TLB_1G;
	return valid;
}

static inline u64 ibs_data3_valid_access_bits(u32 traits, u64 data3)
{
	u64 valid = IBS_DATA3_MISALIGNED | IBS_DATA3_WC | IBS_DATA3_UC | IBS_DATA3_LOCKED |
		    (data3 & IBS_DATA3_UC ? 0 : IBS_DATA3_DC_MISS) |
		    (traits & IBS_CPU_NO_L2_MISS ? 0 : IBS_DATA3_WIDTH) |
		    (traits & IBS_CPU_LOAD_BANK ? IBS_DATA3_LOAD_BANK : 0) |
		    (traits & IBS_CPU_STORE_BANK ? IBS_DATA3_STORE_BANK : 0);

	if (data3 & IBS_DATA3_LOAD) {
		valid |= (traits & IBS_CPU_FORWARD ? IBS_DATA3_FORWARDED : 0) |
			 (traits & IBS_CPU_LOAD_BANK ? IBS_DATA3_CANCELLED : 0);
	}
	if (ibs_missed_l1(data3) || !(traits & IBS_CPU_ERRATUM_717))
		valid |= IBS_DATA3_MAB_HIT;
	if (ibs_missed_l1(data3) && !(traits & IBS_CPU_NO_L2_MISS) &&
	    !ibs_erratum_1293(traits, data3))
		valid |= IBS_DATA3_L2_MISS | IBS_DATA3_OPEN_MISSES;
	if (ibs_has_load_latency(traits, data3))
		valid |= IBS_DATA3_LATENCY;
	return valid;
}

/* The mask of the fields of IbsOpData3 that are valid for this op. */
static inline u64 ibs_data3_valid_bits(u32 traits, u64 data3)
{
	u64 access = IBS_DATA3_LOAD | IBS_DATA3_STORE |
		     (traits & IBS_CPU_NO_L2_MISS ? 0 : IBS_DATA3_PREFETCH);

	return access | IBS_DATA3_LIN_VALID | IBS_DATA3_PHYS_VALID |
	       ibs_data3_valid_tlb_bits(traits, data3) |
	       (data3 & access ? ibs_data3_valid_access_bits(traits, data3) : 0);
}

#endif /* _ASM_X86_AMD_IBS_REGS_H */
