/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Marks the DSOs that samples hit, so that perf inject keeps their build IDs.
 *
 * Looking up a thread and a map for each sample of a trace is slow. This caches
 * the address ranges whose DSO is marked already, until a record comes that may
 * change a map.
 */
#ifndef __PERF_AUXTRACE_DSO_HITS_H
#define __PERF_AUXTRACE_DSO_HITS_H

#include <linux/perf_event.h>
#include <linux/types.h>

#include "map-cache.h"
#include "util/sample.h"

#define DSO_HITS_SLOTS		512
#define DSO_HITS_PAGE_SHIFT	12

struct machine;

/* A cache entry: the thread's addresses from @start to @end are in a DSO that is marked. */
struct dso_hit {
	u64			generation;
	const struct machine	*machine;
	u64			start, end;
	u32			pid, tid;
	u8			cpumode;
};

/* A zeroed cache is empty. Only the entries of the current sideband_gen.tasks are valid. */
struct dso_hits {
	struct dso_hit	slots[DSO_HITS_SLOTS];
};

void __dso_hits__mark(struct dso_hit *slot, const struct perf_sample *sample,
		      struct machine *machine);

/* Do what build_id__mark_dso_hit() does, unless the cache shows that it has been done. */
static inline void dso_hits__mark(struct dso_hits *hits, const struct perf_sample *sample,
				  struct machine *machine)
{
	u64 key = (sample->ip >> DSO_HITS_PAGE_SHIFT) + sample->tid * 61ULL;
	struct dso_hit *slot = &hits->slots[key % DSO_HITS_SLOTS];

	if (slot->generation != sideband_gen.tasks || slot->machine != machine ||
	    sample->ip < slot->start || sample->ip >= slot->end ||
	    slot->pid != sample->pid || slot->tid != sample->tid ||
	    slot->cpumode != sample->cpumode)
		__dso_hits__mark(slot, sample, machine);
}

#endif /* __PERF_AUXTRACE_DSO_HITS_H */
