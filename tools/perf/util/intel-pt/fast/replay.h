/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the streams of a queue in order, on the main thread, for perf's samples.
 * It makes the samples of the runs itself, and hands each slow step to
 * intel-pt.c, as if that had just come from its own decoder.
 *
 * It stops for another queue or for a record at exactly the sample at which
 * intel-pt.c would, so that all output keeps its order.
 */
#ifndef __PERF_INTEL_PT_FAST_REPLAY_H
#define __PERF_INTEL_PT_FAST_REPLAY_H

#include "decoder.h"
#include "synth.h"

/* What the runs are needed for. */
enum pt_replay_output {
	PT_REPLAY_TIMES,
	PT_REPLAY_CALL_STACK,	/* no samples, only the thread's call stack */
	PT_REPLAY_BRANCHES,
	PT_REPLAY_BRANCH_STACK,	/* the wanted branches, and a branch stack of all */
	PT_REPLAY_INSTRUCTIONS,	/* a sample for every instruction, and the branches */
};

struct pt_replay {
	/* The owner sets these. */
	struct itrace_queue		*queue;
	const struct pt_shared		*shared;
	enum pt_replay_output		output;
	struct pt_queue_gaps		*gaps;
	struct pt_synth			synth;

	/* The next item, and if it is a run, the next block of that. */
	const struct itrace_item	*item, *end;
	unsigned int			block;
	bool				body_is_done;	/* only that block's branch is left */
	u64				base;		/* the start of the current mapping */
	u64				insn_cnt;	/* before that run */
	u64				nr_bytes;	/* of trace, for the progress bar */

	const struct itrace_item	*pending_time;	/* its run is in the same stream */
	u64				timestamp;
	bool				has_new_time;	/* the queue has not been told yet */
	u64				ticks;		/* for the cycles of the next sample */
	struct pt_cycles		cycles;

	struct pt_slice			*slice;
	u64				until;
	struct intel_pt_state		state;		/* the last step */
};

/*
 * Delivers the samples of @slice up to the next slow step, and sets its result.
 * Returns 0, or the error of a sample that could not be delivered.
 */
int pt_replay__run(struct pt_replay *replay, struct pt_slice *slice);

/* Returns the next step, before which there must be no run. It is valid until the next call. */
const struct intel_pt_state *pt_replay__step(struct pt_replay *replay);

#endif /* __PERF_INTEL_PT_FAST_REPLAY_H */
