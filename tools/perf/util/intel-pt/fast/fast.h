/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Intel PT on the decoding engine, and the only part of that which intel-pt.c
 * calls. The samples are exactly those that its own decoder would give.
 *
 * On any thread:
 *   decoder.c	decodes a chunk into a stream, with the next five
 *   walk.c	follows TNT and TIP packets through the runs; clock.c keeps its time
 *   handover.c	passes the trace from the ordinary decoder to the walker and back
 *   code.c	finds the blocks for a slow step; x86.c decodes their instructions
 *   records.c	speeds up the slow steps for PEBS records
 *   steps.c	puts a slow step into the stream
 * On the main thread:
 *   replay.c	reads the streams in order; synth.c makes the samples of their runs
 *   cycles.c	carries the count of cycles from one chunk to the next
 */
#ifndef __PERF_INTEL_PT_FAST_FAST_H
#define __PERF_INTEL_PT_FAST_FAST_H

#include "params.h"

struct intel_pt_decoder;
struct intel_pt_state;
struct perf_sample;
struct pt_fast;
struct pt_fast_queue;

/*
 * @decoder has the settings that all queues share. Returns NULL if the fast path
 * is off. The other functions for a session accept that, and do nothing.
 */
struct pt_fast *pt_fast__new(const struct pt_fast_params *params,
			     const struct intel_pt_params *decoder);

/* Call this before the queues' buffers are freed. */
void pt_fast__stop(struct pt_fast *fast);

/* This also frees each struct pt_fast_queue, and the blocks that a counter's totals refer to. */
void pt_fast__delete(struct pt_fast *fast);

/* These two are for each record; see itrace_timeline__follow(). */
void pt_fast__catch_up(struct pt_fast *fast);
int pt_fast__follow(struct pt_fast *fast, const union perf_event *event,
		    const struct perf_sample *sample);

/*
 * Call this once the kernel's maps are known. Branches to @switch_ip and
 * @ptss_ip, which may be 0, are slow steps, as intel-pt.c tracks tasks by them.
 */
void pt_fast__start(struct pt_fast *fast, u64 kernel_start, u64 switch_ip, u64 ptss_ip);

/* If the session has a consumer, there are no samples, and this decodes all at the end. */
bool pt_fast__has_consumer(const struct pt_fast *fast);
int pt_fast__consume(struct pt_fast *fast);

/* Returns NULL if there is no memory. */
struct pt_fast_queue *pt_fast__add_queue(struct pt_fast *fast,
					 const struct pt_fast_queue_params *params);

/*
 * Delivers the samples of @slice up to the next slow step, and sets its result.
 * Returns 0, or the error of a sample that could not be delivered.
 */
int pt_fast_queue__run(struct pt_fast_queue *queue, struct pt_slice *slice);

/* Stands in for intel_pt_decode(). */
const struct intel_pt_state *pt_fast_queue__step(struct pt_fast_queue *queue);

/* Stands in for intel_pt_fast_forward(). A session with ranges of time has no chunks. */
int pt_fast_queue__fast_forward(struct pt_fast_queue *queue, u64 timestamp);

#endif /* __PERF_INTEL_PT_FAST_FAST_H */
