/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes the elements of one trace unit, from the walker or from OpenCSD alike. It
 * keeps the unit's place among the changes, and adds the elements to the stream.
 */
#ifndef __PERF_CS_ETM_UNIT_H
#define __PERF_CS_ETM_UNIT_H

#include "items.h"
#include "origins.h"
#include "place.h"

/* A stream has room for this many items after it has become full. */
#define CS_ETM_STREAM_SLACK	4096

/* The stream that a decoder's units share, and where its reader will be. */
struct cs_etm_output {
	struct cs_etm_shared		*shared;
	struct itrace_stream		*stream;	/* without runs if there is no engine */
	bool				is_main, has_failed;
	const struct cs_etm_unit	*unit;
	const struct itrace_mapping	*mapping;
	u64				addr;
};

struct cs_etm_unit {
	struct cs_etm_output		*output;
	struct cs_etm_source		*source;
	u8				id;
	s8				el;
	bool				is_in_handler;	/* nothing has run since an exception */
	/* What a reader has to be told before the next instruction */
	bool				starts_turn, starts_flow;
	u32				told_changes;
	/* Where it runs, or &itrace_unmapped if cs_etm_unit__find_code() has to look again. */
	const struct itrace_mapping	*mapping;

	/* A counter needs the target of a branch, so that is added only when the trace has it. */
	struct cs_etm_open_branch {
		const struct itrace_mapping	*mapping;	/* NULL if there is none */
		const struct itrace_block	*block;		/* NULL for an exception */
		u64				addr;
		u64				target;		/* if the trace ends there */
	}				open;

	/* Its bytes up to the current segment's end. An index is the low half of such a count. */
	u64				nr_bytes;
	bool				lacks_code;
	u32				lacks_from;
	u64				instructions, skipped;

	struct cs_etm_place		place;
};

static inline bool cs_etm_output__is_full(const struct cs_etm_output *output)
{
	const struct itrace_stream *stream = output->stream;

	return stream->runs ? itrace_stream__is_full(stream) : stream->end >= stream->limit;
}

/* Only a damaged trace has a step with so many items. */
static inline bool cs_etm_output__is_overfull(const struct cs_etm_output *output)
{
	return output->stream->end >= output->stream->limit + CS_ETM_STREAM_SLACK - 64;
}

/* Adds a record and @size bytes of @payload, if the stream is for samples. */
void cs_etm_output__record(struct cs_etm_output *output, u64 value, const void *payload,
			   size_t size);
void cs_etm_output__gap(struct cs_etm_output *output, u64 addr);

void cs_etm_unit__init(struct cs_etm_unit *unit, struct cs_etm_output *output,
		       const struct cs_etm_fragment *fragment, u8 id, pid_t tid);
bool cs_etm_unit__equal(const struct cs_etm_unit *a, const struct cs_etm_unit *b);

/* Call this before any of the rest, if the stream or its unit may be another. */
void cs_etm_unit__select(struct cs_etm_unit *unit);

/* Moves the stream's reader to @addr in the unit's mapping. */
void cs_etm_unit__go_to(struct cs_etm_unit *unit, u64 addr);

/*
 * Sets the unit's mapping to the one at @addr, whose file is then open or missing.
 * Returns false if that needs the main thread.
 */
bool cs_etm_unit__find_code(struct cs_etm_unit *unit, u64 addr, const struct cs_etm_ahead *ahead);

/* Returns the block at @addr in the unit's mapping, which must be open, or NULL. */
const struct itrace_block *cs_etm_unit__find_block(struct cs_etm_unit *unit, u64 addr);

/* Says where the last branch went. With 0, that is unknown unless the open branch has it. */
void cs_etm_unit__arrive(struct cs_etm_unit *unit, u64 addr);

/* The elements. Those that run code need its mapping, and have the @index of their packet. */
void cs_etm_unit__discontinuity(struct cs_etm_unit *unit, bool has_lost);
void cs_etm_unit__context(struct cs_etm_unit *unit, int el, pid_t tid);
void cs_etm_unit__timestamp(struct cs_etm_unit *unit, u64 timestamp);
void cs_etm_unit__block(struct cs_etm_unit *unit, const struct itrace_block *block, bool taken,
			u32 index);
void cs_etm_unit__range(struct cs_etm_unit *unit, struct cs_etm_range *range, u32 index);
void cs_etm_unit__no_code(struct cs_etm_unit *unit, u64 addr, u32 index);
void cs_etm_unit__exception(struct cs_etm_unit *unit, u32 number, u64 return_address);
void cs_etm_unit__exception_return(struct cs_etm_unit *unit);

/* Adds the bytes that have lacked code so far to @skipped. */
void cs_etm_unit__count_skipped(struct cs_etm_unit *unit);

#endif /* __PERF_CS_ETM_UNIT_H */
