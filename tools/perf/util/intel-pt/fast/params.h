/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What intel-pt.c tells the fast path about a session, a queue and a slice of
 * trace. The caller keeps what these structures point to alive for as long as
 * that session, queue or slice is being decoded.
 */
#ifndef __PERF_INTEL_PT_FAST_PARAMS_H
#define __PERF_INTEL_PT_FAST_PARAMS_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct auxtrace_queue;
struct auxtrace_queues;
struct intel_pt_params;
struct intel_pt_pebs;
struct itrace_synth_opts;
struct perf_session;
struct perf_tsc_conversion;
struct pt_gaps;
struct pt_queue_gaps;
struct thread;
union perf_event;

/* An event that intel-pt.c synthesizes. */
struct pt_fast_event {
	u64	id;	/* 0 if the event is not wanted */
	u64	sample_type;
};

struct pt_fast_params {
	struct perf_session		*session;
	const struct itrace_synth_opts	*opts;
	struct auxtrace_queues		*queues;
	struct perf_tsc_conversion	*tc;		/* NULL without timestamps */
	struct pt_gaps			*gaps;
	struct pt_fast_event		branches, instructions;
	u32				branches_filter;
	unsigned int			br_stack_sz;
	bool				thread_stack, callstack, mispred_all, event_trace;
	struct intel_pt_pebs		*pebs;		/* NULL if no event writes into the trace */
	bool				has_tsc, has_switches;
	bool				buffers_overlap;
	/* Why the trace can only be decoded in step with the session's records, or NULL. */
	const char			*needs_session;
};

struct pt_fast_queue_params {
	const struct intel_pt_params	*decoder;
	struct auxtrace_queue		*queue;
	unsigned int			queue_nr;
	struct pt_queue_gaps		*gaps;
	union perf_event		*event_buf;
	/*
	 * The queue's counts at its last samples. Both kinds of step read and update
	 * them, as a sample's period and IPC count from the sample before it.
	 */
	u64				*last_insn_cnt;
	u64				*last_in_insn_cnt, *last_in_cyc_cnt;
	u64				*last_br_insn_cnt, *last_br_cyc_cnt;
};

/*
 * A time slice of a queue's trace. No side-band record falls within it, so the
 * thread and its maps stay the same.
 */
struct pt_slice {
	struct thread	*thread;
	pid_t		pid, tid;
	int		cpu;
	u64		*timestamp;	/* the queue's TSC, which the fast path advances */
	u64		until;		/* the TSC of another queue's turn, or of a record */
	u64		next_record;	/* the TSC of that record */
	/* The fast path leaves all trace from this TSC on to the ordinary decoder's steps. */
	u64		fast_until;
	/* The result: 0 if a step is next, or else the TSC at which the queue is due again. */
	u64		resume_at;
};

#endif /* __PERF_INTEL_PT_FAST_PARAMS_H */
