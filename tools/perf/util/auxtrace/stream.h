/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a decoder makes of a trace, whoever built the CPU: a series of items.
 *
 * A reader follows the current address, which each item moves on. Every stream
 * starts with the task and the mapping, so that it can be read by itself. If an
 * item leads out of the current mapping, the next item is the new one.
 */
#ifndef __PERF_AUXTRACE_STREAM_H
#define __PERF_AUXTRACE_STREAM_H

#include <linux/kernel.h>

#include "mappings.h"
#include "runs.h"

enum itrace_item_type {
	/* A run of blocks from the current address, and the address after it. */
	ITRACE_ITEM_RUN,
	/* The mapping that has the current address, and that address. */
	ITRACE_ITEM_MAPPING,
	/*
	 * A time that had come by the next branch which the trace decides. The detail
	 * is twice the cycles since the last time, plus 1 if they end at that branch.
	 */
	ITRACE_ITEM_TIME,
	/* The block at the current address, and how many of its instructions ran. */
	ITRACE_ITEM_PART,
	/*
	 * The PERF_IP_FLAG_* and the target of a branch that no instruction made: an
	 * interrupt, or the start or the end of tracing.
	 */
	ITRACE_ITEM_BRANCH,
	/* The CPU plus 1, or 0. The value's high half is the process, its low the thread. */
	ITRACE_ITEM_TASK,
	/* The decoder's code for why it lost the flow, and the last address that it knew. */
	ITRACE_ITEM_GAP,
	/* Data that only the vendor's code can read. The detail is the items that it takes up. */
	ITRACE_ITEM_RECORD,
};

#define ITRACE_ITEM_TYPE_BITS	3
#define ITRACE_ITEM_TYPE_MASK	((1U << ITRACE_ITEM_TYPE_BITS) - 1)

struct itrace_item {
	u64	head;	/* the type, and above it a pointer or a detail */
	u64	value;
};

/* A decoder may add this many items after a stream has become full. */
#define ITRACE_STREAM_SLACK	(8 << 10)

struct itrace_stream {
	struct itrace_item	*items, *end;
	struct itrace_item	*limit;		/* the stream is full from here on */
	struct itrace_runs	*runs;		/* the cache that its runs are from */
};

static inline enum itrace_item_type itrace_item__type(const struct itrace_item *item)
{
	return item->head & ITRACE_ITEM_TYPE_MASK;
}

static inline void *itrace_item__pointer(const struct itrace_item *item)
{
	return (void *)(unsigned long)(item->head & ~(u64)ITRACE_ITEM_TYPE_MASK);
}

static inline u64 itrace_item__detail(const struct itrace_item *item)
{
	return item->head >> ITRACE_ITEM_TYPE_BITS;
}

static inline struct itrace_item itrace_item__with_pointer(enum itrace_item_type type,
							   const void *pointer, u64 value)
{
	return (struct itrace_item){ .head = (unsigned long)pointer | type, .value = value };
}

static inline struct itrace_item itrace_item__with_detail(enum itrace_item_type type, u64 detail,
							  u64 value)
{
	return (struct itrace_item){ .head = detail << ITRACE_ITEM_TYPE_BITS | type,
				     .value = value };
}

static inline struct itrace_item itrace_item__task(int cpu, pid_t pid, pid_t tid)
{
	return itrace_item__with_detail(ITRACE_ITEM_TASK, (u32)(cpu + 1),
					(u64)pid << 32 | (u32)tid);
}

static inline const struct itrace_item *itrace_item__after_record(const struct itrace_item *item)
{
	return item + 1 + itrace_item__detail(item);
}

/* Only a damaged trace has a step with so many items. The decoder must not add more of them. */
static inline bool itrace_stream__is_overfull(const struct itrace_stream *stream)
{
	return stream->end >= stream->limit + ITRACE_STREAM_SLACK / 2;
}

static inline bool itrace_stream__is_full(const struct itrace_stream *stream)
{
	return stream->end >= stream->limit || itrace_runs__is_exhausted(stream->runs);
}

static inline void itrace_stream__add(struct itrace_stream *stream, struct itrace_item item)
{
	*stream->end++ = item;
}

/* Adds an ITRACE_ITEM_RECORD, and returns the @size bytes after it for the caller to fill. */
static inline void *itrace_stream__add_record(struct itrace_stream *stream, size_t size, u64 value)
{
	size_t nr_items = DIV_ROUND_UP(size, sizeof(struct itrace_item));

	itrace_stream__add(stream, itrace_item__with_detail(ITRACE_ITEM_RECORD, nr_items, value));
	stream->end += nr_items;
	return stream->end - nr_items;
}

#endif /* __PERF_AUXTRACE_STREAM_H */
