/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A command that takes the streams of a trace in place of samples. It puts this
 * into recording__of(session)->itrace, and gets the whole trace once the session
 * has been through all other records.
 *
 * A counter needs no order. A reader takes the streams of each queue in order,
 * and they then tell it more:
 *  - ITRACE_ITEM_TIME, if the trace has times or anything else to order it by.
 *    One comes before the first instruction of each turn of a thread.
 *  - An ITRACE_ITEM_BRANCH with PERF_IP_FLAG_TRACE_BEGIN wherever the flow starts.
 *  - An ITRACE_ITEM_RECORD for the samples of other events that are in the trace.
 */
#ifndef __PERF_AUXTRACE_CONSUMER_H
#define __PERF_AUXTRACE_CONSUMER_H

#include "counter.h"
#include "traced-sample.h"

struct itrace_engine;
struct itrace_timeline;
struct perf_tsc_conversion;

/* What the decoder tells of its trace. It is valid until the session is deleted. */
struct itrace_trace {
	struct itrace_engine		*engine;
	const struct itrace_blocks	*blocks;
	const struct itrace_timeline	*timeline;
	u64				kernel_start;

	/* Without a clock, the times are only good for the order, and @why_no_clock says why. */
	struct perf_tsc_conversion	*clock;
	const char			*why_no_clock;
	/* A time is that of the branch before it, and not of the next one. */
	bool				times_follow;

	/* Fills in up to ITRACE_MAX_SAMPLES for a record's item, and returns their number. */
	int (*read_samples)(void *data, const struct itrace_item *item,
			    struct itrace_sample *samples);
	void				*data;

	/* These two are set at the end. */
	u64				nr_bytes, nr_decoded_bytes;
};

struct itrace_consumer {
	/* The command sets one of these two. */
	struct itrace_counter	*counter;
	int (*read)(struct itrace_consumer *consumer);

	struct itrace_trace	trace;	/* zeroed if the recording has none */
};

#endif /* __PERF_AUXTRACE_CONSUMER_H */
