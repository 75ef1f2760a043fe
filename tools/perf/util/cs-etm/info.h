/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Validates CoreSight's PERF_RECORD_AUXTRACE_INFO, which describes the trace
 * unit of each CPU. cs-etm.c trusts the counts in that record, so this check
 * must pass before it is parsed.
 */
#ifndef __PERF_CS_ETM_INFO_H
#define __PERF_CS_ETM_INFO_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_record_auxtrace_info;

/* Returns 0 if the CPUs' blocks fill the record exactly. Otherwise prints why, and fails. */
int cs_etm_info__check(const struct perf_record_auxtrace_info *info);

/* What a checked record says. */
struct cs_etm_info {
	u32	pmu_type;
	bool	snapshots;
	int	nr_cpus;
	/* Each CPU's block is as in the latest version, with zeros for what the record lacks. */
	u64	**metadata;
};

/* Returns 0 or a negative error. Call cs_etm_info__exit() in either case. */
int cs_etm_info__read(struct cs_etm_info *info, const struct perf_record_auxtrace_info *record);
void cs_etm_info__exit(struct cs_etm_info *info);

#endif /* __PERF_CS_ETM_INFO_H */
