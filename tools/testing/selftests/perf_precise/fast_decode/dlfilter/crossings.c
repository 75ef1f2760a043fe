// SPDX-License-Identifier: GPL-2.0
/*
 * A dlfilter that keeps the branches which leave their function. Like that of
 * magic-trace, it resolves both ends of each branch before perf's own filters.
 */
#include <linux/perf_event.h>
#include <perf/perf_dlfilter.h>

struct perf_dlfilter_fns perf_dlfilter_fns;

int filter_event_early(void *data __attribute__((unused)),
		       const struct perf_dlfilter_sample *sample __attribute__((unused)), void *ctx)
{
	const struct perf_dlfilter_al *to = perf_dlfilter_fns.resolve_addr(ctx);
	const struct perf_dlfilter_al *from = perf_dlfilter_fns.resolve_ip(ctx);

	return from && to && from->dso == to->dso && from->sym_start == to->sym_start;
}
