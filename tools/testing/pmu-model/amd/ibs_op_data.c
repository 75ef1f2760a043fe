// SPDX-License-Identifier: GPL-2.0
/* IBS op sampling: what the data registers say about the tagged op. */
#include "ibs_junk.h"

/* Bit positions in IbsOpData */
enum {
	DATA_COMPLETE_TO_RETIRE = 0, DATA_TAG_TO_RETIRE = 16, DATA_RESYNC = 32,
	DATA_MISPREDICTED_RETURN, DATA_RETURN, DATA_TAKEN, DATA_MISPREDICTED, DATA_BRANCH,
	DATA_RIP_INVALID, DATA_FUSED, DATA_MICROCODE,
};

/* Bit positions in IbsOpData2 */
enum {
	DATA2_REMOTE_NODE = 4, DATA2_NOT_MODIFIED, DATA2_SOURCE_HIGH, DATA2_STREAMING = 8,
	DATA2_REMOTE_SOCKET, DATA2_BITS,
};

enum { CODE_NONE, CODE_L3, CODE_CACHE, CODE_DRAM, CODE_DEVICE = 7 };

/* Bit positions in IbsOpData3 */
enum {
	DATA3_LOAD, DATA3_STORE, DATA3_L1_TLB_MISS, DATA3_L2_TLB_MISS, DATA3_L1_TLB_2M,
	DATA3_L1_TLB_1G, DATA3_L2_TLB_2M, DATA3_CACHE_MISS, DATA3_MISALIGNED, DATA3_LOAD_BANK,
	DATA3_STORE_BANK, DATA3_FORWARDED, DATA3_FORWARD_CANCELLED,
	DATA3_UNCACHED = 14, DATA3_LOCKED, DATA3_JOINED_MISS, DATA3_LINEAR_VALID,
	DATA3_PHYSICAL_VALID, DATA3_L2_TLB_1G, DATA3_L2_MISS, DATA3_PREFETCH, DATA3_WIDTH,
	DATA3_OPEN_MISSES = 26, DATA3_MISS_LATENCY = 32, DATA3_TLB_LATENCY = 48,
};

#define L1_TLB_BITS \
	(PMU_BIT(DATA3_L1_TLB_MISS) | PMU_BIT(DATA3_L1_TLB_2M) | PMU_BIT(DATA3_L1_TLB_1G))
#define L2_TLB_BITS \
	(PMU_BIT(DATA3_L2_TLB_MISS) | PMU_BIT(DATA3_L2_TLB_2M) | PMU_BIT(DATA3_L2_TLB_1G))
#define L2_MISS_BITS		(PMU_BIT(DATA3_L2_MISS) | PMU_MASK(6) << DATA3_OPEN_MISSES)
#define MISS_LATENCY_BITS	(PMU_MASK(16) << DATA3_MISS_LATENCY)
#define TLB_LATENCY_BITS	(PMU_MASK(16) << DATA3_TLB_LATENCY)

/* No manual says how often this happens. The rate is high enough for a short test. */
#define WRONG_TARGET_ONE_IN	8

/* An op that never stalls still spends this long between dispatch and retirement. */
#define PIPELINE_DEPTH		8
#define COMPLETE_TO_RETIRE	2

#define PAGE_SHIFT_2M		21
#define PAGE_SHIFT_1G		30

static uint64_t op_data(struct amd_pmu *pmu, const struct pmu_op *op)
{
	const uint64_t branch_bits = PMU_BIT(DATA_MISPREDICTED_RETURN) | PMU_BIT(DATA_RETURN) |
				     PMU_BIT(DATA_TAKEN) | PMU_BIT(DATA_MISPREDICTED);
	const struct amd_part *part = pmu->part;
	bool is_return = op->insn->flags & INSN_RETURN;
	uint64_t data, invalid;

	data = pmu_field(COMPLETE_TO_RETIRE, DATA_COMPLETE_TO_RETIRE, 16) |
	       pmu_field(PIPELINE_DEPTH + op->cycles, DATA_TAG_TO_RETIRE, 16) |
	       pmu_flag(op->insn->flags & INSN_MICROCODED, DATA_MICROCODE);
	invalid = pmu_flag(!(part->ibs_fields & AMD_HAS_MICROCODE), DATA_MICROCODE) |
		  pmu_flag(!(part->ibs_features & AMD_IBS_FUSED_BRANCH), DATA_FUSED);
	if (!(part->ibs_fields & AMD_HAS_RESYNC))
		invalid |= PMU_BIT(DATA_RESYNC) | PMU_BIT(DATA_MISPREDICTED_RETURN);

	if (!op->is_branch)
		return amd_ibs_with_junk(pmu, data, invalid | branch_bits);

	data |= PMU_BIT(DATA_BRANCH) | pmu_flag(is_return, DATA_RETURN) |
		pmu_flag(op->branch.taken, DATA_TAKEN) |
		pmu_flag(op->branch.mispredicted, DATA_MISPREDICTED) |
		pmu_flag(is_return && op->branch.mispredicted, DATA_MISPREDICTED_RETURN);
	return amd_ibs_with_junk(pmu, data, invalid);
}

static unsigned int source_code(const struct amd_part *part, enum pmu_source source)
{
	switch (source) {
	case SOURCE_L3:
		return part->ibs_fields & AMD_HAS_L3_SOURCE ? CODE_L3 : CODE_CACHE;
	case SOURCE_NEAR_CORE:
		return part->ibs_features & AMD_IBS_ZEN4 ? CODE_L3 : CODE_CACHE;
	case SOURCE_FAR_CORE:
		return CODE_CACHE;
	case SOURCE_DRAM:
		return CODE_DRAM;
	case SOURCE_DEVICE:
		return CODE_DEVICE;
	default:
		return CODE_NONE;
	}
}

/* Erratum 1293: IbsOpData2 and the L2 miss fields cannot be trusted for these ops. */
static bool has_erratum_1293(const struct amd_part *part, const struct pmu_op *op)
{
	return part->quirks & AMD_MILAN_ERRATA &&
	       (op->access->flags & ACCESS_PREFETCH || op->data.joined_miss);
}

/*
 * IbsOpData2 is valid for a load that missed the L1 and the L2. A part that has no
 * L2 miss bit reports a hit in the L2 as CODE_NONE.
 */
static bool has_data2(const struct amd_part *part, const struct pmu_op *op)
{
	enum pmu_source hit = part->ibs_fields & AMD_HAS_L2_MISS ? SOURCE_L2 : SOURCE_L1;

	return op->access && op->access->flags & (ACCESS_LOAD | ACCESS_PREFETCH) &&
	       op->data.fill.source > hit && !has_erratum_1293(part, op);
}

static uint64_t source_bits(struct amd_pmu *pmu, const struct pmu_op *op)
{
	const struct amd_part *part = pmu->part;
	bool zen4 = part->ibs_features & AMD_IBS_ZEN4, has_state;
	unsigned int code;
	uint64_t invalid;

	if (!has_data2(part, op))
		return amd_ibs_junk(pmu) & PMU_MASK(DATA2_BITS);

	code = source_code(part, op->data.fill.source);
	has_state = part->ibs_fields & AMD_HAS_HIT_STATE &&
		    (code == CODE_CACHE || (zen4 && code == CODE_L3));
	invalid = pmu_flag(!has_state, DATA2_NOT_MODIFIED) |
		  pmu_flag(!code || !(part->ibs_fields & AMD_HAS_REMOTE_NODE), DATA2_REMOTE_NODE) |
		  pmu_flag(!(part->ibs_features & AMD_IBS_STREAMING), DATA2_REMOTE_SOCKET) |
		  (zen4 ? 0 : PMU_MASK(2) << DATA2_SOURCE_HIGH) | PMU_BIT(DATA2_STREAMING);
	return amd_ibs_with_junk(pmu, code | pmu_flag(!op->data.fill.modified, DATA2_NOT_MODIFIED),
				 invalid);
}

static uint64_t op_data2(struct amd_pmu *pmu, const struct pmu_op *op)
{
	uint64_t data2 = source_bits(pmu, op);

	if (!(pmu->part->ibs_features & AMD_IBS_STREAMING) || !op->access ||
	    !(op->access->flags & ACCESS_STORE))
		return data2;
	return (data2 & ~PMU_BIT(DATA2_STREAMING)) |
	       pmu_flag(op->insn->flags & INSN_STREAMING, DATA2_STREAMING);
}

static uint64_t tlb_bits(const struct amd_part *part, enum pmu_tlb_level level,
			 unsigned int page_shift)
{
	bool is_2m = page_shift == PAGE_SHIFT_2M, is_1g = page_shift == PAGE_SHIFT_1G;

	/* Here the L1's two bits hold the page size, wherever the translation came from. */
	if (part->ibs_features & AMD_IBS_PAGE_SIZE) {
		return pmu_flag(level != TLB_L1, DATA3_L1_TLB_MISS) |
		       pmu_flag(level == TLB_WALK, DATA3_L2_TLB_MISS) |
		       pmu_flag(is_2m, DATA3_L1_TLB_2M) | pmu_flag(is_1g, DATA3_L1_TLB_1G);
	}

	switch (level) {
	case TLB_L1:
		return pmu_flag(is_2m, DATA3_L1_TLB_2M) | pmu_flag(is_1g, DATA3_L1_TLB_1G);
	case TLB_L2:
		return PMU_BIT(DATA3_L1_TLB_MISS) | pmu_flag(is_2m, DATA3_L2_TLB_2M) |
		       pmu_flag(is_1g, DATA3_L2_TLB_1G);
	default:
		return PMU_BIT(DATA3_L1_TLB_MISS) | PMU_BIT(DATA3_L2_TLB_MISS);
	}
}

/* IbsOpData3 for an access, as if the part had every field and each were valid. */
static uint64_t access_data3(const struct amd_part *part, const struct pmu_op *op)
{
	const struct pmu_access *access = op->access;
	const struct pmu_data_result *data = &op->data;
	bool misaligned = access->addr.virt % part->alignment + access->size > part->alignment;
	/* 1 is a byte, 2 a word, and so on. */
	unsigned int width = 32 - __builtin_clz(access->size);

	return pmu_flag(access->flags & (ACCESS_LOAD | ACCESS_PREFETCH), DATA3_LOAD) |
	       pmu_flag(access->flags & ACCESS_STORE, DATA3_STORE) |
	       tlb_bits(part, data->tlb, access->addr.page_shift) |
	       pmu_flag(data->fill.source != SOURCE_L1, DATA3_CACHE_MISS) |
	       pmu_flag(misaligned, DATA3_MISALIGNED) |
	       pmu_flag(data->forwarded, DATA3_FORWARDED) |
	       pmu_flag(data->forward_failed, DATA3_FORWARD_CANCELLED) |
	       pmu_flag(access->flags & ACCESS_UNCACHED, DATA3_UNCACHED) |
	       pmu_flag(op->insn->flags & INSN_LOCKED, DATA3_LOCKED) |
	       pmu_flag(data->joined_miss, DATA3_JOINED_MISS) |
	       pmu_flag(data->fill.source > SOURCE_L2, DATA3_L2_MISS) |
	       pmu_flag(access->flags & ACCESS_PREFETCH, DATA3_PREFETCH) |
	       pmu_field(width, DATA3_WIDTH, 4) |
	       pmu_field(data->open_misses, DATA3_OPEN_MISSES, 6) |
	       pmu_field(access->flags & ACCESS_LOAD ? data->miss_latency : 0,
			 DATA3_MISS_LATENCY, 16) |
	       pmu_field(pmu_tlb_latency(data->tlb), DATA3_TLB_LATENCY, 16);
}

static uint64_t reserved_data3(unsigned int fields)
{
	uint64_t reserved = pmu_flag(!(fields & AMD_HAS_FORWARD), DATA3_FORWARDED) |
			    pmu_flag(!(fields & AMD_HAS_STORE_BANK), DATA3_STORE_BANK);

	if (!(fields & AMD_HAS_LOAD_BANK))
		reserved |= PMU_BIT(DATA3_LOAD_BANK) | PMU_BIT(DATA3_FORWARD_CANCELLED);
	if (!(fields & AMD_HAS_L2_MISS))
		reserved |= L2_MISS_BITS | PMU_BIT(DATA3_PREFETCH) | PMU_MASK(4) << DATA3_WIDTH |
			    TLB_LATENCY_BITS;
	return reserved;
}

static uint64_t invalid_cache_fields(const struct amd_part *part, const struct pmu_op *op)
{
	uint64_t invalid = 0;

	if (!op->access)
		return L2_MISS_BITS | MISS_LATENCY_BITS;
	if (op->access->flags & ACCESS_UNCACHED)
		return PMU_BIT(DATA3_CACHE_MISS) | L2_MISS_BITS | MISS_LATENCY_BITS;
	if (op->data.fill.source == SOURCE_L1)
		return L2_MISS_BITS | MISS_LATENCY_BITS |
		       pmu_flag(part->quirks & AMD_ERRATUM_717, DATA3_JOINED_MISS);

	/*
	 * Nothing waits for a store or a prefetch, so they have no latency. Where no bit
	 * marks a prefetch, software cannot tell it from a load, and it gets a 0.
	 */
	if (op->access->flags & ACCESS_PREFETCH ? part->ibs_fields & AMD_HAS_L2_MISS :
						  !(op->access->flags & ACCESS_LOAD))
		invalid |= MISS_LATENCY_BITS;
	if (has_erratum_1293(part, op))
		invalid |= L2_MISS_BITS;
	return invalid;
}

/* Whether an access has a valid address of one kind. If not, the truth log gets @word. */
static bool address_is_valid(struct amd_pmu *pmu, const char *word)
{
	if (!pmu_one_in(&pmu->cpu.random, INVALID_ADDRESS_ONE_IN))
		return true;
	pmu_truth_append(&pmu->op.sample.line, " %s", word);
	return false;
}

static void capture_access(struct amd_pmu *pmu, const struct pmu_op *op)
{
	const struct amd_part *part = pmu->part;
	bool linear = op->access && address_is_valid(pmu, "invalid_linear");
	bool physical = op->access && address_is_valid(pmu, "invalid_physical");
	bool zen4 = part->ibs_features & AMD_IBS_ZEN4;
	struct amd_ibs_op *unit = &pmu->op;
	uint64_t data3, invalid;

	/* From Zen 4 on, the physical address needs both valid bits. */
	unit->linear = linear ? op->access->addr.virt : amd_ibs_junk(pmu);
	unit->physical = physical && (linear || !zen4) ? op->access->addr.phys : amd_ibs_junk(pmu);

	data3 = (op->access ? access_data3(part, op) : 0) | pmu_flag(linear, DATA3_LINEAR_VALID) |
		pmu_flag(physical, DATA3_PHYSICAL_VALID);
	invalid = reserved_data3(part->ibs_fields) | invalid_cache_fields(part, op);
	if (!linear)
		invalid |= L1_TLB_BITS | L2_TLB_BITS;
	if (part->ibs_features & AMD_IBS_PAGE_SIZE)
		invalid |= physical ? PMU_BIT(DATA3_L2_TLB_2M) | PMU_BIT(DATA3_L2_TLB_1G) :
				      L1_TLB_BITS | L2_TLB_BITS;
	if (zen4 ? !physical : !linear)
		invalid |= TLB_LATENCY_BITS;

	/* Erratum 718: these bits stay set until software writes the register. */
	if (part->quirks & AMD_ERRATUM_718)
		data3 |= unit->data3 & L2_TLB_BITS;
	unit->data3 = amd_ibs_with_junk(pmu, data3, invalid);
}

static bool target_is_valid(struct amd_pmu *pmu, const struct pmu_op *op)
{
	return op->is_branch && !(pmu->part->quirks & AMD_ERRATUM_717 &&
				  pmu_one_in(&pmu->cpu.random, WRONG_TARGET_ONE_IN));
}

void amd_ibs_op_capture(struct amd_pmu *pmu, const struct pmu_op *op)
{
	struct amd_ibs_op *unit = &pmu->op;
	struct pmu_cpu *cpu = &pmu->cpu;

	unit->rip = op->insn->pc.virt;
	unit->data = op_data(pmu, op);
	if (pmu->part->ibs_features & AMD_IBS_RIP_INVALID &&
	    pmu_one_in(&cpu->random, cpu->machine->options.invalid_rip)) {
		unit->rip = amd_ibs_junk(pmu);
		unit->data |= PMU_BIT(DATA_RIP_INVALID);
		pmu_truth_append(&unit->sample.line, " invalid_rip");
	}

	unit->target = target_is_valid(pmu, op) ? op->insn->next_pc : amd_ibs_junk(pmu);
	unit->data2 = op_data2(pmu, op);
	capture_access(pmu, op);
}
