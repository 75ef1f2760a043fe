// SPDX-License-Identifier: GPL-2.0
/* A dlfilter that keeps only calls and returns. */
#include <linux/perf_event.h>
#include <perf/perf_dlfilter.h>

int filter_event(void *data __attribute__((unused)), const struct perf_dlfilter_sample *sample,
		 void *ctx __attribute__((unused)))
{
	return !(sample->flags & (PERF_DLFILTER_FLAG_CALL | PERF_DLFILTER_FLAG_RETURN));
}
