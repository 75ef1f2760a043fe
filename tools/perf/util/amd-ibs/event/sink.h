/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_AMD_IBS_EVENT_SINK_H
#define __PERF_AMD_IBS_EVENT_SINK_H

#include <sys/types.h>

/*
 * Make PERF_FORMAT_LOST of the event @fd the number of its samples, without storing any.
 * The other arguments are those that it was opened with. On failure this returns -1 and
 * sets errno.
 */
int amd_ibs_sink__attach(int fd, pid_t pid, int cpu, unsigned long flags);

#endif /* __PERF_AMD_IBS_EVENT_SINK_H */
