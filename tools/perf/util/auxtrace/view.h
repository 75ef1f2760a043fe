/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code that one task could run at one time, according to a timeline. Each
 * decoder has a view of its own, and moves it along with its trace.
 */
#ifndef __PERF_AUXTRACE_VIEW_H
#define __PERF_AUXTRACE_VIEW_H

#include <linux/compiler.h>

#include "timeline.h"

#define ITRACE_VIEW_CACHE	128
#define ITRACE_VIEW_CACHE_SHIFT	14

struct itrace_view {
	struct itrace_timeline		*timeline;
	u64				kernel_start;

	pid_t				pid, tid;	/* -1 if unknown */
	u32				kernel_version;	/* see pokes.h */
	u64				until;		/* the time at which the view changes */

	const struct itrace_mappings	*user, *ksymbols;
	const struct itrace_mapping	*cache[ITRACE_VIEW_CACHE];
};

/* The result for an address at which there is no code. Its size is 0. */
extern const struct itrace_mapping itrace_unmapped;

void itrace_view__init(struct itrace_view *view, struct itrace_timeline *timeline,
		       u64 kernel_start);

/* Shows the code at @time of a process, of a thread, or of the thread that was on a CPU. */
void itrace_view__of_process(struct itrace_view *view, pid_t pid, u64 time);
void itrace_view__of_thread(struct itrace_view *view, pid_t tid, u64 time);
void itrace_view__of_cpu(struct itrace_view *view, int cpu, u64 time);

/* Like itrace_view__of_cpu(), but keeps the thread while it has only been switched out. */
void itrace_view__until_switch_in(struct itrace_view *view, int cpu, u64 time);

/*
 * For a trace that has reached the kernel's task switch on @cpu at about @time:
 * returns the time of that switch's record if it is later, or else 0.
 */
u64 itrace_view__pending_switch(const struct itrace_view *view, int cpu, u64 time);

const struct itrace_mapping *itrace_view__search(struct itrace_view *view, u64 addr);

static inline bool itrace_mapping__has(const struct itrace_mapping *mapping, u64 addr)
{
	return addr - mapping->start < mapping->size;
}

/*
 * Returns the mapping at @addr, which has a region, or &itrace_unmapped. Returns
 * NULL for a kernel address that the main thread has yet to look up.
 */
static inline const struct itrace_mapping *itrace_view__find(struct itrace_view *view, u64 addr)
{
	const struct itrace_mapping *mapping;

	mapping = view->cache[(addr >> ITRACE_VIEW_CACHE_SHIFT) % ITRACE_VIEW_CACHE];
	return likely(itrace_mapping__has(mapping, addr)) ? mapping :
							    itrace_view__search(view, addr);
}

/* Like itrace_view__find(), for the main thread. It returns NULL only if there is no memory. */
const struct itrace_mapping *itrace_view__resolve(struct itrace_view *view, u64 addr);

/* Returns the version of the code in @region that the view shows. */
static inline u32 itrace_view__version(const struct itrace_view *view,
				       const struct itrace_region *region)
{
	return region->kernel_addr ? view->kernel_version : 0;
}

#endif /* __PERF_AUXTRACE_VIEW_H */
