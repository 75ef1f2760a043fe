/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From Zen 5 on, the hardware can drop a sample by its latency, and from Zen 6 on if it
 * is no streaming store. That saves the interrupt. Mainline kernels offer these filters
 * under the names of our terms, but with other limits, so the terms need translating.
 */
#ifndef __PERF_AMD_IBS_EVENT_HW_FILTER_H
#define __PERF_AMD_IBS_EVENT_HW_FILTER_H

#include "pmu.h"

/* The narrowest terms for the kernel that pass every sample of @attr, as bits of config1. */
u64 amd_ibs_hw_filter__covering(const struct amd_ibs_pmu *ibs, const struct perf_event_attr *attr);

/*
 * The terms with which the kernel alone applies the filter of @attr, or 0 if there are none.
 * They may drop more than it does: see amd_ibs_hw_filter__drops_l3_hits(), and an ldlat of
 * 128 acts as 129.
 */
u64 amd_ibs_hw_filter__standing_in(const struct amd_ibs_pmu *ibs,
				   const struct perf_event_attr *attr);

/* Whether the kernel's ldlat would drop loads that @attr wants, as they did not miss the L3. */
bool amd_ibs_hw_filter__drops_l3_hits(const struct amd_ibs_pmu *ibs,
				      const struct perf_event_attr *attr);

/* The distance at which the hardware was tagging when it took the sample with @regs. */
u64 amd_ibs_hw_filter__interval(const struct amd_ibs_pmu *ibs, const void *regs);

#endif /* __PERF_AMD_IBS_EVENT_HW_FILTER_H */
