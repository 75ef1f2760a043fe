/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_AUXTRACE_ALL_CPUS_H
#define __PERF_AUXTRACE_ALL_CPUS_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_session;

/*
 * Returns true if the recording shows that an event of that PMU was open on each CPU that was
 * online. A task then has no place to run in which it is not traced.
 */
bool auxtrace__is_on_all_cpus(struct perf_session *session, u32 pmu_type);

#endif /* __PERF_AUXTRACE_ALL_CPUS_H */
