/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Linux 6.14 to early 7.0 withhold a physical address from a normal user by clearing its
 * valid bit too. Other fields depend on that bit, and they may hold anything where the
 * hardware itself cleared it, so they cannot be used. Stable kernels got the fix at various
 * times, and nothing in sysfs or in a recording's header tells of it. Only the samples do.
 */
#ifndef __PERF_AMD_IBS_EVENT_HIDDEN_PHYS_H
#define __PERF_AMD_IBS_EVENT_HIDDEN_PHYS_H

#include "events.h"

/* For the samples of one unit. It starts zeroed, and threads may share it. */
struct amd_ibs_phys_watch {
	u64 nr_lacking;
	bool has_seen_bit;
};

/* Take note of a sample. This is true once, for the sample that shows that the bit is hidden. */
bool amd_ibs_phys_watch__finds_hidden(struct amd_ibs_phys_watch *watch,
				      const struct ibs_ruleset *ruleset, const void *regs);

/* Whether the bit bears on which samples event @nr matches. */
bool amd_ibs__event_needs_phys(const struct ibs_ruleset *ruleset, unsigned int nr);
bool amd_ibs__filter_needs_phys(const struct ibs_ruleset *ruleset,
				const struct perf_event_attr *attr);

/* @what is the result that suffers, such as the name of an event. */
void amd_ibs__warn_hidden_phys(const char *what);

#endif /* __PERF_AMD_IBS_EVENT_HIDDEN_PHYS_H */
