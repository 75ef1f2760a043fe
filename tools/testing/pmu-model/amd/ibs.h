/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Instruction-Based Sampling: AMD APM volume 2, section 13.3.
 *
 * A register or field that is not valid holds junk, such as an earlier sample's
 * value. The manuals promise nothing better, and software must cope.
 */
#ifndef PMU_MODEL_AMD_IBS_H
#define PMU_MODEL_AMD_IBS_H

#include "../core/cpu.h"
#include "../core/truth.h"
#include "../core/util.h"

#define MSR_IBS_FETCH_CTL	0xc0011030
#define MSR_IBS_OP_CTL		0xc0011033
#define MSR_IBS_OP_DATA3	0xc0011037
#define MSR_IBS_OP_CTL2		0xc001103e
#define MSR_IBS_FETCH_CTL2	0xc001103f

#define FETCH_CTL_ENABLE	PMU_BIT(48)
#define FETCH_CTL_VALID		PMU_BIT(49)
#define OP_CTL_ENABLE		PMU_BIT(17)
#define OP_CTL_VALID		PMU_BIT(18)
#define CTL2_DISABLE		PMU_BIT(0)

struct amd_pmu;

/* The truth log's line for the sample that the registers hold. */
struct amd_ibs_sample {
	struct pmu_truth_line line;
	bool seen;		/* an NMI handler found its valid bit set */
};

struct amd_ibs_op {
	uint64_t ctl;		/* without the current count */
	uint64_t ctl2;
	uint32_t count, max_count;
	uint64_t rip, data, data2, data3, linear, physical, target;
	bool in_flight;		/* the unit is stopped, but a tagged op has yet to retire */
	bool stuck;		/* erratum 420 struck */
	struct amd_ibs_sample sample;
};

struct amd_ibs_fetch {
	uint64_t ctl;		/* without the current count */
	uint64_t ctl2;
	uint32_t count;
	uint64_t linear, physical, extended;
	struct amd_ibs_sample sample;
};

static inline bool amd_ibs_op_enabled(const struct amd_ibs_op *op)
{
	return op->ctl & OP_CTL_ENABLE && !(op->ctl2 & CTL2_DISABLE);
}

static inline bool amd_ibs_op_counting(const struct amd_ibs_op *op)
{
	return amd_ibs_op_enabled(op) && !(op->ctl & OP_CTL_VALID);
}

static inline bool amd_ibs_fetch_enabled(const struct amd_ibs_fetch *fetch)
{
	return fetch->ctl & FETCH_CTL_ENABLE && !(fetch->ctl2 & CTL2_DISABLE);
}

static inline bool amd_ibs_fetch_counting(const struct amd_ibs_fetch *fetch)
{
	return amd_ibs_fetch_enabled(fetch) && !(fetch->ctl & FETCH_CTL_VALID);
}

bool amd_ibs_op_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value);
void amd_ibs_op_write_ctl(struct amd_pmu *pmu, uint64_t value);
void amd_ibs_op_retired(struct amd_pmu *pmu, const struct pmu_op *op);
void amd_ibs_op_retired_late(struct amd_pmu *pmu, const struct pmu_op *op);

/* Fill the data registers from the tagged @op. */
void amd_ibs_op_capture(struct amd_pmu *pmu, const struct pmu_op *op);

bool amd_ibs_fetch_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value);
void amd_ibs_fetch_write_ctl(struct amd_pmu *pmu, uint64_t value);
void amd_ibs_fetch_fetched(struct amd_pmu *pmu, const struct pmu_fetch *fetch);

/* Software wrote the control register of @sample's unit; @stops if to turn it off. */
void amd_ibs_end_sample(struct pmu_cpu *cpu, struct amd_ibs_sample *sample, bool stops);

/* Whether the IBS interrupt that is about to be delivered gets lost. */
bool amd_ibs_loses_nmi(struct pmu_cpu *cpu);

#endif
