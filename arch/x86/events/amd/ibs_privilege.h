/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_EVENTS_AMD_IBS_PRIVILEGE_H
#define _X86_EVENTS_AMD_IBS_PRIVILEGE_H

#include <linux/perf_event.h>

struct perf_ibs_data;

int ibs_privilege_init(struct perf_event *event);

/* Whether the sample that the unit of @event holds is known to be from user space. */
bool ibs_privilege_is_user_sample(const struct perf_event *event, u64 ctl, struct pt_regs *iregs);

/*
 * Whether @event may have the sample in @ibs_data, whose IP and privilege are in
 * @regs. If so, what it must not see of the sample is cleared. The hardware must
 * still hold the sample.
 */
bool ibs_privilege_admits(struct perf_event *event, struct perf_ibs_data *ibs_data,
			  struct pt_regs *regs);

/*
 * Frequency mode fits the period to the rate of all ops or fetches, so it would
 * tell an unprivileged user how often the kernel stalls. Such an event keeps its
 * first period, unless it counts cycles, which pass at the same rate everywhere.
 */
void ibs_privilege_keep_period(struct perf_event *event);

extern const struct attribute_group ibs_privilege_format_group;

#endif /* _X86_EVENTS_AMD_IBS_PRIVILEGE_H */
