/* SPDX-License-Identifier: GPL-2.0 */
/* The modelled AMD processors and what their CPUID says. */
#ifndef PMU_MODEL_AMD_PARTS_H
#define PMU_MODEL_AMD_PARTS_H

#include <stdbool.h>
#include <stdint.h>

/* CPUID Fn8000_001B_EAX */
enum amd_ibs_feature {
	AMD_IBS_READ_WRITE_COUNT	= 1 << 3,
	AMD_IBS_OP_COUNTING		= 1 << 4,
	AMD_IBS_BRANCH_TARGET		= 1 << 5,
	AMD_IBS_EXTENDED_COUNT		= 1 << 6,
	AMD_IBS_RIP_INVALID		= 1 << 7,
	AMD_IBS_FUSED_BRANCH		= 1 << 8,
	AMD_IBS_FETCH_EXTENDED		= 1 << 9,
	AMD_IBS_OP_DATA4		= 1 << 10,
	AMD_IBS_ZEN4			= 1 << 11,
	AMD_IBS_LOAD_FILTER		= 1 << 12,
	AMD_IBS_DISABLE			= 1 << 13,	/* in a second control register */
	AMD_IBS_FETCH_FILTER		= 1 << 14,
	AMD_IBS_ADDRESS_FILTER		= 1 << 15,
	AMD_IBS_STREAMING		= 1 << 16,	/* with a filter, and the socket bit */
	AMD_IBS_PAGE_SIZE		= 1 << 19,
};

/* The result fields that only some parts have, and that CPUID does not announce. */
enum amd_ibs_field {
	AMD_HAS_RESYNC		= 1 << 0,	/* and the bit for a mispredicted return */
	AMD_HAS_FORWARD		= 1 << 1,
	AMD_HAS_LOAD_BANK	= 1 << 2,	/* and the bit for cancelled forwarding */
	AMD_HAS_STORE_BANK	= 1 << 3,
	AMD_HAS_L2_MISS		= 1 << 4,	/* and prefetch, width, open misses and refill */
	AMD_HAS_MICROCODE	= 1 << 5,	/* and the L2 miss bit of a fetch */
	AMD_HAS_L3_SOURCE	= 1 << 6,
	AMD_HAS_REMOTE_NODE	= 1 << 7,
	AMD_HAS_HIT_STATE	= 1 << 8,
};

enum amd_quirk {
	AMD_ERRATUM_420		= 1 << 0,	/* stopping op sampling in one write */
	AMD_MILAN_ERRATA	= 1 << 1,	/* 1197, 1238, 1293 and 1347 */
	AMD_FETCH_COUNT_STICKS	= 1 << 2,	/* only a rising IbsFetchEn loads it */
	AMD_ERRATUM_717		= 1 << 3,	/* false MAB hits and branch targets */
	AMD_ERRATUM_718		= 1 << 4,	/* the L2 TLB bits are never cleared */
	AMD_FETCH_NEEDS_ADDRESS	= 1 << 5,	/* no status without the physical address */
};

struct amd_part {
	const char *name;
	const char *brand;
	unsigned int family, model;
	uint32_t ibs_features;
	unsigned int ibs_fields;
	unsigned int quirks;
	unsigned int nr_counters;
	bool global_control;		/* PerfMonV2 */
	unsigned int alignment;		/* an access across this is misaligned */
};

/* NULL if no part has this name. */
const struct amd_part *amd_part_find(const char *name);

struct pmu_options;

enum { CPUID_EAX, CPUID_EBX, CPUID_ECX, CPUID_EDX, CPUID_REGS };

/* Turn the emulator's answer to CPUID @leaf into that of @part. */
void amd_part_cpuid(const struct amd_part *part, const struct pmu_options *options, uint32_t leaf,
		    uint32_t regs[CPUID_REGS]);

#endif
