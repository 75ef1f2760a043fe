/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses Arm SPE's PERF_RECORD_AUXTRACE_INFO. Its first version has only the type of the PMU.
 * Since Linux 6.13, perf writes a version number, and describes each CPU.
 */
#ifndef __PERF_ARM_SPE_INFO_H
#define __PERF_ARM_SPE_INFO_H

#include <linux/types.h>

struct perf_record_auxtrace_info;

struct arm_spe_cpu {
	u64	number;
	u64	midr;
	u64	event_filter;	/* the bits of the Events packet that it is known to have */
};

struct arm_spe_info {
	u64			version;
	u32			pmu_type;
	/* For trace whose CPU is not known. This is all zeros unless the CPUs are alike. */
	struct arm_spe_cpu	any;
	size_t			nr_cpus;
	struct arm_spe_cpu	cpus[];
};

/* Returns an allocation for the caller to free. On failure it prints why, and returns NULL. */
struct arm_spe_info *arm_spe_info__new(const struct perf_record_auxtrace_info *record);

/* Returns NULL for the first version. @cpu is -1 for the trace of a thread. */
const struct arm_spe_cpu *arm_spe_info__cpu(const struct arm_spe_info *info, int cpu);

void arm_spe_info__dump(const struct arm_spe_info *info);

#endif /* __PERF_ARM_SPE_INFO_H */
