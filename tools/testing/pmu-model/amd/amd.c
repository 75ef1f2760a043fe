// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "../core/util.h"
#include "amd.h"

#define MSR_HWCR		0xc0010015
#define HWCR_TSC_AT_P0		PMU_BIT(24)
#define MSR_IBS_CONTROL		0xc001103a
#define IBS_LVT_OFFSET_VALID	PMU_BIT(8)

#define APIC_EXTENDED_LVT	0x500
#define APIC_REGISTER_STRIDE	0x10
#define LVT_MASKED		PMU_BIT(16)

static struct amd_pmu *pmu_of(struct pmu_observer *observer)
{
	return (struct amd_pmu *)((char *)observer - offsetof(struct amd_pmu, observer));
}

static void update_unit_enabled(struct amd_pmu *pmu)
{
	pmu->cpu.unit_enabled = pmu->counters.running || amd_ibs_op_enabled(&pmu->op) ||
				pmu->op.in_flight || amd_ibs_fetch_enabled(&pmu->fetch);
}

static void fetched(struct pmu_observer *observer, const struct pmu_fetch *fetch)
{
	struct amd_pmu *pmu = pmu_of(observer);

	if (pmu->counters.running)
		amd_counters_fetched(&pmu->counters, fetch);
	if (amd_ibs_fetch_counting(&pmu->fetch))
		amd_ibs_fetch_fetched(pmu, fetch);
}

static void retired(struct pmu_observer *observer, const struct pmu_op *op)
{
	struct amd_pmu *pmu = pmu_of(observer);

	if (pmu->counters.running)
		amd_counters_retired(&pmu->counters, op);
	if (amd_ibs_op_counting(&pmu->op)) {
		amd_ibs_op_retired(pmu, op);
	} else if (pmu->op.in_flight) {
		amd_ibs_op_retired_late(pmu, op);
		update_unit_enabled(pmu);
	}
}

struct amd_pmu *amd_pmu_new(struct pmu_machine *machine, const struct amd_part *part,
			    unsigned int index)
{
	struct amd_pmu *pmu = pmu_zalloc(1, sizeof(*pmu));

	pmu->observer = (struct pmu_observer){ .fetched = fetched, .retired = retired };
	pmu->part = part;
	amd_counters_init(&pmu->counters, &pmu->cpu, part);
	for (unsigned int i = 0; i < AMD_EXTENDED_LVTS; i++)
		pmu->extended_lvt[i] = LVT_MASKED;
	pmu_cpu_init(&pmu->cpu, machine, index, &pmu->observer);
	return pmu;
}

void amd_pmu_free(struct amd_pmu *pmu)
{
	pmu_cpu_exit(&pmu->cpu);
	free(pmu);
}

bool amd_pmu_read_msr(struct amd_pmu *pmu, uint32_t msr, uint64_t *value)
{
	switch (msr) {
	case MSR_HWCR:
		*value = HWCR_TSC_AT_P0;
		return true;
	case MSR_IBS_CONTROL:
		*value = IBS_LVT_OFFSET_VALID | AMD_IBS_LVT;
		return true;
	default:
		return amd_ibs_op_read(pmu, msr, value) || amd_ibs_fetch_read(pmu, msr, value) ||
		       amd_counters_read(&pmu->counters, msr, value);
	}
}

bool amd_pmu_write_msr(struct amd_pmu *pmu, uint32_t msr, uint64_t value)
{
	bool has_ctl2 = pmu->part->ibs_features & AMD_IBS_DISABLE;

	if (pmu->cpu.machine->options.hypervisor)
		return false;

	if (msr == MSR_IBS_OP_CTL)
		amd_ibs_op_write_ctl(pmu, value);
	else if (msr == MSR_IBS_OP_DATA3)
		pmu->op.data3 = value;
	else if (msr == MSR_IBS_FETCH_CTL)
		amd_ibs_fetch_write_ctl(pmu, value);
	else if (msr == MSR_IBS_OP_CTL2 && has_ctl2)
		pmu->op.ctl2 = value;
	else if (msr == MSR_IBS_FETCH_CTL2 && has_ctl2)
		pmu->fetch.ctl2 = value;
	else if (!amd_counters_write(&pmu->counters, msr, value))
		return false;

	update_unit_enabled(pmu);
	return true;
}

uint32_t amd_pmu_take_ibs_lvt(struct amd_pmu *pmu)
{
	return amd_ibs_loses_nmi(&pmu->cpu) ? LVT_MASKED : pmu->extended_lvt[AMD_IBS_LVT];
}

uint32_t *amd_pmu_apic_register(struct amd_pmu *pmu, unsigned int offset)
{
	unsigned int index = (offset - APIC_EXTENDED_LVT) / APIC_REGISTER_STRIDE;

	return index < AMD_EXTENDED_LVTS ? &pmu->extended_lvt[index] : NULL;
}
