/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts how often each block ran and each branch was taken. This needs no
 * order, so each worker counts for itself and the counts are summed at the end.
 *
 * The totals refer to the engine's blocks and regions, and so must be read
 * before the session is deleted.
 */
#ifndef __PERF_AUXTRACE_EDGES_H
#define __PERF_AUXTRACE_EDGES_H

#include "counter.h"

struct itrace_edges;

/* A taken branch. Several may have the same ends, if the code there has changed. */
struct itrace_edge {
	struct itrace_location	from, to;
	u32			flags;		/* PERF_IP_FLAG_* */
	enum itrace_block_end	kind;		/* ITRACE_END_NONE if no instruction branched */
	u64			count;
};

struct itrace_edges_visitor {
	int (*edge)(void *data, const struct itrace_edge *edge);
	/* The first @nr_insns instructions of @block ran @count times, and then no more of it. */
	int (*block)(void *data, const struct itrace_block *block, unsigned int nr_insns,
		     u64 count);
	void *data;
};

struct itrace_edges *itrace_edges__new(void);
void itrace_edges__delete(struct itrace_edges *edges);

/* Returns the counter to put into the session's recording__of()->itrace. */
struct itrace_counter *itrace_edges__counter(struct itrace_edges *edges);

/*
 * A reader can count a part of the trace with this in place of the counter. @item
 * has led from @from to @to.
 */
int itrace_edges__add(struct itrace_edges *edges, const struct itrace_item *item,
		      struct itrace_location from, struct itrace_location to);

/* Returns how often the decoder lost the flow. */
u64 itrace_edges__nr_gaps(const struct itrace_edges *edges);

/* Visits the totals in no particular order. A result other than 0 ends that, and is returned. */
int itrace_edges__visit(const struct itrace_edges *edges,
			const struct itrace_edges_visitor *visitor);

#endif /* __PERF_AUXTRACE_EDGES_H */
