/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns the instructions and branches of a stream into samples, and
 * keeps the thread's call stack and branch stack up to date.
 *
 * Each event has one struct perf_sample that is reused, so only the fields that
 * differ are written for each sample. Branches that only matter to the thread's
 * stacks are logged and passed on in bulk. Call pt_synth__begin() at the start
 * of each slice, and pt_synth__flush_log() at its end.
 */
#ifndef __PERF_INTEL_PT_FAST_SYNTH_H
#define __PERF_INTEL_PT_FAST_SYNTH_H

#include <linux/compiler.h>

#include "util/auxtrace/evsel-cache.h"
#include "util/event.h"
#include "params.h"
#include "util/sample.h"
#include "util/thread-stack.h"

struct intel_pt_state;

/* An instruction that has been executed. */
struct pt_step {
	u64		from, to;	/* @to is 0 unless it is a taken branch */
	u64		insn_cnt;	/* counted from the start of the trace */
	const u8	*bytes;		/* INTEL_PT_INSN_BUF_SZ bytes are readable */
	u32		flags, length;
};

struct pt_event {
	u64			sample_type;
	u64			*last_insn_cnt, *last_cyc_cnt;
	struct perf_sample	sample;
};

#define PT_SYNTH_LOG	512

struct pt_synth {
	const struct pt_fast_params	*params;
	struct pt_fast_queue_params	queue;
	const struct pt_slice		*slice;
	u64				kernel_start, trace_nr;
	u32				flags;	/* set in every sample */
	/*
	 * Only a branch that has one of the @wanted flags needs
	 * pt_synth__branch(). A slice starts by wanting all, and changes to
	 * @later_wanted after its first branch.
	 */
	u32				wanted, later_wanted;

	/* The caller sets the cycles so far, and whether they are exact enough for an IPC. */
	u64				cycles;
	bool				sample_ipc;

	u64				tsc;
	struct evsel_cache		evsels;
	struct pt_event			branches, instructions;

	/*
	 * The entries that the thread's stacks have yet to be given. With a
	 * branch stack, each is the source and the target of a branch. Without
	 * one, it is the return address and the target of a call.
	 */
	size_t				nr_logged;
	struct branch_ends		log[PT_SYNTH_LOG];
};

void pt_synth__init(struct pt_synth *synth, const struct pt_fast_params *params,
		    const struct pt_fast_queue_params *queue);
void pt_synth__exit(struct pt_synth *synth);

void pt_synth__begin(struct pt_synth *synth, const struct pt_slice *slice,
		     const struct intel_pt_state *state);

/* Sets the time of the samples that follow. */
void pt_synth__set_time(struct pt_synth *synth, u64 tsc);

int pt_synth__instruction(struct pt_synth *synth, const struct pt_step *step);
int pt_synth__branch(struct pt_synth *synth, const struct pt_step *step);

/* Passes the log on. This must be done before anything reads the thread's stacks. */
void pt_synth__flush_log(struct pt_synth *synth);

/* Returns true for a jump that the call stack has to see, as it may be that of a longjmp(). */
static inline bool pt_synth__may_unwind(const struct pt_synth *synth, const struct pt_step *step)
{
	return synth->params->callstack &&
	       thread_stack__may_unwind(synth->slice->thread, synth->slice->cpu, step->from,
					step->to);
}

/* Logs a branch that gives no sample. */
static inline void pt_synth__log_branch(struct pt_synth *synth, u64 from, u64 to)
{
	synth->log[synth->nr_logged++] = (struct branch_ends){ .from = from, .to = to };
	if (unlikely(synth->nr_logged == PT_SYNTH_LOG))
		pt_synth__flush_log(synth);
}

/*
 * Most calls return before the next sample, so the thread stack need not see
 * them: a call is logged, and its return removes it from the log. Returns false
 * if the caller has to pass @step to pt_synth__branch() after all.
 */
static inline bool pt_synth__log_call_or_return(struct pt_synth *synth, const struct pt_step *step)
{
	u64 return_ip = step->from + step->length;
	size_t nr = synth->nr_logged;

	if (unlikely(synth->wanted != synth->later_wanted))
		return false;

	if (step->flags & PERF_IP_FLAG_CALL) {
		if (return_ip != step->to)
			pt_synth__log_branch(synth, return_ip, step->to);
		return true;
	}
	if (!nr || synth->log[nr - 1].from != step->to || !step->from)
		return false;

	synth->nr_logged = nr - 1;
	return true;
}

#endif /* __PERF_INTEL_PT_FAST_SYNTH_H */
