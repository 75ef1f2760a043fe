/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the data of a sampled load or store came from. Each design of CPU gives its own meaning
 * to the Data Source packet. For what that leaves open, there are the bits of the Events packet.
 */
#ifndef __PERF_ARM_SPE_SOURCE_H
#define __PERF_ARM_SPE_SOURCE_H

#include <linux/types.h>

struct arm_spe_cpu;
struct arm_spe_record;

/*
 * Return @data_src with the level, the snoop result and the remote bit that follow from @record
 * on @cpu. It is returned as it is if @cpu is NULL, or if @record is of no load or store.
 */
u64 arm_spe_source__decode(const struct arm_spe_cpu *cpu, const struct arm_spe_record *record,
			   u64 data_src);

#endif /* __PERF_ARM_SPE_SOURCE_H */
