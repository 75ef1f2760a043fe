/* SPDX-License-Identifier: GPL-2.0 */
/* A sample of another event that the CPU has written into the trace, as PEBS via Intel PT does. */
#ifndef __PERF_AUXTRACE_TRACED_SAMPLE_H
#define __PERF_AUXTRACE_TRACED_SAMPLE_H

#include <linux/types.h>

/* One record in the trace can be a sample of so many events. */
#define ITRACE_MAX_SAMPLES	64

struct itrace_sample {
	struct evsel	*evsel;
	u64		ip;
	u64		period;
};

#endif /* __PERF_AUXTRACE_TRACED_SAMPLE_H */
