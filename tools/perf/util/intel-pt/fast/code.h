/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code that a decoder's trace is in. It follows the trace's time through the
 * timeline, and walks the blocks for the ordinary decoder's steps.
 *
 * Where it is not known yet whether a file can be read, the callback of
 * intel-pt.c takes the step. So all that can go wrong is reported just as it is
 * without the fast path. Only the main thread can do that.
 */
#ifndef __PERF_INTEL_PT_FAST_CODE_H
#define __PERF_INTEL_PT_FAST_CODE_H

#include "source.h"
#include "steps.h"

struct pt_code {
	struct pt_source	*source;
	struct pt_steps		steps;
	bool			is_joined;	/* so that it may use the session */
	bool			has_failed;	/* it needed the session in the middle of a step */

	/*
	 * These two move as they do in intel-pt.c, so that a step sees the same records:
	 * the time of the samples, which an estimate can take back, and its highest.
	 */
	u64			timestamp, view_time;
	/* After an error in the kernel, intel-pt.c no longer waits for a switch's record. */
	bool			lost_switches;
	bool			is_tracing;	/* its last branch had a target */

	u64			nr_records;	/* of the timeline, at a view without time */
	struct itrace_view	view;
};

void pt_code__init(struct pt_code *code, struct pt_source *source);

/* Call this before going on with a trace, as the session may have moved on. */
void pt_code__resume(struct pt_code *code, bool is_joined);

/* Moves on to the time of a step, or to that which the walker has reached. */
void pt_code__follow_step(struct pt_code *code, const struct intel_pt_state *state);
void pt_code__follow_time(struct pt_code *code, u64 timestamp);

/* Returns the mapping at @addr, or NULL if only the main thread could find it. */
const struct itrace_mapping *pt_code__find(struct pt_code *code, u64 addr);

/*
 * Returns true if any thread can walk the code at @addr. Otherwise *@wait_until is
 * the time of a record that the session has to process first, or 0.
 */
bool pt_code__is_ready(struct pt_code *code, u64 addr, u64 *wait_until);

/* The ordinary decoder's walk_insn callback, for a step that is not in a guest. */
int pt_code__walk_insn(struct pt_code *code, struct intel_pt_insn *insn, u64 *insn_cnt, u64 *ip,
		       u64 to_ip, u64 max_insn_cnt);

#endif /* __PERF_INTEL_PT_FAST_CODE_H */
