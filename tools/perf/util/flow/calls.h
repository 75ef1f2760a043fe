/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Collects every call of one function, and what the slowest and the typical ones have
 * spent their time on. The median is known only at the end, so a few calls are kept of
 * each length, in steps of 3%.
 *
 * A call's length is its duration, or its instructions if the trace has no times.
 */
#ifndef __PERF_FLOW_CALLS_H
#define __PERF_FLOW_CALLS_H

#include "input.h"
#include "spending.h"

/* What a call has spent deeper than this below the function counts at this depth. */
#define FLOW_CALLS_DEPTH	12

#define FLOW_CALLS_STEP_BITS	5
#define FLOW_CALLS_STEPS	(64 << FLOW_CALLS_STEP_BITS)

struct flow_call {
	u64	start, duration;	/* 0 without times */
	u64	nr;			/* in the order in which the calls were read */
	u64	nr_insns;
	size_t	first_event;		/* the index of its counts */
	pid_t	tid;
	u32	flags;			/* enum flow_frame_flags */
};

struct flow_slow_call {
	struct flow_call	call;
	struct flow_spending	spending;
};

struct flow_calls {
	struct flow_sink		sink;
	const struct flow_input		*input;
	const char			*name;
	size_t				max_slowest;

	DECLARE_ARRAY(struct flow_call, all);
	DECLARE_ARRAY(u64, events);
	DECLARE_ARRAY(struct flow_slow_call, slowest);	/* the first is the longest */
	struct flow_tree		tree;
	struct flow_node		*root;		/* stands for the function */
	u64				nr_midway;	/* calls that began before the trace */

	struct flow_spending		*typical;	/* for each step of length */
	struct flow_spending_index	index;
	DECLARE_ARRAY(bool, is_wanted);	/* by the ID of a function */
	u64				nr_begun;
};

void flow_calls__init(struct flow_calls *calls, const struct flow_input *input, const char *name,
		      size_t max_slowest);
void flow_calls__exit(struct flow_calls *calls);

/* Puts the calls in the order of their starts. Says why if there are none, and returns -ENODATA. */
int flow_calls__finish(struct flow_calls *calls);

/* Returns what the calls of about @length have spent. There must be a whole one of that length. */
const struct flow_spending *flow_calls__typical(const struct flow_calls *calls, u64 length);

/* Returns true if all of a call is in the trace, so that its length can be trusted. */
static inline bool flow_call__is_whole(const struct flow_call *call)
{
	return !(call->flags & (FLOW_FRAME_GAP | FLOW_FRAME_UNFINISHED));
}

static inline enum flow_cost flow_calls__measure(const struct flow_calls *calls)
{
	return flow_input__has_times(calls->input) ? FLOW_TIME : FLOW_INSNS;
}

static inline u64 flow_calls__cost(const struct flow_calls *calls, const struct flow_call *call,
				   enum flow_cost cost)
{
	if (cost >= FLOW_FIRST_EVENT)
		return calls->events.items[call->first_event + cost - FLOW_FIRST_EVENT];
	return cost == FLOW_TIME ? call->duration : call->nr_insns;
}

static inline u64 flow_calls__length(const struct flow_calls *calls, const struct flow_call *call)
{
	return flow_calls__cost(calls, call, flow_calls__measure(calls));
}

#endif /* __PERF_FLOW_CALLS_H */
