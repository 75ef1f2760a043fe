/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The manuals promise nothing about a field that is not valid, or that a part
 * lacks. The model fills it with random bits, so that software which reads it
 * gets wrong results, and not a zero that happens to be harmless.
 */
#ifndef PMU_MODEL_AMD_IBS_JUNK_H
#define PMU_MODEL_AMD_IBS_JUNK_H

#include "amd.h"

/* No manual says how often a valid bit is clear. This rate is high enough for a short test. */
#define INVALID_ADDRESS_ONE_IN	32

static inline uint64_t amd_ibs_junk(struct amd_pmu *pmu)
{
	uint64_t high = pmu_random(&pmu->cpu.random);

	return high << 32 | pmu_random(&pmu->cpu.random);
}

/* @value with junk in the bits of @invalid. */
static inline uint64_t amd_ibs_with_junk(struct amd_pmu *pmu, uint64_t value, uint64_t invalid)
{
	return (value & ~invalid) | (amd_ibs_junk(pmu) & invalid);
}

#endif
