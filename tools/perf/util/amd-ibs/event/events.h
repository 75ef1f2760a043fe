/* SPDX-License-Identifier: GPL-2.0 */
/* The pseudo events of AMD IBS, from the table that the kernel has too. */
#ifndef __PERF_AMD_IBS_EVENT_EVENTS_H
#define __PERF_AMD_IBS_EVENT_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "../../../../arch/x86/include/asm/amd-ibs-filter.h"

struct perf_event_attr;

const char *amd_ibs__unit_name(enum ibs_unit unit);

/* The unit whose PMU is called @name, in any letter case, or -1. */
int amd_ibs__find_unit(const char *name);

/* Event @nr of @unit, or NULL if @nr is past the last one. */
const struct ibs_pseudo_event *amd_ibs__event(enum ibs_unit unit, unsigned int nr);

/* The number of the event with this name or AMD uProf synonym, in any letter case, or -1. */
int amd_ibs__find_event(enum ibs_unit unit, const char *name);

/* ibs_cpu_traits(), with what follows from a kernel that leaves erratum 718 alone. */
u32 amd_ibs__traits(unsigned int family, unsigned int model, u32 caps, bool kernel_clears_tlb_bits);

/* Why a CPU with @traits cannot count @event. The text is meant to follow the event's name. */
const char *amd_ibs__why_absent(const struct ibs_pseudo_event *event, u32 traits);

/* A "Did you mean" text for the unknown event @name, which the caller frees, or NULL. */
char *amd_ibs__suggest_events(const struct ibs_ruleset *ruleset, enum ibs_unit unit,
			      const char *name);

void amd_ibs__init_ruleset(struct ibs_ruleset *ruleset, enum ibs_unit unit, u32 traits);

/* Whether @attr names event @nr of its unit. */
bool amd_ibs__selects(const struct perf_event_attr *attr, unsigned int nr);

/* One of the registers @regs, which follow the capability word of the raw data. */
u64 amd_ibs__raw_reg(const void *regs, enum ibs_filter_reg reg);

/*
 * Whether a sample passes the filter in @config1 and @config2, as the kernel
 * would decide. @regs follow the capability word of the raw data, may be
 * unaligned, and must reach IbsOpData3 for an op.
 */
bool amd_ibs__matches(const struct ibs_ruleset *ruleset, u64 config1, u64 config2,
		      const void *regs);

#endif /* __PERF_AMD_IBS_EVENT_EVENTS_H */
