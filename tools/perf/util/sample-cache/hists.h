/* SPDX-License-Identifier: GPL-2.0 */
/* What util/sort.c and util/hist.c provide for the report cache. */
#ifndef __PERF_SAMPLE_CACHE_HISTS_H
#define __PERF_SAMPLE_CACHE_HISTS_H

#include <stdbool.h>
#include <linux/types.h>

struct hist_entry;
struct map;
struct perf_hpp_fmt;
struct perf_sample;

/* What a sort key can tell apart, beside threads, their names, dsos and symbols. */
enum sort_trait {
	SORT_TRAIT_ADDRESS	= 1 << 0,	/* the addresses within a symbol */
	SORT_TRAIT_CPU		= 1 << 1,
	SORT_TRAIT_SOCKET	= 1 << 2,
	SORT_TRAIT_OTHER	= 1 << 3,	/* anything else about a sample */
	/* The key merges some of its entries when the histogram is collapsed. */
	SORT_TRAIT_MERGES	= 1 << 4,
};

unsigned int perf_hpp__sort_traits(struct perf_hpp_fmt *fmt);

/* Does what hists__add_entry() does with @sample, in @map, once it has found @he for it. */
void hist_entry__add_sample(struct hist_entry *he, const struct perf_sample *sample,
			    struct map *map, u8 cpumode, bool sample_self);

#endif /* __PERF_SAMPLE_CACHE_HISTS_H */
