// SPDX-License-Identifier: GPL-2.0
/* IBS fetch sampling. */
#include <inttypes.h>

#include "ibs_junk.h"

#define MSR_IBS_FETCH_LINEAR	0xc0011031
#define MSR_IBS_FETCH_PHYSICAL	0xc0011032
#define MSR_IBS_FETCH_EXTENDED	0xc001103c

/* Both counts are in units of 16 fetches. */
#define FETCH_CTL_MAX_COUNT	PMU_MASK(16)
#define FETCH_CTL_COUNT_SHIFT	16
#define COUNT_UNIT_SHIFT	4
#define FETCH_CTL_RANDOMIZE	PMU_BIT(57)
#define FETCH_CTL_L3_MISS_ONLY	PMU_BIT(59)

#define CTL2_THRESHOLD_SHIFT	1
#define CTL2_DROP_HIGH_HALF	PMU_BIT(5)	/* of the address space */
#define CTL2_DROP_LOW_HALF	PMU_BIT(6)
#define THRESHOLD_UNIT		128

/* Bit positions of the results in IbsFetchCtl */
enum {
	CTL_LATENCY = 32, CTL_COMPLETED = 50, CTL_CACHE_MISS, CTL_PHYSICAL_VALID, CTL_PAGE_SIZE,
	CTL_L1_TLB_MISS = 55, CTL_L2_TLB_MISS, CTL_L2_MISS = 58, CTL_OP_CACHE_MISS = 60,
	CTL_L3_MISS,
};

#define STATUS_BITS \
	(PMU_MASK(16) << CTL_LATENCY | PMU_BIT(CTL_CACHE_MISS) | PMU_MASK(2) << CTL_PAGE_SIZE | \
	 PMU_BIT(CTL_L1_TLB_MISS) | PMU_BIT(CTL_L2_TLB_MISS) | PMU_BIT(CTL_L2_MISS) | \
	 PMU_BIT(CTL_OP_CACHE_MISS) | PMU_BIT(CTL_L3_MISS))

#define HIT_LATENCY		4

static uint32_t period_of(const struct amd_ibs_fetch *unit)
{
	return (unit->ctl & FETCH_CTL_MAX_COUNT) << COUNT_UNIT_SHIFT;
}

static uint64_t read_ctl(const struct amd_ibs_fetch *unit)
{
	return unit->ctl | pmu_field(unit->count >> COUNT_UNIT_SHIFT, FETCH_CTL_COUNT_SHIFT, 16);
}

bool amd_ibs_fetch_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value)
{
	struct amd_ibs_fetch *unit = &pmu->fetch;

	switch (msr) {
	case MSR_IBS_FETCH_CTL:
		unit->sample.seen |= pmu->cpu.nmi.depth && unit->ctl & FETCH_CTL_VALID;
		*value = read_ctl(unit);
		return true;
	case MSR_IBS_FETCH_CTL2:
		*value = unit->ctl2;
		return pmu->part->ibs_features & AMD_IBS_DISABLE;
	case MSR_IBS_FETCH_LINEAR:
		*value = unit->linear;
		return true;
	case MSR_IBS_FETCH_PHYSICAL:
		*value = unit->physical;
		return true;
	case MSR_IBS_FETCH_EXTENDED:
		*value = unit->extended;
		return pmu->part->ibs_features & AMD_IBS_FETCH_EXTENDED;
	default:
		return false;
	}
}

static uint32_t random_start(struct amd_pmu *pmu)
{
	return pmu_random(&pmu->cpu.random) & PMU_MASK(COUNT_UNIT_SHIFT);
}

void amd_ibs_fetch_write_ctl(struct amd_pmu *pmu, uint64_t value)
{
	uint64_t writable = FETCH_CTL_MAX_COUNT | FETCH_CTL_ENABLE | FETCH_CTL_VALID |
			    FETCH_CTL_RANDOMIZE;
	struct amd_ibs_fetch *unit = &pmu->fetch;
	bool starts = ~unit->ctl & value & FETCH_CTL_ENABLE;

	amd_ibs_end_sample(&pmu->cpu, &unit->sample, unit->ctl & ~value & FETCH_CTL_ENABLE);

	if (pmu->part->ibs_features & AMD_IBS_ZEN4)
		writable |= FETCH_CTL_L3_MISS_ONLY;
	unit->ctl = value & writable;

	if (pmu->part->quirks & AMD_FETCH_COUNT_STICKS && !starts)
		return;
	unit->count = (value >> FETCH_CTL_COUNT_SHIFT & PMU_MASK(16)) << COUNT_UNIT_SHIFT;
	if (value & FETCH_CTL_RANDOMIZE)
		unit->count |= random_start(pmu);
}

static bool misses_l3(const struct pmu_fetch *fetch)
{
	return fetch->source >= SOURCE_FAR_CORE;
}

static bool is_filtered_out(const struct amd_ibs_fetch *unit, const struct pmu_fetch *fetch)
{
	unsigned int threshold = unit->ctl2 >> CTL2_THRESHOLD_SHIFT & PMU_MASK(4);

	return (unit->ctl & FETCH_CTL_L3_MISS_ONLY && !misses_l3(fetch)) ||
	       HIT_LATENCY + fetch->stall < threshold * THRESHOLD_UNIT ||
	       unit->ctl2 & (fetch->addr.virt >> 63 ? CTL2_DROP_HIGH_HALF : CTL2_DROP_LOW_HALF);
}

static uint64_t results(const struct amd_part *part, const struct pmu_fetch *fetch)
{
	bool milan = part->quirks & AMD_MILAN_ERRATA;
	unsigned int page_size;

	if (fetch->outcome == FETCH_KILLED)
		return 0;

	/* 4K, 2M and 1G are 0, 1 and 2; by erratum 1347, 0, 2 and 3. */
	page_size = (fetch->addr.page_shift - 12) / 9;
	if (milan && page_size)
		page_size++;

	return pmu_field(HIT_LATENCY + fetch->stall, CTL_LATENCY, 16) |
	       pmu_flag(fetch->outcome == FETCH_COMPLETED, CTL_COMPLETED) |
	       pmu_flag(fetch->source != SOURCE_L1, CTL_CACHE_MISS) |
	       PMU_BIT(CTL_PHYSICAL_VALID) | pmu_field(page_size, CTL_PAGE_SIZE, 2) |
	       pmu_flag(fetch->tlb != TLB_L1, CTL_L1_TLB_MISS) |
	       pmu_flag(fetch->tlb == TLB_WALK, CTL_L2_TLB_MISS) |
	       pmu_flag(fetch->source > SOURCE_L2, CTL_L2_MISS) |
	       pmu_flag(fetch->op_cache_miss, CTL_OP_CACHE_MISS) |
	       pmu_flag(misses_l3(fetch), CTL_L3_MISS);
}

static uint64_t invalid_results(const struct amd_part *part, const struct pmu_fetch *fetch)
{
	/* Erratum 1238: the instruction cache miss bit does not work. */
	uint64_t invalid = pmu_flag(part->quirks & AMD_MILAN_ERRATA, CTL_CACHE_MISS);

	if (fetch->outcome == FETCH_KILLED)
		invalid |= PMU_MASK(2) << CTL_PAGE_SIZE;
	if (fetch->outcome != FETCH_COMPLETED || !(part->ibs_fields & AMD_HAS_MICROCODE))
		invalid |= PMU_BIT(CTL_L2_MISS);
	if (!(part->ibs_features & AMD_IBS_ZEN4))
		invalid |= PMU_BIT(CTL_OP_CACHE_MISS) | PMU_BIT(CTL_L3_MISS);
	return invalid;
}

/* Where the status depends on the physical address, a completed fetch may lack both too. */
static void drop_status_without_address(struct amd_pmu *pmu, const struct pmu_fetch *fetch)
{
	struct amd_ibs_fetch *unit = &pmu->fetch;

	if (fetch->outcome == FETCH_COMPLETED &&
	    pmu_one_in(&pmu->cpu.random, INVALID_ADDRESS_ONE_IN)) {
		unit->ctl &= ~PMU_BIT(CTL_PHYSICAL_VALID);
		pmu_truth_append(&unit->sample.line, " invalid_physical");
	}
	if (unit->ctl & PMU_BIT(CTL_PHYSICAL_VALID))
		return;

	unit->ctl = amd_ibs_with_junk(pmu, unit->ctl, STATUS_BITS);
	unit->physical = amd_ibs_junk(pmu);
	unit->extended = amd_ibs_junk(pmu) & PMU_MASK(16);
}

static void capture(struct amd_pmu *pmu, const struct pmu_fetch *fetch)
{
	struct amd_ibs_fetch *unit = &pmu->fetch;
	struct pmu_truth_line *line = &unit->sample.line;
	struct pmu_cpu *cpu = &pmu->cpu;

	pmu_truth_fetch(line, cpu->index, fetch);
	unit->ctl |= FETCH_CTL_VALID | amd_ibs_with_junk(pmu, results(pmu->part, fetch),
							 invalid_results(pmu->part, fetch));
	unit->linear = fetch->addr.virt;
	unit->physical = fetch->outcome != FETCH_KILLED ? fetch->addr.phys : amd_ibs_junk(pmu);
	unit->extended = fetch->outcome == FETCH_COMPLETED ? pmu_tlb_latency(fetch->tlb) :
							     amd_ibs_junk(pmu) & PMU_MASK(16);
	if (pmu->part->quirks & AMD_FETCH_NEEDS_ADDRESS)
		drop_status_without_address(pmu, fetch);

	/* Erratum 1197: a sample may be marked valid and have no address. */
	if (pmu->part->quirks & AMD_MILAN_ERRATA &&
	    pmu_one_in(&cpu->random, cpu->machine->options.errata)) {
		unit->linear = 0;
		pmu_truth_append(line, " invalid_rip");
	}
	pmu_truth_append(line, " period=%u ctl=0x%" PRIx64, period_of(unit), read_ctl(unit));
}

void amd_ibs_fetch_fetched(struct amd_pmu *pmu, const struct pmu_fetch *fetch)
{
	struct amd_ibs_fetch *unit = &pmu->fetch;

	if (!period_of(unit))
		return;

	/*
	 * The hardware counts completed fetches, and tags the next one that starts. It
	 * also completes fetches on a wrong path, of which the core reports only the one
	 * that is dropped. So that one is counted in their place. Otherwise the count
	 * could never end on a wrong path, and the fetch after it would never be tagged.
	 */
	if (unit->count < period_of(unit)) {
		unit->count++;
		return;
	}
	if (is_filtered_out(unit, fetch)) {
		unit->count = random_start(pmu);
		return;
	}

	capture(pmu, fetch);
	pmu_cpu_signal(&pmu->cpu, AMD_LINE_IBS);
}
