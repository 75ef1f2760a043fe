/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the streams of all AUX areas, gives their ranges a time, and has their samples
 * made in order and in step with the held records.
 *
 * A timestamp follows the instructions that it is for. So after a discontinuity, the
 * elements of a trace unit wait in its lane for the next timestamp, and from then on
 * each range gets an estimate. The areas take turns by those times. Without timestamps
 * they are played one after the other, and threads in the order of their exits.
 *
 * Barriers come before all that. An area whose trace has got past one waits until the
 * others have too, and then the session gets the record.
 */
#ifndef __PERF_CS_ETM_REPLAY_H
#define __PERF_CS_ETM_REPLAY_H

#include "decoder.h"
#include "held.h"
#include "synth.h"

struct cs_etm_queue;

struct cs_etm_replay {
	/* The caller sets these, and zeroes the rest. */
	struct cs_etm_shared	*shared;
	struct cs_etm_synth	*synth;
	struct cs_etm_held	*held;
	bool			has_timestamps, is_per_thread;
	bool			is_kernel_time;	/* the timestamps are, once they are converted */
	u64			last_aux_time;	/* of all samples, if they have no other */

	struct cs_etm_queue	**queues;
	unsigned int		nr_queues;
	struct auxtrace_heap	heap;
	u32			last_barrier;	/* that the session has had */
	u64			horizon;
};

/* Adds an area. Without timestamps, those with a lower *@rank are played first. */
int cs_etm_replay__add(struct cs_etm_replay *replay, struct cs_etm_trace *trace, const u64 *rank);
void cs_etm_replay__exit(struct cs_etm_replay *replay);

/*
 * Plays the fragments that are ready, as far as their order is certain. All trace
 * from before record number @horizon must be among them.
 */
int cs_etm_replay__run(struct cs_etm_replay *replay, u64 horizon);

/* Gives the session the held records before number @nr, up to the next barrier. */
int cs_etm_replay__deliver(struct cs_etm_replay *replay, u64 nr);

/* Plays all the rest. */
int cs_etm_replay__finish(struct cs_etm_replay *replay);

#endif /* __PERF_CS_ETM_REPLAY_H */
