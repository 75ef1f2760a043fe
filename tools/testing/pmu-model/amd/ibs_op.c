// SPDX-License-Identifier: GPL-2.0
/* IBS op sampling: the periodic counter, and which op it tags. */
#include <inttypes.h>

#include "amd.h"

#define MSR_IBS_OP_RIP		0xc0011034
#define MSR_IBS_OP_DATA		0xc0011035
#define MSR_IBS_OP_DATA2	0xc0011036
#define MSR_IBS_DC_LINEAR	0xc0011038
#define MSR_IBS_DC_PHYSICAL	0xc0011039
#define MSR_IBS_BRANCH_TARGET	0xc001103b
#define MSR_IBS_OP_DATA4	0xc001103d

#define OP_CTL_MAX_COUNT	PMU_MASK(16)		/* bits 19:4 of the period */
#define OP_CTL_L3_MISS_ONLY	PMU_BIT(16)
#define OP_CTL_COUNT_OPS	PMU_BIT(19)
#define OP_CTL_MAX_COUNT_HIGH	(PMU_MASK(7) << 20)	/* bits 26:20 of it */
#define OP_CTL_COUNT_SHIFT	32
#define OP_CTL_THRESHOLD_SHIFT	59
#define OP_CTL_THRESHOLD	(PMU_MASK(4) << OP_CTL_THRESHOLD_SHIFT)
#define OP_CTL_SLOW_LOADS_ONLY	PMU_BIT(63)
#define RANDOM_START_MASK	PMU_MASK(7)
#define THRESHOLD_UNIT		128

#define OP_CTL2_DROP_LOW_HALF	PMU_BIT(1)		/* of the address space */
#define OP_CTL2_DROP_HIGH_HALF	PMU_BIT(2)
#define OP_CTL2_STREAMING_ONLY	PMU_BIT(3)

static uint64_t writable_bits(uint32_t features)
{
	return OP_CTL_MAX_COUNT | OP_CTL_ENABLE | OP_CTL_VALID |
	       (features & AMD_IBS_OP_COUNTING ? OP_CTL_COUNT_OPS : 0) |
	       (features & AMD_IBS_EXTENDED_COUNT ? OP_CTL_MAX_COUNT_HIGH : 0) |
	       (features & AMD_IBS_ZEN4 ? OP_CTL_L3_MISS_ONLY : 0) |
	       (features & AMD_IBS_LOAD_FILTER ? OP_CTL_SLOW_LOADS_ONLY | OP_CTL_THRESHOLD : 0);
}

static uint64_t read_ctl(const struct amd_pmu *pmu)
{
	if (!(pmu->part->ibs_features & AMD_IBS_READ_WRITE_COUNT))
		return pmu->op.ctl;
	return pmu->op.ctl | (uint64_t)pmu->op.count << OP_CTL_COUNT_SHIFT;
}

bool amd_ibs_op_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value)
{
	struct amd_ibs_op *unit = &pmu->op;

	switch (msr) {
	case MSR_IBS_OP_CTL:
		unit->sample.seen |= pmu->cpu.nmi.depth && unit->ctl & OP_CTL_VALID;
		*value = read_ctl(pmu);
		return true;
	case MSR_IBS_OP_CTL2:
		*value = unit->ctl2;
		return pmu->part->ibs_features & AMD_IBS_DISABLE;
	case MSR_IBS_OP_RIP:
		*value = unit->rip;
		return true;
	case MSR_IBS_OP_DATA:
		*value = unit->data;
		return true;
	case MSR_IBS_OP_DATA2:
		*value = unit->data2;
		return true;
	case MSR_IBS_OP_DATA3:
		*value = unit->data3;
		return true;
	case MSR_IBS_DC_LINEAR:
		*value = unit->linear;
		return true;
	case MSR_IBS_DC_PHYSICAL:
		*value = unit->physical;
		return true;
	case MSR_IBS_BRANCH_TARGET:
		*value = unit->target;
		return pmu->part->ibs_features & AMD_IBS_BRANCH_TARGET;
	case MSR_IBS_OP_DATA4:
		*value = 0;	/* it reports load resyncs, which this core never has */
		return pmu->part->ibs_features & AMD_IBS_OP_DATA4;
	default:
		return false;
	}
}

/*
 * Erratum 420: if IbsOpEn is cleared while IbsOpMaxCnt is not yet 0, an op may
 * still be tagged, and its interrupt cannot be cleared until sampling restarts.
 */
static void apply_erratum_420(struct amd_pmu *pmu, bool stops_in_one_write)
{
	struct pmu_cpu *cpu = &pmu->cpu;
	struct amd_ibs_op *unit = &pmu->op;

	if (unit->ctl & OP_CTL_ENABLE)
		unit->stuck = false;
	if (stops_in_one_write && pmu_one_in(&cpu->random, cpu->machine->options.errata)) {
		unit->stuck = true;
		pmu_truth_append(&unit->sample.line, "erratum cpu=%u number=420", cpu->index);
		pmu_truth_write(cpu->machine->options.truth, &unit->sample.line);
	}
	if (unit->stuck) {
		unit->ctl |= OP_CTL_VALID;
		pmu_cpu_signal(cpu, AMD_LINE_IBS);
	}
}

void amd_ibs_op_write_ctl(struct amd_pmu *pmu, uint64_t value)
{
	uint32_t features = pmu->part->ibs_features;
	unsigned int count_bits = features & AMD_IBS_EXTENDED_COUNT ? 27 : 20;
	struct amd_ibs_op *unit = &pmu->op;
	bool stops = unit->ctl & ~value & OP_CTL_ENABLE;
	bool had_period = unit->max_count;

	amd_ibs_end_sample(&pmu->cpu, &unit->sample, stops);
	unit->in_flight = stops && had_period &&
			  pmu_one_in(&pmu->cpu.random, pmu->cpu.machine->options.late_sample);

	unit->ctl = value & writable_bits(features);
	unit->max_count = (unit->ctl & OP_CTL_MAX_COUNT) << 4 | (unit->ctl & OP_CTL_MAX_COUNT_HIGH);
	unit->count = 0;
	if (features & AMD_IBS_READ_WRITE_COUNT)
		unit->count = value >> OP_CTL_COUNT_SHIFT & PMU_MASK(count_bits);

	if (pmu->part->quirks & AMD_ERRATUM_420)
		apply_erratum_420(pmu, stops && had_period);
}

static bool misses_l3(const struct pmu_op *op)
{
	return op->access && op->data.fill.source >= SOURCE_FAR_CORE &&
	       op->data.fill.source != SOURCE_DEVICE;
}

/* A threshold of 0 stands for 128 cycles, which the load must exceed. */
static bool is_slow_load(const struct amd_ibs_op *unit, const struct pmu_op *op)
{
	unsigned int threshold = (unit->ctl & OP_CTL_THRESHOLD) >> OP_CTL_THRESHOLD_SHIFT;

	return op->access && op->access->flags & ACCESS_LOAD &&
	       op->data.miss_latency > (threshold + 1) * THRESHOLD_UNIT;
}

static bool is_filtered_out(const struct amd_ibs_op *unit, const struct pmu_op *op)
{
	bool high_half = op->insn->pc.virt >> 63;

	return (unit->ctl & OP_CTL_L3_MISS_ONLY && !misses_l3(op)) ||
	       (unit->ctl & OP_CTL_SLOW_LOADS_ONLY && !is_slow_load(unit, op)) ||
	       (unit->ctl2 & OP_CTL2_STREAMING_ONLY && !(op->insn->flags & INSN_STREAMING)) ||
	       unit->ctl2 & (high_half ? OP_CTL2_DROP_HIGH_HALF : OP_CTL2_DROP_LOW_HALF);
}

static void log_registers(struct amd_pmu *pmu)
{
	struct amd_ibs_op *unit = &pmu->op;
	struct pmu_truth_line *line = &unit->sample.line;

	pmu_truth_append(line, " period=%u ctl=0x%" PRIx64 " rip=0x%" PRIx64, unit->max_count,
			 read_ctl(pmu), unit->rip);
	pmu_truth_append(line, " data=0x%" PRIx64 " data2=0x%" PRIx64 " data3=0x%" PRIx64,
			 unit->data, unit->data2, unit->data3);
}

static void take_sample(struct amd_pmu *pmu, const struct pmu_op *op)
{
	pmu->op.ctl |= OP_CTL_VALID;
	pmu_truth_op(&pmu->op.sample.line, pmu->cpu.index, op);
	amd_ibs_op_capture(pmu, op);
	log_registers(pmu);
	pmu_cpu_signal(&pmu->cpu, AMD_LINE_IBS);
}

void amd_ibs_op_retired(struct amd_pmu *pmu, const struct pmu_op *op)
{
	struct amd_ibs_op *unit = &pmu->op;
	struct pmu_cpu *cpu = &pmu->cpu;

	/* With a period of 0 nothing is tagged; erratum 420's workaround needs that. */
	if (!unit->max_count)
		return;
	unit->count += unit->ctl & OP_CTL_COUNT_OPS ? 1 : op->cycles;
	if (unit->count < unit->max_count)
		return;

	/* The next interval starts from a random count, so as not to lock on to loops. */
	unit->count = pmu_random(&cpu->random) & RANDOM_START_MASK;
	if (is_filtered_out(unit, op))
		return;

	take_sample(pmu, op);
}

/* An op that was tagged just before a stop still sets the valid bit when it retires. */
void amd_ibs_op_retired_late(struct amd_pmu *pmu, const struct pmu_op *op)
{
	pmu->op.in_flight = false;
	take_sample(pmu, op);
	pmu_truth_append(&pmu->op.sample.line, " late");
}
