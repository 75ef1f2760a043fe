/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A consumer of streams that needs no order. Each thread has a state of its own,
 * and gets the streams that it decoded, once their chunks have been joined.
 */
#ifndef __PERF_AUXTRACE_COUNTER_H
#define __PERF_AUXTRACE_COUNTER_H

#include "stream.h"

struct itrace_counter {
	void *(*begin)(struct itrace_counter *counter);
	int (*count)(void *state, const struct itrace_stream *stream);
	/* Ends all use of the runs that it has seen, as they are about to be freed. */
	int (*drop_runs)(void *state);
	/* Adds @state to the totals, and frees it. Several threads may do so at once. */
	int (*end)(struct itrace_counter *counter, void *state);
};

#endif /* __PERF_AUXTRACE_COUNTER_H */
