/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The executable mappings of an address space at one time.
 *
 * A set of mappings never changes. Adding to it gives a new set, which shares
 * nearly all of its memory with the old one. So every version can be kept, a
 * fork costs nothing, and any thread can search a set without a lock.
 */
#ifndef __PERF_AUXTRACE_MAPPINGS_H
#define __PERF_AUXTRACE_MAPPINGS_H

#include <linux/types.h>

struct arena;
struct itrace_region;

struct itrace_mapping {
	u64				start, size;
	const struct itrace_region	*region;	/* NULL where there is no code */
};

/* An address, as an offset in a region. Without a region, the offset is the address. */
struct itrace_location {
	const struct itrace_region	*region;
	u64				offset;
};

static inline struct itrace_location itrace_mapping__locate(const struct itrace_mapping *mapping,
							    u64 addr)
{
	return (struct itrace_location){ mapping->region,
					 addr - (mapping->region ? mapping->start : 0) };
}

/* NULL is the empty set. */
struct itrace_mappings;

/* Returns the mapping that has @addr, or NULL. */
const struct itrace_mapping *itrace_mappings__find(const struct itrace_mappings *set, u64 addr);

/*
 * Returns a set that has the @nr adjacent mappings of @new, in place of those
 * of @set which start within their range. Returns NULL if there is no memory.
 */
const struct itrace_mappings *itrace_mappings__replace(const struct itrace_mappings *set,
						       const struct itrace_mapping *new, int nr,
						       struct arena *arena);

#endif /* __PERF_AUXTRACE_MAPPINGS_H */
