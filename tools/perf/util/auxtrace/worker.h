/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each of the engine's threads has to itself, the main one included: its
 * caches of runs, its spare streams and its counter's state.
 *
 * Only its own thread may use a worker, but for itrace_worker__put_stream().
 */
#ifndef __PERF_AUXTRACE_WORKER_H
#define __PERF_AUXTRACE_WORKER_H

#include "counter.h"

struct itrace_worker {
	const struct itrace_run_rules		*rules;
	struct itrace_counter			*counter;	/* or NULL */
	struct itrace_block_reader		reader;
	struct list_head			caches;		/* the first is in use */
	void					*counts;
	int					error;		/* the counter's first */

	struct mutex				lock;		/* for the streams */
	struct list_head			spare_streams[2];	/* long and short */
};

void itrace_worker__init(struct itrace_worker *worker, struct itrace_blocks *blocks,
			 const struct itrace_run_rules *rules, struct itrace_counter *counter);

/* All streams must have been put back. The blocks that it decoded go too. */
void itrace_worker__exit(struct itrace_worker *worker);

/* Returns an empty stream, or NULL. A short one is for reading it at once, from the CPU's cache. */
struct itrace_stream *itrace_worker__get_stream(struct itrace_worker *worker, bool is_short);

/* Gives @stream, which may be NULL, back to the worker that it came from. */
void itrace_worker__put_stream(struct itrace_stream *stream);

/* Gives one of the worker's own streams to the counter. */
void itrace_worker__count(struct itrace_worker *worker, const struct itrace_stream *stream);

/* Adds what it has counted to the totals. Returns 0, or the first error of the counter. */
int itrace_worker__end_counting(struct itrace_worker *worker);

#endif /* __PERF_AUXTRACE_WORKER_H */
